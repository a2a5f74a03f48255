//! Targets: what each parser needs to train correctly the first time.

mod berkeley;
mod malt;
mod mate;
mod udpipe;

use super::Rendered;
use crate::format::Format;
use crate::sentence::escape::{push_escaped, unescape_leaf};
use crate::transform::{Effects, FeatureColumn, Step};
use crate::{Column, Sentence};
use std::fmt;

/// A parser to write for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Target {
    /// MaltParser: CoNLL-X, and a feature model that reads FEATS
    Malt,
    /// Mate: CoNLL-2009 with gold and predicted columns
    Mate,
    /// UDPipe: CoNLL-U with the cluster in XPOS, and training options
    Udpipe,
    /// The Berkeley parser: one safe tree a line, with parser input, tags and EVALB parameters
    Berkeley,
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

impl Target {
    /// The companion that does not depend on the data: what is added to the output's name, and its content.
    pub fn fixed_companion(self) -> Option<(&'static str, String)> {
        match self {
            Self::Malt => Some(("features.xml", malt::feature_model())),
            Self::Mate => None,
            Self::Udpipe => Some(("options", udpipe::TRAINING_OPTIONS.to_owned())),
            Self::Berkeley => Some(("prm", berkeley::EVALB_PARAMETERS.to_owned())),
        }
    }

    /// What is added to the output's name for each companion that grows with the data.
    pub(super) fn growing_companions(self) -> &'static [&'static str] {
        if self == Self::Berkeley { &["sentences", "tags"] } else { &[] }
    }

    pub(super) fn feature_column(self) -> FeatureColumn {
        if self == Self::Udpipe { FeatureColumn::Misc } else { FeatureColumn::Feats }
    }

    /// Whether what a step writes to this column reaches the parser's input.
    pub(super) fn keeps(self, column: Column) -> bool {
        match self {
            Self::Malt | Self::Mate => !matches!(column, Column::Deps | Column::Misc),
            Self::Udpipe => true,
            Self::Berkeley => matches!(column, Column::Form | Column::Xpos),
        }
    }

    /// A step that the parser needs and the user's steps have not covered.
    pub(super) fn implied_step(self, effects: &Effects) -> Option<Step> {
        (self == Self::Udpipe).then(|| udpipe::implied_step(effects))?
    }

    pub(super) fn finish(self, sentence: &mut Sentence) {
        if self == Self::Udpipe {
            udpipe::join_tags(sentence);
        }
    }

    /// `features` are the names that the steps add.
    pub(super) fn write(self, sentence: &Sentence, format: Format, features: &[String], out: &mut Rendered) {
        match self {
            Self::Udpipe if format == Format::Conllu => sentence.write(&mut out.data),
            _ if sentence.is_empty() => out.left_out += u64::from(!sentence.is_filler()),
            Self::Malt => write_ten_columns(sentence, true, &mut out.data),
            Self::Udpipe => write_ten_columns(sentence, false, &mut out.data),
            Self::Mate => mate::write(sentence, format, features, &mut out.data),
            Self::Berkeley => berkeley::write(sentence, out),
        }
    }
}

/// Writes the words alone, with no comments, ranges or empty nodes.
fn write_ten_columns(sentence: &Sentence, fills_fine_tag: bool, out: &mut String) {
    for token in sentence.tokens() {
        start_row(sentence, token, out);
        for column in &Column::ALL[1..] {
            let value = match column {
                Column::Xpos if fills_fine_tag => finest_tag(|column| sentence.get(token, column)),
                _ if let Some(cell) = sentence.plain_cell(token, *column) => Some(cell),
                Column::Head | Column::Deprel => sentence.gold(token, *column),
                _ => sentence.get(token, *column),
            };
            push_cell(sentence, value, out);
        }
        out.push('\n');
    }
    out.push('\n');
}

fn finest_tag<'a>(read: impl Fn(Column) -> Option<&'a str>) -> Option<&'a str> {
    read(Column::Xpos).or_else(|| read(Column::Upos))
}

/// Writes ID and FORM.
fn start_row(sentence: &Sentence, token: usize, out: &mut String) {
    out.push_str(itoa::Buffer::new().format(token + 1));
    if sentence.is_tree() {
        out.push('\t');
        push_escaped(out, &unescape_leaf(sentence.form(token)), char::is_control);
    } else {
        push_cell(sentence, Some(sentence.form(token)), out);
    }
}

#[inline(always)]
fn push_cell(sentence: &Sentence, value: Option<&str>, out: &mut String) {
    out.push('\t');
    match value {
        Some(value) => sentence.push_value(value, out),
        None => out.push('_'),
    }
}
