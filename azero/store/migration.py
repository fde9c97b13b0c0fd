"""Brings what an earlier release wrote up to today's format, so that no other code need know.

Format 1 had only gomoku and the ResNet. Format 2 had a line net without gates. Some keys were added
within a format, so a key is filled in wherever it is missing, whatever the version says.

The files may be anyone's, and have yet to be checked. What has the wrong form is passed on as it
is, for the reader to refuse.
"""

import re
from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import NDArray

_Tensors = dict[str, NDArray[Any]]
_NETS = ("", "net/", "average/", "previous/")  # a checkpoint's one net, and a save's three
_FIRST_MOMENTA = ("optimiser1/0/momentum", "optimiser1/1/momentum")  # of stem.mix and stem.out
_DOTTED_SETTING = re.compile(r" '?[+~]*(\w+\.\w+)=\S*")  # a word of a command

# What each key stood for before it existed. None, and an empty `code`, mean that it is not known.
_FACTS = {
    "game": {"code": ""},  # which only a user's game has
    "net": {"kind": "resnet", "radius": 0, "directed": False, "flat": False},
}
_RECORD: dict[str, Any] = {
    "config": _FACTS
    | {"data": None, "recipe": {"tuned_search": True}, "learner": {"decay_steps": None}},
    "data_digest": None,
    "earlier": [],
}


def migrate(tensors: _Tensors, version: int) -> _Tensors:
    return _add_gates(tensors) if version < 3 else tensors


def migrate_chunk(tensors: _Tensors) -> _Tensors:
    """A replay chunk without `origins` gets -1 for each position's game, ply and move."""
    positions = np.shape(tensors.get("stones", ()))[:1]
    return {"origins": np.full((*positions, 3), -1, np.int32)} | tensors


def migrate_facts(facts: Any) -> Any:
    """Those of a checkpoint or an export."""
    return _filled(facts, _FACTS | {"tuned_search": False})


def migrate_record(record: dict[str, Any]) -> dict[str, Any]:
    """A run's `run.json`. Without `typed`, its user is taken to have set the overrides' keys."""
    record = _filled(record, _RECORD)
    if isinstance(record.get("overrides"), list):
        words = [word for word in map(str, record["overrides"]) if "=null" not in word]
        record.setdefault("typed", [word.partition("=")[0].lstrip("+~") for word in words])
    if isinstance(record["earlier"], list):
        record["earlier"] = [_filled(each, {"overrides": None}) for each in record["earlier"]]
    return record


def is_deleted(key: str, todays_keys: Collection[str]) -> bool:
    """Whether a stored command's `key` lies in a group of settings, and is none of today's."""
    groups = tuple(each.partition(".")[0] + "." for each in todays_keys if "." in each)
    return key.startswith(groups) and key not in todays_keys and not key.startswith("game.options")


def without_deleted_keys(command: str, todays_keys: Collection[str]) -> str:
    return _DOTTED_SETTING.sub(
        lambda word: "" if is_deleted(word[1], todays_keys) else word[0], command
    )


def _filled(stored: Any, defaults: Any) -> Any:
    """A copy of `stored` that also has, at any depth, the `defaults` that it lacks."""
    if not (isinstance(stored, dict) and isinstance(defaults, dict)):
        return stored
    return stored | {key: _filled(stored.get(key, each), each) for key, each in defaults.items()}


def _add_gates(tensors: _Tensors) -> _Tensors:
    """A line net of format 2 is today's with every gain at zero, which shuts the gates.

    The gates themselves start from a constant. If they were zero too, neither they nor the gains
    would ever get a gradient.
    """
    added: _Tensors = {}
    for net in _NETS:
        if f"{net}stem.half_features.weight" not in tensors:
            continue
        if f"{net}gates.weight" in tensors:  # The checksum does not cover the version.
            raise ValueError("the file's version is damaged, and migrating would erase its gates")
        out = tensors[f"{net}stem.out.weight"]
        blocks = sum(key.startswith(net) and key.endswith(".spread.bias") for key in tensors)
        added[f"{net}gates.weight"] = np.zeros_like(out)
        added[f"{net}gates.bias"] = np.ones(len(out), np.float32)
        added[f"{net}gains.weight"] = np.zeros((blocks, len(out) // 2), np.float32)
        # Muon stacks the momenta of all layers of one shape, and the gates have `stem.out`'s.
        for key in _FIRST_MOMENTA:
            if key in tensors and tensors[key].shape[1:] == out.shape:
                added[key] = np.pad(tensors[key], ((0, 1), (0, 0), (0, 0)))
    return tensors | added
