//! Reads several versions of the same sentences side by side, and checks that they line up.

use super::{ReadOptions, Reader};
use crate::error::excerpt;
use crate::key::nfc;
use crate::sentence::Sentence;
use crate::sentence::escape::{push_in_tree, unescape_leaf};
use crate::{Place, Result, invalid};
use std::path::{Path, PathBuf};

/// What two versions of a sentence must share.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Aligned {
    /// The same words.
    Words,
    /// The same words, but the second may be a failed parse or have clusters in their place.
    Parse,
    /// The same number of words, unless the second is a failed parse.
    Length,
}

pub(crate) struct Lockstep {
    pub leader: Reader,
    pub followers: Vec<Reader>,
}

impl Lockstep {
    pub fn open(leader: &Path, followers: &[PathBuf], options: &ReadOptions) -> Result<Self> {
        let leader = Reader::open(leader, options)?;
        Ok(Self {
            leader,
            followers: followers.iter().map(|path| Reader::open(path, options)).collect::<Result<_>>()?,
        })
    }

    pub fn readers(&self) -> impl Iterator<Item = &Reader> {
        [&self.leader].into_iter().chain(&self.followers)
    }

    /// Moves every file to its next sentence. Returns whether there is one.
    pub fn advance(&mut self, rule: Aligned, filler: impl FnMut(&Sentence)) -> Result<bool> {
        let found = self.leader.advance(filler)?;
        for follower in &mut self.followers {
            follower.follow(found.then(|| self.leader.current()), || self.leader.place(), rule)?;
        }
        Ok(found)
    }
}

impl Reader {
    /// Moves to the sentence that matches `expected`, which stands at `place`, or to the end if there is none.
    pub(crate) fn follow(
        &mut self,
        expected: Option<&Sentence>,
        place: impl FnOnce() -> Place,
        rule: Aligned,
    ) -> Result<()> {
        let number = self.count() + 1;
        let fault = match (expected, self.advance(|_| ())?) {
            (None, false) => return Ok(()),
            (Some(expected), true) => match difference(expected, self.current(), rule) {
                None => return Ok(()),
                Some(difference) => format!("does not line up with {}: {difference}", place()),
            },
            (Some(_), false) => format!("is missing: the file ends before {}", place()),
            (None, true) => format!("is past the end of {}", place()),
        };
        Err(invalid!("sentence {number} {fault}; both files must have the same sentences and tokens")
            .at(self.place()))
    }
}

fn difference(expected: &Sentence, found: &Sentence, rule: Aligned) -> Option<String> {
    if found.len() != expected.len() {
        let is_failed_parse = found.is_empty() && rule != Aligned::Words;
        return (!is_failed_parse).then(|| format!("it has {} words, not {}", found.len(), expected.len()));
    }
    let differs = |&(word, other): &(&str, &str)| {
        word != other
            && rule != Aligned::Length
            && !(rule == Aligned::Parse && may_be_cluster(other))
            && leaf(word) != leaf(other)
    };
    let (token, (word, other)) =
        expected.original_forms().zip(found.original_forms()).enumerate().find(|(_, pair)| differs(pair))?;
    Some(format!("word {} is `{}`, not `{}`", token + 1, excerpt(other), excerpt(word)))
}

/// Formats and parsers spell brackets, spaces and accents in their own ways, and this evens them out.
fn leaf(word: &str) -> String {
    let mut leaf = String::new();
    push_in_tree(&mut leaf, &nfc(&unescape_leaf(word)));
    leaf
}

fn may_be_cluster(word: &str) -> bool {
    word == "UNK" || word.bytes().all(|byte| byte.is_ascii_digit())
}
