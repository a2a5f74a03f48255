//! The function `f(n) = n ln n` of a count, of which entropy and mutual information are sums.

use std::cell::Cell;
use std::sync::LazyLock;

/// Nearly all counts are below this, and have their `n ln n` in a table.
const TABLE_LENGTH: u64 = 1 << 15;
/// Each thread remembers `n ln n` for this many larger counts.
const CACHE_LENGTH: usize = 1 << 13;

static TABLE: LazyLock<Vec<f64>> = LazyLock::new(|| (0..TABLE_LENGTH).map(computed_xlnx).collect());

#[derive(Clone, Copy)]
struct CacheEntry {
    n: u64,
    xlnx: f64,
}

impl CacheEntry {
    const ZERO: Self = Self { n: 0, xlnx: 0.0 };
}

thread_local! {
    static CACHE: [Cell<CacheEntry>; CACHE_LENGTH] =
        const { [const { Cell::new(CacheEntry::ZERO) }; CACHE_LENGTH] };
}

/// `n ln n`, which is zero for a count of zero.
#[inline(always)]
pub(crate) fn xlnx(n: u64) -> f64 {
    match TABLE.get(n as usize) {
        Some(&value) => value,
        None => cached_xlnx(n),
    }
}

/// With few clusters all counts are large, but the same few hundred come up again and again.
#[inline(never)]
fn cached_xlnx(n: u64) -> f64 {
    CACHE.with(|cache| {
        let entry = &cache[n as usize % CACHE_LENGTH];
        if entry.get().n != n {
            let xlnx = computed_xlnx(n);
            entry.set(CacheEntry { n, xlnx });
        }
        entry.get().xlnx
    })
}

fn computed_xlnx(n: u64) -> f64 {
    n as f64 * libm::log(n.max(1) as f64)
}

/// `f(n + x) - f(n)`
#[inline(always)]
pub(crate) fn growth(n: u64, x: u64) -> f64 {
    xlnx(n + x) - xlnx(n)
}

/// `f(x + y) - f(x) - f(y)`. Swapping `x` and `y` does not change even the rounding.
#[inline(always)]
pub(crate) fn pooling_gain(x: u64, y: u64) -> f64 {
    // If the table has the sum then it has both parts, so one test serves all three look-ups.
    match TABLE.get(..=(x + y) as usize) {
        Some(table @ [.., pooled]) => pooled - (table[x as usize] + table[y as usize]),
        _ => xlnx(x + y) - (xlnx(x) + xlnx(y)),
    }
}

/// The mutual information of a table of counts, in bits. `margins` has the sums of its rows and
/// the sums of its columns.
pub(crate) fn mutual_information(cells: impl Iterator<Item = u64>, margins: &[Vec<u64>; 2]) -> f64 {
    let [row_sums, column_sums] = margins;
    let of_cells: f64 = cells.map(xlnx).sum();
    let of_margins: f64 = row_sums.iter().chain(column_sums).map(|&n| xlnx(n)).sum();
    let total = row_sums.iter().sum::<u64>().max(1);
    let nats = (of_cells - of_margins + xlnx(total)) / total as f64;
    nats / std::f64::consts::LN_2
}
