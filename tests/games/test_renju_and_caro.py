"""Renju's fouls and caro's closed lines: in the rules, the tactics and the searches."""

import json
import random
from collections import Counter

import numpy as np
import pytest
import reference
from boards import playouts
from paths import FIXTURES
from searches import analyse, new_search, survey
from test_tactics import VALUES, check_against_minimax, worth
from test_threes import threats

import azero
from azero.games.board import NO_MOVE
from azero.games.proof import UNPROVEN, loss_in, win_in
from azero.games.tactics import RULES_ONLY
from azero.jit.rng import new_rng

RENJU, CARO = azero.make_game("renju15"), azero.make_game("caro15")
POINTS = json.loads((FIXTURES / "renju_points.json").read_text())
FOULS = {"3-3": "a double three", "4-4": "a double four", "overline": "an overline"}
DOUBLE_THREE = "f8a1g8c1h9e1h11g1"  # at h8


@pytest.mark.parametrize("case", POINTS, ids=lambda case: case["name"])
def test_forbidden_points_on_which_three_other_judges_agree(case):
    position = azero.Position.parse(RENJU, case["moves"])
    found = {RENJU.move_name(cell): position.play(cell).foul for cell in position.forbidden}
    assert found == {point: FOULS[foul] for point, foul in case["forbidden"].items()}


def test_both_judges_follow_the_definition_in_dense_positions():
    game, rng, seen = azero.make_game("9x8x5", "renju"), random.Random(0), Counter()
    for _ in range(150):
        cells = rng.sample(range(game.cells), 2 * rng.randrange(12, 30))
        white = [
            cell if rng.random() < 0.3 else game.notation.parse("pass")[0] for cell in cells[1::2]
        ]
        moves = tuple(move for pair in zip(cells[::2], white, strict=True) for move in pair)
        board = reference.board_of(azero.Position(game, moves))
        if any(board[cell] and reference.wins(game, board, cell, board[cell]) for cell in cells):
            continue
        fouls = {cell: reference.foul(game, board, cell) for cell in reference.empty(board)}
        assert game.forbidden(moves) == [cell for cell, foul in fouls.items() if foul]
        assert survey(azero.Position(game, moves), RULES_ONLY)[1] == game.legal_moves(moves)
        seen.update(fouls.values())
    assert min(seen[foul] for foul in FOULS.values()) > 30, seen


def test_a_foul_can_be_recorded_and_loses_but_is_no_legal_move():
    position, (h8,) = azero.Position.parse(RENJU, DOUBLE_THREE), RENJU.notation.parse("h8")
    assert h8 not in position.legal_moves()
    assert (position.play(h8).winner, survey(position.play(h8))[0]) == ("white", win_in(0))
    assert h8 in position.play(200).legal_moves()  # White's
    with pytest.raises(azero.InputError, match="h8 is forbidden: it is a double three"):
        position.play_fairly(h8)


def test_white_wins_by_a_four_that_black_may_not_block():
    moves = "f8e5g8f6h9g7h11a15d4"  # White's i9 leaves h8, where Black has a double three
    position = azero.Position.parse(RENJU, moves)
    assert survey(position) == (win_in(3), RENJU.notation.parse("i9"))
    proof, listed = survey(position.play(*RENJU.notation.parse("i9")))
    assert proof == loss_in(2) and RENJU.notation.parse("h8")[0] not in listed
    assert survey(azero.Position.parse(azero.make_game("standard15"), moves))[0] == UNPROVEN


@pytest.mark.parametrize(
    ("moves", "caro", "exact"),
    [
        ("b1a1c1g1d1a5e1a7f1", None, None),  # closed at both ends
        ("a1f1b1a5c1a7d1a9e1", "black", "black"),  # the edge closes nothing
        ("b1a1c1h1d1a5f1a7g1a9e1", "black", None),  # six, between two white stones
    ],
)
def test_caro_has_its_own_fives(moves, caro, exact):
    games = CARO, azero.make_game("caro15", "caro-exact")
    assert [azero.Position.parse(game, moves).winner for game in games] == [caro, exact]


def test_a_caro_four_can_be_met_by_closing_its_line():
    assert survey(azero.Position.parse(CARO, "c1b1d1a5e1a7f1"))[1] == CARO.notation.parse("g1h1")
    assert survey(azero.Position.parse(CARO, "c1a1d1a5e1a7f1"))[1] == CARO.notation.parse("g1")


def late_positions(game, empties, count):
    """Games in which nobody has won or fouled, although few points are left."""
    rng = random.Random(0)
    while count:
        position = azero.Position(game)
        while len(position.moves) < game.cells - empties:
            moves = rng.sample(position.legal_moves(), len(position.legal_moves()))
            going_on = (after for after in map(position.play, moves) if not after.finished)
            if not (position := next(going_on, None)):
                break
        if position:
            count -= 1
            yield position


@pytest.mark.parametrize(
    ("name", "rule"),
    [("9x9x5", "renju"), ("6x6x4", "caro"), ("6x6x4", "caro-exact"), ("7x7x5", "caro")],
)
def test_proofs_are_those_of_exhaustive_search(name, rule):
    game, proofs, rng = azero.make_game(name, rule), Counter(), random.Random(0)
    searches = [new_search(kind, game, batch=4) for kind in ("rollout+tactics", "puct+threats")]
    for position in late_positions(game, 6, 80):
        while not position.finished:
            value = reference.minimax(position)[0]
            proven = check_against_minimax(position) != UNPROVEN
            if not proven and (move := threats(position, 1000)[0]) != NO_MOVE:
                assert worth(position, move) == 1, position
            for search in searches:
                found = analyse(search, position, 20_000, memory=8 << 20)
                if found.proof:
                    assert VALUES[found.proof] == value == worth(position, found.move), position
                proofs[found.proof] += 1
            position = position.play(rng.choice(position.legal_moves()))
    assert min(proofs["win"], proofs["loss"]) > 10, proofs
    assert proofs[None] < proofs.total() / 10, proofs


@pytest.mark.parametrize("rule", ["renju", "caro"])
def test_playouts_are_uniform_over_the_legal_moves(rule):
    def mean_result(position):
        if position.finished:
            return {"draw": 0, ("black", "white")[position.to_move]: 1}.get(position.winner, -1)
        return -np.mean([mean_result(position.play(move)) for move in position.legal_moves()])

    for position in late_positions(azero.make_game("9x9x5", rule), 5, 10):
        played = np.mean(playouts(position, 2000, new_rng(0)))
        assert played == pytest.approx(mean_result(position), abs=0.08), position


def test_a_line_net_from_another_rule_starts_a_run_of_renju(tmp_path, workers_here):
    words = ["game=renju15", "init=gomoku15", "iterations=1", "selfplay.games=2", "monitor.share=0"]
    run = azero.train(*words, "device.workers=1", run=tmp_path / "run", progress=False)
    match = azero.play_match(f"{run}:sims=30", "rollout:sims=100", games=4, workers=1)
    assert match.score == 1 and not any(result.final.foul for result in match.results)
    # With a search and tactics, an untrained net wins most of those games too.
    alone = azero.play_match(f"{run}:sims=0,tactics=off", "rollout:sims=300", games=30, workers=1)
    assert alone.score > 0.85
