"""Settings, data and timing, for the benchmarks and the experiments."""

import json
import os
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parent.parent
WORDKIN = Path(os.environ.get("WORDKIN", ROOT / "target/release/wordkin")).resolve()
WORK = Path(os.environ.get("WORDKIN_WORK", ROOT / "target/work")).resolve()
THREADS = len(os.sched_getaffinity(0))
BASELINE = f"{sys.executable} {ROOT}/benches/baselines.py"

WORK.mkdir(parents=True, exist_ok=True)
os.environ["PATH"] = f"{WORDKIN.parent}{os.pathsep}{os.environ['PATH']}"


def setting(name: str) -> Path:
    if name not in os.environ:
        raise SystemExit(f"set {name}; docs/benchmarks.md says to what")
    return Path(os.environ[name]).resolve()


def data(path: str) -> Path:
    return setting("WORDKIN_DATA") / path


def peer(name: str) -> str:
    found = shutil.which(name)
    if not found:
        raise SystemExit(f"put {name} on PATH")
    return found


def maltblender() -> str:
    """Its command for equal weights. It wants a scorer even so."""
    scorer = f"-DPERL={peer('perl')} -DEVALUATOR={peer('eval07.pl')}"
    return f"java {scorer} -jar {setting('WORDKIN_MALTBLENDER_JAR')} -w 2 -l 3"


def sh(command: str, folder: Path = WORK) -> str:
    """Runs shell commands that must succeed, and returns their standard output."""
    done = subprocess.run(
        ["bash", "-eo", "pipefail", "-c", command], cwd=folder, capture_output=True, text=True, check=False
    )
    if done.returncode != 0:
        raise RuntimeError(f"{command}\n{done.stdout[-1000:]}\n{done.stderr[-2000:]}")
    return done.stdout


def measures(arguments: str) -> Any:
    """The results of `wordkin eval`."""
    return json.loads(sh(f"wordkin eval {arguments} --json"))


def made(name: str, recipe: str | Callable[[], str]) -> Path:
    """A file of the work folder. If it is missing, a command's output or a function's result fills it."""
    path, draft = WORK / name, WORK / f"{name}.{threading.get_ident()}.draft"
    if not path.exists():
        if isinstance(recipe, str):
            sh(f"({recipe}) > {draft}")
        else:
            draft.write_text(recipe())
        draft.rename(path)
    return path


def unpacked(path: str, copies: int = 1) -> Path:
    """A file of the data, or all that a pattern matches, as plain text and repeated."""
    name = path.rsplit("/")[-1].removesuffix(".zst").replace("*", "")
    return made(f"{copies}x-{name}", f"for _ in $(seq {copies}); do zstd -dcf {data(path)}; done")


def corpus(name: str) -> Path:
    return unpacked(f"data/text/{name}.txt.zst")


@dataclass
class Run:
    seconds: float
    megabytes: float
    finished: bool


def timed(command: str, repeats: int = 1, limit: float | None = None, fresh: str = "") -> Run:
    """The median wall time and the peak memory of a command, which is ended after `limit` seconds.

    The files in `fresh` are deleted before each run, off the clock.
    """
    runs = []
    for _ in range(repeats):
        sh(f"rm -rf {fresh}")
        with tempfile.NamedTemporaryFile() as memory, tempfile.TemporaryFile() as messages:
            # Measured from here, a child's peak would include this interpreter's memory.
            wrapped = [peer("time"), "-f", "%M", "-o", memory.name, "bash", "-ec", command]
            start = time.perf_counter()
            process = subprocess.Popen(
                wrapped, cwd=WORK, stdout=messages, stderr=messages, start_new_session=True
            )
            try:
                status = process.wait(limit)
            except subprocess.TimeoutExpired:
                return Run(time.perf_counter() - start, 0, False)
            finally:
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGKILL)
                    process.wait()
            seconds = time.perf_counter() - start
            if status != 0:
                messages.seek(0)
                raise RuntimeError(f"{command}\n{messages.read().decode(errors='replace')[-2000:]}")
            runs.append(Run(seconds, int(memory.read()) * 1024 / 1e6, True))
    return Run(statistics.median(run.seconds for run in runs), max(run.megabytes for run in runs), True)


@contextmanager
def serving(config: Path) -> Iterator[str]:
    """Yields the address of a daemon on loopback."""
    command = [str(WORDKIN), "serve", "-c", str(config), "--listen", "127.0.0.1:0", "--exit-with-stdin"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as daemon:
        assert daemon.stderr is not None
        yield json.loads(daemon.stderr.readline())["address"]


def heading(*cells: str) -> None:
    print()
    row(*cells)
    row(*["---"] * len(cells))


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def number(value: float) -> str:
    """With about three digits."""
    return f"{value:,.0f}" if value >= 99.5 else f"{value:.3g}"


def seconds(run: Run) -> str:
    return f"{'' if run.finished else 'over '}{number(run.seconds)} s"


def ratio(theirs: Run, ours: Run) -> str:
    return f"{'' if theirs.finished else 'over '}{number(theirs.seconds / ours.seconds)}×"


def versus(work: str, ours: Run, name: str, theirs: Run) -> None:
    """A row under `VERSUS`."""
    row(work, seconds(ours), f"{ours.megabytes:.0f} MB", name, seconds(theirs), ratio(theirs, ours))


VERSUS = ("Work", "wordkin", "Memory", "Peer", "Its time", "Ratio")
