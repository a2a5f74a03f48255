//! A step as the user wrote it.

use super::settings::Settings;
use crate::{Error, Result};
use std::str::FromStr;

/// A step's name and its options as text: `feats table=hu.kin bits=4,6`.
///
/// Blanks separate the options, and single or double quotes protect them. A backslash is an
/// ordinary character, so that Windows paths need no care. Only before a blank or a quote that
/// would otherwise end the value does it protect that character.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "config",
    derive(serde::Deserialize),
    serde(try_from = "Settings")
)]
pub struct StepText {
    name: String,
    pub(super) settings: Settings,
}

impl StepText {
    /// A step with options that are split already. An option may be given several times.
    pub fn new(name: &str, options: impl IntoIterator<Item = (String, String)>) -> Self {
        Self {
            name: name.to_owned(),
            settings: options.into_iter().collect(),
        }
    }

    /// The step's name in a registry.
    pub fn name(&self) -> &str {
        &self.name
    }
}

impl FromStr for StepText {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let words = split_words(text)?;
        let Some((name, words)) = words.split_first() else {
            return Err(Error::options(
                "expected a step's name; `wordkin steps` lists them",
            ));
        };
        let options: Vec<_> = words
            .iter()
            .map(|word| split_option(word))
            .collect::<Result<_>>()?;
        Ok(Self::new(name, options))
    }
}

/// A step in a configuration, whose name is the option `use`.
#[cfg(feature = "config")]
impl TryFrom<Settings> for StepText {
    type Error = Error;

    fn try_from(mut settings: Settings) -> Result<Self> {
        match settings.take("use") {
            Some(name) => Ok(Self { name, settings }),
            None => Err(Error::options("a step needs a name, as in use = \"feats\"")),
        }
    }
}

fn split_option(word: &str) -> Result<(String, String)> {
    let Some((name, value)) = word.split_once('=') else {
        let message =
            format!("expected NAME=VALUE, and found `{word}`; quote a value that has spaces");
        return Err(Error::Options(message.into()));
    };
    Ok((name.to_owned(), value.to_owned()))
}

fn split_words(text: &str) -> Result<Vec<String>> {
    let mut words = Vec::new();
    let mut word: Option<String> = None;
    let mut open_quote = None;
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        let can_be_protected = |next: &char| match open_quote {
            None => next.is_ascii_whitespace() || matches!(next, '"' | '\''),
            Some(quote) => quote == '"' && *next == '"',
        };
        match (character, open_quote) {
            ('\\', _) => {
                let kept = characters.next_if(can_be_protected).unwrap_or('\\');
                word.get_or_insert_default().push(kept);
            }
            ('"' | '\'', None) => {
                // Even a pair of quotes with nothing between them is a word.
                word.get_or_insert_default();
                open_quote = Some(character);
            }
            (_, Some(quote)) if character == quote => open_quote = None,
            (_, None) if character.is_ascii_whitespace() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(character),
        }
    }
    if open_quote.is_some() {
        return Err(Error::options(
            "a quote is not closed; put a value that ends in a backslash in single quotes",
        ));
    }
    words.extend(word);
    Ok(words)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn backslashes_survive_and_quotes_protect_blanks() {
        for (written, value) in [
            (r"C:\tables\news.kin", r"C:\tables\news.kin"),
            (r"\\server\share\t.kin", r"\\server\share\t.kin"),
            (r#""C:\My Tables\t.kin""#, r"C:\My Tables\t.kin"),
            (r"'\\server\my share\t.kin'", r"\\server\my share\t.kin"),
            (r"my\ table.kin", "my table.kin"),
            (r#""O'Brien.kin""#, "O'Brien.kin"),
            (r#""a\"b""#, "a\"b"),
            ("#1.kin", "#1.kin"),
            ("''", ""),
        ] {
            let step: StepText = format!(" feats  table={written} bits=4").parse().unwrap();
            let options = [("table", value), ("bits", "4")];
            let options = options.map(|(name, value)| (name.to_owned(), value.to_owned()));
            assert_eq!(step, StepText::new("feats", options), "{written}");
        }
    }

    #[test]
    fn an_open_quote_or_a_lone_word_is_refused() {
        for text in [
            "",
            "feats table='a",
            "feats table=my table.kin",
            "suffix ''",
        ] {
            assert!(matches!(text.parse::<StepText>(), Err(Error::Options(_))));
        }
    }
}
