"""Write a net as an ONNX file, for use outside azero.

Input `planes`: uint8 [batch, height, width, planes]. Output `logits`: float32
[batch, actions + 3], a logit for each move and then for a win, a draw and a loss.
docs/api.md describes the planes.
"""

import argparse
from pathlib import Path

from azero.cli.options import add_overwrite
from azero.support.errors import InputError
from azero.support.outputs import check_output, write_output


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "checkpoint", metavar="CHECKPOINT", help="a file, run folder or shipped net"
    )
    parser.add_argument("out", metavar="OUT.onnx", type=Path)
    add_overwrite(parser)


def run(args: argparse.Namespace) -> None:
    from azero.nets.checkpoint import ONNX_SUFFIX
    from azero.nets.finding import find_checkpoint
    from azero.nets.loading import kind_named, load_checkpoint, plays_tuned
    from azero.nets.onnx.export_file import to_onnx_file

    if args.out.suffix.lower() != ONNX_SUFFIX:  # swapped arguments must not overwrite a checkpoint
        raise InputError(f"{args.out} does not end in .onnx: use azero export CHECKPOINT OUT.onnx")
    check_output(args.out, args.overwrite)
    net = load_checkpoint(find_checkpoint(args.checkpoint))
    data = to_onnx_file(kind_named(net.shape.kind).export(net), net, __doc__, plays_tuned(net))
    write_output(args.out, data, args.overwrite)
    print(
        f"Wrote {args.out}: planes uint8 [batch, height, width, {net.planes}] "
        "to logits float32 [batch, actions + 3]"
    )
