"""Fixtures that many test files share."""

import subprocess
import sys

import pytest
from hypothesis import settings

settings.register_profile("azero", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("azero")


@pytest.fixture
def azero(tmp_path):
    """Run the command line as a user would, in an empty folder."""

    def run(*args, stdin="", env=None, timeout=300):
        return subprocess.run(
            [sys.executable, "-m", "azero", *map(str, args)],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            cwd=tmp_path,
            env=env,
            timeout=timeout,
        )

    return run


@pytest.fixture
def cli(capsys):
    """Run the command line in this process, which is quicker. Returns (status, stdout, stderr)."""
    from azero.cli.main import main

    def run(*args):
        try:
            status = main([str(arg) for arg in args])
        except SystemExit as stop:
            status = stop.code
        return (status, *capsys.readouterr())

    return run
