"""A user's `score` and `rollout_move` are obeyed exactly, in every search."""

import json
import math
import random
import re
import statistics
import sys
from collections import defaultdict

import numpy as np
import pytest
import tiny
from own_games import SMALL_HEX, line_of, write_game
from own_rules import EXAMPLES, searched, write_rules
from searches import analyse, hashed_net, judge_with, visits
from small_nets import configure, self_play

import azero
from azero.games.gomoku.rules import THREAT_PLANES
from azero.jit.loops import module_of
from azero.players.spec import parse_player
from azero.search import plain
from azero.search.batched import BatchedEvaluator
from azero.search.forest import Settings
from azero.search.neural import NeuralSearch
from azero.search.own.hooks import Hooks
from azero.search.own.with_plain import PlainScore
from azero.support.user_code import read_code

SIX = azero.make_game("gomoku6")
EVERYTHING = """
def score(q, n, variance, prior, parent_q, parent_n, amaf_q, amaf_n, c):
    doubt = c * prior * math.sqrt(parent_n) / (1 + n) + variance / (1 + amaf_n)
    return q + doubt + 0.3 * amaf_q * parent_q
"""
AT_RANDOM = """
def rollout_move(state, player, legal):
    return legal[np.random.randint(len(legal))]
"""


def module_in(who):
    return module_of(parse_player(who).rules)


@pytest.mark.parametrize("game", ["gomoku6", "connect4", "kalah", "pig:GOAL=10"])
@pytest.mark.parametrize("tactics", ["off", "on"])
def test_ucb1_as_a_rule_is_the_built_in_search(game, tactics):
    usual = f"rollout:sims=300,c=1.1,tactics={tactics}"
    own = searched(f"{usual},search={EXAMPLES}/ucb1.py", game=game)
    assert visits(own) == visits(searched(usual, game=game))


@pytest.mark.parametrize("position", ["-", "c3d4", "a1b2c3d4"])
def test_puct_as_a_rule_is_the_textbook_search(position):
    own = searched(f"gomoku6:search={EXAMPLES}/puct.py", position)
    assert visits(own) == visits(searched("gomoku6:tuned=off,tactics=off", position))


def test_a_nets_search_gives_what_the_plain_one_does(tmp_path):
    hooks = Hooks(SIX, read_code(str(write_rules(tmp_path, EVERYTHING))))
    position = azero.Position(SIX, "c3d4a2")
    evaluator = BatchedEvaluator(SIX, hashed_net, THREAT_PLANES, 1)
    found = analyse(NeuralSearch(evaluator, Settings(tactics=False), hooks=hooks), position, 300)
    root, scorer = plain.Node(position), PlainScore(hooks.definition, 1.25, has_a_net=True)
    for _ in range(301):
        done = plain.simulate(root, scorer, judge_with(hashed_net))
        scorer.learn(done, done.path[-1].position)
    assert visits(found) == {move: child.visits for move, child in root.children.items()}
    assert len(visits(found)) > 5 and max(visits(found).values()) > 30


def test_rollout_mcts_gives_the_true_figures(tmp_path):
    """Every simulation's game is rebuilt from what the playouts saw."""
    source = """
    COMPILE, ENDS, GIVEN = False, [], []
    def score(q, n, variance, prior, parent_q, parent_n, amaf_q, amaf_n):
        GIVEN.append((parent_n, parent_q, prior, n, q, variance, amaf_n, amaf_q))
        return -n
    def rollout_move(state, player, legal):
        if not ENDS or np.count_nonzero(state) <= np.count_nonzero(ENDS[-1]) - 1:
            ENDS.append(None)
        move = np.random.choice(legal)
        state.flat[move], ENDS[-1] = 1 + player, state
        return move
    """
    who, sims = f"rollout:search={write_rules(tmp_path, source)},sims=30", 30
    with azero.load_player(who, SIX) as player:
        module = module_in(who)
        module.ENDS.clear()
        found = azero.analyse(player)
    assert len(module.ENDS) == sims
    results, amaf = [], defaultdict(list)
    for end in module.ENDS[:-1]:
        final = azero.Position.from_state(SIX, end, int(np.count_nonzero(end)) % 2)
        results.append({"black": 1, "draw": 0, "white": -1}[final.winner])
        for move in np.flatnonzero(end == 1):
            amaf[move].append(results[-1])
    last = module.GIVEN[-36:]
    assert {each[:3] for each in last} == {(sims - 1, statistics.fmean(results), 1 / 36)}
    assert sorted(each[4] for each in last if each[3]) == sorted(results)
    wanted = sorted((len(amaf[m]), round(statistics.fmean(amaf[m] or [0]), 9)) for m in range(36))
    assert sorted((each[6], round(each[7], 9)) for each in last) == wanted
    assert set(visits(found).values()) == {1}


