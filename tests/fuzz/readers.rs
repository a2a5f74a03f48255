//! For every reader, a valid file to mutate, and a check that must hold for any mutation of it.

use std::io::sink;
use std::ops::Range;
use wordkin::config::Config;
use wordkin::eval::{DependencyScoring, EvalbParameters, TreeScoring};
use wordkin::format::Format;
use wordkin::key::SuffixRule;
use wordkin::pipeline::PipelineBuilder;
use wordkin::steps::{Feats, Functions, Labels, Suffix, Tags, Terminals};
use wordkin::table::{ExportFormat, Granularity, Resolver};
use wordkin::targets::{Berkeley, Malt, Mate, Udpipe};
use wordkin::transform::Registry;
use wordkin::treebank::{Restore, Vote};
use wordkin::{Brown, Corpus, Counts, Exchange, Key, Pipeline, Result, Source, Table, Vectors};

const CONLLU: &[u8] = b"\
# c
1-2\tab\t_\t_\t_\t_\t_\t_\t_\t_
1\ta\ta\tX\tY\tA=1|Z=2\t0\troot\t_\t_
2\tdogs\tdog\t_\t_\t_\t1\tobj\t_\t_
2.1\tc\t_\t_\t_\t_\t_\t_\t_\t_

1\td\t_\t_\t_\t_\t0\troot\t_\t_

";
const CONLLUP: &[u8] = b"# global.columns = FEATS XPOS FORM\n_\tX\tdog\n\n";
const CONLL2009: &[u8] = b"1\tdog\ta\ta\tN\tN\tA=1\t_\t0\t0\troot\troot\t_\t_\tA0\n";
const BRACKETS: &[u8] = b"%% c\n( (S-1 (NP-SBJ *pro*) (N-X dog)\n ($( () (F f(x) y)))\n(())\n";
const EXPORT: &[u8] = b"\
#FORMAT 3
#BOS 1
a A -- HD 500
, $, -- -- 0
b B -- X 501
c C -- Y 500
#500 P -- Z 501
#501 S -- -- 0
#EOS 1
";
const CONFIG: &[u8] = b"\
[tables.t]
path='t.kin'
[pipelines.p]
for='malt'
steps=[{use='feats',table='t',bits=[4,6]}]";
const EVALB_PARAMETERS: &[u8] = b"LABELED 1\nCUTOFF_LEN 40\nEQ_LABEL A B\n";

/// Where a table or count file has its checksum, which covers all the bytes behind it.
const CHECKSUM: Range<usize> = 16..24;

/// A check panics if it finds a bug, and otherwise says whether the bytes were accepted.
pub type Check = fn(&Bench, &[u8]) -> bool;

/// Each valid file, with the check for its mutations.
pub const READERS: &[(&[u8], Check)] = &[
    (CONLLU, |bench, bytes| bench.annotate(bytes, Format::CONLLU)),
    (CONLLUP, |bench, bytes| {
        bench.annotate(bytes, Format::CONLLUP)
    }),
    (CONLL2009, |bench, bytes| {
        bench.annotate(bytes, Format::CONLL2009)
    }),
    (BRACKETS, |bench, bytes| {
        bench.annotate(bytes, Format::BRACKETS)
    }),
    (EXPORT, |bench, bytes| bench.annotate(bytes, Format::EXPORT)),
    (CONLLU, use_as_dependencies),
    (BRACKETS, use_as_trees),
    (EXPORT, use_as_trees),
    (b"01\ta\t5\n1\tb c\t2\n", import),
    (b"a 1\nb 2 7\n", import),
    (b"2 2\na 1.5 0\nb -1 2e3\n", read_vectors),
    (b"a 1 0\nb 0 1\n", read_vectors),
    (b"2 1\na \0\0\x80?\nb \0\0\0@\n", read_vectors),
    (b"a\t3\n<s> a\t2\na b\t1\n", read_ngrams),
    (EVALB_PARAMETERS, read_parameters),
    (CONFIG, Bench::read_config),
    (include_bytes!("../fixtures/v1.kin"), use_forged_table),
    (include_bytes!("../fixtures/v2.kin"), use_forged_table),
    (include_bytes!("../fixtures/v1.counts"), use_forged_counts),
    (include_bytes!("../fixtures/v2.counts"), use_forged_counts),
    (
        include_bytes!("../fixtures/v2-spelling.kin"),
        use_forged_table,
    ),
    (
        include_bytes!("../fixtures/v2-capitals.counts"),
        use_forged_counts,
    ),
];

/// What the checks share, since it is too slow to make for each input.
pub struct Bench {
    folder: tempfile::TempDir,
    /// A pipeline with no steps, which only reads and writes.
    plain: Pipeline,
    /// A pipeline that adds features, and keeps the input's format.
    featured: Pipeline,
    /// More pipelines, each with the format that it writes if that is not the input's.
    others: Vec<(Pipeline, Option<Format>)>,
}

