"""How much of the parts of speech Exchange clusters hold, by the protocol of Ciosici, Derczynski and Assent."""

from benches.harness import data, heading, measures, row, sh

LANGUAGES = {"English": "en-*", "French": "fr-*", "Czech": "cs-*"}


def main() -> None:
    heading(
        "Language",
        "Tokens",
        "Purity",
        "Baseline",
        "From 5",
        "Pearson",
        "Without the start",
        "Spearman",
        "Several tags",
        "Strict, bound",
    )
    for language, folders in LANGUAGES.items():
        files = data(f"data/ud/{folders}/*.zst")
        build = f"wordkin build exchange {files} -k 18 --lowercase --placeholders"
        sh(f"{build} --key form+tag -o tagged.kin; {build} -o forms.kin; rm -rf passes")
        sh(f"{build} --key form+tag --stochastic --passes 50 --keep-passes passes -o /dev/null")
        sh(f"{build} --key form+tag --passes 0 -o start.kin")
        every, frequent = (
            measures(f"clusters tagged.kin --tagged {files} --threshold {least}") for least in (1, 5)
        )
        with_start, without = (
            measures(f"clusters {start} passes/*.kin --corpus {files} --tagged {files} --threshold 5")[
                "correlations"
            ]
            for start in ("start.kin", "")
        )
        forms = measures(f"clusters forms.kin --tagged {files} --threshold 5")
        row(
            language,
            f"{measures(f'coverage forms.kin {files} --punctuation')['tokens']:,}",
            *(f"{share:.1%}" for share in (every["purity"], every["purity_baseline"], frequent["purity"])),
            *(
                f"{found['purity'][kind]:.2f}, {found['adjusted_mi'][kind]:.2f}"
                for found, kind in [(with_start, "pearson"), (without, "pearson"), (with_start, "spearman")]
            ),
            f"{forms['polysemous']:.1%}",
            f"{forms['strict_purity']:.1%}, {forms['strict_upper_bound']:.1%}",
        )


if __name__ == "__main__":
    main()
