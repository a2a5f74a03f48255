//! The options that a recipe in `wordkin.toml` shares with the command line.
//!
//! Both are parsed into these structs, so they cannot drift apart. Each struct only hands its
//! values on to the library's own types.

mod embedding;
mod input;
mod key;

pub(crate) use embedding::EmbedOptions;
pub(crate) use input::{CorpusOptions, ReadOptions};
pub(crate) use key::KeyOptions;

use crate::{Error, Result};
use clap::builder::{PossibleValue, PossibleValuesParser, RangedU64ValueParser, TypedValueParser};
use std::fmt::Display;
use strum::{EnumMessage, VariantArray};

/// Parses one of an enum's names. Its variants' doc comments are their help.
pub(crate) fn choice<T>() -> impl TypedValueParser<Value = T>
where
    T: VariantArray + EnumMessage + Display + Copy + Send + Sync,
{
    let describe = |variant: &T| {
        let name = variant.to_string();
        let aliases = variant
            .get_serializations()
            .iter()
            .filter(|alias| **alias != name);
        let lines: Vec<&str> = variant
            .get_documentation()
            .unwrap_or_default()
            .lines()
            .collect();
        PossibleValue::new(&name)
            .aliases(aliases)
            .help(lines.join(" "))
    };
    one_of(T::VARIANTS, describe)
}

/// Parses the name of one of these values.
fn one_of<T: Copy + Send + Sync>(
    values: &'static [T],
    describe: fn(&T) -> PossibleValue,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(values.iter().map(describe)).map(move |name| {
        let found = values
            .iter()
            .find(|value| describe(value).matches(&name, false));
        *found.expect("clap has checked the name")
    })
}

/// Parses a number from 1 to `most`.
fn up_to(most: usize) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=most as u64)
}

pub(super) fn positive() -> RangedU64ValueParser<usize> {
    up_to(u32::MAX as usize)
}

pub(crate) fn fraction(text: &str) -> Result<f64> {
    match text.parse() {
        Ok(share @ 0.0..=1.0) => Ok(share),
        _ => Err(Error::options("expected a number from 0 to 1")),
    }
}
