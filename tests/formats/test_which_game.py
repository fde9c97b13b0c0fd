"""A file names its game, or its moves show it, or it is refused. Nothing is guessed."""

import gzip
import json
from dataclasses import replace

import pytest
from fuzzing import damaged, fuzz
from own_games import NIM, write_game
from paths import FIXTURES
from records import only, parse_records, read_records

import azero
from azero.formats.decoding import MAX_BYTES
from azero.formats.labels import result_named, rule_named
from azero.formats.openings import read_openings
from azero.formats.writing import format_records

CASES = FIXTURES / "cases"
FIVE = "h8h7i8i7j8j7k8g8l8"
OTHELLO = "c4e3f4c5e6b4d2g4b5c1e2a6"


@pytest.mark.parametrize(
    ("name", "number", "start", "end", "discs", "result"),
    [
        ("othello.pgn", 0, "d3e3f5c3", "h2passa7a8", (35, 29), "black"),
        ("othello.pgn", 1, "f5f4g3d6", "a6a2", (27, 37), "white"),
        ("wthor.wtb", 0, "f5d6c7d7", "b2a1", (24, 40), "white"),
        ("wthor.wtb", 1, "f5f4e3f6", "b3a2", (49, 15), "black"),
        ("othello_pa.txt", 0, "f5d6", "h8passe8", (40, 24), None),
        ("othello.ggf", 0, "c4c5", "h3passb8", (42, 22), "black"),
    ],
)
def test_whole_games_of_othello(name, number, start, end, discs, result):
    record = read_records(CASES / name)[number]
    moves, stones = str(record.position()), record.game.view.picture(record.moves)
    assert (record.game.name, moves.startswith(start), moves.endswith(end)) == ("othello", 1, 1)
    assert ((stones.count(1), stones.count(2)), record.result) == (discs, result)


@pytest.mark.parametrize(
    ("name", "game", "moves", "result"),
    [
        ("othello_numbered.txt", "othello", OTHELLO, None),
        ("connect4_scored.txt", "connect4", "1512333721661214526775515673267465", None),
        ("renjunet.rif.gz", "gomoku15 (renju)", FIVE, "black"),
        ("yixin.sav", "gomoku15", FIVE, None),
        ("c5_bare.txt", "gomoku15 (renju)", FIVE, None),
        ("c5_draw.txt", "gomoku15 (renju)", "h8h7i8i7j8j7", "draw"),
        ("renlib.lib", "gomoku15 (renju)", "h8h7j6i7g7", None),
        ("renlib_pass.lib", "gomoku15 (renju)", "h8g7j9passf6k10", None),
    ],
)
def test_each_format(name, game, moves, result):
    record = read_records(CASES / name)[0]
    assert (str(record.game), str(record.position()), record.result) == (game, moves, result)


def test_renlib_has_variations_comments_and_text_for_the_board():
    header = (CASES / "renlib.lib").read_bytes()[:20]
    nodes = b"\0\0\x78\x08Title\x08Both\0\0\x68\xc9\0\x01ab\0\0A\0\x69\0\x8a\x40"
    for data, first in [
        ((CASES / "renlib.lib").read_bytes(), "h8h7j6i7g7"),
        (header + nodes, "h8h7"),
    ]:
        record = parse_records(data)[0].whole()
        leaves = [moves for moves, node in record.tree().walk() if not node.children]
        assert list(map(record.game.notation.format, leaves)) == [first, "h8i7j9"]
    assert [node.comment for _, node in record.tree().walk()][:3] == ["", "Title\nBoth", "ab"]


def test_a_damaged_file_is_read_or_refused():
    def read(content):
        return [record.whole() for record in parse_records(content)]

    def check(records):
        assert all(record.game.view.picture(record.moves) for record in records)

    fuzz(damaged(CASES.iterdir(), 9), read, check, 100)


