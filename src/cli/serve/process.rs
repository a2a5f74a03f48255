//! What the daemon needs of the whole process, which the library leaves to its program.

use std::io;

/// Logs one JSON object a line on standard error, panics included.
pub fn start_log() {
    // This fails if a plugin's program has set a subscriber of its own, which then stays.
    let _ = tracing_subscriber::fmt()
        .json()
        .flatten_event(true)
        .with_target(false)
        .log_internal_errors(false)
        .with_writer(io::stderr)
        .try_init();
    // A panic's message may quote a user's text, so only its place is logged.
    std::panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(ToString::to_string);
        tracing::error!(place, "panic");
    }));
}

/// mimalloc returns free memory only when it is called, so an idle daemon would stay at its peak.
#[cfg(feature = "allocator")]
pub async fn return_free_memory() {
    loop {
        tokio::time::sleep(std::time::Duration::from_secs(2)).await;
        mimalloc::collect(false);
    }
}

/// Discards standard input until it closes.
pub async fn stdin_closed() {
    let discard = || io::copy(&mut io::stdin(), &mut io::sink());
    let _ = tokio::task::spawn_blocking(discard).await;
}
