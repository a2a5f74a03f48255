//! The label of a node in a constituency tree.

/// Whether this byte separates a label's category from a function, or one function from the next.
#[inline]
pub(crate) fn is_separator(byte: u8) -> bool {
    matches!(byte, b'-' | b'=' | b'#')
}

/// Whether a root's label only wraps the tree.
pub(crate) fn is_wrapper(label: &str) -> bool {
    matches!(label, "" | "ROOT" | "VROOT" | "TOP")
}

/// A node's label, as its category and its grammatical function.
///
/// ```
/// let label = wordkin::Label::split("NP-SBJ-1");
/// assert_eq!(label.category, "NP");
/// assert_eq!(label.function, "-SBJ-1");
/// assert!(label.functions().eq(["SBJ"]));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Label<'a> {
    /// The phrase's category or the word's tag, such as `NP`.
    pub category: &'a str,
    /// In brackets, the rest of the label with its separator, such as `-SBJ-1`. In NEGRA export,
    /// the edge label. It is empty if there is none.
    pub function: &'a str,
}

impl<'a> Label<'a> {
    /// Splits at the first `-`, `=` or `#`. A label such as `-LRB-` is all category.
    #[inline]
    pub fn split(label: &'a str) -> Self {
        let bytes = label.as_bytes();
        // The first byte always belongs to the category, since `#` is also a tag.
        let mut end = next_separator(bytes, bytes.len().min(1));
        if bytes.get(end) == Some(&b'-') {
            let rest = &bytes[end..];
            if bytes.starts_with(b"-") {
                // This hyphen closes a name such as `-NONE-`.
                end = next_separator(bytes, end + 1);
            } else if rest.starts_with(b"-LRB-") || rest.starts_with(b"-RRB-") {
                // This hyphen opens an escaped parenthesis, as in the tag `$-LRB-`.
                end = next_separator(bytes, end + "-LRB-".len());
            }
        }
        let (category, function) = label.split_at(end);
        Self { category, function }
    }

    /// The grammatical functions, without separators and without the numbers that link traces.
    pub fn functions(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let function = self.function;
        let mut end = 0;
        let parts = std::iter::from_fn(move || {
            let bytes = function.as_bytes();
            let start = end + bytes[end..].iter().position(|&byte| !is_separator(byte))?;
            end = next_separator(bytes, start);
            Some(&function[start..end])
        });
        parts.filter(|part| !part.bytes().all(|byte| byte.is_ascii_digit()))
    }
}

/// The first separator at or behind `position`, or else the end.
#[inline(always)]
fn next_separator(label: &[u8], mut position: usize) -> usize {
    while position < label.len() && !is_separator(label[position]) {
        position += 1;
    }
    position
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_split_where_treebanks_mean_them_to() {
        for (label, category) in [
            ("NP-SBJ-1", "NP"),
            ("NP=2", "NP"),
            ("NN#NK", "NN"),
            ("#", "#"),
            ("-LRB-", "-LRB-"),
            ("-PUNCT--NK", "-PUNCT-"),
            ("$-LRB--X", "$-LRB-"),
            ("$(", "$("),
            ("É-X", "É"),
            ("", ""),
        ] {
            assert_eq!(Label::split(label).category, category);
        }
        let label = Label::split("NP-SBJ-TMP=2-1");
        assert!(label.functions().eq(["SBJ", "TMP"]));
    }
}
