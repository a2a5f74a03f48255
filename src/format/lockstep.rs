//! Reads several versions of the same sentences side by side, and checks that they line up.

use super::Reader;
use crate::error::excerpt;
use crate::io::{Encoding, Source};
use crate::key::nfc;
use crate::sentence::Sentence;
use crate::sentence::escape::{as_leaf, unescape_leaf};
use crate::{Error, Place, Result};
use std::fmt;

const SAME_SENTENCES: &str = "both files must have the same sentences and tokens";
const MIXED_ENCODINGS: &str = "one file is UTF-8 but was read with [encoding]; convert the other \
                               with `wordkin apply FILE --encoding NAME -o NEW`, and then leave \
                               the option out";

/// What two versions of a sentence must share.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Alignment {
    /// The same words.
    Words,
    /// The same words, but the second may be a failed parse or have clusters in their place.
    Parse,
    /// The same number of words, unless the second is a failed parse.
    Length,
}

/// Files that are read together. Each follower must have the sentences of the leader.
pub(crate) struct Lockstep {
    pub leader: Reader,
    pub followers: Vec<Reader>,
}

impl Lockstep {
    pub fn open(leader: &Source, followers: &[Source]) -> Result<Self> {
        let leader = Reader::open(leader)?;
        Ok(Self {
            leader,
            followers: followers.iter().map(Reader::open).collect::<Result<_>>()?,
        })
    }

    pub fn readers(&self) -> impl Iterator<Item = &Reader> {
        [&self.leader].into_iter().chain(&self.followers)
    }

    /// Moves every file to its next sentence. Returns whether there is one.
    pub fn advance(&mut self, rule: Alignment, on_comments: impl FnMut(&Sentence)) -> Result<bool> {
        let found = self.leader.advance(on_comments)?;
        let expected = found.then(|| self.leader.current());
        for follower in &mut self.followers {
            follower.follow(expected, || self.leader.place(), rule)?;
        }
        Ok(found)
    }
}

impl Reader {
    /// Fails if a wrong encoding makes the current sentence's words differ from the `expected`.
    pub(crate) fn ensure_same_encoding(&self, expected: &Sentence) -> Result<()> {
        match difference(expected, self.current(), Alignment::Words) {
            Some(difference) if difference.is_due_to(self.encoding()) => {
                Err(Error::invalid(difference.to_string(), MIXED_ENCODINGS).at(self.place()))
            }
            _ => Ok(()),
        }
    }

    /// Moves to the next sentence, and fails unless it matches `expected`, which stands at `place`.
    ///
    /// If nothing is expected, this file must be at its end too.
    pub(crate) fn follow(
        &mut self,
        expected: Option<&Sentence>,
        place: impl FnOnce() -> Place,
        rule: Alignment,
    ) -> Result<()> {
        let number = self.count() + 1;
        let found = self.advance(|_| ())?;
        let mut remedy = SAME_SENTENCES;
        let fault = match (expected, found) {
            (None, false) => return Ok(()),
            (Some(expected), true) => {
                if rule != Alignment::Words {
                    self.current_mut().take_all_leaves_as_words(expected.len());
                }
                let Some(difference) = difference(expected, self.current(), rule) else {
                    return Ok(());
                };
                if difference.is_due_to(self.encoding()) {
                    remedy = MIXED_ENCODINGS;
                }
                format!("does not line up with {}: {difference}", place())
            }
            (Some(_), false) => format!("is missing: the file ends before {}", place()),
            (None, true) => format!("is past the end of {}", place()),
        };
        Err(Error::invalid(format!("sentence {number} {fault}"), remedy).at(self.place()))
    }
}

/// The first way in which two versions of a sentence differ.
enum Difference<'a> {
    Length {
        expected: usize,
        found: usize,
    },
    Word {
        token: usize,
        expected: &'a str,
        found: &'a str,
    },
}

impl Difference<'_> {
    fn is_due_to(&self, encoding: Encoding) -> bool {
        let Self::Word {
            expected, found, ..
        } = self
        else {
            return false;
        };
        encoding.garbles(expected, found) || encoding.garbles(found, expected)
    }
}

impl fmt::Display for Difference<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Length { expected, found } => write!(f, "it has {found} words, not {expected}"),
            Self::Word {
                token,
                expected,
                found,
            } => {
                let number = token + 1;
                let found = excerpt(found);
                let expected = excerpt(expected);
                write!(f, "word {number} is `{found}`, not `{expected}`")
            }
        }
    }
}

fn difference<'a>(
    expected: &'a Sentence,
    found: &'a Sentence,
    rule: Alignment,
) -> Option<Difference<'a>> {
    if found.len() != expected.len() {
        let is_failed_parse = found.is_empty() && rule != Alignment::Words;
        if is_failed_parse {
            return None;
        }
        return Some(Difference::Length {
            expected: expected.len(),
            found: found.len(),
        });
    }
    let pairs = expected.original_forms().zip(found.original_forms());
    for (token, (expected, found)) in pairs.enumerate() {
        let lines_up = match rule {
            Alignment::Words => expected == found || normalized(expected) == normalized(found),
            Alignment::Parse => is_same_word(expected, found),
            Alignment::Length => true,
        };
        if !lines_up {
            return Some(Difference::Word {
                token,
                expected,
                found,
            });
        }
    }
    None
}

/// Whether a parser's word stands for this one, in another spelling or as its cluster.
#[inline]
pub(crate) fn is_same_word(word: &str, parsed: &str) -> bool {
    word == parsed || may_be_cluster(parsed) || normalized(word) == normalized(parsed)
}

/// One spelling for brackets, spaces and accents, which formats and parsers each write their way.
fn normalized(word: &str) -> String {
    as_leaf(&nfc(&unescape_leaf(word)))
}

/// Whether a word is one that `terminals` writes, with or without its mark for a capital.
fn may_be_cluster(word: &str) -> bool {
    let unmarked = word.strip_prefix('C').filter(|rest| !rest.is_empty());
    let word = unmarked.unwrap_or(word);
    word == "UNK" || word.bytes().all(|byte| byte.is_ascii_digit())
}
