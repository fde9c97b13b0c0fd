"""Openings, games, matches and their worker processes."""

import contextlib
import functools
import multiprocessing
import os
import signal
import subprocess
import sys
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from azero.arena.games import play_pair
from azero.arena.ladder import optimal_move_rate
from azero.arena.match import Arena, Pairing, play_match
from azero.arena.openings import draw_openings, random_openings
from azero.arena.results import MatchResult
from azero.games.catalog import make_game
from azero.games.gomoku.game import Gomoku
from azero.games.position import Position
from azero.games.solver import Solver
from azero.players.built_in import open_player
from azero.players.player import Forfeit, Player
from azero.players.spec import parse_player
from azero.search.analysis import Analysis
from azero.support.errors import InputError, RunError
from azero.workers.pool import Pool

TICTACTOE, GOMOKU8 = make_game("tictactoe"), make_game("gomoku8")
RANDOM, PERFECT, ROLLOUT = map(parse_player, ("random", "perfect", "rollout:sims=50"))


class FirstFree(Player):
    def __init__(self, game=TICTACTOE):
        super().__init__(RANDOM, game)

    def _analyse(self, position, limits):
        return Analysis(position, position.legal_moves()[0])


class CrashesMidGame(FirstFree):
    def _analyse(self, position, limits):
        raise Forfeit("it crashed")


class NeverStarts(FirstFree):
    def new_game(self, seed):
        raise Forfeit("it crashed")


def shape(position):
    """The same for all positions that differ only by a symmetry or by the order of moves."""
    return min(
        tuple(tuple(sorted(image[cell] for cell in position.moves[side::2])) for side in (0, 1))
        for image in position.game.symmetries().cells.tolist()
    )


def test_openings_on_8x8_are_two_central_stones_and_distinct():
    openings = random_openings(GOMOKU8, 400, seed=1)
    assert len(set(map(shape, openings))) == 400
    assert {len(opening.moves) for opening in openings[:50]} == {2}
    assert {n for opening in openings for cell in opening.moves for n in divmod(cell, 8)} == set(
        range(1, 7)
    )
    assert openings[:10] == random_openings(GOMOKU8, 10, seed=1)
    assert openings[:10] != random_openings(GOMOKU8, 10, seed=2)


def test_tictactoe_openings_are_all_still_drawn():
    openings = random_openings(TICTACTOE, 200, seed=0)
    solver = Solver(TICTACTOE)
    assert {solver.value(opening) for opening in openings} == {0}
    assert len(set(map(shape, openings[:20]))) == 20


@settings(max_examples=25)
@given(st.integers(3, 22), st.integers(3, 22), st.integers(2, 6), st.integers(1, 40))
def test_any_board_gets_legal_openings_that_are_not_won_at_once(width, height, connect, count):
    game = Gomoku(width, height, min(connect, max(width, height)))
    openings = random_openings(game, count, seed=count)
    assert len(openings) == count
    for opening in openings[:3]:
        assert Position.parse(game, str(opening)) == opening
        assert not any(opening.play(move).finished for move in opening.legal_moves())


def test_given_openings_are_all_used_before_any_repeats():
    given = random_openings(GOMOKU8, 5, seed=0)
    drawn = draw_openings(given, 12, seed=3)
    assert set(drawn[:5]) == set(drawn[5:10]) == set(given)


def test_a_pair_gives_each_side_both_colours():
    # Filling cells in order, Black completes the diagonal c1, b2, a3 first.
    match = MatchResult([play_pair(FirstFree(), FirstFree(), Position(TICTACTOE), seed=0)])
    assert [result.score for result in match.results] == [1.0, 0.0]
    assert [result.moves_chosen for result in match.results] == [4, 3]
    assert (match.games, match.distinct_games, match.forfeits) == (2, 1, 0)


@pytest.mark.parametrize("faulty", [CrashesMidGame, NeverStarts])
def test_a_forfeit_loses_the_game_and_is_counted_as_one(faulty):
    pair = play_pair(FirstFree(), faulty(), Position(TICTACTOE), seed=0)
    assert [result.forfeit for result in pair] == ["it crashed"] * 2
    won = MatchResult([pair])
    assert (won.wins, won.forfeits, won.player_forfeits, won.opponent_forfeits) == (2, 2, 0, 2)
    lost = won.swapped()
    assert (lost.losses, lost.player_forfeits, lost.opponent_forfeits) == (2, 2, 0)


def test_the_optimal_move_rate_tells_perfect_from_poor():
    assert optimal_move_rate(open_player(PERFECT, TICTACTOE)) == (4520, 4520)
    assert optimal_move_rate(FirstFree())[0] < 3500


