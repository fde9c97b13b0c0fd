"""Writes each cycle's numbers to TensorBoard and to `metrics.jsonl`."""

import io
import json
import os
import textwrap
import time
from collections.abc import Collection
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import (
    DATA_CLASS_BLOB_SEQUENCE,
    DATA_CLASS_SCALAR,
    Summary,
)
from tensorboard.plugins.hparams.plugin_data_pb2 import HParamsPluginData
from tensorboard.plugins.image import metadata as image_metadata
from tensorboard.plugins.scalar import metadata as scalar_metadata
from tensorboard.summary.writer.record_writer import RecordWriter
from torch.utils.tensorboard import summary

from azero.runs.monitoring.descriptions import (
    CURVE,
    FIRST_SCREEN,
    POLICY,
    STEPS,
    VERDICT,
    Yardstick,
    description_of,
)
from azero.runs.monitoring.pictures import curve_picture, verdict_picture
from azero.runs.monitoring.strength import ELO, ELO_KEYS, VS_SHIPPED
from azero.runs.verdict import Verdict
from azero.store.layout import METRICS, read_metrics
from azero.support.system import write_atomically

# TensorBoard reads a run's files in the order of their names, and keeps the first row of HParams
# that it meets. So that row has a file that comes first, and that each start replaces.
_HPARAMS_FILE = "events.out.tfevents.0.hparams"
_FILE_VERSION = "brain.Event:2"
_POINT_SPACING = 0.01  # of the step, on a chart of strength


