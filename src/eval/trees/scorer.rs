//! Compares one system's trees with the gold ones, a pair at a time.

use super::flat::{Bracket, FlatTree, GapPatterns};
use super::labels::Labels;
use super::{EvalbParameters, TreeScores, TreeScoring, quotes};
use crate::eval::{Matches, Ratio, percentage};
use crate::sentence::escape::as_leaf;
use crate::{Error, Result, Sentence};

pub(super) struct Scorer<'a> {
    is_evalb: bool,
    parameters: &'a EvalbParameters,
    labels: Labels<'a>,
    gap_patterns: GapPatterns,
    gold: FlatTree,
    found: FlatTree,
    scores: TreeScores,
    /// The counts of each tag, by the number of its name.
    by_tag: Vec<Matches>,
    /// The sentences that were skipped because their words differ, which EVALB calls errors.
    errors: u64,
}

impl<'a> Scorer<'a> {
    pub fn new(scoring: &'a TreeScoring) -> Self {
        Self {
            is_evalb: scoring.is_evalb,
            parameters: &scoring.parameters,
            labels: Labels::new(scoring),
            gap_patterns: GapPatterns::default(),
            gold: FlatTree::default(),
            found: FlatTree::default(),
            scores: TreeScores::default(),
            by_tag: Vec::new(),
            errors: 0,
        }
    }

    /// Unless the rules are EVALB's, the parse must have the gold tree's number of words, or none.
    pub fn add(&mut self, gold: &Sentence, parse: &Sentence) {
        self.read(gold, parse);
        self.scores.sentences += 1;
        if parse.is_empty() && !gold.is_empty() {
            self.scores.failed += 1;
        }
        if self.is_evalb {
            let has_same_words = self.delete_as_evalb(gold, parse);
            if !has_same_words {
                self.scores.skipped += 1;
                self.scores.f1_by_sentence.push(Ratio::default());
                return;
            }
        } else {
            self.delete_by_gold_tags(gold);
        }
        self.gap_patterns.clear();
        self.gold.finish(&mut self.gap_patterns);
        self.found.finish(&mut self.gap_patterns);
        self.count_brackets();
        self.count_tags();
    }

    pub fn finish(self) -> Result<TreeScores> {
        self.ensure_few_errors()?;
        let mut scores = self.scores;
        let mut all_tags = Matches::default();
        for (name, tag) in self.labels.names().iter().zip(self.by_tag) {
            // The names include those of brackets, which no word has.
            if tag.gold + tag.found > 0 {
                scores.by_tag.insert(name.to_owned(), tag);
                all_tags += tag;
            }
        }
        scores.tag_accuracy = percentage(all_tags.correct, all_tags.gold);
        Ok(scores)
    }

    fn ensure_few_errors(&self) -> Result<()> {
        let errors = self.errors;
        // EVALB stops only at the second error past its limit.
        if let Some(most) = self.parameters.max_errors
            && errors > most.saturating_add(1)
        {
            let cause = format!(
                "{errors} sentences differ in their words or in those that are deleted, \
                 and EVALB gives no score past MAX_ERROR {most}"
            );
            let advice = "raise that, or leave out [evalb] to score every sentence";
            return Err(Error::invalid(cause, advice));
        }
        Ok(())
    }

    fn read(&mut self, gold: &Sentence, parse: &Sentence) {
        let labels = &mut self.labels;
        let scores_root = self.is_evalb;
        // The bracketed format cannot show gaps, so they count only if neither tree is in it.
        let is_bracketed = gold.has_joined_labels() || parse.has_joined_labels();
        if is_bracketed {
            self.gold.read(gold, labels, scores_root);
            self.found.read(parse, labels, scores_root);
        } else {
            self.gold.read_with_gaps(gold, labels, scores_root);
            self.found.read_with_gaps(parse, labels, scores_root);
        }
    }

    /// Both trees lose the same words, so that a wrong tag cannot shift the spans.
    fn delete_by_gold_tags(&mut self, gold: &Sentence) {
        for token in 0..self.found.tags.len() {
            let is_quote_in_both =
                quotes::is_quote(gold, &self.gold, token) && self.found.tags[token].may_tag_quote;
            if is_quote_in_both && self.found.is_kept[token] {
                self.gold.is_kept[token] = true;
            }
            self.found.is_kept[token] = self.gold.is_kept[token];
        }
    }

    /// Each tree loses words by its own tags. Returns whether the same ones are left, and not none.
    fn delete_as_evalb(&mut self, gold: &Sentence, parse: &Sentence) -> bool {
        if self.found.kept().next().is_none() {
            return false;
        }
        if !self.keeps_as_many_words() {
            quotes::put_back(gold, &mut self.gold, parse, &mut self.found);
        }
        let has_same_words = self.keeps_as_many_words() && self.kept_words_agree(gold, parse);
        if !has_same_words {
            self.errors += 1;
        }
        has_same_words
    }

    fn keeps_as_many_words(&self) -> bool {
        self.gold.kept().count() == self.found.kept().count()
    }

    fn kept_words_agree(&self, gold: &Sentence, parse: &Sentence) -> bool {
        let gold_words = self.gold.kept().map(|token| gold.form(token));
        let found_words = self.found.kept().map(|token| parse.form(token));
        gold_words.zip(found_words).all(|(expected, found)| {
            // NEGRA export has `(` where the bracketed format needs `-LRB-`.
            expected == found
                || self.parameters.are_equal_words(expected, found)
                || as_leaf(expected) == as_leaf(found)
        })
    }

    fn count_brackets(&mut self) {
        let sentence = Matches {
            gold: self.gold.brackets.len() as u64,
            found: self.found.brackets.len() as u64,
            correct: count_matches(&self.gold.brackets, &mut self.found.brackets, &self.labels),
        };
        self.scores.brackets += sentence;
        if self.gold.length() <= self.parameters.cutoff {
            self.scores.short_sentences += sentence;
        }
        self.scores.f1_by_sentence.push(Ratio {
            numerator: 2 * sentence.correct as u32,
            denominator: (sentence.gold + sentence.found) as u32,
        });
    }

    fn count_tags(&mut self) {
        let names = self.labels.names().len();
        self.by_tag.resize(names, Matches::default());
        for (gold_token, found_token) in self.gold.kept().zip(self.found.kept()) {
            let expected = self.gold.tags[gold_token].tag;
            let found = self.found.tags[found_token].tag;
            let gold_tag = &mut self.by_tag[expected as usize];
            gold_tag.gold += 1;
            if self.labels.are_equal(expected, found) {
                gold_tag.correct += 1;
                gold_tag.found += 1;
            } else {
                self.by_tag[found as usize].found += 1;
            }
        }
    }
}

/// The number of gold brackets that each match a found bracket of their own.
///
/// Both lists must be sorted by span.
fn count_matches(gold: &[Bracket], found: &mut [Bracket], labels: &Labels<'_>) -> u64 {
    // The found brackets before this index are matched already, or can no longer be.
    let mut first_free = 0;
    let mut correct = 0;
    for expected in gold {
        while first_free < found.len() && found[first_free].span < expected.span {
            first_free += 1;
        }
        let offset = found[first_free..]
            .iter()
            .take_while(|bracket| bracket.span == expected.span)
            .position(|bracket| labels.are_equal(bracket.name, expected.name));
        if let Some(offset) = offset {
            // The match moves in front of the free brackets, which keep their order.
            found[first_free..=first_free + offset].rotate_right(1);
            first_free += 1;
            correct += 1;
        }
    }
    correct
}
