"""Fixtures of the Python tests, which run against the installed wheel."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
import wordkin


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A current folder with a copy of `examples`, and the program on PATH."""
    shutil.copytree(
        Path(__file__).parent / "examples", tmp_path / "examples", ignore=shutil.ignore_patterns("*.kin")
    )
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{wordkin.program().parent}{os.pathsep}{os.environ['PATH']}")
    return tmp_path


@pytest.fixture
def sh(folder):
    """Runs shell commands that must succeed, and returns their standard output."""

    def run(commands):
        done = subprocess.run(
            ["bash", "-euo", "pipefail", "-c", commands], capture_output=True, text=True, check=False
        )
        assert done.returncode == 0, f"{commands}\n{done.stdout[-2000:]}\n{done.stderr[-2000:]}"
        return done.stdout

    return run


@pytest.fixture
def setting():
    """The value of an environment variable, without which the test is skipped."""
    return lambda name: os.environ.get(name) or pytest.skip(f"needs {name}")


@pytest.fixture
def tool():
    """A program on PATH, without which the test is skipped."""
    return lambda name: shutil.which(name) or pytest.skip(f"needs {name} on PATH")


@pytest.fixture
def data(folder, setting):
    """Links the real data into the current folder."""
    for name in ("data", "golden", "tools"):
        (folder / name).symlink_to(Path(setting("WORDKIN_DATA"), name))
