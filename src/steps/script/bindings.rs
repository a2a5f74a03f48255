//! What a script can do with the sentence.
//!
//! A token is its index, so `(token + 1).form` is the next word.

use super::Program;
use rhai::{Dynamic, Engine, EvalAltResult, INT, ImmutableString, Position};
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::mem::swap;
use std::sync::Arc;
use wordkin::error::listing;
use wordkin::escape::unescape_label;
use wordkin::table::Match;
use wordkin::transform::{Context, Lookup};
use wordkin::{Column, Features, Sentence};

const MAX_EDIT_BYTES: usize = 64 << 20;

type Outcome<T> = Result<T, Box<EvalAltResult>>;

/// Rhai's functions cannot borrow, so the sentence is moved here while a script runs.
#[derive(Default)]
struct Current {
    program: Option<Arc<Program>>,
    sentence: Sentence,
    context: Context,
    features: Features,
}

thread_local! {
    static CURRENT: RefCell<Current> = RefCell::default();
}

/// Lets the script's functions reach a sentence for as long as `run` takes.
pub fn with_sentence<T>(
    program: &Arc<Program>,
    sentence: &mut Sentence,
    context: &mut Context,
    run: impl FnOnce() -> T,
) -> T {
    let mut exchange = |program| {
        CURRENT.with_borrow_mut(|current| {
            current.program = program;
            swap(&mut current.sentence, sentence);
            swap(&mut current.context, context);
        });
    };
    exchange(Some(program.clone()));
    let result = run();
    exchange(None);
    result
}

pub fn register(engine: &mut Engine) {
    for column in Column::ALL {
        let name = column.name().to_lowercase();
        let setter = format!("set_{name}");
        engine.register_get(&name, move |token: &mut INT| get(*token, column));
        engine.register_fn(&setter, move |token: &mut INT, value: &str| {
            set(*token, column, value)
        });
        engine.register_fn(&setter, move |token: &mut INT, value: INT| {
            set(*token, column, &value.to_string())
        });
    }
    engine.register_get("cluster", |token: &mut INT| cluster(*token, None));
    engine.register_fn("cluster", |token: INT, table: &str| {
        cluster(token, Some(table))
    });
    engine.register_get("is_guessed", |token: &mut INT| is_guessed(*token, None));
    engine.register_fn("is_guessed", |token: INT, table: &str| {
        is_guessed(token, Some(table))
    });
    engine.register_fn("feature", feature);
    engine.register_fn("set_feature", set_feature);
    engine.register_fn("set_feature", |token: INT, name: &str, value: INT| {
        set_feature(token, name, &value.to_string())
    });
}

fn get(token: INT, column: Column) -> ImmutableString {
    read(token, |sentence, token| sentence.get(token, column))
}

fn set(token: INT, column: Column, value: &str) -> Outcome<()> {
    write(token, |current, token| {
        current.sentence.set(token, column, value)
    })
}

fn feature(token: INT, name: &str) -> ImmutableString {
    let value = read(token, |sentence, token| {
        let in_feats = sentence.feature(token, Column::Feats, name);
        in_feats.or_else(|| sentence.feature(token, Column::Misc, name))
    });
    if value.contains('%') {
        unescape_label(&value).into()
    } else {
        value
    }
}

fn set_feature(token: INT, name: &str, value: &str) -> Outcome<()> {
    if name.is_empty() {
        return Err("a feature needs a name".into());
    }
    write(token, |current, token| {
        let Current {
            program,
            sentence,
            features,
            ..
        } = current;
        features.clear();
        features.insert(name, Some(value));
        let column = program
            .as_ref()
            .map_or(Column::Feats, |program| program.column);
        sentence.set_features(token, column, features);
    })
}

fn cluster(token: INT, table: Option<&str>) -> Outcome<ImmutableString> {
    look_up(token, table, |label, _| label.into())
}

fn is_guessed(token: INT, table: Option<&str>) -> Outcome<bool> {
    look_up(token, table, |_, is_guessed| is_guessed)
}

/// Answers from a token's label and whether that is a guess. With no label, it gives the default.
fn look_up<T: Default>(
    token: INT,
    table: Option<&str>,
    answer: impl FnOnce(&str, bool) -> T,
) -> Outcome<T> {
    CURRENT.with_borrow_mut(|current| {
        let token = current.index(token);
        let Some(program) = &current.program else {
            return Ok(T::default());
        };
        let lookup = choose(&program.lookups, table)?;
        let found = current.context.resolutions(lookup, &current.sentence);
        // The message is thrown whole, so that the front end can still word its options.
        let found = found.map_err(|error| {
            EvalAltResult::ErrorRuntime(Dynamic::from(error.message()), Position::NONE)
        })?;
        let is_guessed = token.and_then(|token| found.how(token)) == Some(Match::Guess);
        Ok(match token.and_then(|token| found.clusters()[token]) {
            Some(cluster) if program.sees_guesses || !is_guessed => {
                answer(lookup.table().label(cluster), is_guessed)
            }
            _ => T::default(),
        })
    })
}

/// The table with this name, or without a name the first.
fn choose<'a>(lookups: &'a [Lookup], name: Option<&str>) -> Outcome<&'a Lookup> {
    let is_wanted = |lookup: &&Lookup| name.is_none_or(|name| lookup.name() == name);
    lookups.iter().find(is_wanted).ok_or_else(|| {
        let names: BTreeSet<&str> = lookups.iter().map(Lookup::name).collect();
        let names = listing(names);
        format!("no such table; give the step table=. Its tables are: {names}").into()
    })
}

/// A blank value, and any value of a token outside the sentence, is the empty string.
fn read(token: INT, value: impl FnOnce(&Sentence, usize) -> Option<&str>) -> ImmutableString {
    CURRENT.with_borrow(|current| {
        let token = current.index(token);
        let value = token.and_then(|token| value(&current.sentence, token));
        value.unwrap_or_default().into()
    })
}

fn write(token: INT, edit: impl FnOnce(&mut Current, usize)) -> Outcome<()> {
    CURRENT.with_borrow_mut(|current| {
        let Some(index) = current.index(token) else {
            let length = current.sentence.len();
            return Err(format!("there is no token {token} among {length}").into());
        };
        if current.sentence.edit_size() > MAX_EDIT_BYTES {
            return Err("the script has written over 64 MiB to one sentence".into());
        }
        edit(current, index);
        Ok(())
    })
}

impl Current {
    fn index(&self, token: INT) -> Option<usize> {
        let index = usize::try_from(token).ok()?;
        (index < self.sentence.len()).then_some(index)
    }
}
