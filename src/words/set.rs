//! Growing sets of words, which give each word a number.

use super::{Query, Slot, Words, index};

/// A set's index is built again when more than this percentage of its slots are full.
const MAX_LOAD_PERCENT: usize = 60;
/// The new index has the capacity for this many times the words so far.
const GROWTH_FACTOR: usize = 3;
/// A stream looks its words up when this many are waiting.
const QUEUE_LENGTH: usize = 128;

/// A growing set of words, numbered from 0 in the order that they came.
#[derive(Debug, Default)]
pub struct WordSet {
    words: Words,
    slots: Vec<Slot>,
}

impl WordSet {
    /// The word's number, if the set has it.
    pub fn get(&self, word: &str) -> Option<u32> {
        self.find(&Query::new(word), word).ok()
    }

    /// The word's number. A new word is added, and gets the next one.
    pub fn intern(&mut self, word: &str) -> u32 {
        self.intern_within(word, "")
    }

    /// Like [`WordSet::intern`], but faster if `word` is a slice of `text`.
    #[inline(always)]
    pub(crate) fn intern_within(&mut self, word: &str, text: &str) -> u32 {
        let query = Query::within(word, text);
        match self.find(&query, word) {
            Ok(number) => number,
            Err(vacancy) => self.insert(word, vacancy, query),
        }
    }

    /// Interns the word that a whole query holds.
    #[inline(always)]
    fn intern_whole(&mut self, query: Query) -> u32 {
        match self.find(&query, "") {
            Ok(number) => number,
            Err(vacancy) => {
                let mut buffer = Default::default();
                self.insert(query.word(&mut buffer), vacancy, query)
            }
        }
    }

    #[inline(always)]
    fn find(&self, query: &Query, word: &str) -> Result<u32, usize> {
        query.find(word, &self.slots, self.words.view())
    }

    /// New words are rare, so this stays out of the callers' loops.
    #[inline(never)]
    fn insert(&mut self, word: &str, vacancy: usize, query: Query) -> u32 {
        let number = self.words.len();
        self.words.push(word);
        if 100 * self.words.len() > MAX_LOAD_PERCENT * self.slots.len() {
            self.slots = index(&self.words, GROWTH_FACTOR * self.words.len());
        } else {
            self.slots[vacancy] = query.slot(number);
        }
        number as u32
    }

    /// The words, in the order of their numbers.
    pub fn words(&self) -> &Words {
        &self.words
    }

    pub(crate) fn into_words(self) -> Words {
        self.words
    }
}

/// Numbers a stream of words. Short ones wait in a queue while their slots are fetched from memory.
#[derive(Default)]
pub(crate) struct WordStream {
    set: WordSet,
    queue: Vec<QueuedWord>,
}

struct QueuedWord {
    query: Query,
    /// Where the word's number belongs among the caller's numbers.
    position: usize,
}

impl WordStream {
    /// Appends the word's number, which may be a placeholder until [`WordStream::flush`] is
    /// called. It is faster if `word` is a slice of `text`.
    #[inline(always)]
    pub fn push(&mut self, word: &str, text: &str, numbers: &mut Vec<u32>) {
        let query = Query::within(word, text);
        if !query.is_inline() {
            numbers.push(self.set.intern(word));
            return;
        }
        query.prefetch(&self.set.slots);
        let position = numbers.len();
        self.queue.push(QueuedWord { query, position });
        numbers.push(0);
        if self.queue.len() == QUEUE_LENGTH {
            self.flush(numbers);
        }
    }

    /// Replaces the placeholders with the numbers of the queued words. Returns every word so far.
    #[inline(never)]
    pub fn flush(&mut self, numbers: &mut [u32]) -> &Words {
        for queued in self.queue.drain(..) {
            numbers[queued.position] = self.set.intern_whole(queued.query);
        }
        &self.set.words
    }

    pub fn into_set(self) -> WordSet {
        self.set
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use std::collections::{HashMap, HashSet};

    /// Words that often repeat, and whose lengths lie on both sides of what a slot can hold.
    fn words() -> impl Strategy<Value = Vec<String>> {
        prop::collection::vec("(aaaaaaaaa)?[ab\0é]{0,5}", 0..300)
    }

    fn check_set(words: &[String]) {
        let mut set = WordSet::default();
        let mut expected = HashMap::new();
        for word in words {
            assert_eq!(set.get(word), expected.get(word).copied());
            let next = expected.len() as u32;
            let number = *expected.entry(word).or_insert(next);
            assert_eq!(set.intern(word), number);
        }
    }

    fn check_stream(text: &str) {
        let words: Vec<&str> = text.split(' ').collect();
        let mut stream = WordStream::default();
        let mut numbers = Vec::new();
        for word in &words {
            stream.push(word, text, &mut numbers);
        }
        let seen = stream.flush(&mut numbers);
        let decoded: Vec<&str> = numbers.iter().map(|&n| seen.get(n as usize)).collect();
        assert_eq!(decoded, words);
        let distinct: HashSet<&str> = words.into_iter().collect();
        assert_eq!(seen.len(), distinct.len());
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(50))]
        #[test]
        fn the_set_agrees_with_a_hash_map(words in words()) {
            check_set(&words);
            check_stream(&words.join(" "));
        }
    }
}
