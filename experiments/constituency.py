"""The Berkeley parser with a treebank's own tags and with clusters in their place."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from benches.harness import WORK, corpus, data, heading, made, measures, row, setting, sh, unpacked

from .jobs import JAVA, on_all_cores, outputs, with_gain

SPLIT_MERGE_CYCLES = 2
SPELLING = "--lowercase --spelling"


@dataclass
class Treebank:
    name: str
    text: Path
    parts: dict[str, Path]


@dataclass
class System:
    """What the parser is given for tags, and whether rare words are replaced with their clusters."""

    key: str | None = None
    clusters: int = 0
    spelling: bool = False
    replaces_rare: bool = False

    def label(self) -> str:
        tags = f"{self.clusters} clusters of {self.key}s" if self.key else "The treebank's tags"
        with_spelling = " with spelling" if self.spelling else ""
        return tags + with_spelling + (", rare words replaced" if self.replaces_rare else "")


WITH_SPELLING = [
    System("form", 50, spelling=True),
    System("form", 50, spelling=True, replaces_rare=True),
    System(replaces_rare=True),
]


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


def steps_of(treebank: Treebank, system: System) -> str:
    trees = treebank.parts["train"]

    def table(name: str, options: str, train: Path = trees) -> Path:
        recipe = f"{treebank.text} {train} --placeholders {options}"
        return made(f"{treebank.name}-{name}.kin", f"wordkin build exchange {recipe} -o -")

    steps = ["labels functions=drop"]
    if system.spelling:
        tags = table(f"spelling-{system.clusters}", f"-k {system.clusters} {SPELLING}")
        steps.append(f"tags table={tags} cluster-punct=true")
    elif system.key:
        train = lemmatised(trees) if system.key == "lemma" else trees
        options = f"-k {system.clusters} --key {system.key} --passes 24"
        tags = table(f"{system.key}-{system.clusters}", options, train)
        steps.append(f"tags table={tags} fallback=true cluster-punct=true")
    if system.replaces_rare:
        words = table("spelling-512", f"-k 512 {SPELLING}")
        steps.append(f"terminals table={words} rare-in={trees} capitals=true")
    return " ".join(f"--step '{step}'" for step in steps)


def parses(treebank: Treebank, system: System) -> dict[str, Path]:
    """Each held-out part, parsed from its words alone and, for cluster tags, also with those supplied."""
    name = f"{treebank.name}-{system.label().replace(' ', '-')}".replace("'", "")
    jar = setting("WORDKIN_BERKELEY_JAR")
    key = system.key
    steps = steps_of(treebank, system)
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


def compare(treebank: Treebank, systems: list[System]) -> None:
    all_parses = on_all_cores(lambda system: parses(treebank, system), systems)
    columns = [(part, mode) for part in list(treebank.parts)[1:] for mode in ("words", "tags")]
    scores = []
    for part, mode in columns:
        files = " ".join(str(found.get(f"{part}-{mode}", found[f"{part}-words"])) for found in all_parses)
        scores.append(measures(f"trees {treebank.parts[part]} {files}")["systems"])
    heading(
        f"`{treebank.name}`",
        *(f"{part}, {'own tagging' if mode == 'words' else 'clusters supplied'}" for part, mode in columns),
    )
    for system, cells in zip(systems, zip(*scores, strict=True), strict=True):
        row(
            system.label(),
            *(
                with_gain(cell, "f1") + (f", {cell['failed']} failed" if cell["failed"] else "")
                for cell in cells
            ),
        )


def main() -> None:
    parts = {part: unpacked(f"data/trees/en-gum/gum-{part}.ptb.zst") for part in ("train", "dev", "test")}
    plain = [System("form", clusters) for clusters in (50, 100, 200)]
    compare(Treebank("en-gum", corpus("en-large"), parts), [System(), *plain, *WITH_SPELLING])

    sh(f"wordkin split {data('data/trees/de-pcc/pcc.brackets')} --folds 0 -o pcc")
    parts = {part: WORK / f"pcc/{part}.brackets" for part in ("train", "test")}
    for trees in parts.values():
        lemmatised(trees)
    german = Treebank("de-pcc", unpacked("data/text/de-eltec.conllu.zst"), parts)
    plain = [System(key, clusters) for key in ("form", "lemma") for clusters in (25, 50, 100)]
    compare(german, [System(), *plain, *WITH_SPELLING])


if __name__ == "__main__":
    main()
