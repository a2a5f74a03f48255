//! Text that names options without spelling them, since each front end has its own spelling.

use std::ops::Range;

/// Spells an option, which may have a value, for one front end's users.
pub type Wording = fn(name: &str, value: Option<&str>) -> String;

/// The library's wording: `min_count`, or `format=text`.
pub fn as_field(name: &str, value: Option<&str>) -> String {
    match value {
        Some(value) => format!("{name}={value}"),
        None => name.to_owned(),
    }
}

/// The wording of the command line and the daemon: `--min-count`, or `--format text`.
pub fn as_flag(name: &str, value: Option<&str>) -> String {
    let flag = match name {
        "clusters" => "-k".to_owned(),
        "target" => "--for".to_owned(),
        _ => ["--", &name.replace('_', "-")].concat(),
    };
    match value {
        Some(value) => format!("{flag} {value}"),
        None => flag,
    }
}

/// Text in which options are named.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Message {
    /// The text, with each option as `name` or `name=value`.
    text: String,
    /// Where the options are in it.
    options: Vec<Range<usize>>,
}

impl Message {
    pub(crate) fn advising(cause: impl Into<String>, advice: &str) -> Self {
        let mut text = cause.into();
        text.reserve("; ".len() + advice.len());
        Self::from(text).text("; ").options(advice)
    }

    /// Appends text as it is. Whatever comes from a user's files goes in this way.
    pub fn text(mut self, text: impl AsRef<str>) -> Self {
        self.text.push_str(text.as_ref());
        self
    }

    /// Appends one option.
    pub fn option(mut self, name: &str, value: Option<&str>) -> Self {
        let start = self.text.len();
        self.text.push_str(name);
        if let Some(value) = value {
            self.text.extend(["=", value]);
        }
        self.options.push(start..self.text.len());
        self
    }

    /// Appends text in which options stand in square brackets, as in `give [format=text]`.
    pub fn options(mut self, template: &str) -> Self {
        let mut rest = template;
        while let Some((before, opened)) = rest.split_once('[')
            && let Some((option, after)) = opened.split_once(']')
        {
            let (name, value) = split_option(option);
            self = self.text(before).option(name, value);
            rest = after;
        }
        self.text(rest)
    }

    /// Appends another message.
    pub fn append(mut self, other: Self) -> Self {
        let offset = self.text.len();
        for option in other.options {
            self.options
                .push(offset + option.start..offset + option.end);
        }
        self.text(other.text)
    }

    /// The message as text.
    pub fn worded(&self, wording: Wording) -> String {
        // A flag is a few bytes longer than its name.
        let mut worded = String::with_capacity(self.text.len() + 4 * self.options.len());
        let mut copied = 0;
        for option in &self.options {
            let (name, value) = split_option(&self.text[option.clone()]);
            worded.push_str(&self.text[copied..option.start]);
            worded.push_str(&wording(name, value));
            copied = option.end;
        }
        worded + &self.text[copied..]
    }
}

fn split_option(option: &str) -> (&str, Option<&str>) {
    match option.split_once('=') {
        Some((name, value)) => (name, Some(value)),
        None => (option, None),
    }
}

impl From<String> for Message {
    fn from(text: String) -> Self {
        Self {
            text,
            options: Vec::new(),
        }
    }
}

impl From<&str> for Message {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn options_take_the_wording_and_a_cause_stays_text() {
        let message =
            Message::advising("found `[a=b]`", "give [format=text], or lower [min_count]");
        assert_eq!(
            message.worded(as_flag),
            "found `[a=b]`; give --format text, or lower --min-count"
        );
        assert_eq!(
            message.worded(as_field),
            "found `[a=b]`; give format=text, or lower min_count"
        );
    }
}
