"""Finds, before a run writes anything, whatever would stop it or spoil it."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from azero.games.catalog import game_flags
from azero.games.checking.mistakes import check_game
from azero.games.game import Game
from azero.nets.checkpoint import Checkpoint
from azero.nets.finding import find_checkpoint, is_whole
from azero.nets.loading import graph_of, load_checkpoint, new_net, torch_net
from azero.runs.config import Config
from azero.runs.folder.record import check_folder
from azero.runs.workers.cluster import check_cluster
from azero.store.layout import SAVES, by_cycle, run_checkpoints
from azero.support.errors import InputError, warn
from azero.support.system import command_line, total_memory
from azero.support.user_code import UserCode, read_code, running
from azero.training.samples import blank_samples

_KEPT_LAYERS_A_BLOCK = 2  # whose outputs a step keeps for its gradients; a low estimate
_BYTES_A_NUMBER = 4


class Start(NamedTuple):
    init: Checkpoint | None  # the net to start from
    code: UserCode | None  # of a user's own net
    further_targets: bool  # whether its loss reads them


def check_start(config: Config) -> Start:
    """Read what the run starts from: its folder, its cluster, and the files of its net."""
    if config.run:
        check_folder(Path(config.run), config)
    if config.ray.address:
        check_cluster(config.ray.address)
    init, code = None, _own_code(config) if config.shape.from_file else None
    further_targets = _try_loss(config, code) if code else False
    if config.init and not (config.run and by_cycle(Path(config.run, SAVES))):
        init = _starting_net(config, load_init(config.init, config.rules), code)
    return Start(init, code, further_targets)


def _starting_net(config: Config, init: Checkpoint, code: UserCode | None) -> Checkpoint:
    """The net of `init=`, with the run's number of blocks."""
    wanted, found = config.shape, init.shape
    if code:  # The file uses the sizes as it likes, so what counts is that the weights fit.
        found = replace(found, blocks=wanted.blocks, channels=wanted.channels)
    if replace(found, blocks=max(found.blocks, wanted.blocks)) != wanted:
        kind = "FILE.py" if found.from_file else found.kind
        radius = f"net.radius={found.radius} " if found.radius != wanted.radius else ""
        flat = f"net.flat={str(found.flat).lower()} " if found.flat != wanted.flat else ""
        raise InputError(
            f"init={config.init} is another net, and only its blocks can grow: add net={kind} "
            f"net.blocks={init.shape.blocks} net.channels={init.shape.channels} {radius}{flat}"
            f"recipe.threat_planes={str(found.threat_planes).lower()}"
        )
    if code:
        torch_net(replace(init, shape=wanted, game=config.rules), code=code)
    elif wanted.blocks > found.blocks:
        from azero.nets.module import get_weights  # slow to import, with torch

        fresh = get_weights(new_net(wanted, init.game, config.seed))
        return replace(init, shape=wanted, weights=config.kind.deepened(init.weights, fresh))
    return init


def load_init(name: str, game: Game) -> Checkpoint:
    """The net that `init=` names, if a run of this game can start from it."""
    init = load_checkpoint(find_checkpoint(name))
    if init.is_export:
        raise InputError(f"init={name} is an export, which can only play: use a checkpoint")
    if not game.suitability(init.game).can_start_from:
        raise InputError(f"init={name} is a net for {init.game}, and not for {game}")
    return init


def _own_code(config: Config) -> UserCode:
    """A resumed run's file may have changed, but not in what its net computes."""
    from azero.nets.own.conversion import check_new_net, check_same_net  # slow to import

    code = read_code(config.net.kind)
    graph_of(config.shape, config.rules, code)
    nets = run_checkpoints(Path(config.run)) if config.run else []
    if newest := next(filter(is_whole, reversed(nets)), None):
        check_same_net(load_checkpoint(newest), code)
    else:
        check_new_net(config.shape, config.rules, code)
    return code


def _try_loss(config: Config, code: UserCode) -> bool:
    """Call the user's loss as the learner will. Returns whether it reads further targets."""
    import torch  # slow to import

    game = config.rules
    net = new_net(config.shape, game, 0, code=code)
    if not net.loss:
        return False
    blank = blank_samples(game, 2, net.loss.takes_targets).targets
    targets = {name: torch.ones(rows.shape) / rows.shape[1] for name, rows in blank.items()}
    planes = torch.zeros(2, game.height, game.width, config.planes, dtype=torch.uint8)
    with running(code):
        for is_training in (True, False):
            net.loss(net.train(is_training).heads(planes), targets)["own"].backward()
    return net.loss.takes_targets


def warn_of_mistakes(game: Game) -> None:
    """Or raise, for one that is certain. An odd but rightful game can seem to have the others."""
    if (flags := game_flags(game)) and (mistakes := check_game(game).mistakes):
        kinds = ", ".join(mistake.kind for mistake in mistakes)
        check = command_line("azero", "check", flags[-1])
        if certain := next((mistake for mistake in mistakes if mistake.is_certain), None):
            raise InputError(f"cannot train {game} ({kinds}). {certain.message}\nSee {check}")
        warn(f"{game} seems to have mistakes ({kinds}): see {check}")


def check_memory(config: Config) -> None:
    """Each estimate is low, so that nothing is refused that could have run."""
    cells, net = config.rules.cells, config.net
    position = config.position_bytes
    _check_fits("the replay window", config.learner.window * position, "learner.window")
    step = cells * net.channels * (1 + _KEPT_LAYERS_A_BLOCK * net.blocks) * _BYTES_A_NUMBER
    on_gpu = config.device.name == "cuda"  # whose own memory torch watches
    remedy = "learner.batch or device.batch_factor"
    _check_fits("a training step", config.batch * (position if on_gpu else step), remedy)


def _check_fits(what: str, needed: int, remedy: str) -> None:
    if needed > total_memory():
        raise InputError(
            f"{what} would take over {needed / 1e9:,.0f} GB, and this machine has "
            f"{total_memory() / 1e9:,.0f}: lower {remedy}"
        )
