"""Reviews, variations in SGF, and the levels that people play against."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from paths import FIXTURES
from records import parse_records, read_records

import azero
from azero.formats.sgf_editing import format_sgf
from azero.formats.variations import MAX_MOVES, MISSED_WIN, MISTAKE
from azero.games.solver import Solver
from azero.players.spec import LEVEL_NAMES
from azero.search.analysis import Analysis, Candidate
from azero.study.review import Reviewer

TICTACTOE = azero.make_game("tictactoe")


def outline(node):
    return (node.move, node.comment, node.bad, [outline(each) for each in node.children.values()])


def whole(text):
    return parse_records(text.encode())[0].whole()


def test_a_comment_stays_with_its_node_in_any_order_and_a_setup_stays_a_setup():
    record = whole("(;SZ[9]AB[aa][bb][cc]PL[B]C[Black wins](;C[first]B[dd];W[ee])(;B[ff]BM[2]))")
    start = record.variations.reach(record.moves[:-2])
    assert [(n.comment, n.bad) for n in start.children.values()] == [("first", 0), ("", 2)]
    assert (record.comment, "AB[" in format_sgf(record)) == ("Black wins", True)
    assert outline(whole(format_sgf(record)).variations) == outline(record.variations)


def test_a_bad_variation_costs_only_itself_and_a_huge_tree_is_refused():
    record = whole("(;B[aa](;W[bb])(;W[aa];B[cc])(;W[zz])(;W[dd]))")
    assert (len(record.variations.reach([0]).children), len(record.warnings)) == (2, 2)
    with pytest.raises(azero.InputError, match=f"{MAX_MOVES:,} moves"):
        whole("(;B[aa]" + "(;W[bb])" * MAX_MOVES + ")")


@given(st.permutations(range(9)))
def test_with_a_perfect_judge_a_move_is_marked_just_if_it_loses_value(order):
    end, solver = azero.Position(TICTACTOE), Solver(TICTACTOE)
    for move in order:
        end = end if end.finished else end.play(move)
    for each in Reviewer(lambda position, _: azero.analyse("perfect", position), True).review(end):
        position, move = each.analysis.position, each.played.line[0]
        kind = MISSED_WIN if solver.value(position) > 0 else MISTAKE
        assert each.mark == (None if move in solver.optimal_moves(position) else kind)
        assert each.best.line[0] in solver.optimal_moves(position)


def test_a_win_that_is_only_proven_after_its_move_is_carried_back():
    def short_sighted(position, _):
        if len(position.moves) > 4:
            return azero.analyse("perfect", position)
        move = position.legal_moves()[-1]
        return Analysis(position, move, moves=(Candidate(move, None, 1, 0.0),))

    judgement = Reviewer(short_sighted, True).review(azero.Position(TICTACTOE, "a1b1b2c3a2"))[4]
    assert (judgement.analysis.proof, judgement.analysis.move, judgement.mark) == ("win", 3, None)
    assert judgement.analysis.position.game.winner((0, 1, 4, 8, *judgement.best.line)) == "black"


def scripted(values, deep_values=None):
    """A search that knows Black's value after some moves, and proposes the first free points."""

    def search(position, effort):
        known = values | (deep_values or {}) if effort > 1 else values
        lines = (position.moves[:ply] for ply in range(len(position.moves), -1, -1))
        value = next(known[line] for line in lines if line in known) * (-1) ** position.to_move
        moves = [Candidate(move, None, 1, value) for move in position.legal_moves()[:3]]
        return Analysis(position, moves[0].move, value, moves=tuple(moves))

    return search


def marked(search, moves, rule_known=True):
    end = azero.Position(azero.make_game("gomoku9"), moves)
    judgements = Reviewer(search, rule_known).review(end)
    return [ply for ply, each in enumerate(judgements) if each.mark]


def test_a_fall_on_the_winners_move_is_traced_back_to_the_move_that_lost():
    game = (40, 50, 60, 70)
    assert marked(scripted({(): 0.0, game: -1.0}), game) == [2]
    # A closer look shows that the position was lost already, whatever Black played there.
    assert marked(scripted({(): 0.0, game: -1.0}, {game[:2]: -1.0}), game) == [0]


