//! A Rhai engine that cannot reach outside the sentence, run for ever or fill the memory.

use rhai::{Dynamic, Engine, EvalAltResult};
use std::cell::Cell;
use std::time::{Duration, Instant};

const OPERATIONS_PER_SENTENCE: u64 = 5_000_000;
const OPERATIONS_PER_TOKEN: u64 = 10_000;
const OPERATIONS_PER_CHECK: u64 = 1024;
/// This ends loops of few but slow operations.
const TIME_PER_SENTENCE: Duration = Duration::from_secs(5);
/// This is small because `replace` can square it before the engine checks the result.
const MAX_STRING_BYTES: usize = 16 << 10;
const MAX_ITEMS: usize = 10_000;

/// What the script may still spend on the current sentence.
#[derive(Clone, Copy, Default)]
struct Budget {
    operations: u64,
    /// This is set at the first check, so that a short run never reads the clock.
    deadline: Option<Instant>,
}

thread_local! {
    static BUDGET: Cell<Budget> = Cell::default();
}

pub fn start_budget(tokens: usize) {
    BUDGET.set(Budget {
        operations: OPERATIONS_PER_SENTENCE + OPERATIONS_PER_TOKEN * tokens as u64,
        deadline: None,
    });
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
    if !operations.is_multiple_of(OPERATIONS_PER_CHECK) {
        return false;
    }
    let now = Instant::now();
    let mut budget = BUDGET.get();
    let deadline = *budget.deadline.get_or_insert(now + TIME_PER_SENTENCE);
    BUDGET.set(budget);
    operations > budget.operations || now > deadline
}
