"""The routes that load and save a game, with its variations."""

from dataclasses import replace
from typing import Literal

from flask import Flask, Response, request

from azero.errors import InputError
from azero.formats.move_lists import parse_move_lists
from azero.formats.reading import USUAL_GAME, RecordFile, picked
from azero.formats.record import Record
from azero.formats.variations import MAX_MOVES, Node
from azero.formats.writing import format_records, record_of
from azero.games.game import Game
from azero.games.gomoku.rules import Gomoku
from azero.games.position import Position
from azero.ui.positions import replay
from azero.ui.web.pictures import Json
from azero.ui.web.requests import Games, PositionRequest, read_body
from azero.validation import Checked

MAX_SAVED_BYTES = 8 * 2**20
_GOMOKU_SUFFIXES = (".sgf", ".psq", ".rec", ".rif")


class _NodeJson(Checked):
    parent: int  # 0 is the root, and n is the nth of the list
    move: str
    comment: str = ""
    bad: bool = False


class _SaveRequest(PositionRequest):
    """`position` is the end of the main line."""

    suffix: str
    black: str = ""
    white: str = ""
    result: Literal["black", "white", "draw"] | None = None
    comment: str = ""
    stated_rule: str = ""
    nodes: list[_NodeJson] = []  # noqa: RUF012 - pydantic copies it


def add_record_routes(app: Flask, games: Games) -> None:
    @app.post("/api/load")
    def load() -> Json:
        """Every game of a file, or the one to `pick`. A list of moves is of the page's own game."""
        query, data = request.args, request.get_data()
        name, pick = query.get("name", ""), query.get("pick", type=int)
        game = games.find(query.get("game", USUAL_GAME.name), query.get("rule") or None)
        if not isinstance(game, Gomoku) and not name.lower().endswith(_GOMOKU_SUFFIXES):
            ends = parse_move_lists(data, game)
            records = [_position_json(ends[number - 1]) for number in picked(len(ends), pick)]
            return {"records": records, "count": len(ends)}
        listed = game if isinstance(game, Gomoku) else USUAL_GAME
        file = RecordFile(data, name, listed.with_rows(query.get("from_bottom") == "true"))
        records = [_record_json(file.read(number).whole()) for number in file.numbers(pick)]
        return {"records": records, "count": len(file)}

    @app.post("/api/save")
    def save() -> Response:
        body = read_body(_SaveRequest, MAX_SAVED_BYTES)
        end = games.position(body)
        names = {"black": body.black, "white": body.white, "comment": body.comment}
        record = record_of(end, **names, result=body.result or end.winner)
        if isinstance(record, Record):
            tree = _read_nodes(body.nodes, end.game) if body.nodes else None
            rule = {"rule_known": body.rule_known, "stated_rule": body.stated_rule}
            record = replace(record, variations=tree, **rule)  # type: ignore[arg-type]
        return Response(format_records([record], body.suffix), mimetype="application/octet-stream")


def _read_nodes(listed: list[_NodeJson], game: Game) -> Node:
    if len(listed) > MAX_MOVES:
        raise InputError(f"a game can be saved with up to {MAX_MOVES:,} moves: delete some lines")
    nodes = [Node()]
    for each in listed:
        if not 0 <= each.parent < len(nodes):
            raise InputError("a move must come after its parent")
        nodes.append(node := nodes[each.parent].reach([game.read_move(each.move)]))
        node.comment, node.bad = each.comment, each.bad
    return nodes[0]


def _nodes_json(root: Node, game: Game) -> list[Json]:
    numbers, listed = {root: 0}, []
    for parent, node in root.descendants():
        assert node.move is not None
        numbers[node] = len(numbers)
        said = {"comment": node.comment, "bad": node.bad}
        listed.append({"parent": numbers[parent], "move": game.move_name(node.move), **said})
    return listed


def _position_json(position: Position) -> Json:
    game, root = position.game, Node()
    root.reach(position.moves)
    return {
        "game": game.name,
        "rule": game.rule,
        "position": str(position),
        "nodes": _nodes_json(root, game),
        **dict.fromkeys(("black", "white", "comment", "stated_rule"), ""),
        "result": None,
        "warnings": (),
        "rule_known": True,
    }


def _record_json(record: Record) -> Json:
    facts = ("black", "white", "comment", "stated_rule", "result", "warnings", "rule_known")
    return (
        _position_json(replay(record, record.game))
        | {name: getattr(record, name) for name in facts}
        | {"nodes": _nodes_json(record.tree(), record.game)}
    )