def test_the_variance_is_that_of_the_results(tmp_path):
    """In Hex every result is 1 or -1."""
    source = """
    def score(q, n, variance):
        assert n == 0 or abs(variance - (1 - q * q)) < 1e-9
        return variance + 3 / (1 + n)
    """
    who = f"rollout:search={write_rules(tmp_path, source)},sims=2000"
    found = searched(who, game=write_game(tmp_path, SMALL_HEX))
    assert any(move.visits > 20 and abs(move.value) < 0.9 for move in found.moves)


@pytest.mark.parametrize("who", ["rollout:sims=200,reuse=on", "gomoku6:sims=60,value=rollout"])
def test_compiled_or_not_it_plays_the_same_games(who, tmp_path, capsys):
    games = []
    for name, setting in (("quick.py", ""), ("slow.py", "COMPILE = False\n")):
        playout = (
            "def rollout_move(state, player, legal):\n    return legal[state.sum() % len(legal)]"
        )
        path = write_rules(tmp_path, f"{setting}{EVERYTHING}{playout}", name)
        match = azero.play_match(f"{who},search={path}", "random", SIX, games=2, workers=1)
        games.append([result.final for result in match.results])
    assert games[0] == games[1]
    assert "ordinary Python" not in capsys.readouterr().err


@pytest.mark.parametrize(
    "who", ["rollout:sims=360", "gomoku6:sims=360", "gomoku6:tuned=on,sims=360"]
)
def test_nothing_hides_a_move_or_forces_one(who, tmp_path):
    even = write_rules(tmp_path, "def score(n): return -n", "even.py")
    assert visits(searched(f"{who},search={even}", game=SIX)) == dict.fromkeys(range(36), 10)
    greedy = write_rules(tmp_path, "def score(n): return n", "greedy.py")
    assert list(visits(searched(f"{who},search={greedy}", game=SIX)).values()) == [360]


def test_the_least_likely_move_can_be_chosen(tmp_path):
    path = write_rules(tmp_path, "def score(prior): return -prior")
    found = searched(f"gomoku6:sims=50,search={path}", "c3d4")
    assert visits(found) == {min(found.moves, key=lambda move: move.prior).move: 50}


def test_a_rule_that_insists_on_a_losing_move_cannot_hang_the_search(tmp_path):
    path = write_rules(tmp_path, "def score(n): return n")
    found = searched(f"gomoku6:sims=50,search={path},tactics=on", "c3a1c4a6")
    assert found.move in found.position.legal_moves()


@pytest.mark.parametrize("setting", ["", "COMPILE = False\n"])
def test_random_numbers_follow_the_players_seed(setting, tmp_path):
    source = f"{setting}def score(q): return q + np.random.random()\n{AT_RANDOM}"
    who = f"rollout:sims=100,search={write_rules(tmp_path, source)}"
    before = random.getstate(), np.random.get_state()[1].tolist()
    first, other, again = (searched(who, game=SIX, seed=seed).moves for seed in (1, 2, 1))
    assert first == again != other
    assert (random.getstate(), np.random.get_state()[1].tolist()) == before


@pytest.mark.parametrize("game", ["connect4", "pig:GOAL=10", "renju15", "objects"])
def test_a_playout_gets_the_position_and_may_spoil_its_copy(game, tmp_path):
    if game == "objects":
        pytest.importorskip("pyspiel")
        game = "openspiel:tic_tac_toe"
    source = """
    COMPILE, SEEN = False, []
    def rollout_move(state, player, legal):
        move = legal[0]
        SEEN.append((str(state), player, legal.tolist()))
        legal[:] = 0
        if isinstance(state, np.ndarray):
            state[:] = 9
        return move
    """
    who = f"rollout:sims=1,search={write_rules(tmp_path, source)}"
    with azero.load_player(who, game) as player:
        module_in(who).SEEN.clear()
        position = azero.Position(player.game).play(azero.analyse(player).move)
    seen = module_in(who).SEEN
    assert seen
    for state, mover, legal in seen[: 0 if player.game.has_chance else None]:
        assert (state, mover) == (str(position.state), position.to_move)
        assert sorted(legal) == position.legal_moves()
        position = position.play(legal[0])
    assert position.finished or not any(len(legal) == 6 for _, _, legal in seen)


