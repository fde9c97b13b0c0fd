"""Where the results of `azero eval` go: tables or JSON, sentences, and the plot."""

import argparse
import json
import sys
from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any, TextIO

from azero.arena import report
from azero.arena.report import Row
from azero.support.text import printable


class Output:
    def __init__(self, args: argparse.Namespace) -> None:
        self._args = args
        self.error: OSError | None = None  # to raise once the files are written

    def show(self, title: str, rows: Sequence[Row], *tables: str) -> None:
        """The `rows` as JSON, or else the `tables` that were made of them."""
        if self._args.json:
            self._print("\n".join(map(json.dumps, rows)), sys.stdout)
        else:
            self._print("\n\n".join([printable(title), *filter(None, tables)]), sys.stdout)

    def show_matches(
        self, title: str, rows: Sequence[Row], columns: Sequence[str], traits: report.Traits
    ) -> None:
        tables = report.table(rows, columns), report.table(rows, report.COLOUR_COLUMNS)
        self.show(title, rows, *tables, report.differences_table(traits))

    def say(self, *lines: str) -> None:
        """Sentences for people, kept out of the way of JSON."""
        for line in lines:
            self._print(printable(line), sys.stderr if self._args.json else sys.stdout)

    def draw(self, figure_from: Callable[[ModuleType], Any]) -> None:
        if self._args.plot:
            from azero.arena import plots

            plots.save_plot(figure_from(plots), self._args.plot, self._args.overwrite)

    def _print(self, text: str, stream: TextIO) -> None:
        """A full disk or a closed pipe must not cost the files that were asked for."""
        try:
            print(text, file=stream, flush=True)
        except OSError as error:
            if not (self._args.save or self._args.plot):
                raise
            self.error = error
