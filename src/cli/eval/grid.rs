//! Results in aligned columns.

/// A heading and rows. Columns that begin with a number are aligned to the right.
pub fn grid(heading: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let rows: Vec<Vec<String>> = [heading.iter().map(ToString::to_string).collect()]
        .into_iter()
        .chain(rows)
        .collect();
    let cells = |column: usize| rows.iter().filter_map(move |row| row.get(column));
    let widths: Vec<usize> = (0..heading.len())
        .map(|column| {
            cells(column)
                .map(|cell| cell.chars().count())
                .max()
                .unwrap_or(0)
        })
        .collect();
    let is_numeric = |column: usize| {
        column > 0
            && cells(column)
                .skip(1)
                .all(|cell| cell.is_empty() || cell.trim_end_matches('%').parse::<f64>().is_ok())
    };
    let to_right: Vec<bool> = (0..heading.len()).map(is_numeric).collect();
    let line = |row: &Vec<String>| {
        let padded = row
            .iter()
            .zip(&widths)
            .zip(&to_right)
            .map(|((cell, &width), &right)| {
                if right {
                    format!("{cell:>width$}")
                } else {
                    format!("{cell:<width$}")
                }
            });
        padded.collect::<Vec<_>>().join("  ").trim_end().to_owned() + "\n"
    };
    if rows.len() > 1 {
        rows.iter().map(line).collect::<String>() + "\n"
    } else {
        String::new()
    }
}

/// A name, some counts, and then scores with two decimals.
pub fn row(name: impl ToString, counts: &[u64], scores: &[f64]) -> Vec<String> {
    let numbers = counts
        .iter()
        .map(u64::to_string)
        .chain(scores.iter().map(|score| format!("{score:.2}")));
    [name.to_string()].into_iter().chain(numbers).collect()
}

pub fn percent(share: f64) -> String {
    format!("{:.2}%", 100.0 * share)
}
