"""Each method on corpora and vectors that are full of ties, beside its time on `en-1m`."""

import random
from collections.abc import Callable, Iterable
from pathlib import Path

from .harness import Run, corpus, heading, made, ratio, row, seconds, timed

# About as many as `en-1m` has.
TYPES = 52_000
TOKENS = 1_000_000
DIMENSIONS = 100
# A run is ended when it has taken this many times as long as on `en-1m`.
PATIENCE = 10


def lines(sentences: Iterable[str]) -> str:
    return "".join(f"{sentence}\n" for sentence in sentences)


def word_list(types: int) -> str:
    return lines(f"w{word}" for word in range(types))


def distinct_words(per_line: int, shuffled: bool = False) -> str:
    """Words of equal count enter in the order of their bytes, so shuffling keeps neighbours apart."""
    words = [f"w{word}" for word in range(TYPES)]
    if shuffled:
        random.Random(1).shuffle(words)
    return lines(" ".join(words[start : start + per_line]) for start in range(0, TYPES, per_line))


def groups(count: int) -> str:
    return lines(f"left{word % count} w{word} right{word % count}" for word in range(TYPES))


def proportional_counts() -> str:
    return lines(f"a w{word} b\nc w{word} d\n" * (1 + word % 5) + f"e x{word % 7}" for word in range(TYPES))


def full_grid(side: int) -> str:
    return lines(f"a{left} b{right}" for left in range(side) for right in range(side))


def random_words() -> str:
    """Nothing ties exactly here, but no pair stands out either."""
    chance = random.Random(1)
    return lines(" ".join(f"w{chance.randrange(TYPES)}" for _ in range(20)) for _ in range(TOKENS // 20))


CORPORA: dict[str, Callable[[], str]] = {
    "list of 2,000 words": lambda: word_list(2000),
    "list of 52,000 words": lambda: word_list(TYPES),
    "that list 19 times": lambda: word_list(TYPES) * 19,
    "distinct words on one line": lambda: distinct_words(TYPES),
    "that line 19 times": lambda: distinct_words(TYPES) * 19,
    "that line shuffled": lambda: distinct_words(TYPES, shuffled=True),
    "distinct words two a line": lambda: distinct_words(2),
    "distinct words ten a line": lambda: distinct_words(10),
    "those lines shuffled": lambda: distinct_words(10, shuffled=True),
    "one frame": lambda: lines(f"the w{word} of" for word in range(TYPES)) * 6,
    "5 frames": lambda: groups(5),
    "300 frames": lambda: groups(300),
    "2,000 frames": lambda: groups(2000),
    "proportional counts": proportional_counts,
    "every pair of two lists": lambda: full_grid(700),
    "uniformly random words": random_words,
    "one word": lambda: "word " * TOKENS,
    "each word doubled": lambda: lines(f"w{word} w{word}" for word in range(TYPES)),
    "one sentence": lambda: "the cat sat on a mat\n" * (TOKENS // 6),
    "text and a list": lambda: corpus("en-1m").read_text() + word_list(TYPES),
    "short text and a list": lambda: corpus("en-1m").read_text()[:10_000] + "\n" + word_list(TYPES),
}


def few_vectors(distinct: int, scale: float = 1, noise: float = 0) -> str:
    """In word2vec's text format."""
    chance = random.Random(1)
    centres = [[scale * chance.gauss() for _ in range(DIMENSIONS)] for _ in range(distinct)]

    def vector(word: int) -> str:
        return " ".join(f"{value + noise * chance.random():.6f}" for value in centres[word % distinct])

    return f"{TYPES} {DIMENSIONS}\n" + lines(f"w{word} {vector(word)}" for word in range(TYPES))


VECTORS: dict[str, Callable[[], str]] = {
    "identical vectors": lambda: few_vectors(1),
    "nearly identical vectors": lambda: few_vectors(1, noise=1e-4),
    "zero vectors": lambda: few_vectors(1, scale=0),
    "5 distinct vectors": lambda: few_vectors(5),
    "300 distinct vectors": lambda: few_vectors(300),
}


def files(inputs: dict[str, Callable[[], str]]) -> dict[str, Path]:
    paths = {}
    for name, contents in inputs.items():
        paths[name] = made("degenerate-" + name.replace(" ", "-").replace(",", ""), contents)
    return paths


def build(method: str, path: Path, limit: float | None = None) -> Run:
    return timed(f"wordkin build {method} {path} -o degenerate.kin", limit=limit, fresh="degenerate.kin")


def compare(method: str, real: Path, inputs: dict[str, Path]) -> None:
    usual = build(method, real)
    for name, path in inputs.items():
        run = build(method, path, limit=PATIENCE * usual.seconds)
        row(f"`{method}`", name, seconds(run), seconds(usual), ratio(run, usual))


def main() -> None:
    text = corpus("en-1m")
    corpora = files(CORPORA)
    heading("Method", "Input", "Time", "On `en-1m`", "Ratio")
    for method in [
        "brown -k 100",
        "brown -k 800",
        "brown -k 800 --stream",
        "brown -k 2000",
        "exchange -k 100",
        "exchange -k 800",
        "exchange -k 800 --stream",
        "kmeans -k 800 --min-count 1 --hierarchy",
    ]:
        compare(method, text, corpora)
    real_vectors = made("en-1m.vec", f"wordkin embed {text} --min-count 1 --dim {DIMENSIONS} -o -")
    vectors = files(VECTORS)
    for method in [
        "kmeans -k 800 --vectors",
        "kmeans -k 800 --hierarchy --vectors",
        "kmeans -k 3000 --hierarchy --vectors",
    ]:
        compare(method, real_vectors, vectors)