impl Bench {
    pub fn new() -> Self {
        let key = Key::form().lowercase().placeholders();
        let table = Table::import(&Source::memory("01\tdog\n10\ta\n"), None, key).unwrap();
        let tags = || Pipeline::builder().step(Tags::new(&table).functions(Functions::Drop));
        let feats = || {
            Pipeline::builder()
                .step(Feats::new(&table))
                .step(Suffix::new(SuffixRule::Last(3)))
        };
        let labels = Labels::new(Functions::Keep);
        let others = [
            (tags().step(Terminals::new(&table)), None),
            (tags().step(labels).target(Berkeley), Some(Format::BRACKETS)),
            (feats().target(Malt), Some(Format::CONLLX)),
            (feats().target(Mate), Some(Format::CONLL2009)),
            (feats().target(Udpipe), Some(Format::CONLLU)),
        ];
        let build = |builder: PipelineBuilder| builder.build().unwrap();
        Self {
            folder: tempfile::tempdir().unwrap(),
            plain: build(Pipeline::builder()),
            featured: build(feats()),
            others: others
                .map(|(builder, format)| (build(builder), format))
                .into(),
        }
    }

    /// Whatever a pipeline writes can be read again, and setting features twice changes nothing.
    fn annotate(&self, bytes: &[u8], format: Format) -> bool {
        let text = String::from_utf8_lossy(bytes);
        for other_format in [None, Some(Format::TEXT), Some(Format::RAW)] {
            let _ = run(&self.featured, &text, other_format);
        }
        for (pipeline, written) in &self.others {
            if let Ok(output) = run(pipeline, &text, Some(format))
                && !output.is_empty()
            {
                run(&self.plain, &output, written.or(Some(format))).unwrap();
            }
        }
        if let Ok(once) = run(&self.featured, &text, Some(format))
            && !once.is_empty()
        {
            assert_eq!(run(&self.featured, &once, Some(format)).unwrap(), once);
        }
        run(&self.plain, &text, Some(format)).is_ok()
    }

    /// A configuration is read from a file, since its paths are relative to that.
    fn read_config(&self, bytes: &[u8]) -> bool {
        let path = self.folder.path().join("file");
        std::fs::write(&path, bytes).unwrap();
        Config::read(path, Registry::builtin()).is_ok()
    }
}

fn run(pipeline: &Pipeline, text: &str, format: Option<Format>) -> Result<String> {
    pipeline.worker().annotate_text(text, format)
}

/// A parse has a full score against itself.
fn use_as_dependencies(_: &Bench, bytes: &[u8]) -> bool {
    let source = Source::memory(bytes);
    restore_from_itself(&source);
    let parses = [source.clone(), source.clone()];
    let _ = Vote::new().run(parses.clone(), sink());
    let Ok(systems) = DependencyScoring::new().score(source, parses) else {
        return false;
    };
    assert_eq!(systems[0].overall.uas(), 100.0);
    true
}

/// A tree has all of its own brackets.
fn use_as_trees(_: &Bench, bytes: &[u8]) -> bool {
    let source = Source::memory(bytes);
    restore_from_itself(&source);
    let Ok(systems) = TreeScoring::new().score(source.clone(), [source]) else {
        return false;
    };
    let brackets = systems[0].brackets;
    assert_eq!(brackets.correct, brackets.gold);
    true
}

/// Restoring may fail, but it must not panic.
fn restore_from_itself(source: &Source) {
    let restore = Restore::new(source.clone()).single_root(true);
    let _ = restore.run(source.clone(), sink());
}

fn read_parameters(_: &Bench, bytes: &[u8]) -> bool {
    EvalbParameters::read(Source::memory(bytes)).is_ok()
}

fn import(_: &Bench, bytes: &[u8]) -> bool {
    Table::import(&Source::memory(bytes), None, Key::form()).is_ok()
}

fn read_vectors(_: &Bench, bytes: &[u8]) -> bool {
    Vectors::read(&Source::memory(bytes)).is_ok()
}

fn read_ngrams(_: &Bench, bytes: &[u8]) -> bool {
    Counts::from_ngrams(Corpus::files([Source::memory(bytes)]), Key::form()).is_ok()
}

fn use_forged_table(_: &Bench, bytes: &[u8]) -> bool {
    let Ok(table) = Table::from_bytes(&resealed(bytes)) else {
        return false;
    };
    let resolver = Resolver::new(&table).with_fallback().with_guesses();
    let words = table
        .entries()
        .map(|entry| entry.key)
        .chain(["foxes", "Clara", "17", ""]);
    for found in words.filter_map(|word| resolver.word(word)) {
        assert!((found.cluster as usize) < table.cluster_count());
    }
    let granularities = [
        Granularity::Full,
        Granularity::Bits(2),
        Granularity::Clusters(3),
    ];
    for granularity in granularities {
        if let Ok(cut) = table.cut(granularity) {
            let _ = cut.export(ExportFormat::Paths, sink());
        }
    }
    true
}

fn use_forged_counts(_: &Bench, bytes: &[u8]) -> bool {
    let Ok(counts) = Counts::from_bytes(&resealed(bytes)) else {
        return false;
    };
    let exchange = Exchange::new(3).passes(3).spelling(true);
    Brown::new(3).fit(&counts).is_ok() && exchange.fit(&counts).is_ok()
}

/// Gives damaged bytes a correct checksum, so that they reach the checks that come after it.
fn resealed(bytes: &[u8]) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    if let Some(covered) = bytes.get(CHECKSUM.end..) {
        let checksum = xxhash_rust::xxh3::xxh3_64(covered);
        bytes[CHECKSUM].copy_from_slice(&checksum.to_le_bytes());
    }
    bytes
}
