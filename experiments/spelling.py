"""How well clusters give the parts of speech of rare and unseen words, with and without spelling."""

from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from benches.harness import corpus, data, heading, made, measures, row

from .dependencies import TRAINING_SENTENCES

GROUPS = ["rare", "unseen", "all"]


@dataclass
class Language:
    name: str
    train: str
    test: str
    text: str | None = None


LARGE = [
    Language("hu", "hu-szeged/*train*", "hu-szeged/*test*", "hu-large"),
    Language("de", "de-gsd/*test*", "de-gsd/*dev*", "de-large"),
    Language("en", "en-ewt/*train*", "en-ewt/*test*", "en-large"),
]
# These have no text but their training sentences.
SMALL = [
    Language("fr", "fr-sequoia/*train*", "fr-sequoia/*test*"),
    Language("eu", "eu-bdt-2015/*train*", "eu-bdt-2015/*test*"),
    Language("cs", "cs-pud/*test*", "cs-cac/*test*"),
    Language("sv", "sv-talbanken-2015/*train*", "sv-talbanken-2015/*test*"),
]


def training_set(language: Language) -> Path:
    first = f"awk -v RS= -v 'ORS=\\n\\n' 'NR <= {TRAINING_SENTENCES}'"
    return made(f"{language.name}-first.conllu", f"zstd -dc {data('data/ud/' + language.train)} | {first}")


def shares(language: Language) -> list[float | None]:
    """For each group, the share of right tokens without spelling and with it."""
    train = training_set(language)
    texts = f"{corpus(language.text) if language.text else ''} {train}"
    build = f"wordkin build exchange {texts} -k 512 --lowercase"
    plain = made(f"{language.name}-purity-plain.kin", f"{build} -o -")
    spelling = made(f"{language.name}-purity-spelling.kin", f"{build} --spelling -o -")
    test = data("data/ud/" + language.test)
    tables = measures(f"clusters {plain} {spelling} --tagged {test} --train {train}")["tables"]
    return [table["by_frequency"][group]["many_to_one"] for group in GROUPS for table in tables]


def show(name: str, values: list[float | None]) -> None:
    cells = ["none" if value is None else f"{value:.1%}" for value in values]
    row(name, *(f"{plain} → {spelling}" for plain, spelling in zip(cells[::2], cells[1::2], strict=True)))


def main() -> None:
    heading("Plain → with spelling", "Rare words", "Unseen words", "All tokens")
    large = [shares(language) for language in LARGE]
    for language, values in zip(LARGE, large, strict=True):
        show(language.name, values)
    columns = [[value for value in column if value is not None] for column in zip(*large, strict=True)]
    show("Their mean", [mean(column) if column else None for column in columns])
    for language in SMALL:
        show(f"{language.name}, from its treebank alone", shares(language))


if __name__ == "__main__":
    main()
