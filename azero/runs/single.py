"""One run, from the words that the command line or the API was given."""

from pathlib import Path

from azero.runs.composing import compose
from azero.runs.hydra_app import for_hydra, read_flags
from azero.store.run_file import key_of
from azero.support.errors import InputError


def train(words: list[str], shown: bool = True) -> Path:
    flags = read_flags(words)
    if flags.multirun or flags.cfg or flags.info:
        raise InputError("--multirun, --cfg and --info are for the command line")
    words, source = flags.words, flags.source
    for key in map(key_of, words):
        if key.startswith(("hydra.", "hydra/")) and key != "hydra.searchpath":
            raise InputError(f"{key} needs --multirun; a single run's folder is set by run=")
    config = compose(for_hydra(words), source)
    from azero.runs import run  # only now, since a mistake should not wait for torch

    recorded = [word for word in words if key_of(word) != "run"]
    return run.train(config, run.Request([*source.flags(), *recorded], shown=shown))
