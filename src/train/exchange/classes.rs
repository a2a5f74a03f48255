//! A partition of the words into classes, and the moves that improve it.
//!
//! The objective is `Σ f(n) - Σ f(row sums) - Σ f(column sums)` over the class bigram matrix `n`,
//! with `f(x) = x ln x`. With a model of spelling, a word's score also has that model's [`Prior`].

use crate::counts::Adjacency;
use crate::entropy::{growth, mutual_information};
use crate::train::class_bigrams::{ClassBigrams, GrowthCell, GrowthRows};
use crate::train::graph::{FIXED, Graph, LEFT, RIGHT, SIDES};
use crate::train::kernels::{add_scaled_and_min, indices_up_to};
use crate::train::profile::Profile;
use crate::train::spelling::{Prior, Trie};
use crate::vectors::Matrix;

/// A gain under this many nats a bigram is rounding, and moving for it could go on for ever.
const MIN_GAIN: f64 = 1e-7;

pub struct Classes<'a> {
    graph: &'a Graph,
    /// The number of classes, the fixed ones included.
    pub count: usize,
    /// The class of each node.
    pub class_of: Vec<u32>,
    /// The number of words in each class.
    sizes: Vec<u32>,
    bigrams: ClassBigrams,
    /// For each side, every class's bigrams there. These are the row sums and the column sums.
    margins: [Vec<u64>; 2],
    /// The margins again for the vector kernels, in one row for each side.
    margin_rows: GrowthRows,
    spelling: Option<Prior<'a>>,
}

/// A class for a word to move to.
#[derive(Clone, Copy, Default)]
pub struct Proposal {
    pub class: u32,
    /// By how much noise favours the move, in nats a bigram.
    pub noise: f32,
    /// By how much the word's spelling favours it, in nats.
    pub spelling: f32,
}

/// One thread's working memory.
pub struct Scratch {
    profile: Profile,
    /// One row, with the cost of putting the word in each class.
    costs: Matrix,
    /// One row, with each class's probability by the word's spelling.
    by_spelling: Matrix,
    /// The classes that have the least cost.
    cheapest: Vec<usize>,
}

impl<'a> Classes<'a> {
    /// `clusters_of` has each word's cluster, from 0.
    pub fn new(graph: &'a Graph, clusters_of: Vec<u32>, clusters: usize) -> Self {
        let count = FIXED + clusters;
        let mut class_of: Vec<u32> = (0..FIXED as u32).collect();
        class_of.extend(clusters_of.iter().map(|cluster| cluster + FIXED as u32));
        let mut sizes = vec![0; count];
        for &class in &class_of {
            sizes[class as usize] += 1;
        }
        let mut classes = Self {
            graph,
            count,
            class_of,
            sizes,
            bigrams: ClassBigrams::new(count),
            margins: SIDES.map(|_| vec![0; count]),
            margin_rows: GrowthRows::new(SIDES.len(), count),
            spelling: None,
        };
        classes.count_bigrams();
        classes
    }

    /// Fills the empty matrix and margins from the graph.
    fn count_bigrams(&mut self) {
        // Each change to the matrix also updates its cached rows, so the cells are summed first.
        let mut cells = vec![0; self.count * self.count];
        for (edges, &left) in self.graph.neighbours[RIGHT].rows().zip(&self.class_of) {
            let row = &mut cells[left as usize * self.count..][..self.count];
            for edge in edges {
                let right = self.class_of[edge.node as usize];
                row[right as usize] += i64::from(edge.count);
            }
        }
        for (left, row) in cells.chunks(self.count).enumerate() {
            for (right, &n) in row.iter().enumerate() {
                if n > 0 {
                    self.bigrams.add(RIGHT, left, right, n);
                    self.add_margin(RIGHT, left, n);
                    self.add_margin(LEFT, right, n);
                }
            }
        }
    }

    /// From now on, the words' endings count towards their scores.
    pub fn add_spelling(&mut self, trie: &'a Trie) {
        self.spelling = Some(Prior::new(trie, &self.class_of[FIXED..], self.count));
    }

    /// The length of a row of costs with its padding.
    pub fn stride(&self) -> usize {
        self.margin_rows.counts(RIGHT).len()
    }

    pub fn scratch(&self) -> Scratch {
        Scratch {
            profile: Profile::new(self.count),
            costs: Matrix::zeros(1, self.count),
            by_spelling: Matrix::zeros(1, self.count),
            cheapest: Vec::new(),
        }
    }

