"""A file is read in the encoding that it states, and saved so that its label is true."""

import base64
import functools
import gzip
import io
import json
import re

import pytest
from flask import Flask
from hypothesis import given
from hypothesis import strategies as st
from paths import FIXTURES
from records import parse_records, read_records, with_comment

import azero
from azero.formats.sgf_syntax import escape
from azero.formats.writing import edit_file, format_records
from azero.web.records import add_record_routes
from azero.web.requests import Games

CASES = FIXTURES / "cases"
# Each label, Python's name for it, and a few words.
WORDS = {
    "GB2312": ("gb2312", "平 小 平衡 白胜 好棋 一 学 目 冲四"),
    "Shift_JIS": ("shift_jis", "敗着 表 ソ 能 ゾ 白の勝ち 〜 連珠 范欲"),
    "Big5": ("big5", "許 功 蓋 黑方 好 也 包 這一步"),
    "EUC-JP": ("euc_jp", "白 敗着 連珠 中村 よい 点 年"),
    "EUC-KR": ("euc_kr", "홍 천 흑 백 좋은 수 패착 화"),
    "windows-1251": ("cp1251", "ход Иван я ничья Ёж Её ошибка"),
}
OTHER_LABELS = {
    "GBK": "gbk",
    "GB18030": "gb18030",
    "Windows-31J": "cp932",
    "x-sjis": "shift_jis",
    "ISO-2022-JP": "iso2022_jp",
    "ISO-2022-KR": "iso2022_kr",
    "ks_c_5601-1987": "euc_kr",
    "KOI8-R": "koi8_r",
    "ISO-8859-1": "latin_1",
    "ISO-8859-2": "iso8859_2",
    "ISO-8859-7": "iso8859_7",
    "windows-1250": "cp1250",
    "windows-874": "cp874",
    "macintosh": "mac_roman",
    "utf8": "utf_8",
}
CODECS = {label: codec for label, (codec, _) in WORDS.items()} | OTHER_LABELS


def game(label, name, comment="-"):
    return f"(;GM[4]PB[{escape(name)}]CA[{label}];B[hh]C[{escape(comment)}];W[ig])"


def texts(data, number=1):
    record = parse_records(data)[number - 1].whole()
    return [record.black, *(node.comment for moves, node in record.tree().walk() if moves)]


def under_its_label(data):
    label = re.search(rb"CA\[(.*?)\]", data)[1].decode()
    return data.decode(CODECS.get(label, label))


@functools.cache
def letters(codec):
    every = "".join(filter(str.isalpha, map(chr, range(0xA1, 0xD7A4))))
    return sorted(set(every.encode(codec, "ignore").decode(codec, "ignore")) & set(every))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("sjis.sgf", ["白の敗着", "敗着"]),
        ("gb2312_comments.sgf", ["平衡", "白胜"]),
        ("big5.sgf", ["黑方", "這一步很好"]),
    ],
)
def test_short_files_are_read_as_they_are_labelled(name, expected):
    assert [text for text in texts((CASES / name).read_bytes()) if not text.isascii()] == expected


@pytest.mark.parametrize("label", WORDS)
def test_words_that_would_pass_for_another_encoding(label):
    codec, words = WORDS[label]
    for word in words.split():
        data = game(label, word).encode(codec)
        assert texts(data) == [word, "-", ""]
        assert with_comment(data, word) == f"{game(label, word)[:-1]}C[{word}])".encode(codec)


@pytest.mark.parametrize("label", CODECS)
@given(data=st.data())
def test_any_stated_encoding_is_loaded_edited_and_saved(label, data):
    own = st.text(letters(CODECS[label]), min_size=1, max_size=6)
    name, comment = data.draw(own), data.draw(own)
    added = data.draw(own | st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1))
    # One such letter keeps the file from being valid UTF-8 too.
    comment += letters(CODECS[label])[-1] + "."
    saved = with_comment(game(label, name, comment).encode(CODECS[label]), added)
    assert texts(saved) == [name, comment, added]
    assert all(escape(text) in under_its_label(saved) for text in (name, comment, added))


