//! Every reader with a sound file to mutate, and what must hold whatever the mutant is.

use std::path::{Path, PathBuf};
use wordkin::corpus::Corpus;
use wordkin::counts::Counts;
use wordkin::eval::{deps::DependencyScoring, evalb::Parameters, trees::TreeScoring};
use wordkin::format::Format;
use wordkin::io::{Files, Output, Source};
use wordkin::key::Key;
use wordkin::pipeline::{Config, Pipeline, Plan, Target};
use wordkin::table::{ExportFormat, Granularity, Table};
use wordkin::train::Recipe;
use wordkin::transform::Registry;
use wordkin::treebank::{LabelVote, Restore, Vote};
use wordkin::vectors::Vectors;

const CONLLU: &[u8] = b"# c\n1-2\tab\t_\t_\t_\t_\t_\t_\t_\t_\n1\ta\ta\tX\tY\tA=1|Z=2\t0\troot\t_\t_\n\
    2\tdogs\tdog\t_\t_\t_\t1\tobj\t_\t_\n2.1\tc\t_\t_\t_\t_\t_\t_\t_\t_\n\n1\td\t_\t_\t_\t_\t0\troot\t_\t_\n\n";
const BRACKETS: &[u8] = b"%% c\n( (S-1 (NP-SBJ *pro*) (N-X dog)\n ($( () (F f(x) y)))\n(())\n";
const EXPORT: &[u8] =
    b"#FORMAT 3\n#BOS 1\na A -- HD 500\n, $, -- -- 0\nb B -- X 501\nc C -- Y 500\n\
    #500 P -- Z 501\n#501 S -- -- 0\n#EOS 1\n";

/// It panics at a fault, and otherwise says whether the bytes were accepted.
pub type Check = fn(&Bench, &[u8]) -> bool;

pub const READERS: [(&[u8], Check); 18] = [
    (CONLLU, |bench, bytes| bench.annotate(bytes, Format::CONLLU)),
    (b"# global.columns = FEATS XPOS FORM\n_\tX\tdog\n\n", |bench, bytes| {
        bench.annotate(bytes, Format::CONLLUP)
    }),
    (b"1\tdog\ta\ta\tN\tN\tA=1\t_\t0\t0\troot\troot\t_\t_\tA0\n", |bench, bytes| {
        bench.annotate(bytes, Format::CONLL2009)
    }),
    (BRACKETS, |bench, bytes| bench.annotate(bytes, Format::BRACKETS)),
    (EXPORT, |bench, bytes| bench.annotate(bytes, Format::EXPORT)),
    (CONLLU, Bench::use_as_dependencies),
    (BRACKETS, Bench::use_as_trees),
    (EXPORT, Bench::use_as_trees),
    (b"01\ta\t5\n1\tb c\t2\n", Bench::import),
    (b"a 1\nb 2 7\n", Bench::import),
    (b"2 2\na 1.5 0\nb -1 2e3\n", Bench::read_vectors),
    (b"a 1 0\nb 0 1\n", Bench::read_vectors),
    (b"2 1\na \0\0\x80?\nb \0\0\0@\n", Bench::read_vectors),
    (b"a\t3\n<s> a\t2\na b\t1\n", |bench, bytes| {
        Counts::from_ngrams(&Corpus { files: vec![bench.file(bytes)], ..Default::default() }, false).is_ok()
    }),
    (b"LABELED 1\nCUTOFF_LEN 40\nEQ_LABEL A B\n", |bench, bytes| {
        Parameters::read(&bench.file(bytes)).is_ok()
    }),
    (
        b"[tables.t]\npath='t.kin'\n[pipelines.p]\nfor='malt'\nsteps=[{use='feats',table='t',bits=[4,6]}]",
        |bench, bytes| Config::read(&bench.file(bytes)).is_ok(),
    ),
    (include_bytes!("../fixtures/v1.kin"), Bench::use_forged_table),
    (include_bytes!("../fixtures/v1.counts"), Bench::use_forged_counts),
];

pub struct Bench {
    folder: tempfile::TempDir,
    plain: Pipeline,
    featured: Pipeline,
    /// Each with the format that it writes, if that is not the input's.
    others: [(Pipeline, Option<Format>); 5],
}

