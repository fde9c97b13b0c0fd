"""Finds the position that each node of an SGF game stands for, and what is said of it."""

import contextlib
from typing import NamedTuple

from azero.formats.record import Flaw
from azero.formats.sgf_moves import STONE_KEYS, AnyLine, stopped_at
from azero.formats.sgf_syntax import Property, SgfNode, unescape
from azero.formats.variations import VERDICT, Node, Review, add_comments
from azero.games.game import Game, Moves
from azero.support.errors import InputError

# azero's own property, on a move that it has marked. Its values are the better line, and then
# `BM` if the review added that property too.
REVIEW_KEY = "XR"


class Places(NamedTuple):
    """A node that breaks the rules is in neither, nor is any node below it."""

    positions: dict[SgfNode, Moves]
    anchors: dict[Moves, SgfNode]  # The first node from which a line could go on from there.
    flaws: list[Flaw]


def separate_moves(root: SgfNode) -> None:
    """Give the root no stones, and any other node at most one move. The text stays one node."""
    stones = [each for each in root.properties if each.key in (*STONE_KEYS, "PL")]
    if stones:
        root.properties = [each for each in root.properties if each.key not in (*STONE_KEYS, "PL")]
        _insert_below(root, stones)
    for node in root.walk():
        moves = [place for place, each in enumerate(node.properties) if each.key in ("B", "W")]
        if moves[1:]:
            _insert_below(node, node.properties[moves[1] :])
            del node.properties[moves[1] :]


def _insert_below(node: SgfNode, properties: list[Property]) -> None:
    children, node.children = node.children, []
    inserted = node.add("", *properties)
    inserted.children = children
    for child in children:
        child.parent = inserted


def find_places(root: SgfNode, start: AnyLine) -> Places:
    """The order of a setup's stones depends on who moves next, so its nodes wait for that move."""
    places, main = Places({}, {}, []), set(root.first_line())
    states: dict[SgfNode | None, tuple[AnyLine, list[SgfNode]]] = {None: (start, [])}

    def settle(nodes: list[SgfNode], moves: Moves) -> None:
        for each in nodes:
            places.positions.setdefault(each, moves)
        places.anchors.setdefault(moves, nodes[-1])

    for node in root.walk():
        if node.parent not in states:
            continue
        line, waiting = states[node.parent]
        line = line.branch()
        try:
            line.take(node.properties)
        except InputError as error:
            if node not in main:  # The main line has its own warning.
                places.flaws.append(stopped_at(error, "in a variation, "))
            continue
        if not node.children:
            line.place_setup()
        if line.setting_up:
            states[node] = line, [*waiting, node]
            continue
        if waiting and {each.key for each in node.properties} & set(STONE_KEYS) in ({"B"}, {"W"}):
            settle(waiting, tuple(line.moves[:-1]))
        settle([*waiting, node], tuple(line.moves))
        states[node] = line, []
    return places


def read_variations(places: Places, game: Game, main: Moves) -> Node:
    root, comments = Node(), []
    root.reach(main)
    for node, moves in places.positions.items():
        position, review = root.reach(moves), node.values(REVIEW_KEY)
        for comment in map(unescape, node.values("C")):
            if moves and (verdict := VERDICT.search(comment)):
                position.review = Review(verdict[0].strip(), _better_line(game, review))
                comment = VERDICT.sub("", comment).strip()
            comments.append((position, comment))
        if (degrees := node.values("BM")) and not (position.review and "BM" in review[1:]):
            position.bad = 2 if degrees[0].strip() == "2" else 1
    add_comments(comments)
    return root


def _better_line(game: Game, review: list[str]) -> Moves:
    with contextlib.suppress(InputError):
        return tuple(game.notation.parse(review[0] if review else ""))
    return ()
