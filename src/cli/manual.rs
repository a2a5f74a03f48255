//! The verbs that print what the program knows by itself.

use super::{Cli, print};
use crate::pipeline::Target;
use crate::server::proto;
use crate::transform::Registry;
use crate::{Locate, Result, invalid};
use clap::CommandFactory;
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
        parser: Target,
        /// For malt: the value of MaltParser's -a, such as stacklazy [default: nivreeager]
        #[arg(long, value_name = "NAME")]
        algorithm: Option<String>,
    },
    /// Print the gRPC schema
    #[command(after_help = "Example:\n  wordkin proto > wordkin.proto")]
    Proto {
        /// As a binary FileDescriptorSet
        #[arg(long)]
        descriptors: bool,
    },
    /// Print a shell's completions
    #[command(
        after_help = "Example:\n  wordkin completions bash > ~/.local/share/bash-completion/completions/wordkin"
    )]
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
    pub fn run(self, registry: &Registry) -> Result<()> {
        let mut text = Vec::new();
        match self {
            Self::Steps => return print(registry.manual()),
            Self::Proto { descriptors } => {
                return print(if descriptors {
                    proto::DESCRIPTORS
                } else {
                    proto::SCHEMA.as_bytes()
                });
            }
            Self::Companion {
                parser,
                algorithm: Some(algorithm),
            } => {
                return print(parser.companion_for(&algorithm)?);
            }
            Self::Companion {
                parser,
                algorithm: None,
            } => {
                return print(
                    parser
                        .companion()
                        .ok_or_else(|| invalid!("{parser} needs no companion"))?,
                );
            }
            Self::Completions { shell } => {
                clap_complete::generate(shell, &mut Cli::command(), "wordkin", &mut text)
            }
            Self::Man { folder: None } => {
                clap_mangen::Man::new(Cli::command()).render(&mut text)?
            }
            Self::Man {
                folder: Some(folder),
            } => {
                std::fs::create_dir_all(&folder)
                    .and_then(|()| clap_mangen::generate_to(Cli::command(), &folder))
                    .at(&*folder)?;
            }
        }
        print(text)
    }
}
