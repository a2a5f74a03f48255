//! Refuses a job at once if it could not fit in memory.

use crate::error::Message;
use crate::{Error, Result};
use sysinfo::{MemoryRefreshKind, RefreshKind, System};
use unit_prefix::NumberPrefix;

/// The memory for a job's small allocations, and for the allocator's rounding.
const HEADROOM: usize = 32 << 20;

/// A limit that the shell has put on the process.
pub(crate) struct ProcessLimit {
    bytes: u64,
    command: &'static str,
}

/// Fails if a job would need more memory than the machine, the container or `ulimit` leaves.
///
/// `blocks` has the bytes of each of the job's large allocations. Options in the `advice` are
/// marked as [`Message::options`] describes.
pub(crate) fn ensure_memory(blocks: &[f64], job: &str, advice: &str) -> Result<()> {
    let needed = blocks.iter().sum::<f64>() as u64;
    let Some(obstacle) = machine_shortage(needed).or_else(|| process_shortage(blocks, needed))
    else {
        return Ok(());
    };
    let cause = format!(
        "{job} would need {} of memory, {obstacle}",
        in_words(needed)
    );
    Err(Error::OutOfMemory {
        needed,
        message: Message::advising(cause, advice),
    })
}

/// Says why the machine or container cannot hold this much more.
fn machine_shortage(needed: u64) -> Option<String> {
    let memory = RefreshKind::nothing().with_memory(MemoryRefreshKind::everything());
    let system = System::new_with_specifics(memory).ok()?;
    let total = match system.cgroup_limits() {
        Some(container) => container.total_memory,
        None => system.total_memory(),
    };
    let used = allocated_bytes().unwrap_or(0);
    if needed.saturating_add(used) <= total {
        return None;
    }
    Some(format!(
        "and this machine has {}, of which wordkin already uses {}",
        in_words(total),
        in_words(used)
    ))
}

/// The process's resident memory that no file backs, which only Linux tells.
fn allocated_bytes() -> Option<u64> {
    if !cfg!(target_os = "linux") {
        return None;
    }
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let field = status
        .lines()
        .find_map(|line| line.strip_prefix("RssAnon:"))?;
    let kilobytes: u64 = field.trim().strip_suffix(" kB")?.parse().ok()?;
    Some(kilobytes * 1024)
}

/// Says why the system would not give the process these blocks.
fn process_shortage(blocks: &[f64], needed: u64) -> Option<String> {
    // A trial of a job this small would mostly measure the headroom, and refuse jobs that fit.
    if needed < HEADROOM as u64 {
        return None;
    }
    // Some of what the allocator has reserved is free, so only a trial shows how much is left.
    let blocks = blocks.iter().map(|&bytes| bytes as usize);
    if can_allocate(blocks.chain([HEADROOM])) {
        return None;
    }
    let Some(ProcessLimit { bytes, command }) = ProcessLimit::tightest() else {
        return Some("which the system refuses".to_owned());
    };
    let limit = in_words(bytes);
    Some(format!(
        "which is more than is left of the {limit} that `{command}` allows"
    ))
}

impl ProcessLimit {
    #[cfg(unix)]
    pub fn tightest() -> Option<Self> {
        use rustix::process::{Resource, getrlimit};
        let limit = |(resource, command)| {
            let bytes = getrlimit(resource).current?;
            Some(Self { bytes, command })
        };
        [(Resource::Data, "ulimit -d"), (Resource::As, "ulimit -v")]
            .into_iter()
            .filter_map(limit)
            .min_by_key(|limit| limit.bytes)
    }

    #[cfg(not(unix))]
    pub fn tightest() -> Option<Self> {
        None
    }
}

/// Whether all the blocks can be held at once. No page is touched, so this costs no real memory.
fn can_allocate(blocks: impl Iterator<Item = usize>) -> bool {
    let reserve = |bytes| {
        let mut block = Vec::<u8>::new();
        block.try_reserve_exact(bytes).map(|()| block)
    };
    let trial: Result<Vec<_>, _> = blocks.map(reserve).collect();
    // An allocation that nothing uses could be optimised away.
    std::hint::black_box(trial).is_ok()
}

fn in_words(bytes: u64) -> String {
    match NumberPrefix::binary(bytes as f64) {
        NumberPrefix::Standalone(bytes) => format!("{bytes:.0} B"),
        NumberPrefix::Prefixed(prefix, amount) => format!("{amount:.2} {prefix}B"),
    }
}
