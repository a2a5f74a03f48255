//! The class bigram model that a table makes of a corpus: `P(w | v) = P(class of w | class of v) P(w | its class)`.

use super::share;
use crate::Result;
use crate::corpus::{BOUNDARY, Corpus};
use crate::counts::{Adjacency, Counts, Edge};
use crate::entropy::mutual_information;
use crate::format::Reader;
use crate::key::{Key, nfc};
use crate::table::{Cut, Resolver, Table};
use crate::words::{Query, Slot, index};
use serde::Serialize;

/// Class 0 is the sentence boundary, and class 1 holds the words that are rare or not in the table.
const UNLISTED: u32 = 1;
/// What absolute discounting takes off each class bigram, for text that the model has not seen.
const DISCOUNT: f64 = 0.75;

/// A corpus that is counted for evaluation.
pub struct Text {
    counts: Counts,
    slots: Vec<Slot>,
    /// The first word's number. No sentence end stands before it, so AMI leaves that bigram out.
    first: Option<u32>,
}

/// The cluster of each word of a [`Text`] in a table's own clusters, looked up once for many cuts.
pub struct Clustered<'a> {
    text: &'a Text,
    clusters: Vec<Option<u32>>,
}

/// How well a model predicts a text.
#[derive(Clone, Debug, Serialize)]
pub struct Fit {
    /// The mutual information of adjacent classes in that text, in bits.
    pub ami: f64,
    /// Per token, sentence ends included.
    pub perplexity: f64,
    /// The share of tokens that the model's corpus lacks. They serve as context, but are not predicted.
    pub unseen: f64,
}

/// Class bigram counts.
pub struct ClassModel<'a> {
    text: &'a Text,
    cut: &'a Cut<'a>,
    class_of: Vec<u32>,
    bigrams: Adjacency,
}

impl Text {
    /// Counts a corpus with a table's key.
    pub fn count(corpus: Corpus<'_>, key: &Key) -> Result<Self> {
        let first_file = corpus.sources().first().cloned();
        let counts = Counts::for_table(corpus.sample(true), key)?;
        counts.vocabulary().ensure_has_words()?;
        counts.ensure_has_bigrams()?;
        let slots = index(&counts.vocabulary().words, counts.vocabulary().words.len());
        let mut text = Self {
            counts,
            slots,
            first: None,
        };
        if let Some(file) = &first_file
            && !text.counts.is_stream()
            && file.can_reopen()
            && !crate::counts::is_count_file(file)
        {
            let (mut reader, mut first) = (Reader::of_corpus(file)?, None);
            while first.is_none()
                && let Some(sentence) = reader.next_sentence()?
            {
                first = sentence.tokens().find_map(|token| key.of(sentence, token));
            }
            text.first = first.and_then(|word| text.number(&nfc(&word)));
        }
        Ok(text)
    }

    /// The words and bigrams.
    pub fn counts(&self) -> &Counts {
        &self.counts
    }

    /// Looks every word up. One that occurs under `min_count` times counts as not in the table.
    pub fn clustered(&self, table: &Table, min_count: u64) -> Clustered<'_> {
        let resolver = Resolver::new(table);
        let words = self
            .counts
            .vocabulary()
            .words
            .iter()
            .zip(&self.counts.vocabulary().counts);
        Clustered {
            text: self,
            clusters: words
                .map(|(word, &count)| {
                    resolver
                        .counted(word)
                        .map(|found| found.cluster)
                        .filter(|_| count >= min_count)
                })
                .collect(),
        }
    }

    fn number(&self, word: &str) -> Option<u32> {
        Query::new(word)
            .find(word, &self.slots, self.counts.vocabulary().words.view())
            .ok()
            .map(|index| index + 1)
    }
}

impl<'a> Clustered<'a> {
    /// Sums the bigrams by class.
    pub fn model(&self, cut: &'a Cut<'a>) -> ClassModel<'a> {
        let class = |cluster: &Option<u32>| {
            cluster.map_or(UNLISTED, |cluster| cut.coarser(cluster) as u32 + 2)
        };
        let class_of: Vec<u32> = [BOUNDARY]
            .into_iter()
            .chain(self.clusters.iter().map(class))
            .collect();
        let mut members = vec![Vec::new(); cut.labels().len() + 2];
        class_of
            .iter()
            .enumerate()
            .for_each(|(word, &class)| members[class as usize].push(word));
        let (mut bigrams, mut row, mut touched) =
            (Adjacency::default(), vec![0; members.len()], Vec::new());
        for words in &members {
            for edge in words
                .iter()
                .flat_map(|&word| self.text.counts.bigrams.row(word))
            {
                let class = class_of[edge.node as usize];
                touched.extend((row[class as usize] == 0).then_some(class));
                row[class as usize] += u64::from(edge.count);
            }
            touched.sort_unstable();
            bigrams.push_row(
                touched
                    .drain(..)
                    .flat_map(|class| Edge::split(class, std::mem::take(&mut row[class as usize]))),
            );
        }
        ClassModel {
            text: self.text,
            cut,
            class_of,
            bigrams,
        }
    }
}

