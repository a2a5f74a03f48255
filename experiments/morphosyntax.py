"""How much of the parts of speech Exchange clusters hold, by the protocol of Ciosici, Derczynski and Assent."""

from pathlib import Path
from typing import Any

from benches.harness import data, heading, made, measures, row, sh, unpacked

LANGUAGES = {"English": "en-*", "French": "fr-*", "Czech": "cs-*"}


def treebanks() -> dict[str, Path]:
    """The paper's languages, and then controls that differ only in size."""
    files = {language: data(f"data/ud/{folders}/*.zst") for language, folders in LANGUAGES.items()}
    hungarian = unpacked("data/text/hu-nerkor.conllu.zst")
    return files | {
        "English, a quarter": thinned("en", files["English"], 4),
        "Hungarian": hungarian,
        "Hungarian, a fourteenth": thinned("hu", hungarian, 14),
    }


def thinned(name: str, files: Path, step: int) -> Path:
    sentences = f"""awk -v RS= -v 'ORS=\\n\\n' 'NR % {step} == 0'"""
    return made(f"{name}-one-in-{step}.conllu", f"zstd -dcf {files} | {sentences}")


def correlations(build: str, files: Path, random_share: float) -> Any:
    """Over the random start and 50 stochastic passes."""
    sh(f"rm -rf passes; {build} --stochastic {random_share} --passes 50 --keep-passes passes -o /dev/null")
    sh(f"{build} --passes 0 -o start.kin")
    return measures(f"clusters start.kin passes/*.kin --corpus {files} --tagged {files} --threshold 5")[
        "correlations"
    ]


def main() -> None:
    heading(
        "Language",
        "Tokens",
        "Purity",
        "Baseline",
        "From 5",
        "Pearson, 0.2% random",
        "Pearson, 5%",
        "Spearman, 5%",
        "Several tags",
        "Strict, bound",
    )
    for language, files in treebanks().items():
        build = f"wordkin build exchange {files} -k 18 --lowercase --placeholders"
        sh(f"{build} --key form+tag -o tagged.kin; {build} -o forms.kin")
        every, frequent = (
            measures(f"clusters tagged.kin --tagged {files} --threshold {least}") for least in (1, 5)
        )
        calm, noisy = (correlations(f"{build} --key form+tag", files, share) for share in (0.002, 0.05))
        forms = measures(f"clusters forms.kin --tagged {files} --threshold 5")
        row(
            language,
            f"{measures(f'coverage forms.kin {files} --punctuation')['tokens']:,}",
            *(f"{share:.1%}" for share in (every["purity"], every["purity_baseline"], frequent["purity"])),
            *(
                f"{found['purity'][kind]:.2f}, {found['adjusted_mi'][kind]:.2f}"
                for found, kind in [(calm, "pearson"), (noisy, "pearson"), (noisy, "spearman")]
            ),
            f"{forms['polysemous']:.1%}",
            f"{forms['strict_purity']:.1%}, {forms['strict_upper_bound']:.1%}",
        )


if __name__ == "__main__":
    main()
