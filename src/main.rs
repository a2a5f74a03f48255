//! The `wordkin` program.

/// It keeps freed blocks and asks for huge pages, which spares counting and the daemon most page faults.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    wordkin::cli::main(wordkin::transform::Registry::builtin())
}
