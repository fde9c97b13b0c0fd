"""The API's way from a checkpoint to a torch module, and back."""

import copy
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from azero.api.arguments import (
    GameLike,
    PathLike,
    PlayerLike,
    check_counts,
    game_like,
    path_of,
    spec_of,
    wrong,
)
from azero.games.catalog import make_game
from azero.nets.checkpoint import Checkpoint, Progress, read_checkpoint
from azero.nets.loading import kind_named, plays_tuned, torch_net
from azero.nets.shape import Shape
from azero.players.built_in import load_net
from azero.store.layout import SUBFOLDERS, is_run
from azero.store.tensorfile import SUFFIX
from azero.support.errors import InputError
from azero.support.outputs import check_output, write_file
from azero.support.user_code import read_code, summary

if TYPE_CHECKING:
    import torch

_ORIGIN = "azero_origin"  # a loaded module's attribute: its checkpoint, without the weights
_TRIED = 32  # random inputs, on which a module is compared with its checkpoint
_COMMAND = "azero.save_module"  # azero cannot know what the module has learned from


def load_module(checkpoint: PlayerLike, net: PathLike | None = None) -> "torch.nn.Module":
    """A checkpoint as a torch module in eval mode. `net` is the file of a user's own net."""
    if (spec := spec_of(checkpoint)).kind != "net":
        raise InputError(f"{spec} has no net: give a checkpoint, a run folder or a shipped net")
    loaded = load_net(spec)
    if loaded.is_export:
        raise InputError(f"{spec} is an export, which can only play: use a checkpoint")
    if loaded.shape.from_file:
        from azero.nets.own.conversion import check_same_net  # slow to import

        if net is None:
            raise InputError(f"{spec} was defined in a Python file: name it, with net='FILE.py'")
        code = read_code(path_of(net, "the path of a net's Python file"))
        check_same_net(loaded, code)
        loaded = replace(loaded, code=code)
    elif net is not None:
        raise InputError(f"{spec} is one of azero's own nets: leave out net=")
    module = torch_net(loaded)
    setattr(module, _ORIGIN, replace(loaded, weights={}))
    return module


def save_module(
    module: "torch.nn.Module",
    path: PathLike,
    game: GameLike | None = None,
    *,
    blocks: int = 2,
    channels: int = 32,
    overwrite: bool = False,
) -> Path:
    """Write a torch module as a checkpoint, and return its path.

    `game`, `blocks` and `channels` are for a module that `load_module` did not give. The last two
    are the `sizes` with which a net's file builds that module. Without `overwrite`, it replaces
    only a file that it has written itself.
    """
    import torch
    from torch.nn.utils import prune

    if not isinstance(module, torch.nn.Module):
        raise wrong(module, "a torch.nn.Module")
    check_counts(blocks=blocks, channels=channels)
    file, shape = _checked_path(path, overwrite), Shape(int(blocks), int(channels), True)
    try:
        net = _checkpoint_of(module, shape, game)
        origins = filter(None, (getattr(part, _ORIGIN, None) for part in module.modules()))
        is_tuned = any(map(plays_tuned, origins))  # A line net keeps its search inside a wrapper.
        data = replace(net, progress=Progress(), command=_COMMAND, tuned_search=is_tuned).to_bytes()
    except (InputError, MemoryError):
        raise
    except Exception as error:  # The module is the user's, and may raise anything.
        is_pruned = prune.is_pruned(module)
        advice = ". Make its pruning permanent, with torch.nn.utils.prune.remove" * is_pruned
        raise InputError(f"cannot copy and run the module: {summary(error)}{advice}") from error
    write_file(file, data)
    return file


def _checkpoint_of(module: "torch.nn.Module", shape: Shape, game: GameLike | None) -> Checkpoint:
    from azero.nets.own.conversion import traced_checkpoint

    origin: Checkpoint | None = getattr(module, _ORIGIN, None)
    module = copy.deepcopy(module).cpu().float().eval()  # The caller's own stays as it is.
    if origin:
        origin = origin if game is None else replace(origin, game=game_like(game, origin.game))
        same_kind = _of_the_same_kind(module, origin)
        return same_kind or traced_checkpoint(module, origin.shape, origin.game)
    if game is None:
        raise InputError("load_module did not give this module, so name its game, with game=")
    return traced_checkpoint(module, shape, make_game(game))


def _checked_path(path: PathLike, overwrite: bool) -> Path:
    file = Path(path_of(path, "the path of a file")).expanduser()
    if file.suffix != SUFFIX:
        raise InputError(f"{file} does not end in {SUFFIX}, as a checkpoint does")
    folder = file.resolve().parent
    if folder.name in SUBFOLDERS and is_run(folder.parent):
        raise InputError(f"{folder} holds a run's own files: save the module elsewhere")
    check_output(file, overwrite, _is_a_saved_module, "overwrite=True")
    return file


def _is_a_saved_module(file: Path) -> bool:
    """A checkpoint that training has made is the user's work, wherever it has been copied to."""
    try:
        return read_checkpoint(file).command == _COMMAND
    except InputError:
        return False


def _of_the_same_kind(module: "torch.nn.Module", origin: Checkpoint) -> Checkpoint | None:
    """`origin` with the module's weights, unless more than its weights has been changed."""
    import torch

    from azero.nets.module import get_weights, seeded

    net = replace(origin, weights=get_weights(module))
    try:
        rebuilt = torch_net(net)
    except InputError:
        return None
    try:
        kind_named(net.shape.kind).check(net)
    except InputError as error:
        raise InputError(f"the module could not be played: {error}") from None
    with seeded(0), torch.no_grad():  # A layer that has no weights may have been replaced.
        sizes = (_TRIED, net.game.height, net.game.width, net.planes)
        planes = (torch.rand(sizes) < 0.2).byte()
        return net if torch.allclose(module(planes), rebuilt(planes), atol=1e-4) else None