def test_a_game_that_slips_away_has_its_worst_moves_named():
    game = (40, 41, 50, 51, 60, 62, 72, 71, 80)
    sinking = {(): 0.0, game[:1]: -0.01, game[:3]: -0.25, game[:5]: -0.5, game[:7]: -0.52}
    assert marked(scripted(sinking | {game: -0.8}), game) == [2, 4, 8]
    assert marked(scripted({(): 0.0, game[:3]: -0.25}), game) == []


def test_no_mark_hangs_on_a_guessed_rule(cli):
    """From move 10 on, e1 makes six in a row, which wins only in freestyle."""
    path = FIXTURES / "cases/guess.sgf"
    for rule, expected in ([], False), (["--rule", "freestyle"], True):
        out = cli("analyze", "gomoku15:sims=20", path, "--review", "--json", *rule)[1]
        assert any(json.loads(row)["mark"] for row in out.splitlines()[9:]) == expected


def test_stones_that_were_set_up_are_not_reviewed(cli, tmp_path):
    (path := tmp_path / "a.sgf").write_text("(;SZ[3]RU[0]AB[aa][ba]AW[ab][bb];B[cc];W[cb])")
    out = cli("analyze", "perfect", path, "--json")[1]
    assert [json.loads(row)["played"] for row in out.splitlines()] == ["c3", "c2"]


def test_a_saved_review_adds_marks_and_keeps_what_the_file_said(cli, tmp_path):
    game, out = tmp_path / "game.sgf", tmp_path / "marked.sgf"
    game.write_text("(;SZ[3]RU[0]PB[Ann];B[aa]C[Mine](;W[ba];B[cc]C[Hm];W[bb])(;W[cc]))")
    for source in (game, out):  # A second review adds nothing.
        status, printed, _ = cli("analyze", "perfect", source, "--save", out, "--json")
        marks = [row["mark"] for row in map(json.loads, printed.splitlines())]
        assert (status, marks) == (0, [None, MISTAKE, MISSED_WIN, None])
        record = read_records(out)[0].whole()
        first = record.variations.reach([0])
        assert (record.black, record.moves, first.comment) == ("Ann", (0, 1, 8, 4), "Mine")
        assert list(first.children) == [1, 8, 4]  # played, the file's own, and the better move
        missed = first.reach([1, 8])
        assert (missed.comment, missed.review.mark) == ("Hm", MISSED_WIN)
        assert "C[Hm\n\nMissed win: Black could have won by force.]BM[2]" in out.read_text()


def test_a_record_with_no_rule_is_not_given_one_by_saving_it(cli, tmp_path):
    (tmp_path / "a.sgf").write_text("(;SZ[3];B[aa];W[ba];B[cc])")
    cli("analyze", "perfect", tmp_path / "a.sgf", "--save", tmp_path / "b.sgf")
    assert not read_records(tmp_path / "b.sgf")[0].rule_known
    assert "by force" not in (tmp_path / "b.sgf").read_text()


@pytest.mark.parametrize("name", ["marked.psq", "nowhere/marked.sgf"])
def test_a_place_that_cannot_hold_the_review_is_refused_first(cli, tmp_path, name):
    assert cli("analyze", "perfect", "a1", "--game", "tictactoe", "--save", tmp_path / name)[
        :2
    ] == (2, "")


@pytest.mark.parametrize("level", LEVEL_NAMES)
def test_no_level_always_answers_alike_and_a_seed_repeats_it(level):
    def replies(seed):
        player.new_game(seed)
        position = azero.Position(player.game, "e5")
        for _ in range(2):
            position = position.play(player.choose(position))
        return position.moves

    player = azero.load_player(f"gomoku15:level={level}", "gomoku9")
    assert len({replies(seed) for seed in range(4)}) > 1
    assert replies(0) == replies(0)


def test_options_beside_a_level_win():
    player = azero.load_player("rollout:level=full,sims=7,tactics=off", TICTACTOE)
    assert (player.limits.sims, player.tactics) == (7, False)
