"""Checks JSON from a file or a request against its types, with one message for each mistake."""

import json
from typing import Any, Self

import pydantic

from azero.support.errors import InputError


class Checked(pydantic.BaseModel):
    """Nothing is converted: the text "3" is no number, and neither is `true`."""

    model_config = pydantic.ConfigDict(strict=True, allow_inf_nan=False)

    @classmethod
    def read(cls, data: Any) -> Self:
        """`data` is what `json.loads` gave. Only as JSON may an object stand for a dataclass."""
        try:
            text = json.dumps(data, ensure_ascii=False).encode(errors="replace")
            return cls.model_validate_json(text)
        except RecursionError:
            raise InputError("the JSON is nested too deeply") from None
        except pydantic.ValidationError as errors:
            first = errors.errors()[0]
            place = ".".join(map(str, first["loc"]))
            problem = first["msg"].removeprefix("Value error, ")
            raise InputError(f"{place}: {problem}" if place else problem) from None
