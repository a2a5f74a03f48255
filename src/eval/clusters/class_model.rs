//! The class bigram model that a table makes of a corpus.
//!
//! A word `w` follows `v` with the probability `P(class of w | class of v) P(w | class of w)`.

use super::CountedText;
use crate::counts::{Adjacency, Edge};
use crate::entropy::mutual_information;
use crate::eval::share;
use crate::table::Cut;
use serde::Serialize;

/// The class of the sentence boundary.
const BOUNDARY_CLASS: u32 = 0;
/// The class of the words that are rare or not in the table.
const UNLISTED_CLASS: u32 = 1;
/// The class of a cut's first cluster. Those of the other clusters follow.
const FIRST_CLUSTER_CLASS: u32 = 2;
/// What absolute discounting takes off each class bigram, for text that the model has not seen.
const DISCOUNT: f64 = 0.75;

/// Chance alone adds about `0.72 / n` bits to the AMI of a text that has `n` bigrams for each
/// distinct pair of classes. With fewer than this, it would pass for a real difference.
const FEWEST_BIGRAMS_PER_PAIR: u64 = 10;

/// How well a class bigram model fits the corpus that it was made from.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ModelFit {
    /// The mutual information of adjacent classes in the corpus, in bits.
    pub ami: f64,
    /// The perplexity per token, where a sentence end counts as a token.
    pub perplexity: f64,
    /// The share of tokens that are not predicted, which in the model's own corpus is 0.
    pub unseen: f64,
}

/// How well a class bigram model predicts other text.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct HeldOutFit {
    /// The mutual information of adjacent classes in that text, in bits. It is `None` if the text
    /// is so small that chance would inflate it.
    pub ami: Option<f64>,
    /// The perplexity per token, where a sentence end counts as a token.
    pub perplexity: f64,
    /// The share of tokens that the model's corpus lacks. They are context, but are not predicted.
    pub unseen: f64,
}

pub(crate) struct ClassModel<'a> {
    text: &'a CountedText,
    cut: &'a Cut<'a>,
    /// The class of each of the text's word numbers.
    class_of: Vec<u32>,
    class_count: usize,
    class_bigrams: Adjacency,
}

impl<'a> ClassModel<'a> {
    /// `clusters` holds the table's own cluster for each word of the text's vocabulary.
    pub(super) fn new(text: &'a CountedText, clusters: &[Option<u32>], cut: &'a Cut<'a>) -> Self {
        let mut class_of = vec![BOUNDARY_CLASS];
        class_of.extend(clusters.iter().map(|cluster| match cluster {
            Some(cluster) => FIRST_CLUSTER_CLASS + cut.coarser(*cluster) as u32,
            None => UNLISTED_CLASS,
        }));
        let class_count = FIRST_CLUSTER_CLASS as usize + cut.labels().len();
        let class_bigrams = sum_by_class(&text.counts().bigrams, &class_of, class_count);
        Self {
            text,
            cut,
            class_of,
            class_count,
            class_bigrams,
        }
    }

    /// The mutual information of adjacent classes, in bits.
    pub fn ami(&self) -> f64 {
        let mut left_sums = vec![0; self.class_count];
        let mut right_sums = vec![0; self.class_count];
        for (left, right, count) in self.adjacent_classes() {
            left_sums[left as usize] += count;
            right_sums[right as usize] += count;
        }
        let counts = self.adjacent_classes().map(|(_, _, count)| count);
        mutual_information(counts, &[left_sums, right_sums])
    }

    /// Whether the text is large enough for its AMI to say something about other text.
    pub fn has_reliable_ami(&self) -> bool {
        let bigrams = Edge::total(&self.class_bigrams.edges);
        let pairs = self.class_bigrams.cells().count() as u64;
        bigrams >= FEWEST_BIGRAMS_PER_PAIR * pairs
    }

    /// The fit to the model's own corpus, with no smoothing.
    pub(super) fn own_fit(&self) -> ModelFit {
        let likelihood = self.likelihood(self.text, 0.0);
        ModelFit {
            ami: self.ami(),
            perplexity: likelihood.perplexity(),
            unseen: likelihood.unseen_share(),
        }
    }

    /// The fit to another text. Class bigrams are discounted, and interpolated with unigrams.
    pub(super) fn fit(&self, other: &CountedText) -> HeldOutFit {
        let its_model = other.clustered(self.cut.table(), 1).model(self.cut);
        let likelihood = self.likelihood(other, DISCOUNT);
        HeldOutFit {
            ami: its_model.has_reliable_ami().then(|| its_model.ami()),
            perplexity: likelihood.perplexity(),
            unseen: likelihood.unseen_share(),
        }
    }

    /// The left class, right class and count of the bigrams that AMI is measured on.
    ///
    /// The counts have a boundary before the corpus's first word. No sentence ends there, so that
    /// one bigram is left out.
    fn adjacent_classes(&self) -> impl Iterator<Item = (u32, u32, u64)> {
        let first_word = self.text.first_word;
        let first_class = first_word.map(|word| self.class_of[word as usize]);
        self.class_bigrams.cells().map(move |(left, right, count)| {
            let has_first_word = left == BOUNDARY_CLASS && Some(right) == first_class;
            (left, right, count - u64::from(has_first_word))
        })
    }

