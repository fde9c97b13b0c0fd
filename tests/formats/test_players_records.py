"""Records as gomoku and renju players have them: their formats, rules, puzzles and databases."""

import json
import random

import pytest
from fuzzing import damaged, fuzz
from hypothesis import given
from hypothesis import strategies as st
from paths import FIXTURES
from records import only, parse_records, read_records

import azero
from azero.formats.labels import result_named
from azero.formats.reading import RecordFile
from azero.formats.writing import format_records
from azero.games.gomoku.rules import RULES

FILES = FIXTURES / "records"
FIVE = "h8h7i8i7j8j7k8g8l8"
FOUL = "(;RU[Renju];B[fh];W[aa];B[gh];W[ca];B[hi];W[ea];B[hk];W[ga];B[hh]{})"


@pytest.fixture
def analyze(cli):
    def run(*words):
        status, out, err = cli("analyze", "gomoku15:sims=200", *words, "--json")
        assert status == 0, err
        return [json.loads(line) for line in out.splitlines()]

    return run


@pytest.mark.parametrize(
    ("name", "side", "rule", "moves", "black", "result"),
    [
        ("game.rec", 20, "freestyle", "k11k12l11l12m11m12n11n12o11", "alpha.exe", None),
        ("game.rif", 15, "renju", FIVE, "", "black"),
        ("c5.txt", 15, "renju", FIVE, "甲队", "black"),
        ("playok.txt", 15, "standard", "c13d11f12e10g11f9", "one", "white"),
        ("result.sgf", 15, "freestyle", "h8i9h9", "one", "black"),
        ("resign.sgf", 15, "freestyle", "h8i7g7", "", "black"),
    ],
)
def test_each_format(name, side, rule, moves, black, result):
    (record,) = read_records(FILES / name)
    assert (record.game.width, record.game.rule, str(record.position())) == (side, rule, moves)
    assert (record.black, record.result, record.warnings) == (black, result, ())


def test_a_damaged_file_is_read_or_refused():
    def check(records):
        assert all(record.position().game.view.picture(record.moves) for record in records)

    fuzz(damaged(FILES.iterdir(), 40), parse_records, check, 100)


def test_playok_names_its_seats_and_not_the_colours():
    games = '[Black "a"]\n[White "b"]\n\n1. h8 h9 2. h10 black 3. i9 g9 1-0\n\n' * 2
    for record in parse_records(games.encode()):
        assert (record.black, record.white, record.result) == ("b", "a", "white")


def test_rif_lists_its_players_and_rules_apart():
    record = only(
        '<database><rules><rule id="7" name="Gomoku swap2"/></rules><players><player id="1" '
        'name="René" surname="A"/></players><games><game rule="7" white="1" bresult="0.5">'
        "<move>a1 -- a2</move></game></games></database>"
    )
    assert (record.game.rule, record.white, record.result) == ("standard", "René A", "draw")
    assert str(record.position()) == "a15passa14"


@pytest.mark.parametrize(
    ("text", "games"),
    [
        ("h8h9j10i9", ["h8h9j10i9"]),
        ("# mine\n1. h8 h9\n2. j10 i9 1-0\n1.a1\n", ["h8h9j10i9", "a1"]),
        ("H8\r\nH9\r\nJ10\r\n", ["h8h9j10"]),
        ("h8 h9\nj10,i9\n", ["h8h9", "j10i9"]),
    ],
)
def test_plain_lists_of_moves(text, games):
    assert [str(record.position()) for record in parse_records(text.encode())] == games


@pytest.mark.parametrize(
    ("texts", "result"),
    [
        ("B|Black wins|黑胜|先手胜|黒勝ち|1-0|W resigns|白负|B+Resign", "black"),
        ("w|White+T|白胜|后手胜|0-1|Black lost", "white"),
        ("0|Draw|和棋|平局|1/2-1/2", "draw"),
        ("Void|?|best game|未知结果", None),
    ],
)
def test_informal_results(texts, result):
    assert {result_named(text) for text in texts.split("|")} == {result}