    /// The class that is best for a word, after `temperature * gumbel[class]` is added to each
    /// class's score for every bigram of the word. A word that is alone in its class stays there.
    pub fn propose(
        &self,
        word: usize,
        temperature: f32,
        gumbel: &[f32],
        scratch: &mut Scratch,
    ) -> Proposal {
        let current = self.class_of[word] as usize;
        if self.sizes[current] == 1 {
            return Proposal {
                class: current as u32,
                ..Proposal::default()
            };
        }
        let profile = &mut scratch.profile;
        profile.gather(self.graph, word, &self.class_of);
        let totals = SIDES.map(|side| profile.total(side));

        let costs = scratch.costs.row_mut(0);
        self.set_margin_costs(totals, current, costs);
        self.bigrams.subtract_growth(profile, Some(current), costs);
        let by_spelling = scratch.by_spelling.row_mut(0);
        if let Some(prior) = &self.spelling {
            prior.set_probabilities(word - FIXED, by_spelling);
            Prior::subtract_scores(by_spelling, costs);
        }
        let word_bigrams = (totals[RIGHT] + totals[LEFT]) as f32;
        let least = add_scaled_and_min(costs, -temperature * word_bigrams, gumbel);

        indices_up_to(costs, least, &mut scratch.cheapest);
        let class = scratch.cheapest[0];
        let spelling = match self.spelling {
            Some(_) if class != current => Prior::gain(by_spelling, current, class),
            _ => 0.0,
        };
        Proposal {
            class: class as u32,
            noise: temperature * (gumbel[class] - gumbel[current]),
            spelling,
        }
    }

    /// Sets each class's cost to an approximate [`Classes::margin_growth`]. The fixed classes and
    /// the padding get an infinite cost, so that they are never chosen.
    fn set_margin_costs(&self, totals: [u64; 2], current: usize, costs: &mut [f32]) {
        costs.fill(f32::INFINITY);
        costs[FIXED..self.count].fill(0.0);
        let terms = totals.into_iter().enumerate();
        self.margin_rows.add_growth(costs, 1.0, terms);
        // The current class's margins already count the word.
        costs[current] = self.margin_growth(totals, current, current) as f32;
    }

    /// Moves a word, unless that would empty its class or lose more than the proposal's noise
    /// makes up for. Returns whether it moved.
    pub fn try_move(&mut self, word: usize, proposal: Proposal, scratch: &mut Scratch) -> bool {
        let current = self.class_of[word] as usize;
        let proposed = proposal.class as usize;
        if proposed == current || self.sizes[current] == 1 {
            return false;
        }
        let profile = &mut scratch.profile;
        profile.gather(self.graph, word, &self.class_of);
        let totals = SIDES.map(|side| profile.total(side));

        // Earlier moves in the batch may have taken the gain away, so it is computed again.
        let score = |class| {
            let cell_growth = self.bigrams.growth(profile, Some(current), class);
            cell_growth - self.margin_growth(totals, current, class)
        };
        let gain = score(proposed) - score(current) + f64::from(proposal.spelling);
        let word_bigrams = (totals[RIGHT] + totals[LEFT]).max(1) as f64;
        if gain <= (MIN_GAIN - f64::from(proposal.noise)) * word_bigrams {
            return false;
        }

        self.change_counts(current, profile, totals, -1);
        self.change_counts(proposed, profile, totals, 1);
        self.sizes[current] -= 1;
        self.sizes[proposed] += 1;
        self.class_of[word] = proposal.class;
        if let Some(prior) = &mut self.spelling {
            prior.move_word(word - FIXED, proposal.class);
        }
        true
    }

    /// Adds a word's bigrams to a class if `sign` is 1, and takes them off if it is -1.
    fn change_counts(&mut self, class: usize, word: &Profile, totals: [u64; 2], sign: i64) {
        for side in SIDES {
            for (context, count) in word.side(side) {
                self.bigrams.add(side, class, context, sign * count as i64);
            }
            self.add_margin(side, class, sign * totals[side] as i64);
        }
        if word.self_bigrams > 0 {
            let change = sign * word.self_bigrams as i64;
            self.bigrams.add(RIGHT, class, class, change);
        }
    }

    /// The mutual information of adjacent classes, in bits.
    pub fn mutual_information(&self) -> f64 {
        let row = |left| (0..self.count).map(move |right| self.bigrams.get(RIGHT, left, right));
        let cells = (0..self.count).flat_map(row);
        mutual_information(cells, &self.margins)
    }

    /// The graph whose words are these classes, in the order that `number_of` gives them.
    pub fn into_graph(self, number_of: &[u32]) -> Graph {
        let mut order: Vec<usize> = (0..self.count).collect();
        order[FIXED..].sort_by_key(|&class| number_of[class]);

        let mut tokens = vec![0; self.count];
        for (&class, count) in self.class_of.iter().zip(&self.graph.unigrams) {
            tokens[class as usize] += count;
        }
        let unigrams = order.iter().map(|&class| tokens[class]).collect();

        let mut successors = Adjacency::default();
        for &left in &order {
            let count_with = |&right: &usize| self.bigrams.get(RIGHT, left, right);
            successors.push_dense_row(order.iter().map(count_with));
        }
        Graph::from_successors(unigrams, successors)
    }

    /// How much `f(row sum) + f(column sum)` grows if a word joins `class`, after it has been taken
    /// out of its `current` class. `totals` has the word's bigrams on each side.
    fn margin_growth(&self, totals: [u64; 2], current: usize, class: usize) -> f64 {
        let on_side = |side: usize| {
            let from_word = if class == current { totals[side] } else { 0 };
            growth(self.margins[side][class] - from_word, totals[side])
        };
        on_side(RIGHT) + on_side(LEFT)
    }

    fn add_margin(&mut self, side: usize, class: usize, change: i64) {
        let margin = &mut self.margins[side][class];
        *margin = margin.wrapping_add_signed(change);
        self.margin_rows.set(side, class, GrowthCell::new(*margin));
    }
}