class Charts:
    """Events are written here and now. TensorBoard's own writer has a thread that hangs when the
    disk is full, and loses what it has queued when the process is killed.
    """

    def __init__(self, folder: Path, cycle: int) -> None:
        """Anything logged after `cycle` is from a cycle that was never saved, and is dropped."""
        self._folder, self._start = folder, cycle
        self.earlier = [row for row in read_metrics(folder) if row["cycle"] <= cycle]
        write_atomically(folder / METRICS, b"".join(map(_line, self.earlier)))
        self._rows: io.BufferedWriter = (folder / METRICS).open("ab")
        name = f"events.out.tfevents.{time.time():.6f}.{os.getpid()}"
        self._events = RecordWriter((folder / name).open("wb"))
        self._write(0, file_version=_FILE_VERSION)
        self._write(cycle + 1 if cycle else 0, session_log=SessionLog(status=SessionLog.START))
        self._yardstick: Yardstick | None = None
        self._rated: list[dict[str, float]] = []  # the rows of the curve's picture
        self._charted: dict[str, float] | None = None  # the last row on the yardstick's charts
        self._described: set[str] = set()

    def compare_by(self, yardstick: Yardstick) -> None:
        """Chart it from here on, and again for the earlier cycles.

        A resume makes TensorBoard drop the points whose steps are larger than its cycle.
        """
        self._yardstick = yardstick
        for row in self.earlier:
            self._add_strength(row)

    def describe(
        self, cycle: int, settings: dict[str, Any], swept: Collection[str], metrics: list[str]
    ) -> None:
        """The config as text, and as a row of the HParams view with a column for each metric."""
        rows = [f"{key}={value}" for key, value in settings.items()]
        self._write_text(cycle, "config", "\n".join(rows))
        plain = {k: v if isinstance(v, int | float) else str(v) for k, v in settings.items()}
        columns, row, _ = summary.hparams(plain, dict.fromkeys(metrics))
        about = columns.value[0].metadata.plugin_data
        table = HParamsPluginData.FromString(about.content)
        for column in table.experiment.hparam_infos:
            column.differs = column.name in swept  # TensorBoard puts those first.
        about.content = table.SerializeToString()
        first = RecordWriter(data := io.BytesIO())
        first.write(_event(0, file_version=_FILE_VERSION))
        for part in (columns, row):
            first.write(_event(0, summary=part))
            self._write(cycle, summary=part)  # for a TensorBoard that is past the first file
        write_atomically(self._folder / _HPARAMS_FILE, data.getvalue())

    def show(self, cycle: int, pictures: list[NDArray[np.uint8]]) -> None:
        for number, picture in enumerate(pictures, 1):
            self._write_picture(cycle, f"{POLICY}_{number}", picture)

    def show_curve(self, cycle: int) -> None:
        zero = "the shipped net" if VS_SHIPPED in self._rated[-1] else "this run's start"
        self._write_picture(cycle, CURVE, curve_picture(self._rated, zero))

    def show_verdict(self, cycle: int, verdict: Verdict) -> None:
        self._write_picture(cycle, VERDICT, verdict_picture(verdict))
        self._write_text(cycle, "verdict", str(verdict))  # from which its command can be copied

    def add(self, cycle: int, scalars: dict[str, float]) -> None:
        """Cycle 0 is the net before training. It has no line in the metrics."""
        # All runs share the chart of a key, and their ratings may have different zeros.
        charted = {key: value for key, value in scalars.items() if key not in ELO_KEYS}
        first = {chart: scalars[key] for chart, key in FIRST_SCREEN.items() if key in scalars}
        self._write_scalars(cycle, charted | first)
        row = {"cycle": cycle, **scalars}
        self._add_strength(row if cycle else row | dict.fromkeys(STEPS.values(), 0))
        if cycle:
            self._rows.write(_line(row))
            self._rows.flush()

    def close(self) -> None:
        try:
            self._rows.close()
        finally:
            self._events.close()

    def _add_strength(self, row: dict[str, float]) -> None:
        if not (self._yardstick and row.keys() >= set(STEPS.values())):
            return
        key = self._yardstick.key
        if key == ELO and VS_SHIPPED not in row:
            return  # Any rating that it has is from a rival.
        if ELO in row:
            self._rated.append(row)
        if key in row:
            before, self._charted = self._charted or row, row
            for name, step_key in STEPS.items():
                ends = [round(each[step_key]) for each in (before, row)]
                self._write_line(self._yardstick.chart(name), ends, [before[key], row[key]])

    def _write_line(self, chart: str, ends: list[int], values: list[float]) -> None:
        """TensorBoard smooths over points, so a curve with few would lag hundreds of Elo behind."""
        spacing = max(1, round(_POINT_SPACING * ends[1]))
        for step in [*range(ends[0] + spacing, ends[1], spacing), ends[1]]:
            if step > self._start or not self._start:  # A resume has kept the others.
                self._write_scalars(step, {chart: float(np.interp(step, ends, values))})

    def _write_text(self, step: int, tag: str, text: str) -> None:
        self._write(step, summary=summary.text(tag, textwrap.indent(text, "    ")))  # a code block

    def _write_scalars(self, step: int, scalars: dict[str, float]) -> None:
        values = [Summary.Value(tag=tag, simple_value=value) for tag, value in scalars.items()]
        for value in values:
            self._describe_chart(value, scalar_metadata, DATA_CLASS_SCALAR)
        self._write(step, summary=Summary(value=values))

    def _write_picture(self, step: int, tag: str, picture: NDArray[np.uint8]) -> None:
        image = summary.image(tag, picture, dataformats="HWC")
        self._describe_chart(image.value[0], image_metadata, DATA_CLASS_BLOB_SEQUENCE)
        self._write(step, summary=image)

    def _describe_chart(self, value: Summary.Value, plugin: ModuleType, data_class: Any) -> None:
        """TensorBoard reads only a chart's first description, and only if it has a data class."""
        if value.tag not in self._described:
            self._described.add(value.tag)
            about = plugin.create_summary_metadata(value.tag, description_of(value.tag))
            value.metadata.CopyFrom(about)
            value.metadata.data_class = data_class

    def _write(self, step: int, **content: Any) -> None:
        self._events.write(_event(step, **content))
        self._events.flush()


def _event(step: int, **content: Any) -> bytes:
    return bytes(Event(wall_time=time.time(), step=step, **content).SerializeToString())


def _line(row: dict[str, float]) -> bytes:
    return json.dumps(row).encode() + b"\n"
