"""Records and opening lists, in the forms that real tools write."""

import contextlib
import json
import random
from dataclasses import replace

import pytest
import reference
from fuzzing import fuzz
from hypothesis import example, given, settings
from hypothesis import strategies as st
from records import parse_records, read_records

from azero.formats.decoding import MAX_BYTES, MAX_GAMES
from azero.formats.openings import MAX_OPENINGS, parse_openings, read_openings
from azero.formats.reading import RecordFile
from azero.formats.recognising import Expected
from azero.formats.record import Record
from azero.formats.sgf import MAX_RANGES
from azero.formats.sgf_syntax import MAX_DEPTH
from azero.formats.writing import Destination, format_records
from azero.games.catalog import make_game
from azero.games.gomoku.game import Gomoku, has_line
from azero.games.gomoku.rules import RULES
from azero.games.points import PASS
from azero.games.position import Position
from azero.support.errors import InputError

GOMOKU = make_game("gomoku15")
SGF = "(;FF[4]GM[4]\nSZ[15]PB[五子]\n;B[hh]\n;W[ig]\n;B[ai])\n"
PSQ = "Piskvorky 15x15, 11:11, 0\n8,8,0\n9,7,1520\n1,9,3\n五子\nWHITE.zip\n-1\n2,Freestyle1\n"
OVERLINE = "a1a9b1c9c1e9e1g9f1i9d1"  # Black joins two runs into six


def only(text, name=""):
    (record,) = parse_records(text.encode() if isinstance(text, str) else text, name)
    return record


def psq(moves, trailer=""):
    cells = GOMOKU.notation.parse(moves)
    lines = "".join(f"{cell % 15 + 1},{cell // 15 + 1},7\n" for cell in cells)
    return f"Piskvorky 15x15, 11:11, 0\n{lines}{trailer}"


def random_game(game, seed):
    rng, position = random.Random(seed), Position(game)
    while not position.finished and rng.random() > 0.01:
        position = position.play(rng.choice(position.legal_moves()))
    return position


@pytest.mark.parametrize("text", [SGF, PSQ], ids=["sgf", "psq"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "\n\n", " \r\r\n"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "gbk"]
)
def test_line_ends_and_encodings(text, end, encoding):
    record = only((end + text.replace("\n", end)).encode(encoding))
    assert (str(record.position()), record.black) == ("h8i7a9", "五子")


@pytest.mark.parametrize("label", ["", "CA[UTF-8]", "CA[gb2312]", "CA[rot13]"])
@pytest.mark.parametrize("encoding", ["gbk", "shift_jis", "big5", "latin-1"])
def test_a_second_byte_is_not_syntax(encoding, label):
    """Every character that ends in the byte of `\\` or `]`, or that could absorb one."""
    characters = {
        bytes(code).decode(encoding, "replace")
        for lead in range(0xA0 if encoding == "latin-1" else 0x81, 0xFF)
        for code in ([lead], [lead, 0x5C], [lead, 0x5D])
    }
    tried = [c for c in characters if len(c) == 1 and c != "\ufffd"]
    assert len(tried) > 90
    for character in tried:
        data = f"(;{label};B[hh]C[{character}];W[ig];B[ai])".encode(encoding)
        assert str(only(data).position()) == "h8i7a9", character


@pytest.mark.parametrize(
    "comment", ["乗".encode("gbk"), "慮好".encode("gbk"), "ゾ 表".encode("shift_jis")]
)
def test_a_utf8_file_with_a_comment_in_another_encoding(comment):
    data = "(;CA[UTF-8]C[?];B[hh]LB[ih:花](;W[ig]LB[ii:浦];B[ai])(;W[aa]))".encode()
    assert str(only(data.replace(b"?", comment)).position()) == "h8i7a9"


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("Šťastný", "cp1250"), ("Иван", "cp1251"), ("許功蓋", "big5"), ("김철수", "euc_kr")],
)
def test_a_wrong_guess_at_the_encoding_costs_no_move_and_no_byte(name, encoding):
    data = f"(;GM[4]PB[{name}]PW[{name}];B[hh]C[{name}];W[ig];B[ai]C[{name}])\n".encode(encoding)
    assert str(only(data).position()) == "h8i7a9"
    assert format_records([only(data)], ".sgf") == data


