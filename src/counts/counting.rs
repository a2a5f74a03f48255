//! Counts a corpus, and adds in the count files among its files.

use super::counter::{Counter, Pending};
use super::{Counts, is_count_file};
use crate::corpus::{BOUNDARY, Corpus, Piece, Tally};
use crate::progress::Note;
use crate::{Error, Key, Locate, Result, Source};

/// The key that a caller asks for.
pub(super) enum Wanted {
    /// That of the count files, or else the default one.
    Any,
    /// One with these options. Count files that are all older keep their own lower case of `İ`.
    Options(Key),
    Exactly(Key),
}

pub(super) fn count(mut corpus: Corpus<'_>, wanted: Wanted) -> Result<Counts> {
    let count_files = corpus.take_files(is_count_file);
    let Some((first_file, other_files)) = count_files.split_first() else {
        let key = match wanted {
            Wanted::Any => Key::default(),
            Wanted::Options(key) | Wanted::Exactly(key) => key,
        };
        let is_stream = corpus.is_stream;
        let counter = Counter::default();
        let tally = count_text(corpus, &key, &counter)?;
        return Counts::finish(key, is_stream, tally, counter);
    };

    corpus.reporter.check()?;
    let first = Counts::read(first_file)?;
    let key = match wanted {
        Wanted::Any => first.key.clone(),
        Wanted::Exactly(key) => key,
        Wanted::Options(mut key) => {
            if key.changes_case() {
                key.plain_i =
                    first.key.plain_i || !corpus.is_empty() || other_files.iter().any(has_plain_i);
            }
            key
        }
    };
    let is_stream = corpus.is_stream || first.is_stream;
    first
        .ensure_made_with(&key, is_stream)
        .at(first_file.place())?;
    if corpus.is_empty() && other_files.is_empty() && first.key == key {
        return Ok(first);
    }

    let reporter = corpus.reporter.clone();
    let counter = Counter::default();
    let text = corpus.stream(is_stream).sample(true).capitals(true);
    let mut tally = count_text(text, &key, &counter)?;
    let mut some_have_capitals = first.has_capitals();
    first.add_to(&key, &mut tally, &counter);
    // The files are read one by one, since together they may not fit in memory.
    for file in other_files {
        reporter.check()?;
        let counts = Counts::read(file)?;
        counts.ensure_made_with(&key, is_stream).at(file.place())?;
        some_have_capitals |= counts.has_capitals();
        counts.add_to(&key, &mut tally, &counter);
    }
    let merged = Counts::finish(key, is_stream, tally, counter)?;
    if some_have_capitals && !merged.has_capitals() {
        reporter.note(Note::CapitalsDropped);
    }
    Ok(merged)
}

fn has_plain_i(count_file: &Source) -> bool {
    Counts::read(count_file).is_ok_and(|counts| counts.key.plain_i)
}

fn count_text(corpus: Corpus<'_>, key: &Key, counter: &Counter) -> Result<Tally> {
    let is_stream = corpus.is_stream;
    let count_within = |pending: &mut Pending, piece: &mut Piece| {
        if is_stream {
            piece.numbers.retain(|&number| number != BOUNDARY);
        }
        for &[left, right] in piece.numbers.array_windows() {
            counter.add(pending, left, right, 1);
        }
    };
    // Only the bigram between two pieces needs their order.
    let mut last = BOUNDARY;
    let count_between = |pending: &mut Pending, piece: Piece| {
        let left = if piece.starts_file { BOUNDARY } else { last };
        if let Some(&right) = piece.numbers.first() {
            let begins_sentence = !is_stream && right != BOUNDARY;
            if left != BOUNDARY || begins_sentence {
                counter.add(pending, left, right, 1);
            }
        }
        last = piece.numbers.last().copied().unwrap_or(left);
        Ok(())
    };
    let (tally, leftovers) = corpus.encode(key, Pending::default, count_within, count_between)?;
    for pending in leftovers {
        counter.flush(pending);
    }
    Ok(tally)
}

impl Counts {
    fn ensure_made_with(&self, key: &Key, is_stream: bool) -> Result<()> {
        self.key.ensure_same(key, "this job uses")?;
        let difference = match (self.is_stream, is_stream) {
            (true, false) => "with [stream], and the rest without",
            (false, true) => "without [stream], and the rest with",
            _ => return Ok(()),
        };
        Err(Error::options(&format!(
            "it was counted {difference}; count them all one way"
        )))
    }

    fn add_to(self, key: &Key, tally: &mut Tally, counter: &Counter) {
        let mut numbers = vec![BOUNDARY];
        for (word, &count) in self.vocabulary.words.iter().zip(&self.vocabulary.counts) {
            numbers.push(tally.add(&key.adopt(word, &self.key), count));
        }
        match &self.vocabulary.capitals {
            Some(capitals) => {
                for (&number, &count) in numbers[1..].iter().zip(capitals) {
                    tally.add_capitals(number, count);
                }
            }
            None => tally.forget_capitals(),
        }
        let mut pending = Pending::default();
        for (row, &left) in self.bigrams.rows().zip(&numbers) {
            for edge in row {
                counter.add(&mut pending, left, numbers[edge.node as usize], edge.count);
            }
        }
        counter.flush(pending);
    }
}
