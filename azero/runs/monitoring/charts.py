"""Writes each cycle's numbers to TensorBoard and to `metrics.jsonl`."""

import io
import json
import os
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
    OTHER_STEPS,
    POLICY,
    description_of,
)
from azero.runs.monitoring.strength import ELO, curve_picture
from azero.store.metrics_file import METRICS, read_metrics
from azero.support.system import write_atomically


class Charts:
    """Events are written here and now. TensorBoard's own writer has a thread that hangs when the
    disk is full, and loses what it has queued when the process is killed.
    """

    def __init__(self, folder: Path, cycle: int) -> None:
        """Anything logged after `cycle` is from a cycle that was never saved, and is dropped."""
        self.earlier = [row for row in read_metrics(folder) if row["cycle"] <= cycle]
        write_atomically(folder / METRICS, b"".join(map(_line, self.earlier)))
        self._rows: io.BufferedWriter = (folder / METRICS).open("ab")
        name = f"events.out.tfevents.{time.time():.6f}.{os.getpid()}"
        self._events = RecordWriter((folder / name).open("wb"))
        self._write(0, file_version="brain.Event:2")
        self._write(cycle + 1 if cycle else 0, session_log=SessionLog(status=SessionLog.START))
        self.rated: list[dict[str, float]] = []  # the rows that have a rating
        self._described: set[str] = set()
        for row in self.earlier:  # That START makes TensorBoard drop these, whose steps are large.
            self._add_rating(row)

    def describe(
        self, cycle: int, settings: dict[str, Any], swept: Collection[str], metrics: list[str]
    ) -> None:
        """The config as text, and as a row of the HParams view with a column for each metric."""
        rows = "".join(f"    {key}={value}\n" for key, value in settings.items())  # a code block
        self._write(cycle + 1, summary=summary.text("config", rows))
        plain = {k: v if isinstance(v, int | float) else str(v) for k, v in settings.items()}
        columns, row, _ = summary.hparams(plain, dict.fromkeys(metrics))
        about = columns.value[0].metadata.plugin_data
        table = HParamsPluginData.FromString(about.content)
        for column in table.experiment.hparam_infos:
            column.differs = column.name in swept  # TensorBoard puts those first.
        about.content = table.SerializeToString()
        for part in (columns, row):
            self._write(cycle + 1, summary=part)

    def show(self, cycle: int, pictures: list[NDArray[np.uint8]]) -> None:
        for number, picture in enumerate(pictures, 1):
            self._write_picture(cycle, f"{POLICY}_{number}", picture)

    def show_curve(self, cycle: int, title: str = "The net alone") -> None:
        self._write_picture(cycle, CURVE, curve_picture(self.rated, title))

    def add(self, cycle: int, scalars: dict[str, float]) -> None:
        """Cycle 0 is the net before training. It has no line in the metrics."""
        first = {chart: scalars[key] for chart, key in FIRST_SCREEN.items() if key in scalars}
        self._write_scalars(cycle, scalars | first)
        if cycle:
            self._add_rating(scalars)
            self._rows.write(_line({"cycle": cycle, **scalars}))
            self._rows.flush()
        else:
            self._write_scalars(0, dict.fromkeys(OTHER_STEPS, 0))

    def close(self) -> None:
        try:
            self._rows.close()
        finally:
            self._events.close()

    def _add_rating(self, row: dict[str, float]) -> None:
        if row.keys() >= {ELO, *OTHER_STEPS.values()}:
            self.rated.append(row)
            for chart, key in OTHER_STEPS.items():
                self._write_scalars(round(row[key]), {chart: row[ELO]})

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
        self._events.write(Event(wall_time=time.time(), step=step, **content).SerializeToString())
        self._events.flush()


def _line(row: dict[str, float]) -> bytes:
    return json.dumps(row).encode() + b"\n"
