//! The usual case of each word of a corpus.

use crate::corpus::Vocabulary;
use crate::key::has_capital;
use crate::table::endings::Case;
use crate::train::graph::{BOUNDARY, FIXED, Graph, RIGHT};

pub fn cases_of(vocabulary: &Vocabulary, graph: &Graph) -> Vec<Case> {
    let mut sentence_starts = vec![0; graph.unigrams.len()];
    for edge in graph.neighbours[RIGHT].row(BOUNDARY as usize) {
        sentence_starts[edge.node as usize] += u64::from(edge.count);
    }
    let case_of = |(index, word): (usize, &str)| {
        let tokens = vocabulary.counts[index];
        let capitals = match &vocabulary.capitals {
            Some(capitals) => capitals[index],
            None if has_capital(word) => tokens,
            None => 0,
        };
        usual_case(tokens, capitals, sentence_starts[FIXED + index])
    };
    vocabulary.words.iter().enumerate().map(case_of).collect()
}

/// A sentence's first word has a capital whatever it is, so only other capitals tell of a name.
fn usual_case(tokens: u64, capitals: u64, sentence_starts: u64) -> Case {
    let lower = tokens - capitals;
    let capitals_inside = capitals.saturating_sub(sentence_starts);
    if lower > 0 && lower >= capitals_inside {
        Case::Lower
    } else if capitals_inside >= sentence_starts {
        Case::Capital
    } else {
        Case::Initial
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_capital_counts_only_inside_a_sentence() {
        assert_eq!(usual_case(10, 9, 9), Case::Lower);
        assert_eq!(usual_case(10, 9, 1), Case::Capital);
        assert_eq!(usual_case(1, 1, 0), Case::Capital);
        assert_eq!(usual_case(1, 1, 1), Case::Initial);
        assert_eq!(usual_case(1, 0, 1), Case::Lower);
    }
}
