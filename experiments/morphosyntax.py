"""How much of the parts of speech Exchange clusters hold, by the protocol of Ciosici, Derczynski and Assent."""

from benches.harness import data, heading, measures, row, sh

LANGUAGES = {"English": "en-*", "French": "fr-*", "Czech": "cs-*"}


def main() -> None:
    heading("Language", "Tokens", "Purity", "Baseline", "From 5", "Pearson", "Spearman", "Several tags", "Strict, bound")
    for language, folders in LANGUAGES.items():
        files = data(f"data/ud/{folders}/*.zst")
        build = f"wordkin build exchange {files} -k 18 --lowercase --placeholders"
        sh(f"{build} --key form+tag -o tagged.kin; {build} -o forms.kin; rm -rf passes")
        sh(f"{build} --key form+tag --stochastic --passes 50 --keep-passes passes -o /dev/null")
        every, frequent = (measures(f"clusters tagged.kin --tagged {files} --threshold {least}") for least in (1, 5))
        correlations = measures(f"clusters passes/*.kin --corpus {files} --tagged {files} --threshold 5")["correlations"]
        forms = measures(f"clusters forms.kin --tagged {files} --threshold 5")
        row(
            language,
            f"{measures(f'coverage forms.kin {files} --punctuation')['tokens']:,}",
            *(f"{share:.1%}" for share in (every["purity"], every["purity_baseline"], frequent["purity"])),
            *(f"{correlations['purity'][kind]:.3f}, {correlations['adjusted_mi'][kind]:.3f}" for kind in ("pearson", "spearman")),
            f"{forms['polysemous']:.1%}",
            f"{forms['strict_purity']:.1%}, {forms['strict_upper_bound']:.1%}",
        )


if __name__ == "__main__":
    main()
