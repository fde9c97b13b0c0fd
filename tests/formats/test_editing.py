"""A record is edited, and not rebuilt: whatever azero did not change comes back as it was."""

import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from paths import FIXTURES
from records import notes, parse_records, read_records, with_comment

import azero
from azero.formats.reading import RecordFile
from azero.formats.record import Record
from azero.formats.variations import Node, Review
from azero.formats.writing import Destination, edit_file, format_records

CASES = FIXTURES / "cases"
VERDICTS = [
    "Mistake: Black's value falls from +0.20 to loss.",
    "Missed win: White could have won by force.",
]
TEXTS = st.text('ab]\\[;(){}#."é五\n: ', max_size=8).map(
    lambda text: "\n".join(line.strip() for line in text.strip().split("\n"))
)
FOREIGN = ["DT[2024-05-01]", "TR[aa][bb]", "LB[cc:A]", "TE[1]", "N[x\\]]", "BL[590]", "ZZ[\t? ]"]
# Black misses a five at move 5, and White then misses one too.
SLIPS = "(;SZ[3]RU[0]DT[2024]RE[B+R];B[aa]TR[aa];W[ab];B[ba];W[bb];B[cc]C[Hm\t!]BM[1];W[ac])"


def only(data):
    (record,) = parse_records(data)
    return record.whole()


def draw_line(data, game, start=()):
    position = azero.Position(game, start)
    for _ in range(data.draw(st.integers(0, 4))):
        if not position.finished:
            position = position.play(data.draw(st.sampled_from(position.legal_moves()[:3])))
    return position.moves


def edit_at_random(data, record):
    """Add lines, notes and reviews, and perhaps choose another line as the game."""
    root, game = record.tree(), record.game
    for _ in range(data.draw(st.integers(0, 5))):
        start = data.draw(st.sampled_from([moves for moves, _ in root.walk()]))
        node = root.reach(moves := draw_line(data, game, start))
        node.comment = data.draw(st.just(node.comment) | TEXTS)
        if moves:
            node.bad = data.draw(st.sampled_from([node.bad, 0, 1, 2]))
            review = Review(data.draw(st.sampled_from(VERDICTS)), moves[-1:])
            node.review = data.draw(st.sampled_from([None, review]))
    ends = st.just(record.moves) | st.sampled_from([moves for moves, _ in root.walk()])
    return replace(record, moves=data.draw(ends), variations=root)


@pytest.mark.parametrize(
    ("name", "suffix"),
    [("gomoku9", ".sgf"), ("othello", ".sgf"), ("othello", ".txt"), ("connect4", ".txt")],
)
@given(data=st.data())
def test_a_study_comes_back_whole_after_any_edits(name, suffix, data):
    game = azero.make_game(name)
    names = {key: data.draw(TEXTS).replace("\n", "").strip() for key in ("black", "white")}
    record = Record(game, draw_line(data, game), result="white", variations=Node(), **names)
    for _ in range(3):
        record = edit_at_random(data, record)
        again = only(saved := format_records([record], suffix))
        assert (again.game, again.moves, notes(again)) == (game, record.moves, notes(record))
        assert (again.black, again.white, again.result) == (*names.values(), "white")
        assert format_records([again], suffix) == saved
        record = again


@given(st.data(), st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "gb18030"]))
def test_other_games_and_unknown_properties_survive_any_edit(data, encoding):
    def some():
        return "".join(data.draw(st.lists(st.sampled_from(FOREIGN), max_size=2)))

    game = f"(;SZ[9]PB[曹冬]RE[B+Resign]{some()}\r\n;B[aa]{some()}(;W[ba]{some()})(;W[ca]{some()}))"
    before, after = "这是一封关于五子棋比赛的信\r\n(;SZ[9] ;B[ee])\r\n", "\r\n(;W[zz]) The end"
    file = RecordFile((before + game + after).encode(encoding))
    record = file.read(2).whole()
    assert edit_file(record.source.file, [record], ".sgf") == (before + game + after).encode(
        encoding
    )

    edited = edit_at_random(data, record)
    text = edit_file(record.source.file, [edited], ".sgf").decode(encoding)
    assert text.startswith(before) and text.endswith(after)
    assert all(text.count(each) == game.count(each) for each in [*FOREIGN, "PB[曹冬]RE[B+Resign]"])


@pytest.mark.parametrize(
    "text",
    [
        "(;SZ[9]AB[aa][bb]AW[cc]PL[W]C[White to play];W[dd];B[ee])",
        "(;B[aa]W[bb]B[cc]SZ[9])",
        "(;SZ[9];;AB[aa];AW[bb];AB[cc])",
        "(;SZ[9];B[aa];C[Then];W[bb];B[bb];W[cc]C[Lost?])",
    ],
)
@given(data=st.data())
def test_setups_and_odd_nodes_take_edits_too(text, data):
    record = edit_at_random(data, only(text.encode()))
    again = only(saved := format_records([record], ".sgf"))
    assert (again.moves, notes(again)) == (record.moves, notes(record))
    assert all(each in saved.decode() for each in re.findall(r"A?[BW](?:\[..\])+", text))


