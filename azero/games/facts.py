"""Reads the game that a checkpoint, an export or a run folder records. No user's file is run."""

from typing import Any

from azero.games.catalog import FILE_GAMES, OPENSPIEL, built_in_game
from azero.games.from_file.outline import OWN, OwnOutline
from azero.games.game import Outline
from azero.games.gomoku.game import Gomoku
from azero.games.gomoku.rules import GOMOKU
from azero.support.errors import InputError
from azero.support.validation import Checked


class _GomokuFacts(Checked):
    game: Gomoku


class _OwnFacts(Checked):
    game: OwnOutline


def read_outline(facts: dict[str, Any]) -> Outline:
    """From what `Outline.facts` gave, or from whatever a damaged file has in its place."""
    kind = facts.get("kind", GOMOKU)
    if kind == GOMOKU:
        return _GomokuFacts.read({"game": facts}).game
    if kind == OWN:
        return _OwnFacts.read({"game": facts}).game
    if not (isinstance(kind, str) and (kind in FILE_GAMES or kind.startswith(OPENSPIEL))):
        raise InputError(f"game.kind: this azero has no game {str(kind)[:40]!r}")
    return built_in_game(kind, options=facts.get("options") or {})
