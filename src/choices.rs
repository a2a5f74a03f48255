use crate::format::Format;
use clap::builder::PossibleValue;

impl clap::ValueEnum for Format {
    fn value_variants<'a>() -> &'a [Self] {
        Self::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(
            PossibleValue::new(self.name())
                .aliases(self.aliases())
                .help(self.summary()),
        )
    }
}
