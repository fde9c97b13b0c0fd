"""Turns a user's net into the ONNX graph that self-play runs: exactly, or not at all.

The exporter records one pass of the net. Whatever that pass cannot show would be lost in silence,
so the graph is then compared with a second copy of the net in torch, which has new random weights,
has made a training pass, and gets other positions.
"""

import copy
import functools
import sys
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from azero.games.game import Outline
from azero.nets.checkpoint import Checkpoint
from azero.nets.module import get_weights, seeded
from azero.nets.onnx.checking import OPERATORS
from azero.nets.onnx.runtime import MAX_BATCH, GraphNet, open_session
from azero.nets.onnx.tracing import stored_graph, to_onnx
from azero.nets.own.model import OwnNet, Sizes, net_from_file, sizes_of
from azero.nets.shape import USERS_KIND, Shape
from azero.search.evaluator import split_outputs
from azero.support.errors import InputError
from azero.support.process_wide import redirected
from azero.support.user_code import UserCode, running, summary

_POSITIONS = MAX_BATCH + 1  # so that both the largest batch and the smallest are run
_TOLERANCE = 1e-4  # of the largest output; float32's own rounding is far smaller
_READERS = {"item", "tolist", "numpy", "equal", "allclose", "is_nonzero"}
_READERS |= {"__array__", "__bool__", "__float__", "__index__", "__int__"}
_DIFFERS = (
    "ONNX computes something else than torch does. Its output may depend on the rest of the "
    "batch, on chance, or on state that is neither a parameter nor a buffer"
)


def convert(shape: Shape, game: Outline, code: UserCode) -> bytes:
    """What a checkpoint stores. Its weights are left out, and named as in `state_dict`."""
    build = functools.partial(net_from_file, shape, game, code)
    with seeded(0):
        net = build()
        planes = _random_planes(net.sizes)
        with running(code):
            with _NoReading():
                net.eval()(planes)
            build().train()(planes).sum().backward()
        return _graph_or_refusal(build, game, planes, code.path)


def traced_checkpoint(module: nn.Module, shape: Shape, game: Outline) -> Checkpoint:
    """It stores what the module computes as a graph, as for a net in a user's file.

    The module may have the input and output of such a net, or those of azero's own. Each is tried
    with the `threat_planes` of `shape` first, and then with the other choice.
    """
    inner = module.net if isinstance(module, OwnNet) else module
    problems = []
    for candidate in (inner, _AsOwnNet(inner)):
        for threat_planes in (shape.threat_planes, not shape.threat_planes):
            tried = replace(shape, kind=USERS_KIND, threat_planes=threat_planes, radius=0)
            try:
                net = OwnNet(sizes_of(tried, game), copy.deepcopy(candidate))
            except Exception as error:  # The module is the user's, and may raise anything.
                problems.append(summary(error))
                continue
            return Checkpoint(game, tried, get_weights(net), _convert_module(net, game))
    raise InputError(
        f"the module is no net for {game}. On float32 [batch, planes, height, width]: "
        f"{problems[0]}. On uint8 [batch, height, width, planes]: {problems[2]}"
    )


def _convert_module(net: OwnNet, game: Outline) -> bytes:
    """As `convert`, for a net that is built already. The net is left as it is."""
    with seeded(0):
        planes = _random_planes(net.sizes)
        copy.deepcopy(net).check_gives_logits()
        with torch.no_grad(), _NoReading():
            copy.deepcopy(net).eval()(planes)
        return _graph_or_refusal(functools.partial(copy.deepcopy, net), game, planes, "the module")


def _graph_or_refusal(
    build: Callable[[], OwnNet], game: Outline, planes: Tensor, source: str
) -> bytes:
    sys.stdout.flush()
    with redirected(1):  # If the exporter fails, it prints the graph, whatever `verbose` says.
        try:
            return _exact_graph(build(), build(), game, planes)
        except Exception as error:  # the exporter's errors share no narrower base
            layer, reason = _culprit(build(), build(), planes) or ("Net", summary(error))
    raise InputError(f"{source}: azero cannot run {layer} exactly: {reason}")


def check_new_net(shape: Shape, game: Outline, code: UserCode) -> None:
    with seeded(0):
        net = net_from_file(shape, game, code)
        with running(code):
            net.check_gives_logits()