impl ClassModel<'_> {
    /// The mutual information of adjacent classes, in bits.
    pub fn ami(&self) -> f64 {
        let first = self
            .text
            .first
            .map(|word| (BOUNDARY, self.class_of[word as usize]));
        let cells = || {
            self.bigrams.cells().map(|(left, right, count)| {
                (left, right, count - u64::from(first == Some((left, right))))
            })
        };
        let mut margins = [(); 2].map(|()| vec![0; self.bigrams.ends.len()]);
        for (left, right, count) in cells() {
            margins[0][left as usize] += count;
            margins[1][right as usize] += count;
        }
        mutual_information(cells().map(|(.., count)| count), &margins)
    }

    /// The fit to the model's own corpus, with no smoothing.
    pub fn own_fit(&self) -> Fit {
        let (perplexity, unseen) = self.perplexity(self.text, 0.0);
        Fit {
            ami: self.ami(),
            perplexity,
            unseen,
        }
    }

    /// The fit to another text. Class bigrams are discounted, and interpolated with class frequencies.
    pub fn fit(&self, other: &Text) -> Fit {
        let (perplexity, unseen) = self.perplexity(other, DISCOUNT);
        Fit {
            ami: other.clustered(self.cut.table(), 1).model(self.cut).ami(),
            perplexity,
            unseen,
        }
    }

    fn perplexity(&self, other: &Text, discount: f64) -> (f64, f64) {
        // Words are counted where they are predicted: on the right of a bigram.
        let (mut word_counts, mut class_counts) = (
            vec![0; self.class_of.len()],
            vec![0; self.bigrams.ends.len()],
        );
        self.text
            .counts
            .bigrams
            .edges
            .iter()
            .for_each(|edge| word_counts[edge.node as usize] += u64::from(edge.count));
        self.class_of
            .iter()
            .zip(&word_counts)
            .for_each(|(&class, count)| class_counts[class as usize] += count);
        let total: u64 = class_counts.iter().sum();
        let own_number = |word| self.text.number(word).map(|number| number as usize);
        let numbers: Vec<Option<usize>> = [Some(0)]
            .into_iter()
            .chain(other.counts.vocabulary().words.iter().map(own_number))
            .collect();
        let mut rows_of = vec![Vec::new(); class_counts.len() + 1];
        for (row, number) in other.counts.bigrams.rows().zip(&numbers) {
            rows_of[number.map_or(class_counts.len(), |word| self.class_of[word] as usize)]
                .push(row);
        }

        let (mut log_sum, mut predicted, mut unseen, mut after) =
            (0.0, 0, 0, vec![0; class_counts.len()]);
        for (context, rows) in self.bigrams.rows().chain([&[][..]]).zip(rows_of) {
            context
                .iter()
                .for_each(|edge| after[edge.node as usize] += u64::from(edge.count));
            let (seen, kinds) = (
                Edge::total(context) as f64,
                context.chunk_by(|a, b| a.node == b.node).count() as f64,
            );
            for edge in rows.into_iter().flatten() {
                let Some(word) = numbers[edge.node as usize].filter(|&word| word_counts[word] > 0)
                else {
                    unseen += u64::from(edge.count);
                    continue;
                };
                let class = self.class_of[word] as usize;
                let alone = share(class_counts[class], total);
                let transition = if seen == 0.0 {
                    alone
                } else {
                    ((after[class] as f64 - discount).max(0.0) + discount * kinds * alone) / seen
                };
                log_sum += f64::from(edge.count)
                    * (transition * share(word_counts[word], class_counts[class])).ln();
                predicted += u64::from(edge.count);
            }
            context
                .iter()
                .for_each(|edge| after[edge.node as usize] = 0);
        }
        (
            (-log_sum / predicted as f64).exp(),
            share(unseen, unseen + predicted),
        )
    }
}
