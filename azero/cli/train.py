"""Train a net by self-play.

usage: azero train [--multirun] [KEY=VALUE]...

  game=gomoku8      tictactoe (default), gomoku6, gomoku8, gomoku9 or gomoku15
  minutes=5         the run's total training time; or iterations=100, its total cycles
  run=runs/first    its folder (default: a new one under runs/); repeat the command to continue
  net=resnet        lines (gomoku15's default) or resnet
  recipe=alphazero  fast (default), or the textbook's alphazero
  device=cuda       auto (default), cpu or cuda
  seed=1            with iterations=, a seed gives the same weights every time on a CPU
  init=CHECKPOINT   start from these weights, on any board size

  game.width=9 game.height=4 game.connect=4 game.rule=standard    any other game
  --multirun seed=1,2,3 recipe=fast,alphazero                     a sweep, with run= as its parent
  --cfg job                                                       print every setting, and exit
"""

import sys
from pathlib import Path

from azero.errors import InputError

_MULTIRUN = ("--multirun", "-m")


def run(words: list[str]) -> int:
    if {"-h", "--help"} & set(words):
        print(__doc__, end="")
        return 0
    from azero.system import keep_freed_memory

    keep_freed_memory()
    if "--cfg" in words:
        return _print_config(words)
    overrides = [word for word in words if word not in _MULTIRUN]
    if flags := [word for word in overrides if word.startswith("-")]:
        raise InputError(
            f"train has no flag {flags[0]}: settings are written key=value; see --help"
        )
    if overrides == words:
        train(overrides)
    else:
        from azero.cli.sweep import sweep

        sweep(overrides)
    return 0


def train(words: list[str], shown: bool = True) -> Path:
    from azero.cli.config import adopt_net, compose, for_hydra, key_of, resolve_device

    if for_sweeps := [word for word in words if key_of(word).startswith(("hydra.", "hydra/"))]:
        raise InputError(f"{for_sweeps[0]} needs --multirun; a single run's folder is set by run=")
    overrides = for_hydra(words)
    config = adopt_net(compose(overrides), overrides)
    resolve_device(config, words)
    from azero.training import run  # only now, since a mistake should not wait for torch

    return run.train(config, [word for word in words if key_of(word) != "run"], shown)


def _print_config(words: list[str]) -> int:
    from omegaconf import OmegaConf

    from azero.cli.config import adopt_net, compose, for_hydra

    overrides = for_hydra([word for word in words if word not in ("--cfg", "job")])
    sys.stdout.write(OmegaConf.to_yaml(adopt_net(compose(overrides), overrides)))
    return 0
