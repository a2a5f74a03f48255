//! Tells the words that a parser knew from those that were new to it.

use crate::format::Reader;
use crate::key::nfc;
use crate::table::{Resolutions, Resolver};
use crate::words::WordSet;
use crate::{Result, Sentence, Source, Table};

/// Where a word must occur to count as known.
#[derive(Clone, Debug)]
pub(super) enum KnownIn {
    Treebank(Source),
    Table(Table),
}

pub(super) enum KnownWords {
    Forms(WordSet),
    Table {
        resolver: Resolver,
        found: Resolutions,
    },
}

impl KnownWords {
    pub fn new(known_in: &KnownIn) -> Result<Self> {
        match known_in {
            KnownIn::Treebank(treebank) => Ok(Self::Forms(read_forms(treebank)?)),
            KnownIn::Table(table) => Ok(Self::Table {
                resolver: Resolver::new(table),
                found: Resolutions::default(),
            }),
        }
    }

    /// Whether each token of a sentence is known.
    pub fn find_in(&mut self, sentence: &Sentence) -> Result<Vec<bool>> {
        match self {
            Self::Forms(forms) => {
                let is_known = |form| forms.get(&nfc(form)).is_some();
                Ok(sentence.original_forms().map(is_known).collect())
            }
            Self::Table { resolver, found } => {
                resolver.sentence(sentence, found)?;
                Ok(found.clusters().iter().map(Option::is_some).collect())
            }
        }
    }
}

fn read_forms(treebank: &Source) -> Result<WordSet> {
    let mut reader = Reader::open(treebank)?;
    let mut forms = WordSet::default();
    while let Some(sentence) = reader.next_sentence()? {
        for form in sentence.original_forms() {
            forms.intern(&nfc(form));
        }
    }
    Ok(forms)
}
