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
VALUE = rf"\s*+\[((?:(?!{_HIDDEN_END})(?:{_PIECE}))*+)(?:\]|{_HIDDEN_END})"

_ONE_VALUE = re.compile(VALUE, re.DOTALL)
_UP_TO_A_BRACKET = re.compile(rf"(?:[^()\[]++|{VALUE})*+[()]", re.DOTALL)
# Semicolons count as blanks: for the moves, the order of the properties says all that nodes would.
_TOKEN = re.compile(
    rf"(?P<blank>[\s;]*+)(?:(?P<bracket>[()])|(?P<key>[A-Za-z0-9]++){VALUE}(?:{VALUE})*+)",
    re.DOTALL,
)


class Property(NamedTuple):
    key: str
    values: list[str]  # still escaped
    text: str  # as the file has it
    at: int = 0  # its place in the file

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
    brackets: tuple[str, str] | None = None  # if it began a variation, with the blanks before each

    def add(self, lead: str, *properties: Property) -> "SgfNode":
        """A new last child."""
        self.children.append(SgfNode(lead, list(properties), self))
        return self.children[-1]

    def values(self, key: str) -> list[str]:
        return [value for each in self.properties if each.key == key for value in each.values]

    def put(self, key: str, *values: str) -> None:
        """Replace that property where it stands. With no values, remove it."""
        before, keys = self.properties, [each.key for each in self.properties]
        self.properties = [each for each in before if each.key != key]
        if not values:
            return
        new, place = Property.of(key, *values), keys.index(key) if key in keys else len(keys)
        if key in keys:
            spelled = before[place].text.partition("[")[0]
            new = new._replace(text=spelled + new.text.removeprefix(key), at=before[place].at)
        elif before:
            new = new._replace(at=before[-1].at)
        self.properties.insert(place, new)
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
        waiting: list[SgfNode | str] = [self.brackets[1] if self.brackets else ")", self, "("]
        while waiting:
            if isinstance(node := waiting.pop(), str):
                parts.append(node)
                continue
            is_newly_opened = parts[-1].endswith("(") and not node.brackets
            parts.append(";" if is_newly_opened else node.lead or ";")
            properties = list(node.properties)
            while len(node.children) == 1 and not node.children[0].lead:
                node = node.children[0]
                properties += node.properties
            parts += [each.text for each in sorted(properties, key=lambda each: each.at)]
            for child in reversed(node.children):
                blank = child.lead.removesuffix(";") or "\n"
                usual = (f"{blank}(", ")") if node.children[1:] else ("", "")
                opening, closing = child.brackets or usual
                waiting += [closing, child, opening]
        return "".join(parts)


def first_game(text: str) -> int | None:
    """Where it starts, if there is one."""
    found = _TREE_START.search(text)
    return found.start(1) if found else None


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
    openings: list[tuple[str, int]] = []  # the bracket of each, and how many children came before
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
            openings.append((f"{blank}(", len(last.children)))
        elif token["bracket"]:
            last, (opening, earlier) = forks.pop(), openings.pop()
            if len(last.children) == earlier + 1:
                last.children[-1].brackets = opening, f"{blank})"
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
    return Property(_short_key(key), values, text[token.start("key") : at], token.start())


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
