//! The `# global.columns` line, with which a CoNLL-U Plus file names its columns.

use crate::format::bytes::line_end;
use crate::sentence::{Column, Layout};
use crate::{Result, invalid};

/// Whether the first line that is not blank is a declaration.
pub fn declares_columns(head: &[u8]) -> bool {
    declared_names(first_line(head)).is_some()
}

/// The layout that the first line declares.
pub fn declared_layout(head: &[u8]) -> Result<Layout> {
    let Some(names) = declared_names(first_line(head)) else {
        return Err(invalid!(
            "CoNLL-U Plus must begin with a line such as `# global.columns = ID FORM LEMMA`; add it"
        ));
    };
    let names = names.split(u8::is_ascii_whitespace);
    let mut layout = Layout::default();
    for name in names.filter(|name| !name.is_empty()) {
        let place = layout.width;
        if name == b"ID" {
            layout.id = Some(place);
        } else if let Some(column) = column_named(name) {
            layout.places[column as usize] = Some(place);
        }
        layout.width = place
            .checked_add(1)
            .ok_or_else(|| invalid!("there are over 255 columns"))?;
    }
    if !layout.has(Column::Form) {
        return Err(invalid!("`# global.columns` must name FORM"));
    }
    Ok(layout)
}

/// A declaration that gives this layout.
pub fn line_for(layout: &Layout) -> String {
    let mut names = vec!["OTHER"; layout.width.into()];
    for column in Column::ALL {
        if let Some(place) = layout.place(column) {
            names[place] = column.name();
        }
    }
    if let Some(place) = layout.id {
        names[usize::from(place)] = "ID";
    }
    format!("# global.columns = {}", names.join(" "))
}

/// Fails if a comment declares other columns than `layout`, as happens when files are joined.
pub fn check_comment(comment: &[u8], layout: &Layout) -> Result<()> {
    if declared_names(comment).is_some() && declared_layout(comment)? != *layout {
        return Err(invalid!(
            "`# global.columns` differs from the columns so far; keep such files apart"
        ));
    }
    Ok(())
}

/// What follows the `=`, if this line is a declaration.
fn declared_names(line: &[u8]) -> Option<&[u8]> {
    line.strip_prefix(b"#")?
        .trim_ascii_start()
        .strip_prefix(b"global.columns")?
        .trim_ascii_start()
        .strip_prefix(b"=")
}

fn first_line(head: &[u8]) -> &[u8] {
    let head = head.trim_ascii_start();
    &head[..line_end(head, 0)]
}

fn column_named(name: &[u8]) -> Option<Column> {
    let mut columns = Column::ALL.into_iter();
    columns.find(|column| column.name().as_bytes() == name)
}