@pytest.mark.parametrize(
    ("label", "name", "encoding"),
    [
        ("", "ソフト表", "shift_jis"),
        ("CA[Shift_JIS]", "中村", "shift_jis"),
        ("CA[UTF-8]", "曹冬", "gbk"),
        ("CA[gb2312]", "曹冬", "utf-8"),
        ("CA[ISO-8859-1]", "Müller", "latin-1"),
        ("", "René", "latin-1"),
    ],
)
def test_names_are_decoded(label, name, encoding):
    assert only(f"(;{label}PB[{name}];B[hh])".encode(encoding)).black == name


@pytest.mark.parametrize(
    ("text", "moves"),
    [
        ("(;GM[5]AP[ZJRenju];B[hh];W[ig])", "h8i7"),
        ("(;SZ[15];;B[hh];;W[ig];)", "h8i7"),
        ("(;B[hh]W[ig]B[ii]SZ[15])", "h8i7i9"),
        ("(;SZ[19];;AB[jj];AW[ik];AB[hj])", "j10i11h10"),
        ("(;AB[aa][bb]AW[cc]PL[W];W[dd];B[ee])", "a1c3b2d4e5"),
        ("(;AW[ac][bc]AB[aa:ca]AE[ba]PL[B])", "a1a3c1b3"),
        ("(;B[hh](;W[ih]LB[ig:A](;B[aa])(;B[bb]))(;W[ig]))", "h8i8a1"),
        ("(;B[hh]5A[aa][bb]C[a \\] (;W[cc\\]) \\\\];W[ig])", "h8i7"),
        ("From a letter (1998):\n(;B[hh])\nThe end :)", "h8"),
        ("(;B[hh];W[ig];B[];W[tt];B[aa])", "h8i7a1"),
        ("(;SZ[20];B[tt])", "t20"),
        ("(;SZ[9:4];B[id])", "i4"),
        ("(;SiZe[9];Black[AA] ; W [ bb ])", "a1b2"),
        ("(;)", "-"),
        ("(;AB[aa][bb][cc]AW[dd])", "a1passb2passc3d4"),
        ("(;AB[aa]AW[dd]PL[W])", "passd4a1"),
        ("(;B[hh];W[];B[aa])", "h8passa1"),
    ],
)
def test_sgf_structures(text, moves):
    record = only(text)
    assert (str(record.position()), record.warnings) == (moves, ())


def test_a_setup_can_show_a_win():
    assert only("(;AB[aa:ea][hh]AW[ac][cc][ec][gc][ic])").winner == "black"


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("(;B[hh];W[ig];B[hh];W[aa])", "move 3, h8, is on an occupied point"),
        ("(;B[hh];W[ig];W[aa];B[bb])", "move 3, a1, is white's second in a row"),
        ("(;B[hh];W[ig];AE[hh];B[bb])", "AE changes h8"),
        (psq("h8i7i7", "A\nB\n-1\n2,Renju\n"), "move 3, i7, is on an occupied point"),
    ],
)
def test_doubtful_records_warn(text, warning):
    record = only(text)
    assert str(record.position()) == "h8i7"
    assert warning in record.warnings[0]


@pytest.mark.parametrize(("from_bottom", "point"), [(False, "a1"), (True, "a15")])
def test_messages_count_rows_as_the_user_does(from_bottom, point):
    def read(text):
        return RecordFile(text.encode(), "", Expected(from_bottom=from_bottom)).read(1).whole()

    warning = f"move 2, {point}, is on an occupied point: azero stops before it"
    record = read("(;B[aa](;W[aa])(;W[aa]))")
    assert record.warnings == (warning, f"in a variation, {warning}")
    with pytest.raises(InputError, match=f"line 3: move 2, {point}, is on an occupied point"):
        read("Piskvorky 15x15, 0:0, 0\n1,1,0\n1,1,0\n2,2,0\n")


@pytest.mark.parametrize(
    ("stated", "result"),
    [("B+R", "black"), ("W+1", "white"), ("0", "draw"), ("B+Draw", "draw"), ("Void", None)],
)
def test_the_stated_result_is_not_the_winner(stated, result):
    record = only(f"(;RE[{stated}];B[hh])")
    assert (record.result, record.winner) == (result, None)


