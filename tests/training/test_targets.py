"""What the net is taught: the labels of self-play, their symmetries, and the loss."""

from collections import Counter

import numpy as np
import pytest
import reference
from boards import stones_of
from small_nets import arrays, as_batch, configure, self_play

from azero.games.catalog import make_game
from azero.games.game import COLOURS
from azero.games.position import Position
from azero.games.solver import unfinished_positions
from azero.jit.rng import new_rng
from azero.training.learner import Learner
from azero.training.playing import sample_move
from azero.training.replay import Replay
from azero.training.samples import batch_of, blank_samples, samples_of
from azero.training.selfplay import new_game_batch
from azero.training.targets import Played

NINE = make_game("gomoku9")
WIN, DRAW, LOSS = np.eye(3).tolist()
BLACK_WINS, WHITE_WINS = "a1a3b1b3c1c3d1d3e1", "a1a3b1b3c1c3d1d3h8e3"


def labelled(finals, blend=0.0, **searched):
    """The samples of these games. Each policy is the move that was played."""
    sizes = (f"game.width={finals[0].game.width}", f"game.height={finals[0].game.height}")
    settings = configure(*sizes).self_play()
    games = new_game_batch(settings, len(finals), settings.game.max_plies)
    for index, final in enumerate(finals):
        plies = games.plies[index, : len(final.moves)]
        plies["move"], plies["kept"] = final.moves, True
        plies["player"] = [final.mover(ply) for ply in range(len(plies))]
        games.policies[index, range(len(plies)), final.moves] = 1
        for name, values in searched.items():
            plies[name] = values
    return samples_of(Played(finals, games.plies, games.policies, blend))


def test_the_winners_positions_are_wins_and_the_losers_are_losses():
    finals = [
        reference.mirrored(Position.parse(NINE, moves), image)
        for image in reference.mirrors(NINE)
        for moves in (BLACK_WINS, WHITE_WINS)
    ]
    samples = labelled(finals)
    steps = [(f, Position(NINE, f.moves[:ply])) for f in finals for ply in range(len(f.moves))]
    assert samples.targets["wdl"].tolist() == [
        WIN if COLOURS[p.to_move] == f.winner else LOSS for f, p in steps
    ]
    assert samples.snapshots.tolist() == [reference.board_of(p) for _, p in steps]
    assert samples.targets["policy"].argmax(1).tolist() == [f.moves[len(p.moves)] for f, p in steps]


def test_a_drawn_game_is_a_draw_for_both():
    final = Position.parse(make_game("tictactoe"), "a1b1c1b2a2c2c3a3b3")
    assert labelled([final]).targets["wdl"].tolist() == [DRAW] * 9


def test_the_blend_mixes_in_each_search_from_the_last_move_back():
    final = Position.parse(NINE, WHITE_WINS)
    values = np.linspace(-0.5, 0.4, 10)
    wdl = labelled([final], 0.2, value=values, draw=0.3).targets["wdl"]
    value, draw = -1.0, 0.0
    for ply in reversed(range(10)):
        value, draw = 0.8 * -value + 0.2 * values[ply], 0.8 * draw + 0.2 * 0.3
        expected = [(1 - draw + value) / 2, draw, (1 - draw - value) / 2]
        assert wdl[ply] == pytest.approx(expected, abs=1e-6)


def test_a_proof_outranks_the_result_except_in_the_textbook_recipe():
    final, searched = Position.parse(NINE, WHITE_WINS), {"value": 1, "proven": True}
    assert labelled([final], 0.2, **searched).targets["wdl"][8].tolist() == WIN
    assert labelled([final], 0.0, **searched).targets["wdl"][8].tolist() == LOSS


@pytest.mark.parametrize("search", ["puct", "gumbel"])
@pytest.mark.parametrize("recipe", ["fast", "alphazero"])
def test_self_play_gives_legal_games_and_sound_targets(recipe, search):
    board = ["game.width=9", "game.height=4", "game.connect=4", "game.rule=standard"]
    config = configure("game=gomoku6", *board, f"recipe={recipe}", f"recipe.search={search}")
    games = self_play(config)
    assert games.finals == self_play(config).finals != self_play(config, seed=1).finals
    assert all(Position.parse(config.rules, str(final)).finished for final in games.finals)
    stones, policy, wdl = arrays(games.samples)
    assert not policy[stones != 0].any()
    assert (policy >= 0).all() and (wdl >= 0).all()
    assert wdl.sum(1) == pytest.approx(1, abs=1e-4)
    lost = wdl[:, 2] == 1
    assert policy[~lost].astype(float).sum(1) == pytest.approx(1, abs=2e-3)


