//! Compares one system's trees with the gold ones, a pair at a time.

use super::flat::{Bracket, Flat, Gaps};
use super::labels::Labels;
use super::{Scores, TreeScoring};
use crate::Error;
use crate::eval::evalb::Parameters;
use crate::eval::{Matches, share};
use crate::sentence::escape::as_leaf;
use crate::{Result, Sentence};

/// The words that EVALB's `QUOTE_LABEL` is about.
const QUOTES: [&str; 3] = ["'", "\"", "/"];

pub(super) struct Scorer<'a> {
    is_evalb: bool,
    parameters: &'a Parameters,
    labels: Labels<'a>,
    gaps: Gaps,
    gold: Flat,
    found: Flat,
    scores: Scores,
    /// By the number of the tag's name.
    by_tag: Vec<Matches>,
    /// The skipped sentences that EVALB calls errors.
    errors: u64,
}

impl<'a> Scorer<'a> {
    pub fn new(options: &'a TreeScoring, parameters: &'a Parameters) -> Self {
        Self {
            is_evalb: options.evalb,
            parameters,
            labels: Labels::new(options, parameters),
            gaps: Gaps::default(),
            gold: Flat::default(),
            found: Flat::default(),
            scores: Scores::default(),
            by_tag: Vec::new(),
            errors: 0,
        }
    }

    /// Unless the rules are EVALB's, the parse must have the gold tree's number of words, or none.
    pub fn add(&mut self, gold: &Sentence, parse: &Sentence) {
        // Brackets cannot show gaps, so trees are compared with theirs only if neither is in brackets.
        let has_gaps = !gold.has_joined_labels() && !parse.has_joined_labels();
        let read = if has_gaps {
            Flat::read_with_gaps
        } else {
            Flat::read
        };
        read(&mut self.gold, gold, &mut self.labels, self.is_evalb);
        read(&mut self.found, parse, &mut self.labels, self.is_evalb);
        self.scores.sentences += 1;
        self.scores.failed += u64::from(parse.is_empty() && !gold.is_empty());
        if !self.is_evalb {
            self.delete_by_gold_tags(gold);
        } else if !self.delete_as_evalb(gold, parse) {
            self.scores.skipped += 1;
            return self.scores.by_sentence.push([0, 0]);
        }
        self.gaps.clear();
        self.gold.finish(&mut self.gaps);
        self.found.finish(&mut self.gaps);
        self.count_brackets();
        self.count_tags();
    }

    pub fn finish(self) -> Result<Scores> {
        // EVALB stops at the second error past its limit.
        if let Some(most) = self
            .parameters
            .most_errors
            .filter(|&most| self.errors > most.saturating_add(1))
        {
            return Err(Error::invalid(
                format!(
                    "{} sentences differ in their words or in those that are deleted, and EVALB gives no score past \
                 MAX_ERROR {most}",
                    self.errors
                ),
                "raise that, or leave out [evalb] to score every sentence",
            ));
        }
        let named = self
            .labels
            .names
            .words()
            .iter()
            .map(str::to_owned)
            .zip(self.by_tag);
        let by_tag = named.filter(|(_, tag)| tag.gold + tag.found > 0).collect();
        let mut scores = Scores {
            by_tag,
            ..self.scores
        };
        let right = scores.by_tag.values().map(|tag| tag.correct).sum();
        let all = scores.by_tag.values().map(|tag| tag.gold).sum();
        scores.tag_accuracy = 100.0 * share(right, all);
        Ok(scores)
    }

    /// Both trees lose the same words, so that a wrong tag cannot shift the spans.
    fn delete_by_gold_tags(&mut self, gold: &Sentence) {
        for token in 0..self.found.tags.len() {
            let is_quote_in_both =
                is_quote(gold, &self.gold, token) && self.found.tags[token].may_tag_quote;
            self.gold.is_kept[token] |= is_quote_in_both && self.found.is_kept[token];
            self.found.is_kept[token] = self.gold.is_kept[token];
        }
    }

    /// Each tree loses words by its own tags. Returns whether the same ones are left.
    fn delete_as_evalb(&mut self, gold: &Sentence, parse: &Sentence) -> bool {
        if self.found.kept().next().is_none() {
            return false;
        }
        if self.gold.kept().count() != self.found.kept().count() {
            self.put_back_quotes(gold, parse);
        }
        let is_same = |(first, second): (usize, usize)| {
            let (word, other) = (gold.form(first), parse.form(second));
            // NEGRA export has `(` where brackets need `-LRB-`.
            word == other
                || self.parameters.are_equal_words(word, other)
                || as_leaf(word) == as_leaf(other)
        };
        let has_same_words = self.gold.kept().count() == self.found.kept().count()
            && self.gold.kept().zip(self.found.kept()).all(is_same);
        self.errors += u64::from(!has_same_words);
        has_same_words
    }

