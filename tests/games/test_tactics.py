"""A proof must be true. Tiny boards are checked by minimax, and large ones by playing it out."""

import random
from collections import Counter
from functools import cache

import pytest
import reference
from searches import WITH_TACTICS, analyse, new_search, survey

from azero.games.catalog import make_game
from azero.games.gomoku.rules import RULES
from azero.games.gomoku.tactics import survey as tactics
from azero.games.position import Position
from azero.games.proof import DRAW, UNPROVEN, WIN, loss_in, proof_value, win_in
from azero.games.solver import unfinished_positions
from azero.games.tactics import AT_LEAF, RULES_ONLY, THREATS

VALUES = {"win": 1, "draw": 0, "loss": -1}
all_positions = cache(unfinished_positions)


def worth(position, move):
    return -reference.minimax(position.play(move))[0]


def check_against_minimax(position):
    (proof, moves), (value, plies) = survey(position), reference.minimax(position)
    assert moves and len(set(moves)) == len(moves)
    if proof == UNPROVEN:
        pruned = set(position.legal_moves()) - set(moves)
        assert all(worth(position, move) == -1 for move in pruned), position
    else:
        assert proof_value(proof) == value, position
        assert proof == DRAW or plies <= WIN - abs(proof), position
        assert all(worth(position, move) == value for move in moves), position
    return proof


@pytest.mark.parametrize(("name", "count"), [("tictactoe", 4520), ("4x3x3", 79_563)])
def test_every_survey_of_a_tiny_board_agrees_with_minimax(name, count):
    proofs = Counter(map(check_against_minimax, all_positions(make_game(name))))
    assert proofs.total() == count
    assert {UNPROVEN, DRAW, win_in(1), loss_in(2), win_in(3), win_in(5)} <= set(proofs)


@pytest.mark.parametrize("name", ["5x3x3", "4x4x3", "3x3x2", "5x3x4"])
def test_surveys_under_the_standard_rule_agree_with_minimax(name):
    game, rng = make_game(name, "standard"), random.Random(0)
    proofs = set()
    for _ in range(100):
        moves, _ = reference.random_game(game, rng)
        for ply in range(max(0, game.cells - 8), len(moves)):
            proofs.add(check_against_minimax(Position(game, tuple(moves[:ply]))))
    assert len(proofs) > 1


def check_candidates(position, candidates):
    for move in candidates:
        assert move.proof is None or VALUES[move.proof] == worth(position, move.move), position
        check_candidates(position.play(move.move), move.replies)


@pytest.mark.parametrize("search", WITH_TACTICS)
@pytest.mark.parametrize(("name", "shares"), [("tictactoe", 1), ("4x3x3", len(WITH_TACTICS))])
def test_every_proof_of_a_search_agrees_with_minimax(name, shares, search):
    """From the positions that a survey leaves open: in the rest, the search only repeats it.

    The searches share out the larger board's positions.
    """
    game = make_game(name)
    searcher, proofs = new_search(search, game, batch=4), Counter()
    positions = all_positions(game)[WITH_TACTICS.index(search) % shares :: shares]
    for index, position in enumerate(positions):
        if survey(position)[0] != UNPROVEN and index % 50:
            continue
        found = analyse(searcher, position, 2000, index, memory=1 << 20)
        check_candidates(position, found.moves)
        proofs[found.proof] += 1
        if found.proof:
            value = reference.minimax(position)[0]
            assert VALUES[found.proof] == found.value == value, position
            assert worth(position, found.move) == value, position
    assert min(proofs[proof] for proof in VALUES) > 0
    assert proofs[None] < proofs.total() / 5


def play_out_win(position, move):
    """Play `move` and then the survey's moves, against every defence. Each must be a four."""
    game, board = position.game, reference.board_of(position)
    attacker, defender = 1 + position.to_move, 2 - position.to_move
    assert not board[move] and not reference.foul(game, board, move, attacker), position
    if reference.wins(game, board, move, attacker):
        return
    board[move] = attacker
    threats = reference.winning_cells(game, board, attacker)
    assert threats, f"{position}: {move} threatens nothing"
    for reply in reference.empty(board):
        assert not reference.wins(game, board, reply, defender), position
        board[reply] = defender
        lost = any(reference.wins(game, board, cell, attacker) for cell in threats if cell != reply)
        board[reply] = 0
        if not lost and not reference.foul(game, board, reply, defender):
            blocked = position.play(move).play(reply)
            play_out_win(blocked, survey(blocked)[1][0])


