"""SGF's brackets and escapes. What the properties mean is in `sgf.py`.

The Go libraries reject what gomoku tools write: keys such as `5A`, or a whole game in one node.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from azero.support.errors import InputError
from azero.support.text import excerpt, printable_lines, split_lines

MAX_DEPTH = 1000  # twice the longest game, with a variation at every move

# A hundred brackets count too, to be refused as too deep. The look-behind reads each run only once.
_TREE_START = re.compile(r"(?<![\s(])\s*+(\()(?:[\s(]*+;|(?:\s*+\(){100})")

# A value ends at the first `]` that has no backslash. But files mix encodings, and Chinese and
# Japanese ones use those two bytes inside characters. So after a character outside ASCII, the
# bracket may be false, falsely escaped or missing, and what follows decides where the value ends.
_DOUBTFUL = r"(?<=[^\x00-\x7f])"
_MAY_BE_SGF = r"[\s;(]*+(?:[A-Za-z0-9]*+\s*+\[|\)|\Z)"
_NEXT_PROPERTY = r"[\s;()]*+[A-Z]{1,2}\[(?![^\\\[\]]*+(?<=[\x00-\x7f])\\\])"
_END_OF_GAME = r"[\s;)]*\)\s*+(?:\Z|\(\s*+;)"
_HIDDEN_END = rf"{_DOUBTFUL}(?:\\\])?(?={_NEXT_PROPERTY}|{_END_OF_GAME})"
_PIECE = rf"[\x00-\x5b\x5e-\x7f]++|[^\x00-\x7f]|\\.|{_DOUBTFUL}\](?!{_MAY_BE_SGF})"
_VALUE = rf"\s*+\[((?:(?!{_HIDDEN_END})(?:{_PIECE}))*+)(?:\]|{_HIDDEN_END})"

_ONE_VALUE = re.compile(_VALUE, re.DOTALL)
_UP_TO_A_BRACKET = re.compile(rf"(?:[^()\[]++|{_VALUE})*+[()]", re.DOTALL)
# Semicolons count as blanks: for the moves, the order of the properties says all that nodes would.
_TOKEN = re.compile(
    rf"(?P<blank>[\s;]*+)(?:(?P<bracket>[()])|(?P<key>[A-Za-z0-9]++){_VALUE}(?:{_VALUE})*+)",
    re.DOTALL,
)


class Property(NamedTuple):
    key: str
    values: list[str]  # still escaped
    text: str  # as the file has it

    @classmethod
    def of(cls, key: str, *values: str) -> "Property":
        return cls(key, list(values), key + "".join(f"[{value}]" for value in values))


@dataclass(eq=False)
class SgfNode:
    """It keeps the file's own text, so that writing it again changes nothing."""

    lead: str = ";"  # its semicolon and the blanks before that. Empty if it shares its parent's
    properties: list[Property] = field(default_factory=list)
    parent: "SgfNode | None" = field(default=None, repr=False)
    children: list["SgfNode"] = field(default_factory=list, repr=False)

    def add(self, lead: str, *properties: Property) -> "SgfNode":
        """A new last child."""
        self.children.append(SgfNode(lead, list(properties), self))
        return self.children[-1]

    def values(self, key: str) -> list[str]:
        return [value for each in self.properties if each.key == key for value in each.values]

    def put(self, key: str, *values: str) -> None:
        """Replace that property where it stands. With no values, remove it."""
        keys = [each.key for each in self.properties]
        self.properties = [each for each in self.properties if each.key != key]
        if values:
            place = keys.index(key) if key in keys else len(keys)
            self.properties.insert(place, Property.of(key, *values))
            self.lead = self.lead or ";"

    def walk(self) -> Iterator["SgfNode"]:
        """This node and all below it, in the file's order."""
        waiting = [self]
        while waiting:
            yield (node := waiting.pop())
            waiting += reversed(node.children)

    def first_line(self) -> list["SgfNode"]:
        """This node, its first child, and so on."""
        line = [self]
        while line[-1].children:
            line.append(line[-1].children[0])
        return line

    def __str__(self) -> str:
        """The game that has this node as its root."""
        parts: list[str] = []
        waiting: list[SgfNode | str] = [")", self, "("]
        while waiting:
            if isinstance(node := waiting.pop(), str):
                parts.append(node)
                continue
            opens = parts[-1].endswith("(")
            parts += [";" if opens else node.lead, *(each.text for each in node.properties)]
            if len(node.children) == 1:
                waiting += node.children
            else:
                waiting += [part for each in reversed(node.children) for part in (")", each, "\n(")]
        return "".join(parts)


