"""The commands of docs/own-search.md, in order, with fewer games."""

import re
import shlex
import shutil

from paths import ROOT

PAGE = (ROOT / "docs/own-search.md").read_text(encoding="utf-8")
SHORT_RUN = "iterations=1 selfplay.games=2 device.workers=1 monitor.share=0"


def test_its_commands_run(cli, tmp_path, monkeypatch, workers_here):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "steady.py").write_text(re.search(r"```python\n(.*?)```", PAGE, re.DOTALL)[1])
    shutil.copy(ROOT / "docs/examples/puct.py", tmp_path)
    commands = re.findall("^azero (.*)", PAGE, re.MULTILINE)
    assert len(commands) == 9
    for command in commands:
        command = re.sub(r"--games \d+", "--games 2 --workers 1", command)
        status, out, err = cli(*shlex.split(command.replace("minutes=1", SHORT_RUN)))
        assert status == 0 and "ordinary Python" not in err, err
        assert "what differed" in out or not command.startswith("eval")
    assert (tmp_path / "steady.pdf").read_bytes().startswith(b"%PDF")
    assert "->" in (tmp_path / "tree.dot").read_text()
