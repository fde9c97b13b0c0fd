"""The file that `azero export` writes: a net for use outside azero, which also plays inside it."""

import json
from pathlib import Path
from typing import Any

import onnx
from google.protobuf.message import DecodeError
from onnx import TensorProto, helper, numpy_helper

from azero.games.facts import read_outline
from azero.nets.checkpoint import Checkpoint
from azero.nets.onnx.checking import is_inside
from azero.nets.onnx.graphs import OPSET, bare_model, board_of, constant_node
from azero.nets.shape import USERS_KIND, Shape
from azero.store.migration import migrate_facts
from azero.store.tensorfile import MAX_BYTES
from azero.support.errors import InputError
from azero.support.text import printable
from azero.support.validation import Checked


class _Facts(Checked):
    game: dict[str, Any]


def to_onnx_file(
    model: onnx.ModelProto, net: Checkpoint, description: str, is_tuned: bool = False
) -> bytes:
    """`model` is the export of `net`. If that `is_tuned`, the file plays with the same search."""
    model.producer_name, model.doc_string = "azero", description
    facts = {"game": json.dumps(net.game.facts()), "command": printable(net.command)}
    helper.set_model_props(model, facts | ({"search": "tuned"} if is_tuned else {}))
    return bytes(model.SerializeToString())


def read_onnx_file(path: Path) -> Checkpoint:
    """It plays as a user's net does without its file: by its graph, which is not yet checked."""
    try:
        if not path.is_file() or path.stat().st_size > MAX_BYTES:
            raise InputError("it is not an ordinary file of at most 2 GB")
        return _as_checkpoint(onnx.load_from_string(path.read_bytes()))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except InputError as error:
        problem = printable(str(error))[:200]
    except (DecodeError, IndexError, KeyError, RecursionError, TypeError, ValueError):
        problem = "it is damaged, or is not ONNX"
    raise InputError(f"{path} is not a net from `azero export`: {problem}")


def _as_checkpoint(model: onnx.ModelProto) -> Checkpoint:
    properties = {entry.key: str(entry.value) for entry in model.metadata_props}
    if "game" not in properties:
        raise InputError("its metadata names no game")
    facts = migrate_facts({"game": json.loads(properties["game"])})
    game = read_outline(_Facts.read(facts).game)
    if [(opset.domain, opset.version) for opset in model.opset_import] != [("", OPSET)]:
        raise InputError(f"its opset is not {OPSET}")
    planes = model.graph.input[0].type.tensor_type.shape.dim[3].dim_value
    if planes not in (game.planes(False), game.planes(True)):
        raise InputError(
            f"its input has neither {game.planes(False)} planes nor {game.planes(True)}"
        )
    if not all(map(is_inside, model.graph.initializer)):
        raise InputError("its weights are in another file")
    weights, constants = {}, []
    for tensor in model.graph.initializer:
        if tensor.data_type == TensorProto.FLOAT:
            weights[tensor.name] = numpy_helper.to_array(tensor)
        else:
            constants.append(constant_node(tensor))
    graph = bare_model([*constants, *model.graph.node], planes, board_of(model))
    shape = Shape(1, 1, planes != game.planes(False), USERS_KIND)  # its own sizes are unknown
    command, is_tuned = properties.get("command", ""), properties.get("search") == "tuned"
    return Checkpoint(
        game,
        shape,
        weights,
        graph.SerializeToString(),
        command=command,
        is_export=True,
        tuned_search=is_tuned,
    )
