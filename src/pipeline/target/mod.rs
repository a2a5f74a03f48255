//! Targets: what each parser needs to train correctly the first time.

mod berkeley;
mod malt;
mod mate;
pub(super) mod udpipe;

use super::Rendered;
use crate::Error;
use crate::format::Format;
use crate::sentence::escape::{as_leaf, push_escaped, unescape_leaf};
use crate::transform::{Effects, FeatureColumn, Step};
use crate::{Column, Result, Sentence};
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

/// A file that goes beside a parser's input, and does not grow with it.
pub(crate) struct Companion {
    /// What is added to the output's name.
    pub extension: &'static str,
    pub text: String,
    /// A last line with `VERSION` in it, if the parser allows comments.
    comment: String,
}

impl Companion {
    pub fn with_version(&self, version: &str) -> String {
        format!("{}{}", self.text, self.comment.replace("VERSION", version))
    }
}

impl Target {
    /// The feature model, training options or EVALB parameters that suit the parser's defaults.
    pub fn companion(self) -> Option<String> {
        self.fixed_companions(false)
            .into_iter()
            .next()
            .map(|companion| companion.text)
    }

    /// MaltParser's feature model for one of its algorithms.
    pub fn companion_for(self, algorithm: &str) -> Result<String> {
        match self {
            Self::Malt => malt::feature_model_for(algorithm).map(|model| model.text),
            _ => Err(Error::invalid(
                "only malt has a companion for each algorithm",
                "leave out [algorithm]",
            )),
        }
    }

    pub(super) fn fixed_companions(self, has_other_roots: bool) -> Vec<Companion> {
        match self {
            Self::Malt => malt::feature_models(),
            Self::Mate => Vec::new(),
            Self::Udpipe => vec![udpipe::training_options(has_other_roots)],
            Self::Berkeley => vec![berkeley::evalb_parameters()],
        }
    }

    /// What is added to the output's name for each companion that grows with the data.
    pub(super) fn growing_companions(self) -> &'static [&'static str] {
        if self == Self::Berkeley {
            &["sentences", "tags"]
        } else {
            &[]
        }
    }

    pub(super) fn feature_column(self) -> FeatureColumn {
        if self == Self::Udpipe {
            FeatureColumn::Misc
        } else {
            FeatureColumn::Feats
        }
    }

    /// Whether what a step writes to this column reaches the parser's input.
    pub(super) fn keeps(self, column: Column) -> bool {
        match self {
            Self::Malt | Self::Mate => !matches!(column, Column::Deps | Column::Misc),
            Self::Udpipe => true,
            Self::Berkeley => matches!(column, Column::Form | Column::Xpos),
        }
    }

    /// Whether this sentence's values of a column would be missing from the file altogether.
    pub(super) fn loses(self, column: Column, sentence: &Sentence) -> bool {
        match (self, column) {
            (Self::Malt, _) => false,
            // CoNLL-2009 has one tag, which is XPOS where there is one.
            (Self::Mate, Column::Upos) => sentence
                .tokens()
                .any(|token| sentence.get(token, Column::Xpos).is_some()),
            _ => !self.keeps(column),
        }
    }

    /// A step that the parser needs and the user's steps have not covered.
    pub(super) fn implied_step(self, effects: &Effects) -> Option<Step> {
        (self == Self::Udpipe).then(|| udpipe::implied_step(effects))?
    }

    /// What joins a real tag to its cluster, if the parser wants both in XPOS.
    pub(super) fn tag_joiner(self) -> Option<char> {
        (self == Self::Udpipe).then_some(udpipe::JOINER)
    }

    /// Whether the parser takes tags from its input, and does no tagging of its own.
    pub(super) fn needs_tags(self) -> bool {
        self != Self::Berkeley
    }

    /// The columns that a sentence needs for this parser, and those that [`Target::finish`] may write.
    pub(super) fn finishing_columns(self) -> [&'static [Column]; 2] {
        match self {
            Self::Malt => [&[Column::Upos, Column::Xpos], &[Column::Xpos]],
            Self::Mate => [
                &[Column::Upos, Column::Xpos, Column::Feats],
                &[Column::Xpos, Column::Feats],
            ],
            Self::Udpipe => [&[Column::Upos, Column::Xpos], &[]],
            Self::Berkeley => [&[], &[Column::Form]],
        }
    }

    /// Gives a sentence that is not written as a file the values that [`Target::write`] would write.
    pub(super) fn finish(self, sentence: &mut Sentence, features: &[String]) {
        let [_, columns] = self.finishing_columns();
        for &column in columns {
            for token in sentence.tokens() {
                let old = sentence.get(token, column);
                let new = match column {
                    Column::Form => old.map(as_leaf),
                    Column::Feats => {
                        old.map(|list| mate::within_limit(list, features).into_owned())
                    }
                    _ => finest_tag(|column| sentence.get(token, column)).map(str::to_owned),
                };
                if let Some(new) = new.filter(|new| old != Some(new)) {
                    sentence.set(token, column, &new);
                }
            }
        }
    }

    /// `features` are the names that the steps add.
    pub(super) fn write(
        self,
        sentence: &mut Sentence,
        format: Format,
        features: &[String],
        out: &mut Rendered,
    ) {
        match self {
            Self::Udpipe if format == Format::CONLLU => {
                sentence.blank_missing_heads();
                sentence.write(&mut out.data);
            }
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
                Column::Head => sentence.gold(token, Column::Head),
                _ if let Some(cell) = sentence.plain_cell(token, *column) => Some(cell),
                Column::Deprel => sentence.gold(token, Column::Deprel),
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
