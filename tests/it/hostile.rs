//! Seeded fuzzing of every reader, and input past the limits.

#[path = "../fuzz/readers.rs"]
mod readers;

use crate::support::{Folder, example};
use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use rand_xoshiro::Xoshiro256PlusPlus;
use readers::{Bench, READERS};
use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::Stdio;

const MEBIBYTE: usize = 1 << 20;
const RANDOM_SEED: u64 = 400;
const MUTANTS_PER_FILE: usize = 400;
const MOST_MUTATIONS: i32 = 3;
/// The most bytes that one mutation repeats or deletes.
const LONGEST_SPAN: usize = 8;

/// A number that does not fit in 32 bits.
const HUGE: &str = "99999999999";
/// Pieces of text that mean something to one reader or another.
const PIECES: [&str; 24] = [
    "(", ")", "\t", "\n", "\n\n", " ", "#", "-", "_", "|", "=", "$(", "%%", "*", "0", "1", "500",
    "é", "\u{301}", "\u{feff}", "\r", "#BOS", "#EOS", HUGE,
];

/// Makes one random change at a random place.
fn mutate(bytes: &mut Vec<u8>, random: &mut Xoshiro256PlusPlus) {
    let start = random.random_range(0..=bytes.len());
    let length = random.random_range(0..LONGEST_SPAN + 1);
    let end = bytes.len().min(start + length);
    match random.random_range(0..8) {
        0 => bytes.truncate(start),
        1 => {
            let copy = bytes[start..end].to_vec();
            bytes.splice(start..start, copy);
        }
        2 | 3 => {
            if let Some(byte) = bytes[start..end].first_mut() {
                let bit = random.random_range(0..8);
                *byte ^= 1 << bit;
            }
        }
        4 => {
            bytes.drain(start..end);
        }
        _ => {
            let piece = PIECES.choose(random).unwrap();
            let at_most_one_byte = start..end.min(start + 1);
            bytes.splice(at_most_one_byte, piece.bytes());
        }
    }
}

/// Tries mutants of a valid file. None may cause a panic, and both outcomes must occur.
fn fuzz(valid: &[u8], mut is_accepted: impl FnMut(&[u8]) -> bool) {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(RANDOM_SEED);
    let mut accepted = 0;
    let mut refused = 0;
    for _ in 0..MUTANTS_PER_FILE {
        let mut mutant = valid.to_vec();
        let mutations = random.random_range(1..MOST_MUTATIONS + 1);
        for _ in 0..mutations {
            mutate(&mut mutant, &mut random);
        }
        match catch_unwind(AssertUnwindSafe(|| is_accepted(&mutant))) {
            Ok(true) => accepted += 1,
            Ok(false) => refused += 1,
            Err(_) => panic!("on {:?}", mutant.escape_ascii().to_string()),
        }
    }
    assert!(accepted > 0, "all {refused} mutants were refused");
    assert!(refused > 0, "all {accepted} mutants were accepted");
}

#[test]
fn no_mutant_of_a_sound_file_can_crash_its_reader_or_break_what_must_hold() {
    let bench = Bench::new();
    for (valid, check) in READERS {
        assert!(check(&bench, valid), "{}", valid.escape_ascii());
        fuzz(valid, |bytes| check(&bench, bytes));
    }
}

#[test]
fn a_token_past_the_limit_is_refused() {
    let folder = Folder::new();
    folder.write("token", format!("a {}\n", "x".repeat(2 * MEBIBYTE)));
    folder.fails("count token -o out", &["token:1:", "1 MiB"]);
}

/// Pipes `start` and then a mebibyte of `filling` at a time to a command, which must stop early.
#[track_caller]
fn assert_stops_at_limit(command: &str, start: &str, filling: &str) {
    const MEBIBYTES_OFFERED: usize = 100;
    const TOO_MANY_WRITES: usize = 40;

    let folder = Folder::new();
    let mut process = folder
        .command(&format!("{command} -o out"))
        .stdin(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mebibyte = filling.repeat(MEBIBYTE / filling.len());
    let rest = std::iter::repeat_n(mebibyte.as_str(), MEBIBYTES_OFFERED);
    let mut input = process.stdin.take().unwrap();
    let mut writes = 0;
    for piece in std::iter::once(start).chain(rest) {
        // Writing fails once the program has exited.
        if input.write_all(piece.as_bytes()).is_err() {
            break;
        }
        writes += 1;
    }
    drop(input);

    let output = process.wait_with_output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert!(writes < TOO_MANY_WRITES, "{command}: {writes} {message}");
    assert!(message.contains("16 MiB"), "{command}: {message}");
}

#[test]
fn input_past_a_limit_is_refused_without_being_read_to_its_end() {
    assert_stops_at_limit("apply", "", "a ");
    assert_stops_at_limit("count -", "", "x");
    assert_stops_at_limit("count -", &example("treebank.conllu"), "# c\n");
    assert_stops_at_limit("apply", "(S ", "(A a) ");
    assert_stops_at_limit("import -", "", "0 ");
}
