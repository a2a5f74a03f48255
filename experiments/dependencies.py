"""MaltParser, Mate and MaltOptimizer with and without cluster features, and the vote of several parsers."""

from pathlib import Path
from statistics import mean

from benches.harness import corpus, data, heading, made, maltblender, measures, row, setting, sh, unpacked

from .jobs import JAVA, on_all_cores, outputs, with_gain

TREEBANKS = {
    "en": "en-ewt/en_ewt-ud-{}.conllu.zst",
    "de": "de-udt-2.0/de-universal-ch-{}.conll.zst",
    "hu": "hu-szeged/hu_szeged-ud-{}.conllu.zst",
    "eu": "eu-bdt-2015/eu-ud-{}.conllu.zst",
}
LANGUAGES = ["en", "de", "hu"]
TRAINING_SENTENCES = 3000
KEY = "--lowercase --placeholders"
CUTS = "clusters=16,64"
RECIPES = {
    "brown": "brown -k 512",
    "exchange": "exchange -k 512",
    "spelling": "exchange -k 512 --spelling",
    "kmeans": "kmeans -k 200 --model cbow --window 1 --dim 48 --epochs 3 --min-count 2",
}
ALGORITHMS = ["nivreeager", "nivrestandard", "planar"]


def treebank(language: str, part: str, morphology: bool = False) -> Path:
    """The words alone, with the coarse tag in both tag columns."""

    def prepare() -> str:
        sentences = sh(
            f"wordkin apply {data('data/ud/' + TREEBANKS[language].format(part))} --for malt"
        ).split("\n\n")[:-1]
        kept = "".join(
            f"{sentence}\n\n" for sentence in sentences[: TRAINING_SENTENCES if part == "train" else None]
        )
        rows = (line.split("\t") for line in kept.split("\n"))
        rewritten = (
            cells[:4] + [cells[3], cells[5] if morphology else "_"] + cells[6:8] + ["_", "_"]
            if cells[0]
            else []
            for cells in rows
        )
        return "\n".join("\t".join(cells) for cells in rewritten)

    return made(f"{language}-{part}-{'morphology' if morphology else 'bare'}.conllu", prepare)


def table(language: str, recipe: str) -> Path:
    texts = f"{corpus(f'{language}-large')} {treebank(language, 'train')}"
    return made(f"{language}-{recipe}.kin", f"wordkin build {RECIPES[recipe]} {texts} {KEY} -o -")


def systems(language: str) -> dict[str, list[str]]:
    suffix = "suffix rule=last" if language == "de" else "suffix"
    brown, exchange, spelling = (
        f"feats table={table(language, recipe)} {CUTS}" for recipe in ("brown", "exchange", "spelling")
    )
    kmeans = f"feats table={table(language, 'kmeans')}"
    return {
        "Baseline": [],
        "Suffix only": [suffix],
        "Brown": [brown],
        "Exchange": [exchange],
        "K-means": [kmeans],
        "Exchange and suffix": [exchange, suffix],
        "Those three and suffix": [f"{brown} name=Brown", exchange, kmeans, suffix],
        "Spelling without guesses": [f"{spelling} guess=false"],
        "Spelling": [spelling],
        "Spelling and suffix": [spelling, suffix],
    }


def prepared(language: str, steps: list[str], target: str, morphology: bool) -> str:
    """Commands that write `train`, `dev` and `test` for a parser."""
    flags = " ".join(f"--step '{step}'" for step in steps)
    parts = ("train", "dev", "test")
    return "; ".join(
        f"wordkin apply {treebank(language, part, morphology)} {flags} --for {target} -o {part}"
        for part in parts
    )


def malt(
    language: str, name: str, steps: list[str], algorithm: str = ALGORITHMS[0], morphology: bool = False
) -> Path:
    parser = f"{JAVA} -jar {setting('WORDKIN_MALT_JAR')} -c model"
    commands = f"""{prepared(language, steps, "malt", morphology)}
        {parser} -m learn -i train -a {algorithm} -grl root -F train.features.xml
        {parser} -m parse -i test -o parsed"""
    return outputs(f"{language}-{name.replace(' ', '-')}-{algorithm}", commands, ["parsed"])["parsed"]


def mate(language: str, name: str, steps: list[str]) -> Path:
    parser = f"{JAVA} -cp {setting('WORDKIN_MATE_JAR')} is2.parser.Parser -cores 1 -hsize 8000009 -i 3"
    commands = f"{prepared(language, steps, 'mate', True)}; {parser} -model model -train train -test test -out parsed"
    return outputs(f"{language}-{name.replace(' ', '-')}-mate", commands, ["parsed"])["parsed"]


