"""SGF's brackets and escapes. What the properties mean is in `sgf.py`.

The Go libraries reject what gomoku tools write: keys such as `5A`, or a whole game in one node.
"""

import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from azero.errors import InputError
from azero.formats.text import Decoded, excerpt, printable, split_lines

MAX_DEPTH = 1000  # twice the longest game, with a variation at every move

# A hundred brackets count too, to be refused as too deep. The look-behind reads each run only once.
_TREE_START = re.compile(r"(?<![\s(])\s*+(\()(?:[\s(]*+;|(?:\s*+\(){100})")
_VALUE = r"\[((?:[^\\\]]++|\\.)*+)\]"
# In GBK and Shift-JIS, a character's second byte may equal `]` or a backslash. So after a byte
# outside ASCII, a bracket ends the value if, and only if, more SGF or the file's end follows it.
_MORE_SGF = r"(?:[\s;()]*+(?:[A-Za-z0-9]*+\s*+\[|\Z)|\s*+\)[ \t]*+[\r\n])"
_SECOND_BYTE = rf"(?<=[\x80-\xff])(?:\](?!{_MORE_SGF})|\\(?=\]{_MORE_SGF}))"
_VALUE_IN_BYTES = rf"\[((?:[^\\\]]++|{_SECOND_BYTE}|\\.)*+)\]"
# Semicolons count as blanks: for the moves, the order of the properties says all that nodes would.
_TOKEN = (
    r"(?P<blank>[\s;]*+)(?:(?P<bracket>[()])|(?P<key>[A-Za-z0-9]++)(?P<values>(?:\s*+{value})++))"
)

Property = tuple[str, list[str]]  # a key and its values, still escaped


class SgfNode(NamedTuple):
    parent: int | None  # counting the game's nodes from 0
    properties: list[Property]


def looks_like_sgf(text: str) -> bool:
    return bool(_TREE_START.search(text))


class Trees:
    """The games of a file.

    One in a legacy encoding is parsed byte by byte, and only its values are decoded. So a wrong
    guess at the encoding can garble a name, but cannot lose a move.
    """

    def __init__(self, file: Decoded) -> None:
        self._legacy = file.legacy
        self._text = file.data.decode("latin-1") if file.legacy else file.text
        value = _VALUE_IN_BYTES if file.legacy else _VALUE
        self._values = re.compile(value, re.DOTALL)
        self._tokens = re.compile(_TOKEN.format(value=value), re.DOTALL)
        self._up_to_a_bracket = re.compile(rf"(?:[^()\[]++|{value})*+[()]", re.DOTALL)

    def starts(self) -> Iterator[int]:
        """Where each game begins. Text around the games is ignored."""
        at = 0
        while start := _TREE_START.search(self._text, at):
            at, depth = start.end(1), 1
            yield at
            while depth:
                if not (part := self._up_to_a_bracket.match(self._text, at)):
                    return  # `main_line` will say what is wrong
                at = part.end()
                depth += 1 if self._text[at - 1] == "(" else -1
                if depth > MAX_DEPTH:
                    raise InputError(
                        f"variations nest deeper than the limit of {MAX_DEPTH:,}: "
                        "save the main line alone"
                    )

    def main_line(self, at: int) -> list[Property]:
        """The properties along the first variation of the game that starts there, in order."""
        properties, on_main_line = [], True
        for token in self._tokens_of(at):
            if token["bracket"] == ")":
                on_main_line = False
            elif on_main_line and not token["bracket"]:
                properties.append(self._property(token))
        return properties

    def nodes(self, at: int) -> Iterator[SgfNode]:
        """All the nodes of the game that starts there, each after its parent."""
        forks: list[int | None] = []  # the node before each variation that is open
        numbers, last, properties = itertools.count(), None, list[Property]()
        for token in self._tokens_of(at):
            if properties and (token["bracket"] or ";" in token["blank"]):
                yield SgfNode(last, properties)
                last, properties = next(numbers), []
            if token["bracket"] == "(":
                forks.append(last)
            elif not token["bracket"]:
                properties.append(self._property(token))
            elif forks:
                last = forks.pop()

    def _tokens_of(self, at: int) -> Iterator[re.Match[str]]:
        depth = 1
        while depth:
            token = self._tokens.match(self._text, at)
            if not token:
                raise _broken(self._text, at)
            at = token.end()
            if token["bracket"]:
                depth += 1 if token["bracket"] == "(" else -1
            yield token

    def _property(self, token: re.Match[str]) -> Property:
        values = self._values.findall(token["values"])
        if self._legacy:
            values = [value.encode("latin-1").decode(self._legacy, "replace") for value in values]
        return _short_key(token["key"]), values


def unescape(value: str) -> str:
    """A value as printable lines. A backslash before a line end joins the two lines."""
    joined = re.sub(r"\\\n|\\(.)", r"\1", "\n".join(split_lines(value)))
    return "\n".join(printable(line) for line in joined.split("\n")).strip()


def escape(text: str) -> str:
    lines = "\n".join(printable(line) for line in split_lines(text))
    return re.sub(r"[\\\]]", r"\\\g<0>", lines)


def _short_key(key: str) -> str:
    """Old files spell `AB` as `AddBlack`."""
    return key if key.isupper() else re.sub("[a-z]", "", key) or key.upper()


def _broken(text: str, at: int) -> InputError:
    rest = text[at:].lstrip("; \t\r\n")
    if ")" not in rest:
        return InputError("the SGF ends in the middle of a game: the file is cut short")
    line = len(split_lines(text[: len(text) - len(rest)]))
    return InputError(f"line {line}: expected an SGF property such as B[hh], not {excerpt(rest)}")
