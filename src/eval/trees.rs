//! Bracket scores of constituency parses.

use super::evalb::Parameters;
use super::{ByName, Matches, share};
use crate::format::{Aligned, Lockstep, ReadOptions};
use crate::sentence::{Label, escape::unescape_label, is_wrapper};
use crate::words::WordSet;
use crate::{Result, Sentence, invalid};
use serde::Serialize;
use std::collections::BTreeMap;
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
    /// Score as EVALB does, which skips failed parses and mis-tagged punctuation; skipped sentences are counted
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

/// What a label as it is written counts as.
#[derive(Clone, Copy)]
struct Meaning {
    /// As a bracket: the number of its scored name, unless it is deleted.
    bracket: Option<u32>,
    /// The same as a tag.
    tag: Option<u32>,
    is_wrapper: bool,
    adds_length: bool,
}

struct Scorer<'a> {
    options: &'a TreeScoring,
    parameters: Parameters,
    meanings: ByName<Option<Meaning>>,
    names: WordSet,
    /// The name of a tag that is not scored, where the gold tag is.
    deleted: u32,
}

/// A tree as it is scored.
#[derive(Default)]
struct Flat {
    tags: Vec<Meaning>,
    /// Start, end and name.
    brackets: Vec<[u32; 3]>,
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
        let parameters = self.params.as_deref().map(Parameters::read).transpose()?.unwrap_or_default();
        let rule = if parameters.has_equal_words { Aligned::Length } else { Aligned::Parse };
        let mut names = WordSet::default();
        let deleted = names.intern("(deleted)");
        let mut scorer = Scorer { options: self, parameters, meanings: ByName::default(), names, deleted };
        let mut files = Lockstep::open(gold, parses, &self.read)?;
        let mut systems: Vec<(Scores, Vec<Matches>)> = parses.iter().map(|_| Default::default()).collect();
        let (mut expected, mut found) = (Flat::default(), Flat::default());
        while files.advance(rule, |_| ())? {
            if let Some(reader) = files.readers().find(|reader| !reader.current().is_tree()) {
                return Err(invalid!(
                    "this format has no constituency trees; for dependencies, use `eval deps`"
                )
                .at(reader.place()));
            }
            scorer.flatten(files.leader.current(), None, &mut expected);
            for (reader, (scores, by_tag)) in files.followers.iter().zip(&mut systems) {
                scorer.flatten(reader.current(), Some(&expected.tags), &mut found);
                scorer.add(&expected, &found, scores, by_tag);
            }
        }
        if files.leader.count() == 0 {
            return Err(invalid!("there are no trees to score").at(gold));
        }
        let finish = |(scores, by_tag): (Scores, Vec<Matches>)| {
            let named = scorer.names.words().iter().map(str::to_owned).zip(by_tag);
            let by_tag: BTreeMap<_, _> = named.filter(|(_, tag)| tag.gold + tag.found > 0).collect();
            let (right, all) =
                by_tag.values().fold((0, 0), |(right, all), tag| (right + tag.correct, all + tag.gold));
            Scores { tag_accuracy: 100.0 * share(right, all), by_tag, ..scores }
        };
        Ok(systems.into_iter().map(finish).collect())
    }
}

