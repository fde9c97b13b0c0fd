"""SGF's tree of nodes, to and from a game's variations."""

from copy import copy
from string import ascii_lowercase

from azero.errors import InputError
from azero.formats.sgf_moves import Line
from azero.formats.sgf_syntax import SgfNode, escape, unescape
from azero.formats.variations import Node
from azero.games.game import Moves
from azero.games.gomoku.rules import PASS, Gomoku


def read_variations(nodes: list[SgfNode], game: Gomoku, main: Moves) -> tuple[Node, list[str]]:
    """The root, and a warning for each variation that had to be cut short."""
    root, warnings = Node(), []
    root.reach(main)
    parents = {node.parent for node in nodes}
    # After each SGF node: its line, unless that was cut short, and comments that await a position.
    states: dict[int | None, tuple[Line | None, list[str]]] = {None: (Line(game), [])}
    for number, (parent, properties) in enumerate(nodes):
        line, comments = states[parent]
        states[number] = None, []
        if line is None:
            continue
        line = copy(line)
        try:
            problem = line.take(properties)
        except InputError as error:
            problem = str(error)
        if problem:
            if tuple(line.moves) != main:  # The main line's own warning has been given.
                warnings.append(f"in a variation, {problem}: dropped, with any moves after it")
            continue
        comments = comments + [unescape(values[0]) for key, values in properties if key == "C"]
        if number not in parents:
            line.place_setup()
        if line.setting_up and line.moves:
            states[number] = line, comments
            continue
        states[number], node = (line, []), root.reach(line.moves)
        node.bad |= any(key == "BM" for key, _ in properties)
        for comment in comments:
            node.remark(comment)
    return root, warnings


def format_variations(root: Node, width: int) -> str:
    """What follows the root's own properties. Moves before a pass are written as a setup."""

    def point(cell: int | None) -> str:
        if cell is None or cell == PASS:
            return "[]"
        return f"[{ascii_lowercase[cell % width]}{ascii_lowercase[cell // width]}]"

    set_up, setup = _set_up_moves(root), ""
    for colour, key in enumerate(("AB", "AW")):
        if points := "".join(point(cell) for cell in set_up[colour::2] if cell != PASS):
            setup += key + points
    parts = [f"{setup}PL[{'BW'[len(set_up) % 2]}]\n" if set_up else "\n"]
    start = root.reach(set_up)
    plies = {start: len(set_up)}
    open_at: list[int] = []  # the plies at which the open variations began
    for parent, node in start.descendants():
        ply = plies[parent]
        plies[node] = ply + 1
        while open_at and open_at[-1] >= ply:
            parts.append(")")
            open_at.pop()
        if len(parent.children) > 1:
            parts.append("\n(")
            open_at.append(ply)
        parts.append(f";{'BW'[ply % 2]}{point(node.move)}")
        parts += ["BM[1]" if node.bad else "", f"C[{escape(node.comment)}]" if node.comment else ""]
    return "".join(parts) + ")" * len(open_at)


def _set_up_moves(root: Node) -> Moves:
    """Up to the last pass that comes before any variation or comment."""
    node, moves, count = root, [], 0
    while len(node.children) == 1:
        ((move, node),) = node.children.items()
        if node.comment or node.bad:
            break
        moves.append(move)
        if move == PASS:
            count = len(moves)
    return tuple(moves[:count])
