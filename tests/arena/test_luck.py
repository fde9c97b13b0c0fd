"""Matches of a game with chance, and what a run measures and learns of one."""

import itertools
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import tiny

import azero
from azero.arena.games import Dice, play_pair
from azero.arena.openings import random_openings
from azero.nets.loading import open_evaluator
from azero.runs.data.recorded_games import RecordedGames
from azero.runs.monitoring.matches import play_alone
from azero.study.steps import positions_along

PIG = "pig:GOAL=20"


def holding_after(rolls):
    def move(position):
        assert position.chances is None
        recent = [position.game.move_name(move) for move in position.moves[-2 * rolls :]]
        is_a_streak = recent.count("roll") == rolls and not {"1", "hold"} & set(recent)
        return "hold" if is_a_streak else "roll"

    return move


def rolls_of(result, colour):
    first = len(result.opening.moves)
    steps = zip(
        positions_along(azero.Position(PIG), result.final.moves), result.final.moves, strict=False
    )
    return [move for at, move in list(steps)[first:] if at.chances and at.to_move == colour]


def test_each_colour_has_the_same_rolls_in_both_games_of_a_pair():
    match = azero.play_match(holding_after(1), holding_after(3), PIG, games=20)
    compared = 0
    for (first, second), colour in itertools.product(match.pairs, (0, 1)):
        shared = list(zip(rolls_of(first, colour), rolls_of(second, colour), strict=False))
        assert all(one == other for one, other in shared)
        compared += len(shared)
    assert compared > 40
    assert match.distinct_games > 15


def test_equal_players_are_even_in_every_pair():
    match = azero.play_match(holding_after(2), holding_after(2), PIG, games=40)
    assert match.by_pairs == {"won": 0, "even": 20, "lost": 0}
    assert 0 < match.as_black["wins"] < 20


def test_a_seed_gives_the_same_games_with_any_workers():
    def games(seed, workers):
        match = azero.play_match(
            "rollout:sims=20", "random", PIG, games=8, seed=seed, workers=workers
        )
        return [result.final.moves for result in match.results]

    assert games(0, 1) == games(0, 2) != games(1, 1)


def test_the_dice_are_fair():
    rolling = azero.Position(PIG).play("roll")
    faces = Counter(Dice(seed).rolled(rolling).moves[-1] for seed in range(3000))
    assert len(faces) == 6 and all(430 < count < 570 for count in faces.values())


def test_openings_are_unfinished_and_a_longer_list_begins_with_a_shorter_one():
    game = azero.make_game(PIG)
    openings = random_openings(game, 50, 0)
    assert not any(opening.finished for opening in openings)
    assert openings[:10] == random_openings(game, 10, 0)
    assert len(set(openings)) > 40


def test_no_player_chooses_for_chance():
    rolling = azero.Position(PIG).play("roll")
    with pytest.raises(azero.InputError, match="chance is to move"):
        azero.load_player("rollout:sims=10", PIG).choose(rolling)
    with pytest.raises(azero.InputError, match="ask a net or rollout"):
        azero.analyse("random", rolling, PIG)
    assert -1 <= azero.analyse("rollout:sims=100", rolling, PIG).value <= 1


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pig")
    tiny.train(folder, f"game={PIG}", "iterations=2", "monitor.share=0.1", without=tiny.GOMOKU_KEYS)
    return folder


def test_a_run_is_measured(run):
    assert {"strength/elo", "strength/vs_rollout_5"} <= tiny.metrics(run)[-1].keys()


def test_games_side_by_side_have_the_rolls_of_a_match(run):
    net, player = tiny.net(run), azero.load_player(f"{run}:sims=0,tactics=off")
    openings = random_openings(net.game, 4, 0)
    expected = [play_pair(player, player, opening, seed) for seed, opening in enumerate(openings)]
    found = play_alone(open_evaluator(net), open_evaluator(net), openings, lambda: None).results
    untimed = {"seconds": (0, 0), "moves_made": (0, 0)}
    assert found == [replace(each, **untimed) for each in itertools.chain(*expected)]


def test_records_teach_the_choices_and_not_the_rolls(cli, tmp_path):
    saved, game = tmp_path / "games.txt", azero.make_game(PIG)
    words = ("--game", PIG, "--games", 40, "--workers", 1, "--save", saved)
    assert cli("eval", "rollout:sims=20", "--vs", "random", *words)[0] == 0
    data = RecordedGames(saved, game)
    drawn = data.draw(200, np.random.default_rng(0))
    taught = {game.move_name(move) for move in drawn.targets["policy"].argmax(1).tolist()}
    assert (taught, data.unused) == ({"roll", "hold"}, [])
