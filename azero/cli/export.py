"""Write a net as an ONNX file, for use outside azero.

Input `planes`: uint8 [batch, height, width, planes]. Output `logits`: float32 [batch, cells + 3],
a logit for each move and then for a win, a draw and a loss. docs/api.md describes the planes.
"""

import argparse
import json
from dataclasses import asdict
from pathlib import Path

from azero.errors import InputError
from azero.formats.text import printable
from azero.system import write_atomically


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "checkpoint", metavar="CHECKPOINT", help="a file, run folder or shipped net"
    )
    parser.add_argument("out", metavar="OUT.onnx", type=Path)


def run(args: argparse.Namespace) -> int:
    from onnx import helper

    from azero.nets.checkpoint import load_checkpoint
    from azero.nets.finding import find_checkpoint
    from azero.nets.resnet.graph import onnx_model
    from azero.nets.shape import LINES

    if args.out.suffix.lower() != ".onnx":  # swapped arguments must not overwrite a checkpoint
        raise InputError(f"{args.out} does not end in .onnx: use azero export CHECKPOINT OUT.onnx")
    net = load_checkpoint(find_checkpoint(args.checkpoint))
    if net.shape.kind == LINES:
        from azero.nets.export import line_net_model  # only this kind needs torch

        model = line_net_model(net)
    else:
        model = onnx_model(net.graph, net.weights, net.shape)
    model.producer_name, model.doc_string = "azero", __doc__
    helper.set_model_props(
        model, {"game": json.dumps(asdict(net.game)), "command": printable(net.command)}
    )
    try:
        write_atomically(args.out, model.SerializeToString())
    except OSError as error:
        raise InputError(f"cannot write {args.out}: {error.strerror}") from None
    print(
        f"Wrote {args.out}: planes uint8 [batch, height, width, {net.shape.planes}] "
        "to logits float32 [batch, cells + 3]"
    )
    return 0