    fn likelihood(&self, other: &CountedText, discount: f64) -> Likelihood {
        let unigrams = self.unigrams();
        let own_numbers = self.text.numbers_for(other);
        let mut transitions = Transitions::new(self.class_count, discount);
        let mut likelihood = Likelihood::default();

        // The last context is that of a word which the model's corpus lacks, and has no bigrams.
        let contexts = self.class_bigrams.rows().chain([&[][..]]);
        for (context, rows) in contexts.zip(self.rows_by_context(other, &own_numbers)) {
            transitions.set_context(context);
            for edge in rows.into_iter().flatten() {
                let word = own_numbers[edge.node as usize].map(|word| word as usize);
                let Some(word) = word.filter(|&word| unigrams.of_word[word] > 0) else {
                    likelihood.unseen += u64::from(edge.count);
                    continue;
                };
                let class = self.class_of[word] as usize;
                let class_share = share(unigrams.of_class[class], unigrams.total);
                let transition = transitions.probability(class, class_share);
                let emission = share(unigrams.of_word[word], unigrams.of_class[class]);
                likelihood.log_sum += f64::from(edge.count) * (transition * emission).ln();
                likelihood.predicted += u64::from(edge.count);
            }
        }
        likelihood
    }

    fn unigrams(&self) -> Unigrams {
        let mut of_word = vec![0; self.class_of.len()];
        for edge in &self.text.counts().bigrams.edges {
            of_word[edge.node as usize] += u64::from(edge.count);
        }
        let mut of_class = vec![0; self.class_count];
        for (&class, count) in self.class_of.iter().zip(&of_word) {
            of_class[class as usize] += count;
        }
        Unigrams {
            total: of_class.iter().sum(),
            of_word,
            of_class,
        }
    }

    /// The rows of another text's bigrams, grouped by the class of their left word.
    ///
    /// One more group, at the end, has the words that the model's corpus lacks.
    fn rows_by_context<'text>(
        &self,
        other: &'text CountedText,
        own_numbers: &[Option<u32>],
    ) -> Vec<Vec<&'text [Edge]>> {
        let mut groups = vec![Vec::new(); self.class_count + 1];
        for (row, number) in other.counts().bigrams.rows().zip(own_numbers) {
            let group = match number {
                Some(word) => self.class_of[*word as usize] as usize,
                None => self.class_count,
            };
            groups[group].push(row);
        }
        groups
    }
}

/// Sums word bigrams into class bigrams.
fn sum_by_class(word_bigrams: &Adjacency, class_of: &[u32], class_count: usize) -> Adjacency {
    let mut members = vec![Vec::new(); class_count];
    for (word, &class) in class_of.iter().enumerate() {
        members[class as usize].push(word);
    }
    let mut class_bigrams = Adjacency::default();
    // A row is summed in a dense array, of which only the cells in use are read and reset.
    let mut row = vec![0; class_count];
    let mut in_use = Vec::new();
    for words in &members {
        for edge in words.iter().flat_map(|&word| word_bigrams.row(word)) {
            let class = class_of[edge.node as usize];
            if row[class as usize] == 0 {
                in_use.push(class);
            }
            row[class as usize] += u64::from(edge.count);
        }
        in_use.sort_unstable();
        let edges_to = |&class: &u32| Edge::split(class, row[class as usize]);
        class_bigrams.push_row(in_use.iter().flat_map(edges_to));
        for &class in &in_use {
            row[class as usize] = 0;
        }
        in_use.clear();
    }
    class_bigrams
}

/// How often each word and class is predicted, that is, stands on the right of a bigram.
struct Unigrams {
    of_word: Vec<u64>,
    of_class: Vec<u64>,
    total: u64,
}

/// The distribution of the classes that follow one class, the context.
struct Transitions<'a> {
    discount: f64,
    context: &'a [Edge],
    /// How often each class follows the context.
    counts: Vec<u64>,
    total: f64,
    /// The number of classes that ever follow the context.
    distinct: f64,
}

impl<'a> Transitions<'a> {
    fn new(class_count: usize, discount: f64) -> Self {
        Self {
            discount,
            context: &[],
            counts: vec![0; class_count],
            total: 0.0,
            distinct: 0.0,
        }
    }

    /// Changes to the context that has this row of class bigrams.
    fn set_context(&mut self, context: &'a [Edge]) {
        for edge in self.context {
            self.counts[edge.node as usize] = 0;
        }
        for edge in context {
            self.counts[edge.node as usize] += u64::from(edge.count);
        }
        self.context = context;
        self.total = Edge::total(context) as f64;
        // A large count is spread over several edges.
        let cells = context.chunk_by(|edge, next| edge.node == next.node);
        self.distinct = cells.count() as f64;
    }

    /// `P(class | context)`. What is discounted goes to all classes, by their shares of the corpus.
    fn probability(&self, class: usize, class_share: f64) -> f64 {
        if self.total == 0.0 {
            return class_share;
        }
        let discounted = (self.counts[class] as f64 - self.discount).max(0.0);
        (discounted + self.discount * self.distinct * class_share) / self.total
    }
}

#[derive(Default)]
struct Likelihood {
    /// The sum of the log-probabilities of the tokens that were predicted.
    log_sum: f64,
    predicted: u64,
    unseen: u64,
}

impl Likelihood {
    fn perplexity(&self) -> f64 {
        (-self.log_sum / self.predicted as f64).exp()
    }

    fn unseen_share(&self) -> f64 {
        share(self.unseen, self.unseen + self.predicted)
    }
}
