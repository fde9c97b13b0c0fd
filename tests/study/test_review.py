"""Reviews, variations in SGF, and the levels that people play against."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from paths import FIXTURES
from records import parse_records, read_records

import azero
from azero.formats.sgf_editing import format_sgf
from azero.formats.variations import MAX_MOVES, MISSED_WIN, MISTAKE
from azero.formats.writing import format_records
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


def psq(*times):
    moves = "".join(f"{3 * n + 1},{n + 1},{time}\n" for n, time in enumerate(times))
    return f"Piskvorky 20x20, 11:11, 0\n{moves}A\nB\n-1\n0,Freestyle\n"


SIX = ";B[hh];W[ii];B[hi];W[hg];B[ih];W[gh])"


@pytest.mark.parametrize(
    ("text", "stones"),
    [
        (psq(0, 0, 0, 0, 0, 78740), 5),
        (psq(1, 15, 0, 900, 0, 4000), 3),
        (psq(0, 0, 0, 4, 9, 5), 3),
        (psq(456, 0, 0, 900, 0, 4000), 0),
        (psq(0, 0, 0, 0, 0, 0), 0),
        ("a\nb\n1,1,0\n5,5,0\n9,9,700\n2,2,0\n7,1,30\n1,7,30", 2),
        ('[GameType "61,15"]\n1. c3 d5 2. f4 white 3. -- e6 4. g5 f7', 3),
        ('[GameType "61,15"]\n1. c3 d5 2. f4 e6 3. g5 -- 4. black f7', 5),
        ("(;RU[Gomoku, swap2]" + SIX, 3),
        ("(;RU[Soosyrv-8]" + SIX, 5),
        ("(;RU[Renju]" + SIX, 0),
        ("(;" + SIX.replace("];", "]C[opening move];", 4), 4),
        ("(;C[Opening h8i9.]" + SIX, 2),
        ("(;C[Opening h8i8.]" + SIX, 0),
        (
            '<games><rule id="1" name="swap2"/>'
            '<game rule="1"><move>a1 b3 c5 d7 e9 f1</move></game></games>',
            3,
        ),
    ],
    ids=lambda value: str(value)[-40:],
)
def test_imposed_stones_are_not_reviewed_nor_once_they_are_saved(cli, tmp_path, text, stones):
    (path := tmp_path / "game").write_text(text)
    for source, saved in (path, tmp_path / "a.sgf"), (tmp_path / "a.sgf", tmp_path / "b.sgf"):
        out = cli("analyze", "random", source, "--save", saved, "--json")[1]
        assert len(out.splitlines()) == 6 - stones
    assert parse_records(format_records(read_records(path), ".psq"))[0].set_up == stones


@pytest.mark.parametrize(
    ("options", "name"), [("--game gomoku6 --swap2", "a.sgf"), ("--game connect4", "a.txt")]
)
def test_the_openings_of_a_match_are_not_reviewed(cli, tmp_path, options, name):
    path = tmp_path / name
    cli("eval", "random", "--vs", "random", "--games", 2, *options.split(), "--save", path)
    first = json.loads(cli("analyze", "random", path, "--json")[1].splitlines()[0])
    assert first["position"] != "-"
    assert read_records(path)[0].comment == f"Opening {first['position']}."


def test_a_swap2_game_that_the_terminal_saved_is_reviewed_after_its_opening(azero, tmp_path):
    azero("play", "random", "--swap2", "--game", "gomoku8", stdin="a1 c3 h8\nsave a.sgf\nquit\n")
    assert read_records(tmp_path / "a.sgf")[0].set_up >= 3


def test_a_player_without_values_gives_no_advice(cli, tmp_path):
    (low := tmp_path / "low.py").write_text("def move(p):\n    return min(p.legal_moves())")
    # White's c1 allows Black's c3, which wins. The player's b1 would allow it too.
    (path := tmp_path / "a.sgf").write_text("(;SZ[3]RU[0];B[aa];W[ac];B[bb];W[ca];B[cc])")
    rows = [json.loads(row) for row in cli("analyze", low, path, "--json")[1].splitlines()]
    assert [(row["value"], row["mark"], row["better"]) for row in rows] == [(None, None, [])] * 5
    assert [row["played_value"] for row in rows] == [None] * 4 + [1]
    table = cli("analyze", low, path)[1]
    assert "gives no values" in table
    assert not re.search(r"mistake|better|0\.00", table)
    assert "Move: b1, no value given" in cli("analyze", low, "a1", "--game", "tictactoe")[1]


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
