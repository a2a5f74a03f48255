//! The built-in targets, one file a parser. `docs/recipes.md` says what each parser needs.
//!
//! They import from `wordkin` as another crate would, and a test compiles them as one.

mod berkeley;
mod malt;
mod mate;
mod udpipe;

pub use berkeley::Berkeley;
pub use malt::Malt;
pub use mate::Mate;
pub use udpipe::Udpipe;

use wordkin::transform::Registry;
use wordkin::{Column, Sentence};

/// The columns that CoNLL-X and CoNLL-2009 have.
const WITHOUT_DEPS_AND_MISC: &[Column] = Column::ALL.split_at(Column::Deps as usize).0;

pub(crate) fn register(registry: Registry) -> Registry {
    registry
        .with_target(Malt)
        .with_target(Mate)
        .with_target(Udpipe)
        .with_target(Berkeley)
}

/// Sets a column wherever `new_value` gives something else than the token has.
fn rewrite(
    sentence: &mut Sentence,
    column: Column,
    new_value: impl Fn(&Sentence, usize) -> Option<String>,
) {
    for token in sentence.tokens() {
        if let Some(new) = new_value(sentence, token)
            && sentence.get(token, column) != Some(&new)
        {
            sentence.set(token, column, &new);
        }
    }
}

/// Gives each token that has no XPOS its UPOS there.
fn fill_fine_tags(sentence: &mut Sentence) {
    rewrite(sentence, Column::Xpos, |sentence, token| {
        sentence.finest_tag(token).map(str::to_owned)
    });
}
