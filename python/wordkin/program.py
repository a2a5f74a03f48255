"""Finds and runs the `wordkin` program."""

import os
import subprocess
from collections.abc import Sequence
from functools import cache
from importlib.metadata import files
from pathlib import Path

from .errors import WordkinError

PathLike = str | os.PathLike[str]


@cache
def program() -> Path:
    """The program that was installed with this package, whether or not its folder is on PATH."""
    script = next(file for file in files("wordkin") or [] if file.name == "wordkin")
    return Path(str(script.locate())).resolve()


def run(
    arguments: Sequence[PathLike], standard_input: bytes = b"", folder: PathLike | None = None
) -> subprocess.CompletedProcess[bytes]:
    """Runs the program, and turns its failure into an exception."""
    done = subprocess.run(
        [program(), *arguments], input=standard_input, cwd=folder, capture_output=True, check=False
    )
    if done.returncode != 0:
        message = done.stderr.decode(errors="replace").strip().removeprefix("error: ")
        raise WordkinError(message or f"wordkin ended with status {done.returncode}")
    return done


def flags(**options: PathLike | None) -> list[str]:
    """`--name=value` for each option that has a value."""
    return [f"--{name.replace('_', '-')}={os.fspath(value)}" for name, value in options.items() if value]
