//! The verbs that print what the program knows by itself.

use super::{App, TARGET, command, print};
use crate::transform::Target;
use crate::{Error, Locate, Result};
use std::path::PathBuf;

#[derive(clap::Subcommand)]
pub enum Manual {
    /// List every step with its options
    #[command(after_help = "Example:\n  wordkin steps")]
    Steps,
    /// Print a parser's fixed companion: the feature model, training options or EVALB parameters
    #[command(after_help = "Example:\n  wordkin companion malt > features.xml")]
    Companion {
        /// The parser
        #[arg(value_name = TARGET)]
        parser: String,
        /// For malt: the value of MaltParser's -a, such as stacklazy [default: nivreeager]
        #[arg(long, value_name = "NAME")]
        algorithm: Option<String>,
    },
    /// Print the gRPC schema
    #[cfg(feature = "server")]
    #[command(after_help = "Example:\n  wordkin proto > wordkin.proto")]
    Proto {
        /// As a binary FileDescriptorSet
        #[arg(long)]
        descriptors: bool,
    },
    /// Print a shell's completions
    #[command(after_help = "Example:
  wordkin completions bash > ~/.local/share/bash-completion/completions/wordkin")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Print the main man page, or write one for each verb into a folder
    #[command(after_help = "Example:\n  wordkin man ~/.local/share/man/man1")]
    Man {
        /// Where to write the pages
        folder: Option<PathBuf>,
    },
}

impl Manual {
    pub fn run(self, app: &App) -> Result<()> {
        let registry = &app.registry;
        match self {
            Self::Steps => print(registry.manual()),
            Self::Companion { parser, algorithm } => {
                let target = registry.target(&parser)?;
                print(companion(&*target, algorithm.as_deref())?)
            }
            #[cfg(feature = "server")]
            Self::Proto { descriptors: true } => print(crate::server::proto::DESCRIPTORS),
            #[cfg(feature = "server")]
            Self::Proto { descriptors: false } => print(crate::server::proto::SCHEMA),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut command(registry), "wordkin", &mut script);
                print(script)
            }
            Self::Man { folder: None } => {
                let mut page = Vec::new();
                clap_mangen::Man::new(command(registry)).render(&mut page)?;
                print(page)
            }
            Self::Man {
                folder: Some(folder),
            } => {
                std::fs::create_dir_all(&folder).at(&folder)?;
                clap_mangen::generate_to(command(registry), &folder).at(&folder)
            }
        }
    }
}

/// The text of the companion for one of a parser's algorithms, or else for its defaults.
fn companion(target: &dyn Target, algorithm: Option<&str>) -> Result<String> {
    let name = target.profile().name;
    let companions = target.companions();
    let Some(algorithm) = algorithm else {
        let first = companions.first().map(|companion| companion.text.clone());
        return first.ok_or_else(|| Error::Options(format!("{name} needs no companion").into()));
    };
    let mut known: Vec<&str> = Vec::new();
    for companion in companions {
        if companion.algorithms.contains(&algorithm) {
            return Ok(companion.text);
        }
        known.extend(companion.algorithms);
    }
    if known.is_empty() {
        let cause = format!("{name} has no companion for each algorithm");
        return Err(Error::invalid(cause, "leave out [algorithm]"));
    }
    Err(Error::unknown("algorithm", algorithm, known))
}
