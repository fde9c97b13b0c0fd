"""Reads `metrics.jsonl`, a run's line of numbers for each cycle."""

import contextlib
import json
from pathlib import Path

METRICS = "metrics.jsonl"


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
