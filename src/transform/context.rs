//! One worker's memory while it runs a pipeline.

use super::Lookup;
use crate::sentence::Serial;
use crate::table::Resolutions;
use crate::{Result, Sentence};

/// How many tokens a table knew.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Coverage {
    /// The tokens that were looked up.
    pub tokens: u64,
    /// Those that were found.
    pub known: u64,
    /// Those that were not, and got a guessed cluster.
    pub guessed: u64,
}

impl std::ops::AddAssign for Coverage {
    fn add_assign(&mut self, other: Self) {
        self.tokens += other.tokens;
        self.known += other.known;
        self.guessed += other.guessed;
    }
}

/// What one table has answered.
#[derive(Default)]
struct Answers {
    lookup: u64,
    /// The sentence that the resolutions belong to.
    sentence: Option<Serial>,
    resolutions: Resolutions,
    coverage: Coverage,
}

/// What the steps share while they work on a sentence.
#[derive(Default)]
pub struct Context {
    tables: Vec<Answers>,
}

impl Context {
    /// Each token's cluster, or `None` where the table lacks the word and does not guess.
    ///
    /// Keys come from the sentence as it was read, whatever earlier steps have changed. A table is
    /// searched once a sentence however many steps ask, and that search counts towards the
    /// coverage.
    #[inline]
    pub fn clusters(&mut self, lookup: &Lookup, sentence: &Sentence) -> Result<&[Option<u32>]> {
        Ok(self.resolutions(lookup, sentence)?.clusters())
    }

    /// Like [`Context::clusters`], with how each token was found.
    #[inline]
    pub fn resolutions(&mut self, lookup: &Lookup, sentence: &Sentence) -> Result<&Resolutions> {
        let answers = self.answers_of(lookup);
        if answers.sentence != Some(sentence.serial()) {
            // After an error, the resolutions belong to no sentence.
            answers.sentence = None;
            let found = &mut answers.resolutions;
            lookup.resolver().sentence(sentence, found)?;
            let guessed = found.guessed() as u64;
            answers.coverage += Coverage {
                tokens: found.looked_up() as u64,
                known: found.clusters().iter().flatten().count() as u64 - guessed,
                guessed,
            };
            answers.sentence = Some(sentence.serial());
        }
        Ok(&answers.resolutions)
    }

    pub(crate) fn coverage(&self, lookup: &Lookup) -> Coverage {
        let position = self.position(lookup);
        position.map_or_else(Coverage::default, |index| self.tables[index].coverage)
    }

    #[inline]
    fn answers_of(&mut self, lookup: &Lookup) -> &mut Answers {
        let index = self.position(lookup).unwrap_or_else(|| {
            self.tables.push(Answers {
                lookup: lookup.id,
                ..Answers::default()
            });
            self.tables.len() - 1
        });
        &mut self.tables[index]
    }

    #[inline]
    fn position(&self, lookup: &Lookup) -> Option<usize> {
        self.tables
            .iter()
            .position(|table| table.lookup == lookup.id)
    }
}
