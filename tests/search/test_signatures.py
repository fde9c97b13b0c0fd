"""A change that is meant only to be faster must leave these alone."""

import zlib

import pytest
from searches import SEARCHES, analyse, hashed_net, new_search, visits
from small_nets import configure, self_play

from azero.games.catalog import make_game
from azero.games.position import Position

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


def signature(name):
    """Six moves of self-play, and a checksum of the visits behind them."""
    game = make_game("gomoku9")
    search, position, counts = new_search(name, game), Position.parse(game, "e5d4f5d5f4e3"), []
    for _ in range(6):
        found = analyse(search, position, 1000 if "rollout" in name else 100, seed=None)
        counts.append(sorted(visits(found).items()))
        position = position.play(found.move)
    return f"{Position(game, position.moves[6:])} {zlib.crc32(str(counts).encode()):08x}"


@pytest.mark.parametrize("name", SEARCHES)
def test_signature(name):
    assert signature(name) == SIGNATURES[name]


def self_play_signature(setting):
    """Counts, and a checksum of the games and of each kept position's best move and result."""
    games = self_play(configure("game=gomoku9", "net=resnet", setting), net=hashed_net)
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
    assert self_play_signature(setting) == SELF_PLAY[setting]
