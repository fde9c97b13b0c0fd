"""One of OpenSpiel's games. A move's number is OpenSpiel's action, and so is an outcome's."""

import difflib
import math
import random
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from azero.games.from_file.adapters.levels import SAMPLED_GAMES, SAMPLED_PLIES, Levels, as_grid
from azero.games.from_file.definition import MOST_PLIES
from azero.games.from_file.outline import MAX_ACTIONS, MAX_OBSERVED
from azero.games.options import Options
from azero.support.errors import InputError

OPENSPIEL = "openspiel:"
_CHANCE = -1  # in place of a player
_LARGEST_PARAMETER = 10_000  # A game might fill the memory before its sizes could be checked.
_MOST_SHOWN_MOVES = 512
# Its observation is a board, but comes as one row, column by column. It leaves out the die.
_EINSTEIN = "einstein_wurfelt_nicht"


class OpenSpielGame:
    COMPILE, EXTRA_TURNS = False, True

    def __init__(self, name: str, options: Options) -> None:
        self._game = game = _load(name, options)
        self.__doc__ = f"OpenSpiel's {game.get_type().long_name}."
        actions = max(game.num_distinct_actions(), game.max_chance_outcomes())
        self._shape, self._axes = game.observation_tensor_shape(), (1, 2, 0)
        if name == _EINSTEIN:
            self._shape, self._axes = [12, 5, 5], (2, 1, 0)
        if actions > MAX_ACTIONS or math.prod(self._shape) > MAX_OBSERVED:
            raise InputError(
                f"it has {actions:,} moves and an observation of {self._shape}: "
                f"the limits are {MAX_ACTIONS:,} moves, and {MAX_OBSERVED:,} numbers"
            )
        self.MOVES = list(map(str, range(actions)))
        self.MAX_PLIES = min(game.max_game_length(), MOST_PLIES)
        if game.max_chance_outcomes():
            self.MAX_PLIES, self.chances = MOST_PLIES, _chances  # Its own limit leaves out rolls.
        self._black = _whose_turn(self.start())  # In chess, that is OpenSpiel's player 1.

        from open_spiel.python.observation import make_observation

        self._observation = make_observation(game)
        self._levels = Levels(list(self._samples()))
        self._sizes = self._observed(self.start(), 0).shape[:2]
        is_hard_to_see = self._sizes == (1, 1) or name == _EINSTEIN
        if is_hard_to_see and game.num_distinct_actions() <= _MOST_SHOWN_MOVES:
            self.threat_planes = self._legal_planes

    def start(self) -> Any:
        return self._game.new_initial_state()

    def legal_moves(self, state: Any, player: int) -> list[int]:
        if state.is_chance_node():
            return [move for move, chance in state.chance_outcomes() if chance > 0]
        return state.legal_actions()

    def play(self, state: Any, move: int, player: int) -> bool:
        state.apply_action(move)
        return _whose_turn(state) == player ^ self._black

    def outcome(self, state: Any, player: int) -> int | None:
        if not state.is_terminal():
            return None
        points = state.player_return(player ^ self._black)
        return (points > 0) - (points < 0)

    def observe(self, state: Any, player: int) -> NDArray[np.bool_]:
        """Most games show the same to both players, so each player gets planes of their own."""
        count = self._levels.planes
        planes = np.zeros((*self._sizes, 2 * count + 1), np.bool_)
        seen = self._levels(self._observed(state, player ^ self._black))
        planes[..., player * count : (player + 1) * count], planes[..., -1] = seen, player
        return planes

    def _legal_planes(self, state: Any, player: int) -> NDArray[np.bool_]:
        """For a game whose moves are hard to tell from its observation."""
        planes = np.zeros((1, 1, self._game.num_distinct_actions()), np.bool_)
        planes[0, 0, state.legal_actions(player ^ self._black)] = True
        return planes.reshape(*self._sizes, -1)

    def names_in(self, state: Any) -> dict[int, str]:
        return {move: state.action_to_string(move) for move in self.legal_moves(state, 0)}

    def _observed(self, state: Any, player: int) -> NDArray[np.float32]:
        self._observation.set_from(state, player)
        tensor = self._observation.tensor.reshape(self._shape)
        return as_grid(tensor.transpose(self._axes) if tensor.ndim == 3 else tensor)

    def _samples(self) -> Iterator[NDArray[np.float32]]:
        rng, plies = random.Random(0), 0
        for _ in range(SAMPLED_GAMES):
            state = self.start()
            while not state.is_terminal() and state.move_number() < self.MAX_PLIES:
                yield self._observed(state, max(0, state.current_player())).copy()
                state.apply_action(rng.choice(self.legal_moves(state, 0)))
            if (plies := plies + state.move_number()) >= SAMPLED_PLIES:
                return


