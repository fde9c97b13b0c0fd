"""`azero eval`, as a user drives it."""

import json
import re
import runpy
import shutil
import sys
import tempfile
from pathlib import Path

import pytest
from records import read_records

from azero.arena import curves, ladder, plots
from azero.arena.match import Arena
from azero.nets.loading import load_checkpoint
from azero.store.layout import run_checkpoints

CONTRACT = "player opponent games wins draws losses score score_low score_high distinct_games"
RANDOMS = ("random", "--vs", "random", "--game", "tictactoe")
PNG = b"\x89PNG"


@pytest.fixture
def evaluate(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *args: cli("eval", "--workers", 1, *args)


@pytest.fixture
def rows(evaluate):
    """The JSON lines of a run that must succeed and keep the contract."""

    def run(*args):
        status, out, err = evaluate(*args, "--json")
        assert status == 0, err
        lines = [json.loads(line) for line in out.splitlines()]
        for row in lines:
            assert set(CONTRACT.split()) <= set(row)
            assert row["wins"] + row["draws"] + row["losses"] == row["games"]
            if "verdict" not in row:
                assert 0 <= row["score_low"] <= row["score"] <= row["score_high"] <= 1
        return lines

    return run


def test_one_line_for_each_opponent_and_perfect_never_loses(rows):
    random, perfect = rows("perfect", "--vs", "random", "--vs", "perfect", "--game", "tictactoe")
    assert (random["opponent"], random["games"], random["losses"]) == ("random", 100, 0)
    assert random["score_low"] > 0.7
    assert (perfect["draws"], perfect["score"]) == (100, 0.5)
    assert perfect["score_low"] < 0.48 and perfect["score_high"] > 0.52


@pytest.mark.parametrize("game", ["tictactoe", "gomoku8"])
def test_a_net_against_itself_plays_varied_games(rows, untrained, game):
    net = f"{untrained(game)}:sims=0"
    (row,) = rows(net, "--vs", net, "--games", 40)
    assert row["game"] == game
    assert row["distinct_games"] >= 20


def test_tactics_are_off_unless_asked_for_and_the_table_says_so(evaluate, untrained):
    net = untrained("tictactoe")
    _, out, _ = evaluate(f"{net}:sims=2", "--vs", f"{net}:sims=2,tactics=on", "--vs", "random")
    assert re.search(r"tactics=on +off/on ", out)
    assert re.search(r"random +off/- ", out)


def test_an_odd_number_of_games_is_rounded_up_aloud(evaluate):
    _, out, err = evaluate(*RANDOMS, "--games", 5, "--json")
    assert json.loads(out)["games"] == 6
    assert "playing 6 games" in err


def test_a_log_gets_progress_as_plain_lines(evaluate, monkeypatch):
    monkeypatch.setattr("azero.arena.match.LOG_SECONDS", 0)
    _, _, err = evaluate(*RANDOMS, "--games", 4)
    assert err == "vs random: 2 of 4 games\nvs random: 4 of 4 games\n"


def test_given_openings_are_played_with_both_colours_and_saved(rows, tmp_path):
    (tmp_path / "五子棋 (1).txt").write_text("d4e5\n0,0, 1,0, 0,1\n")
    (row,) = rows(
        *("rollout:sims=200", "--vs", "random", "--game", "gomoku8"),
        *("--openings", "五子棋 (1).txt", "--save", "lr=0.01.sgf", "--plot", "best (1).png"),
    )
    games = read_records(tmp_path / "lr=0.01.sgf")
    assert {(game.game.notation.format(game.moves[:2]), game.black) for game in games} == {
        (opening, black) for opening in ("d4e5", "e5f5") for black in ("rollout:sims=200", "random")
    }
    winners = [getattr(game, game.winner, None) for game in games]
    assert (len(games), winners.count("rollout:sims=200")) == (row["games"], row["wins"])
    assert (tmp_path / "best (1).png").read_bytes().startswith(PNG)


def test_repeated_games_earn_a_warning(evaluate, untrained, tmp_path):
    (tmp_path / "empty.txt").write_text("-\n")
    net = f"{untrained('tictactoe')}:sims=0"
    _, _, err = evaluate(net, "--vs", net, "--openings", "empty.txt", "--games", 40)
    assert re.search(r"only \d+ of the 40 games", err)


def test_an_engines_forfeits_are_reported_and_saved(evaluate, tmp_path):
    (tmp_path / "quits.py").write_text("input()\nprint('OK', flush=True)\ninput()\n")
    engine = f'engine:"{sys.executable}" quits.py'
    args = ("--game", "gomoku8", "--games", 2, "--json", "--save", "games.sgf")
    status, out, err = evaluate("random", "--vs", engine, *args)
    row = json.loads(out)
    assert (status, row["wins"], row["forfeits"], row["opponent_forfeits"]) == (0, 2, 2, 2)
    assert "forfeited 2 of 2 games" in err
    games = read_records(tmp_path / "games.sgf")
    assert [(game.result, game.winner) for game in games] == [("black", None), ("white", None)]


def test_the_sequential_test_stops_early_or_says_it_could_not(rows):
    players = ("random", "--vs", "perfect", "--game", "tictactoe", "--sprt")
    (decided,), (cut_short,) = rows(*players), rows(*players, "--games", 6)
    assert (decided["verdict"], decided["games"] < 100) == ("weaker", True)
    assert (cut_short["verdict"], cut_short["games"]) == ("undecided", 6)


@pytest.mark.parametrize("words", [("--game", "kalah"), ("--game", "gomoku9", "--swap2")])
def test_the_sequential_test_prints_no_estimate(rows, evaluate, words):
    players = ("rollout:sims=30", "--vs", "random", *words, "--games", 20)
    (fixed,), (stopped,) = rows(*players), rows(*players, "--sprt", 400)
    means = {key for key, value in fixed.items() if isinstance(value, float) and "_ms" not in key}
    assert {"score", "score_low", "score_high"} < means
    assert {key: stopped[key] for key in means} == dict.fromkeys(means)
    out = evaluate(*players, "--sprt", 400)[1]
    assert "After " in out and "leave out --sprt" in out
    assert not re.search(r"\d\.\d\d|interval|margin", out)


def test_a_match_shows_its_pairs(rows, evaluate, tmp_path):
    """From this opening Black wins by force, so neither perfect player wins a pair."""
    (tmp_path / "won.txt").write_text("b2a2\n")
    words = ("--game", "tictactoe", "--games", 8)
    decided = ("perfect", "--vs", "perfect", *words, "--openings", "won.txt")
    (row,), (ahead,) = rows(*decided), rows("perfect", "--vs", "random", *words)
    assert (row["wins"], row["pairs"]) == (4, {"won": 0, "even": 4, "lost": 0})
    assert ahead["pairs"]["won"] > 0 == ahead["pairs"]["lost"]
    assert "0 won, 4 even, 0 lost" in evaluate(*decided)[1]


def test_the_ladder_plays_a_net_alone_and_searching(evaluate, untrained, tmp_path):
    net = untrained("tictactoe")
    status, out, err = evaluate(f"{net}:sims=5", "--games", 20, "--json", "--plot", "ladder.png")
    played = [json.loads(line) for line in out.splitlines()]
    assert status == 0
    assert {row["player"] for row in played} == {f"{net}:sims=0", f"{net}:sims=5"}
    assert {row[side] for row in played for side in ("player_tactics", "opponent_tactics")} == {
        False
    }
    equal = {row["equal"]: row["opponent"] for row in played}
    assert equal["simulations"] == "rollout:sims=5"
    assert equal["time"].startswith("rollout:ms=")
    assert all(0 < row["optimal_moves"] < row["positions"] == 4520 for row in played)
    assert re.match(r"5 neural simulations play like .* rollout simulations", err.splitlines()[-1])
    assert (tmp_path / "ladder.png").read_bytes().startswith(PNG)


def test_the_ladder_finds_the_budget_of_rollout_mcts_itself(rows):
    row = rows("rollout:sims=300", "--game", "gomoku6")[0]
    assert 30 < row["equivalent_low"] < 300 < row["equivalent_high"] < 3000


def test_ratings_put_players_in_order_around_the_anchor(rows, tmp_path):
    args = ("--game", "tictactoe", "--games", 100, "--plot", "elo.svg")
    rated = rows("random", "--vs", "perfect", "--ratings", "--anchor", "rollout:sims=20", *args)
    best, anchor, worst = rated
    assert [row["player"] for row in rated] == ["perfect", "rollout:sims=20", "random"]
    assert best["elo_low"] > anchor["elo"] == 0 > worst["elo_high"]
    assert sum(row["wins"] for row in rated) == sum(row["losses"] for row in rated)
    assert b"<svg" in (tmp_path / "elo.svg").read_bytes()


def test_every_net_of_a_run_is_rated(rows, tiny_run, tmp_path):
    args = ("--ratings", "--anchor", "random", "--games", 4, "--plot", "run.png")
    rated = rows(f"{tiny_run}:sims=0", *args)
    assert [row["player"] for row in rated] == [f"{p}:sims=0" for p in run_checkpoints(tiny_run)]
    seconds = [row["training_seconds"] for row in rated]
    assert seconds == sorted(seconds) and seconds[0] < seconds[-1]
    assert (tmp_path / "run.png").read_bytes().startswith(PNG)


@pytest.mark.parametrize(
    "args",
    [
        ("live:sims=0", "--vs", "live:sims=2", "--workers", 2),
        ("live:sims=0", "--ratings", "--anchor", "live:sims=1"),
        ("live:sims=2",),
    ],
)
def test_a_run_may_delete_its_nets_while_it_is_evaluated(
    rows, tiny_run, tmp_path, monkeypatch, args
):
    shutil.copytree(tiny_run, tmp_path / "live")
    (tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))
    monkeypatch.setattr(ladder, "EXACT_CELLS", 0)
    monkeypatch.setattr(ladder, "BUDGETS", (ladder.FIRST_BUDGET,))

    def prune_and_enter(arena):
        shutil.rmtree(tmp_path / "live" / "nets")
        return arena

    monkeypatch.setattr(Arena, "__enter__", prune_and_enter)
    assert rows(*args, "--games", 4)
    assert not list((tmp_path / "temporary").glob("azero*"))


