//! The whole of wordkin, command line and daemon, with one more target.

use mst_target::Mst;
use wordkin::transform::Registry;

fn main() -> std::process::ExitCode {
    wordkin::cli::main(Registry::builtin().with_target(Mst))
}
