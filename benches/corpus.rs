//! Writes a made-up corpus of the given number of tokens, with English-like growth in words and bigrams.

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use std::io::Write;
use xxhash_rust::xxh3::xxh3_64_with_seed;

const HIDDEN_CLASSES: u64 = 300;

/// A rank from random bits. As in real text, Zipf's law is flat for the core and steeper for the tail.
fn zipfian(bits: u64, core: f64, tail_share: f64, tail_slope: f64) -> u64 {
    let above = ((bits >> 11) + 1) as f64 / (1u64 << 53) as f64;
    match above / tail_share {
        tail @ ..1.0 => (core * tail.powf(-1.0 / tail_slope)) as u64,
        _ => core.powf((1.0 - above) / (1.0 - tail_share)) as u64,
    }
}

fn main() -> std::io::Result<()> {
    let Some(tokens) = std::env::args().find_map(|argument| argument.parse::<u64>().ok()) else {
        eprintln!("usage: cargo bench --bench corpus -- TOKENS > FILE");
        return Ok(());
    };
    let (mut random, mut word) = (Xoshiro256PlusPlus::seed_from_u64(1), 0u64);
    let mut out = std::io::BufWriter::with_capacity(1 << 20, std::io::stdout().lock());
    for _ in 0..tokens {
        // Each word and each hidden class has a ranked list of successors, which a hash stands for.
        let (dice, choice) = (
            random.next_u64(),
            zipfian(random.next_u64(), 500.0, 0.14, 0.45),
        );
        let context = if dice % 8 < 3 {
            word.wrapping_add(HIDDEN_CLASSES)
        } else {
            word % HIDDEN_CLASSES
        };
        word = zipfian(
            xxh3_64_with_seed(&choice.to_le_bytes(), context),
            8000.0,
            0.125,
            0.32,
        );
        out.write_all(itoa::Buffer::new().format(word).as_bytes())?;
        out.write_all(if (dice >> 8) % 24 == 0 { b"\n" } else { b" " })?;
    }
    out.flush()
}
