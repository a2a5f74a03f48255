//! A value that is prepared once and set on many tokens.

use super::copy::{PADDING, push_from};
use super::escape;

/// A value for [`Sentence::set_values`](super::Sentence::set_values), made with `Value::from`.
///
/// It is checked for signs that need escaping only once, however many tokens get it.
#[derive(Clone, Debug)]
pub struct Value {
    /// The text, and then [`PADDING`].
    padded: String,
    /// Whether the text can stand in any cell of any format as it is.
    pub(super) is_plain: bool,
}

impl Value {
    /// The value as text.
    #[inline]
    pub fn as_str(&self) -> &str {
        &self.padded[..self.padded.len() - PADDING.len()]
    }

    /// Appends the text, unescaped.
    #[inline(always)]
    pub(super) fn push_to(&self, out: &mut String) {
        push_from(out, &self.padded, 0..self.padded.len() - PADDING.len());
    }
}

impl serde::Serialize for Value {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl<S: AsRef<str>> From<S> for Value {
    fn from(text: S) -> Self {
        let text = text.as_ref();
        let is_plain = !text.is_empty() && !text.starts_with('#') && escape::is_plain(text);
        Self {
            padded: [text, PADDING].concat(),
            is_plain,
        }
    }
}
