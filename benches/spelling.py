"""What a model of spelling costs: in building a table, and in guessing unknown words."""

import random

from .annotate import to_file
from .harness import corpus, heading, made, ratio, row, seconds, timed, unpacked

UNKNOWN_SHARE = 0.2
BUILDS = [("en-1m", 50), ("en-1m", 512), ("de-large", 512), ("hu-large", 50), ("hu-large", 512)]
TREEBANK = "data/text/hu-eltec.conllu.zst"


def building() -> None:
    heading("`build exchange --lowercase`", "Plain", "`--spelling`", "Ratio")
    for name, clusters in BUILDS:
        build = f"wordkin build exchange {corpus(name)} -k {clusters} --lowercase -o ours.kin"
        repeats = 3 if name == "en-1m" else 1
        plain = timed(build, repeats, fresh="ours.kin")
        spelling = timed(f"{build} --spelling", repeats, fresh="ours.kin")
        row(f"`{name}`, k = {clusters}", seconds(plain), seconds(spelling), ratio(spelling, plain))


def with_unknown_words(treebank: str) -> str:
    """Some words get other first letters, so that they keep their endings and hardly ever repeat."""
    chance = random.Random(1)
    rows = [line.split("\t") for line in treebank.split("\n")]
    for cells in rows:
        if len(cells) == 10 and chance.random() < UNKNOWN_SHARE:
            cells[1] = "".join(chance.choices("bcdfghjklmnpqrstvwxz", k=4)) + cells[1][1:]
    return "\n".join("\t".join(cells) for cells in rows)


def guessing() -> None:
    known = unpacked(TREEBANK, 3)
    unknown = made("hu-unknown.conllu", lambda: with_unknown_words(known.read_text()))
    heading("`feats` on 3M Hungarian tokens", "All known", "A fifth unknown", "Ratio")
    for name, key in [("cased", ""), ("lower-cased", "--lowercase --placeholders")]:
        recipe = f"{corpus('hu-large')} {unpacked(TREEBANK)} -k 512 --passes 10 --spelling {key}"
        words = made(f"hu-guesses-{name}.kin", f"wordkin build exchange {recipe} -o -")
        none, some = (
            to_file(f"wordkin apply {text} --step 'feats table={words}'", 7) for text in (known, unknown)
        )
        row(f"A {name} table", seconds(none), seconds(some), ratio(some, none))


def main() -> None:
    building()
    guessing()
