"""Scoring and voting on a million tokens, beside udeval, EVALB and MaltBlender.

The parses are the gold trees with seeded errors; `experiments/` compares the results on real parses.
"""

import random
from pathlib import Path

from .harness import VERSUS, heading, made, maltblender, peer, timed, unpacked, versus


def with_errors(gold: Path, seed: int) -> str:
    """One word in six moves to its grandparent, which keeps a tree, and one in ten gets another label."""
    chance, sentences = random.Random(seed), []
    for sentence in gold.read_text().strip("\n").split("\n\n"):
        rows = [line.split("\t") for line in sentence.split("\n")]
        for cells in (cells for cells in rows if cells[6] != "0"):
            above = rows[int(cells[6]) - 1][6]
            cells[6] = above if above != "0" and chance.random() < 1 / 6 else cells[6]
            cells[7] = "dep" if chance.random() < 0.1 else cells[7]
        sentences.append("".join("\t".join(cells) + "\n" for cells in rows) + "\n")
    return "".join(sentences)


def dependencies() -> tuple[Path, list[Path]]:
    source = unpacked("data/ud/en-ewt/en_ewt-ud-train.conllu.zst", 5)
    gold = made("gold.conllu", f"wordkin apply {source} --for malt | cut -f 1-8 | sed '/./s/$/\\t_\\t_/'")

    def parse(seed: int) -> Path:
        return made(f"parse{seed}.conllu", lambda: with_errors(gold, seed))

    return gold, [parse(seed) for seed in range(3)]


def main() -> None:
    gold, parses = dependencies()
    heading(*VERSUS)
    ours = timed(f"wordkin eval deps {gold} {parses[0]} --convention conll2018", 3)
    versus("`eval deps`", ours, "udeval", timed(f"{peer('udeval')} {gold} {parses[0]}"))

    source, parameters = (
        unpacked("data/trees/en-gum/gum-train.ptb.zst", 8),
        made("evalb.prm", "wordkin companion berkeley"),
    )
    trees = made("gold.ptb", f"wordkin apply {source} --for berkeley")
    parsed = made("parsed.ptb", f"sed 's/(PP /(ADVP /' {trees}")
    ours = timed(f"wordkin eval trees {trees} {parsed} --evalb -p {parameters}", 3)
    versus("`eval trees`", ours, "EVALB", timed(f"{peer('evalb')} -p {parameters} {trees} {parsed}", 3))

    files = " ".join(map(str, parses))
    ours = timed(f"wordkin vote {files} -o voted", 3, fresh="voted")
    blender = f"{maltblender()} -o blended -F {files}"
    versus("`vote` of three parses", ours, "MaltBlender", timed(blender, limit=100 * ours.seconds))
