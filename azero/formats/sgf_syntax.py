"""SGF's brackets, escapes and encodings. What the properties mean is in `sgf.py`.

The Go libraries reject what gomoku tools write: keys such as `5A`, or a whole game in one node.
"""

import re
from typing import NamedTuple

from azero.errors import InputError
from azero.formats.text import excerpt, mixed_reading, printable, readings, split_lines

MAX_DEPTH = 1000  # twice the longest game, with a variation at every move
MAX_GAMES = 100_000

# A hundred brackets count too, to be refused as too deep. The look-behind reads each run only once.
_TREE_START = re.compile(r"(?<![\s(])\s*+(\()(?:[\s(]*+;|(?:\s*+\(){100})")
_VALUE = r"\[((?:[^\\\]]++|\\.)*+)\]"
_VALUES = re.compile(_VALUE, re.DOTALL)
# Semicolons count as blanks: the order of the properties says all that the nodes would.
_TOKEN = re.compile(
    rf"[\s;]*+(?:(?P<bracket>[()])|(?P<key>[A-Za-z0-9]++)(?P<values>(?:\s*+{_VALUE})++))", re.DOTALL
)

Property = tuple[str, list[str]]  # a key and its values, still escaped


class _Parse(NamedTuple):
    main_lines: list[list[Property]]
    values: int  # how many the whole file holds, variations included


def looks_like_sgf(text: str) -> bool:
    return bool(_TREE_START.search(text))


def read_main_lines(data: bytes) -> list[list[Property]]:
    """The properties along each game's first variation, in order.

    In GBK and Shift-JIS a character's second byte may equal a bracket or a backslash, so the wrong
    encoding either breaks the syntax or runs one value into the next, which may be a move. Hence
    the encoding is the one under which the file parses into the most values.
    """
    label = re.search(rb"CA\s*\[\s*([\w-]{1,30})\s*\]", data)
    texts = readings(data, label[1].decode() if label else "")
    if "utf-8" not in texts:
        texts["mixed"] = mixed_reading(data)
    parses, errors = [], []
    for encoding, text in texts.items():
        try:
            parses.append(_parse(text))
        except InputError as error:
            errors.append(error)
        if data.isascii() or (parses and encoding == "utf-8"):
            break
    if not parses:
        raise errors[0]
    return max(parses, key=lambda parse: parse.values).main_lines


def unescape(value: str) -> str:
    """A value as printable lines. A backslash before a line end joins the two lines."""
    joined = re.sub(r"\\\n|\\(.)", r"\1", "\n".join(split_lines(value)))
    return "\n".join(printable(line) for line in joined.split("\n")).strip()


def escape(text: str) -> str:
    lines = "\n".join(printable(line) for line in split_lines(text))
    return re.sub(r"[\\\]]", r"\\\g<0>", lines)


def _parse(text: str) -> _Parse:
    main_lines: list[list[Property]] = []
    values = at = 0
    while start := _TREE_START.search(text, at):  # text around the games is ignored
        if len(main_lines) == MAX_GAMES:
            raise InputError(f"the file has more than the limit of {MAX_GAMES:,} games: split it")
        main_lines.append([])
        at, depth, on_main_line = start.end(1), 1, True
        while depth:
            token = _TOKEN.match(text, at)
            if not token:
                raise _broken(text, at)
            at = token.end()
            if token["bracket"] == "(":
                depth += 1
                if depth > MAX_DEPTH:
                    raise InputError(
                        f"variations nest deeper than the limit of {MAX_DEPTH:,}: "
                        "save the main line alone"
                    )
            elif token["bracket"]:
                depth, on_main_line = depth - 1, False
            else:
                found = _VALUES.findall(token["values"])
                values += len(found)
                if on_main_line:
                    main_lines[-1].append((_short_key(token["key"]), found))
    return _Parse(main_lines, values)


def _short_key(key: str) -> str:
    """Old files spell `AB` as `AddBlack`."""
    return key if key.isupper() else re.sub("[a-z]", "", key) or key.upper()


def _broken(text: str, at: int) -> InputError:
    rest = text[at:].lstrip("; \t\r\n")
    if ")" not in rest:
        return InputError("the SGF ends in the middle of a game: the file is cut short")
    line = len(split_lines(text[: len(text) - len(rest)]))
    return InputError(f"line {line}: expected an SGF property such as B[hh], not {excerpt(rest)}")