def play_out_loss(position, move):
    after = position.play(move)
    assert not after.finished, position
    play_out_win(after, survey(after)[1][0])


def crowded_positions(game, count):
    """Random stones near one another. A move that loses at once is shown, and then taken back."""
    rng, position = random.Random(0), Position(game)
    side = min(9, game.width, game.height)
    for _ in range(count):
        if not position.moves:
            left, top = (rng.randrange(size - side + 1) for size in (game.width, game.height))
            area = {(top + y) * game.width + left + x for x in range(side) for y in range(side)}
        moves = survey(position, THREATS)[1]
        after = position.play(rng.choice([move for move in moves if move in area] or moves))
        if not after.finished:
            yield after
        if after.finished or len(after.moves) > 0.7 * len(area) or rng.random() < 0.01:
            position = Position(game)
        elif survey(after, THREATS)[0] == UNPROVEN:
            position = after


POSITIONS = {"5x5x4": 900, "7x6x4": 400, "gomoku9": 700, "gomoku15": 500}


@pytest.mark.parametrize("game", reference.games_of(POSITIONS, RULES), ids=str)
def test_claimed_wins_and_pruned_replies_hold_against_every_defence(game):
    rng, seen = random.Random(0), Counter()
    for position in crowded_positions(game, POSITIONS[game.name]):
        claims = {(p, *m) for p, m in (survey(position, e) for e in (AT_LEAF, tactics.AT_ROOT))}
        for proof, *moves in sorted(claims):
            if proof > DRAW:
                seen["continuous fours"] += proof <= win_in(5)
                for move in moves:
                    play_out_win(position, move)
            elif proof != DRAW:
                losing = sorted(set(position.legal_moves()) - set(moves * (proof == UNPROVEN)))
                seen["pruned"] += bool(losing) and len(moves) > 1
                if game.cells > 50:  # a defence that was missed would lie near those that were not
                    rays = reference.rays(game)[rng.choice(moves)]
                    near = {cell for both in rays for ray in both for cell in ray[:5]}
                    losing = [move for move in losing if move in near]
                for move in losing:
                    play_out_loss(position, move)
    assert min(seen["continuous fours"], seen["pruned"]) >= 10, seen


@pytest.mark.parametrize(
    ("moves", "proof", "listed"),
    [
        ("a1a3b1b3c1c3d1d3", win_in(1), "e1"),
        ("b5a1c5i1d5a9e5", loss_in(2), "a5f5"),
        ("a1e5b1e6c1f5d1", UNPROVEN, "e1"),
        ("c5a1d5i1e5a9", win_in(3), "b5f5"),
        ("c5a1d5i1e5", UNPROVEN, "b5f5"),  # an open three must be blocked at an end
        ("c5a1d5i1f5", UNPROVEN, "b5e5g5"),  # a split one in its gap, too
        ("c5a1d5a2h8a3e5", UNPROVEN, "a4a5b5f5"),  # or be put off with a four
        ("c5a1d5i1e3a9e4i9e5", loss_in(4), "e2b5f5e6"),  # two open threes
    ],
)
def test_what_a_survey_lists(moves, proof, listed):
    game = make_game("gomoku9")
    found, cells = survey(Position.parse(game, moves))
    assert (found, str(Position(game, tuple(sorted(cells))))) == (proof, listed)


def test_two_lines_that_share_their_winning_cell_are_one_threat():
    position = Position.parse(make_game("gomoku9"), "a1i9b1g9c1i7d1e6e2c9e3a7e4i4e5")
    assert survey(position) == (UNPROVEN, [4])


def test_a_cell_that_makes_six_is_no_threat_under_the_standard_rule():
    moves = "a1a9b1c9c1e9e1g9f1i8"
    assert survey(Position.parse(make_game("gomoku9"), moves)) == (win_in(1), [3])
    assert survey(Position.parse(make_game("gomoku9", "standard"), moves))[0] == UNPROVEN


def test_the_rules_alone_prove_only_finished_games():
    position = Position.parse(make_game("tictactoe"), "a1a2b1b2")
    assert survey(position, RULES_ONLY) == (UNPROVEN, position.legal_moves())
    assert survey(position.play(2), RULES_ONLY) == (loss_in(0), [])