def malt_optimizer(language: str, name: str, steps: list[str]) -> Path:
    """It exits 0 whatever happens, so each phase must leave its options, and no trial may score -1."""
    jar = setting("WORDKIN_MALTOPTIMIZER_JAR")
    commands = f"""{prepared(language, steps, "malt", True)}; cp -r {jar.parent}/. .
        for phase in 1 2 3; do
            {JAVA} -jar {jar.name} -p $phase -m maltParser.jar -c train | tee log
            test -s phase${{phase}}_optFile.txt; test -z "$(grep -e '^-1.00' log)"
        done
        features=$(sed -n 's/.*feature_model (-F):\\s*//p' phase3_optFile.txt)
        {JAVA} -jar maltParser.jar -f finalOptionsFile.xml -F $features -c model -m learn -i train
        {JAVA} -jar maltParser.jar -c model -m parse -i test -o parsed"""
    return outputs(f"{language}-{name.replace(' ', '-')}-optimizer", commands, ["parsed"])["parsed"]


def scored(language: str, parses: list[Path]) -> list[dict[str, float]]:
    return list(measures(f"deps {treebank(language, 'test')} {' '.join(map(str, parses))}")["systems"])


def features() -> None:
    all_systems = dict(zip(LANGUAGES, on_all_cores(systems, LANGUAGES), strict=True))
    columns = []
    for language, steps in all_systems.items():
        jobs = [(language, *system) for system in steps.items()]
        columns.append(scored(language, on_all_cores(lambda job: malt(*job), jobs)))
    heading("LAS", *LANGUAGES, "Mean gain")
    for name, cells in zip(all_systems["en"], zip(*columns, strict=True), strict=True):
        gain = mean(cell["las"] - column[0]["las"] for cell, column in zip(cells, columns, strict=True))
        row(name, *(with_gain(cell, "las") for cell in cells), f"{gain:+.2f}")


def votes() -> None:
    heading("LAS", "Vote of plain parsers", "Vote of enriched parsers", "MaltBlender on the enriched")
    for language in LANGUAGES:
        voted: list[Path] = []
        for name in ("Baseline", "Spelling and suffix"):
            jobs = [(language, name, systems(language)[name], algorithm) for algorithm in ALGORITHMS]
            files = " ".join(map(str, on_all_cores(lambda job: malt(*job), jobs)))
            voted.append(made(f"{language}-vote{len(voted)}.conllu", f"wordkin vote {files}"))
        blend = f"{maltblender()} -o parsed -F {files}"
        plain, enriched, blended = scored(
            language, [*voted, outputs(f"{language}-blend", blend, ["parsed"])["parsed"]]
        )
        row(language, with_gain(plain, "las"), with_gain(enriched, "las"), f"{blended['las']:.2f}")


def with_morphology() -> None:
    heading("LAS with gold morphology", "Baseline", "Suffix only", "Lemma + suffix clusters and suffix")
    hungarian = " ".join(str(unpacked(f"data/text/hu-{name}.conllu.zst")) for name in ("nerkor", "eltec"))
    texts = {
        "hu": f"{hungarian} {treebank('hu', 'train')}",
        "eu": data("data/ud/" + TREEBANKS["eu"].format("train")),
    }
    for language, text in texts.items():
        lemmas = made(f"{language}-lemmas.kin", f"wordkin build brown {text} --key lemma+suffix -k 800 -o -")
        steps = {
            "Morphology": [],
            "Morphology and suffix": ["suffix"],
            "Morphology and lemmas": [f"feats table={lemmas}", "suffix"],
        }
        jobs = [(language, *system, ALGORITHMS[0], True) for system in steps.items()]
        row(
            f"MaltParser, {language}",
            *(
                with_gain(cell, "las")
                for cell in scored(language, on_all_cores(lambda job: malt(*job), jobs))
            ),
        )
        for name, parser in [("Mate", mate), ("MaltOptimizer", malt_optimizer)] if language == "hu" else []:
            pair = [(parser, language, *system) for system in list(steps.items())[::2]]
            plain, enriched = scored(language, on_all_cores(lambda job: job[0](*job[1:]), pair))
            row(f"{name}, {language}", with_gain(plain, "las"), "", with_gain(enriched, "las"))


if __name__ == "__main__":
    features()
    votes()
    with_morphology()
