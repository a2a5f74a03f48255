//! One self-contained HTML page about a table.

use crate::Result;
use crate::corpus::Corpus;
use crate::eval::agreement::{ClusterProfile, Lexicon, profiles};
use crate::eval::class_model::Text;
use crate::eval::coverage::{CoverageReport, MIN_COUNTS, MISSES};
use crate::format::{Format, ReadOptions, Reader};
use crate::io::Output;
use crate::key::Tagset;
use crate::table::{Cut, Entry, Granularity, Provenance, Table};
use rayon::prelude::*;
use serde::Serialize;
use std::path::PathBuf;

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
    #[arg(long, default_value = "upos")]
    pub tagset: Tagset,
    /// How to read the files.
    #[command(flatten)]
    pub read: ReadOptions,
}

/// What the page's script is given.
#[derive(Serialize)]
struct Data<'a> {
    name: String,
    key: String,
    lowercase: bool,
    provenance: &'a Provenance,
    has_paths: bool,
    clusters: Vec<ClusterProfile<'a>>,
    coverage: Option<CoverageReport<'a>>,
    points: Vec<Point>,
    /// For each cluster, a line feed, a word, a tab and a count for each of its words. A browser searches a few
    /// long strings far faster than it would build a million objects.
    words: Vec<String>,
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
    pub fn write(&self, output: &mut Output) -> Result<()> {
        let table = Table::open(&self.table)?;
        let whole = table.cut(Granularity::Full)?;
        let tagset = self.has_tags()?.then_some(self.tagset);
        let lexicon = (!self.treebank.is_empty())
            .then(|| Lexicon::read(&self.treebank, &self.read, table.key(), tagset))
            .transpose()?;
        let tagged = lexicon.as_ref().filter(|_| tagset.is_some());
        let data = Data {
            name: self.table.file_name().unwrap_or_default().display().to_string(),
            key: table.key().to_string(),
            lowercase: table.key().lowercase,
            provenance: table.provenance(),
            has_paths: table.has_paths(),
            clusters: profiles(&whole, tagged, 1, 0),
            coverage: lexicon.as_ref().map(|lexicon| lexicon.coverage(&table, &MIN_COUNTS, false, MISSES)),
            points: self.points(&table, tagged)?,
            words: word_lists(&whole),
        };
        // With no `<` left in the data, no word can end the script element or begin a comment.
        let data = serde_json::to_string(&data).map_err(std::io::Error::from)?.replace('<', r"\u003c");
        let (style, script) = (include_str!("page.css"), include_str!("page.js"));
        write!(output, include_str!("page.html"), style = style, data = data, script = script)
    }

    /// Plain text can still show coverage.
    fn has_tags(&self) -> Result<bool> {
        let mut all_tagged = true;
        for path in &self.treebank {
            let reader = Reader::open_again(path, &self.read)?;
            all_tagged &= !matches!(reader.format(), Format::Text | Format::Raw);
        }
        Ok(all_tagged)
    }

    fn points(&self, table: &Table, lexicon: Option<&Lexicon>) -> Result<Vec<Point>> {
        let files = if self.corpus.is_empty() { &self.treebank } else { &self.corpus }.clone();
        if files.is_empty() {
            return Ok(Vec::new());
        }
        let text =
            Text::count(&Corpus { files, read: self.read.clone(), ..Corpus::default() }, table.key(), false)?;
        let clustered = text.clustered(table, 1);
        let sizes = (1..32)
            .flat_map(|power| [1 << power, 3 << (power - 1)])
            .take_while(|&size| size < table.cluster_count());
        let longest = table.labels().map(str::len).max().filter(|_| table.has_paths()).unwrap_or(0);
        let mut granularities: Vec<Granularity> =
            sizes.filter(|_| !table.merges().is_empty()).map(Granularity::Clusters).collect();
        granularities
            .extend([Granularity::Full].into_iter().chain((1..=longest.min(16)).map(Granularity::Bits)));
        let point = |granularity: Granularity| {
            let cut = table.cut(granularity)?;
            let agreement = lexicon.and_then(|lexicon| lexicon.agreement(&cut, 1).ok());
            Ok(Point {
                bits: if let Granularity::Bits(bits) = granularity { Some(bits) } else { None },
                clusters: cut.labels().len(),
                ami: Some(clustered.model(&cut).ami()),
                purity: agreement.as_ref().map(|agreement| agreement.purity),
                adjusted_mi: agreement.map(|agreement| agreement.adjusted_mi),
            })
        };
        granularities.into_par_iter().map(point).collect()
    }
}

fn word_lists(cut: &Cut<'_>) -> Vec<String> {
    let (mut lists, mut digits) = (vec![String::new(); cut.labels().len()], itoa::Buffer::new());
    for Entry { key, count, cluster } in cut.entries() {
        let word = crate::words::as_tabbed_field(key);
        lists[cluster as usize].extend(["\n", &word, "\t", digits.format(count)]);
    }
    lists
}
