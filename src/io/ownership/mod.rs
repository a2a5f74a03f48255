//! Who may do what with a file, and how a new file is given the same rights.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
pub(super) use unix::{Ownership, create_temporary};
#[cfg(windows)]
pub(super) use windows::{Ownership, create_temporary};