def test_sgf_names_othello_with_or_without_its_first_discs_and_passes():
    for setup in ("", "AB[ed][de]AW[dd][ee]"):
        record = only(f"(;GM[2]SZ[8]{setup}RE[W+4];B[cd];W[e3])")
        assert (record.game.name, str(record.position()), record.result) == (
            "othello",
            "c4e3",
            "white",
        )


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"(;GM[1]SZ[19]KM[6.5];B[pd])", "Go"),
        (b"(;SZ[19]RU[Japanese];B[pd])", "Go"),
        (b"(;GM[1]SZ[19];B[jj];W[jk])", "Go"),
        (b"(;GM[1]SZ[9];B[ee];W[ec])", "Go"),
        (b"(;FF[4]SZ[19];B[pd];W[dp])", "Go"),
        (b"(;FF[4]SZ[13];B[gg];W[jd];B[dj])", "Go"),
        (b"(;EV[go19.ch.1.1]SZ[19];B[jj])", "not gomoku"),
        ((CASES / "golem_hex.hsgf").read_bytes(), "hex.*not gomoku"),
        ((CASES / "golem_hex_swapped.hsgf").read_bytes(), "hex.*not gomoku"),
        (b"(;EV[hex.ch.1.1]SZ[11];B[aa])", "not gomoku"),
        (b"(;EV[null]SO[http://www.littlegolem.com];W[ma])", "not gomoku"),
        ((CASES / "wthor.wtb").read_bytes()[:-1], "game 2: .*cut short"),
        ((CASES / "wthor.wtb").read_bytes()[:-1] + b"\x09", "game 2: .*damaged"),
        (b"(;GM[Othello]TY[s8r20]BO[8 * *];B[c4];)", "usual four discs"),
        (b"(;GM[11]SZ[11];B[aa])", "GM is '11'"),
        (b"(;GM[2]AB[aa];B[cd])", "usual four discs"),
        (b"(;GM[Othello]TY[8a];B[c4];)", "ordinary Othello"),
        (b"f5 d6 c3", "Othello or gomoku"),
        (OTHELLO.encode() + b"h8", "h8 is not legal"),
        (b'[Result "35-29"]\n1. d4 e5', "does not name its game"),
        ((CASES / "c_gomoku_cli.pgn").read_bytes(), "no moves"),
        ((CASES / "othello.obf").read_bytes(), "Othello positions"),
        (b"1 2  # Game: /tmp/anyones.py.", "name that file"),
        (gzip.compress(b" " * (MAX_BYTES + 1), 1, mtime=0), "limit"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_what_may_be_another_game_is_refused(content, cause):
    with pytest.raises(azero.InputError, match=cause):
        parse_records(content)


@pytest.mark.parametrize("header", ["GM[1]", "GM[1]KM[0]", "GM[1]SZ[19]KM[0]RU[basicruleSTANDARD]"])
def test_gomoku_tools_may_say_go(header):
    assert str(only(f"(;{header};B[hh])").position()) == "h8"


@pytest.mark.parametrize(
    "header",
    ["", "GM[1]RU[Renju]", "GM[4]", "EV[gomoku.ch.1]SO[littlegolem.net]", "EV[Hexham Open]"],
)
def test_gomoku_may_be_played_on_gos_board(header):
    assert str(only(f"(;SZ[19]{header};B[jj];W[kk])").position()) == "j10k11"


def test_a_five_shows_gomoku_and_an_edit_keeps_it_so():
    record = only("(;GM[1]SZ[19];B[aa];W[ac];B[ba];W[bc];B[ca];W[cc];B[da];W[dc];B[ea])")
    assert record.winner == "black"
    shorter = replace(record, moves=record.moves[:4])
    assert parse_records(format_records([shorter], ".sgf")) == [shorter]


@pytest.mark.parametrize("kind", ["s8", "8k", "8b", "s8w"])
def test_ggf_matches_of_ordinary_othello(kind):
    text = (CASES / "othello.ggf").read_text()
    assert only(text.replace("TY[8]", f"TY[{kind}]")) == only(text)


@pytest.mark.parametrize(
    "extra", ["{[%clk 0:01:00]}", '{[Black "x"] (}', "; see [1]\n", "$2", "(2. C5 (2. C4) {)} B6)"]
)
def test_pgn_may_have_comments_and_variations(extra):
    text = (CASES / "othello.pgn").read_text()
    noted = text.replace("1. D3 E3", f"1. D3 {extra} 1... E3?! {extra}")
    assert parse_records(noted.encode()) == parse_records(text.encode())


@pytest.mark.parametrize("start", [b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", b"7z\xbc\xaf'\x1c\0\4"])
@pytest.mark.parametrize("game", [(), ("--game", "connect4")])
def test_a_binary_file_is_no_record_whatever_bytes_it_holds(cli, tmp_path, start, game):
    (path := tmp_path / "a.png").write_bytes(start + b"\0\1\x90(;\xfe\x02)\x81")
    status, _, err = cli("show", path, *game)
    assert (status, "this is not a game record" in err) == (2, True)


@pytest.mark.parametrize(
    ("header", "black", "white", "result"),
    [
        ("C5;[2031.01.02 10:00];", "", "", None),
        ("C5;", "", "", None),
        ("[C5];", "", "", None),
        ("[C5]", "", "", None),
        ("", "", "", None),
        ("[C5][2031-01-02][校赛];", "", "", None),
        ("[C5][后手胜][2031.01.02];", "", "", "white"),
        ("C5;[黑方];[白方];[先手胜];", "黑方", "白方", "black"),
        ("[C5][a][b][2031.01.02 10:00][x];", "a", "b", None),
        ("[C5][a][b]平局;", "a", "b", "draw"),
        ("[C5][2031.1][W+][先手胜][][];", "2031.1", "W+", "black"),
    ],
)
def test_c5_with_only_some_of_its_fields(header, black, white, result):
    for record in parse_records((f"{{{header}B(H,8);W(G,9)}}\n" * 2).encode()):
        assert (str(record.position()), record.game.rule) == ("h8g7", "renju")
        assert (record.black, record.white, record.result) == (black, white, result)


def test_a_pgn_of_unknown_origin_states_no_rule_and_no_result_by_number():
    tags = '[Black "a"]\n[Result "1-0"]\n'
    assert (only(tags + "1. h8 i9").result, only(tags + "1. h8 i9").rule_known) == (None, False)
    assert only(tags + '[Termination "White win by five"]\n1. h8 i9').result == "white"


def test_results_in_words():
    found = [record.result[0] for record in read_records(CASES / "results.sgf")]
    assert "".join(found) == "wbbbwbwwbw"


@pytest.mark.parametrize(
    "text",
    ["Black wins, White wins", "Black to play", "White did not win", "黑先", "withdrawn", "B?"],
)
def test_words_that_are_not_understood_give_no_result(text):
    assert result_named(text) is None


@pytest.mark.parametrize(
    "label", ["RIF Gomoku Swap2", "Renju, no fouls", "Gomoku/Renju", "Carol's"]
)
def test_a_label_that_only_mentions_a_rule_does_not_state_it(label):
    assert rule_named(label) is None


@pytest.mark.parametrize("name", ["othello", "othello6", "connect4"])
def test_a_saved_game_names_its_game(cli, tmp_path, name):
    path = tmp_path / "games.txt"
    cli("eval", "random", "--vs", "rollout:sims=2", "--game", name, "--games", 2, "--save", path)
    first, second = map(json.loads, cli("show", path, "--json")[1].splitlines())
    assert (first["game"], first["black"], second["black"]) == (name, "random", "rollout:sims=2")
    assert first["result"] == first["winner"] is not None
    assert cli("analyze", "random", path, "--pick", 1)[1].startswith(name)


def test_a_list_from_an_earlier_version_keeps_its_names():
    record = only("4455667  # Black: human. White: runs/a.b. Result: black. Opening 44.\n")
    assert (record.game.name, record.white, record.comment) == (
        "connect4",
        "runs/a.b",
        "Opening 44.",
    )


def test_a_users_game_is_read_only_once_its_file_is_named(cli, tmp_path):
    game, path = write_game(tmp_path, NIM), tmp_path / "games.txt"
    cli("eval", "random", "--vs", "random", "--game", game, "--games", 2, "--save", path)
    assert "--game" in cli("show", path)[2]
    assert cli("show", path, "--game", game)[0] == 0


def test_othellos_moves_are_gomokus_only_if_the_user_insists(cli):
    path = CASES / "othello_numbered.txt"
    assert "cannot play othello" in cli("analyze", "gomoku8", path)[2]
    assert cli("analyze", "random", path, "--game", "gomoku8")[1].startswith("gomoku8")


def test_a_score_is_no_move_on_stdin_or_in_openings(azero, tmp_path):
    done = azero(
        "analyze", "random", "--game", "connect4", "--json", stdin="32164625 11\n4 4\n1234 -3"
    )
    found = [json.loads(line)["position"] for line in done.stdout.splitlines()]
    assert found == ["32164625", "44", "1234"]
    (path := tmp_path / "openings.txt").write_text("32164625 11\n")
    assert str(read_openings(path, read_records(path)[0].game)[0]) == "32164625"
