//! The entry point for libFuzzer, which the script `run` builds.
//!
//! An ordinary build replays the files that it is given.
#![cfg_attr(fuzzing, no_main)]

mod readers;

use readers::{Bench, READERS};
use std::sync::LazyLock;

static BENCH: LazyLock<Bench> = LazyLock::new(Bench::new);

/// Whether the reader that the first byte picks accepts the other bytes.
fn is_accepted(input: &[u8]) -> bool {
    let Some((&choice, bytes)) = input.split_first() else {
        return false;
    };
    let (_, check) = READERS[usize::from(choice) % READERS.len()];
    check(&BENCH, bytes)
}

/// Gives the fuzzer a valid input for each reader to start from.
#[cfg(fuzzing)]
fn write_seeds() {
    for (&(seed, _), choice) in READERS.iter().zip(0u8..) {
        let input = [&[choice], seed].concat();
        let _ = std::fs::write(format!("corpus/seed-{choice}"), input);
    }
}

#[cfg(fuzzing)]
libfuzzer_sys::fuzz_target!(
    init: write_seeds(),
    |input: &[u8]| {
        is_accepted(input);
    }
);

#[cfg(not(fuzzing))]
fn main() {
    for path in std::env::args().skip(1) {
        let input = std::fs::read(&path).unwrap();
        if is_accepted(&input) {
            println!("{path}: accepted");
        } else {
            println!("{path}: refused");
        }
    }
}
