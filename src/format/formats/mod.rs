//! The formats, one file each.
//!
//! To add one, write a file with its [`Description`](super::description::Description) and its
//! constant, and list the constant in [`Format::ALL`]. `raw.rs` shows how a format can be rewritten
//! into a syntax that already has a reader.

mod brackets;
mod conll2009;
mod conllu;
mod conllup;
mod conllx;
mod export;
mod raw;
mod text;

use super::Format;

impl Format {
    /// Every format, in the order in which they are shown to users.
    pub const ALL: &[Self] = &[
        Self::CONLLU,
        Self::CONLLUP,
        Self::CONLLX,
        Self::CONLL2009,
        Self::BRACKETS,
        Self::EXPORT,
        Self::TEXT,
        Self::RAW,
    ];
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Error;
    use crate::format::detect::detect;
    use std::collections::HashSet;

    #[test]
    fn all_names_and_aliases_are_distinct_and_parse_back() {
        let mut seen = HashSet::new();
        for &format in Format::ALL {
            for &name in [format.name()].iter().chain(format.aliases()) {
                assert!(seen.insert(name), "{name} is used twice");
                assert_eq!(name.parse::<Format>().unwrap(), format);
            }
        }
    }

    #[test]
    fn every_extension_means_its_own_format() {
        for &format in Format::ALL {
            for extension in format.description.extensions {
                assert_eq!(detect(Some(extension), b"").unwrap(), format);
            }
        }
    }

    #[test]
    fn an_unknown_name_lists_the_known_ones() {
        let Err(Error::UnknownName { known, .. }) = "xml".parse::<Format>() else {
            panic!("`xml` should be unknown");
        };
        assert!(
            known
                .iter()
                .eq(Format::ALL.iter().map(|format| format.name()))
        );
    }
}