impl Scorer<'_> {
    /// Words are deleted by their gold tags, so that a wrong tag cannot shift the spans.
    fn flatten(&mut self, tree: &Sentence, gold_tags: Option<&[Meaning]>, flat: &mut Flat) {
        flat.tags.clear();
        flat.brackets.clear();
        let mut is_root = true;
        for constituent in tree.outline() {
            let meaning = self.meaning(tree, constituent.node);
            is_root &= meaning.is_wrapper && constituent.len() == tree.len();
            match (tree.token_of(constituent.node), meaning.bracket) {
                (Some(_), _) => flat.tags.push(meaning),
                (None, Some(name)) if self.options.evalb || !is_root => {
                    flat.brackets.push([constituent.start, constituent.end, name])
                }
                _ => {}
            }
        }
        let deciding = gold_tags.filter(|_| !self.options.evalb).unwrap_or(&flat.tags);
        if deciding.iter().any(|tag| tag.tag.is_none()) {
            let kept = deciding
                .iter()
                .scan(0, |kept, tag| Some(std::mem::replace(kept, *kept + u32::from(tag.tag.is_some()))));
            let mut kept_before: Vec<u32> = kept.collect();
            kept_before.push(deciding.iter().filter(|tag| tag.tag.is_some()).count() as u32);
            flat.brackets.retain_mut(|[start, end, _]| {
                (*start, *end) = (kept_before[*start as usize], kept_before[*end as usize]);
                start < end
            });
        }
        flat.brackets.sort_unstable();
    }

    #[inline(always)]
    fn meaning(&mut self, tree: &Sentence, node: usize) -> Meaning {
        let written = tree.whole_label(node);
        let known = *self.meanings.entry(&written, tree.block());
        known.unwrap_or_else(|| {
            let meaning = self.interpret(&written);
            *self.meanings.entry(&written, "").insert(meaning)
        })
    }

    #[cold]
    fn interpret(&mut self, written: &str) -> Meaning {
        let (label, parameters) = (Label::split(written), &self.parameters);
        // A parser returns the escapes that `--for berkeley` gave it.
        let category = unescape_label(label.category);
        let label = Label { category: &category, ..label };
        let with_functions =
            || [label.category].into_iter().chain(label.functions()).collect::<Vec<_>>().join("-");
        let (bracket, tag) = match (self.options.evalb, self.options.functions) {
            (true, _) => {
                (written.split(['-', '=']).next().unwrap_or_default().to_owned(), written.to_string())
            }
            (_, true) => (with_functions(), with_functions()),
            (_, false) => (label.category.to_owned(), label.category.to_owned()),
        };
        let is_listed = |list: &[String], name: &str| {
            list.iter().any(|listed| listed == name || (!self.options.evalb && listed == label.category))
        };
        let mut number = |name: &str, scored| {
            (!is_listed(&parameters.deleted, name))
                .then(|| self.names.intern(if scored { parameters.representative(name) } else { "" }))
        };
        Meaning {
            bracket: number(&bracket, parameters.labelled),
            tag: number(&tag, true),
            is_wrapper: is_wrapper(label.category),
            adds_length: !is_listed(&parameters.uncounted, &tag),
        }
    }

    fn add(&self, gold: &Flat, found: &Flat, scores: &mut Scores, by_tag: &mut Vec<Matches>) {
        let has_failed = found.tags.is_empty() && !gold.tags.is_empty();
        let deletes_alike =
            || gold.tags.iter().zip(&found.tags).all(|(a, b)| a.tag.is_some() == b.tag.is_some());
        let is_skipped = self.options.evalb && (has_failed || !deletes_alike());
        scores.sentences += 1;
        scores.failed += u64::from(has_failed);
        scores.skipped += u64::from(is_skipped);
        if is_skipped {
            return scores.by_sentence.push([0, 0]);
        }
        let mut unmatched = found.brackets.iter().peekable();
        let is_matched = |bracket: &&[u32; 3]| {
            while unmatched.next_if(|other| other < bracket).is_some() {}
            unmatched.next_if(|other| other == bracket).is_some()
        };
        let [correct, in_gold, in_found] =
            [gold.brackets.iter().filter(is_matched).count(), gold.brackets.len(), found.brackets.len()];
        let is_short = gold.tags.iter().filter(|tag| tag.adds_length).count() <= self.parameters.cutoff;
        for matches in [Some(&mut scores.brackets), is_short.then_some(&mut scores.short_sentences)]
            .into_iter()
            .flatten()
        {
            matches.gold += in_gold as u64;
            matches.found += in_found as u64;
            matches.correct += correct as u64;
        }
        scores.by_sentence.push([2 * correct as u32, (in_gold + in_found) as u32]);
        by_tag.resize(self.names.words().len(), Matches::default());
        for (expected, tagged) in gold.tags.iter().zip(&found.tags) {
            let Some(tag) = expected.tag else { continue };
            by_tag[tag as usize].gold += 1;
            by_tag[tag as usize].correct += u64::from(expected.tag == tagged.tag);
            by_tag[tagged.tag.unwrap_or(self.deleted) as usize].found += 1;
        }
    }
}