def looks_like_sgf(text: str) -> bool:
    return bool(_TREE_START.search(text))


def game_spans(text: str) -> Iterator[tuple[int, int]]:
    """Where each game begins and ends. Text around the games is ignored."""
    at = 0
    while found := _TREE_START.search(text, at):
        at, depth = found.end(1), 1
        while depth and (part := _UP_TO_A_BRACKET.match(text, at)):
            at = part.end()
            depth += 1 if text[at - 1] == "(" else -1
            if depth > MAX_DEPTH:
                raise InputError(
                    f"variations nest deeper than the limit of {MAX_DEPTH:,}: "
                    "save the main line alone"
                )
        at = len(text) if depth else at  # If it is cut short, reading it will say so.
        yield found.start(1), at


def main_line(text: str, start: int) -> list[Property]:
    """The properties along the first variation of the game that starts there, in order."""
    properties, on_main_line = [], True
    for token in _tokens(text, start):
        if token["bracket"] == ")":
            on_main_line = False
        elif on_main_line and not token["bracket"]:
            properties.append(_property(token))
    return properties


def read_nodes(text: str, start: int, most: int) -> SgfNode | None:
    """The root of the game that starts there, or None if it has more than `most` nodes."""
    last = above_root = SgfNode()
    forks: list[SgfNode] = []  # the node before each variation that is open
    for token in _tokens(text, start):
        *leads, blank = token["blank"].split(";")
        if token["key"] and not leads and last is forks[-1]:  # a variation without a semicolon
            leads = [""]
        if (most := most - len(leads)) < 0:
            return None
        for lead in leads:
            last = last.add(f"{lead};")
        if token["bracket"] == "(":
            forks.append(last)
        elif token["bracket"]:
            last = forks.pop()
        else:
            found = _property(token)
            last.properties.append(found._replace(text=blank + found.text))
    root = above_root.children[0] if len(above_root.children) == 1 else above_root
    root.parent = None
    return root


def _tokens(text: str, at: int) -> Iterator[re.Match[str]]:
    """From a game's opening bracket to its closing one."""
    depth = 0
    while token := _TOKEN.match(text, at):
        yield token
        at = token.end()
        if token["bracket"]:
            depth += 1 if token["bracket"] == "(" else -1
            if not depth:
                return
    rest = text[at:].lstrip("; \t\r\n")
    if ")" not in rest:
        raise InputError("the SGF ends in the middle of a game: the file is cut short")
    line = len(split_lines(text[: len(text) - len(rest)]))
    raise InputError(f"line {line}: expected an SGF property such as B[hh], not {excerpt(rest)}")


def _property(token: re.Match[str]) -> Property:
    text, (_, _, key, first, later) = token.string, token.groups()
    values, at = [first], token.end()
    if later is not None:  # A pattern keeps only the last match of a group that repeats.
        values, at = [], token.end("key")
        while at < token.end() and (value := _ONE_VALUE.match(text, at)):
            values.append(value[1])
            at = value.end()
    return Property(_short_key(key), values, text[token.start("key") : at])


def unescape(value: str) -> str:
    """A value as printable lines. A backslash before a line end joins the two lines."""
    return printable_lines(re.sub(r"\\\n|\\(.)", r"\1", "\n".join(split_lines(value))))


def escape(text: str) -> str:
    """SGF lets any character be escaped. Outside ASCII, nothing may look like a `_HIDDEN_END`."""
    special = r"[\\\]]" if text.isascii() else r"[\\\[\];]"
    return re.sub(special, r"\\\g<0>", printable_lines(text))


def _short_key(key: str) -> str:
    """Old files spell `AB` as `AddBlack`."""
    return key if key.isupper() else re.sub("[a-z]", "", key) or key.upper()
