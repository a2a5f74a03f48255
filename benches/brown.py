"""Counting and Brown clustering, beside wcluster."""

import re

from .harness import THREADS, VERSUS, WORK, Run, corpus, heading, peer, timed, versus


def wcluster(name: str, clusters: int, min_count: int, limit: float | None) -> tuple[Run, Run]:
    """Its whole time and its reading time. If it is ended early, the first comes from its steady rate per word."""
    # It deletes all files in its output folder, and reuses stale caches beside the corpus.
    setup = f"mkdir wcluster; cd wcluster; ln -s {corpus(name)} text"
    flags = f"--c {clusters} --min-occur {min_count} --threads {THREADS} --output_dir out"
    whole = timed(f"{setup}; {peer('wcluster')} --text text {flags}", limit=limit, fresh="wcluster")
    log = (WORK / "wcluster/out/log").read_text(errors="replace")
    reading = float(re.findall(r"left/right phrases.*cumulative ([\d.]+)s", log)[0])
    if not whole.finished:
        done, words, spent = re.findall(r"Merging phrase: (\d+)/(\d+):.*cumulative ([\d.]+)s", log)[-1]
        whole = Run(reading + float(spent) * (int(words) - clusters) / (int(done) - clusters + 1), 0, True)
    return whole, Run(reading, 0, True)


def main() -> None:
    heading(*VERSUS)
    for name, clusters, min_count, limit in [
        ("en-1m", 200, 1, None),
        ("en-1m", 800, 1, 30),
        ("en-large", 800, 5, 45),
    ]:
        build = (
            f"wordkin build brown {corpus(name)} -k {clusters} --min-count {min_count} --stream -o brown.kin"
        )
        ours = timed(build, 3, fresh="brown.kin")
        whole, reading = wcluster(name, clusters, min_count, limit)
        work = f"Brown, `{name}`, k = {clusters}, minimum count {min_count}"
        versus(work, ours, "wcluster, from its rate" if limit else "wcluster", whole)
    ours = timed(f"wordkin count {corpus('en-large')} --stream -o large.counts", 7, fresh="large.counts")
    versus("Reading and counting `en-large`", ours, "wcluster's reading phase", reading)
