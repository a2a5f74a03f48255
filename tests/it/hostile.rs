//! Seeded fuzzing of every reader, and input past the limits. Set `WORDKIN_FUZZ_CASES` for a longer run.

use crate::support::{Folder, conll, conll_of_width, example};
use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use std::path::Path;
use wordkin::counts::Counts;
use wordkin::format::Format;
use wordkin::io::{Output, Source};
use wordkin::pipeline::{Config, Holding, Pipeline, Plan, Target};
use wordkin::table::{ExportFormat, Granularity, Table};
use wordkin::train::Recipe;
use wordkin::transform::Registry;
use wordkin::vectors::Vectors;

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
    let cases = std::env::var("WORDKIN_FUZZ_CASES").map_or(400, |cases| cases.parse().unwrap());
    let (mut random, mut outcomes) = (rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(cases), [0; 2]);
    for _ in 0..cases {
        let mut bytes = seed.to_vec();
        for _ in 0..random.random_range(1..4) {
            let start = random.random_range(0..=bytes.len());
            let span = start..bytes.len().min(start + random.random_range(0..9));
            match random.random_range(0..8) {
                0 => bytes.truncate(start),
                1 => drop(bytes.splice(start..start, bytes[span].to_vec())),
                2 | 3 => {
                    bytes[span].iter_mut().take(1).for_each(|byte| *byte ^= 1 << random.random_range(0..8))
                }
                4 => drop(bytes.drain(span)),
                _ => drop(bytes.splice(
                    span.start..span.end.min(start + 1),
                    PIECES.choose(&mut random).unwrap().bytes(),
                )),
            }
        }
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| try_it(&bytes)));
        outcomes
            [usize::from(outcome.unwrap_or_else(|_| panic!("on {:?}", bytes.escape_ascii().to_string())))] +=
            1;
    }
    assert!(outcomes[0] > 0 && outcomes[1] > 0, "{outcomes:?}");
}

fn discard() -> Output {
    Output::create(Some(Path::new("/dev/null")), []).unwrap()
}

#[test]
fn no_text_can_crash_a_pipeline_and_what_it_writes_can_be_read_again() {
    let folder = Folder::with_table("01\tdog\n10\ta\n", "--lowercase --placeholders");
    let table = format!("table={}", folder.path("t.kin").display());
    let pipeline = |steps: &[String], target| {
        let plan = Plan { target, steps: steps.iter().map(|step| step.parse().unwrap()).collect() };
        Pipeline::new(&plan, &Registry::builtin(), &mut Config::default().tables(Holding::Mapped)).unwrap()
    };
    let (tags, feats) =
        (format!("tags {table} functions=drop"), [format!("feats {table}"), "suffix rule=last".to_owned()]);
    let (plain, featured) = (pipeline(&[], None), pipeline(&feats, None));
    let others = [
        (pipeline(&[tags.clone(), format!("terminals {table}")], None), None),
        (pipeline(&[tags, "labels".to_owned()], Some(Target::Berkeley)), Some(Format::Brackets)),
        (pipeline(&feats, Some(Target::Malt)), Some(Format::Conllx)),
        (pipeline(&feats, Some(Target::Mate)), Some(Format::Conll2009)),
        (pipeline(&feats, Some(Target::Udpipe)), Some(Format::Conllu)),
    ];
    for (format, seed) in [
        (Format::Conllu, conll("# c\n1-2 ab\n1 a a X Y A=1|Z=2 0 root\n2 dogs dog\n2.1 c\n\n1 d")),
        (Format::Conllup, "# global.columns = FEATS XPOS FORM\n_\tX\tdog\n\n".to_owned()),
        (Format::Conll2009, conll_of_width("1 dog a a N N A=1 _ 0 0 root root _ _ A0", 14)),
        (Format::Brackets, "%% c\n( (S-1 (NP-SBJ *pro*) (N-X dog)\n ($( () (F f(x) y)))\n(())\n".to_owned()),
        (Format::Export, "#FORMAT 3\n#BOS 1\na A -- HD 500\n, $, -- -- 0\nb B -- X 501\nc C -- Y 500\n#500 P -- Z 501\n#501 S -- -- 0\n#EOS 1\n".to_owned()),
    ] {
        fuzz(seed.as_bytes(), |bytes| {
            let text = String::from_utf8_lossy(bytes);
            for format in [None, Some(Format::Text), Some(Format::Raw)] {
                let _ = others[2].0.annotate(&text, format);
            }
            for (pipeline, written) in &others {
                if let Ok(output) = pipeline.annotate(&text, Some(format)) {
                    plain.annotate(&output, written.or(Some(format)).filter(|_| !output.is_empty())).unwrap();
                }
            }
            if let Ok(once) = featured.annotate(&text, Some(format)) && !once.is_empty() {
                assert_eq!(featured.annotate(&once, Some(format)).unwrap(), once);
            }
            plain.annotate(&text, Some(format)).is_ok()
        });
    }
}

