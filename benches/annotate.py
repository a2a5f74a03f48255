"""`apply` beside mawk and Python, through each interface, and every step on every format."""

import sys
from pathlib import Path

from .harness import (
    BASELINE,
    ROOT,
    VERSUS,
    WORK,
    Run,
    corpus,
    data,
    heading,
    made,
    peer,
    row,
    serving,
    timed,
    unpacked,
    versus,
)

MAWK_PROGRAM = (
    'BEGIN{FS=OFS="\\t"} NR==FNR{t[$2]="ClusterF=" $1 "|ClusterS=" substr($1,1,4);next} '
    'NF==10&&($3 in t){$6=($6=="_"?t[$3]:$6 "|" t[$3])} 1'
)
BASQUE = "data/ud/eu-bdt/eu_bdt-ud-*.conllu.zst"


def table(name: str, source: Path, flags: str = "") -> Path:
    return made(f"{name}.kin", f"wordkin build brown {source} -k 200 {flags} -o -")


def basque() -> tuple[Path, Path, Path]:
    """200 MB of CoNLL-U, the paths of a lemma table, and a configuration that runs `feats` with that table."""
    lemmas = made("eu.kin", f"wordkin build brown {data('data/ud/eu-bdt-2015/*.zst')} --key lemma -o -")
    config = made("eu.toml", lambda: f"pipelines.p.steps = [{{ use = 'feats', table = '{lemmas}' }}]")
    return unpacked(BASQUE, 59), made("eu.paths", f"wordkin export {lemmas}"), config


def to_file(command: str, repeats: int = 5) -> Run:
    return timed(f"{command} > out", repeats, fresh="out")


def mawk(paths: Path, treebank: Path) -> Run:
    return to_file(f"{peer('mawk')} '{MAWK_PROGRAM}' {paths} {treebank}", 1)


def interfaces() -> None:
    treebank, paths, config = basque()
    heading(*VERSUS)
    awk, loop = mawk(paths, treebank), to_file(f"{BASELINE} feats {paths} {treebank}", 1)
    versus("`feats` on 200 MB of CoNLL-U", to_file(f"wordkin apply {treebank} -c {config}"), "mawk", awk)
    narrow = to_file(f"WORDKIN_SIMD=baseline wordkin apply {treebank} -c {config}")
    versus("The same with `WORDKIN_SIMD=baseline`", narrow, "mawk", awk)
    (WORK / "out").rename(WORK / "annotated")
    versus("For scale, `dd` copying that output", to_file("dd if=annotated bs=192k status=none"), "mawk", awk)
    (WORK / "annotated").unlink()
    with serving(config) as address:
        versus(
            "`feats` through `apply --server`",
            to_file(f"wordkin apply {treebank} --server {address}"),
            "mawk",
            awk,
        )
        client = f"import wordkin; wordkin.Client('{address}').annotate_file('{treebank}', 'out')"
        versus(
            "The same through the Python client",
            timed(f'{sys.executable} -c "{client}"', 3, fresh="out"),
            "a Python loop",
            loop,
        )
    script = f"--step 'script file={ROOT}/examples/scripts/neighbours.rhai table=eu.kin'"
    loop = to_file(f"{BASELINE} neighbours {paths} {treebank}", 1)
    versus(
        "`neighbours.rhai` on the same",
        to_file(f"wordkin apply {treebank} {script}", 3),
        "a Python loop",
        loop,
    )

    many = made(
        "5m.paths",
        lambda: "".join(f"{n % 1024:010b}\tword{n * 7919:x}\t{10**7 - n}\n" for n in range(5_000_000)),
    )
    large, one = (
        made("5m.kin", f"wordkin import {many} --key lemma -o -"),
        made("one.conllu", f"sed '/^$/q' {treebank}"),
    )
    ours = to_file(f"wordkin apply {one} --step 'feats table={large}'")
    versus("One sentence, a table of 5 million words", ours, "mawk", mawk(many, one))


def steps() -> None:
    treebank, _, config = basque()
    reference = treebank.stat().st_size / to_file(f"wordkin apply {treebank} -c {config}").seconds
    columns, trees = ["feats", "suffix", "tags", "terminals"], ["tags", "terminals", "labels"]
    heading("Format", *columns, "labels")
    for name, path, copies, names in [
        ("CoNLL-U", BASQUE, 30, columns),
        ("CoNLL-U Plus", "data/formats/conllu-plus/hu*.conllup", 400, columns),
        ("CoNLL-X", "data/ud/de-udt-2.0/de*train.conll.zst", 10, columns),
        ("CoNLL-2009", "data/formats/conll2009/hu*.conll09.zst", 70, columns),
        ("NEGRA export", "data/formats/negra/pcc.export.zst", 100, [*columns, "labels"]),
        ("Brackets, indented", "data/trees/is-icepahc/icepahc.psd.zst", 3, trees),
        ("Brackets, a tree a line", "data/trees/de-pcc/pcc.brackets", 150, trees),
        ("Text", "", 0, ["terminals"]),
    ]:
        source = unpacked(path, copies) if path else corpus("en-large")
        words = table(source.name, unpacked(path) if path else corpus("en-1m"))
        options = {"suffix": "rule=last" if name in ("CoNLL-X", "NEGRA export") else "", "labels": ""}
        runs = {
            step: to_file(f"wordkin apply {source} --step '{step} {options.get(step, f'table={words}')}'", 3)
            for step in names
        }
        speeds = {step: source.stat().st_size / run.seconds for step, run in runs.items()}
        cells = (
            f"{speeds[step] / 1e6:.0f} ({speeds[step] / reference:.2f})" if step in speeds else ""
            for step in [*columns, "labels"]
        )
        row(name, *cells)
    (WORK / "out").unlink()


def main() -> None:
    interfaces()
    steps()
