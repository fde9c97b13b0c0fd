"""The tutorial's commands, in order, with smaller budgets."""

import re
import shlex

from paths import ROOT

PAGE = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8")
SMALLER = {
    "minutes=1": "iterations=1 selfplay.games=2 device.workers=1 monitor.share=0",
    "seed=1,2,3": "seed=1",
    "--ratings": "--ratings --anchor random --games 2",
}


def test_its_commands_run(cli, tmp_path, monkeypatch, workers_here):
    monkeypatch.chdir(tmp_path)
    commands = re.findall("^azero (.*)", PAGE, re.MULTILINE)
    assert len(commands) == 7
    for command in commands:
        for usual, smaller in SMALLER.items():
            command = command.replace(usual, smaller)
        command = re.sub(r"--games \d+", "--games 2 --workers 1", command)
        status, out, err = cli(*shlex.split(command))
        assert status == 0, err
    assert "selfplay.sims=8" in out
