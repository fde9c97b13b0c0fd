"""A review adds its marks to a file, and changes no other byte."""

import codecs
import gzip
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from paths import FIXTURES
from records import notes, parse_records

from azero.formats.variations import Review
from azero.formats.writing import edit_file

CASES = FIXTURES / "cases"
# Black misses a win at move 5, and White then misses one too.
SLIPS = "(;SZ[3]RU[0]PB[Gäste];B[aa];W[ab];B[ba];W[bb];B[cc]C[Hm];W[ac])\n"
VERDICT = "Missed win: Black could have won by force."


def only_gained(before, after):
    rest = iter(after)
    return len(after) > len(before) and all(byte in rest for byte in before)


@pytest.fixture
def reviewed(cli, tmp_path):
    def review(data, *options, name="a.sgf", player="perfect"):
        (path := tmp_path / name).write_bytes(data)
        status, _, err = cli("analyze", player, path, "--save", path, *options)
        assert status == 0, err
        return path.read_bytes()

    return review


@pytest.mark.parametrize("rule", ["RU[Freestyle, as at home]", ""])
def test_the_rule_of_the_review_is_not_written(reviewed, rule):
    data = SLIPS.replace("RU[0]", rule).encode()
    saved = reviewed(data, "--rule", "standard")
    assert only_gained(data, saved) and b"Standard" not in saved


def test_an_opening_rule_stays(reviewed):
    data = (CASES / "yamaguchi.sgf").read_bytes()
    saved = reviewed(data, "--rule", "standard", player="rollout:sims=10")
    assert saved.startswith(data[: data.index(b";W[gh]")])


@pytest.mark.parametrize("mark", ["", "\ufeff"], ids=["bare", "marked"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-be", "utf-16-le"])
def test_the_byte_order_and_its_mark_stay(reviewed, encoding, mark):
    expected = mark + reviewed(SLIPS.encode()).decode()
    assert VERDICT in expected
    assert reviewed((mark + SLIPS).encode(encoding)) == expected.encode(encoding)


@pytest.mark.parametrize("name", ["a.sgf", "a.sgf.gz", "a.game"])
def test_a_packed_file_stays_packed_under_any_name(reviewed, name):
    saved = reviewed(gzip.compress(SLIPS.encode()), name=name)
    assert gzip.decompress(saved) == reviewed(SLIPS.encode())
    assert reviewed(packed := gzip.compress(gzip.decompress(saved), 1), name=name) == packed


@pytest.mark.parametrize(
    ("label", "codes"),
    [
        ("CA[Shift_JIS]", b"\xfb\xfc\x8b\xb4 \xee\xe0 \xfb\xfc \xfa\x54\x81\xca"),  # IBM's, NEC's
        ("", b"\x83\x5c\x83\x74\x83\x67\xfb\xfc\x8b\xb4\x82\xb3\x82\xf1"),
        ("CA[Big5]", b"\xa2\xcc\xa4\x51\xf9\xf9\xa2\xa4"),
        ("CA[UTF-8]", "曹冬".encode("gbk")),
    ],
)
def test_a_character_with_two_codes_keeps_its_own(reviewed, label, codes):
    plain = SLIPS.replace("PB[Gäste]", f"{label}PB[Hm]").encode()
    assert reviewed(plain.replace(b"Hm", codes)) == reviewed(plain).replace(b"Hm", codes)


def test_a_list_keeps_its_lines_and_its_comments(reviewed):
    data = (CASES / "numbered.txt").read_bytes()
    data = data.replace(b"3. 6 1", b'3. 6 1\n#> 4 4 5  {"comment":"mine"}\n4. 1 1').replace(
        b"\n", b"\r\n"
    )
    options = {"name": "a.txt", "player": "rollout:sims=50,tactics=on"}
    saved = reviewed(data, "--pick", 2, **options)
    added = re.findall(rb'#> \d+(?: {"review.*})?\r\n', saved)
    assert b"review" in saved and saved == data + b"".join(added)
    assert reviewed(saved, "--pick", 2, **options) == saved


def test_a_player_without_values_leaves_earlier_marks(reviewed):
    saved = reviewed(SLIPS.encode())
    assert reviewed(saved, player="random") == saved


# Each ~ becomes some blanks.
LAYOUTS = [
    "Hi~(~;SZ[9]~PB[é 1]~;~B[aa]~(~;W[ba]~C[é ]~;B[ca]~)~(~;W[bb]~(;B[cc])~)~)~(;B[aa])",
    "(;AB[aa][bb]~AW[cc]~PL[W]~SZ[9]~Comment[é 1]~(;W[dd]~(~;B[ee]~;~)~)~)",
    "(;GM[2]~;B[cd]~;W[ec]~BM[1]~;B[ff]~)",
    "# é\n1. 4 4~# one\n~# two\n#> 4 3~\n2. 5 5  # three~\n\n# four\n1 2",
    'f5 D6~# Game: othello. Black: é. Opening\n#> - {"comment": "start"}~\n#> f5f6',
]
ENCODINGS = [
    (b"", "utf-8"),
    (b"", "cp1252"),
    (b"", "utf-16-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
]


@pytest.mark.parametrize("layout", LAYOUTS, ids=range(len(LAYOUTS)))
@given(st.data(), st.sampled_from(["\n", "\r\n", "\r"]), st.sampled_from(ENCODINGS))
def test_marks_anywhere_in_any_layout(layout, data, line_end, encoding):
    blanks = st.sampled_from(["", " ", "\t", "\n  "] if "(" in layout else ["", " ", "\t"])
    text = re.sub("~", lambda _: data.draw(blanks), layout + "\n").replace("\n", line_end)
    before = encoding[0] + text.encode(encoding[1])
    record = parse_records(before)[0].whole()
    plies = st.integers(record.set_up, len(record.moves) - 1)
    for ply in data.draw(st.sets(plies, min_size=1)):
        moves = record.moves[:ply]
        better = (record.game.legal_moves(moves)[-1],)
        record.tree().reach(record.moves[: ply + 1]).review = Review(VERDICT, better)
        record.tree().reach(moves + better)
    after = edit_file(record.source.file, [record], record.source.suffix)
    assert only_gained(before, after)
    assert set(re.findall(r"\r\n|\r|\n", after.decode(encoding[1]))) == {line_end}
    assert parse_records(after) == parse_records(before)
    assert notes(parse_records(after)[0].whole()) == notes(record)
