"""`azero analyze`: its table, its JSON, reviews of records, and traces."""

import io
import json
import math
import re
import subprocess
import sys

import pytest

from azero.games.catalog import make_game
from azero.games.position import Position

TICTACTOE = ("--game", "tictactoe")
WON_BY_BLACK = "(;RU[Freestyle]GM[4]SZ[9];B[aa];W[ac];B[ba];W[bc];B[ca];W[cc];B[da];W[dc];B[ea])"


@pytest.fixture(params=["rollout", "net"])
def searcher(request, untrained):
    return "rollout" if request.param == "rollout" else str(untrained("tictactoe"))


@pytest.fixture
def analyze(cli):
    def run(*args):
        status, out, err = cli("analyze", *args)
        assert status == 0, err
        return [json.loads(line) for line in out.splitlines()] if "--json" in args else out

    return run


def piped(data, *args):
    command = [sys.executable, "-m", "azero", "analyze", *args]
    return subprocess.run(command, input=data, capture_output=True, timeout=300)


def test_both_searches_win_and_block_without_tactics(analyze, searcher):
    player = f"{searcher}:sims=500,tactics=off"
    wins, blocks = analyze(player, "A1 a2, b1 b2", "a1b2b1", *TICTACTOE, "--json")
    assert (wins["position"], wins["move"], blocks["move"]) == ("a1a2b1b2", "c1", "c1")
    assert 0.5 < wins["value"] <= 1 and wins["proof"] is None and wins["seconds"] > 0
    assert wins["simulations"] == sum(move["visits"] for move in wins["moves"]) == 500
    assert {move["move"] for move in wins["moves"]} == {"c1", "c2", "a3", "b3", "c3"}


def test_a_proof_is_for_the_player_to_move(analyze):
    results = analyze("perfect", "-", "a1a2", "a1a2b1", *TICTACTOE, "--json")
    verdicts = [(result["proof"], result["value"]) for result in results]
    assert verdicts == [("draw", 0), ("win", 1), ("loss", -1)]


def test_the_net_alone_plays_its_highest_prior(analyze, untrained):
    (result,) = analyze(f"{untrained('gomoku8')}:sims=0,tactics=off", "d4", "--json")
    priors = {move["move"]: move["prior"] for move in result["moves"]}
    assert len(priors) == 63 and sum(priors.values()) == pytest.approx(1, abs=1e-3)
    assert (result["simulations"], priors[result["move"]]) == (0, max(priors.values()))


def test_the_table_says_what_the_json_says(analyze, untrained):
    arguments = (f"{untrained('gomoku8')}:sims=50", "d4e5", "--top", 2)
    (result,), text = analyze(*arguments, "--json"), analyze(*arguments)
    rows = re.findall(r"^ +\d +([a-h]\d) +([\d.]+)% +(\d+) +(\S+)$", text, re.MULTILINE)
    for (point, prior, visits, value), move in zip(rows, result["moves"][:2], strict=True):
        assert (point, int(visits)) == (move["move"], move["visits"])
        assert float(prior) == pytest.approx(100 * move["prior"], abs=0.051)
        assert float(value) == pytest.approx(move["value"], abs=0.0051)
    assert "Black (X) to move" in text and "(O)" in text and "and 60 more" in text


def test_an_answer_depends_on_the_seed_and_not_on_earlier_positions(analyze):
    def moves(*args):
        return analyze("rollout:sims=200", *args, "--game", "gomoku8", "--json")[-1]["moves"]

    assert moves("d4e5") == moves("d4", "d4e5") != moves("d4e5", "--seed", 1)


