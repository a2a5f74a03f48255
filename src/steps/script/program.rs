//! A script's text, with what it declares and how its errors are worded.

use rhai::{AST, Engine, EvalAltResult, Position};
use std::collections::BTreeSet;
use wordkin::error::Message;
use wordkin::transform::{Lookup, Setup};
use wordkin::{Column, Error, Place, Result, invalid};

pub struct Program {
    pub code: String,
    pub place: Place,
    pub lookups: Vec<Lookup>,
    /// If this is not set, the script sees no guesses, even from the tables of earlier steps.
    pub sees_guesses: bool,
    /// Where `set_feature` writes.
    pub column: Column,
}

impl Program {
    /// A script may write a column only if its text names that column's setter.
    pub fn declare(&self, setup: &mut Setup<'_>) {
        for column in Column::ALL {
            let setter = format!("set_{}", column.name().to_lowercase());
            if self.code.contains(&setter) {
                setup.may_write(column);
            }
        }
        let sets_features = self.code.contains("set_feature");
        if sets_features {
            setup.may_write(self.column);
        }

        // A table's name matters only where the script asks for it by that name.
        let mention = |lookup: &Lookup| self.code.trim().find(&format!("\"{}\"", lookup.name()));
        let tables: BTreeSet<_> = self
            .lookups
            .iter()
            .map(|lookup| (mention(lookup), lookup.version()))
            .collect();
        let guesses = |lookup: &Lookup| lookup.resolver().guesses();
        let hides_guesses = !self.sees_guesses && self.lookups.iter().any(guesses);
        let column = sets_features.then(|| self.column.name());
        setup.decided_by((column, tables, hides_guesses));
    }

    pub fn compile(&self, engine: &Engine) -> Result<AST> {
        engine
            .compile(&self.code)
            .map_err(|error| self.locate(invalid!("{}", error.err_type()), error.position()))
    }

    pub fn explain(&self, error: EvalAltResult) -> Error {
        let (error, position) = innermost(error);
        let cause = match error {
            EvalAltResult::ErrorTerminated(..) | EvalAltResult::ErrorStackOverflow(..) => {
                Error::limit(
                    "the script does not finish this sentence",
                    "look for an endless loop",
                )
            }
            EvalAltResult::ErrorDataTooLarge(..) => {
                Error::limit(error.to_string(), "keep less in one value")
            }
            EvalAltResult::ErrorRuntime(thrown, _) => match thrown.try_cast_result::<Message>() {
                Ok(message) => Error::Invalid(message),
                Err(thrown) => invalid!("{thrown}"),
            },
            _ => invalid!("{error}"),
        };
        self.locate(cause, position)
    }

    fn locate(&self, error: Error, position: Position) -> Error {
        error.at(Place {
            line: position.line().map(|line| line as u64),
            ..self.place.clone()
        })
    }
}

/// The error inside any calls of functions, and the innermost position that is known.
fn innermost(mut error: EvalAltResult) -> (EvalAltResult, Position) {
    let mut position = Position::NONE;
    loop {
        let own = error.take_position();
        if !own.is_none() {
            position = own;
        }
        match error {
            EvalAltResult::ErrorInFunctionCall(_, _, inner, _) => error = *inner,
            _ => return (error, position),
        }
    }
}
