"""Where match games start. From the empty board, two nets would play one game over and over."""

import functools
import itertools
import random
from collections.abc import Callable, Iterator, Sequence

from azero.arena.games import Dice
from azero.formats import gomocup
from azero.games.catalog import built_in_game
from azero.games.game import Game, Moves
from azero.games.position import Position
from azero.games.snapshots import encode, snapshots_of
from azero.games.solver import Solver
from azero.players.built_in import load_net
from azero.players.opponents import best_shipped
from azero.players.spec import parse_player

STONES = (2, 3)  # three only once the two-stone openings are used up
REACH = 3  # rows and columns from the centre: 6x6 points of an 8x8 board, 7x7 of a 15x15 one
SOLVED_CELLS = 12  # up to this size, solving every opening takes no time worth noticing
MOST_PLIES, MOST_TRIED = 6, 5000  # for other games; the second is for each number of plies
MOST_BRANCHES = 100  # of one position's moves. A game may have thousands, and slow rules.
MOST_TOO_SHORT = 100  # random games in a row, before a game with chance does without openings

# For five in a row on a large board: see `_even`.
SMALLEST_SIDE = 9  # On a smaller board, good players draw from almost any opening.
EVEN_STONES, EVEN_REACH = range(3, 8), 3  # The reach is in rows and columns from a random point.
SIMULATIONS = 200
EVEN = 0.15  # The value must be this near to zero, both before the search and after it.


@functools.lru_cache(maxsize=8)  # The rungs of a ladder share theirs.
def random_openings(game: Game, count: int, seed: int) -> Sequence[Position]:
    """`count` openings, distinct up to symmetry while the board allows.

    A longer list with the same seed begins with the shorter one.
    """
    for source in _sources(game, random.Random(seed)):
        openings: list[Position] = []
        while more := list(itertools.islice(source(), count - len(openings))):
            openings += more
        if openings:
            return openings
    return [Position(game)] * count  # a game so short that any stones would decide it


def draw_openings(given: Sequence[Position], count: int, seed: int) -> list[Position]:
    """`count` of the user's openings, in random order. None comes again before all have come."""
    shuffled = random.Random(seed).sample(given, len(given))
    return list(itertools.islice(itertools.cycle(shuffled), count))


def _sources(game: Game, rng: random.Random) -> list[Callable[[], Iterator[Position]]]:
    """Ways to list openings, the best first. Any of them may find none."""
    if game.has_chance:
        return [functools.partial(_random_starts, game, rng)]
    if not (rule := game.line_rule):
        return [functools.partial(_first_moves, game, rng)]
    if gomocup.can_play(game) and min(game.width, game.height) >= SMALLEST_SIDE:
        return [functools.partial(_even, game, rng)]
    tests: list[Callable[[Position], bool]] = [_white_is_central]
    if game.cells <= SOLVED_CELLS:
        solver = Solver(game)
        tests.insert(0, lambda position: solver.value(position) == 0)
    return [functools.partial(_distinct, game, rule.connect, is_fair, rng) for is_fair in tests]


def _even(game: Game, rng: random.Random) -> Iterator[Position]:
    """An endless supply, distinct up to symmetry, of openings that a shipped net finds even.

    A few random stones usually favour Black. Between strong players such an opening decides the
    game, and pulls every score towards a half.
    """
    from azero.players.net_player import NetPlayer  # slow to import

    strongest = best_shipped(built_in_game("gomoku15", game.rule))
    spec = parse_player(f"{strongest}:sims={SIMULATIONS}")
    judge, images, seen = NetPlayer(spec, game, load_net(spec)), game.symmetries().cells, set()
    while True:
        position = _random_stones(game, rng)
        if position.finished or abs(judge.judge(position)[1]) > EVEN:
            continue
        black, white = list(position.moves[::2]), list(position.moves[1::2])
        shape = min((*sorted(image[black]), *sorted(image[white])) for image in images)
        judge.new_game(0)
        if shape not in seen and abs(judge.analyse(position).move_value) <= EVEN:
            seen.add(shape)
            yield position


