"""A change that is meant only to be faster must leave these alone."""

import zlib
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from searches import SEARCHES, analyse, hashed_net, new_search, visits
from small_nets import configure, random_checkpoint, self_play

import azero
from azero.games.catalog import make_game
from azero.games.position import Position
from azero.nets.loading import open_evaluator
from azero.nets.shape import Shape
from azero.search.forest import Settings
from azero.search.neural import NeuralSearch
from azero.search.puct import Puct
from azero.training.selfplay import play_games

SIGNATURES = {
    "rollout": "f2g8d6g9a7f7 a015422e",
    "puct": "g6h4h3c3d9b5 3efec2a5",
    "gumbel": "i6i9e8d7i4h3 219e659d",
    "rollout+tactics": "c5f3i1d1g3h2 bda245a2",
    "puct+tactics": "g6d1a5b3a3b6 1544cc21",
    "gumbel+tactics": "i6i9e8d7d8g3 647aa42d",
    "puct+threats": "e2d6d3a7g3c7 413525fb",
}
SELF_PLAY = {
    "recipe=fast": "305 3585 25641f35",
    "recipe=alphazero": "337 5392 1252b800",
    "selfplay.threat_nodes=30": "185 1473 e9ebe616",
}

# The line net, with the search that a player and a run give it by default.
LINES = {
    ("gomoku9", "e5d4f5d5f4e3"): "c4g4d7h2c7d6 fde0cbbd",
    ("gomoku9", "e5d4f5d5"): "h4h5h6h8b2f6 128916e6",
    ("connect4", "4453"): "457663 7e0c7d3c",
    ("othello6", "c2b2"): "e4e5a2f4d5c6 9e4c628c",
}
LINES_SELF_PLAY = {"gomoku9": "295 3253 f43f2987", "connect4": "149 1342 9977e733"}
TUNED = {  # FOR_A_CHEAP_NET, and what a player adds to it
    "c": 0.9,
    "threat_nodes": 30,
    "threats_a_visit": 0.25,
    "c_growth": 0.3,
    "fpu_reduction": 0.1,
    "policy_temperature": 1.25,
    "best_child_weight": 0.4,
    "lcb_factor": 1.0,
    "transpositions": True,
    "logit_gap": 5.5,
    "visits_a_move": 8,  # except in gomoku
}


def signature_from(start, analyse_next):
    """Six moves of self-play, and a checksum of the visits behind them."""
    position, counts = start, []
    for _ in range(6):
        found = analyse_next(position)
        counts.append(sorted(visits(found).items()))
        position = position.play(found.move)
    played = start.game.notation.format(position.moves[len(start.moves) :])
    return f"{played} {zlib.crc32(str(counts).encode()):08x}"


def signature(name):
    start = Position("gomoku9", "e5d4f5d5f4e3")
    search, sims = new_search(name, start.game), 1000 if "rollout" in name else 100
    return signature_from(start, lambda at: analyse(search, at, sims, seed=None))


@pytest.mark.parametrize("name", SEARCHES)
def test_signature(name):
    assert signature(name) == SIGNATURES[name]


def self_play_signature(games):
    """Counts, and a checksum of the games and of each kept position's best move and result."""
    stones, targets = games.samples
    policy, wdl = targets["policy"], targets["wdl"]
    facts = (
        [str(final) for final in games.finals],
        policy.argmax(1).tolist(),
        wdl.argmax(1).tolist(),
    )
    return f"{len(stones)} {games.tally['simulations']} {zlib.crc32(str(facts).encode()):08x}"


@pytest.mark.parametrize("setting", SELF_PLAY)
def test_self_play_signature(setting):
    games = self_play(configure("game=gomoku9", "net=resnet", setting), net=hashed_net)
    assert self_play_signature(games) == SELF_PLAY[setting]


@cache
def exact_net(name):
    """A line net whose 16-bit arithmetic is the same on every processor.

    Each weight is a small multiple of a power of two, so the sums that make its table are exact in
    any order. The policy's weights do not depend on the head, which computes in floats.
    """
    game, is_gomoku = make_game(name), name.startswith("gomoku")
    shape = Shape(2, 16, True, "lines", radius=2 * is_gomoku, directed=name == "connect4")
    net, weights = random_checkpoint(game, shape), {}
    for key, weight in net.weights.items():
        # NumPy promises that RandomState's numbers never change.
        steps = np.random.RandomState(zlib.crc32(key.encode())).randint(-4, 5, weight.shape)
        is_wide = weight.ndim > 1 and weight.shape[1] > 16
        weights[key] = (steps / (32 if is_wide else 16)).astype(np.float32)
    weights["policy.weight"] *= 0
    # These two make priors and values differ enough for every setting to matter.
    weights["policy.bias"] *= -16
    weights["result.weight"] *= -16
    if not is_gomoku:
        weights["grid.stone_values"] = net.weights["grid.stone_values"]
    return replace(net, weights=weights)


def tuned(name, without=None):
    left_out = {without, "visits_a_move" if name.startswith("gomoku") else None}
    kept = {key: value for key, value in TUNED.items() if key not in left_out}
    selection = Puct(**{key: kept.pop(key) for key in Puct._fields if key in kept})
    return Settings(selection, **kept)


def lines_signature(name, opening, settings):
    search = NeuralSearch(open_evaluator(exact_net(name)), settings)
    return signature_from(Position(name, opening), lambda at: analyse(search, at, 400, seed=None))


@pytest.mark.parametrize(("name", "opening"), LINES)
def test_a_line_nets_default_search(tmp_path, name, opening):
    (path := tmp_path / "net.safetensors").write_bytes(exact_net(name).to_bytes())
    player = azero.load_player(path)
    assert player.settings == tuned(name)
    found = signature_from(Position(name, opening), lambda at: azero.analyse(player, at))
    assert found == lines_signature(name, opening, tuned(name)) == LINES[name, opening]


@pytest.mark.parametrize("key", TUNED)
def test_a_search_that_ignored_a_setting_would_change_a_signature(key):
    assert any(
        lines_signature(name, opening, tuned(name, without=key)) != expected
        for (name, opening), expected in LINES.items()
    )


@pytest.mark.parametrize("name", LINES_SELF_PLAY)
def test_a_line_nets_self_play_signature(name):
    settings = configure(f"game={name}", "net=lines").self_play()
    games = play_games(settings, open_evaluator(exact_net(name)), (0,))
    assert self_play_signature(games) == LINES_SELF_PLAY[name]
