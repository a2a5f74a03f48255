//! Limits on input. Each is far above real data, and there to refuse the wrong file quickly.

use crate::error::Message;
use crate::{Error, Result};
use indicatif::HumanBytes;
use rustix::process::{Resource, getrlimit};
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

/// Memory for a job's small allocations and for the allocator's rounding.
const HEADROOM: usize = 32 << 20;

/// Refuses a job at once if it would need more memory than the machine, the container or `ulimit` leaves.
///
/// `blocks` has the bytes of each of the job's large allocations.
pub fn ensure_memory(blocks: &[f64], job: &str, remedy: &str) -> Result<()> {
    let bytes = blocks.iter().sum();
    let Some(obstacle) = machine_shortage(bytes).or_else(|| process_shortage(blocks)) else {
        return Ok(());
    };
    let needed = bytes as u64;
    let cause = format!(
        "{job} would need {} of memory, {obstacle}",
        HumanBytes(needed)
    );
    Err(Error::OutOfMemory {
        needed,
        message: Message::advising(cause, remedy),
    })
}

/// Says why the machine or container cannot hold this much more.
fn machine_shortage(bytes: f64) -> Option<String> {
    let memory = RefreshKind::nothing().with_memory(MemoryRefreshKind::everything());
    let system = System::new_with_specifics(memory).ok()?;
    let total = system
        .cgroup_limits()
        .map_or(system.total_memory(), |limits| limits.total_memory);
    let used = allocated_bytes().unwrap_or(0);
    (bytes + used as f64 > total as f64).then(|| {
        format!(
            "and this machine has {}, of which wordkin already uses {}",
            HumanBytes(total),
            HumanBytes(used)
        )
    })
}

/// The process's resident memory that no file backs. Only Linux tells it.
fn allocated_bytes() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let field = status
        .lines()
        .find_map(|line| line.strip_prefix("RssAnon:"))?;
    let kilobytes: u64 = field.trim().strip_suffix(" kB")?.parse().ok()?;
    Some(kilobytes * 1024)
}

/// Says why the system would not give the process these blocks.
fn process_shortage(blocks: &[f64]) -> Option<String> {
    // A trial of a job this small would mostly measure the headroom, and refuse jobs that fit.
    if blocks.iter().sum::<f64>() < HEADROOM as f64 {
        return None;
    }
    let limits = [(Resource::As, "ulimit -v"), (Resource::Data, "ulimit -d")];
    let tightest = limits
        .into_iter()
        .filter_map(|(resource, name)| Some((getrlimit(resource).current?, name)))
        .min();
    if tightest.is_some() {
        // Address space that the allocator reserves ahead counts against the limit, and may not suit the job.
        mimalloc::option_set(mimalloc::sys::mi_option_arena_reserve, 0);
    }
    // Some of what it has reserved already is free, so only a trial shows how much of a limit is left.
    if can_allocate(blocks.iter().map(|&bytes| bytes as usize).chain([HEADROOM])) {
        return None;
    }
    Some(match tightest {
        Some((limit, name)) => {
            format!(
                "which is more than is left of the {} that `{name}` allows",
                HumanBytes(limit)
            )
        }
        None => "which the system refuses".to_owned(),
    })
}

/// Whether all the blocks can be held at once. No page is touched, so this takes no time and no real memory.
fn can_allocate(blocks: impl Iterator<Item = usize>) -> bool {
    let reserve = |bytes| {
        let mut block = Vec::<u8>::new();
        block.try_reserve_exact(bytes).map(|()| block)
    };
    let trial: std::result::Result<Vec<_>, _> = blocks.map(reserve).collect();
    // An allocation that nothing uses could be optimised away.
    std::hint::black_box(trial).is_ok()
}
