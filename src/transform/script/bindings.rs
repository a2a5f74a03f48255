//! What a script can do with the sentence. A token is its index, so `(token + 1).form` is the next word.

use super::Program;
use crate::error::listing;
use crate::limits::MAX_SENTENCE_BYTES;
use crate::sentence::escape::unescape_label;
use crate::transform::Context;
use crate::{Column, Features, Sentence};
use rhai::{Engine, EvalAltResult, INT, ImmutableString};
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::mem::swap;
use std::sync::Arc;

type Outcome<T> = Result<T, Box<EvalAltResult>>;

/// Rhai's functions cannot borrow, so the sentence is moved here while a script runs.
#[derive(Default)]
struct Loan {
    program: Option<Arc<Program>>,
    sentence: Sentence,
    context: Context,
    features: Features,
}

thread_local! {
    static LOAN: RefCell<Loan> = RefCell::default();
}

pub fn lend<T>(
    program: &Arc<Program>,
    sentence: &mut Sentence,
    context: &mut Context,
    run: impl FnOnce() -> T,
) -> T {
    let mut exchange = |program| {
        LOAN.with_borrow_mut(|loan| {
            loan.program = program;
            swap(&mut loan.sentence, sentence);
            swap(&mut loan.context, context);
        });
    };
    exchange(Some(program.clone()));
    let result = run();
    exchange(None);
    result
}

pub fn register(engine: &mut Engine) {
    for column in Column::ALL {
        let get =
            move |token: &mut INT| read(*token, |sentence, token| sentence.get(token, column));
        let set = move |token: &mut INT, value: &str| {
            write(*token, |loan, token| {
                loan.sentence.set(token, column, value)
            })
        };
        let name = column.name().to_lowercase();
        engine
            .register_get(&name, get)
            .register_fn(format!("set_{name}"), set)
            .register_fn(format!("set_{name}"), move |token: &mut INT, value: INT| {
                set(token, &value.to_string())
            });
    }
    engine
        .register_get("cluster", |token: &mut INT| cluster(*token, None))
        .register_fn("cluster", |token: INT, table: &str| {
            cluster(token, Some(table))
        })
        .register_fn("feature", |token: INT, name: &str| {
            let value = read(token, |sentence, token| {
                [Column::Feats, Column::Misc]
                    .into_iter()
                    .find_map(|column| sentence.feature(token, column, name))
            });
            if value.contains('%') {
                unescape_label(&value).into()
            } else {
                value
            }
        })
        .register_fn("set_feature", set_feature)
        .register_fn("set_feature", |token: INT, name: &str, value: INT| {
            set_feature(token, name, &value.to_string())
        });
}

/// A blank value, and any value of a token outside the sentence, is the empty string.
fn read(token: INT, value: impl FnOnce(&Sentence, usize) -> Option<&str>) -> ImmutableString {
    LOAN.with_borrow(|loan| {
        loan.index(token)
            .and_then(|token| value(&loan.sentence, token))
            .unwrap_or_default()
            .into()
    })
}

fn write(token: INT, edit: impl FnOnce(&mut Loan, usize)) -> Outcome<()> {
    LOAN.with_borrow_mut(|loan| {
        let length = loan.sentence.len();
        let token = loan
            .index(token)
            .ok_or_else(|| format!("there is no token {token} among {length}"))?;
        if loan.sentence.edit_size() > 4 * MAX_SENTENCE_BYTES {
            return Err("the script has written over 64 MiB to one sentence".into());
        }
        edit(loan, token);
        Ok(())
    })
}

fn set_feature(token: INT, name: &str, value: &str) -> Outcome<()> {
    if name.is_empty() {
        return Err("a feature needs a name".into());
    }
    write(token, |loan, token| {
        loan.features.clear();
        loan.features.insert(name, Some(value));
        let column = loan
            .program
            .as_ref()
            .map_or(Column::Feats, |program| program.column);
        loan.sentence.set_features(token, column, &loan.features);
    })
}

fn cluster(token: INT, table: Option<&str>) -> Outcome<ImmutableString> {
    LOAN.with_borrow_mut(|loan| {
        let token = loan.index(token);
        let lookups = loan
            .program
            .as_ref()
            .map_or(&[][..], |program| &program.lookups);
        let Some(lookup) = lookups
            .iter()
            .find(|lookup| table.is_none_or(|name| lookup.name() == name))
        else {
            let known = listing(
                lookups
                    .iter()
                    .map(|lookup| lookup.name())
                    .collect::<BTreeSet<_>>(),
            );
            return Err(
                format!("no such table; give the step table=. Its tables are: {known}").into(),
            );
        };
        let clusters = loan
            .context
            .clusters(lookup, &loan.sentence)
            .map_err(|error| error.to_string())?;
        Ok(token
            .and_then(|token| clusters[token])
            .map_or("", |cluster| lookup.table().label(cluster))
            .into())
    })
}

impl Loan {
    fn index(&self, token: INT) -> Option<usize> {
        usize::try_from(token)
            .ok()
            .filter(|&token| token < self.sentence.len())
    }
}
