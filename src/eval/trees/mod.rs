//! Bracket scores of constituency parses.

mod flat;
mod labels;
mod scorer;

use super::Matches;
use super::evalb::Parameters;
use crate::config::options::ReadOptions;
use crate::error::excerpt;
use crate::format::{Aligned, Lockstep, Reader, is_same_word};
use crate::io::count_lines;
use crate::{Locate, Result, Sentence, invalid};
use scorer::Scorer;
use serde::Serialize;
use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};

/// How to score.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(about = None, long_about = None)]
pub struct TreeScoring {
    /// Labels and tags must match in their grammatical functions too
    #[arg(long)]
    pub functions: bool,
    /// An EVALB parameter file
    #[arg(short, long, value_name = "FILE", alias = "prm")]
    pub params: Option<PathBuf>,
    /// Score as EVALB does, which skips failed parses, other words and mis-tagged punctuation; skipped sentences are counted
    #[arg(long, conflicts_with = "functions")]
    pub evalb: bool,
    /// How to read the files.
    #[command(flatten)]
    pub read: ReadOptions,
}

/// One system's scores.
#[derive(Debug, Default, Serialize)]
pub struct Scores {
    /// The brackets of all sentences.
    #[serde(flatten)]
    pub brackets: Matches,
    /// The brackets of sentences up to the cut-off length.
    pub short_sentences: Matches,
    /// The share of words with the right tag, in sentences that were parsed.
    pub tag_accuracy: f64,
    /// All sentences.
    pub sentences: u64,
    /// Those that the parser gave up on.
    pub failed: u64,
    /// Those that are in no score, which happens only under EVALB's rules.
    pub skipped: u64,
    /// By tag.
    pub by_tag: BTreeMap<String, Matches>,
    /// For each sentence, the numerator and denominator of F1.
    #[serde(skip)]
    pub by_sentence: Vec<[u32; 2]>,
}

impl TreeScoring {
    /// What is scored, in words.
    pub fn description(&self) -> &'static str {
        match (self.evalb, self.functions) {
            (true, _) => "labelled brackets by EVALB's rules",
            (_, true) => {
                "labelled brackets with functions, without the root; a failed parse loses its brackets"
            }
            (_, false) => {
                "labelled brackets without functions or the root; a failed parse loses its brackets"
            }
        }
    }

    /// Scores each parse of the gold trees.
    pub fn score(&self, gold: &Path, parses: &[PathBuf]) -> Result<Vec<Scores>> {
        let parameters = self
            .params
            .as_deref()
            .map(Parameters::read)
            .transpose()?
            .unwrap_or_default();
        let scores = match self.evalb {
            true => parses
                .iter()
                .map(|parsed| self.score_as_evalb(gold, parsed, &parameters))
                .collect(),
            false => self.score_in_lockstep(gold, parses, &parameters),
        };
        let scores: Vec<Scores> = scores?;
        if scores.iter().any(|scores| scores.sentences == 0) {
            return Err(invalid!("there are no trees to score").at(gold));
        }
        Ok(scores)
    }

    fn score_in_lockstep(
        &self,
        gold: &Path,
        parses: &[PathBuf],
        parameters: &Parameters,
    ) -> Result<Vec<Scores>> {
        let rule = if parameters.equal_words.is_empty() {
            Aligned::Parse
        } else {
            Aligned::Length
        };
        let mut files = Lockstep::open(&self.read.source(gold), &self.read.sources(parses))?;
        let mut scorers: Vec<Scorer<'_>> = parses
            .iter()
            .map(|_| Scorer::new(self, parameters))
            .collect();
        while files.advance(rule, |_| ())? {
            files.readers().try_for_each(ensure_tree)?;
            for (reader, scorer) in files.followers.iter().zip(&mut scorers) {
                if rule == Aligned::Length {
                    ensure_equal_words(files.leader.current(), reader, parameters)?;
                }
                scorer.add(files.leader.current(), reader.current());
            }
        }
        scorers.into_iter().map(Scorer::finish).collect()
    }

    /// EVALB pairs trees by their lines, and so takes a blank line for a failed parse.
    ///
    /// Blank lines may also just stand between trees, so they count only if the parses are too few without them.
    fn score_as_evalb(
        &self,
        gold: &Path,
        parsed: &Path,
        parameters: &Parameters,
    ) -> Result<Scores> {
        let open = |path| Reader::open(&self.read.source(path));
        let mut scorer = Scorer::new(self, parameters);
        if add_in_order(&mut open(gold)?, &mut open(parsed)?, &mut scorer)? {
            return scorer.finish().at(parsed);
        }
        let too_few = |remedy: &str| {
            invalid!("there are fewer trees than in {}; {remedy}", gold.display()).at(parsed)
        };
        if !gold.is_file() || !parsed.is_file() {
            return Err(too_few(
                "to have blank lines taken for failed parses, save both as files",
            ));
        }
        let mut text = Vec::new();
        self.read
            .source(parsed)
            .open_text()?
            .read_to_end(&mut text)
            .at(parsed)?;
        let lines = count_lines(&text) + u64::from(text.last().is_some_and(|&byte| byte != b'\n'));
        // The parser's lines follow either those of the gold file, or its trees however they are laid out.
        let line_choices: [fn(&Reader) -> u64; 2] =
            [|gold| gold.place().line.unwrap_or(0), Reader::count];
        for line_for in line_choices {
            let mut scorer = Scorer::new(self, parameters);
            if add_by_line(&mut open(gold)?, &mut open(parsed)?, line_for, &mut scorer)?
                .is_some_and(|last| last <= lines)
            {
                return scorer.finish().at(parsed);
            }
        }
        Err(too_few(
            "give a line for each, blank or `(())` if it has no parse",
        ))
    }
}