impl Bench {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let [paths, table] = ["t.paths", "t.kin"].map(|name| folder.path().join(name));
        std::fs::write(&paths, "01\tdog\n10\ta\n").unwrap();
        let key = Key {
            lowercase: true,
            placeholders: true,
            ..Key::default()
        };
        let mut output = Files::default().create(Some(&table)).unwrap();
        Table::import(&Source::new(paths, Default::default()), None, key)
            .unwrap()
            .write(&mut output)
            .unwrap();
        output.commit().unwrap();
        let pipeline = |steps: &[&str], target| {
            let step = |step: &&str| {
                step.replace("TABLE", &format!("table={}", table.display()))
                    .parse()
                    .unwrap()
            };
            let plan = Plan {
                target,
                untagged: false,
                steps: steps.iter().map(step).collect(),
            };
            Pipeline::new(
                &plan,
                &Registry::builtin(),
                &mut Config::default().tables().unwrap(),
            )
            .unwrap()
        };
        let (tags, feats) = (
            "tags TABLE functions=drop",
            ["feats TABLE", "suffix rule=last"],
        );
        let others = [
            (pipeline(&[tags, "terminals TABLE"], None), None),
            (
                pipeline(&[tags, "labels"], Some(Target::Berkeley)),
                Some(Format::BRACKETS),
            ),
            (pipeline(&feats, Some(Target::Malt)), Some(Format::CONLLX)),
            (
                pipeline(&feats, Some(Target::Mate)),
                Some(Format::CONLL2009),
            ),
            (pipeline(&feats, Some(Target::Udpipe)), Some(Format::CONLLU)),
        ];
        Self {
            plain: pipeline(&[], None),
            featured: pipeline(&feats, None),
            others,
            folder,
        }
    }

    fn file(&self, bytes: &[u8]) -> PathBuf {
        let path = self.folder.path().join("file");
        std::fs::write(&path, bytes).unwrap();
        path
    }

    /// What is written can be read again, and features that are set twice are set once.
    fn annotate(&self, bytes: &[u8], format: Format) -> bool {
        let text = String::from_utf8_lossy(bytes);
        for format in [None, Some(Format::TEXT), Some(Format::RAW)] {
            let _ = self.others[2].0.annotate(&text, format);
        }
        for (pipeline, written) in &self.others {
            if let Ok(output) = pipeline.annotate(&text, Some(format)) {
                self.plain
                    .annotate(
                        &output,
                        written.or(Some(format)).filter(|_| !output.is_empty()),
                    )
                    .unwrap();
            }
        }
        if let Ok(once) = self.featured.annotate(&text, Some(format))
            && !once.is_empty()
        {
            assert_eq!(self.featured.annotate(&once, Some(format)).unwrap(), once);
        }
        self.plain.annotate(&text, Some(format)).is_ok()
    }

    /// A parse scores fully against itself.
    fn use_as_dependencies(&self, bytes: &[u8]) -> bool {
        let parses = vec![self.restored(bytes); 2];
        let scores = DependencyScoring::default().score(&parses[0], &parses);
        let vote = Vote {
            parses,
            weights: None,
            labels: LabelVote::Head,
            held_out: Vec::new(),
            read: Default::default(),
        };
        let _ = vote.run(&mut discard());
        scores
            .map(|scores| assert_eq!(scores[0].overall.scores()[1], 100.0))
            .is_ok()
    }

    fn use_as_trees(&self, bytes: &[u8]) -> bool {
        let parses = [self.restored(bytes)];
        let scores = TreeScoring::default().score(&parses[0], &parses);
        scores
            .map(|scores| assert_eq!(scores[0].brackets.correct, scores[0].brackets.gold))
            .is_ok()
    }

    /// The file, after `restore` has read it as both its inputs.
    fn restored(&self, bytes: &[u8]) -> PathBuf {
        let (parsed, read) = (self.file(bytes), Default::default());
        let restore = Restore {
            original: parsed.clone(),
            parsed,
            single_root: true,
            any_words: false,
            read,
        };
        let _ = restore.run(&mut discard());
        restore.parsed
    }

    fn import(&self, bytes: &[u8]) -> bool {
        Table::import(
            &Source::new(self.file(bytes), Default::default()),
            None,
            Default::default(),
        )
        .is_ok()
    }

    fn read_vectors(&self, bytes: &[u8]) -> bool {
        Vectors::read(&Source::new(self.file(bytes), Default::default())).is_ok()
    }

    fn use_forged_table(&self, bytes: &[u8]) -> bool {
        let Ok(table) = Table::open(&self.file(&resealed(bytes))) else {
            return false;
        };
        let mut clusters = table.entries().filter_map(|entry| table.cluster(entry.key));
        assert!(clusters.all(|cluster| (cluster as usize) < table.cluster_count()));
        for granularity in [
            Granularity::Full,
            Granularity::Bits(2),
            Granularity::Clusters(3),
        ] {
            let _ = table
                .cut(granularity)
                .and_then(|cut| cut.export(ExportFormat::Paths, &mut discard()));
        }
        true
    }

    fn use_forged_counts(&self, bytes: &[u8]) -> bool {
        let corpus = format!("corpus={}", self.file(&resealed(bytes)).display());
        [["method=brown", "seed=1"], ["method=exchange", "passes=3"]]
            .iter()
            .all(|[method, option]| {
                let words = [method, option, corpus.as_str(), "clusters=3"].map(String::from);
                Recipe::try_from(wordkin::Settings::from_words(words).unwrap())
                    .unwrap()
                    .build()
                    .is_ok()
            })
    }
}

fn discard() -> Output {
    Files::default()
        .create(Some(Path::new("/dev/null")))
        .unwrap()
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
