"""The built wheel is whole, and works where there is no checkout."""

import json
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
    for name in ("pyproject.toml", "README.md", "LICENSE"):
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


def test_the_installed_command_trains_and_evaluates_in_an_empty_folder(
    wheel, tmp_path, monkeypatch
):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))  # as on a first run
    home, empty = tmp_path / "environment", tmp_path / "empty"
    venv.create(home, symlinks=sys.platform != "win32")
    empty.mkdir()
    paths = sysconfig.get_paths("venv", vars={"base": home, "platbase": home})
    python = shutil.which("python", path=paths["scripts"])
    pip = (sys.executable, "-m", "pip", "--python", python, "--disable-pip-version-check")
    run(*pip, "install", "--no-deps", "--no-index", wheel, cwd=empty)
    # This lends it the dependencies. The editable azero stays out, since that needs its own .pth.
    Path(paths["purelib"], "borrowed.pth").write_text("\n".join(site.getsitepackages()))

    where = "import azero.configs; print(azero.configs.__file__)"
    assert Path(run(python, "-c", where, cwd=empty).strip()).is_relative_to(home)
    azero = shutil.which("azero", path=paths["scripts"])
    run(azero, "train", *tiny.settings("iterations=2"), cwd=empty)
    (trained,) = (empty / "runs").iterdir()
    for player in (trained, *shipped_names()[:1]):
        words = (f"{player}:sims=4", "--vs", "random", "--games", "2", "--workers", "1", "--json")
        assert json.loads(run(azero, "eval", *words, cwd=empty))["games"] == 2