@pytest.mark.parametrize(
    ("moves", "league", "rule", "winner"),
    [
        (OVERLINE, "Freestyle1", "freestyle", "black"),
        (OVERLINE, "Standard2", "standard", None),
        (OVERLINE, "Renju", "renju", "white"),
        ("o15" + OVERLINE, "Renju", "renju", "white"),
        (OVERLINE + "o15", "", "standard", None),
        (OVERLINE + "o15h5o14h6o13h7o12h8o11", "", "standard", "white"),
    ],
)
def test_a_record_is_judged_under_its_own_rule(moves, league, rule, winner):
    record = only(psq(moves, f"A\nB\n-1\n1,{league}\n" if league else "0\n"))
    assert (str(record.position()), record.game.rule, record.winner) == (moves, rule, winner)


def test_caro_goes_on_after_a_blocked_five():
    moves = "b1a1c1g1d1a5e1a7f1a9"
    record = only(psq(moves, "A\nB\n-1\n0,Caro\n"))
    assert (str(record.position()), record.game.rule, record.warnings) == (moves, "caro-exact", ())
    record = only(psq(moves, "A\nB\n-1\n0,Freestyle\n"))
    assert record.warnings == ("play goes on after 5 in a row",)


@pytest.mark.parametrize(
    ("trailer", "name", "expected"),
    [
        ("", "", ("", "", None)),
        ("-1\n", "", ("", "", None)),
        ("a.exe\nb.zip\n15\n", "0x1-3(2).psq", ("a.exe", "b.zip", None)),
        ("A\nB\n-1\n1,Fastgame\n", "", ("A", "B", None)),  # 1 is not a colour
        ("A\nB\n-1\n1,Fastgame\n", "x/2_3_34_2.psq", ("A", "B", "white")),
        ("A\nB\n-1\n0,Fastgame\n", "", ("A", "B", "draw")),
        ("A\nB\n-1\n0,Fastgame\n黑棋必胜\nsee move 12\n", "", ("A", "B", "draw")),
        ("-1\na note\n", "", ("", "", None)),
        ("2048\nB\n0\n", "", ("2048", "B", None)),
    ],
)
def test_psq_trailers(trailer, name, expected):
    record = only(psq("h8i7", trailer), name)
    assert (record.black, record.white, record.result) == expected


def test_piskvork_names_follow_the_starting_slot():
    record = only("Piskvorky 20x20, 7:7, 1\n10,10\nfirst\nsecond\n0\n")
    assert (str(record.position()), record.black, record.white) == ("j10", "second", "first")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("hello", "not a game record"),
        ("(;B[hh];W[i", "cut short"),
        ("(;B[hh]\n;W ig)", "line 2"),
        ("(;GM[4]RU[Pente];B[hh];W[ig])", "Pente"),
        ("(;SZ[23])", "23x23"),
        ("(;SZ[big])", "SZ is 'big'"),
        ("(;B[hh])(;SZ[9];B[ja])", r"game 2: \[ja\] is off the 9x9"),
        ("(;B[h8])", "as a point"),
        ("(;W[hh];B[ii])", "White moves first"),
        ("a\nb\n1,1,0\n2,x\n3,3,0", "line 4: expected a move"),
        ("<database><games><game>", "cut short"),
        ("{[C5][a][b][];B(H,8);B(H,9)}", "move 2 is"),
        ('[GameType "20"]\n1. e4', "not gomoku"),
        ("Piskvorky 15", "header"),
        ("Piskvorky 15x15\n0,3,0", "line 2: 0,3 is off"),
        (psq("h8h8i7"), "line 3"),
        (psq("h8", "9;9;0\n1,1,0\n"), "line 3: expected a move"),
        (psq("h8", "9 9 0\n-1\n"), "line 3: expected a move"),
        (psq("h8", "x,9,0\nA\nB\n-1\n"), "line 3: expected a move"),
        (psq("h8", "9,x,0\n"), "line 3: expected a move"),
        (psq("h8", "9,"), "line 3: expected a move"),
        (psq("h8", "A\nB\n-1\n") * 2, "line 3: expected a move"),
    ],
)
def test_broken_records_are_refused(text, cause):
    with pytest.raises(InputError, match=f"^name: .*{cause}"):
        only(text, "name")


def test_limits():
    assert only("(;" * MAX_DEPTH + "B[hh]" + ")" * MAX_DEPTH).moves == (112,)
    for text in [
        "(;" * (MAX_DEPTH + 1),
        "(" * 10**6,
        "(;)" * (MAX_GAMES + 1),
        "(;AB[aa:oo]AE[aa:oo])" * MAX_RANGES,
        " " * (MAX_BYTES + 1),
    ]:
        with pytest.raises(InputError, match="limit"):
            only(text)
    with pytest.raises(InputError, match="limit"):
        parse_openings(b"h8\n" * (MAX_OPENINGS + 1), GOMOKU)


