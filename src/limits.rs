//! Limits on input. Each is far above real data, and there to refuse the wrong file quickly.

use crate::{Error, Result};
use indicatif::HumanBytes;
use sysinfo::{MemoryRefreshKind, RefreshKind, System};

/// The longest token.
pub const MAX_TOKEN_BYTES: usize = 1 << 20;
/// The longest sentence with all its annotation. A line of a text corpus may be longer.
pub const MAX_SENTENCE_BYTES: usize = 16 << 20;
/// The deepest tree.
pub const MAX_TREE_DEPTH: usize = 1000;
/// The longest word vector.
pub const MAX_DIMENSIONS: usize = 10_000;
/// The largest sum of counts. It keeps every sum exact in an `f64`.
pub const MAX_TOKENS: u64 = 1 << 48;

/// Refuses a job at once if it would need more memory than the machine or container has.
pub fn ensure_memory(bytes: f64, job: &str, remedy: &str) -> Result<()> {
    let memory = RefreshKind::nothing().with_memory(MemoryRefreshKind::everything());
    let Ok(system) = System::new_with_specifics(memory) else { return Ok(()) };
    let total = system.cgroup_limits().map_or(system.total_memory(), |limits| limits.total_memory);
    if bytes <= total as f64 {
        return Ok(());
    }
    let (needed, total) = (HumanBytes(bytes as u64), HumanBytes(total));
    Err(Error::Limit(format!("{job} would need {needed} of memory, and this machine has {total}; {remedy}")))
}
