//! Output that is written beside its target and renamed into place, so a failure leaves the old file whole.

use super::compression::Compressor;
use super::draft::Draft;
use crate::Error;
use crate::{Locate, Place, Result};
use std::fs::File;
use std::io::{self, BufWriter};
use std::path::Path;
use xxhash_rust::xxh3::Xxh3;

/// A file that appears only on [`Output::commit`], or a stream. [`Files`](super::Files) opens one.
///
/// A name that ends in `.gz`, `.zst`, `.xz` or `.bz2` is compressed.
pub struct Output {
    writer: Compressor<BufWriter<File>>,
    draft: Option<Draft>,
    place: Place,
    /// Of what has been written, for a file that the user did not name.
    checksum: Option<Box<Xxh3>>,
    /// The digests of other files that this one may replace, if it may not replace any.
    replaceable: Option<Vec<String>>,
}

impl Output {
    pub(super) fn new(
        file: File,
        draft: Option<Draft>,
        name: Option<&Path>,
        place: Place,
    ) -> Result<Self> {
        let buffered = BufWriter::with_capacity(1 << 16, file);
        let writer = Compressor::for_path(name.unwrap_or(Path::new("-")), buffered).at(&place)?;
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

    /// Appends bytes.
    pub fn write(&mut self, bytes: impl AsRef<[u8]>) -> Result<()> {
        if let Some(checksum) = &mut self.checksum {
            checksum.update(bytes.as_ref());
        }
        self.writer
            .writer()
            .write_all(bytes.as_ref())
            .at(&self.place)
    }

    /// Appends formatted text; this is what `write!` calls.
    pub fn write_fmt(&mut self, text: std::fmt::Arguments<'_>) -> Result<()> {
        self.write(text.to_string())
    }

    /// The digest of what has been written to a file that the user did not name.
    pub(crate) fn digest(&self) -> Option<String> {
        self.checksum.as_deref().map(hexadecimal)
    }

    /// Finishes the file and moves it into place.
    pub fn commit(self) -> Result<()> {
        Self::commit_all([self])
    }

    /// Finishes all the files before it moves any, so that a refusal or a full disk cannot replace only some.
    pub fn commit_all(outputs: impl IntoIterator<Item = Self>) -> Result<()> {
        let mut drafts = Vec::new();
        for output in outputs {
            output.ensure_nothing_is_lost().at(&output.place)?;
            let Self {
                writer,
                draft,
                place,
                ..
            } = output;
            let file = writer
                .finish()
                .and_then(|buffer| Ok(buffer.into_inner()?))
                .at(&place)?;
            let Some(draft) = draft else { continue };
            // Only a file that takes another's place can lose data in a crash.
            if draft.target.exists() {
                file.sync_all().at(&place)?;
            }
            drafts.push((draft, place));
        }
        drafts
            .into_iter()
            .try_for_each(|(draft, place)| draft.move_into_place().at(place))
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

/// The same digest as [`Output::digest`] gives.
pub(crate) fn digest_of_file(path: &Path) -> io::Result<String> {
    let (mut file, mut checksum) = (File::open(path)?, Xxh3::new());
    let mut buffer = vec![0; 1 << 16];
    loop {
        match io::Read::read(&mut file, &mut buffer)? {
            0 => return Ok(hexadecimal(&checksum)),
            length => checksum.update(&buffer[..length]),
        }
    }
}

pub(crate) fn hexadecimal(checksum: &Xxh3) -> String {
    format!("{:016x}", checksum.digest())
}