def _random_stones(game: Game, rng: random.Random) -> Position:
    middle_x, middle_y = rng.randrange(game.width), rng.randrange(game.height)
    columns = range(max(0, middle_x - EVEN_REACH), min(game.width, middle_x + EVEN_REACH + 1))
    rows = range(max(0, middle_y - EVEN_REACH), min(game.height, middle_y + EVEN_REACH + 1))
    near = [y * game.width + x for y in rows for x in columns]
    return Position(game, tuple(rng.sample(near, rng.choice(EVEN_STONES))))


def _first_moves(game: Game, rng: random.Random) -> Iterator[Position]:
    """For any other game: every position after two moves, then after three, and so on."""
    level, symmetries = [Position(game)], game.symmetries().cells
    for plies in range(1, MOST_PLIES + 1):
        following = [(position, move) for position in level for move in _branches(position, rng)]
        rng.shuffle(following)
        distinct: dict[tuple[bytes, int], Position] = {}
        for position, move in following[:MOST_TRIED]:
            after = position.play(move)
            if after.finished:
                continue
            seen = encode(game, snapshots_of(game, [after.moves]), game.planes(False))[0]
            shape = min(image.tobytes() for image in seen.reshape(game.cells, -1)[symmetries])
            if distinct.setdefault((shape, after.to_move), after) is after and plies >= STONES[0]:
                yield after
        level = list(distinct.values())


def _branches(position: Position, rng: random.Random) -> list[int]:
    moves = position.legal_moves()
    return moves if len(moves) <= MOST_BRANCHES else rng.sample(moves, MOST_BRANCHES)


def _random_starts(game: Game, rng: random.Random) -> Iterator[Position]:
    """For a game with chance: two random moves, and more until the opening is a new one.

    No opening is dropped for being a repeat, since that would favour the rare outcomes.
    """
    seen, too_short = set[Moves](), 0
    while too_short < MOST_TOO_SHORT:
        line = itertools.islice(random_game(game, rng), STONES[0] - 1, MOST_PLIES)
        shortest = next(line, None)
        too_short = 0 if shortest else too_short + 1
        if shortest:
            new = (each for each in itertools.chain([shortest], line) if each.moves not in seen)
            yield (opening := next(new, shortest))
            seen.add(opening.moves)


def random_game(game: Game, rng: random.Random) -> Iterator[Position]:
    """The unfinished position after each move that a player makes."""
    dice = Dice(rng.getrandbits(64))
    position = dice.rolled(Position(game))
    while not position.finished:
        position = position.play(rng.choice(position.legal_moves()))
        if not position.finished:
            yield position
        position = dice.rolled(position)


def _distinct(
    game: Game, connect: int, is_fair: Callable[[Position], bool], rng: random.Random
) -> Iterator[Position]:
    """Every fair opening once, in a random one of its orientations."""
    images = game.symmetries().cells.tolist()
    centre = [cell for cell in range(game.cells) if max(_offsets(game, cell)) <= REACH]
    seen = set()
    for stones in STONES:
        if stones // 2 + 1 >= connect:  # the player to move could win at once
            return
        candidates = list(itertools.permutations(centre, stones))
        rng.shuffle(candidates)
        for moves in candidates:
            shape = min(
                (*sorted(image[cell] for cell in moves[::2]), image[moves[1]]) for image in images
            )
            if shape not in seen:
                seen.add(shape)
                if is_fair(position := Position(game, moves)):
                    yield position


def _white_is_central(position: Position) -> bool:
    """Moving first is worth a lot in gomoku, so White gets the stone nearest the centre."""
    distances = [sum(d * d for d in _offsets(position.game, cell)) for cell in position.moves]
    return distances[1] == min(distances)


def _offsets(game: Game, cell: int) -> tuple[float, float]:
    y, x = divmod(cell, game.width)
    return abs(x - (game.width - 1) / 2), abs(y - (game.height - 1) / 2)
