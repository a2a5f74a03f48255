//! Results in aligned columns.

const COLUMN_GAP: &str = "  ";
/// Stands for a measure that cannot be taken.
pub const NO_VALUE: &str = "-";

/// The cells of a line. It may have fewer than there are columns.
pub type Row = Vec<String>;

struct Column {
    width: usize,
    is_right_aligned: bool,
}

/// A heading, rows and a blank line, or nothing at all if there are no rows.
///
/// Columns of numbers are aligned to the right, except for the first, which holds names.
pub fn grid(heading: &[&str], rows: impl IntoIterator<Item = Row>) -> String {
    let rows: Vec<Row> = rows.into_iter().collect();
    if rows.is_empty() {
        return String::new();
    }
    let columns: Vec<Column> = heading
        .iter()
        .enumerate()
        .map(|(index, title)| Column::fitting(title, &rows, index))
        .collect();
    let mut text = line(heading, &columns);
    for row in &rows {
        text.push_str(&line(row, &columns));
    }
    text.push('\n');
    text
}

fn line(cells: &[impl AsRef<str>], columns: &[Column]) -> String {
    let padded: Vec<String> = cells
        .iter()
        .zip(columns)
        .map(|(cell, column)| column.pad(cell.as_ref()))
        .collect();
    format!("{}\n", padded.join(COLUMN_GAP).trim_end())
}

impl Column {
    fn fitting(title: &str, rows: &[Row], index: usize) -> Self {
        let mut column = Self {
            width: title.chars().count(),
            is_right_aligned: index > 0,
        };
        for cell in rows.iter().filter_map(|row| row.get(index)) {
            column.width = column.width.max(cell.chars().count());
            column.is_right_aligned &= cell.is_empty() || cell == NO_VALUE || is_number(cell);
        }
        column
    }

    fn pad(&self, cell: &str) -> String {
        let width = self.width;
        if self.is_right_aligned {
            format!("{cell:>width$}")
        } else {
            format!("{cell:<width$}")
        }
    }
}

fn is_number(cell: &str) -> bool {
    cell.trim_end_matches('%').parse::<f64>().is_ok()
}

/// A name, some counts, and then scores with two decimals.
pub fn row(name: &str, counts: &[u64], scores: &[f64]) -> Row {
    let mut cells = vec![name.to_owned()];
    cells.extend(counts.iter().map(u64::to_string));
    cells.extend(scores.iter().map(|score| format!("{score:.2}")));
    cells
}

pub fn percent(share: f64) -> String {
    format!("{:.2}%", 100.0 * share)
}
