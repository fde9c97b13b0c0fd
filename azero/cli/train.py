"""Train a net by self-play.

usage: azero train [--multirun] [KEY=VALUE]...

  game=gomoku8      tictactoe (default), gomoku6, gomoku8, gomoku9, gomoku15, gomoku20, connect4,
                    kalah, othello, othello6, pig, renju15, standard15, caro15, openspiel:NAME,
                    or your own FILE.py; options follow a colon, as in game=pig:GOAL=50
  minutes=5         the run's total training time; or iterations=100, its total cycles
  run=runs/first    its folder (default: a new one under runs/); name it again to continue
  net=resnet        lines (the default for most games of stones), resnet, or your FILE.py
  recipe=alphazero  fast (default), or the textbook's alphazero
  device=cuda       auto (default), cpu or cuda
  seed=1            with iterations=, a seed gives the same weights every time on a CPU
  init=CHECKPOINT   start from these weights, on any board size
  data=PATH         learn from a run's positions or from game records, in place of self-play

  game.width=9 game.height=4 game.connect=4 game.rule=standard    any other gomoku
  --multirun seed=1,2,3 recipe=fast,alphazero                     a sweep, with run= as its parent
  --multirun game=hex.py game.options.SIDE=7,9                    a sweep over a game's option
  --config-dir DIR +experiment=mine                               settings from your own files
  --cfg job                                                       print every setting, and exit

Hydra's --config-name, --cfg hydra, --resolve, --package and --info work too.
"""

import argparse

from azero.support.errors import InputError


def run(words: list[str]) -> None:
    if {"-h", "--help"} & set(words):
        print(__doc__, end="")
        return
    from azero.runs.hydra_app import read_flags
    from azero.support.system import keep_freed_memory

    keep_freed_memory()
    flags = read_flags(words)
    if flags.cfg or flags.info:
        _describe(flags)
        return
    from azero.runs import launch

    if flags.multirun:
        launch.sweep(flags.words, flags.source)
    else:
        launch.train(words)


def _describe(flags: argparse.Namespace) -> None:
    """The job's settings are those that the run would use, and Hydra's are as it shows them."""
    from omegaconf import OmegaConf

    from azero.runs.composing import compose
    from azero.runs.hydra_app import for_hydra, hydra_errors, open_hydra

    overrides, source, package = for_hydra(flags.words), flags.source, flags.package
    with hydra_errors(overrides, source), open_hydra(source) as hydra:
        if flags.info:
            hydra.show_info(flags.info, source.name, overrides)
            return
        shows_hydra = flags.cfg != "job" and (package or "hydra").startswith("hydra")
        if shows_hydra:
            hydra.show_cfg(source.name, overrides, "hydra", package, flags.resolve)
        if flags.cfg == "hydra" or (package and shows_hydra):
            return
        shown = OmegaConf.create(compose(overrides, source).model_dump())
        if package not in (None, "_global_"):
            shown = OmegaConf.select(shown, package, default=...)
    if shown is ...:
        raise InputError(f"--package {package}: there is no such setting")
    print(OmegaConf.to_yaml(shown).rstrip() if OmegaConf.is_config(shown) else shown)
