"""The positions that a run's folder holds, with the targets of their searches."""

from pathlib import Path

import numpy as np

from azero.games.game import Game
from azero.runs.data.dataset import HELD_OUT_SHARE, MOST_HELD_OUT, digest_of
from azero.runs.folder.saves import read_chunk
from azero.store.layout import REPLAY, by_cycle
from azero.support.errors import InputError, warn
from azero.training.samples import Samples, blank_samples, join


class RunSamples:
    """The newest games are held out. All positions are kept in memory, as the run kept them."""

    def __init__(self, folder: Path, game: Game, further: bool = False) -> None:
        parts, self.unused = [blank_samples(game, 0, further)], list[str]()
        for path in by_cycle(folder / REPLAY).values():
            try:
                parts.append(read_chunk(path, game, further)[0])
            except InputError as error:
                self.unused.append(str(error))
        samples = join(parts)
        first_held_out = samples.size - min(MOST_HELD_OUT, int(HELD_OUT_SHARE * samples.size))
        trained = first_held_out - game.max_plies  # so that no game is on both sides
        if trained < 1 or first_held_out == samples.size:
            raise InputError(f"{folder} holds only {samples.size} positions: let it train longer")
        if further and not samples.targets["moves_left"].any():
            warn(
                f"{folder} was played without selfplay.further_targets=true, "
                "so further heads learn nothing from it"
            )
        # Without the further targets, which a resumed run may switch on or off.
        arrays = (samples.snapshots, samples.targets["policy"], samples.targets["wdl"])
        self.digest = digest_of(array.data for array in arrays)
        self._samples = samples.rows(slice(trained))
        self.held_out = samples.rows(slice(first_held_out, None))
        self.summary = f"{trained:,} positions of the run {folder}"

    def draw(self, count: int, rng: np.random.Generator) -> Samples:
        return self._samples.rows(rng.integers(self._samples.size, size=count))
