//! The `wordkin` program.

/// mimalloc keeps freed blocks and asks for huge pages, which spares counting most page faults.
#[cfg(feature = "allocator")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    wordkin::cli::main(wordkin::transform::Registry::builtin())
}
