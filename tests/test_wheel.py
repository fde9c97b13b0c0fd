"""The built wheel is whole, works where there is no checkout, and reads no array out of range.

The last two each need everything compiled afresh, which takes minutes. So they share that.
"""

import json
import os
import shutil
import site
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest
import tiny

from azero.nets.finding import shipped_names

ROOT = Path(__file__).parents[1]
PACKAGES = {"azero": "azero", "configs": "azero/configs", "checkpoints": "azero/checkpoints"}


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8", timeout=400)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A copy, since a build leaves files beside its source, and picks up those of earlier ones."""
    folder = tmp_path_factory.mktemp("source")
    for name in PACKAGES:
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "setup.py", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, folder)
    return folder


@pytest.fixture(scope="module")
def wheel(source):
    run(sys.executable, "-m", "build", "--no-isolation", "--skip-dependency-check", cwd=source)
    return next(source.glob("dist/*.whl"))


def test_the_wheel_holds_every_module_config_static_file_and_net(source, wheel):
    expected = {
        f"{inside}/{path.relative_to(source / name).as_posix()}"
        for name, inside in PACKAGES.items()
        for path in (source / name).rglob("*")
        if path.is_file() and path.suffix != ".md" and not path.name.startswith(".")
    }
    with zipfile.ZipFile(wheel) as archive:
        packed = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert {name for name in packed if not name.endswith(".md")} == expected
    assert {f"azero/checkpoints/{name}.safetensors" for name in shipped_names()} <= packed


@pytest.fixture(scope="module")
def python(wheel, tmp_path_factory):
    """Of an environment with the wheel. It compiles with bounds checks, for the plainest CPU."""
    home = tmp_path_factory.mktemp("environment")
    venv.create(home, symlinks=sys.platform != "win32")
    paths = sysconfig.get_paths("venv", vars={"base": home, "platbase": home})
    python = shutil.which("python", path=paths["scripts"])
    pip = (sys.executable, "-m", "pip", "--python", python, "--disable-pip-version-check")
    run(*pip, "install", "--no-deps", "--no-index", wheel, cwd=home)
    # This lends it the dependencies. The editable azero stays out, since that needs its own .pth.
    Path(paths["purelib"], "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    where = "import azero.configs; print(azero.configs.__file__)"
    assert Path(run(python, "-c", where, cwd=home).strip()).is_relative_to(home)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NUMBA_CACHE_DIR", str(home / "cache"))
        patch.setenv("NUMBA_OPT", "1")  # quicker to compile
        patch.setenv("NUMBA_BOUNDSCHECK", "1")
        patch.setenv("NUMBA_CPU_NAME", "generic")
        yield python


def test_no_search_reads_out_of_range(python, tmp_path, monkeypatch):
    """A CPU without vector instructions must also give the same signatures."""
    folders = [ROOT / "tests/helpers", ROOT / "tests/search"]
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(map(str, folders)))
    run(python, Path(__file__).with_name("bounds_check.py"), cwd=tmp_path)


def test_the_installed_command_trains_and_evaluates_in_an_empty_folder(python, tmp_path):
    azero = shutil.which("azero", path=Path(python).parent)
    run(azero, "train", *tiny.settings("iterations=2"), cwd=tmp_path)
    (trained,) = (tmp_path / "runs").iterdir()
    for player in (trained, *shipped_names()[:1]):
        words = (f"{player}:sims=4", "--vs", "random", "--games", "2", "--workers", "1", "--json")
        assert json.loads(run(azero, "eval", *words, cwd=tmp_path))["games"] == 2
