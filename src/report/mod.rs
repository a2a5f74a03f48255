//! One self-contained HTML page about a table.

mod endings;
mod points;
mod word_lists;

use crate::eval::{ClusterProfile, CountedText, Coverage, CoverageScoring, Lexicon, profiles};
use crate::format::{Format, Reader};
use crate::key::Tagset;
use crate::progress::{Observer, Reporter};
use crate::table::{Granularity, Provenance};
use crate::{Corpus, Result, Source, Table};
use endings::Endings;
use points::{Point, points};
use serde::Serialize;
use std::io::Write;
use std::path::Path;
use std::sync::Arc;
use word_lists::WordLists;

/// The page's heading for a table that was not opened from a file.
const DEFAULT_NAME: &str = "table";
/// Every word of the treebanks is compared with its tags, however rare it is.
const THRESHOLD: u64 = 1;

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

/// A page on which to browse a table, and to choose a number of clusters or a prefix length by eye.
///
/// ```
/// use wordkin::report::Report;
/// use wordkin::{Key, Source, Table};
///
/// let table = Table::import(&Source::memory("0\tthe\t9\n1\tdog\t4\n"), None, Key::form())?;
/// let treebank = Source::memory("(S (D the) (N dog) (V barks))");
/// let mut page = Vec::new();
/// Report::new(&table).name("pets").treebanks([treebank]).write(&mut page)?;
/// # Ok::<(), wordkin::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Report {
    table: Table,
    name: String,
    treebanks: Vec<Source>,
    corpus: Vec<Source>,
    tagset: Tagset,
    reporter: Reporter,
}

/// What the page's script is given.
#[derive(Serialize)]
struct Data<'a> {
    name: &'a str,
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
    clusters: Vec<ClusterProfile>,
    coverage: Option<Coverage>,
    points: Vec<Point>,
    words: WordLists,
    endings: Endings,
}

impl Report {
    /// A page with the table's tree and words, and no measures.
    pub fn new(table: &Table) -> Self {
        let name = match table.path().and_then(Path::file_name) {
            Some(name) => name.display().to_string(),
            None => DEFAULT_NAME.to_owned(),
        };
        Self {
            table: table.clone(),
            name,
            treebanks: Vec::new(),
            corpus: Vec::new(),
            tagset: Tagset::default(),
            reporter: Reporter::default(),
        }
    }

    /// Sets the page's heading, which is otherwise the name of the table's file.
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.name = name.into();
        self
    }

    /// Adds tags, coverage, purity and adjusted MI. The files are read more than once.
    pub fn treebanks(mut self, treebanks: impl IntoIterator<Item = impl Into<Source>>) -> Self {
        self.treebanks = treebanks.into_iter().map(Into::into).collect();
        self
    }

    /// Measures AMI on this text or these count files, and not on the treebanks.
    pub fn corpus(mut self, files: impl IntoIterator<Item = impl Into<Source>>) -> Self {
        self.corpus = files.into_iter().map(Into::into).collect();
        self
    }

    /// Chooses the tags, which are otherwise the coarse ones.
    pub fn tagset(self, tagset: Tagset) -> Self {
        Self { tagset, ..self }
    }

    /// Reports the counting of the corpus to an observer.
    pub fn observed_by(self, observer: Arc<dyn Observer>) -> Self {
        Self {
            reporter: Reporter::new(observer),
            ..self
        }
    }

    /// Writes the page.
    pub fn write(&self, mut writer: impl Write) -> Result<()> {
        let json = serde_json::to_string(&self.data()?).map_err(std::io::Error::from)?;
        // With no `<` left in the data, no word can end the script element or begin a comment.
        let data = json.replace('<', r"\u003c");
        write!(
            writer,
            include_str!("page.html"),
            style = include_str!("page.css"),
            data = data,
            script = SCRIPT
        )?;
        Ok(())
    }

    fn data(&self) -> Result<Data<'_>> {
        let table = &self.table;
        let whole = table.cut(Granularity::Full)?;
        // Plain text has no tags, but it can still show coverage.
        let has_tags = self.has_tags()?;
        let lexicon = self.read_lexicon(has_tags)?;
        let tagged = if has_tags { lexicon.as_ref() } else { None };
        let text = self.count_text()?;

        let coverage = lexicon
            .as_ref()
            .map(|lexicon| CoverageScoring::new().score_lexicon(table, lexicon));
        let points = match &text {
            Some(text) => points(table, text, tagged)?,
            None => Vec::new(),
        };
        // The page takes each cluster's first words from the word lists.
        let top_words = 0;
        Ok(Data {
            name: &self.name,
            key: table.key().to_string(),
            attachments: table.attachments().iter().collect(),
            placeholders: table.key().placeholder_patterns(),
            leaf_spellings: &crate::escape::LEAF_SPELLINGS,
            provenance: table.provenance(),
            has_paths: table.has_paths(),
            clusters: profiles(&whole, tagged, THRESHOLD, top_words),
            coverage,
            points,
            words: WordLists::new(&whole, text.as_ref().map(CountedText::counts)),
            endings: Endings::new(&whole),
        })
    }

    /// Whether all treebanks have tags. Each is opened, so that a pipe among them is refused.
    fn has_tags(&self) -> Result<bool> {
        let mut has_tags = true;
        for treebank in &self.treebanks {
            let format = Reader::open_again(treebank)?.format();
            if format == Format::TEXT || format == Format::RAW {
                has_tags = false;
            }
        }
        Ok(has_tags)
    }

    fn read_lexicon(&self, has_tags: bool) -> Result<Option<Lexicon>> {
        if self.treebanks.is_empty() {
            return Ok(None);
        }
        let tagset = has_tags.then_some(self.tagset);
        Lexicon::read(&self.treebanks, self.table.key(), tagset).map(Some)
    }

    /// The text to measure AMI on, if there is any.
    fn count_text(&self) -> Result<Option<CountedText>> {
        let files = if self.corpus.is_empty() {
            &self.treebanks
        } else {
            &self.corpus
        };
        if files.is_empty() {
            return Ok(None);
        }
        let mut corpus = Corpus::files(files.clone());
        corpus.reporter = self.reporter.clone();
        CountedText::new(corpus, self.table.key()).map(Some)
    }
}
