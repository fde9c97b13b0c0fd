"""Picks a net's kind by its name, and opens the net: from a file, in torch, or for a search."""

import functools
import importlib
from pathlib import Path
from typing import TYPE_CHECKING

from azero.games.catalog import playable
from azero.games.game import Game, Outline
from azero.nets.checkpoint import ONNX_SUFFIX, Checkpoint, read_checkpoint
from azero.nets.kind import Kind
from azero.nets.shape import USERS_KIND, Shape
from azero.search.batched import BatchedEvaluator
from azero.search.evaluator import Evaluator
from azero.store.tensorfile import DamagedFile
from azero.support.errors import InputError
from azero.support.user_code import UserCode, is_python_file

if TYPE_CHECKING:
    from azero.nets.module import Net

USUAL_KIND = "resnet"  # It plays any game.
KINDS = sorted(path.parent.name for path in Path(__file__).parent.glob("*/kind.py"))
_GPU_BATCH = 128  # the most leaves that one search queues


def kind_named(name: str) -> Kind:
    """The name may come from anyone's file, so only those in `KINDS` cause an import."""
    if name not in KINDS:
        raise InputError(f"unknown net {name[:40]!r}: use {' or '.join(built_in_kinds())}")
    return importlib.import_module(f"azero.nets.{name}.kind").KIND


def built_in_kinds() -> list[str]:
    """Those that `net=` can name."""
    return [name for name in KINDS if name != USERS_KIND]


def kind_name(setting: str) -> str:
    """The setting `net.kind` is the name of a kind, or the path of a user's Python file."""
    return USERS_KIND if is_python_file(setting) else setting


def load_checkpoint(path: Path) -> Checkpoint:
    """The file may be anyone's, so all of it is checked. Whatever takes the result can trust it."""
    if path.suffix.lower() == ONNX_SUFFIX:
        from azero.nets.onnx.export_file import read_onnx_file

        checkpoint = read_onnx_file(path)
    else:
        checkpoint = read_checkpoint(path)
    try:
        kind_named(checkpoint.shape.kind).check(checkpoint)
    except InputError as error:
        raise DamagedFile(f"{path} cannot be played: {error}; use another checkpoint") from None
    return checkpoint


def plays_tuned(checkpoint: Checkpoint) -> bool:
    """Whether it gets the line net's search by default."""
    return checkpoint.tuned_search or kind_named(checkpoint.shape.kind).runs_in_search


def input_planes(shape: Shape, game: Outline) -> int:
    """How many planes the learner has to give the net."""
    return game.planes(shape.threat_planes and kind_named(shape.kind).reads_threat_planes(game))


@functools.cache
def graph_of(shape: Shape, game: Outline, code: UserCode | None = None) -> bytes:
    """See `Kind.graph`. All nets of a run share it."""
    return kind_named(shape.kind).graph(shape, game, code)


def new_net(
    shape: Shape, game: Outline, seed: int, device: str = "cpu", code: UserCode | None = None
) -> "Net":
    from azero.nets.module import seeded

    with seeded(seed):
        return kind_named(shape.kind).module(shape, game, code).on(device)


def torch_net(checkpoint: Checkpoint, device: str = "cpu", code: UserCode | None = None) -> "Net":
    """With the checkpoint's weights, and ready to play."""
    net = new_net(checkpoint.shape, checkpoint.game, 0, device, code or checkpoint.code)
    net.set_weights(checkpoint.weights)
    return net.eval()


def open_evaluator(
    checkpoint: Checkpoint,
    device: str = "cpu",
    int8: bool = True,
    threads: int = 1,
    game: Game | None = None,
) -> Evaluator:
    """For `game`, or else the net's own. On a CPU it never imports torch."""
    game, kind = game or playable(checkpoint.game), kind_named(checkpoint.shape.kind)
    has_module = checkpoint.code is not None or not checkpoint.shape.from_file
    if device == "cuda" or (device == "auto" and has_module and not kind.runs_in_search):
        from azero.nets.cuda import TorchNet, choose_device

        if choose_device(device) == "cuda" and not kind.runs_in_search:
            if not has_module:
                raise InputError(
                    "this net is only an ONNX graph, which plays on a CPU: use device=cpu"
                )
            net = TorchNet(torch_net(checkpoint, "cuda"), "cuda")
            return BatchedEvaluator(game, net, checkpoint.planes, _GPU_BATCH)
    return kind.evaluator(checkpoint, game, int8, threads)
