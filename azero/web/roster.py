"""The players that the page may choose among, fixed when the server starts."""

import contextlib
import threading
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from azero.games.game import Game
from azero.players.built_in import open_player
from azero.players.opponents import Opponent, built_in_opponents, suited_to
from azero.players.player import Player
from azero.players.spec import LEVEL_NAMES, PlayerSpec
from azero.search.analysis import Limits
from azero.support.errors import InputError
from azero.web.apart import PlayerApart
from azero.web.requests import SearchRequest

MAX_SIMS = 1_000_000
MAX_SECONDS = 10.0
MAX_TREE_BYTES = 256 * 2**20
_MAX_IDLE = 6  # players kept open between requests

# The budgets in the menu for analysis, in simulations a move, and the one it starts at.
_STRENGTHS = {
    "net": ([0, 25, 100, 400, 1_600, 6_400], 400),
    "rollout": ([100, 1_000, 10_000, 100_000, MAX_SIMS], 10_000),
}
_USUAL_LEVEL = "expert"
_UNCOMPILED_ROLLOUT = (100, "casual")  # where the menus start if playouts are slow
_BUDGET_KEYS = {"sims", "ms", "level"}


class Roster:
    """Lends each search a player of its own that has forgotten its last game.

    So requests from two tabs share nothing, and a long search does not hold up a short one.
    """

    def __init__(self, chosen: Sequence[PlayerSpec]) -> None:
        self._chosen = [Opponent.of(spec) for spec in dict.fromkeys(chosen)]
        self._built_in = [each for each in built_in_opponents() if each.spec not in chosen]
        self._idle: list[Player] = []  # the most recently used is last
        self._lock = threading.Lock()

    def offered(self, game: Game) -> dict[str, PlayerSpec]:
        """The players for `game` by name, starting with those that the user asked for."""
        chosen = [opponent for opponent in self._chosen if opponent.can_play(game)]
        return {str(each.spec): each.spec for each in chosen + suited_to(game, self._built_in)}

    def menu(self, game: Game) -> list[dict[str, Any]]:
        """What the page needs to know of `offered`. None is the player's own budget.

        `names` has what the player is called in a record, at each level.
        """
        entries = []
        for name, spec in self.offered(game).items():
            strengths: Sequence[int | None]
            strengths, sims = _STRENGTHS.get(spec.kind, ([], None))
            levels: Sequence[str | None] = LEVEL_NAMES if strengths else ()
            level = _USUAL_LEVEL if strengths else None
            if spec.kind == "rollout" and not game.backend.is_compiled:
                sims, level = _UNCOMPILED_ROLLOUT
            if strengths and spec.written.keys() & _BUDGET_KEYS:
                strengths, sims, levels, level = [None, *strengths], None, [None, *levels], None
            budgets = {"strengths": strengths, "sims": sims, "levels": levels, "level": level}
            names = {each: str(_at_level(spec, each)) for each in levels if each}
            entries.append({"name": name, "kind": spec.kind, "names": names, **budgets})
        return entries

    @contextlib.contextmanager
    def lend(
        self, asked: SearchRequest, game: Game, playing: bool = False
    ) -> Iterator[tuple[Player, Limits]]:
        """The player that is asked for, and its budget. None leaves an option as its own.

        One that is `playing` on a budget varies its moves.
        """
        offered, sims, tactics = self.offered(game), asked.sims, asked.tactics
        if asked.player not in offered:
            raise InputError(f"that player is not offered here: use {', '.join(offered)}")
        spec = offered[asked.player]
        searches = spec.kind in _STRENGTHS
        if searches and playing:
            spec = _at_level(spec, asked.level)
        if sims == 0 and tactics is None:  # "the net alone", as everywhere else
            tactics = False
        if searches and tactics is not None:
            spec = spec.with_options(tactics="on" if tactics else "off")
        fewest = 0 if spec.kind == "net" else 1
        if sims is not None and not fewest <= sims <= MAX_SIMS:
            raise InputError(f"simulations must be from {fewest} to {MAX_SIMS:,}")
        with self._borrow(spec, game) as player:
            player.new_game(asked.seed % 2**32)
            if not searches:
                yield player, replace(player.limits, stop=asked.stop)
                return
            limits = player.limits if sims is None else Limits(sims=sims)
            yield player, within_bounds(replace(limits, stop=asked.stop))

    def warm_up(self, game: Game) -> None:
        """Open a player of each search now: a fault stops the command, and no move compiles."""
        offered = self.offered(game)
        first = self._chosen[0].spec if self._chosen else next(iter(offered.values()))
        nets = [spec for spec in offered.values() if spec.kind == "net"]
        rollout = offered["rollout"]
        for spec in (first, *nets[:1], rollout, rollout.with_options(tactics="on")):
            with self._borrow(spec, game) as player:
                if isinstance(player, PlayerApart):
                    player.start(player.limits)

    def close(self) -> None:
        with self._lock:
            while self._idle:
                self._idle.pop().close()

    @contextlib.contextmanager
    def _borrow(self, spec: PlayerSpec, game: Game) -> Iterator[Player]:
        with self._lock:
            player = next((p for p in self._idle if (p.spec, p.game) == (spec, game)), None)
            if player:
                self._idle.remove(player)
        player = player or (PlayerApart if spec.kind == "file" else open_player)(spec, game)
        try:
            yield player
        finally:
            with self._lock:
                self._idle.append(player)
                if len(self._idle) > _MAX_IDLE:
                    self._idle.pop(0).close()


def within_bounds(limits: Limits) -> Limits:
    seconds = MAX_SECONDS if limits.seconds is None else min(limits.seconds, MAX_SECONDS)
    return replace(limits, seconds=seconds, memory=MAX_TREE_BYTES)


def _at_level(spec: PlayerSpec, level: str | None) -> PlayerSpec:
    if level:
        others = {key: text for key, text in spec.written.items() if key not in _BUDGET_KEYS}
        return replace(spec, written=others | {"level": level})
    if "level" in spec.written or not spec.written.keys() & _BUDGET_KEYS:
        return spec
    usual = {"level": LEVEL_NAMES[-1], "tactics": "on" if spec.kind == "net" else "off"}
    return replace(spec, written=usual | spec.written)
