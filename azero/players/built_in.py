"""The players that azero has built in, and which game a list of players implies."""

import random
from collections.abc import Iterable, Sequence

from azero.games.catalog import is_users_file, make_game, playable
from azero.games.from_file.outline import OWN, same_rules
from azero.games.game import Game, Outline
from azero.games.gomoku.rules import NAMED_RULES
from azero.games.options import join_options, split_options
from azero.games.position import Position
from azero.games.solver import Solver
from azero.nets.checkpoint import Checkpoint
from azero.nets.finding import find_checkpoint
from azero.nets.loading import load_checkpoint
from azero.players.guest import FilePlayer, GuestPlayer
from azero.players.levels import VARYING_KEYS, LevelPlayer, searcher_for
from azero.players.player import Player
from azero.players.rollout_player import RolloutPlayer
from azero.players.spec import PlayerSpec
from azero.search.analysis import Analysis, Candidate, Limits
from azero.support.errors import InputError, warn_once


def open_player(spec: PlayerSpec, game: Game, keeps_trees: bool = False) -> Player:
    """A player that is ready to move: whatever it must load or compile is done here."""
    player = _open(spec, game)
    player.keeps_trees = keeps_trees
    return player


def _open(spec: PlayerSpec, game: Game) -> Player:
    if spec.searches and spec.written.keys() & VARYING_KEYS:
        return LevelPlayer(spec, open_player(searcher_for(spec), game))
    if spec.kind == "net":  # the imports are slow, so only their users pay for them
        from azero.players.net_player import NetPlayer

        return NetPlayer(spec, game, load_net(spec))
    if spec.kind == "engine":
        from azero.players.engine import EnginePlayer

        return EnginePlayer(spec, game)
    kinds: dict[str, type[Player]] = {
        "random": RandomPlayer,
        "perfect": PerfectPlayer,
        "rollout": RolloutPlayer,
        "file": FilePlayer,
        "guest": GuestPlayer,
    }
    return kinds[spec.kind](spec, game)


def load_net(spec: PlayerSpec) -> Checkpoint:
    return load_checkpoint(spec.copy or find_checkpoint(spec.who))


def games_of(specs: Sequence[PlayerSpec]) -> dict[str, Outline]:
    """The game of each player that has one of its own, by the player's name."""
    games = {s.who: load_net(s).game for s in specs if s.kind == "net"}
    return games | {
        f"the loaded {s.who}": s.guest.game for s in specs if isinstance(s.guest, Player)
    }


def choose_game(
    specs: Sequence[PlayerSpec], name: str | None, rule: str | None, default: str | None = None
) -> Game:
    """The game from --game and --rule. What they leave open comes from the nets, or `default`."""
    nets = games_of(specs)
    name = name and with_options_of(nets.values(), name)
    names = {name} if name else {game.name for game in nets.values()} or {default or ""}
    rule = rule or NAMED_RULES.get(name or "")
    rules = {rule} if rule else {game.rule for game in nets.values() if game.rule} or {"freestyle"}
    if len(names) > 1 or len(rules) > 1:
        games = "; ".join(
            f"{who} plays {game}" for game, who in {g: w for w, g in nets.items()}.items()
        )
        raise InputError(f"{games}: choose one with {'--game' if len(names) > 1 else '--rule'}")
    if names == {""}:
        raise InputError("no net says which game to play: add --game, as in --game gomoku8")
    first = next(iter(nets.values()), None)
    if not name and first and first.facts().get("kind") == OWN:
        return playable(first)  # its name is no path, and must not be run
    game = make_game(names.pop(), rules.pop())
    for who, trained_on in nets.items():
        then, now = trained_on.facts(), game.facts()
        edited = OWN in (then.get("kind"), now.get("kind")) and not same_rules(then, now)
        if edited and not game.suitability(trained_on).problem:
            warn_once(f"{who} was trained on other rules, or another observation, than {game} has")
    return game


def with_options_of(trained_on: Iterable[Outline], name: str) -> str:
    """A game's name that has no options takes those with which nets were trained on that game."""
    if split_options(name)[1]:
        return name
    kind = OWN if is_users_file(name) else name
    of_kind = (facts for game in trained_on if (facts := game.facts()).get("kind") == kind)
    names = sorted({join_options(name, facts.get("options", {})) for facts in of_kind})
    if len(names) > 1:
        raise InputError(
            f"the nets were trained with different options ({'; '.join(names)}): "
            f"write those to play with, as in --game {names[-1]}"
        )
    return names[0] if names else name


class RandomPlayer(Player):
    def __init__(self, spec: PlayerSpec, game: Game) -> None:
        super().__init__(spec, game)
        self._rng = random.Random(0)

    def new_game(self, seed: int) -> None:
        self._rng.seed(seed)

    def _analyse(self, position: Position, limits: Limits) -> Analysis:
        move = self._rng.choice(position.legal_moves())
        return Analysis(position, move, moves=(Candidate(move, None, 0, None),), line=(move,))


class PerfectPlayer(RandomPlayer):
    """Any of the moves that keep the game's value; of those, one that wins at once."""

    def __init__(self, spec: PlayerSpec, game: Game) -> None:
        super().__init__(spec, game)
        self._solver = Solver(game)

    def _analyse(self, position: Position, limits: Limits) -> Analysis:
        values = {move: -self._solver.value(position.play(move)) for move in position.legal_moves()}
        moves = self._rng.sample(list(values), len(values))
        moves.sort(key=lambda move: (values[move], position.play(move).finished), reverse=True)
        names = {1: "win", 0: "draw", -1: "loss"}
        value = values[moves[0]]
        return Analysis(
            position,
            moves[0],
            float(value),
            (float(value > 0), float(value == 0), float(value < 0)),
            names[value],
            moves=tuple(Candidate(m, None, 0, float(values[m]), names[values[m]]) for m in moves),
            line=self._line(position.play(moves[0]))[len(position.moves) :],
        )

    def _line(self, position: Position) -> tuple[int, ...]:
        """All the moves of a game that goes on perfectly from `position`."""
        while not position.finished:
            after = map(position.play, self._solver.optimal_moves(position))
            position = max(after, key=lambda then: then.finished)
        return position.moves
