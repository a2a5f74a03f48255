//! Output that is written beside its target and then renamed, so that a failure loses nothing.

use super::Files;
use super::compression::{Encoder, encoder};
use super::draft::Draft;
use super::sink::Sink;
use crate::{Error, Locate, Place, Result};
use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::Path;
use xxhash_rust::xxh3::Xxh3;

/// A file that appears only on [`Output::commit`], or a stream. [`Files`] opens one.
///
/// A name that ends in `.gz`, `.zst`, `.xz` or `.bz2` is compressed.
pub struct Output {
    writer: Box<dyn Encoder<BufWriter<Sink>>>,
    draft: Option<Draft>,
    place: Place,
    /// The hash of what has been written, which is kept only if the user did not name the file.
    checksum: Option<Box<Xxh3>>,
    /// The digests of the files that this one may replace, or `None` if it may replace any.
    replaceable: Option<Vec<String>>,
}

impl Output {
    pub(super) fn new(
        file: File,
        draft: Option<Draft>,
        name: Option<&Path>,
        place: Place,
    ) -> Result<Self> {
        let buffered = BufWriter::with_capacity(1 << 16, Sink::new(file));
        let writer = encoder(name, buffered).at(&place)?;
        Ok(Self {
            writer,
            draft,
            place,
            checksum: None,
            replaceable: None,
        })
    }

    pub(super) fn guarded(self, replaceable: Option<Vec<String>>) -> Self {
        Self {
            checksum: Some(Box::default()),
            replaceable,
            ..self
        }
    }

    /// Whether this is a regular file, and not a stream or a device.
    pub fn is_file(&self) -> bool {
        self.draft.is_some()
    }

    /// The digest of what has been written to a file that the user did not name.
    pub(crate) fn digest(&self) -> Option<String> {
        Some(hexadecimal(self.checksum.as_ref()?.digest()))
    }

    /// Finishes the file and moves it into place.
    pub fn commit(self) -> Result<()> {
        Self::commit_all([self])
    }

    /// Commits several files.
    ///
    /// All are finished before any is moved, so that a refusal or a full disk replaces none.
    pub fn commit_all(outputs: impl IntoIterator<Item = Self>) -> Result<()> {
        let mut drafts = Vec::new();
        for output in outputs {
            let place = output.place.clone();
            if let Some(draft) = output.finish().at(&place)? {
                drafts.push((draft, place));
            }
        }
        for (draft, place) in drafts {
            draft.move_into_place().at(place)?;
        }
        Ok(())
    }

    /// Writes the last bytes and closes the file. A stream has no draft to return.
    fn finish(self) -> Result<Option<Draft>> {
        self.ensure_nothing_is_lost()?;
        let buffered = self.writer.finish()?;
        let mut sink = buffered.into_inner().map_err(io::Error::from)?;
        sink.flush()?;
        // Only a file that takes another's place can lose data in a crash.
        if let (Sink::File(file), Some(draft)) = (&sink, &self.draft)
            && draft.target.exists()
        {
            file.sync_all()?;
        }
        Ok(self.draft)
    }

    /// Adds the file's name to an error, in a way that `Error::from` undoes.
    fn locate(&self, error: io::Error) -> io::Error {
        io::Error::new(error.kind(), Error::from(error).at(&self.place))
    }

    fn ensure_nothing_is_lost(&self) -> Result<()> {
        let (Some(draft), Some(replaceable)) = (&self.draft, &self.replaceable) else {
            return Ok(());
        };
        if !draft.target.exists() {
            return Ok(());
        }
        let old = digest_of_file(&draft.target)?;
        if replaceable.contains(&old) || self.digest() == Some(old) {
            return Ok(());
        }
        Err(Error::invalid(
            "this file has other content, which would be lost",
            "move it away, or give [force]",
        ))
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_all(bytes)?;
        Ok(bytes.len())
    }

    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        if let Some(checksum) = &mut self.checksum {
            checksum.update(bytes);
        }
        self.writer
            .write_all(bytes)
            .map_err(|error| self.locate(error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush().map_err(|error| self.locate(error))
    }
}

/// Writes one file, outside any run that has others.
pub(crate) fn save(path: &Path, write: impl FnOnce(&mut Output) -> Result<()>) -> Result<()> {
    let mut output = Files::default().create(Some(path))?;
    write(&mut output)?;
    output.commit()
}

/// The digest that [`Output::digest`] would give for this file's content.
pub(crate) fn digest_of_file(path: &Path) -> io::Result<String> {
    let mut file = File::open(path)?;
    let mut checksum = Xxh3::new();
    let mut buffer = vec![0; 1 << 16];
    loop {
        match file.read(&mut buffer)? {
            0 => return Ok(hexadecimal(checksum.digest())),
            length => checksum.update(&buffer[..length]),
        }
    }
}

/// A hash as sixteen digits.
pub(crate) fn hexadecimal(hash: u64) -> String {
    format!("{hash:016x}")
}