@pytest.mark.parametrize(
    ("encoding", "line_end"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r")]
)
def test_stdin_is_read_as_editors_save_it(encoding, line_end):
    data = line_end.join(["a1", "", " B2, c3 ", "-"]).encode(encoding)
    done = piped(data, "random", *TICTACTOE, "--json")
    positions = [json.loads(line)["position"] for line in done.stdout.splitlines()]
    assert (done.returncode, positions) == (0, ["a1", "b2c3", "-"])


@pytest.mark.parametrize(
    ("line", "cause"), [("d1", b"off the 3x3"), (" " * 200_001, b"200,000")], ids=["off", "long"]
)
def test_a_bad_line_of_stdin_is_named(line, cause):
    done = piped(f"a1\n{line}\n".encode(), "random", *TICTACTOE, "--json")
    assert (done.returncode, len(done.stdout.splitlines())) == (2, 1)
    assert b"line 2" in done.stderr and cause in done.stderr


@pytest.mark.parametrize("end", ["", "\n", "\r\n"])
def test_a_line_at_the_limit_is_read(cli, monkeypatch, end):
    monkeypatch.setattr(sys, "stdin", io.StringIO("a1".ljust(200_000) + end, newline=None))
    status, out, _ = cli("analyze", "random", *TICTACTOE, "--json")
    assert (status, json.loads(out)["position"]) == (0, "a1")


def test_empty_stdin_gets_a_notice(cli, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("\n"))
    status, out, err = cli("analyze", "random", *TICTACTOE)
    assert (status, out) == (0, "") and "no position" in err


def test_a_finished_record_is_reviewed_and_an_unfinished_one_analysed(analyze, tmp_path):
    path = tmp_path / "五子棋 (1).sgf"
    path.write_text(WON_BY_BLACK)
    review = analyze("rollout:sims=50,tactics=on", path, "--json")
    assert "".join(result["played"] for result in review) == "a1a3b1b3c1c3d1d3e1"
    assert (review[0]["position"], review[-1]["proof"]) == ("-", "win")
    table = analyze("rollout:sims=50,tactics=on", path)
    assert re.search(r"8 +O +d3 +loss +e1 .*\n +9 +X +e1 +win\n\n", table)
    path.write_text(WON_BY_BLACK.replace(";B[ea]", ""))
    (result,) = analyze("rollout:tactics=on", path, "--json")
    assert (result["position"], result["move"]) == ("a1a3b1b3c1c3d1d3", "e1")


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        ("rollout d4 j1 --game gomoku8", "j1 is off the 8x8 board"),
        ("rollout a9 --game gomoku8", "a9 is off the 8x8 board"),
        ("rollout d4d4 --game gomoku8", "already taken"),
        ("rollout a1a2b1b2c1 --game tictactoe", "finished"),
        ("rollout hello --game gomoku8", "cannot read"),
        ("rollout absent.sgf", "absent.sgf"),
        ("rollout d4", "--game"),
        ("absent.safetensors d4", "absent.safetensors"),
        ("rollout - --game gomoku8 --top 0", "--top"),
        ("rollout - --game gomoku8 --trace 0", "1 to 1,000"),
        ("rollout - --game gomoku8 --trace 1 --json", "--json"),
        ("random - --game gomoku8 --trace 1", "no simulations"),
        ("rollout:tactics=on - --game gomoku8 --trace 1", "textbook"),
        ("gomoku8:search=gumbel - --trace 1", "textbook"),
    ],
)
def test_a_mistake_is_named_before_any_search(cli, args, cause):
    status, out, err = cli("analyze", *args.split())
    assert (status, out) == (2, "") and cause in err


def test_analysis_imports_nothing_heavy(untrained):
    script = (
        "import sys; from azero.cli.main import main\n"
        "for player in sys.argv[1:]: main(['analyze', player, '-', '--game', 'gomoku8'])\n"
        "print({'torch', 'matplotlib', 'scipy.stats', 'flask', 'hydra'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", script, "rollout:sims=9", f"{untrained('gomoku8')}:sims=9"]
    out = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert out.count("Move: ") == 2 and out.endswith("set()\n")


def simulations(trace):
    """Each simulation's text, by step."""
    blocks = re.findall(r"^Simulation \d+\n(.*?)\n\n", trace, re.MULTILINE | re.DOTALL)
    parts = (re.split(r"^  (\w+) +", block, flags=re.MULTILINE)[1:] for block in blocks)
    return [dict(zip(part[::2], part[1::2], strict=True)) for part in parts]


def test_a_trace_has_four_steps_for_each_simulation_and_finds_the_block(analyze, searcher):
    trace = analyze(searcher, "a1b2b1", *TICTACTOE, "--trace", 200)
    steps = [list(each) for each in simulations(trace)]
    assert steps == [["Selection", "Expansion", "Simulation", "Backup"]] * 200
    assert "it would play c1" in trace and "is in the tree already" in trace


def test_a_traces_numbers_follow_the_formula_it_states(analyze, searcher):
    trace = analyze(f"{searcher}:c=2", "a1b2", *TICTACTOE, "--trace", 40, "--top", 9)
    tables = re.findall(r"[NT] = (\d+): . takes (\w+)\n.*Q \+ U\n((?: {16}\w\d .*\n)+)", trace)
    assert len(tables) > 30
    for total, taken, table in tables:
        rows = [row.split() for row in table.splitlines()]
        sums = [float(row[-1]) for row in rows]
        assert rows[0][0] == taken and sums[0] == max(sums)
        assert sum(int(row[-4]) for row in rows) == int(total) - (searcher == "rollout")
        for row in rows:
            n, q, u, score = map(float, row[-4:])
            if searcher == "rollout":
                expected = 2 * math.sqrt(math.log(int(total)) / n)
            else:
                expected = 2 * float(row[1]) * math.sqrt(int(total) + 0.01) / (1 + n)
            assert (u, score) == pytest.approx((expected, q + u), abs=0.01)


def test_a_traces_playouts_are_real_games_whose_results_are_backed_up(analyze):
    trace = analyze("rollout", "b2", *TICTACTOE, "--trace", 60)
    results = {}
    for each in simulations(trace):
        path, playout = (re.findall(r"\b[a-c]\d", each[s]) for s in ("Expansion", "Simulation"))
        winner = Position.parse(make_game("tictactoe"), "".join(["b2", *path, *playout])).winner
        for_white = {"white": 1, "draw": 0, "black": -1}[winner]
        rows = re.findall(r"([XO]) (\w+) +gets (\S+): n \d+ -> (\d+), Q (.*)", each["Backup"])
        assert [row[1] for row in rows] == path[::-1]
        for depth, (stone, _, gain, visits, q) in enumerate(reversed(rows), 1):
            seen = results.setdefault(tuple(path[:depth]), [])
            seen.append(for_white if stone == "O" else -for_white)
            assert (float(gain), int(visits)) == (seen[-1], len(seen))
            means = [sum(part) / len(part) for part in (seen[:-1], seen) if part]
            assert [float(text) for text in q.split(" -> ")] == pytest.approx(means, abs=1e-3)
    assert max(map(len, results)) > 1
