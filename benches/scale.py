"""Both bigram methods on 100 million and on a billion made-up tokens. It needs 7 GB of disk."""

import re

from .harness import ROOT, WORK, Run, heading, made, row, seconds, timed


def cost(run: Run) -> str:
    return f"{seconds(run)}, {run.megabytes / 1000:.2f} GB"


def main() -> None:
    heading("Tokens", "Words", "Distinct bigrams", "`count`", "`build brown`", "`build exchange`")
    for tokens in (10**8, 10**9):
        text = made(f"made-up-{tokens}.txt", f"cd {ROOT}; cargo bench -q --bench corpus -- {tokens}")
        counting = timed(f"wordkin count {text} -o /dev/null 2> scale.log")
        words, bigrams = re.findall(r"(\d+) words, (\d+) distinct", (WORK / "scale.log").read_text())[0]
        builds = [
            timed(f"wordkin build {method} {text} -o scale.kin", fresh="scale.kin")
            for method in ("brown", "exchange")
        ]
        row(f"{tokens:,}", f"{int(words):,}", f"{int(bigrams):,}", *map(cost, [counting, *builds]))
