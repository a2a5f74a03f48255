//! The measures that the page plots against the number of clusters.

use super::THRESHOLD;
use crate::eval::{Agreement, CountedText, Lexicon};
use crate::table::Granularity;
use crate::{Result, Table};
use rayon::prelude::*;
use serde::Serialize;

/// The longest prefix that is measured.
const MAX_BITS: usize = 16;
/// No word is too rare to count with its own cluster.
const MIN_COUNT: u64 = 1;

/// The measures at one granularity.
#[derive(Serialize)]
pub(super) struct Point {
    /// The length of the prefixes. A cut by merge order has none.
    bits: Option<usize>,
    clusters: usize,
    ami: f64,
    /// Whether the text is too small for so many clusters, so that chance inflates the AMI.
    is_inflated: bool,
    purity: Option<f64>,
    adjusted_mi: Option<f64>,
}

pub(super) fn points(
    table: &Table,
    text: &CountedText,
    tagged: Option<&Lexicon>,
) -> Result<Vec<Point>> {
    let clustered = text.clustered(table, MIN_COUNT);
    let point = |granularity: Granularity| {
        let cut = table.cut(granularity)?;
        // If the treebanks share no word with the table, the page just lacks these measures.
        let agreement = tagged.and_then(|lexicon| Agreement::of(&cut, lexicon, THRESHOLD).ok());
        let bits = match granularity {
            Granularity::Bits(bits) => Some(bits),
            _ => None,
        };
        let model = clustered.model(&cut);
        Ok(Point {
            bits,
            clusters: cut.labels().len(),
            ami: model.ami(),
            is_inflated: !model.has_reliable_ami(),
            purity: agreement.as_ref().map(|agreement| agreement.purity),
            adjusted_mi: agreement.as_ref().map(|agreement| agreement.adjusted_mi),
        })
    };
    granularities(table).into_par_iter().map(point).collect()
}

/// The cuts by merge order, the whole table, and then the cuts by prefix.
fn granularities(table: &Table) -> Vec<Granularity> {
    let mut granularities = Vec::new();
    if !table.merges().is_empty() {
        let sizes = plotted_sizes().take_while(|&size| size < table.cluster_count());
        granularities.extend(sizes.map(Granularity::Clusters));
    }
    granularities.push(Granularity::Full);
    if table.has_paths() {
        let longest = table.labels().map(str::len).max().unwrap_or(0);
        granularities.extend((1..=longest.min(MAX_BITS)).map(Granularity::Bits));
    }
    granularities
}

/// The numbers 2, 3, 4, 6, 8, 12 and so on, which lie about evenly on a logarithmic axis.
fn plotted_sizes() -> impl Iterator<Item = usize> {
    let powers_of_two = (1..u32::BITS).map(|exponent| 1 << exponent);
    powers_of_two.flat_map(|power| [power, power + power / 2])
}