def check_same_net(checkpoint: Checkpoint, code: UserCode) -> None:
    """Raise unless `code` computes, with the checkpoint's weights, what the checkpoint does."""
    with seeded(0):
        net = net_from_file(checkpoint.shape, checkpoint.game, code).eval()
    net.set_weights(checkpoint.weights)
    with seeded(0), running(code):
        planes = _random_planes(net.sizes)
        expected = net(planes)
    stored = GraphNet(checkpoint.graph, checkpoint.weights, checkpoint.game, net.sizes.planes)
    if not _agree(stored(planes.numpy()), expected):
        raise InputError(
            f"{code.path} is not the net that was trained: with the same weights, it computes "
            "something else. Restore the file, or start a new run from those weights with init="
        )


def _exact_graph(net: OwnNet, other: OwnNet, game: Outline, planes: Tensor) -> bytes:
    graph = stored_graph(net.eval(), game, net.sizes.planes, any_board=False)
    _disturb(other, [planes])
    found = GraphNet(graph, get_weights(other), game, net.sizes.planes)(planes.numpy())
    if not _agree(found, other(planes)):
        raise InputError(_DIFFERS)
    return graph


def _culprit(net: OwnNet, other: OwnNet, planes: Tensor) -> tuple[str, str] | None:
    """The first and innermost layer that fails on its own, and how."""
    calls: dict[nn.Module, list[Tensor]] = {}

    def record(layer: nn.Module, inputs: tuple[Any, ...], keywords: Any, output: Any) -> None:
        batched = all(
            isinstance(x, Tensor) and x.shape[:1] == (_POSITIONS,) for x in (*inputs, output)
        )
        if batched and inputs and not keywords:
            calls.setdefault(layer, [x.detach().clone() for x in inputs])

    names = {layer: name for name, layer in net.net.named_modules() if name}
    hooks = [layer.register_forward_hook(record, with_kwargs=True) for layer in names]
    net.eval()(planes)
    for hook in hooks:
        hook.remove()
    for layer, inputs in calls.items():
        try:
            _try_layer(layer, other.net.get_submodule(names[layer]), inputs)
        except Exception as error:
            return f"the layer {names[layer]} ({type(layer).__name__})", summary(error)
    return None


def _try_layer(layer: nn.Module, other: nn.Module, inputs: list[Tensor]) -> None:
    named = {f"input{number}": x for number, x in enumerate(inputs)}
    examples = {name: x[:2].clone() for name, x in named.items()}
    model = to_onnx(layer, examples, {0: "batch"}, with_weights=False)
    if foreign := sorted({node.op_type for node in model.graph.node} - OPERATORS):
        raise InputError(f"it needs ONNX's {', '.join(foreign)}, which azero does not run")
    _disturb(other, inputs)
    session = open_session(model)
    given = get_weights(other) | {name: x[:1].numpy() for name, x in named.items()}
    found = session.run(None, {each.name: given[each.name] for each in session.get_inputs()})[0]
    if not _agree(found, other(*(x.clone() for x in inputs))[:1]):
        raise InputError(_DIFFERS)


def _disturb(net: nn.Module, inputs: list[Tensor]) -> None:
    """As training would. A layer whose weights start at zero would otherwise hide its input."""
    with torch.no_grad():
        for weight in net.parameters():
            fan_in = weight[0].numel() if weight.ndim else 1
            weight.add_(torch.randn_like(weight), alpha=0.2 / fan_in**0.5)
        net.train()(*(x.clone() for x in inputs))
    net.eval()


def _random_planes(sizes: Sizes) -> Tensor:
    """From an empty board to a crowded one."""
    share = torch.linspace(0, 0.5, _POSITIONS).view(-1, 1, 1, 1)
    return (torch.rand(_POSITIONS, sizes.height, sizes.width, sizes.planes) < share).byte()


def _agree(found: NDArray[np.float32], expected: Tensor) -> bool:
    exact = expected.detach().numpy()
    margin = _TOLERANCE * (1 + np.abs(exact).max())
    return found.shape == exact.shape and bool(np.abs(found - exact).max() <= margin)


class _NoReading(TorchFunctionMode):
    """A number that Python reads from a tensor would be frozen into the graph."""

    def __torch_function__(
        self, function: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        if getattr(function, "__name__", "") in _READERS:
            raise InputError(
                "Python reads a tensor's value here, which ONNX cannot repeat: "
                "stay with tensors, and use torch.where in place of `if`"
            )
        return function(*args, **(kwargs or {}))


class _AsOwnNet(nn.Module):
    """From the input and output of azero's own nets to those of a net in a user's file."""

    def __init__(self, module: nn.Module) -> None:
        super().__init__()
        self.module = module

    def forward(self, planes: Tensor) -> tuple[Tensor, Tensor]:
        return split_outputs(self.module(planes.permute(0, 2, 3, 1).contiguous().byte()))