@given(st.sampled_from(list(RULES)), st.integers(0, 9999), st.sampled_from("BW"))
def test_a_puzzle_has_its_stones_and_its_player_to_move(rule, seed, mover):
    rng, game = random.Random(seed), azero.make_game("9x9x5", rule)
    stones = [rng.choices([0, 1, 2], [9, 1 + seed % 3, 1])[0] for _ in range(game.cells)]
    points = {
        colour: "".join(
            f"[{chr(97 + at % 9)}{chr(97 + at // 9)}]" for at in range(81) if stones[at] == colour
        )
        for colour in (1, 2)
    }
    record = only(f"(;SZ[9]RU[{rule}]AB[]{points[1]}AW[]{points[2]}PL[{mover}])")
    for each in (record, only(format_records([record], ".sgf").decode())):
        assert game.view.picture(each.moves) == stones
        assert each.position().to_move == "BW".index(mover)


def test_a_puzzle_with_uneven_counts_is_solved(analyze, cli):
    (found,) = analyze(FILES / "setup.sgf", "--rule", "freestyle")
    assert (found["move"], found["position"].count("pass")) == ("l8", 4)
    position = azero.Position.parse(azero.make_game("gomoku15"), "h8passi8")
    assert azero.encode(azero.Position(position.game, position.moves[:2]))[0, 7, 7, 0] == 1
    assert azero.encode(position)[0, 7, 7, 8] == 1  # the opponent's
    assert "Simulation 2" in cli("analyze", "gomoku15", "h8pass", "--trace", 2)[1]


def test_a_renju_record_is_judged_as_renju(analyze):
    (found,) = analyze(FILES / "renju_double_four.sgf")
    assert found["forbidden"] == ["h8"] and "h8" not in [each["move"] for each in found["moves"]]
    (found,) = analyze(FILES / "renju_overline.sgf")
    assert (found["move"], found["proof"]) == ("h8", "win")


def test_a_foul_is_reported(cli, analyze, tmp_path):
    (path := tmp_path / "foul.sgf").write_text(FOUL.format(""))
    assert "White wins, since h8 is a foul, a double three" in cli("show", path)[1]
    assert [row["foul"] for row in analyze(path)] == [None] * 8 + ["a double three"]
    path.write_text(FOUL.format(";W[oo];B[ao]"))
    assert "move 9, h8, is a double three" in read_records(path)[0].warnings[0]
    assert [row["played"] for row in analyze(path, "--review")][-2:] == ["h8", "a15"]


@pytest.mark.parametrize("label", ["", "RU[Gomoku]", "RU[Connect6]"])
def test_nothing_is_proven_under_an_unknown_rule(cli, analyze, tmp_path, label):
    (path := tmp_path / "a.sgf").write_text(f"(;{label}AB[aa:da]AW[ac][cc][ec][gc])")
    (found,) = analyze(path)
    assert (found["rule_known"], found["proof"], found["moves"][0]["proof"]) == (False, None, None)
    assert "proves nothing" in cli("analyze", "gomoku15", path)[1]
    assert analyze(path, "--rule", "freestyle")[0]["proof"] == "win"


def test_one_game_is_picked_and_a_damaged_one_hurts_no_other(cli, analyze, tmp_path):
    (path := tmp_path / "all.sgf").write_text("(;PB[a];B[aa])(;B[zz])(;PW[c];B[cc];W[dd])")
    assert len(RecordFile.at(path)) == 3
    assert analyze(path, "--pick", 3)[0]["position"] == "c3d4"
    status, out, err = cli("show", path, "--list")
    assert out.split("\n")[:2] == [
        "     1  a against ?, 1 move, no result",
        "     3  ? against c, 2 moves, no result",
    ]
    assert status == 2 and "game 2" in err
    assert "no game 4 in a file of 3 games" in cli("show", path, "--pick", 4)[2]


def test_rows_from_the_bottom(cli, analyze):
    four, bottom = "1. a1 a3 2. b1 b3 3. c1 c3 4. d1 o15", ("--rows", "bottom")
    out = cli("analyze", "gomoku15", four, *bottom)[1]
    assert (
        "Move: e1" in out
        and "\n 1  X  X  X  X  1  ." in out
        and out.index("\n15 ") < out.index("\n14 ")
    )
    assert analyze(four, *bottom)[0]["move"] == "e15"
    assert "h8h9i8i9j8j9k8g8l8" in cli("show", FILES / "game.rif", *bottom)[1]
    assert cli("analyze", "rollout", "4", "--game", "connect4", *bottom)[0] == 2
