//! The passes of Exchange.
//!
//! Words are scored a batch at a time against the same counts, in parallel, and then moved in
//! order. Batches and noise depend only on the seed, so the number of threads changes nothing.

use super::classes::{Classes, Proposal, Scratch};
use super::schedule::Schedule;
use crate::Result;
use crate::progress::{Reporter, Stage};
use crate::random::Random;
use crate::train::bigram_input::Hierarchy;
use crate::train::graph::{FIXED, Graph};
use crate::train::spelling::Trie;
use crate::train::vacancies::Vacancies;
use crate::train::{brown, number_by_first_word};
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;
use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The number of places in the table of noise at which a word's stretch can begin.
const NOISE_OFFSETS: u32 = 1 << 12;
/// A batch is shared among the threads in this many parts.
const PARTS: usize = 16;

/// One run over a graph, which must have at least as many words as there are to be clusters.
pub struct Optimiser<'a> {
    pub graph: &'a Graph,
    pub schedule: Schedule,
    /// The words' endings, if spelling is to count.
    pub spelling: Option<&'a Trie>,
    pub seed: u64,
    pub reporter: &'a Reporter,
}

/// The state at the end of a pass.
pub struct PassEnd<'a> {
    pub number: u32,
    pub moves: usize,
    pub classes: &'a Classes<'a>,
}

impl PassEnd<'_> {
    /// Each word's cluster, numbered by its commonest word.
    pub fn clusters(&self) -> Vec<u32> {
        number_by_first_word(&self.classes.class_of[FIXED..], self.classes.count).of_member
    }
}

/// What makes one pass stray from the best move.
struct Noise<'a> {
    /// Gumbel noise, of which each word takes a stretch.
    table: &'a [f32],
    temperature: f32,
    random_share: f64,
    seed: u64,
}

/// Scratch memory for each of the pool's threads.
struct ThreadScratch(Vec<Mutex<Scratch>>);

impl Optimiser<'_> {
    /// `start` has the first class of each word that is given one.
    pub fn run(
        &self,
        start: Option<&[Option<u32>]>,
        mut after_pass: impl FnMut(PassEnd<'_>) -> Result<()>,
    ) -> Result<Hierarchy> {
        let Self {
            graph,
            schedule,
            reporter,
            ..
        } = self;
        let mut random = Random::seed_from_u64(self.seed);
        let first = first_classes(graph.words().len(), schedule.clusters, start, &mut random);
        let mut classes = Classes::new(graph, first, schedule.clusters);
        let noise_table = gumbel_noise(NOISE_OFFSETS as usize + classes.stride(), &mut random);
        let scratch = ThreadScratch::new(&classes);
        let batches = schedule.batches(graph);

        let all_due = (1..=schedule.passes).flat_map(|pass| schedule.due(pass, &batches));
        let meter = reporter.start(
            Stage::Clustering,
            Some(all_due.map(|batch| batch.effort).sum()),
        );
        for number in 1..=schedule.passes {
            if let Some(trie) = self.spelling
                && number == schedule.first_with_spelling()
            {
                classes.add_spelling(trie);
            }
            let noise = Noise {
                table: &noise_table,
                temperature: schedule.temperature(number),
                random_share: schedule.random_share(),
                seed: random.random(),
            };
            // Inside the pool, handing out a batch does not have to wake this thread.
            let moves = rayon::scope(|_| -> Result<usize> {
                let mut moves = 0;
                for batch in schedule.due(number, &batches) {
                    moves += improve(&mut classes, batch.words.clone(), &noise, &scratch);
                    meter.advance(batch.effort)?;
                }
                Ok(moves)
            })?;
            after_pass(PassEnd {
                number,
                moves,
                classes: &classes,
            })?;
            if moves == 0 && schedule.is_settled(number) {
                break;
            }
        }

        let numbers = number_by_first_word(&classes.class_of[FIXED..], classes.count);
        let class_graph = classes.into_graph(&numbers.of_group);
        let tree = brown::cluster(
            &class_graph,
            schedule.clusters,
            &reporter.without_progress(),
        )?;
        Ok(Hierarchy {
            clusters: numbers.of_member,
            merges: tree.merges,
        })
    }
}

/// Words take their class from `start` or at random. The commonest then fill any that is empty.
pub(super) fn first_classes(
    words: usize,
    clusters: usize,
    start: Option<&[Option<u32>]>,
    random: &mut Random,
) -> Vec<u32> {
    let given = |word: usize| match start {
        Some(start) => start[word],
        None => (word < clusters).then_some(word as u32),
    };
    let mut classes: Vec<u32> = (0..words)
        .map(|word| given(word).unwrap_or_else(|| random.random_range(0..clusters as u32)))
        .collect();
    let mut vacancies = Vacancies::among(clusters, classes.iter().copied());
    for class in &mut classes {
        vacancies.fill_from(class);
    }
    classes
}

fn gumbel_noise(length: usize, random: &mut Random) -> Vec<f32> {
    let sample = |_| {
        let uniform = random.random_range(f64::EPSILON..1.0);
        -libm::log(-libm::log(uniform)) as f32
    };
    (0..length).map(sample).collect()
}

/// Scores a batch and makes its moves. Returns their number.
fn improve(
    classes: &mut Classes<'_>,
    batch: Range<usize>,
    noise: &Noise<'_>,
    scratch: &ThreadScratch,
) -> usize {
    let mut proposals = vec![Proposal::default(); batch.len()];
    let part_length = batch.len().div_ceil(PARTS);
    let parts = proposals.par_chunks_mut(part_length).enumerate();
    parts.for_each(|(index, part)| {
        let scratch = &mut scratch.own();
        let first_word = batch.start + index * part_length;
        for (proposal, word) in part.iter_mut().zip(first_word..) {
            *proposal = noise.propose(classes, word, scratch);
        }
    });

    let scratch = &mut scratch.own();
    let mut moves = 0;
    for (word, proposal) in batch.zip(proposals) {
        moves += usize::from(classes.try_move(word, proposal, scratch));
    }
    moves
}

impl Noise<'_> {
    fn propose(&self, classes: &Classes<'_>, word: usize, scratch: &mut Scratch) -> Proposal {
        let mut random = Random::seed_from_u64(self.seed ^ word as u64);
        if random.random_bool(self.random_share) {
            return Proposal {
                class: random.random_range(FIXED as u32..classes.count as u32),
                noise: f32::INFINITY,
                spelling: 0.0,
            };
        }
        let offset = random.random_range(0..NOISE_OFFSETS) as usize;
        classes.propose(word, self.temperature, &self.table[offset..], scratch)
    }
}

impl ThreadScratch {
    fn new(classes: &Classes<'_>) -> Self {
        let threads = 0..rayon::current_num_threads();
        Self(threads.map(|_| Mutex::new(classes.scratch())).collect())
    }

    fn own(&self) -> MutexGuard<'_, Scratch> {
        let thread = rayon::current_thread_index().unwrap_or(0);
        self.0[thread]
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }
}
