//! A corpus as word numbers in a temporary file.
//!
//! The corpus is read once, and the epochs go through this file. So memory does not grow with the
//! corpus, and standard input or a slow format costs nothing more.

use crate::corpus::{Corpus, Piece, Tally};
use crate::counts::is_count_file;
use crate::{Key, Locate, Place, Result, invalid};
use positioned_io::ReadAt;
use std::fs::File;
use std::io::Write;

pub struct Spool {
    file: File,
    /// The number of word numbers, those of sentence ends included.
    length: u64,
    place: Place,
}

impl Spool {
    /// Reads a corpus, and returns it with the words that its numbers stand for.
    pub fn of(corpus: Corpus<'_>, key: &Key) -> Result<(Self, Tally)> {
        if let Some(counts) = corpus.sources().iter().find(|source| is_count_file(source)) {
            let error =
                invalid!("a count file has no word order to learn vectors from; give the corpus");
            return Err(error.at(counts.place()));
        }
        let folder = std::env::temp_dir();
        let place = format!(
            "a temporary file in {} (set TMPDIR to move it)",
            folder.display()
        );
        let mut spool = Self {
            file: tempfile::tempfile().at(place.as_str())?,
            length: 0,
            place: place.into(),
        };
        let (tally, _) = corpus.encode(key, || (), |(), _| (), |(), piece| spool.push(&piece))?;
        Ok((spool, tally))
    }

    fn push(&mut self, piece: &Piece) -> Result<()> {
        self.length += piece.numbers.len() as u64;
        let bytes = bytemuck::cast_slice(&piece.numbers);
        self.file.write_all(bytes).at(&self.place)
    }

    pub fn length(&self) -> u64 {
        self.length
    }

    /// Replaces `numbers` with up to `most` of the corpus's, from `start` on.
    pub fn read(&self, start: u64, most: u64, numbers: &mut Vec<u32>) -> Result<()> {
        numbers.resize(most.min(self.length - start) as usize, 0);
        let offset = start * size_of::<u32>() as u64;
        let bytes = bytemuck::cast_slice_mut(numbers);
        self.file.read_exact_at(offset, bytes).at(&self.place)
    }
}