@pytest.mark.parametrize(
    ("label", "codec", "name", "comment", "saved_as"),
    [
        ("gb2312", "ascii", "Ann", "好棋", "gb2312"),
        ("gb2312", "gb2312", "曹冬", "連珠", "UTF-8"),  # GBK has these, and GB2312 does not
        ("gb2312", "utf-8", "曹冬", "好棋", "UTF-8"),
        ("gb2312", "utf-8", "Игорь", "好棋", "UTF-8"),
        ("UTF-8", "gbk", "曹冬", "好棋", "UTF-8"),
        ("Shift_JIS", "shift_jis", "中村", "좋은 수", "UTF-8"),
        ("Shift_JIS", "shift_jis", "中村", "¥5", "UTF-8"),  # whose code there is a backslash
        ("ISO-8859-1", "latin-1", "Gäste", "5 €", "UTF-8"),
        ("ISO-8859-1", "utf-8", "Müller", "très bien", "UTF-8"),
        ("ISO-8859-1", "utf-8", "Paweł", "très bien", "UTF-8"),
        ("ISO-8859-2", "utf-8", "Paweł", "Łódź", "UTF-8"),
        ("US-ASCII", "ascii", "Ann", "très bien", "UTF-8"),
        ("UTF-16LE", "ascii", "Anna", "très bien", "UTF-8"),
        ("rot13", "ascii", "Ann", "très bien", "UTF-8"),
    ],
)
def test_a_saved_file_decodes_under_its_own_label(label, codec, name, comment, saved_as):
    other = f"\n(;CA[{label}]PB[{name}];B[aa])"
    saved = with_comment((game(label, name) + other).encode(codec), comment)
    expected = f"{game(label, name)[:-1]}C[{comment}]){other}".replace(label, saved_as)
    assert saved.decode(saved_as) == expected
    assert texts(saved) == [name, "-", comment]


@pytest.mark.parametrize(("name", "codec"), [("Ann", "ascii"), ("René", "cp1252")])
def test_a_file_without_a_label_gets_one_with_its_first_such_comment(name, codec):
    saved = with_comment(f"(;PB[{name}];B[hh])".encode(codec), "好棋")
    assert saved.decode() == f"(;CA[UTF-8]PB[{name}];B[hh]C[好棋])"


def test_a_byte_order_mark_outweighs_the_label():
    saved = with_comment(game("windows-1251", "Ann").encode("utf-8-sig"), "ход")
    assert saved.decode() == f"\ufeff{game('UTF-8', 'Ann')[:-1]}C[ход])"


def test_a_list_of_moves_becomes_utf8_too():
    saved = with_comment("44  # Game: connect4. Black: René.\n".encode("cp1252"), "好棋")
    assert texts(saved) == ["René", "", "好棋"]
    assert "René" in saved.decode()


def test_each_game_of_a_file_may_have_its_own_encoding():
    names = {label: words.split()[3] for label, (_, words) in WORDS.items()}
    games = [game(label, name).encode(CODECS[label]) for label, name in names.items()]
    data = b"\n".join(games)
    records = [each.whole() for each in parse_records(data)]
    assert [each.black for each in records] == list(names.values())
    assert format_records(records, ".sgf").decode().count("CA[UTF-8]") == len(games)
    for record in records[1:3]:
        record.tree().reach(record.moves).comment = "白"
    saved = edit_file(records[1].source.file, records[1:3], ".sgf")
    for place, codec in (1, "shift_jis"), (2, "big5"):
        data = data.replace(games[place], games[place][:-1] + "C[白])".encode(codec))
    assert saved == data


def test_a_game_that_is_added_does_not_mix_two_encodings():
    (own,) = parse_records(game("Big5", "黑方").encode("big5"))
    (other,) = parse_records(game("EUC-JP", "白").encode("euc_jp"))
    saved = edit_file(own.source.file, [own, other], ".sgf")
    assert saved.decode().split() == [game("UTF-8", "黑方"), game("UTF-8", "白")]


def test_a_label_counts_only_where_sgf_has_it():
    assert texts("(;PB[é];B[hh]C[;CA[Big5])".encode()) == ["é", ";CA[Big5"]
    assert texts("4  # Game: connect4. Black: é(;CA[Big5].".encode())[0] == "é(;CA[Big5]"


def test_xml_states_its_encoding_too(tmp_path):
    (path := tmp_path / "a.rif").write_text(
        '<?xml version="1.0" encoding="windows-1251"?><database><player id="1" name="Иван"/>'
        '<game black="1"><move>h8</move></game></database>',
        "cp1251",
    )
    assert read_records(path)[0].black == "Иван"


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize(("comment", "label"), [("黑方", "Big5"), ("좋은 수", "UTF-8")])
def test_the_board_loads_edits_and_saves_likewise(pack, comment, label):
    add_record_routes(app := Flask(__name__), Games(azero.make_game("gomoku15")))
    client, data = app.test_client(), (CASES / "big5.sgf").read_bytes()
    loaded = client.post("/api/load", data=pack(data)).json
    assert (loaded["black"], base64.b64decode(loaded["source"])) == ("黑方", data)
    loaded["nodes"][0]["comment"] = comment
    body = {key: loaded[key] for key in ("game", "rule", "black", "white", "nodes", "suffix")}
    parts = {"game": json.dumps(body | {"position": "h8h7"}).encode(), "source": pack(data)}
    saved = client.post("/api/save", data={k: (io.BytesIO(v), k) for k, v in parts.items()}).data
    expected = data.decode("big5").replace("[hh]", f"[hh]C[{comment}]").replace("Big5", label)
    assert (saved if pack is bytes else gzip.decompress(saved)) == expected.encode(label)
