//! One self-contained HTML page about a table.

mod word_lists;

use crate::Result;
use crate::config::options::ReadOptions;
use crate::corpus::Corpus;
use crate::eval::agreement::{ClusterProfile, Lexicon, profiles};
use crate::eval::class_model::Text;
use crate::eval::coverage::{CoverageReport, MIN_COUNTS, MISSES};
use crate::format::{Format, Reader};
use crate::io::Output;
use crate::key::Tagset;
use crate::table::{Granularity, Provenance, Table};
use rayon::prelude::*;
use serde::Serialize;
use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;
use word_lists::WordLists;

/// The page's script. Its parts share one scope, and the last one starts the page.
const SCRIPT: &str = concat!(
    "\"use strict\";\n",
    include_str!("script/elements.js"),
    include_str!("script/words.js"),
    include_str!("script/key.js"),
    include_str!("script/nodes.js"),
    include_str!("script/tree.js"),
    include_str!("script/cluster.js"),
    include_str!("script/search.js"),
    include_str!("script/plots.js"),
    include_str!("script/measures.js"),
    include_str!("script/coverage.js"),
    include_str!("script/start.js"),
);

/// What to report on.
#[derive(Clone, Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub struct Report {
    /// The table
    pub table: PathBuf,
    /// Treebanks, for tags, coverage, purity and adjusted MI
    #[arg(long, value_name = "FILE", num_args = 1..)]
    pub treebank: Vec<PathBuf>,
    /// Text or count files to measure AMI on [default: the treebanks]
    #[arg(long, value_name = "FILE", num_args = 1..)]
    pub corpus: Vec<PathBuf>,
    /// Which tags
    #[arg(long, default_value = "upos", value_parser = crate::config::options::choice::<Tagset>())]
    pub tagset: Tagset,
    /// How to read the files.
    #[command(flatten)]
    pub read: ReadOptions,
}

/// What the page's script is given.
#[derive(Serialize)]
struct Data<'a> {
    name: String,
    /// The flags that give the table's key.
    key: String,
    /// The tags or morphology that the table's words end in, each with its underscore.
    attachments: Vec<&'a str>,
    /// Each placeholder of the key, with its regular expression.
    placeholders: &'a [(&'a str, &'a str)],
    /// What trees write for brackets and spaces, each with the sign that it stands for.
    leaf_spellings: &'a [(&'a str, &'a str)],
    provenance: &'a Provenance,
    has_paths: bool,
    clusters: Vec<ClusterProfile<'a>>,
    coverage: Option<CoverageReport<'a>>,
    points: Vec<Point>,
    words: WordLists,
}

/// The measures at one granularity.
#[derive(Serialize)]
struct Point {
    /// Absent for a cut by merge order.
    bits: Option<usize>,
    clusters: usize,
    ami: Option<f64>,
    purity: Option<f64>,
    adjusted_mi: Option<f64>,
}

impl Report {
    /// Writes the page.
    pub fn write(&self, output: &mut Output, observer: Arc<dyn crate::Observer>) -> Result<()> {
        let table = Table::open(&self.table)?;
        let whole = table.cut(Granularity::Full)?;
        let tagset = self.has_tags()?.then_some(self.tagset);
        let lexicon = (!self.treebank.is_empty())
            .then(|| Lexicon::read(&self.read.sources(&self.treebank), table.key(), tagset))
            .transpose()?;
        let tagged = lexicon.as_ref().filter(|_| tagset.is_some());
        let text = self.text(&table, observer)?;
        let data = Data {
            name: self
                .table
                .file_name()
                .unwrap_or_default()
                .display()
                .to_string(),
            key: table.key().to_string(),
            attachments: table.attachments().iter().collect(),
            placeholders: table.key().placeholder_patterns(),
            leaf_spellings: &crate::escape::LEAF_SPELLINGS,
            provenance: table.provenance(),
            has_paths: table.has_paths(),
            clusters: profiles(&whole, tagged, 1, 0),
            coverage: lexicon
                .as_ref()
                .map(|lexicon| lexicon.coverage(&table, &MIN_COUNTS, false, MISSES)),
            points: text
                .as_ref()
                .map(|text| points(&table, text, tagged))
                .transpose()?
                .unwrap_or_default(),
            words: WordLists::new(&whole, text.as_ref().map(Text::counts)),
        };
        // With no `<` left in the data, no word can end the script element or begin a comment.
        let data = serde_json::to_string(&data)
            .map_err(std::io::Error::from)?
            .replace('<', r"\u003c");
        let style = include_str!("page.css");
        write!(
            output,
            include_str!("page.html"),
            style = style,
            data = data,
            script = SCRIPT
        )?;
        Ok(())
    }

    /// Plain text can still show coverage.
    fn has_tags(&self) -> Result<bool> {
        let mut all_tagged = true;
        for path in &self.treebank {
            let reader = Reader::open_again(&self.read.source(path))?;
            all_tagged &= ![Format::TEXT, Format::RAW].contains(&reader.format());
        }
        Ok(all_tagged)
    }

    /// The text to measure on, if there is any.
    fn text(&self, table: &Table, observer: Arc<dyn crate::Observer>) -> Result<Option<Text>> {
        let files = if self.corpus.is_empty() {
            &self.treebank
        } else {
            &self.corpus
        };
        let corpus = Corpus::files(self.read.sources(files)).observed_by(observer);
        (!files.is_empty())
            .then(|| Text::count(corpus, table.key()))
            .transpose()
    }
}

fn points(table: &Table, text: &Text, lexicon: Option<&Lexicon>) -> Result<Vec<Point>> {
    let clustered = text.clustered(table, 1);
    let sizes = (1..32)
        .flat_map(|power| [1 << power, 3 << (power - 1)])
        .take_while(|&size| size < table.cluster_count());
    let longest = table
        .labels()
        .map(str::len)
        .max()
        .filter(|_| table.has_paths())
        .unwrap_or(0);
    let mut granularities: Vec<Granularity> = sizes
        .filter(|_| !table.merges().is_empty())
        .map(Granularity::Clusters)
        .collect();
    granularities.extend(
        [Granularity::Full]
            .into_iter()
            .chain((1..=longest.min(16)).map(Granularity::Bits)),
    );
    let point = |granularity: Granularity| {
        let cut = table.cut(granularity)?;
        let agreement = lexicon.and_then(|lexicon| lexicon.agreement(&cut, 1).ok());
        Ok(Point {
            bits: if let Granularity::Bits(bits) = granularity {
                Some(bits)
            } else {
                None
            },
            clusters: cut.labels().len(),
            ami: Some(clustered.model(&cut).ami()),
            purity: agreement.as_ref().map(|agreement| agreement.purity),
            adjusted_mi: agreement.map(|agreement| agreement.adjusted_mi),
        })
    };
    granularities.into_par_iter().map(point).collect()
}