@pytest.mark.parametrize(
    ("source", "why"),
    [
        ("import fractions\ndef score(n): return float(fractions.Fraction(-n))", "line 3"),
        ("def score(n):\n    print('asked')\n    return -n", "It prints"),
    ],
)
def test_what_cannot_compile_runs_slowly_and_says_so(source, why, tmp_path, cli):
    who = f"rollout:sims=18,search={write_rules(tmp_path, source)}"
    status, out, err = cli("analyze", who, "-", "--game", "tictactoe", "--json")
    assert (status, [move["visits"] for move in json.loads(out)["moves"]]) == (0, [2] * 9)
    assert err.count("runs as ordinary Python") == 1 and why in err


FAULTS = {
    "ZeroDivisionError": "def score(n):\n    return -n + 1e-9 / (n - 3)  # here",
    "returned NaN": "def score(n):\n    if n == 3:\n        return math.nan  # here\n    return -n",
    "returned None": "def score(n):\n    if n < 3:  # here\n        return -n",
    "has not ended": "def score(n):\n    while n == 3:  # here\n        pass\n    return -n",
}


@pytest.mark.parametrize("problem", FAULTS)
@pytest.mark.parametrize("who", ["rollout:", "gomoku6:"])
def test_a_fault_in_score_has_its_line_and_position(problem, who, tmp_path):
    path = write_rules(tmp_path, FAULTS[problem])
    with pytest.raises(azero.InputError) as caught:
        searched(f"{who}sims=200,search={path}", "c3d4", SIX)
    assert f"{path}, line {line_of(path, '# here')}, in score" in (message := str(caught.value))
    assert problem in message and "n=3" in message and message.endswith("in the position c3d4")


@pytest.mark.parametrize("setting", ["", "COMPILE = False\n"])
@pytest.mark.parametrize("who", ["rollout:sims=9", "gomoku6:value=rollout"])
def test_an_illegal_move_has_its_line_and_position(who, setting, tmp_path):
    source = f"""{setting}def rollout_move(state, player, legal):
    if state[5, 5] and state[5, 4] and state[4, 5] and len(legal) == 29:
        return 35  # here
    return legal[0]"""
    path = write_rules(tmp_path, source)
    with pytest.raises(azero.InputError) as caught:
        searched(f"{who},search={path}", "f6e6f5", SIX)
    assert f"line {line_of(path, '# here')}, in rollout_move: it returned 35" in str(caught.value)
    position = azero.Position(SIX, str(caught.value).rpartition("in the position ")[2])
    assert (position.moves[:3], len(position.moves)) == ((35, 34, 29), 7)


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("def move(position): pass", "", "has no search rules"),
        ("score = 3", "", "score must be a function"),
        ("def score(q, visits): pass", "", "line 2: score cannot be given visits"),
        ("def score(**all): pass", "", r"cannot be given \*\*all"),
        ("def score(c='x'): pass", "", "default of c must be a number"),
        ("def rollout_move(state): pass", "", r"must take \(state, player, legal\)"),
        ("def score(:", "", "line 2: "),
        ("def score(q): return q", ",c=2", "c= would change nothing"),
        ("K = 1\ndef score(q): return q", ",k=2", "unknown option 'k'.*, K"),
        ("def score(q): return q", ",threads=2,tuned=on", "leave out threads="),
        (AT_RANDOM, "", "add value=rollout"),
    ],
)
def test_a_mistake_is_refused_before_any_search(source, options, message, tmp_path):
    with pytest.raises(azero.InputError, match=message):
        azero.load_player(f"gomoku6:search={write_rules(tmp_path, source)}{options}")


def test_options_set_c_and_the_files_constants(tmp_path):
    source = "COMPILE, SEEN = False, set()\nK = 1\ndef score(c=7): return SEEN.add((c, K)) or 0"
    path = write_rules(tmp_path, source)
    for options, seen in (("", (7, 1)), (",c=2,K=5", (2, 5))):
        searched(who := f"rollout:sims=9,search={path}{options}", game="tictactoe")
        assert {seen} == module_in(who).SEEN


