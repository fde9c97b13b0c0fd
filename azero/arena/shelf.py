"""Temporary copies of the nets in a match. A run that is still training replaces its own."""

import tempfile
from dataclasses import replace
from pathlib import Path

from azero.players.built_in import load_net
from azero.players.spec import PlayerSpec
from azero.store.tensorfile import SUFFIX
from azero.support.errors import RunError


class Shelf:
    def __init__(self) -> None:
        self._folder: tempfile.TemporaryDirectory[str] | None = None
        self._copies: dict[str, Path] = {}  # by the net's name, whatever its options

    def keep(self, spec: PlayerSpec) -> PlayerSpec:
        """The same player, bound to its net as it is now, until the shelf is closed."""
        if spec.kind != "net" or spec.copy:
            return spec
        if spec.who not in self._copies:
            data = load_net(spec).to_bytes()
            try:
                self._folder = self._folder or tempfile.TemporaryDirectory(
                    prefix="azero-", ignore_cleanup_errors=True
                )
                path = Path(self._folder.name, f"{len(self._copies)}{SUFFIX}")
                path.write_bytes(data)
            except OSError as error:
                raise RunError(
                    f"cannot make a temporary copy of {spec.who} ({error.strerror}): "
                    "set TMPDIR to a folder with room"
                ) from None
            self._copies[spec.who] = path
        return replace(spec, copy=self._copies[spec.who])

    def close(self) -> None:
        if self._folder:
            self._folder.cleanup()
