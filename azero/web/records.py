"""The routes that load and save a game, with its variations.

The page keeps the file that it loaded, and sends it back with the game. Saving edits that file, so
its other games and whatever the page does not know come back as they were.
"""

import base64
from dataclasses import replace
from typing import Literal

from flask import Flask, Response, request

from azero.formats.reading import RecordFile
from azero.formats.recognising import USUAL_GAME, Expected
from azero.formats.record import Record
from azero.formats.variations import MAX_MOVES, Node, Review
from azero.formats.writing import edit_file, format_records
from azero.games.game import Game, Moves
from azero.games.position import Position
from azero.study.steps import step_from
from azero.support.errors import InputError
from azero.support.validation import Checked
from azero.web.pictures import Json
from azero.web.requests import Games, PositionRequest, read_json, read_line

MAX_SAVED_BYTES = 8 * 2**20
_MOST_SKIPPED = 100  # damaged games at the start of a file


class _ReviewJson(Checked):
    verdict: str
    better: list[str]


class _NodeJson(Checked):
    parent: int  # 0 is the root, and n is the nth of the list
    move: str
    comment: str = ""
    bad: Literal[0, 1, 2] = 0
    review: _ReviewJson | None = None


class _SaveRequest(PositionRequest):
    """`position` is the game that was played or loaded."""

    suffix: str
    black: str = ""
    white: str = ""
    result: Literal["black", "white", "draw"] | None = None
    comment: str = ""
    nodes: list[_NodeJson] = []  # noqa: RUF012 - pydantic copies it
    pick: int = 1  # the game's place in the file that comes with the request


def add_record_routes(app: Flask, games: Games) -> None:
    @app.post("/api/load")
    def load() -> Json:
        """The game to `pick`, or else the first that can be read."""
        query = request.args
        at_hand = games.find(query.get("game", USUAL_GAME.name), query.get("rule") or None)
        expected = Expected(at_hand, False, query.get("from_bottom") == "true", games.first)
        file = RecordFile(request.get_data(), query.get("name", ""), expected)
        skipped: list[str] = []
        for number in file.numbers(query.get("pick", type=int))[:_MOST_SKIPPED]:
            try:
                record = file.read(number).whole()
            except InputError as error:
                skipped.append(str(error))
                continue
            warnings = (*skipped, *record.warnings)
            return _record_json(record) | {"warnings": warnings, "pick": number, "count": len(file)}
        raise InputError(skipped[0])

    @app.post("/api/save")
    def save() -> Response:
        """It takes two files: the `game` as JSON, and the `source` that it was loaded from."""
        body = read_json(_SaveRequest, request.files["game"].read(MAX_SAVED_BYTES))
        game = games.find(body.game, body.rule)
        moves = tuple(game.notation.parse(body.position))
        record = Record(game, moves, body.black, body.white, body.result, body.comment)
        tree = _read_nodes(body.nodes, game, body.comment)
        record = replace(record, rule_known=body.rule_known, variations=tree)
        source, is_unchanged = None, False
        if "source" in request.files:
            file = RecordFile(request.files["source"].read(), "", Expected(game, insisted=True))
            loaded = file.read(file.numbers(body.pick)[0])
            source, is_unchanged = loaded.source, loaded.moves == moves
        if not (record.result or is_unchanged):
            record = replace(record, result=games.position(body).winner)
        if source and source.suffix == body.suffix:
            data = edit_file(source.file, [replace(record, source=source)], body.suffix)
        else:
            data = format_records([record], body.suffix)
        return Response(data, mimetype="application/octet-stream")


def _read_nodes(listed: list[_NodeJson], game: Game, comment: str) -> Node:
    if len(listed) > MAX_MOVES:
        raise InputError(f"a game can be saved with up to {MAX_MOVES:,} moves: delete some lines")
    nodes: list[tuple[Moves, Node]] = [((), Node(comment=comment))]
    for each in listed:
        if not 0 <= each.parent < len(nodes):
            raise InputError("a move must come after its parent")
        before, parent = nodes[each.parent]
        played = read_line(game, before, [each.move])
        nodes.append((before + played, node := parent.reach(played)))
        node.comment, node.bad = each.comment, each.bad
        if each.review:
            node.review = Review(each.review.verdict, read_line(game, before, each.review.better))
    return nodes[0][1]


def _nodes_json(root: Node, game: Game) -> list[Json]:
    numbers: dict[Moves, int] = {}
    listed = []
    for moves, node in root.walk():
        numbers[moves] = len(numbers)
        if moves:
            before = Position(game, moves[:-1])
            step = step_from(before, moves[-1])
            place = {"parent": numbers[before.moves], "move": step.name, "chance": step.chance}
            review = node.review and {
                "mark": node.review.mark,
                "verdict": node.review.verdict,
                "better": before.notation.line(node.review.better),
            }
            listed.append(place | {"comment": node.comment, "bad": node.bad, "review": review})
    return listed


def _record_json(record: Record) -> Json:
    game, root, source = record.game, record.tree(), record.source
    facts = ("black", "white", "result", "rule_known", "set_up")
    return {name: getattr(record, name) for name in facts} | {
        "game": game.name,
        "rule": game.rule,
        "moves": game.notation.line(record.moves),
        "comment": root.comment,
        "summary": "" if record.comment in root.comment else record.comment,  # such as SGF's GC
        "nodes": _nodes_json(root, game),
        "suffix": source and source.suffix,
        # The game's own part of the file, for when the browser no longer has the whole.
        "source": source and base64.b64encode(source.text.encode(source.file.encoding)).decode(),
    }