def test_the_targets_of_a_long_search_are_those_of_perfect_play():
    config = configure("game=tictactoe", "selfplay.games=200", "selfplay.sims=400")
    positions = {stones_of(p).tobytes(): p for p in unfinished_positions(config.rules)}
    seen = Counter()
    for stones, policy, wdl in zip(*arrays(self_play(config).samples), strict=True):
        if np.count_nonzero(stones) >= 3:  # before that, 400 simulations may prove nothing
            position = positions[stones.tobytes()]
            value = reference.minimax(position)[0]
            assert wdl.argmax() == 1 - value, position
            for move in np.flatnonzero(policy > 0.01).tolist():
                assert -reference.minimax(position.play(move))[0] == value, position
            seen[value, position.to_move] += 1
    assert len(seen) == 6


def test_a_move_is_sampled_by_its_temperature_and_is_legal_however_cold():
    policy, rng = np.array([0, 0.1, 0.3, 0.6, 0], np.float32), new_rng(0)
    for temperature, expected in [(1.0, policy), (0.5, policy**2 / 0.46), (0.001, [0, 0, 0, 1, 0])]:
        moves = [sample_move(policy, temperature, rng, 0) for _ in range(4000)]
        assert np.bincount(moves, minlength=5) / 4000 == pytest.approx(expected, abs=0.025)
        assert not {0, 4} & set(moves)


@pytest.mark.parametrize(("name", "count"), [("gomoku9", 8), ("9x4x4", 4)])
def test_replay_mirrors_a_target_with_its_board(name, count):
    game = make_game(name)
    final = Position.parse(game, "b1a3c1b3d1c3e1" if count == 4 else "h7" + BLACK_WINS)

    def rows(samples):
        return {tuple(part.tobytes() for part in row) for row in zip(*arrays(samples), strict=True)}

    replay, samples = Replay(game, 100, 16), labelled([final])
    replay.add(samples)
    drawn = replay.draw(3000, len(samples.snapshots), np.random.default_rng(0))
    images = reference.mirrors(game)
    assert len(images) == count
    mirrored = labelled([reference.mirrored(final, image) for image in images])
    assert rows(drawn) == rows(batch_of(game, mirrored, 16))


def test_replay_draws_from_the_newest_positions_only():
    replay, rng = Replay(NINE, 4, 2), np.random.default_rng(0)
    samples = labelled([Position.parse(NINE, WHITE_WINS)])
    for start, stop, newest in [(0, 3, {0, 1, 2}), (3, 5, {1, 2, 3, 4}), (5, 10, {6, 7, 8, 9})]:
        replay.add(samples.rows(slice(start, stop)))
        assert set(replay.draw(200, stop, rng).planes.sum((1, 2, 3))) == newest


def test_the_window_grows_with_the_run():
    replay = Replay(NINE, 10**5, 2)
    for _ in range(100):
        replay.add(blank_samples(NINE, 1000))
    assert (replay.window(10**4), replay.window(10**5)) == (5000, 32_000)


@pytest.mark.parametrize("recipe", ["fast", "alphazero"])
def test_overfitting_one_batch_reaches_the_entropy_of_its_targets(recipe):
    """With softmax applied twice, the loss would stall far above it."""
    config = configure("game=tictactoe", f"recipe={recipe}", "learner.rate=0.01")
    batch = labelled([Position.parse(config.rules, "a1b1c1b2a2c2c3a3b3")])
    batch.targets["policy"][:] *= 0.75
    batch.targets["policy"][:, 7] += 0.25
    batch.targets["wdl"][::2] = [0.9, 0.1, 0]
    batch.targets["wdl"][1::2] = [0, 0.1, 0.9]

    def entropy(*chances):
        return -sum(chance * np.log(chance) for chance in chances)

    learner = Learner(config.learning())
    for share_done in (0, 0.9):
        learner.fit([as_batch(config, batch)] * 120, share_done)
    losses = learner.measure(batch)
    assert losses["target_entropy"] == pytest.approx(8 / 9 * entropy(0.75, 0.25), abs=1e-3)
    assert losses["policy"] == pytest.approx(losses["target_entropy"], abs=0.02)
    assert losses["value"] == pytest.approx(entropy(0.9, 0.1), abs=0.02)


@pytest.mark.parametrize("search", ["gumbel", "puct"])
def test_the_searched_value_is_the_best_moves_and_not_the_mean_of_all_that_were_tried(search):
    """Whoever holds a1 wins, by this net. So the first mover's one good move is worth nearly 1."""

    def net(planes):
        lead = planes[:, 0, 0, 0].astype(np.float32) - planes[:, 0, 0, planes.shape[-1] // 2]
        outputs = np.zeros((len(planes), 9 + 3), np.float32)
        outputs[:, 0], outputs[:, -3], outputs[:, -1] = 1, 9 * lead, -9 * lead
        return outputs

    settings = ("recipe.value_blend=1", "selfplay.opening_stones=0", "recipe.tactics=false")
    games = self_play(configure(*settings, f"recipe.search={search}", "selfplay.sims=9"), net=net)
    first_moves = games.samples.targets["wdl"][games.origins[:, 1] == 0]
    assert np.median(first_moves[:, 0] - first_moves[:, 2]) > 0.99
