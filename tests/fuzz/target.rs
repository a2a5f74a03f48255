//! The entry point for libFuzzer, which `run` builds. An ordinary build replays the files that it is given.
#![cfg_attr(fuzzing, no_main)]

mod readers;

use readers::{Bench, READERS};
use std::sync::LazyLock;

static BENCH: LazyLock<Bench> = LazyLock::new(Bench::new);

/// The first byte picks the reader.
fn check(input: &[u8]) -> bool {
    input.split_first().is_some_and(|(&choice, bytes)| {
        READERS[usize::from(choice) % READERS.len()].1(&BENCH, bytes)
    })
}

#[cfg(fuzzing)]
libfuzzer_sys::fuzz_target!(
    init: {
        for ((seed, _), choice) in READERS.iter().zip(0u8..) {
            let _ = std::fs::write(format!("corpus/seed-{choice}"), [&[choice], *seed].concat());
        }
    },
    |input: &[u8]| {
        check(input);
    }
);

#[cfg(not(fuzzing))]
fn main() {
    for path in std::env::args().skip(1) {
        println!(
            "{path}: {}",
            if check(&std::fs::read(&path).unwrap()) {
                "accepted"
            } else {
                "refused"
            }
        );
    }
}