    /// Keeps a quote in both trees if only one of them deletes it, and as many kept words stand before it in each.
    fn put_back_quotes(&mut self, gold: &Sentence, parse: &Sentence) {
        let expected = Places::of(gold, &self.gold);
        let found = Places::of(parse, &self.found);
        let (mut gold_start, mut found_start) = (0, 0);
        loop {
            let (gold_word, found_word) =
                (expected.next_kept(gold_start), found.next_kept(found_start));
            let in_parse = found
                .deleted_quote(found_start)
                .zip(gold_word.filter(|&word| expected.is_quote[word]));
            let in_gold = expected
                .deleted_quote(gold_start)
                .zip(found_word.filter(|&word| found.is_quote[word]));
            let put_back = in_parse.map(|(quote, word)| (word, quote)).or(in_gold);
            let Some((gold_token, found_token)) = put_back.or(gold_word.zip(found_word)) else {
                return;
            };
            self.gold.is_kept[gold_token] = true;
            self.found.is_kept[found_token] = true;
            gold_start = gold_token + 1;
            found_start = found_token + 1;
        }
    }

    fn count_brackets(&mut self) {
        let (gold, found) = (self.gold.brackets.len(), self.found.brackets.len());
        let correct = matching(&self.gold.brackets, &mut self.found.brackets, &self.labels);
        let sentence = Matches {
            gold: gold as u64,
            found: found as u64,
            correct,
        };
        self.scores.brackets += sentence;
        if self.gold.tags.iter().filter(|tag| tag.adds_length).count() <= self.parameters.cutoff {
            self.scores.short_sentences += sentence;
        }
        self.scores
            .by_sentence
            .push([2 * correct as u32, (gold + found) as u32]);
    }

    fn count_tags(&mut self) {
        self.by_tag
            .resize(self.labels.names.words().len(), Matches::default());
        for (expected, found) in self.gold.kept().zip(self.found.kept()) {
            let (expected, found) = (self.gold.tags[expected].tag, self.found.tags[found].tag);
            let is_correct = self.labels.are_equal(expected, found);
            self.by_tag[expected as usize].gold += 1;
            self.by_tag[expected as usize].correct += u64::from(is_correct);
            self.by_tag[if is_correct { expected } else { found } as usize].found += 1;
        }
    }
}

/// Where a tree's kept words and its quotes are, before any is put back.
struct Places {
    is_quote: Vec<bool>,
    kept: Vec<usize>,
    deleted_quotes: Vec<usize>,
}

impl Places {
    fn of(tree: &Sentence, flat: &Flat) -> Self {
        let is_quote: Vec<bool> = tree
            .tokens()
            .map(|token| is_quote(tree, flat, token))
            .collect();
        let deleted_quotes = tree
            .tokens()
            .filter(|&token| is_quote[token] && !flat.is_kept[token])
            .collect();
        Self {
            is_quote,
            kept: flat.kept().collect(),
            deleted_quotes,
        }
    }

    fn next_kept(&self, start: usize) -> Option<usize> {
        first_from(&self.kept, start)
    }

    /// The first deleted quote from `start` on, if it comes before the next kept word.
    fn deleted_quote(&self, start: usize) -> Option<usize> {
        first_from(&self.deleted_quotes, start)
            .filter(|&quote| self.next_kept(start).is_none_or(|word| quote < word))
    }
}

fn first_from(sorted: &[usize], start: usize) -> Option<usize> {
    sorted
        .get(sorted.partition_point(|&token| token < start))
        .copied()
}

fn is_quote(tree: &Sentence, flat: &Flat, token: usize) -> bool {
    flat.tags[token].may_tag_quote && QUOTES.contains(&tree.form(token))
}

/// The number of gold brackets that each find a bracket of their own. Both lists are sorted by their words.
fn matching(gold: &[Bracket], found: &mut [Bracket], labels: &Labels<'_>) -> u64 {
    let mut unmatched = 0;
    let mut correct = 0;
    for expected in gold {
        while found
            .get(unmatched)
            .is_some_and(|bracket| bracket.words < expected.words)
        {
            unmatched += 1;
        }
        let mut same_words = found[unmatched..]
            .iter()
            .take_while(|bracket| bracket.words == expected.words);
        if let Some(offset) =
            same_words.position(|bracket| labels.are_equal(bracket.name, expected.name))
        {
            found[unmatched..=unmatched + offset].rotate_right(1);
            unmatched += 1;
            correct += 1;
        }
    }
    correct
}
