//! Compares one system's dependency parses with the gold ones, a sentence at a time.

use super::{ArcCounts, Convention, DependencyScores};
use crate::eval::by_name::ByName;
use crate::eval::{Matches, Ratio};
use crate::format::Reader;
use crate::sentence::Origin;
use crate::{Result, invalid};

pub(super) struct Scorer {
    convention: Convention,
    scores: DependencyScores,
    by_tag: ByName<ArcCounts>,
    by_relation: ByName<Matches>,
}

impl Scorer {
    pub fn new(convention: Convention) -> Self {
        Self {
            convention,
            scores: DependencyScores::default(),
            by_tag: ByName::default(),
            by_relation: ByName::default(),
        }
    }

    /// Scores the files' current sentences. `is_known` is empty if known words are not told apart.
    pub fn add(&mut self, gold: &Reader, parsed: &Reader, is_known: &[bool]) -> Result<()> {
        if parsed.current().is_empty() {
            return Err(invalid!("this is not a dependency parse").at(parsed.place()));
        }
        let sentence = gold.current();
        let mut of_sentence = ArcCounts::default();
        for token in sentence.tokens() {
            if !self.convention.scores_token(sentence, token) {
                continue;
            }
            let counts = self.compare_arcs(gold, parsed, token)?;
            of_sentence += counts;
            let tag = sentence.coarse_tag(token);
            *self.by_tag.entry(tag, sentence.block()) += counts;
            match is_known.get(token) {
                Some(true) => self.scores.by_knowledge.known += counts,
                Some(false) => self.scores.by_knowledge.unknown += counts,
                None => {}
            }
        }
        self.add_sentence(of_sentence);
        Ok(())
    }

    pub fn finish(self) -> DependencyScores {
        DependencyScores {
            by_tag: self.by_tag.into_map(),
            by_relation: self.by_relation.into_map(),
            ..self.scores
        }
    }

    /// Compares a token's two arcs, and counts them under their relations.
    #[inline]
    fn compare_arcs(&mut self, gold: &Reader, parsed: &Reader, token: usize) -> Result<ArcCounts> {
        let (gold_head, gold_label) = gold
            .current()
            .arc(token, Origin::Gold)
            .map_err(|error| error.at(gold.place()))?;
        let (found_head, found_label) = parsed
            .current()
            .arc(token, Origin::Parser)
            .map_err(|error| error.at(parsed.place()))?;
        let gold_label = self.convention.scored_part(gold_label);
        let found_label = self.convention.scored_part(found_label);
        let is_label_right = gold_label == found_label;
        let counts = ArcCounts::of_token(gold_head == found_head, is_label_right);

        let gold_relation = self.by_relation.entry(gold_label, gold.current().block());
        gold_relation.gold += 1;
        gold_relation.correct += counts.right_arcs;
        let found_relation = if is_label_right {
            gold_relation
        } else {
            self.by_relation
                .entry(found_label, parsed.current().block())
        };
        found_relation.found += 1;
        Ok(counts)
    }

    fn add_sentence(&mut self, counts: ArcCounts) {
        let ratio = |right: u64| Ratio {
            numerator: right as u32,
            denominator: counts.tokens as u32,
        };
        self.scores.overall += counts;
        self.scores.las_by_sentence.push(ratio(counts.right_arcs));
        self.scores.uas_by_sentence.push(ratio(counts.right_heads));
    }
}
