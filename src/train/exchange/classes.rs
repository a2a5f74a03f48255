//! A partition of the words, and the objective `Σ f(n) - Σ f(row sums) - Σ f(column sums)` with `f(x) = x ln x`.

use crate::counts::{Adjacency, Edge};
use crate::entropy::{add_scaled_and_min, growth, mutual_information, places_up_to};
use crate::train::class_bigrams::{ClassBigrams, GrowthRows};
use crate::train::graph::{FIXED, Graph, SIDES};
use crate::train::profile::Profile;
use crate::vectors::Matrix;

/// A gain under this many nats a bigram is rounding, and moving for it could go on for ever.
pub const LEAST_GAIN: f64 = 1e-7;

pub struct Classes<'a> {
    graph: &'a Graph,
    /// The number of classes, the fixed ones included.
    pub count: usize,
    /// By node.
    pub class_of: Vec<u32>,
    /// The number of words in each class.
    sizes: Vec<u32>,
    bigrams: ClassBigrams,
    /// For each side, every class's bigrams.
    margins: [Vec<u64>; 2],
    margin_rows: GrowthRows,
}

/// Where a word wants to go.
#[derive(Clone, Copy)]
pub struct Proposal {
    pub class: u32,
    /// By how much noise favours the move, in nats a bigram.
    pub luck: f32,
}

/// One thread's working memory.
pub struct Scratch {
    word: Profile,
    costs: Matrix,
    best: Vec<usize>,
}

impl<'a> Classes<'a> {
    /// `clusters_of` has each word's cluster, from 0.
    pub fn new(graph: &'a Graph, clusters_of: Vec<u32>, clusters: usize) -> Self {
        let count = FIXED + clusters;
        let class_of: Vec<u32> = (0..FIXED as u32)
            .chain(clusters_of.iter().map(|cluster| cluster + FIXED as u32))
            .collect();
        let (mut sizes, mut cells) = (vec![0; count], vec![0; count * count]);
        class_of
            .iter()
            .for_each(|&class| sizes[class as usize] += 1);
        for (left, edge) in graph.neighbours[0].pairs() {
            cells[class_of[left as usize] as usize * count
                + class_of[edge.node as usize] as usize] += i64::from(edge.count);
        }
        let (margins, margin_rows) = (SIDES.map(|_| vec![0; count]), GrowthRows::new(2, count));
        let mut classes = Self {
            graph,
            count,
            class_of,
            sizes,
            bigrams: ClassBigrams::new(count),
            margins,
            margin_rows,
        };
        for (cell, &n) in cells.iter().enumerate().filter(|(_, n)| **n > 0) {
            classes.bigrams.add(0, cell / count, cell % count, n);
            classes.add_margin(0, cell / count, n);
            classes.add_margin(1, cell % count, n);
        }
        classes
    }

    pub fn stride(&self) -> usize {
        self.margin_rows.counts(0).len()
    }

    pub fn scratch(&self) -> Scratch {
        Scratch {
            word: Profile::new(self.count),
            costs: Matrix::zeros(1, self.count),
            best: Vec::new(),
        }
    }

    /// The class with the best score, after `gumbel` times the temperature is added for each of the word's bigrams.
    pub fn best_for(
        &self,
        word: usize,
        temperature: f32,
        gumbel: &[f32],
        scratch: &mut Scratch,
    ) -> Proposal {
        let home = self.class_of[word] as usize;
        if self.sizes[home] == 1 {
            return Proposal {
                class: home as u32,
                luck: 0.0,
            };
        }
        let (profile, costs) = (&mut scratch.word, scratch.costs.row_mut(0));
        profile.gather(self.graph, word, &self.class_of);
        let totals = SIDES.map(|side| profile.total(side));
        costs.fill(f32::INFINITY);
        costs[FIXED..self.count].fill(0.0);
        self.margin_rows
            .add_growth(costs, 1.0, totals.into_iter().enumerate());
        costs[home] = self.margin_growth(totals, home, home) as f32;
        self.bigrams.subtract_growth(profile, Some(home), costs);
        let least =
            add_scaled_and_min(costs, -temperature * (totals[0] + totals[1]) as f32, gumbel);
        places_up_to(costs, least, &mut scratch.best);
        let class = scratch.best[0];
        Proposal {
            class: class as u32,
            luck: temperature * (gumbel[class] - gumbel[home]),
        }
    }

    /// Moves a word, unless that would empty its class or lose more than its luck allows. Returns whether it moved.
    pub fn try_move(
        &mut self,
        word: usize,
        Proposal { class, luck }: Proposal,
        scratch: &mut Scratch,
    ) -> bool {
        let (home, class) = (self.class_of[word] as usize, class as usize);
        if class == home || self.sizes[home] == 1 {
            return false;
        }
        let profile = &mut scratch.word;
        profile.gather(self.graph, word, &self.class_of);
        let totals = SIDES.map(|side| profile.total(side));
        // Earlier moves in the batch may have taken the gain away.
        let score = |class| {
            self.bigrams.growth(profile, Some(home), class)
                - self.margin_growth(totals, home, class)
        };
        if score(class) - score(home)
            <= (LEAST_GAIN - f64::from(luck)) * (totals[0] + totals[1]).max(1) as f64
        {
            return false;
        }
        for (changed, sign) in [(home, -1), (class, 1)] {
            let own = (profile.own > 0).then_some((0, changed, profile.own));
            for (side, context, count) in profile.cells().chain(own) {
                self.bigrams
                    .add(side, changed, context, sign * count as i64);
            }
            SIDES
                .into_iter()
                .for_each(|side| self.add_margin(side, changed, sign * totals[side] as i64));
            self.sizes[changed] = self.sizes[changed].wrapping_add_signed(sign as i32);
        }
        self.class_of[word] = class as u32;
        true
    }

    /// In bits.
    pub fn mutual_information(&self) -> f64 {
        let cells =
            (0..self.count).flat_map(|a| (0..self.count).map(move |b| self.bigrams.get(0, a, b)));
        mutual_information(cells, &self.margins)
    }

    /// The graph whose words are these classes, in the order that `number_of` gives them.
    pub fn into_graph(self, number_of: &[u32]) -> Graph {
        let mut order: Vec<usize> = (0..self.count).collect();
        order[FIXED..].sort_by_key(|&class| number_of[class]);
        let mut tokens = vec![0; self.count];
        self.class_of
            .iter()
            .zip(&self.graph.unigrams)
            .for_each(|(&class, count)| tokens[class as usize] += count);
        let mut successors = Adjacency::default();
        for &left in &order {
            successors.push_row(
                (0..)
                    .zip(&order)
                    .flat_map(|(node, &right)| Edge::split(node, self.bigrams.get(0, left, right))),
            );
        }
        Graph::from_successors(
            order.iter().map(|&class| tokens[class]).collect(),
            successors,
        )
    }

    /// The growth of `f(row sum) + f(column sum)` when a word with these totals leaves `home` for `class`.
    fn margin_growth(&self, totals: [u64; 2], home: usize, class: usize) -> f64 {
        let without =
            |side: usize| self.margins[side][class] - if class == home { totals[side] } else { 0 };
        growth(without(0), totals[0]) + growth(without(1), totals[1])
    }

    fn add_margin(&mut self, side: usize, class: usize, change: i64) {
        let margin = &mut self.margins[side][class];
        *margin = margin.wrapping_add_signed(change);
        self.margin_rows
            .set(side, class, GrowthRows::layers(*margin));
    }
}
