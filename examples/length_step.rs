//! The whole of wordkin, command line and daemon, with one more step.

use wordkin::transform::{Context, Registry, Setup, Transform};
use wordkin::{Column, Feature, Result, Sentence};

/// Add each word's length as a feature
#[derive(clap::Args)]
struct Length {
    /// Longer words count as this long
    #[arg(long, value_name = "N", default_value_t = 10)]
    most: usize,
}

impl Transform for Length {
    fn apply(&self, sentence: &mut Sentence, _: &mut Context) -> Result<()> {
        sentence.set_feature(
            Column::Feats,
            &Feature::named("Length"),
            |sentence, token, value| {
                value.push_str(
                    &sentence
                        .form(token)
                        .chars()
                        .count()
                        .min(self.most)
                        .to_string(),
                );
            },
        );
        Ok(())
    }
}

fn main() -> std::process::ExitCode {
    wordkin::cli::main(
        Registry::builtin().with("length", |step: Length, setup: &mut Setup<'_>| {
            setup.writes_feature("Length", Column::Feats)?;
            Ok(step)
        }),
    )
}