def test_random_play_from_the_empty_board_has_the_known_odds():
    match = play_match(RANDOM, RANDOM, TICTACTOE, 3000, openings=[Position(TICTACTOE)], workers=1)
    winners = [result.winner for result in match.results]
    assert winners.count("black") / 3000 == pytest.approx(737 / 1260, abs=0.03)
    assert winners.count("draw") / 3000 == pytest.approx(8 / 63, abs=0.02)


def timeless(match):
    return [replace(result, seconds=()) for result in match.results]


def test_results_depend_on_the_seed_and_not_on_the_workers(untrained):
    net = parse_player(f"{untrained('gomoku8')}:sims=16")
    seen = []
    for workers in (1, 2):
        with Arena(GOMOKU8, workers=workers) as arena:
            lopsided = Pairing(parse_player("rollout:sims=500"), RANDOM, 0)
            stopped, verdict = arena.play_until_decided(lopsided, 400, margin=200)
            assert (verdict, stopped.games < 40) == ("stronger", True)
            first, second = arena.play_all([Pairing(net, ROLLOUT, seed) for seed in (1, 2)], 10)
        assert timeless(first) != timeless(second)
        seen.append([timeless(match) for match in (stopped, first, second)])
        assert not multiprocessing.active_children()
    assert seen[0] == seen[1]


def test_a_script_needs_no_main_guard(tmp_path):
    script = tmp_path / "match.py"
    script.write_text(
        "from azero.arena.match import play_match\n"
        "from azero.players.spec import parse_player\n"
        "from azero.games.catalog import make_game\n"
        "print('top')\n"
        "random = parse_player('random')\n"
        "print(play_match(random, random, make_game('tictactoe'), 6, workers=2).games)\n"
    )
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=120)
    assert (done.stdout, done.stderr) == ("top\n6\n", "")


def test_importing_a_match_loads_no_heavy_library():
    code = "import sys, azero.arena.match; print({'matplotlib', 'torch'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_a_finished_opening_is_refused():
    with pytest.raises(InputError, match="not an unfinished game"):
        Arena(TICTACTOE, [Position.parse(TICTACTOE, "a1a2b1b2c1")])


def evaluating():
    """A worker's set-up that needs no import of this file: its tasks are Python expressions."""
    return functools.partial(contextlib.nullcontext, eval)


def test_a_task_that_fails_spares_the_pool_and_closing_ends_every_worker():
    pool = Pool(evaluating(), "it died")
    pool.grow(2)
    pool.submit("__import__('threading').Event().wait()")
    with pytest.raises(RunError, match="it died"):
        pool.submit("__import__('os')._exit(9)").result()
    with pytest.raises(TypeError, match="pickle"):
        pool.submit(letter for letter in "no task").result()
    assert pool.submit("1 + 1").result() == 2
    pool.close()
    assert not multiprocessing.active_children()


@pytest.mark.skipif(os.name != "posix", reason="needs process groups")
@pytest.mark.parametrize("ending", ["ctrl-c", "kill"])
def test_no_worker_outlives_an_interrupted_match(ending):
    code = (
        "import multiprocessing, signal, threading, time\n"
        "from azero.cli.main import main\n"
        # A shell starts its background jobs with Ctrl-C ignored, and the tests may be one.
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "def tell():\n"
        "    while len(multiprocessing.active_children()) < 2: time.sleep(0.01)\n"
        "    print('started', flush=True)\n"
        "threading.Thread(target=tell, daemon=True).start()\n"
        "exit(main('eval rollout:ms=5000 --vs random --game gomoku15 --workers 2'.split()))\n"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", code], start_new_session=True, **pipes) as parent:
        assert parent.stdout.readline() == "started\n"
        if ending == "kill":
            parent.kill()
        else:
            os.killpg(parent.pid, signal.SIGINT)  # as a terminal does, while workers still start
        _, errors = parent.communicate(timeout=60)  # returns once all who share the pipes are gone
    assert parent.returncode == (-signal.SIGKILL if ending == "kill" else 130)
    assert "Traceback" not in errors


@pytest.mark.parametrize("name", ["gomoku15", "renju15"])
def test_openings_on_a_large_board_are_about_even_to_a_deeper_search(name):
    judge = open_player(parse_player(f"{name}:sims=1500"), game := make_game(name))
    openings = random_openings(game, 16, 0)
    values = [judge.analyse(each).move_value * (-1) ** each.to_move for each in openings]
    assert abs(sum(values)) / 16 < 0.15 and sum(map(abs, values)) / 16 < 0.25
    assert list(random_openings(game, 4, 0)) == openings[:4]
