//! The settings that hold for the whole process, which a library must leave to its program.

use crate::Result;
use crate::io::remove_unfinished_outputs;

pub fn set_threads(threads: usize) -> Result<()> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads);
    Ok(pool.build_global().map_err(std::io::Error::other)?)
}

/// Address space that the allocator reserves ahead counts against `ulimit`, and may not suit the
/// job.
#[cfg(feature = "allocator")]
pub fn fit_allocator_to_limits() {
    if crate::memory::ProcessLimit::tightest().is_some() {
        mimalloc::option_set(mimalloc::sys::mi_option_arena_reserve, 0);
    }
}

/// Removes unfinished files on Ctrl-C. SIGHUP is left alone, since `nohup` has to ignore it.
#[cfg(unix)]
pub fn tidy_up_when_ended() -> Result<()> {
    use signal_hook::consts::{SIGINT, SIGTERM};
    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM])?;
    std::thread::spawn(move || {
        if let Some(signal) = signals.forever().next() {
            remove_unfinished_outputs();
            // A shell stops its loop only if the program dies of the signal.
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    });
    Ok(())
}

/// Removes unfinished files on Ctrl-C.
#[cfg(windows)]
pub fn tidy_up_when_ended() -> Result<()> {
    const STATUS_CONTROL_C_EXIT: u32 = 0xC000_013A;
    let handler = || {
        remove_unfinished_outputs();
        std::process::exit(STATUS_CONTROL_C_EXIT.cast_signed());
    };
    Ok(ctrlc::set_handler(handler).map_err(std::io::Error::other)?)
}
