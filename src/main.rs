//! The `wordkin` program.

fn main() -> std::process::ExitCode {
    wordkin::cli::main(wordkin::transform::Registry::builtin())
}
