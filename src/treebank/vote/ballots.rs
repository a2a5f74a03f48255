//! Counts the votes on one sentence.

use super::LabelVote;
use super::voters::Voter;
use crate::Result;
use crate::format::Lockstep;
use crate::sentence::Origin;
use crate::treebank::arborescence::{Arc, best_heads, is_tree};
use crate::treebank::arcs::{Dependency, ROOT};

/// Only this many of the words that got a vote as root are fall-back heads, which keeps the number
/// of arcs linear in the number of words.
const MAX_FALLBACK_ROOTS: usize = 8;

/// One parser's arc for one word.
#[derive(Clone, Copy)]
struct Ballot<'a> {
    head: usize,
    label: &'a str,
    weight: i64,
}

/// Every parser's arc for every word of a sentence.
pub(super) struct Ballots<'a> {
    /// The ballots word by word, and for each word in the order of the parsers.
    all: Vec<Ballot<'a>>,
    parsers: usize,
    labels: LabelVote,
}

impl<'a> Ballots<'a> {
    /// Takes the arcs from the files' current sentences. There is a voter for each file.
    pub fn collect(files: &'a Lockstep, voters: &[Voter], labels: LabelVote) -> Result<Self> {
        let sentence = files.leader.current();
        let mut all = Vec::with_capacity(sentence.len() * voters.len());
        for token in sentence.tokens() {
            for (file, voter) in files.readers().zip(voters) {
                let (head, label) = file
                    .current()
                    .arc(token, Origin::Parser)
                    .map_err(|error| error.at(file.place()))?;
                all.push(Ballot {
                    head,
                    label,
                    weight: voter.weight_for(sentence, token),
                });
            }
        }
        Ok(Self {
            all,
            parsers: voters.len(),
            labels,
        })
    }

    /// The tokens whose winning arc is not the first parser's, each with that arc.
    pub fn changes(&self) -> Vec<(usize, Dependency)> {
        let heads = self.winning_heads();
        let mut changes = Vec::new();
        for (token, ballots) in self.by_word().enumerate() {
            let head = heads[token + 1];
            let label = self.winning_label(ballots, head);
            let first_parser = ballots[0];
            if head != first_parser.head || label != first_parser.label {
                let label = label.to_owned();
                changes.push((token, Dependency { head, label }));
            }
        }
        changes
    }

    fn by_word(&self) -> impl Iterator<Item = &[Ballot<'a>]> {
        self.all.chunks(self.parsers)
    }

    /// The head of each node in the heaviest tree. The root is node 0, and the words follow.
    fn winning_heads(&self) -> Vec<usize> {
        let mut heads = vec![ROOT];
        heads.extend(self.by_word().map(|ballots| self.favourite_head(ballots)));
        // The favourites usually form a tree, and then no search can find a heavier one.
        if is_tree(&heads) {
            return heads;
        }
        let mut arcs = self.voted_arcs();
        add_fallback_arcs(&mut arcs, heads.len() - 1);
        best_heads(heads.len(), &arcs)
    }

    fn favourite_head(&self, ballots: &[Ballot<'_>]) -> usize {
        let favourite = first_max_by_key(ballots.iter(), |own| self.arc_weight(ballots, own));
        favourite.map_or(ROOT, |ballot| ballot.head)
    }

    fn voted_arcs(&self) -> Vec<Arc> {
        let mut arcs = Vec::with_capacity(self.all.len());
        for (ballots, dependent) in self.by_word().zip(1..) {
            for own in ballots {
                arcs.push(Arc {
                    head: own.head,
                    dependent,
                    weight: self.arc_weight(ballots, own),
                });
            }
        }
        arcs
    }

    /// The weight of all of a word's ballots that are for the same arc as this one.
    fn arc_weight(&self, ballots: &[Ballot<'_>], own: &Ballot<'_>) -> i64 {
        let ignores_labels = self.labels != LabelVote::Pair;
        ballots
            .iter()
            .filter(|other| other.head == own.head && (ignores_labels || other.label == own.label))
            .map(|other| other.weight)
            .sum()
    }

    fn winning_label(&self, ballots: &[Ballot<'a>], head: usize) -> &'a str {
        if self.labels != LabelVote::All
            && let Some(label) = self.best_label(ballots, |ballot| ballot.head == head)
        {
            return label;
        }
        // A root's label does not suit another arc, nor the other way round.
        let suits = |ballot: &Ballot<'_>| (ballot.head == ROOT) == (head == ROOT);
        match self.best_label(ballots, suits) {
            Some(label) => label,
            None if head == ROOT => self.root_label(),
            None => "dep",
        }
    }

    /// The label that wins among those of a word's ballots that may vote, if any may.
    fn best_label(
        &self,
        ballots: &[Ballot<'a>],
        may_vote: impl Fn(&Ballot<'a>) -> bool,
    ) -> Option<&'a str> {
        let voting = || ballots.iter().filter(|ballot| may_vote(ballot));
        let label_weight = |own: &Ballot<'a>| {
            if self.labels == LabelVote::First {
                return own.weight;
            }
            let agreeing = voting().filter(|other| other.label == own.label);
            agreeing.map(|other| other.weight).sum()
        };
        first_max_by_key(voting(), label_weight).map(|ballot| ballot.label)
    }

    /// What the parsers call the root of this sentence, whichever word they took for it.
    fn root_label(&self) -> &'a str {
        let root = self.all.iter().find(|ballot| ballot.head == ROOT);
        root.map_or("root", |ballot| ballot.label)
    }
}

/// Like `max_by_key`, but the first of several equal items wins, and not the last.
fn first_max_by_key<'a, T>(
    items: impl DoubleEndedIterator<Item = &'a T>,
    key: impl Fn(&T) -> i64,
) -> Option<&'a T> {
    items.rev().max_by_key(|item| key(item))
}

/// Adds arcs of no weight, so that a tree with one root always exists.
///
/// Of arcs with the same weight the earlier wins. So a word that no voted arc can attach goes to a
/// likely root, or else to a neighbour.
fn add_fallback_arcs(arcs: &mut Vec<Arc>, words: usize) {
    let mut roots: Vec<Arc> = arcs
        .iter()
        .copied()
        .filter(|arc| arc.head == ROOT)
        .collect();
    roots.sort_by_key(|arc| (-arc.weight, arc.dependent));
    roots.dedup_by_key(|arc| arc.dependent);
    roots.truncate(MAX_FALLBACK_ROOTS);
    for dependent in 1..=words {
        let likely_roots = roots.iter().map(|root| root.dependent);
        let previous = dependent - 1;
        let next = words.min(dependent + 1);
        for head in likely_roots.chain([previous, next, ROOT]) {
            arcs.push(Arc {
                head,
                dependent,
                weight: 0,
            });
        }
    }
}