def test_a_net_that_is_deleted_as_its_run_is_listed_is_left_out(rows, tiny_run, monkeypatch):
    nets = run_checkpoints(tiny_run)
    monkeypatch.setattr(curves, "run_checkpoints", lambda _: [nets[0].with_stem("gone"), nets[1]])
    rated = rows(f"{tiny_run}:sims=0", "--ratings", "--anchor", "random", "--games", 2)
    assert [row["player"] for row in rated] == [f"{nets[1]}:sims=0"]


def test_a_sweep_pools_the_seeds_of_each_setting(rows, evaluate, tiny_run, tmp_path, monkeypatch):
    typed = {
        "0": ["minutes=1", "recipe=fast", "seed=1"],
        "1": ["seed=2", "recipe=fast", "minutes=1"],
        "2": ["minutes=1", "recipe=alphazero", "seed=1"],
    }
    for job in typed:
        shutil.copytree(tiny_run, tmp_path / "sweep (1)" / job)
    monkeypatch.setattr(curves, "run_overrides", lambda folder: typed[folder.name])
    rated = rows("sweep (1):sims=0", "--anchor", "random", "--games", 2, "--plot", "sweep.png")
    settings = {(row["player"], row["seeds"]) for row in rated}
    assert settings == {("recipe=fast", 2), ("recipe=alphazero", 1)}
    last = load_checkpoint(run_checkpoints(tiny_run)[-1]).progress
    assert rated[-1]["training_evaluations"] == last.evaluations
    assert (tmp_path / "sweep.png").read_bytes().startswith(PNG)
    status, _, err = evaluate("sweep (1)", "--vs", "random")
    assert (status, "is a sweep" in err) == (2, True)


