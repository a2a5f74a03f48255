//! The results of `wordkin eval clusters` as text.

use super::clusters::Measured;
use super::grid::{NO_VALUE, Row, grid, percent, row};
use crate::eval::{ClusterProfile, ClusterScores, Correlations, GroupAgreement};

pub(super) fn to_text(tables: &[Measured], correlations: Option<Correlations>) -> String {
    let mut text = match tables {
        [only] => line_per_measure(only),
        _ => line_per_table(tables),
    };
    text += &cautions(tables);
    text += &frequency_grid(tables);
    if let Some(correlations) = correlations {
        text += &correlation_grid(&correlations);
    }
    for measured in tables {
        let clusters = &measured.scores.per_cluster;
        if tables.len() > 1 && !clusters.is_empty() {
            text += &format!("{}\n", name_of(measured));
        }
        text += &cluster_grid(clusters);
    }
    text
}

fn name_of(measured: &Measured) -> String {
    match &measured.cut {
        Some(cut) => format!("{} {cut}", measured.table),
        None => measured.table.clone(),
    }
}

fn cautions(tables: &[Measured]) -> String {
    let mut text = String::new();
    let mut held_out = tables.iter().filter_map(|table| table.scores.held_out);
    if held_out.any(|fit| fit.ami.is_none()) {
        text += "The held-out text is too small for an AMI of so many clusters, which chance would \
                 inflate. Go by the perplexity.\n\n";
    }
    let keys_differ = tables.iter().any(|table| table.key != tables[0].key);
    if keys_differ && tables[0].scores.fit.is_some() {
        text +=
            "The tables have different keys. Compare AMI and perplexity only under one key.\n\n";
    }
    text
}

fn line_per_measure(measured: &Measured) -> String {
    let rows = measures(&measured.scores)
        .into_iter()
        .map(|(name, value)| vec![name.to_owned(), value]);
    grid(&["measure", &name_of(measured)], rows)
}

fn line_per_table(tables: &[Measured]) -> String {
    let mut heading = vec!["table"];
    // All tables were measured on the same inputs, and so have the same measures.
    if let Some(first) = tables.first() {
        heading.extend(measures(&first.scores).into_iter().map(|(name, _)| name));
    }
    let rows = tables.iter().map(|measured| {
        let mut cells = vec![name_of(measured)];
        for (_, value) in measures(&measured.scores) {
            cells.push(value);
        }
        cells
    });
    grid(&heading, rows)
}

/// The name and the value of each measure that was taken.
fn measures(scores: &ClusterScores) -> Vec<(&'static str, String)> {
    let mut measures = vec![("clusters", scores.clusters.to_string())];
    if let Some(fit) = &scores.fit {
        measures.extend([
            ("AMI, bits", five_decimals(fit.ami)),
            ("perplexity", format!("{:.2}", fit.perplexity)),
        ]);
    }
    if let Some(fit) = &scores.held_out {
        measures.extend([
            ("held-out AMI", optional(fit.ami, five_decimals)),
            ("held-out perplexity", format!("{:.2}", fit.perplexity)),
            ("unseen", percent(fit.unseen)),
        ]);
    }
    if let Some(agreement) = &scores.agreement {
        measures.extend([
            ("types", agreement.types.to_string()),
            ("tokens covered", percent(agreement.token_coverage)),
            ("purity", percent(agreement.purity)),
            ("baseline", percent(agreement.purity_baseline)),
            ("adjusted MI", four_decimals(agreement.adjusted_mi)),
            ("V-measure", four_decimals(agreement.v_measure)),
            ("many-to-one", percent(agreement.many_to_one)),
            ("token V-measure", four_decimals(agreement.token_v_measure)),
            ("several tags", percent(agreement.polysemous)),
            ("strict purity", percent(agreement.strict_purity)),
            ("its upper bound", percent(agreement.strict_upper_bound)),
        ]);
    }
    measures
}

fn frequency_grid(tables: &[Measured]) -> String {
    let mut rows = Vec::new();
    for measured in tables {
        let Some(groups) = &measured.scores.by_frequency else {
            continue;
        };
        let named = [
            ("common", &groups.common),
            ("rare", &groups.rare),
            ("unseen", &groups.unseen),
            ("all", &groups.all),
        ];
        rows.extend(named.map(|(words, group)| group_row(name_of(measured), words, group)));
    }
    let heading = [
        "table",
        "words",
        "types",
        "tokens",
        "purity",
        "many-to-one",
        "adjusted MI",
        "V-measure",
    ];
    grid(&heading, rows)
}

fn group_row(table: String, words: &str, group: &GroupAgreement) -> Row {
    vec![
        table,
        words.to_owned(),
        group.types.to_string(),
        group.tokens.to_string(),
        optional(group.purity, percent),
        optional(group.many_to_one, percent),
        optional(group.adjusted_mi, four_decimals),
        optional(group.v_measure, four_decimals),
    ]
}

fn correlation_grid(correlations: &Correlations) -> String {
    let named = [
        ("adjusted_mi", correlations.adjusted_mi),
        ("many_to_one", correlations.many_to_one),
        ("purity", correlations.purity),
        ("v_measure", correlations.v_measure),
    ];
    let rows = named.map(|(name, correlation)| {
        vec![
            name.to_owned(),
            four_decimals(correlation.pearson),
            four_decimals(correlation.spearman),
        ]
    });
    grid(&["correlation with AMI", "Pearson", "Spearman"], rows)
}

fn cluster_grid(clusters: &[ClusterProfile]) -> String {
    let heading = [
        "cluster",
        "types",
        "rare",
        "majority tag",
        "share",
        "top words",
    ];
    grid(&heading, clusters.iter().map(cluster_row))
}

fn cluster_row(profile: &ClusterProfile) -> Row {
    let mut cells = row(&profile.cluster, &[profile.types], &[]);
    cells.push(profile.rare.map(percent).unwrap_or_default());
    match profile.tags.first() {
        Some(majority) => cells.extend([majority.tag.clone(), percent(majority.share)]),
        None => cells.extend([String::new(), String::new()]),
    }
    cells.push(profile.top_words.join(" "));
    cells
}

fn four_decimals(value: f64) -> String {
    format!("{value:.4}")
}

fn five_decimals(value: f64) -> String {
    format!("{value:.5}")
}

fn optional(value: Option<f64>, format: fn(f64) -> String) -> String {
    value.map_or(NO_VALUE.to_owned(), format)
}
