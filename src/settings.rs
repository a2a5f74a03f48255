//! `name=value` options, from `--step` or from TOML, parsed into the same typed struct.

use crate::error::listing;
use crate::{Result, invalid};
use clap::error::{ContextKind, ErrorKind};
use clap::{Arg, ArgMatches, Args, Command};
use std::collections::BTreeMap;
use std::error::Error as _;

/// Options as the user wrote them. Every value is text until a struct gives it a type, so `0010` stays `0010`.
#[derive(Clone, Debug, Default, PartialEq, serde::Deserialize)]
#[serde(try_from = "toml::Table")]
pub struct Settings(Vec<(String, String)>);

impl TryFrom<toml::Table> for Settings {
    type Error = crate::Error;

    fn try_from(table: toml::Table) -> Result<Self> {
        let mut settings = Vec::new();
        for (name, value) in table {
            for value in value.as_array().cloned().unwrap_or_else(|| vec![value]) {
                settings.push(match value {
                    toml::Value::String(text) => (name.clone(), text),
                    toml::Value::Array(_) | toml::Value::Table(_) => {
                        return Err(invalid!(
                            "`{name}` must be text, a number, true, false or a list of those"
                        ));
                    }
                    other => (name.clone(), other.to_string()),
                });
            }
        }
        Ok(Self(settings))
    }
}

/// Every option by name, with its values as given or by default.
pub(crate) type Resolved = BTreeMap<String, Vec<String>>;

impl Settings {
    /// From words such as `table=hu.kin`.
    pub fn from_words(words: impl IntoIterator<Item = String>) -> Result<Self> {
        let pair = |word: String| match word.split_once('=') {
            Some((name, value)) => Ok((name.to_owned(), value.to_owned())),
            None => Err(invalid!(
                "expected NAME=VALUE, and found `{word}`; quote a value that has spaces"
            )),
        };
        words.into_iter().map(pair).collect::<Result<_>>().map(Self)
    }

    /// Removes and returns the values called `name`.
    pub(crate) fn take(&mut self, name: &str) -> Vec<String> {
        self.0
            .extract_if(.., |(other, _)| other == name)
            .map(|(_, value)| value)
            .collect()
    }

    /// Fills a struct whose fields are `#[arg(long)]`.
    pub fn parse<T: Args>(&self) -> Result<T> {
        T::from_arg_matches(&self.matches::<T>()?).map_err(|error| reword(&error))
    }

    /// The options of such a struct, in a form that their order and spelling do not change.
    pub(crate) fn resolve<T: Args>(&self) -> Result<Resolved> {
        let matches = self.matches::<T>()?;
        let resolve = |option: &Arg| {
            let values = matches
                .get_raw(option.get_id().as_str())
                .into_iter()
                .flatten();
            (
                name_of(option).to_owned(),
                values.map(|value| value.display().to_string()).collect(),
            )
        };
        Ok(T::augment_args(Command::new("options"))
            .get_arguments()
            .map(resolve)
            .collect())
    }

    fn matches<T: Args>(&self) -> Result<ArgMatches> {
        let command = T::augment_args(
            Command::new("options")
                .no_binary_name(true)
                .disable_help_flag(true),
        );

        let (mut arguments, mut positional) = (Vec::new(), vec!["--".to_owned()]);
        for (name, value) in &self.0 {
            let long = name.replace('_', "-");
            let Some(option) = command
                .get_arguments()
                .find(|option| name_of(option) == long)
            else {
                let valid = listing(command.get_arguments().map(name_of));
                return Err(invalid!(
                    "unknown option `{name}`; the options are: {valid}"
                ));
            };
            let takes_values = option.get_action().takes_values();
            let may_stand_alone = !takes_values
                || option
                    .get_num_args()
                    .is_some_and(|range| range.min_values() == 0);
            match value.as_str() {
                _ if option.is_positional() => positional.push(value.clone()),
                "true" if may_stand_alone => arguments.push(format!("--{long}")),
                "false" if may_stand_alone => {}
                _ if takes_values => arguments.push(format!("--{long}={value}")),
                _ => return Err(invalid!("`{name}` must be true or false, not `{value}`")),
            }
        }
        command
            .try_get_matches_from([arguments, positional].concat())
            .map_err(|error| reword(&error))
    }
}

fn name_of(option: &Arg) -> &str {
    option.get_long().unwrap_or(option.get_id().as_str())
}

/// clap's messages speak of `--flags`, which nobody typed here.
fn reword(error: &clap::Error) -> crate::Error {
    let context = |kind| error.get(kind).map(ToString::to_string).unwrap_or_default();
    let name = |kind| {
        context(kind)
            .split([' ', '>'])
            .next()
            .unwrap_or_default()
            .trim_start_matches(['-', '<'])
            .to_lowercase()
    };
    let (option, value) = (
        name(ContextKind::InvalidArg),
        context(ContextKind::InvalidValue),
    );
    match (error.kind(), error.source()) {
        (ErrorKind::MissingRequiredArgument, _) => {
            invalid!("the option `{option}` is missing; add {option}=...")
        }
        (ErrorKind::ArgumentConflict, _) => match name(ContextKind::PriorArg) {
            other if other == option => invalid!("`{option}` is given twice; keep one"),
            other => invalid!("`{option}` and `{other}` exclude each other; keep one"),
        },
        (_, Some(cause)) => invalid!("`{option}` cannot be `{value}`: {cause}"),
        _ => match context(ContextKind::ValidValue) {
            valid if valid.is_empty() => invalid!("`{option}` cannot be `{value}`"),
            valid => invalid!("`{option}` cannot be `{value}`; the values are: {valid}"),
        },
    }
}

/// A struct's first doc line, and each of its options as `name=VALUE` with its help.
pub(crate) type Description = (String, Vec<(String, String)>);

pub(crate) fn describe<T: Args>() -> Description {
    let command = T::augment_args(Command::new("options"));
    let line = |option: &Arg| {
        let choices: Vec<String> = option
            .get_possible_values()
            .iter()
            .map(|v| v.get_name().to_owned())
            .collect();
        let value = match option.get_value_names() {
            _ if !option.get_action().takes_values() => "true".to_owned(),
            Some([name, ..]) if choices.is_empty() => name.to_string(),
            _ => choices.join("|"),
        };
        let default = option
            .get_default_values()
            .first()
            .map(|value| format!(" [default: {}]", value.display()));
        let help = option
            .get_help()
            .map(ToString::to_string)
            .unwrap_or_default()
            + default.as_deref().unwrap_or_default();
        (format!("{}={value}", name_of(option)), help)
    };
    (
        command
            .get_about()
            .map(ToString::to_string)
            .unwrap_or_default(),
        command.get_arguments().map(line).collect(),
    )
}

pub(crate) fn positive<T: TryFrom<u64> + Clone + Send + Sync + 'static>()
-> clap::builder::RangedU64ValueParser<T> {
    clap::builder::RangedU64ValueParser::new().range(1..=u64::from(u32::MAX))
}

pub(crate) fn fraction(text: &str) -> Result<f64> {
    text.parse()
        .ok()
        .filter(|x| (0.0..=1.0).contains(x))
        .ok_or_else(|| invalid!("expected a number from 0 to 1"))
}