def _chances(state: Any) -> list[float] | None:
    if not state.is_chance_node():
        return None
    return [chance for _, chance in state.chance_outcomes() if chance > 0]


def _whose_turn(state: Any) -> int:
    """A roll counts as that of the player who would move after its last outcome."""
    for _ in range(MOST_PLIES):
        if (player := state.current_player()) != _CHANCE:
            return player
        state = state.child(state.chance_outcomes()[-1][0])
    return 0


def _load(name: str, options: Options) -> Any:
    try:
        import pyspiel
    except ImportError:
        raise InputError("OpenSpiel is not installed: pip install 'azero[openspiel]'") from None
    # Otherwise a state is copied by way of text, which takes up to 300 times as long.
    pyspiel.State.__deepcopy__ = lambda state, _: state.clone()
    kinds = {kind.short_name: kind for kind in pyspiel.registered_games()}
    if name not in kinds:
        near = difflib.get_close_matches(name, kinds, cutoff=0.5)
        raise InputError(f"OpenSpiel has no such game{': try ' * bool(near)}{', '.join(near)}")
    usual = kinds[name].parameter_specification
    if not kinds[name].default_loadable or "filename" in usual:
        raise InputError("it is made from a file or from another game, which azero cannot give it")
    parameters = {key: _parameter(key, value, usual) for key, value in options.items()}
    _check_kind(pyspiel.GameType, kinds[name], 2 if kinds[name].max_num_players > 1 else 1)
    game = pyspiel.load_game(name, parameters)
    _check_kind(pyspiel.GameType, game.get_type(), game.num_players())
    return game


def _parameter(key: str, value: Any, usual: dict[str, Any]) -> Any:
    if key not in usual:
        raise InputError(f"it has no option {key}: it has {', '.join(sorted(usual)) or 'none'}")
    kind = type(usual[key])
    if kind is str:
        return str(value)
    if type(value) is not kind and (kind, type(value)) != (float, int):
        raise InputError(f"{key}={value} is not of the same kind as its usual {usual[key]}")
    if abs(value) > max(_LARGEST_PARAMETER, abs(usual[key])):
        raise InputError(f"{key}={value} is beyond the limit of {_LARGEST_PARAMETER:,}")
    return kind(value)


def _check_kind(kinds: Any, kind: Any, players: int) -> None:
    lacks = {
        f"it is for {players} player{'s' * (players != 1)}": players != 2,
        "its players do not take turns": kind.dynamics != kinds.Dynamics.SEQUENTIAL,
        "it has hidden information": kind.information != kinds.Information.PERFECT_INFORMATION,
        "it is not zero-sum": players == 2 and kind.utility != kinds.Utility.ZERO_SUM,
        "it does not give its odds": kind.chance_mode == kinds.ChanceMode.SAMPLED_STOCHASTIC,
    }
    found = [lack for lack, is_so in lacks.items() if is_so]
    if found or not kind.provides_observation_tensor:
        raise InputError(
            f"{' and '.join(found) or 'it has no observation'}. azero plays games for two players "
            "that are turn-based, zero-sum and of perfect information"
        )