def test_long_runs_of_blanks_are_read_only_once():
    """A pattern that rescanned them would take hours here."""
    assert only("(" * 99 + " " * 10**6 + "x(;C[" + "\r" * 10**6 + "x]B[hh])").moves == (112,)


GAMES = st.sampled_from(
    reference.games_of(
        ["tictactoe", "gomoku6", "9x4x4", "4x9x3", "gomoku8", "7x7x6", "20x22x5"], RULES
    )
)
NASTY = st.lists(
    st.sampled_from(["]", "\\", ";B[aa]", ")(;", "\n", "\r", "1,2,3", "-1", "五", "\x1b", "\udc80"])
    | st.text(max_size=3)
).map("".join)


@settings(max_examples=100)
@given(GAMES, st.integers(0, 999), NASTY, NASTY, st.sampled_from([".sgf", ".psq"]))
def test_round_trip_whatever_the_names(game, seed, name, comment, suffix):
    position = random_game(game, seed)
    written = Record.of(position, black=name, white=comment, comment=comment)
    record = only(format_records([written], suffix))
    assert (record.position(), record.winner, record.warnings) == (position, position.winner, ())
    assert "\x1b" not in record.black + record.comment


def test_sgf_keeps_text_and_forfeits(tmp_path):
    first = Record.of(Position.parse(GOMOKU, "h8"), black="C:\\五]", white="b:c=1", comment="a\nb]")
    records = [replace(first, result="white"), first]
    Destination(tmp_path / "best (1).SGF", GOMOKU).write_records(records)
    assert read_records(tmp_path / "best (1).SGF") == records


@given(st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1))
@example("Ωmega")
@example("¡À¼]B[hh]")
def test_any_name_that_azero_writes_reads_back(name):
    record = Record.of(Position.parse(GOMOKU, "h8"), black=name)
    assert only(format_records([record], ".sgf")) == record


@pytest.mark.parametrize("text", [SGF, PSQ, "(;B[hh]W[ig]B[ai])"])
@pytest.mark.parametrize("encoding", ["utf-8", "gbk", "utf-16"])
@pytest.mark.parametrize("padding", ["\x1a", "\0\0", "\0" * 512], ids=len)
def test_padding_is_ignored(text, encoding, padding):
    assert str(only((text + padding).encode(encoding)).position()) == "h8i7a9"


@given(st.text(max_size=8), st.text(max_size=30))
def test_no_name_or_comment_changes_the_moves(name, comment):
    record = Record.of(Position.parse(GOMOKU, "h8i7"), black=name, comment=comment)
    for suffix in (".sgf", ".psq"):
        assert only(format_records([record], suffix)).moves == record.moves


def test_written_text():
    record = Record.of(Position.parse(GOMOKU, "h8i7"), black="a", result="black")
    assert format_records([record], ".sgf").endswith(
        b"SZ[15]RU[Freestyle]PB[a]RE[B+]\n;B[hh];W[ig])\n"
    )
    assert format_records([record], ".psq") == (
        b"Piskvorky 15x15, 0:0, 0\r\n8,8,0\r\n9,7,0\r\nhomo-a\r\nhomo-?\r\n-1\r\n1,Freestyle\r\n"
    )


@pytest.mark.parametrize(("name", "cause"), [("a.txt", "suffix"), ("no/a.sgf", "does not exist")])
def test_bad_paths_are_refused_in_advance(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        Destination(tmp_path / name, GOMOKU)


def test_a_record_only_fits_its_own_board():
    assert only(SGF).position(make_game("gomoku15", "standard")).game.rule == "standard"
    with pytest.raises(InputError, match="15x15, not 9x9"):
        only(SGF).position(make_game("gomoku9"))


@given(GAMES, st.integers(0, 999))
def test_has_line_agrees_with_the_rules(game, seed):
    position = random_game(game, seed)
    assert has_line(game, position.moves, 1 - position.to_move) == bool(position.winning_line)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_opening_lists(tmp_path, encoding):
    path = tmp_path / "openings.txt"
    path.write_bytes("0,0, 1,-1, -2,3\r\n\r\n# 开局\r\n-7,7,0,0\r\nH8 I9\r\n-".encode(encoding))
    assert [str(p) for p in read_openings(path, GOMOKU)] == ["h8i7f11", "a15h8", "h8i9", "-"]
    assert str(read_openings(path, Gomoku(20, 20, 5))[0]) == "k11l10i14"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\n", "no openings"),
        ("h8\n0,0, 1", "line 2: .*pairs"),
        ("8,0", "off the 15x15"),
        ("0,0, 0,0", "taken"),
        ("h8z9", "z9 is off"),
        (OVERLINE, "finished"),
    ],
)
def test_broken_opening_lists_are_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_openings(text.encode(), GOMOKU)


