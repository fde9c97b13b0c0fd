"""Checks a game: each position on its own, and then how its random games end."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

from azero.games.checking.examples import RANDOM_GAMES, early_positions, random_games, shortest
from azero.games.checking.hiding import HidingTest
from azero.games.checking.positions import PositionTests, is_adapted
from azero.games.checking.sight import Looker
from azero.games.from_file.game import FileGame
from azero.games.game import COLOURS, WHITE, Game, Moves
from azero.games.proof import DRAW, UNPROVEN

BROKEN_RULE, UNSTEADY = "broken rule", "unsteady answer"
HIDDEN, ONE_PLAYER = "hidden information", "one player"
_LATER_POSITIONS = 2500  # from the first random games; the other games give only their ends
_ENOUGH_WINS = 30  # to say that a pattern in them is no accident
_NAMES_SHOWN = 6
_COUNTLESS = 1e30
_VANISHED = "It showed here once, and then not again: draw no random numbers in the rules."
_NO_EXTRA_TURN = (
    "EXTRA_TURNS is set, but nobody moved twice in a row in any random game. "
    "play must return True when the same player moves again."
)
_NO_SECOND_PLAYER = (
    "White never had a move, and azero plays only games for two players. "
    "play must return False when the other player is to move."
)


class Mistake(NamedTuple):
    kind: str
    message: str
    example: Moves | None  # as short as could be found

    @property
    def is_certain(self) -> bool:
        """Whether a search would fail or cheat. Other kinds may be harmless, or false alarms."""
        return self.kind in (BROKEN_RULE, UNSTEADY, HIDDEN, ONE_PLAYER)


class Findings(NamedTuple):
    mistakes: list[Mistake]
    positions: int  # that were checked
    games: int
    sample: Moves | None  # a short game that somebody won, for a person to judge
    estimates: list[float]  # of the move sequences with each length, from 1 (Knuth 1975)


def check_game(game: Game) -> Findings:
    looker = Looker(game)
    tests, games = PositionTests(looker), list(random_games(looker))
    ends = [moves for moves, _ in games]
    later = (moves[:ply] for moves in ends for ply in range(len(moves)))
    later_count = round(_LATER_POSITIONS * looker.thoroughness)
    positions = dict.fromkeys(
        [*early_positions(looker), *itertools.islice(later, later_count), *ends]
    )
    estimates = _estimates(choices := [each for _, each in games])
    for moves in sorted(positions, key=len):
        looker.see(moves)
    game.backend.forget()
    for moves in sorted(positions, key=len):
        if problem := tests.unsteady_answer(moves):  # Then no other answer can be trusted.
            unsteady = Mistake(UNSTEADY, problem, moves)
            return Findings([unsteady], len(positions), len(games), None, estimates)
    examples: dict[str, list[Moves]] = {kind: [] for kind in tests.by_kind}
    for moves, (kind, test) in itertools.product(positions, tests.by_kind.items()):
        if test(moves):
            examples[kind].append(moves)
    mistakes = []
    for kind, test in tests.by_kind.items():
        if examples[kind]:
            example = shortest(game, examples[kind], test)
            mistakes.append(Mistake(kind, test(example) or _VANISHED, example))
    if isinstance(game, FileGame) and not is_adapted(game):
        mistakes += _hidden_information(game, looker, list(positions))

    def is_won(moves: Moves) -> bool:
        return bool((sight := looker.see(moves)) and sight.proof not in (UNPROVEN, DRAW))

    wins = list(filter(is_won, ends))
    sample = shortest(game, wins, is_won) if wins else None
    if is_adapted(game):
        return Findings(mistakes, len(positions), len(games), sample, estimates)
    if len(wins) >= _ENOUGH_WINS and (problem := _wrong_sign(game, looker, wins)):
        mistakes.append(Mistake("wrong sign", problem, sample))
    if 2 * len(examples[BROKEN_RULE]) < len(games):  # otherwise most games were cut short
        if len(games) == RANDOM_GAMES:
            mistakes += _missing_moves(game, choices)
        if game.extra_turns and not any(_has_extra_turn(looker, moves) for moves in ends):
            mistakes.append(Mistake("missing extra turn", _NO_EXTRA_TURN, None))
        choosing = (
            each for each in positions if (s := looker.see(each)) and s.legal and not s.odds
        )
        if not any(game.to_move(moves) == WHITE for moves in choosing) and (
            game.extra_turns or game.has_chance
        ):
            mistakes.append(Mistake(ONE_PLAYER, _NO_SECOND_PLAYER, None))
    return Findings(mistakes, len(positions), len(games), sample, estimates)


def _hidden_information(game: Game, looker: Looker, positions: list[Moves]) -> Iterator[Mistake]:
    if pair := HidingTest(looker).find(positions):
        one, other = (" ".join(game.notation.line(moves)) for moves in pair)
        yield Mistake(
            HIDDEN,
            f'{COLOURS[game.to_move(pair.one)].title()} sees the same after "{one}" as after '
            f'"{other}", yet the game goes on differently. So the search sees what observe hides. '
            "azero cannot play a game with hidden information: if nothing is meant to be hidden, "
            "let observe show what each move does.",
            pair.one,
        )


def _has_extra_turn(looker: Looker, moves: Moves) -> bool:
    return any((sight := looker.see(moves[: ply + 1])) and sight.again for ply in range(len(moves)))


def _wrong_sign(game: Game, looker: Looker, wins: list[Moves]) -> str | None:
    """The rules alone cannot say who should win, so this looks for what sign errors lead to."""
    advice = "outcome is for the player to move: -1 if the other player has won."
    ends = {moves: sight for moves in wins if (sight := looker.see(moves))}
    winners = {str(game.winner(moves)) for moves in ends}
    if len(winners) == 1:
        return f"{winners.pop().title()} wins all {len(wins)} games that anyone wins. {advice}"
    if not isinstance(game, FileGame):
        return None
    results = {sight.proof > DRAW for sight in ends.values()}  # for the player to move
    last_movers_won = {(sight.proof > DRAW) == sight.again for sight in ends.values()}
    if not getattr(game.definition.module, "LAST_MOVE_LOSES", False):
        remedy = "If that really is the rule, set LAST_MOVE_LOSES = True."
        if results == {False} and False in last_movers_won:
            return (
                "A last move that earns an extra turn loses, since outcome is then asked of the "
                f"player who made it. Let play return False once the game is over. {remedy}"
            )
        if last_movers_won == {False}:
            return f"Whoever makes the last move loses. {advice} {remedy}"
    if len(results) == 2 and _outcome_ignores_the_player(looker, wins):
        return f"The result is the same whichever player asks. {advice}"
    return None


def _outcome_ignores_the_player(looker: Looker, wins: list[Moves]) -> bool:
    """That is no mistake if play ignores the player too: the state then knows whose turn it is."""
    black, white = looker.see(wins[0][:1]), looker.see(wins[0][:1], 0)
    if black and white and black.snapshot[:-1] == white.snapshot[:-1]:
        return False
    pairs = ((looker.see(moves), looker.see(moves, len(moves))) for moves in wins)
    return all(mine and theirs and mine.proof == theirs.proof for mine, theirs in pairs)


def _missing_moves(game: Game, choices: list[list[Moves]]) -> Iterator[Mistake]:
    seen = {move for in_game in choices for legal in in_game for move in legal}
    names = game.definition.notation.names if isinstance(game, FileGame) else None
    never = [m for m in range(game.actions) if m not in seen and (not names or names[m])]
    if never:
        listed = ", ".join(map(game.move_name, never[:_NAMES_SHOWN]))
        more = f" and {len(never) - _NAMES_SHOWN} more" if never[_NAMES_SHOWN:] else ""
        yield Mistake(
            "missing move",
            f"legal_moves never listed {listed}{more}, in {len(choices)} random games. "
            "If a move can never be played, put None for its name in MOVES.",
            None,
        )


def _estimates(choices: list[list[Moves]]) -> list[float]:
    """One random game stands for as many as the product of its numbers of choices."""
    totals = [0.0] * max(map(len, choices))
    for in_game in choices:
        stands_for = 1.0
        for ply, legal in enumerate(in_game):
            stands_for = min(stands_for * len(legal), _COUNTLESS)
            totals[ply] += stands_for / len(choices)
    return totals
