"""The Berkeley parser with a treebank's own tags and with clusters in their place."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from benches.harness import WORK, corpus, data, heading, made, measures, row, setting, sh, unpacked

from .jobs import JAVA, on_all_cores, outputs, with_gain

SPLIT_MERGE_CYCLES = 2


@dataclass
class Treebank:
    name: str
    text: Path
    parts: dict[str, Path]


@cache
def commonest_lemmas() -> dict[str, str]:
    lemmas: dict[str, Counter[str]] = defaultdict(Counter)
    for line in unpacked("data/text/de-eltec.conllu.zst").read_text().split("\n"):
        if len(cells := line.split("\t")) == 10:
            lemmas[cells[1]][cells[2]] += 1
    return {form: counts.most_common(1)[0][0] for form, counts in lemmas.items()}


def lemmatised(trees: Path) -> Path:
    """A CoNLL file with the trees' tokens, where a form that the corpus lacks is its own lemma."""

    def annotate() -> str:
        rows = [line.split("\t") for line in sh(f"wordkin apply {trees} --for malt").split("\n")[:-1]]
        for cells in (cells for cells in rows if len(cells) == 10):
            cells[2] = commonest_lemmas().get(cells[1], cells[1])
        return "".join("\t".join(cells) + "\n" for cells in rows)

    return made(f"{trees.name}.lemmas.conllu", annotate)


def parses(treebank: Treebank, key: str | None, clusters: int) -> dict[str, Path]:
    """Each held-out part, parsed from its words alone and, for cluster tags, also with those supplied."""
    name, jar = f"{treebank.name}-{key}-{clusters}", setting("WORDKIN_BERKELEY_JAR")
    steps = "--step 'labels functions=drop'"
    if key:
        train = lemmatised(treebank.parts["train"]) if key == "lemma" else treebank.parts["train"]
        recipe = f"{treebank.text} {train} -k {clusters} --key {key} --placeholders --passes 24"
        table = made(f"{name}.kin", f"wordkin build exchange {recipe} -o -")
        steps += f" --step 'tags table={table} fallback=true cluster-punct=true'"
    commands, files = [], []
    for part, trees in treebank.parts.items():
        lemmas = f"--annotations {lemmatised(trees)}" if key == "lemma" else ""
        commands.append(f"wordkin apply {trees} {lemmas} {steps} --for berkeley -o {part}")
        if part == "train":
            trainer = "edu.berkeley.nlp.PCFGLA.GrammarTrainer -treebank SINGLEFILE"
            commands.append(
                f"{JAVA} -cp {jar} {trainer} -path train -out grammar -SMcycles {SPLIT_MERGE_CYCLES}"
            )
            continue
        for mode, source in [("words", "sentences"), ("tags", "tags -useGoldPOS")][: 2 if key else 1]:
            files.append(f"{part}-{mode}")
            commands.append(
                f"{JAVA} -jar {jar} -gr grammar -inputFile {part}.{source} -outputFile {files[-1]}"
            )
    return outputs(name, "; ".join(commands), files)


def compare(treebank: Treebank, systems: list[tuple[str | None, int]]) -> None:
    all_parses = on_all_cores(lambda system: parses(treebank, *system), systems)
    columns = [(part, mode) for part in list(treebank.parts)[1:] for mode in ("words", "tags")]
    scores = []
    for part, mode in columns:
        files = " ".join(str(found.get(f"{part}-{mode}", found[f"{part}-words"])) for found in all_parses)
        scores.append(measures(f"trees {treebank.parts[part]} {files}")["systems"])
    heading(
        f"`{treebank.name}`",
        *(f"{part}, {'own tagging' if mode == 'words' else 'clusters supplied'}" for part, mode in columns),
    )
    for (key, clusters), cells in zip(systems, zip(*scores, strict=True), strict=True):
        label = f"{clusters} clusters of {key}s" if key else "The treebank's tags, own tagging"
        row(
            label,
            *(
                with_gain(cell, "f1") + (f", {cell['failed']} failed" if cell["failed"] else "")
                for cell in cells
            ),
        )


def main() -> None:
    parts = {part: unpacked(f"data/trees/en-gum/gum-{part}.ptb.zst") for part in ("train", "dev", "test")}
    compare(
        Treebank("en-gum", corpus("en-large"), parts), [(None, 0), ("form", 50), ("form", 100), ("form", 200)]
    )

    sh(f"wordkin split {data('data/trees/de-pcc/pcc.brackets')} --folds 0 -o pcc")
    parts = {part: WORK / f"pcc/{part}.brackets" for part in ("train", "test")}
    for trees in parts.values():
        lemmatised(trees)
    german = Treebank("de-pcc", unpacked("data/text/de-eltec.conllu.zst"), parts)
    compare(
        german, [(None, 0), *((key, clusters) for key in ("form", "lemma") for clusters in (25, 50, 100))]
    )


if __name__ == "__main__":
    main()
