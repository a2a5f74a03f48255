//! A Rhai engine that cannot reach outside the sentence, run for ever or fill the memory.

use rhai::{Dynamic, Engine, EvalAltResult};
use std::cell::Cell;
use std::time::{Duration, Instant};

const OPERATIONS_PER_SENTENCE: u64 = 5_000_000;
const OPERATIONS_PER_TOKEN: u64 = 10_000;
/// A backstop for loops of few but slow operations.
const TIME_PER_SENTENCE: Duration = Duration::from_secs(5);
/// `replace` can square this before the engine checks its result.
const MAX_STRING_BYTES: usize = 16 << 10;
const MAX_ITEMS: usize = 10_000;

thread_local! {
    static BUDGET: Cell<(u64, Option<Instant>)> = const { Cell::new((0, None)) };
}

pub fn start_budget(tokens: usize) {
    BUDGET.set((
        OPERATIONS_PER_SENTENCE + OPERATIONS_PER_TOKEN * tokens as u64,
        None,
    ));
}

/// The crate is built without Rhai's modules, so `import` does not exist.
pub fn new() -> Engine {
    let mut engine = Engine::new();
    engine
        .set_max_string_size(MAX_STRING_BYTES)
        .set_max_array_size(MAX_ITEMS)
        .set_max_map_size(MAX_ITEMS)
        .set_max_variables(256)
        .set_max_call_levels(32)
        .set_max_expr_depths(64, 64)
        .set_max_strings_interned(0)
        .disable_symbol("eval")
        // Standard output carries the data, and the daemon's log must not get users' text.
        .on_print(|_| ())
        .on_debug(|_, _, _| ())
        .on_progress(|operations| is_spent(operations).then_some(Dynamic::UNIT));
    let refuse = || Err::<(), Box<EvalAltResult>>("scripts cannot sleep".into());
    engine
        .register_fn("sleep", move |_: rhai::INT| refuse())
        .register_fn("sleep", move |_: rhai::FLOAT| refuse());
    super::bindings::register(&mut engine);
    engine
}

#[inline]
fn is_spent(operations: u64) -> bool {
    operations.is_multiple_of(1024) && {
        let (limit, deadline) = BUDGET.get();
        let deadline = deadline.unwrap_or_else(|| Instant::now() + TIME_PER_SENTENCE);
        BUDGET.set((limit, Some(deadline)));
        operations > limit || Instant::now() > deadline
    }
}
