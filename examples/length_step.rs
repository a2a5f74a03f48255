//! The whole of wordkin, command line and daemon, with one more step.

use wordkin::transform::{Context, Registry, Setup, Transform};
use wordkin::{Column, Features, Result, Sentence};

/// Add each word's length as a feature
#[derive(clap::Args)]
struct Length {
    /// Longer words count as this long
    #[arg(long, value_name = "N", default_value_t = 10)]
    most: usize,
}

impl Transform for Length {
    fn apply(&self, sentence: &mut Sentence, _: &mut Context) -> Result<()> {
        for token in sentence.tokens() {
            let length = sentence.form(token).chars().count().min(self.most);
            let mut features = Features::default();
            features.insert("Length", Some(&length.to_string()));
            sentence.set_features(token, Column::Feats, &features);
        }
        Ok(())
    }
}

fn main() -> std::process::ExitCode {
    wordkin::cli::main(Registry::builtin().with("length", |step: Length, setup: &mut Setup<'_>| {
        setup.writes_feature("Length", Column::Feats)?;
        Ok(step)
    }))
}
