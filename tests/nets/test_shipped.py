"""The nets that come with the package."""

import pytest

import azero
from azero.arena.games import play_game
from azero.arena.ladder import optimal_move_rate
from azero.games.catalog import FILE_GAMES, NAMED_GAMES
from azero.games.game import BLACK
from azero.games.gomoku.rules import NAMED_RULES
from azero.nets.finding import find_checkpoint
from azero.nets.loading import load_checkpoint


@pytest.mark.parametrize("name", [*NAMED_GAMES, "gomoku8-resnet", "gomoku15-resnet"])
def test_each_named_game_has_a_small_net_from_one_command(name):
    path = find_checkpoint(name)
    net = load_checkpoint(path)
    assert path.stat().st_size <= 3_000_000
    assert net.game == azero.make_game(name.removesuffix("-resnet"))
    assert net.command.startswith("azero train")
    assert "init=" not in net.command.replace("init=gomoku15 ", "")


@pytest.mark.parametrize("sims", [0, 100])
def test_tictactoe_is_perfect(sims):
    player = azero.load_player(f"tictactoe:sims={sims},tactics=off")
    assert optimal_move_rate(player) == (4520, 4520)


def test_gomoku6_wins_as_black():
    net, rollout = azero.load_player("gomoku6"), azero.load_player("rollout", "gomoku6")
    games = [play_game(net, rollout, BLACK, azero.Position(net.game), seed) for seed in range(10)]
    assert {game.winner for game in games} == {"black"}


@pytest.mark.parametrize(
    "name", ["gomoku8", "gomoku9", "gomoku15", "gomoku15-resnet", *NAMED_RULES]
)
def test_the_net_alone_beats_rollout_mcts(name):
    match = azero.play_match(f"{name}:sims=0", "rollout:sims=1000", games=20, workers=1)
    assert match.score_low > 0.5


@pytest.mark.parametrize("name", FILE_GAMES)
def test_the_other_games_nets_beat_rollout_mcts_with_fewer_simulations(name):
    games = 200 if azero.make_game(name).has_chance else 30  # Luck hides skill.
    match = azero.play_match(f"{name}:sims=100", "rollout:sims=300", games=games, workers=1)
    assert match.score_low > 0.5
