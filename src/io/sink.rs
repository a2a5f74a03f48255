//! Where an output's bytes go in the end.

use std::fs::File;
use std::io::{self, IsTerminal, Write};

pub(super) enum Sink {
    File(File),
    /// A Windows console takes a file's bytes in its code page, and only `Stdout` converts UTF-8.
    WindowsConsole(io::Stdout),
}

impl Sink {
    pub fn new(file: File) -> Self {
        if cfg!(windows) && file.is_terminal() && io::stdout().is_terminal() {
            Self::WindowsConsole(io::stdout())
        } else {
            Self::File(file)
        }
    }

    fn writer(&mut self) -> &mut dyn Write {
        match self {
            Self::File(file) => file,
            Self::WindowsConsole(console) => console,
        }
    }
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer().flush()
    }
}