def test_an_edit_is_noticed(tmp_path):
    for sign, wanted in (("-", [2] * 9), ("", [18])):
        path = write_rules(tmp_path, f"def score(n): return {sign}n")
        assert (
            list(visits(searched(f"rollout:sims=18,search={path}", game="tictactoe")).values())
            == wanted
        )


@pytest.mark.parametrize(
    ("text", "who", "search"),
    [
        (r"rollout:search=C:\my rules\a.py,sims=5", "rollout", r"C:\my rules\a.py"),
        (r"C:\runs\a:sims=5,search=../a.py", r"C:\runs\a", "../a.py"),
        ("runs/a:b=1/c", "runs/a:b=1/c", None),
    ],
)
def test_a_rules_path_may_have_slashes(text, who, search, monkeypatch):
    monkeypatch.setattr(sys.modules[parse_player.__module__], "_rules_file", lambda _: None)
    assert (parse_player(text).who, parse_player(text).option("search")) == (who, search)


def test_a_trace_shows_what_the_rule_was_given(cli):
    who = f"rollout:search={EXAMPLES}/ucb1_tuned.py"
    status, out, _ = cli("analyze", who, "a1b2c3b1b3", "--game", "tictactoe", "--trace", 12)
    assert status == 0
    assert re.search(r"move +q +n +variance +parent_n +c +score", out)
    rows = re.findall(r"^ +[a-c]\d +(\S+) +(\d+) +(\S+) +(\d+) +1.000 +(\S+)$", out, re.MULTILINE)
    assert len(rows) > 30
    for q, n, variance, parent_n, score in (map(float, row) for row in rows):
        wanted = module_in(who).score(q, n, variance, parent_n)
        assert score == (math.inf if n == 0 else pytest.approx(wanted, abs=2e-3))


def test_the_example_playout_takes_a_win_and_blocks_a_loss():
    who = f"rollout:sims=8,search={EXAMPLES}/win_or_block.py"
    choose = module_in(who).rollout_move
    for moves, wanted in (("a1a2b1b2", 2), ("a1a2b1", 2), ("a1a2b1b2c3", 5)):
        position = azero.Position("tictactoe", moves)
        assert choose(position.state, position.to_move, position.legal_moves()) == wanted
    values = {move.move: move.value for move in searched(who, "a1a2b1", "tictactoe").moves}
    assert {values[move] for move in values if move != 2} == {-1}


def test_the_rave_example_beats_ucb1_on_hex():
    own, game = f"rollout:sims=200,search={EXAMPLES}/rave.py", EXAMPLES / "hex.py"
    assert azero.play_match(own, "rollout:sims=200", game, games=20, workers=1).score_low > 0.5


def test_self_play_obeys_the_rule(tmp_path):
    path = write_rules(tmp_path, "def score(n): return -n")
    words = ["game=tictactoe", f"recipe.search={path}", "recipe.tactics=false", "selfplay.sims=90"]
    policies = self_play(configure(*words, "net=resnet")).samples.targets["policy"].astype(float)
    for policy in policies:
        assert np.ptp(policy[policy > 0]) < 0.012


def test_a_fault_in_self_play_has_its_position(tmp_path):
    source = "def score(n, prior): return math.nan if prior > 1 / 6.5 else -n"
    path = write_rules(tmp_path, source)
    words = [
        "game=tictactoe",
        "recipe.tactics=false",
        "recipe.noise=0",
        "selfplay.opening_stones=0",
    ]
    with pytest.raises(azero.InputError, match="line 2, in score: it returned NaN") as caught:
        self_play(configure(*words, "net=resnet", f"recipe.search={path}"))
    assert len(azero.Position("tictactoe", str(caught.value).split()[-1]).moves) == 3


def test_a_run_runs_the_file_only_if_it_is_named(tmp_path, workers_here):
    path = write_rules(tmp_path, (EXAMPLES / "puct.py").read_text(), "my rules.py")
    folder, word = tmp_path / "run", f"recipe.search={path}"
    azero.train(*tiny.settings("iterations=1", word), run=folder, progress=False)
    path.write_text(f"open({str(tmp_path / 'ran')!r}, 'w')\n" + path.read_text())
    assert azero.analyse(folder).moves and len(azero.load_samples(folder)["stones"])
    with pytest.raises(azero.InputError, match=r"name that file, with recipe\.search=FILE"):
        azero.train("iterations=2", run=folder, progress=False)
    assert not (tmp_path / "ran").exists()
    azero.train("iterations=2", word, run=folder, progress=False)
    assert len(azero.load_metrics(folder)) == 2
