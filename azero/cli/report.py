"""Write one page about a run or a sweep: its settings, its learning, and how strong it is.

  azero report runs/first first.html

It plays the matches that it shows, which takes up to about two minutes. The page needs no other
file and no network.
"""

import argparse
from pathlib import Path

from azero.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", type=Path, metavar="RUN", help="a run's folder, or a sweep's")
    parser.add_argument("out", type=Path, metavar="OUT.html", help="the page to write")
    parser.add_argument("--game", metavar="FILE.py", help="only for a game of your own")
    parser.add_argument("--games", type=int, metavar="N", help="in each match (default: 40)")
    options.add_overwrite(parser)
    options.add_workers(parser)
    options.add_seed(parser)


def run(args: argparse.Namespace) -> None:
    from azero.report.findings import Choices, Findings
    from azero.report.page import check_page_path, write_page

    check_page_path(args.out, args.overwrite)
    choices = Choices(args.run.expanduser(), args.out, args.game, args.games, args.seed)
    findings = Findings(choices, args.workers)
    write_page(findings, args.out, args.overwrite)
    sentences = [climb.sentence() for climb in findings.climbs]
    print(*sentences, findings.verdict, f"Wrote {args.out}", sep="\n")
