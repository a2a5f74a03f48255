//! Text that names options without spelling them, since each front end has its own spelling.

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
        _ => format!("--{}", name.replace('_', "-")),
    };
    match value {
        Some(value) => format!("{flag} {value}"),
        None => flag,
    }
}

/// Plain text and options, in the order in which they are read.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Message(Vec<Part>);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Part {
    Text(String),
    Option { name: String, value: Option<String> },
}

impl Message {
    pub(crate) fn advising(cause: impl Into<String>, advice: &str) -> Self {
        Self::default().text(cause).text("; ").options(advice)
    }

    /// Appends text as it is. Whatever comes from a user's files goes in this way.
    pub fn text(mut self, text: impl Into<String>) -> Self {
        self.0.push(Part::Text(text.into()));
        self
    }

    /// Appends one option.
    pub fn option(mut self, name: &str, value: Option<&str>) -> Self {
        self.0.push(Part::Option {
            name: name.to_owned(),
            value: value.map(str::to_owned),
        });
        self
    }

    /// Appends text in which options stand in square brackets, as in `give [format=text]`.
    pub fn options(mut self, template: &str) -> Self {
        let mut rest = template;
        while let Some((before, opened)) = rest.split_once('[')
            && let Some((option, after)) = opened.split_once(']')
        {
            self = self.text(before);
            self = match option.split_once('=') {
                Some((name, value)) => self.option(name, Some(value)),
                None => self.option(option, None),
            };
            rest = after;
        }
        self.text(rest)
    }

    /// Appends another message.
    pub fn append(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self
    }

    /// The message as text.
    pub fn worded(&self, wording: Wording) -> String {
        let word = |part: &Part| match part {
            Part::Text(text) => text.clone(),
            Part::Option { name, value } => wording(name, value.as_deref()),
        };
        self.0.iter().map(word).collect()
    }
}

impl From<String> for Message {
    fn from(text: String) -> Self {
        Self::default().text(text)
    }
}

impl From<&str> for Message {
    fn from(text: &str) -> Self {
        Self::default().text(text)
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