PIECES = [
    *("(;", "(", ")", ";", "[", "]", "\\", "B[hh]", "W[ii]", "B[aa]", "W[]", "AB[aa:ea]", "AW[cc]"),
    *("AW[ab:db]", "AE[aa]", "PL[W]", "SZ[3]", "SZ[9:4]", "RU[4]", "RU[0 in a row]", "CA[idna]"),
    *("\n", "1,1,0\n", "2,1\n", "-1", "0,Renju", ",", "9" * 5000, "h8", "\x00", "\xe9", "\xff\xfe"),
]


def test_fuzzed_files_are_read_soundly_or_refused():
    frames = st.sampled_from([(b"(;", b")"), (b"Piskvorky 9x9, 0:0, 1\n", b""), (b"", b"")])
    pieces = st.sampled_from([p.encode("latin-1") for p in PIECES]) | st.binary(max_size=2)

    def make(draw):
        return b"".join(draw(st.lists(pieces))).join(draw(frames))

    def read(data):
        with contextlib.suppress(InputError):
            assert not any(opening.finished for opening in parse_openings(data, GOMOKU))
        return parse_records(data)

    def check(records):
        for record in (each for each in records if isinstance(each.game, Gomoku)):
            stones = record.game.view.picture(record.moves)
            again = only(format_records([record], ".sgf"))
            assert sum(map(bool, stones)) == len(record.moves) - record.moves.count(PASS)
            assert (again.game, again.game.view.picture(again.moves)) == (record.game, stones)

    fuzz(make, read, check, 600)


def test_show_json(cli, tmp_path):
    (tmp_path / "五 (1).txt").write_text("(;SZ[3];B[aa];W[ab];B[ba];W[bb];B[ca])(;SZ[9:4])")
    (tmp_path / "foul.psq").write_text(psq("h8h8"))
    status, out, err = cli("show", tmp_path / "五 (1).txt", "--json", tmp_path / "foul.psq")
    keys = ("width", "height", "moves", "winner")
    assert [tuple(json.loads(line)[key] for key in keys) for line in out.splitlines()] == [
        (3, 3, "a1a2b1b2c1", "black"),
        (9, 4, "-", None),
        (15, 15, "h8", None),
    ]
    assert status == 0 and "warning" in err and "occupied" in err


def test_shows_json_counts_rows_from_the_top_in_its_warnings_too(cli, tmp_path):
    (path := tmp_path / "twice.sgf").write_text("(;B[aa];W[aa])")
    _, out, err = cli("show", path, "--json", "--rows", "bottom")
    shown, warning = json.loads(out), "move 2, a1, is on an occupied point: azero stops before it"
    assert (shown["moves"], shown["warnings"]) == ("a1", [warning])
    assert warning in err
    assert "move 2, a15, is" in cli("show", path, "--rows", "bottom")[2]


def test_show_goes_on_after_a_bad_file_and_prints_text_as_text(cli, tmp_path):
    (tmp_path / "a.sgf").write_text("(;PB[\x1b[2Jx]C[\x07y]RE[W+T];B[hh])", "utf-8-sig")
    status, out, err = cli("show", tmp_path / "missing.sgf", tmp_path / "a.sgf")
    assert status == 2 and "missing.sgf" in err
    assert "(X)" in out and "the file says: White wins" in out
    assert out.replace("\n", "").isprintable()


def test_show_checkpoint(cli, untrained, tmp_path):
    renamed = tmp_path / "best (1)"
    renamed.write_bytes(untrained("9x4x4").read_bytes())
    status, out, _ = cli("show", renamed, "--json")
    facts = json.loads(out)
    assert (status, facts["kind"]) == (0, "checkpoint")
    assert (facts["width"], facts["height"], facts["connect"]) == (9, 4, 4)
    assert f"{facts['parameters']:,} parameters" in cli("show", renamed)[1]
    renamed.write_bytes(renamed.read_bytes()[:200])
    assert cli("show", renamed)[:2] == (2, "")
