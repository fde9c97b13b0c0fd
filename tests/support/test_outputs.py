"""A user's own file is never replaced unasked, and a full disk is no mistake of theirs."""

import errno
import io
import re
import sys
from pathlib import Path
from xml.etree import ElementTree

import onnx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import azero
from azero.arena import plots
from azero.support.outputs import check_output, write_output

MATCH = ("eval", "random", "--vs", "random", "--game", "tictactoe", "--games", 2, "--workers", 1)
COMMANDS = {
    "net.onnx": ("export", "tictactoe"),
    **{f"plot{suffix}": (*MATCH, "--plot") for suffix in plots.SUFFIXES},
}


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def full_disk(monkeypatch):
    def fail(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    return lambda: monkeypatch.setattr("os.fsync", fail)


@pytest.fixture
def figure():
    figure, (axes,) = plots.canvas("azero")
    axes.plot([1, 0])
    return figure


def assert_guarded(cli, words, path):
    path.write_bytes(b"my notes on azero")
    status, out, err = cli(*words, path)
    assert (status, out, "--overwrite" in err) == (2, "", True)
    assert path.read_bytes() == b"my notes on azero"
    assert cli(*words, path, "--overwrite")[0] == 0
    assert cli(*words, path)[0] == 0
    assert len(path.read_bytes()) > 1000


@pytest.mark.parametrize("name", COMMANDS)
def test_a_users_file_is_kept_and_an_earlier_output_is_refreshed(cli, name):
    assert_guarded(cli, COMMANDS[name], Path(name))


def test_a_report_keeps_a_users_page(cli, tiny_run):
    assert_guarded(cli, ("report", "--games", 2, "--workers", 1, tiny_run), Path("index.html"))


def test_the_refusal_comes_before_any_game(cli, tiny_run, monkeypatch):
    monkeypatch.setattr("azero.arena.match.Arena.__init__", lambda *_, **__: pytest.fail())
    for words, name in [((*MATCH, "--plot"), "a.png"), (("report", tiny_run), "a.html")]:
        Path(name).write_text("mine")
        assert cli(*words, name)[0] == 2


@pytest.mark.parametrize("suffix", plots.SUFFIXES)
def test_a_users_own_plot_is_kept_even_if_it_appears_late(figure, suffix):
    plots.check_plot_path(path := Path(f"plot{suffix}"))
    figure.savefig(path)
    with pytest.raises(azero.InputError, match="your own work"):
        plots.save_plot(figure, path)


@given(
    st.sampled_from([".html", ".svg", ".PNG", ".pdf", ".onnx"]),
    st.binary(),
    st.floats(0, 1),
    st.binary(min_size=1),
)
def test_an_output_is_the_users_once_it_is_edited(tmp_path_factory, suffix, content, where, edit):
    path = tmp_path_factory.mktemp("edited") / f"output{suffix}"
    write_output(path, content + b"startxref\0\0\0\0IEND", overwrite=False)
    check_output(path, overwrite=False)
    written = path.read_bytes()
    place = int(where * len(written))
    path.write_bytes(written[:place] + edit + written[place:])
    with pytest.raises(azero.InputError, match="your own work"):
        check_output(path, overwrite=False)


def test_an_empty_file_holds_nothing_to_lose():
    (path := Path("made-by-mktemp.svg")).touch()
    write_output(path, b"<svg/>", overwrite=False)
    assert path.read_bytes().startswith(b"<svg/>")


def test_a_sealed_file_is_valid_in_its_format(cli, figure):
    for suffix in plots.SUFFIXES:
        plots.save_plot(figure, Path(f"a{suffix}"))
    with Image.open("a.png") as picture:
        picture.verify()
    with Image.open("a.png") as picture:
        assert picture.text["Comment"].startswith("azero ")
    assert ElementTree.parse("a.svg").getroot().tag.endswith("svg")
    pdf = Path("a.pdf").read_bytes()
    assert pdf[int(re.search(rb"\nstartxref\n(\d+)\n%%EOF\n$", pdf)[1]) :].startswith(b"xref")
    assert cli("export", "tictactoe", "a.onnx")[0] == 0
    onnx.checker.check_model(model := onnx.load("a.onnx"))
    assert [entry.key for entry in model.metadata_props] == ["game", "command", "seal"]


@pytest.mark.parametrize(
    "words",
    [
        ("export", "tictactoe", "net.onnx"),
        (*MATCH, "--plot", "plot.png"),
        (*MATCH, "--save", "games.sgf"),
        ("analyze", "rollout:sims=5", "a1b1", "--game", "tictactoe", "--save", "game.sgf"),
    ],
    ids=lambda words: words[-1],
)
def test_a_full_disk_is_status_1_and_leaves_nothing(cli, full_disk, words):
    full_disk()
    status, _, err = cli(*words)
    assert (status, f"cannot write {words[-1]}: No space left" in err) == (1, True)
    assert list(Path().iterdir()) == []


def test_a_full_disk_does_not_end_a_game_in_the_terminal(cli, full_disk, monkeypatch):
    full_disk()
    monkeypatch.setattr(sys, "stdin", io.StringIO("b2\nsave game.sgf\nhint\n"))
    status, out, _ = cli("play", "random", "--game", "tictactoe")
    assert (status, bool(re.search("No space left.*Hint: ", out, re.DOTALL))) == (0, True)
