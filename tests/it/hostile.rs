//! Seeded fuzzing of every reader, and input past the limits.

#[path = "../fuzz/readers.rs"]
mod readers;

use crate::support::{Folder, example};
use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use readers::{Bench, READERS};

/// Calls `try_it` on mutants of `seed`, of which some must be accepted and some refused.
fn fuzz(seed: &[u8], mut try_it: impl FnMut(&[u8]) -> bool) {
    const PIECES: [&str; 24] = [
        "(",
        ")",
        "\t",
        "\n",
        "\n\n",
        " ",
        "#",
        "-",
        "_",
        "|",
        "=",
        "$(",
        "%%",
        "*",
        "0",
        "1",
        "500",
        "é",
        "\u{301}",
        "\u{feff}",
        "\r",
        "#BOS",
        "#EOS",
        "99999999999",
    ];
    let (mut random, mut outcomes) = (rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(400), [0; 2]);
    for _ in 0..400 {
        let mut bytes = seed.to_vec();
        for _ in 0..random.random_range(1..4) {
            let start = random.random_range(0..=bytes.len());
            let span = start..bytes.len().min(start + random.random_range(0..9));
            match random.random_range(0..8) {
                0 => bytes.truncate(start),
                1 => drop(bytes.splice(start..start, bytes[span].to_vec())),
                2 | 3 => bytes[span]
                    .iter_mut()
                    .take(1)
                    .for_each(|byte| *byte ^= 1 << random.random_range(0..8)),
                4 => drop(bytes.drain(span)),
                _ => drop(bytes.splice(
                    span.start..span.end.min(start + 1),
                    PIECES.choose(&mut random).unwrap().bytes(),
                )),
            }
        }
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| try_it(&bytes)));
        outcomes[usize::from(
            outcome.unwrap_or_else(|_| panic!("on {:?}", bytes.escape_ascii().to_string())),
        )] += 1;
    }
    assert!(outcomes[0] > 0 && outcomes[1] > 0, "{outcomes:?}");
}

#[test]
fn no_mutant_of_a_sound_file_can_crash_its_reader_or_break_what_must_hold() {
    let bench = Bench::new();
    for (seed, check) in READERS {
        assert!(check(&bench, seed), "{}", seed.escape_ascii());
        fuzz(seed, |bytes| check(&bench, bytes));
    }
}

#[test]
fn input_past_a_limit_is_refused_without_being_read_to_its_end() {
    let folder = Folder::new();
    folder
        .write("token", format!("a {}\n", "x".repeat(2 << 20)))
        .fails("count token -o out", &["token:1:", "1 MiB"]);
    for (start, filling, verb) in [
        ("", "a ", "apply"),
        ("", "x", "count"),
        (&example("treebank.conllu"), "# c\n", "count"),
        ("(S ", "(A a) ", "apply"),
        ("", "0 ", "import -"),
    ] {
        let verb = if verb == "count" { "count -" } else { verb };
        let mut process = folder
            .command(&format!("{verb} -o out"))
            .stdin(std::process::Stdio::piped())
            .stderr(std::process::Stdio::piped())
            .spawn()
            .unwrap();
        let (mut input, megabyte) = (
            process.stdin.take().unwrap(),
            filling.repeat((1 << 20) / filling.len()),
        );
        let pieces = [start]
            .into_iter()
            .chain(std::iter::repeat_n(megabyte.as_str(), 100));
        let taken = pieces
            .take_while(|piece| std::io::Write::write_all(&mut input, piece.as_bytes()).is_ok())
            .count();
        drop(input);
        let message = String::from_utf8(process.wait_with_output().unwrap().stderr).unwrap();
        assert!(
            taken < 40 && message.contains("16 MiB"),
            "{verb}: {taken} {message}"
        );
    }
}
