"""SGF's `CA`, by which each game of a file names its encoding.

To find it before that encoding is known, give these functions the file's `undecoded` text.
"""

import re

from azero.formats.decoding import WIDE, Decoded, encoding_named
from azero.formats.sgf_syntax import VALUE, first_game, game_spans

_CA = r"CA\s*+\[(?P<label>[^\\\]]{0,40})\]"
_ANY_LABEL = re.compile(_CA)
_OWN_LABEL = re.compile(rf"[\s;(]*+(?:(?!CA\b)[A-Za-z0-9]++(?:{VALUE})++[\s;]*+)*+{_CA}", re.DOTALL)
_SHIFTED = re.compile(r"(?:\x1b\$[@B]|\x0e)[!-~]*+|\x1b[($]\)?")  # ISO-2022 has brackets in these


def undecoded(data: bytes) -> str:
    """A character for each byte, which is enough to find the games and their labels."""
    return _SHIFTED.sub(lambda found: "?" * len(found[0]), data.decode("latin_1"))


def label_at(text: str, start: int) -> str:
    """Of the game that starts there."""
    found = _OWN_LABEL.match(text, start)
    return found["label"] if found else ""


def common_label(text: str) -> str | None:
    """The first game's, or None if another game states another encoding."""
    label = label_at(text, first_game(text) or 0)
    others = set(map(encoding_named, set(_ANY_LABEL.findall(text))))
    return label if others <= {encoding_named(label)} else None


def labels_cover(text: str, words: set[str], file: Decoded) -> bool:
    """Whether other programs will read the `words` that are new in `text`, in that file's codes."""
    if file.encoding in WIDE:  # which nothing can mistake
        return True
    labels = {
        label
        for start, end in game_spans(text)
        if (label := label_at(text, start)) or not text[start:end].isascii()
    }
    if not file.text.isascii():  # It had such words without a label before.
        labels.discard("")
    sample = " ".join(words)
    data = sample.encode(file.encoding.removesuffix("_sig"))
    return all(data.decode(encoding_named(each) or "ascii", "ignore") == sample for each in labels)


def labelled_utf8(text: str) -> str:
    """With `CA[UTF-8]` in each game that had a label, or needs one."""
    parts, at = [], 0
    for start, end in game_spans(text):
        if found := _OWN_LABEL.match(text, start):
            parts += [text[at : found.start("label")], "UTF-8"]
            at = found.end("label")
        elif not text[start:end].isascii():
            root = text.find(";", start, end) + 1 or start + 1
            parts += [text[at:root], "CA[UTF-8]"]
            at = root
    return "".join([*parts, text[at:]])
