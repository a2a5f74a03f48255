//! Writes a synthetic corpus whose numbers of words and bigrams grow as they do in English.
//!
//! Words are numbers, and each depends on the one before it. The seed is fixed, so a given number
//! of tokens always gives the same corpus.

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use std::io::{BufWriter, Write};
use xxhash_rust::xxh3::xxh3_64_with_seed;

const SEED: u64 = 1;
const BUFFER_BYTES: usize = 1 << 20;
/// Words fall into this many classes, which give a clustering something to find.
const HIDDEN_CLASSES: u64 = 300;
const MEAN_SENTENCE_LENGTH: u64 = 24;
/// In this many of eight cases, a word depends on the previous word and not just on its class.
const LEXICAL_EIGHTHS: u64 = 3;

/// The distribution of words in the whole corpus.
const WORDS: Zipf = Zipf {
    core_ranks: 8000.0,
    tail_share: 0.125,
    tail_slope: 0.32,
};
/// The distribution of the words that follow one word or class.
const SUCCESSORS: Zipf = Zipf {
    core_ranks: 500.0,
    tail_share: 0.14,
    tail_slope: 0.45,
};

/// Zipf's law with two regimes. As in real text, it is steeper for rare words than for the core.
struct Zipf {
    /// Up to this rank, probability is proportional to `1 / rank`.
    core_ranks: f64,
    /// The probability of all higher ranks together.
    tail_share: f64,
    /// In the tail, the probability of exceeding a rank is proportional to `rank^-tail_slope`.
    tail_slope: f64,
}

impl Zipf {
    /// Turns random bits into a rank by inverting the distribution function.
    fn rank(&self, bits: u64) -> u64 {
        let share_above = unit_interval(bits);
        let share_of_tail = share_above / self.tail_share;
        let rank = if share_of_tail < 1.0 {
            self.core_ranks * share_of_tail.powf(-1.0 / self.tail_slope)
        } else {
            let share_of_core = (1.0 - share_above) / (1.0 - self.tail_share);
            self.core_ranks.powf(share_of_core)
        };
        rank as u64
    }
}

/// A uniform number above 0 and up to 1, from as many of the high bits as an `f64` holds.
fn unit_interval(bits: u64) -> f64 {
    let high_bits = bits >> (u64::BITS - f64::MANTISSA_DIGITS);
    (high_bits + 1) as f64 / (1u64 << f64::MANTISSA_DIGITS) as f64
}

/// The word at a rank among a context's successors. A hash stands in for a stored list of those.
fn successor(context: u64, rank: u64) -> u64 {
    WORDS.rank(xxh3_64_with_seed(&rank.to_le_bytes(), context))
}

fn main() -> std::io::Result<()> {
    let Some(tokens) = std::env::args().find_map(|argument| argument.parse::<u64>().ok()) else {
        eprintln!("usage: cargo bench --bench corpus -- TOKENS > FILE");
        return Ok(());
    };
    let mut random = Xoshiro256PlusPlus::seed_from_u64(SEED);
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, std::io::stdout().lock());
    let mut word = 0u64;
    for _ in 0..tokens {
        // The lowest byte of one draw chooses the context, and the rest may end the sentence.
        let bits = random.next_u64();
        let is_lexical = bits % 8 < LEXICAL_EIGHTHS;
        let ends_sentence = (bits >> u8::BITS).is_multiple_of(MEAN_SENTENCE_LENGTH);

        // As contexts, the classes have the lowest numbers and the words follow them.
        let context = if is_lexical {
            word.wrapping_add(HIDDEN_CLASSES)
        } else {
            word % HIDDEN_CLASSES
        };
        let rank = SUCCESSORS.rank(random.next_u64());
        word = successor(context, rank);
        out.write_all(itoa::Buffer::new().format(word).as_bytes())?;
        out.write_all(if ends_sentence { b"\n" } else { b" " })?;
    }
    out.flush()
}