def test_a_deleted_line_goes_and_its_neighbours_stay():
    record = only(b"(;SZ[9];B[aa](;W[bb]TE[1];B[cc])(;W[dd]N[kept])(;B[ee]C[broken]))")
    del record.variations.reach([0]).children[10]
    saved = format_records([replace(record, moves=(0,))], ".sgf")
    assert (only(saved).moves, b"TE[1]" in saved) == ((0,), False)
    assert b"(;W[dd]N[kept])" in saved and b"(;B[ee]C[broken])" in saved


def test_a_review_of_one_game_leaves_the_rest_of_its_file(cli, tmp_path):
    first, _, last = (CASES / "three_games.sgf").read_text().splitlines()
    (path := tmp_path / "games.sgf").write_text(f"{first}\n{SLIPS}\n{last}\n")
    path.chmod(0o640)
    (link := tmp_path / "link.sgf").symlink_to(path)
    assert cli("analyze", "perfect", path, "--pick", 2, "--save", link)[0] == 0
    text = path.read_text()
    assert text.startswith(f"{first}\n{SLIPS[:39]}") and text.endswith(f"\n{last}\n")
    assert "C[Hm\t!\n\nMissed win: Black could have won by force.]BM[1]" in text
    assert (path.stat().st_mode & 0o777, link.is_symlink()) == (0o640, True)
    cli("analyze", "perfect", path, "--pick", 2, "--save", path)
    assert path.read_text() == text


def test_a_broken_variation_stays_when_its_file_is_saved_over(cli, tmp_path):
    path = shutil.copy(CASES / "broken_variation.sgf", tmp_path)
    assert cli("analyze", "rollout:sims=5", path, "--save", path)[0] == 0
    assert "(;W[gg];W[ff]C[my long analysis];B[ee])" in Path(path).read_text()


@pytest.mark.parametrize("verb", ["analyze random a1", "eval random --vs random --games 2"])
def test_records_are_replaced_only_when_that_is_asked(cli, tmp_path, verb):
    (path := tmp_path / "mine.sgf").write_text(SLIPS)
    words = (*verb.split(), "--game", "tictactoe", "--save", path)
    status, out, err = cli(*words)
    assert (status, out, "--overwrite" in err, path.read_text()) == (2, "", True, SLIPS)
    assert cli(*words, "--overwrite")[0] == 0
    assert path.read_text() != SLIPS


def test_a_file_that_appears_during_the_work_is_kept_too(tmp_path):
    record = only(SLIPS.encode())
    destination = Destination(tmp_path / "games.sgf", record.game)
    (tmp_path / "games.sgf").write_text("mine")
    destination.write_records([record])
    assert (tmp_path / "games.sgf").read_text() == "mine"
    assert read_records(tmp_path / "games-2.sgf") == [record]


@pytest.mark.parametrize("result", ["black", "white", "draw", None])
@pytest.mark.parametrize("rule_known", [True, False])
def test_a_psq_keeps_its_result_and_its_doubt_about_the_rule(result, rule_known):
    record = Record(azero.make_game("gomoku15"), (112,), result=result, rule_known=rule_known)
    assert only(format_records([record], ".psq")) == record


def test_an_unchanged_psq_keeps_its_times():
    data = b"Piskvorky 15x15, 11:11, 0\r\n8,8,1520\r\nA.zip\r\nB.zip\r\n-1\r\n"
    assert format_records([only(data)], ".psq") == data


def test_a_psq_that_is_played_on_keeps_its_header_its_times_and_its_notes():
    start = b"Piskvorky 15x15, 11:11, 1\n8,8,0\n9,7,1520\n"
    record = only(start + b"9,9,30\nA.zip\nB.zip\n-1\n0,Renju\nA note\n")
    edited = replace(record, moves=(*record.moves[:2], 0, 1), result="white")
    saved = edit_file(record.source.file, [edited], ".psq")
    assert saved.startswith(start) and saved.endswith(b"Renju\nA note\n")
    assert (only(saved), only(saved).set_up) == (edited, 1)


def test_notes_are_read_in_one_pass():
    """Comparing each with all the others would take an hour here."""
    data = b"44\n" + b"".join(b'#> 4 {"comment": "%d"}\n' % n for n in range(300_000))
    (record,) = parse_records(data)
    assert (record.moves, record.comment) == ((3, 3), "")
    with pytest.raises(azero.InputError, match="10,000 notes"):
        record.whole()


def test_notes_on_one_position_are_all_kept():
    record = only(b'44\n#> 4 {"comment": "bad", "bad": 1}\n#> 4 {"comment": "a"}\n#> 4\n')
    assert notes(record)[3,] == ("bad\n\na", 1, None)


def test_a_comment_that_looks_like_another_format_stays_a_comment():
    assert only(with_comment(b"4455\n", "(;B[aa])")).game.name == "connect4"
    assert only(b"(;C[# Game: connect4.];B[aa])").game.name == "gomoku15"
