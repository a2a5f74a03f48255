//! `name=value` options, from `--step` or from TOML, parsed into the same typed struct.

use crate::{Error, Result};
use clap::error::{ContextKind, ErrorKind};
use clap::{Arg, ArgMatches, Args, Command};
use std::collections::BTreeMap;
use std::error::Error as _;

/// Options as the user wrote them.
///
/// Every value is text until a struct gives it a type, so `0010` stays `0010`.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(
    feature = "config",
    derive(serde::Deserialize),
    serde(try_from = "toml::Table")
)]
pub(crate) struct Settings(Vec<(String, String)>);

/// Every option by name, with its values as given or by default.
pub(super) type Resolved = BTreeMap<String, Vec<String>>;

impl FromIterator<(String, String)> for Settings {
    fn from_iter<I: IntoIterator<Item = (String, String)>>(options: I) -> Self {
        Self(options.into_iter().collect())
    }
}

#[cfg(feature = "config")]
impl TryFrom<toml::Table> for Settings {
    type Error = Error;

    fn try_from(table: toml::Table) -> Result<Self> {
        let mut settings = Vec::new();
        for (name, value) in table {
            let values = match value {
                toml::Value::Array(values) => values,
                value => vec![value],
            };
            for value in values {
                let text = match value {
                    toml::Value::String(text) => text,
                    toml::Value::Array(_) | toml::Value::Table(_) => {
                        return Err(refusal(format!(
                            "`{name}` must be text, a number, true, false or a list of those"
                        )));
                    }
                    other => other.to_string(),
                };
                settings.push((name.clone(), text));
            }
        }
        Ok(Self(settings))
    }
}

impl Settings {
    /// Removes the values called `name`, and returns the last.
    #[cfg(feature = "config")]
    pub fn take(&mut self, name: &str) -> Option<String> {
        let removed = self.0.extract_if(.., |(other, _)| other == name);
        removed.map(|(_, value)| value).last()
    }

    /// Fills a struct whose fields are `#[arg(long)]`.
    pub fn parse<T: Args>(&self) -> Result<T> {
        T::from_arg_matches(&self.matches::<T>()?).map_err(|error| reword(&error))
    }

    /// The options of such a struct, in a form that their order and spelling do not change.
    pub(super) fn resolve<T: Args>(&self) -> Result<Resolved> {
        let matches = self.matches::<T>()?;
        let mut resolved = Resolved::new();
        for option in command_of::<T>().get_arguments() {
            let values = matches
                .get_raw(option.get_id().as_str())
                .into_iter()
                .flatten();
            let values = values.map(|value| value.display().to_string()).collect();
            resolved.insert(name_of(option).to_owned(), values);
        }
        Ok(resolved)
    }

    /// Hands the options to clap as the command line that they would be.
    fn matches<T: Args>(&self) -> Result<ArgMatches> {
        let command = command_of::<T>();
        let mut flags = Vec::new();
        let mut positional = vec!["--".to_owned()];
        for (name, value) in &self.0 {
            let long = name.replace('_', "-");
            let Some(option) = command
                .get_arguments()
                .find(|option| name_of(option) == long)
            else {
                return Err(Error::unknown(
                    "option",
                    name,
                    command.get_arguments().map(name_of),
                ));
            };
            match value.as_str() {
                _ if option.is_positional() => positional.push(value.clone()),
                "true" if may_stand_alone(option) => flags.push(format!("--{long}")),
                "false" if may_stand_alone(option) => {}
                _ if option.get_action().takes_values() => flags.push(format!("--{long}={value}")),
                _ => {
                    return Err(refusal(format!(
                        "`{name}` must be true or false, not `{value}`"
                    )));
                }
            }
        }
        command
            .try_get_matches_from([flags, positional].concat())
            .map_err(|error| reword(&error))
    }
}

fn command_of<T: Args>() -> Command {
    let command = Command::new("options")
        .no_binary_name(true)
        .disable_help_flag(true);
    T::augment_args(command)
}

fn name_of(option: &Arg) -> &str {
    option.get_long().unwrap_or(option.get_id().as_str())
}

/// Whether an option means something with no value.
fn may_stand_alone(option: &Arg) -> bool {
    let has_optional_value = option
        .get_num_args()
        .is_some_and(|range| range.min_values() == 0);
    has_optional_value || !option.get_action().takes_values()
}

fn refusal(message: String) -> Error {
    Error::Options(message.into())
}

/// clap's messages speak of `--flags`, which nobody typed here.
fn reword(error: &clap::Error) -> Error {
    let context = |kind| error.get(kind).map(ToString::to_string).unwrap_or_default();
    let option = name_in(&context(ContextKind::InvalidArg));
    let other = name_in(&context(ContextKind::PriorArg));
    let value = context(ContextKind::InvalidValue);
    let valid = context(ContextKind::ValidValue);
    refusal(match (error.kind(), error.source()) {
        (ErrorKind::MissingRequiredArgument, _) => {
            format!("the option `{option}` is missing; add {option}=...")
        }
        (ErrorKind::ArgumentConflict, _) if other == option => {
            format!("`{option}` is given twice; keep one")
        }
        (ErrorKind::ArgumentConflict, _) => {
            format!("`{option}` and `{other}` exclude each other; keep one")
        }
        (_, Some(cause)) => format!("`{option}` cannot be `{value}`: {cause}"),
        _ if valid.is_empty() => format!("`{option}` cannot be `{value}`"),
        _ => format!("`{option}` cannot be `{value}`; the values are: {valid}"),
    })
}

/// The name in clap's `--table <TABLE>` or `<CORPUS>...`.
fn name_in(usage: &str) -> String {
    let first = usage.split([' ', '>']).next().unwrap_or_default();
    first.trim_start_matches(['-', '<']).to_lowercase()
}

/// A struct of options, as its doc comments describe it.
pub(super) struct Description {
    pub summary: String,
    pub options: Vec<OptionHelp>,
}

pub(super) struct OptionHelp {
    /// The option as `name=VALUE`.
    pub usage: String,
    pub help: String,
}

pub(super) fn describe<T: Args>() -> Description {
    let command = command_of::<T>();
    Description {
        summary: command
            .get_about()
            .map(ToString::to_string)
            .unwrap_or_default(),
        options: command.get_arguments().map(describe_option).collect(),
    }
}

fn describe_option(option: &Arg) -> OptionHelp {
    let choices = option.get_possible_values();
    let choices: Vec<&str> = choices.iter().map(|choice| choice.get_name()).collect();
    let value = match option.get_value_names() {
        _ if !option.get_action().takes_values() => "true".to_owned(),
        Some([name, ..]) if choices.is_empty() => name.to_string(),
        _ => choices.join("|"),
    };
    let mut help = option
        .get_help()
        .map(ToString::to_string)
        .unwrap_or_default();
    if let Some(default) = option.get_default_values().first() {
        help.push_str(&format!(" [default: {}]", default.display()));
    }
    OptionHelp {
        usage: format!("{}={value}", name_of(option)),
        help,
    }
}
