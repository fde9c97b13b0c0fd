"""Where a run folder keeps its files, and the reader of its metrics."""

import contextlib
import json
import os
import re
from pathlib import Path

from azero.store.run_file import RUN_FILE
from azero.store.tensorfile import SUFFIX

SAVES, NETS, REPLAY, GAMES = "saves", "nets", "replay", "games"
SUBFOLDERS = (SAVES, NETS, REPLAY, GAMES)  # saves first, so that none outlasts its other files
METRICS = "metrics.jsonl"  # a line of numbers for each cycle


def is_run(path: Path) -> bool:
    return os.path.isfile(path / RUN_FILE)


def sweep_runs(folder: Path) -> list[Path]:
    return sorted(path.parent for path in folder.glob(f"*/{RUN_FILE}"))


def run_checkpoints(folder: Path) -> list[Path]:
    """Oldest first."""
    return list(by_cycle(folder / NETS).values())


def cycle_path(subfolder: Path, cycle: int, suffix: str = SUFFIX) -> Path:
    return subfolder / f"cycle-{cycle:06}{suffix}"


def by_cycle(subfolder: Path, suffix: str = SUFFIX) -> dict[int, Path]:
    """The files that a run wrote there, oldest first. Any other name is the user's."""
    found = {}
    for path in subfolder.glob("cycle-*"):
        number = re.match("cycle-([0-9]+)", path.name)
        if number and path == cycle_path(subfolder, int(number[1]), suffix):
            found[int(number[1])] = path
    return dict(sorted(found.items()))


def read_metrics(folder: Path) -> list[dict[str, float]]:
    """Without any line that a kill cut short, or that is no row of numbers."""
    path, rows = folder / METRICS, []
    for line in path.read_bytes().splitlines() if path.exists() else []:
        with contextlib.suppress(ValueError, RecursionError):
            rows.append(json.loads(line))
    return [
        row
        for row in rows
        if isinstance(row, dict)
        and "cycle" in row
        and all(isinstance(value, int | float) for value in row.values())
    ]
