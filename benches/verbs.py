"""Every verb on a tiny input, a usual one and one ten times as large, with data that nothing was tuned on.

The baseline is `wc -w` on the large input: one pass that only finds the words.
"""

from pathlib import Path

from .harness import corpus, data, heading, made, number, row, sh, timed

TREES = "data/trees/is-icepahc/icepahc.psd.zst"
PARSED = "data/ud/de-udt-2.0/de-universal-ch-train.conll.zst"

# Each verb with the input that its baseline reads.
VERBS = [
    ("count {text} -o out", "text"),
    ("count {packed} --lowercase --placeholders -o out", "text"),
    ("count {text} --tokenize -o out", "text"),
    ("count {counts} --to-ngrams -o out", "text"),
    ("build brown {text} -k 18 -o out", "text"),
    ("build brown {text} -k 2000 --min-count 10 -o out", "text"),
    ("build exchange {text} -k 18 -o out", "text"),
    ("embed {text} --epochs 1 -o out", "text"),
    ("build kmeans --vectors {vectors} -o out", "vectors"),
    ("inspect {vectors} und", "vectors"),
    ("import {paths} -o out", "paths"),
    ("export {table} -o out", "paths"),
    ("inspect {table} und", "paths"),
    ("apply {conll} --step 'feats table={table}' --for malt -o out", "conll"),
    ("apply {conll} --step 'feats table={table}' --for mate -o out", "conll"),
    ("apply {conll} --step 'feats table={table}' --for udpipe -o out", "conll"),
    ("apply {trees} --step 'tags table={table}' --for berkeley -o out", "trees"),
    ("restore {conll} --original {conll} -o out", "conll"),
    ("split {trees} -o out", "trees"),
    ("eval deps {conll} {conll}", "conll"),
    ("eval trees {trees} {trees}", "trees"),
    ("vote {conll} {conll} {conll} -o out", "conll"),
    ("eval clusters {table} --corpus {text} --tagged {conll}", "text"),
    ("eval coverage {table} {conll}", "conll"),
    ("report {table} --treebank {conll} -o out", "conll"),
]


def inputs(sentences: int) -> dict[str, Path]:
    """German text and dependencies, and Icelandic trees, each repeated if it is too short."""

    def first(name: str, source: Path, count: int, separator: str) -> Path:
        def cut() -> str:
            items = sh(f"zstd -dcf {source}").strip("\n").split(separator)
            return "".join(items[index % len(items)] + separator for index in range(count))

        return made(f"{sentences}.{name}", cut)

    text = first("txt", corpus("de-large"), sentences, "\n")
    table = made(f"{sentences}.kin", f"wordkin build brown {text} -k 100 -o -")
    return {
        "text": text,
        "table": table,
        "conll": first("conll", data(PARSED), sentences // 3, "\n\n"),
        "trees": first("psd", data(TREES), sentences // 3, "\n\n"),
        "packed": made(f"{sentences}.txt.gz", f"gzip -1 -c {text}"),
        "counts": made(f"{sentences}.counts", f"wordkin count {text} -o -"),
        "paths": made(f"{sentences}.paths", f"wordkin export {table}"),
        "vectors": made(f"{sentences}.vec", f"wordkin embed {text} --epochs 1 --model cbow"),
    }


def main() -> None:
    sizes = [inputs(sentences) for sentences in (45, 45_000, 450_000)]
    heading("Command", "Tiny", "Usual", "Ten times", "Its memory", "`wc -w`")
    for command, main_input in VERBS:
        runs = [timed(f"wordkin {command.format(**files)}", fresh="out out.*") for files in sizes]
        baseline = timed(f"wc -w {sizes[-1][main_input]}")
        times = [f"{number(1000 * run.seconds)} ms" for run in [*runs, baseline]]
        shown = command.replace(" -o out", "").format(**{name: name.upper() for name in sizes[0]})
        row(f"`{shown}`", *times[:3], f"{runs[-1].megabytes:.0f} MB", times[3])
