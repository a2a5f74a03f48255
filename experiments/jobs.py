"""Running parsers side by side, and reporting their scores."""

import tempfile
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

from benches.harness import THREADS, WORK, sh

Item = TypeVar("Item")
Result = TypeVar("Result")

JAVA = "java -XX:+UseSerialGC"


def on_all_cores(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(work, items))


def outputs(name: str, commands: str, files: Iterable[str]) -> dict[str, Path]:
    """Files that the commands write in a folder of their own, kept as `NAME.FILE`."""
    kept = {file: WORK / f"{name}.{file}" for file in files}
    if not all(path.exists() for path in kept.values()):
        with tempfile.TemporaryDirectory(dir=WORK) as folder:
            sh(commands, Path(folder))
            for file, path in kept.items():
                Path(folder, file).rename(path)
    return kept


def with_gain(system: Any, measure: str) -> str:
    """A score, and its gain over the first system with the 95% interval."""
    comparison = system["bootstrap"][measure]
    low, high = comparison["difference_interval"]
    gain = f", {comparison['difference']:+.2f} ({low:+.1f} to {high:+.1f})" if (low, high) != (0, 0) else ""
    return f"{system[measure]:.2f}{gain}"
