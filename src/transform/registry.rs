//! The steps that a pipeline can name.

use super::{Setup, Transform, feats, labels, script, suffix, tags, terminals};
use crate::error::listing;
use crate::settings::{self, Settings};
use crate::{Error, Locate, Result, invalid};
use std::collections::BTreeMap;
use std::fmt::Write;
use std::str::FromStr;

/// A step as the user wrote it: `feats table=hu.kin`, or `{ use = "feats", table = "hu" }`.
#[derive(Clone, Debug, PartialEq, serde::Deserialize)]
#[serde(try_from = "Settings")]
pub struct Step {
    /// The name in the registry.
    pub name: String,
    /// Its options.
    pub settings: Settings,
}

impl FromStr for Step {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        // To a shell's lexer, `#` would begin a comment.
        let words = shlex::split(&text.replace(" #", " \\#"))
            .ok_or_else(|| invalid!("a quote is not closed"))?;
        let mut words = words.into_iter();
        let name = words
            .next()
            .ok_or_else(|| invalid!("expected a step's name; `wordkin steps` lists them"))?;
        Ok(Self {
            name,
            settings: Settings::from_words(words)?,
        })
    }
}

impl TryFrom<Settings> for Step {
    type Error = Error;

    fn try_from(mut settings: Settings) -> Result<Self> {
        let name = settings
            .take("use")
            .pop()
            .ok_or_else(|| invalid!("a step needs a name, as in use = \"feats\""))?;
        Ok(Self { name, settings })
    }
}

type Build = dyn Fn(&Settings, &mut Setup<'_>) -> Result<Box<dyn Transform>> + Send + Sync;

struct Plugin {
    build: Box<Build>,
    describe: fn() -> settings::Description,
}

/// Steps by name. Pass one to [`cli::main`](crate::cli::main) to have them in the command line and the daemon.
#[derive(Default)]
pub struct Registry(BTreeMap<&'static str, Plugin>);

impl Registry {
    /// The steps that come with wordkin.
    pub fn builtin() -> Self {
        Self::default()
            .with("feats", feats::Feats::new)
            .with("suffix", suffix::Suffix::new)
            .with("tags", tags::Tags::new)
            .with("terminals", terminals::Terminals::new)
            .with("labels", labels::Labels::prepare)
            .with("script", script::Script::new)
    }

    /// Adds a step. The doc comments of `Options` and of its `#[arg(long)]` fields become its manual.
    pub fn with<Options: clap::Args + 'static, T: Transform + 'static>(
        mut self,
        name: &'static str,
        new: fn(Options, &mut Setup<'_>) -> Result<T>,
    ) -> Self {
        let build: Box<Build> = Box::new(move |settings, setup| {
            let step = new(settings.parse()?, setup)?;
            setup.finish_step(name, settings.resolve::<Options>()?);
            Ok(Box::new(step))
        });
        self.0.insert(
            name,
            Plugin {
                build,
                describe: settings::describe::<Options>,
            },
        );
        self
    }

    /// Every step with its options, as text.
    pub fn manual(&self) -> String {
        let mut manual = String::new();
        for (name, plugin) in &self.0 {
            let (summary, options) = (plugin.describe)();
            let _ = writeln!(manual, "{name}: {summary}");
            for (option, help) in options {
                let _ = writeln!(manual, "  {option:<22}{help}");
            }
            manual.push('\n');
        }
        manual
    }

    pub(crate) fn build(
        &self,
        Step { name, settings }: &Step,
        setup: &mut Setup<'_>,
    ) -> Result<Box<dyn Transform>> {
        let unknown = || {
            invalid!(
                "unknown step `{name}`; the steps are: {}",
                listing(self.0.keys())
            )
        };
        (self.0.get(name.as_str()).ok_or_else(unknown)?.build)(settings, setup)
            .at(format!("step {name}"))
    }
}
