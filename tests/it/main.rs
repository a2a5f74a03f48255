//! The program as its users call it. All these tests are one binary, since linking is slow.

mod annotating;
mod building;
mod conll;
mod daemon;
mod daemon_faults;
mod evalb;
mod files;
mod hostile;
mod importing;
mod keys;
mod measuring;
mod outputs;
mod parsers;
mod readers;
mod real_data;
mod scoring;
mod scripts;
mod spelling;
mod support;
mod targets;
mod terminals;
mod trees;
#[cfg(unix)]
mod unix;
mod vectors;
mod versions;
#[cfg(windows)]
mod windows;