/// Returns whether there was a parse for every gold tree.
fn add_in_order(gold: &mut Reader, parsed: &mut Reader, scorer: &mut Scorer<'_>) -> Result<bool> {
    while gold.advance(|_| ())? {
        if !parsed.advance(|_| ())? {
            return Ok(false);
        }
        add_pair(gold, parsed, scorer)?;
    }
    parsed.follow(None, || gold.place(), Aligned::Length)?;
    Ok(true)
}

/// Takes each gold tree's parse from the line that `line_for` gives. Returns the last such line if no parse is left.
fn add_by_line(
    gold: &mut Reader,
    parsed: &mut Reader,
    line_for: fn(&Reader) -> u64,
    scorer: &mut Scorer<'_>,
) -> Result<Option<u64>> {
    let mut has_parse = parsed.advance(|_| ())?;
    let mut line = 0;
    while gold.advance(|_| ())? {
        line = line_for(gold);
        if has_parse && parsed.place().line == Some(line) {
            add_pair(gold, parsed, scorer)?;
            has_parse = parsed.advance(|_| ())?;
        } else {
            ensure_tree(gold)?;
            scorer.add(gold.current(), &Sentence::default());
        }
    }
    Ok((!has_parse).then_some(line))
}

fn add_pair(gold: &Reader, parsed: &Reader, scorer: &mut Scorer<'_>) -> Result<()> {
    ensure_tree(gold)?;
    ensure_tree(parsed)?;
    parsed.ensure_same_encoding(gold.current())?;
    scorer.add(gold.current(), parsed.current());
    Ok(())
}

fn ensure_tree(reader: &Reader) -> Result<()> {
    if reader.current().is_tree() {
        return Ok(());
    }
    Err(
        invalid!("this format has no constituency trees; for dependencies, use `eval deps`")
            .at(reader.place()),
    )
}

fn ensure_equal_words(gold: &Sentence, parsed: &Reader, parameters: &Parameters) -> Result<()> {
    let differs = |&(word, other): &(&str, &str)| {
        !is_same_word(word, other) && !parameters.are_equal_words(word, other)
    };
    let Some((word, other)) = gold
        .original_forms()
        .zip(parsed.current().original_forms())
        .find(differs)
    else {
        return Ok(());
    };
    let (word, other) = (excerpt(word), excerpt(other));
    Err(invalid!(
        "sentence {} has `{other}` for `{word}`, and no EQ_WORD makes them equal",
        parsed.count()
    ))
    .at(parsed.place())
}
