"""Writes a record as SGF, by editing the text that it was read from.

Only what differs from that text is touched. A record that has no such text starts from a blank
game, so there is one writer.
"""

from string import ascii_lowercase

from azero import __version__
from azero.formats.decoding import Decoded
from azero.formats.labels import rule_label
from azero.formats.record import Record, Source, with_opening_stated
from azero.formats.sgf import SUFFIX, SgfGame
from azero.formats.sgf_kinds import GOMOKU
from azero.formats.sgf_moves import STONE_KEYS
from azero.formats.sgf_syntax import Property, SgfNode, escape
from azero.formats.sgf_variations import REVIEW_KEY, read_variations
from azero.formats.variations import MISSED_WIN, VERDICT, Node
from azero.games.game import Moves
from azero.games.gomoku.game import Gomoku
from azero.games.gomoku.rules import FIVE
from azero.games.points import PASS
from azero.support.text import printable

_RESULTS = {"black": "B+", "white": "W+", "draw": "0"}
# SGF takes the first variation for the game. So where the game ends, and a line that was only
# studied goes on, a node without a move is put first.
_END_OF_GAME = Property.of("N", "End of the game")


def format_sgf(record: Record) -> str:
    source = record.source
    if source is None or source.suffix != SUFFIX:
        source, record = _blank_game(record), with_opening_stated(record)
    editor = _Editor(source, record)
    before = str(editor.root)
    editor.edit()
    after = str(editor.root)
    return source.text if after == before else after


def _blank_game(record: Record) -> Source:
    game = record.game
    size = str(game.width) if game.width == game.height else f"{game.width}:{game.height}"
    text = f"(;FF[4]GM[{game.notation.records.sgf_number}]CA[UTF-8]AP[azero:{__version__}]"
    text += f"SZ[{size}]"
    if isinstance(game, Gomoku) and (record.rule_known or game.connect != FIVE):
        text += f"RU[{rule_label(game, record.rule_known)}]"
    return Source(Decoded(f"{text})"), SUFFIX, 0, len(text) + 1)


class _Editor:
    def __init__(self, source: Source, new: Record) -> None:
        game = SgfGame(source)
        self._old, self._new = game.record(), new
        self.root, places = game.nodes()
        self._may_be_go = game.header.may_be_go
        self._old_tree = dict(read_variations(places, self._old.game, self._old.moves).walk())
        self._new_tree = dict(new.tree().walk())
        self._anchors, self._old_end = places.anchors, self.root.first_line()[-1]
        self._nodes: dict[Moves, list[SgfNode]] = {}  # all that stand for a position
        for node, moves in places.positions.items():
            self._nodes.setdefault(moves, []).append(node)

    def edit(self) -> None:
        self._edit_header()
        self._delete_lines()
        for moves, new in self._new_tree.items():
            old = self._old_tree.get(moves)
            if old is None:
                self._anchor(moves)
            if new.notes != (old or Node()).notes:
                self._edit_notes(moves, old or Node(), new)
        unchanged = self._new.moves == self._old.moves
        self._make_main_line(self._old_end if unchanged else self._anchor(self._new.moves))

    def _edit_header(self) -> None:
        old, new, changes = self._old, self._new, dict[str, str]()
        has_new_rule = new.rule_known and (new.game != old.game or not old.rule_known)
        if has_new_rule and isinstance(new.game, Gomoku):
            changes["RU"] = rule_label(new.game)
        if self._may_be_go and new.moves != old.moves:  # Only the old moves showed that it is not.
            changes["GM"] = GOMOKU
        if new.black != old.black:  # A rank and a team belong to the name.
            changes |= {"PB": printable(new.black), "BR": "", "BT": ""}
        if new.white != old.white:
            changes |= {"PW": printable(new.white), "WR": "", "WT": ""}
        if new.result != old.result:
            changes["RE"] = _RESULTS.get(new.result or "", "")
        for key, text in changes.items():
            node = next((each for each in self.root.first_line() if each.values(key)), self.root)
            node.put(key, *([escape(text)] if text else []))

    def _delete_lines(self) -> None:
        gone = [node for m in self._nodes.keys() - self._new_tree.keys() for node in self._nodes[m]]
        is_marker = [each.text for each in self._old_end.properties] == [_END_OF_GAME.text]
        if self._new.moves != self._old.moves and is_marker:
            gone.append(self._old_end)
        for node in gone:
            if node.parent and node in node.parent.children:
                node.parent.children.remove(node)

    def _anchor(self, moves: Moves) -> SgfNode:
        """The node for that position. One that is missing is added, as a last variation."""
        known = next(ply for ply in range(len(moves), -1, -1) if moves[:ply] in self._anchors)
        node = self._anchors[moves[:known]]
        for ply in range(known, len(moves)):
            node = node.add("\n;" if ply == 0 else ";", *self._move(ply, moves[ply]))
            self._anchors[moves[: ply + 1]] = node
            self._nodes.setdefault(moves[: ply + 1], []).append(node)
        return node

    def _move(self, ply: int, move: int) -> list[Property]:
        game, colour = self._new.game, "BW"[ply % 2]
        if move == PASS:  # Gomoku has no passes, so the turn is handed over in so many words.
            return [Property.of(colour, ""), Property.of("PL", "WB"[ply % 2])]
        if move == game.notation.pass_move:
            return [Property.of(colour, "")]
        y, x = divmod(move, game.width)
        return [Property.of(colour, ascii_lowercase[x] + ascii_lowercase[y])]

    def _edit_notes(self, moves: Moves, old: Node, new: Node) -> None:
        first = self._nodes[moves][0] if moves in self._nodes else self._anchor(moves)
        nodes = self._nodes[moves]
        kept = new.comment == old.comment
        for node in nodes:
            # The comment's own text is kept, since reading it has tidied its blanks.
            comments = [VERDICT.sub("", text) for text in node.values("C")] if kept else []
            if comments != node.values("C"):
                node.put("C", *filter(None, comments))
            if "BM" in node.values(REVIEW_KEY)[1:] or new.bad != old.bad:
                node.put("BM")
            node.put(REVIEW_KEY)
        if new.bad and new.bad != old.bad:
            first.put("BM", str(new.bad))
        added = [] if kept else [escape(new.comment)]
        if new.review:
            added.append(escape(new.review.verdict))
            better = self._new.game.notation.format(new.review.better)
            if new.bad:
                first.put(REVIEW_KEY, better)
            else:
                first.put("BM", "2" if new.review.mark == MISSED_WIN else "1")
                first.put(REVIEW_KEY, better, "BM")
        if any(added):
            first.put("C", "\n\n".join(filter(None, [*first.values("C"), *added])))

    def _make_main_line(self, end: SgfNode) -> None:
        later = [each.key for node in end.first_line()[1:] for each in node.properties]
        if set(later) & set(STONE_KEYS):
            end = end.add(";", _END_OF_GAME)
        node = end
        while node.parent:
            node.parent.children.remove(node)
            node.parent.children.insert(0, node)
            node = node.parent
