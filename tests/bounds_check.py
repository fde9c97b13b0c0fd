"""Searches and self-play at the ends of their arrays, which test_wheel.py runs bounds-checked."""

import gc

import numpy as np
import pytest
from searches import NEURAL, analyse, cheap_search, hashed_net, new_search
from small_nets import as_batch, configure, random_checkpoint, self_play
from test_signatures import LINES, SIGNATURES, lines_signature, signature, tuned

from azero.games.catalog import make_game
from azero.games.gomoku.rules import NAMED_RULES
from azero.games.position import Position
from azero.jit.rng import random_bits
from azero.nets.loading import open_evaluator
from azero.training.learner import Learner
from azero.training.selfplay import play_games

gc.set_threshold(20_000)  # as in conftest.py

with pytest.raises(IndexError):
    random_bits(np.zeros(0, np.uint64))

for name in (*NEURAL, "rollout+tactics"):
    assert signature(name) == SIGNATURES[name], name
    for game, moves in [
        (make_game("tictactoe"), "a1b1c1b2a2a3c2"),  # two free cells
        (make_game("tictactoe"), "a1b1c1b2a2a3c2c3"),
        (make_game("3x3x2"), "-"),
        (make_game("9x4x4", "standard"), "a1i4b1h4"),
        (make_game("22x22x5", "standard"), "v22a1u22a2t22v1v21a22"),
        (make_game("22x22x5", "renju"), "v22a1u22a2t22v1v21a22passb1"),
    ]:
        search = new_search(name, game, batch=8, noise=0.25)
        for sims, memory in [(0, 1 << 20), (1, 1 << 20), (3, 1 << 20), (200, 1 << 20), (2000, 1)]:
            position = Position.parse(game, moves)
            for seed in (0, None, None):  # the later searches keep the tree
                if not position.finished:
                    position = position.play(analyse(search, position, sims, seed, memory).move)

for (name, opening), expected in LINES.items():
    if name != "connect4":  # One game on a grid is enough to compile.
        assert lines_signature(name, opening, tuned(name)) == expected, name

for game in (make_game("tictactoe"), make_game("22x3x4"), make_game("22x22x5", "standard")):
    search, position = cheap_search(game, threads=2), Position(game)
    for sims in (0, 1, 20_000, 300):
        position = position.play(analyse(search, position, sims, None, memory=1).move)

for words in ("game=tictactoe", "game=gomoku6 recipe=alphazero", "game=gomoku9 selfplay.sims=1"):
    assert self_play(configure("net=resnet", *words.split()), net=hashed_net).finals

# Games from files share their kernels. Othello's passes make its games longer than its board.
config = configure("game=othello6", "selfplay.opening_stones=400")
game = config.rules
zeros = np.zeros(game.actions + 3, np.float32)
games = self_play(config, net=lambda planes: np.tile(zeros, (len(planes), 1)))
for position in (Position(game), Position(game, games.finals[0].moves[:-1])):
    analyse(new_search("rollout+tactics", game), position, 2000, memory=1)

config = configure("game=kalah", "selfplay.opening_stones=400")
games = self_play(config, net=lambda planes: np.zeros((len(planes), 9), np.float32))
analyse(new_search("rollout+tactics", config.rules), Position(config.rules), 2000, memory=1)

for words in ("game=tictactoe net=lines", *(f"game={n} game.width=22" for n in NAMED_RULES)):
    config = configure(*words.split(), "selfplay.games=2")
    evaluator = open_evaluator(random_checkpoint(config.rules, config.shape))
    batch = as_batch(config, play_games(config.self_play(), evaluator, (0,)).samples)
    assert Learner(config.learning()).fit([batch], 0)["policy"] > 0