@pytest.mark.filterwarnings("error")
def test_a_plot_draws_names_as_text_and_the_running_win_rate(tmp_path):
    script = runpy.run_path(str(Path(__file__).parents[2] / "scripts/classic_experiment.py"))
    figure = script["win_rate_plot"]({r"_$\nonsense$ 五": [1, 0.5, 0, 1]}, "$^$")
    plots.save_plot(figure, tmp_path / "odd.png")
    assert list(figure.axes[0].lines[0].get_ydata()) == [1, 1 / 2, 1 / 3, 2 / 4]
    assert "nonsense" in figure.legends[0].get_texts()[0].get_text()


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        ((*RANDOMS, "--games", 0), "0 games"),
        ((*RANDOMS, "--games", -3), "-3 games"),
        ((*RANDOMS, "--games", 10**12), "100,000"),
        ((*RANDOMS, "--workers", 0), "0 workers"),
        ((*RANDOMS, "--save", "games.psq"), "one game"),
        ((*RANDOMS, "--save", "no/games.sgf"), "cannot write"),
        ((*RANDOMS, "--plot", "no/plot.png"), "cannot write"),
        ((*RANDOMS, "--plot", "plot.txt"), ".png"),
        ((*RANDOMS, "--openings", "missing.txt"), "missing.txt"),
        ((*RANDOMS, "--vs", "missing.safetensors"), "missing.safetensors"),
        ((*RANDOMS, "--anchor", "random"), "--ratings"),
        ((*RANDOMS, "--ratings", "--anchor", "random"), "nobody to rate"),
        ((*RANDOMS, "--sprt", "nan"), "margin"),
        (("random", "--game", "tictactoe", "--sprt"), "--vs"),
        (("random", "--vs", "random"), "--game"),
        (("random", "--vs", "perfect", "--game", "gomoku8"), "gomoku8"),
    ],
)
def test_mistakes_are_refused_before_any_game(evaluate, tmp_path, args, cause):
    status, out, err = evaluate(*args)
    assert (status, out) == (2, "")
    assert cause in err
    assert not list(tmp_path.iterdir())


def test_deterministic_players_on_five_openings_prove_nothing(cli, tmp_path):
    (five := tmp_path / "five.txt").write_text("h8i9\nh8h9\nh8j10\ng7i9\nf6h8\n")
    words = ("gomoku15:sims=20", "--vs", "gomoku15:sims=21", "--openings", five, "--workers", 1)
    tested = json.loads(cli("eval", *words, "--sprt", "--json")[1])
    short = json.loads(cli("eval", *words, "--json")[1])
    assert (tested["verdict"], tested["games"] <= 50, short["games"]) == ("undecided", True, 10)
    assert tested["distinct_games"] == short["distinct_games"]
