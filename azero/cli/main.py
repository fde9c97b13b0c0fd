"""Pick the verb, run it, and turn errors into a message and an exit status."""

import argparse
import contextlib
import importlib
import io
import os
import sys
from collections.abc import Sequence

from azero import __version__
from azero.support.errors import InputError, RunError, Stopped, notify, warn_once
from azero.workers.stopping import stop_at_once

# Each verb is a module here with `add_arguments(parser)`, and `run(args)`, which may give a status.
VERBS = {
    "train": "train a net by self-play",
    "eval": "measure players against each other",
    "report": "write one page about a run or a sweep",
    "analyze": "show what a player thinks of a position",
    "play": "play in the terminal or the browser",
    "show": "describe game records and checkpoints",
    "export": "write a net as an ONNX file",
    "check": "look for mistakes in a game of your own",
    "brain": "act as a Gomocup engine",
}


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    # Cores go to whole processes. A BLAS pool in each would only compete with them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    warn_once.cache_clear()
    try:
        with stop_at_once():
            try:
                return _run(words)
            finally:
                if sys.stdout:
                    sys.stdout.flush()
    except (InputError, RunError) as error:
        return _fail(str(error), 2 if isinstance(error, InputError) else 1)
    except MemoryError:
        return _fail("out of memory: use smaller settings, or fewer workers", 1)
    except Stopped as stop:
        return 128 + stop.signal
    except KeyboardInterrupt:
        print(file=sys.stderr)
        return 130
    except BrokenPipeError:  # as under `| head`
        _drop_unwritable_output()
        return 141
    except OSError as error:
        place = error.filename or "the output"
        return _fail(f"cannot use {place}: {error.strerror or error}", 1)


def _fail(message: str, status: int) -> int:
    with contextlib.suppress(OSError):
        notify(message)
    _drop_unwritable_output()
    return status


def _drop_unwritable_output() -> None:
    """Python would try it again as it exits, and change the status to 120."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def pbrain() -> int:
    """`pbrain-azero`: Gomocup managers only start programs with that prefix."""
    return main(["brain", *sys.argv[1:]])


def _run(words: list[str]) -> int:
    top = argparse.ArgumentParser(
        prog="azero",
        usage="azero VERB ...",
        description="AlphaZero for gomoku and other board games.\n\nverbs:\n"
        + "\n".join(f"  {verb:9}{summary}" for verb, summary in VERBS.items()),
        epilog="Start with: azero train game=gomoku8 minutes=1\nMore help:  azero VERB --help",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    top.add_argument("--version", action="version", version=f"azero {__version__}")
    top.add_argument("verb", choices=VERBS, metavar="VERB", help=argparse.SUPPRESS)
    verb = top.parse_args(words[:1] or ["--help"]).verb
    module = importlib.import_module(f"azero.cli.{verb}")  # only now, so that --help is quick
    if verb == "train":  # its settings are Hydra's, and not flags
        return module.run(words[1:]) or 0
    parser = argparse.ArgumentParser(
        prog=f"azero {verb}",
        description=module.__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    module.add_arguments(parser)
    return module.run(parser.parse_intermixed_args(words[1:])) or 0