#[test]
fn no_cluster_vector_or_ngram_file_can_crash_its_reader() {
    let folder = Folder::new();
    let source = Source::new(folder.path("file"), Default::default());
    let read_from =
        |seed: &[u8], read: &dyn Fn() -> bool| fuzz(seed, |bytes| (folder.write("file", bytes), read()).1);
    for seed in ["01\ta\t5\n1\tb c\t2\n", "a 1\nb 2 7\n"] {
        read_from(seed.as_bytes(), &|| Table::import(&source, None, Default::default()).is_ok());
    }
    for seed in [&b"2 2\na 1.5 0\nb -1 2e3\n"[..], b"a 1 0\nb 0 1\n", b"2 1\na \0\0\x80?\nb \0\0\0@\n"] {
        read_from(seed, &|| Vectors::read(&source).is_ok());
    }
    let corpus = wordkin::corpus::Corpus { files: vec![folder.path("file")], ..Default::default() };
    read_from(b"a\t3\n<s> a\t2\na b\t1\n", &|| Counts::from_ngrams(&corpus, false).is_ok());
}

/// Gives damaged bytes a right checksum, as only a forger would.
fn resealed(bytes: &[u8]) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    if bytes.len() >= 24 {
        let checksum = xxhash_rust::xxh3::xxh3_64(&bytes[24..]);
        bytes[16..24].copy_from_slice(&checksum.to_le_bytes());
    }
    bytes
}

#[test]
fn a_cut_or_flipped_table_or_count_file_is_always_refused_by_name() {
    let folder = Folder::new();
    type Open = fn(&Path) -> wordkin::Result<()>;
    let opens: [(&[u8], Open); 2] = [
        (include_bytes!("../fixtures/v1.kin"), |path| {
            Table::open(path).and(Table::open_copy(path)).map(drop)
        }),
        (include_bytes!("../fixtures/v1.counts"), |path| Counts::open(path).map(drop)),
    ];
    for (whole, open) in opens {
        for place in 0..whole.len() {
            let mut flipped = whole.to_vec();
            flipped[place] ^= 1 << (place % 8);
            for damaged in [&whole[..place], &flipped] {
                let error = open(&folder.write("damaged", damaged).path("damaged")).unwrap_err();
                assert!(error.to_string().contains("damaged: "), "{error}");
            }
        }
    }
}

#[test]
fn no_forged_table_or_count_file_can_crash_its_users() {
    let folder = Folder::new();
    fuzz(include_bytes!("../fixtures/v1.kin"), |bytes| {
        let Ok(table) = Table::open_copy(&folder.write("t.kin", resealed(bytes)).path("t.kin")) else {
            return false;
        };
        assert!(
            table
                .entries()
                .filter_map(|entry| table.cluster(entry.key))
                .all(|cluster| (cluster as usize) < table.cluster_count())
        );
        for granularity in [Granularity::Full, Granularity::Bits(2), Granularity::Clusters(3)] {
            let _ = table.cut(granularity).and_then(|cut| cut.export(ExportFormat::Paths, &mut discard()));
        }
        true
    });
    fuzz(include_bytes!("../fixtures/v1.counts"), |bytes| {
        let corpus =
            format!("corpus={}", folder.write("c.counts", resealed(bytes)).path("c.counts").display());
        ["method=brown", "method=exchange"].iter().all(|method| {
            let words = [method, corpus.as_str(), "clusters=3"].map(String::from);
            Recipe::try_from(wordkin::Settings::from_words(words).unwrap()).unwrap().build().is_ok()
        })
    });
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
        let (mut input, megabyte) =
            (process.stdin.take().unwrap(), filling.repeat((1 << 20) / filling.len()));
        let pieces = [start].into_iter().chain(std::iter::repeat_n(megabyte.as_str(), 100));
        let taken = pieces
            .take_while(|piece| std::io::Write::write_all(&mut input, piece.as_bytes()).is_ok())
            .count();
        drop(input);
        let message = String::from_utf8(process.wait_with_output().unwrap().stderr).unwrap();
        assert!(taken < 40 && message.contains("16 MiB"), "{verb}: {taken} {message}");
    }
}
