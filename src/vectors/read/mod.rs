//! Reads vector files. Memory grows with the rows that a file has, whatever its header claims.

mod binary;
mod shape;
mod text;

use super::{Matrix, Vectors};
use crate::key::nfc;
use crate::progress::Note;
use crate::words::{WordSet, from_field, from_truncated_bytes};
use crate::{Error, Locate, Result, Source, invalid};
use shape::Shape;
use std::borrow::Cow;
use std::io::{BufRead, Cursor, Read};

/// How much of a file is read to tell its format.
const HEAD_BYTES: u64 = 1 << 20;

const FASTTEXT_MAGIC: [u8; 4] = 793_712_314_u32.to_le_bytes();
const NUMPY_MAGIC: &[u8] = b"\x93NUMPY";
/// A Python pickle begins with this byte, and then the version of its protocol.
const PICKLE_START: u8 = 0x80;

impl Vectors {
    /// Reads word2vec's text or binary form, GloVe's text, or fastText's `.vec` file.
    ///
    /// The content shows the format, whatever the file is called. Words are put in Unicode NFC, and
    /// a word that is repeated keeps its first vector. No such file says how its words were made,
    /// so call [`Vectors::with_key`] unless they are plain forms.
    pub fn read(source: &Source) -> Result<Self> {
        let rows = read_rows(source)?;
        rows.ensure_complete().at(source.place())?;
        let words = rows.words.into_words();
        let repeated = rows.rows_read - words.len() as u64;
        if repeated > 0 {
            source.reporter().note(Note::RepeatedVectors(repeated));
        }
        Ok(Self {
            words,
            dimensions: rows.shape.dimensions,
            rows: rows.vectors,
            key: Default::default(),
            counts: Vec::new(),
            options: Default::default(),
        })
    }
}

fn read_rows(source: &Source) -> Result<Rows> {
    let file = source.place();
    let mut stream = source.open_bytes()?;
    let mut head = Vec::new();
    let mut start = stream.by_ref().take(HEAD_BYTES);
    start.read_to_end(&mut head).at(&file)?;
    ensure_not_a_model(&head).at(&file)?;
    let binary_header = binary::detect(&head);

    // The source may be a pipe, which cannot be opened again, so the head is put back.
    let mut stream = Cursor::new(head).chain(stream);
    match binary_header {
        Some(header) => {
            stream.consume(header.length);
            binary::read(stream, header.shape, source).at(&file)
        }
        None => text::read(stream, source),
    }
}

/// Fails for the files in which fastText and gensim save a whole model.
fn ensure_not_a_model(head: &[u8]) -> Result<()> {
    if head.starts_with(&FASTTEXT_MAGIC) {
        return Err(invalid!(
            "this is a fastText model; give the .vec file that fastText wrote beside it"
        ));
    }
    let is_pickle = matches!(head, [PICKLE_START, 2..=5, ..]);
    if is_pickle || head.starts_with(NUMPY_MAGIC) {
        return Err(invalid!(
            "this is a gensim model or a part of one; \
             give the file from model.wv.save_word2vec_format()"
        ));
    }
    Ok(())
}

/// The distinct words that have been read so far, and their vectors.
struct Rows {
    shape: Shape,
    words: WordSet,
    vectors: Matrix,
    /// This includes the rows of repeated words, which are not kept.
    rows_read: u64,
}

impl Rows {
    fn new(shape: Shape) -> Self {
        Self {
            shape,
            words: WordSet::default(),
            vectors: Matrix::zeros(0, shape.dimensions),
            rows_read: 0,
        }
    }

    fn push(&mut self, word: &str, vector: &[f32]) {
        self.rows_read += 1;
        let next_index = self.words.words().len();
        let index = self.words.intern(&nfc(&from_field(word)));
        if index as usize == next_index {
            self.vectors.push_row(vector);
        }
    }

    fn ensure_complete(&self) -> Result<()> {
        let found = self.rows_read;
        if let Some(claimed) = self.shape.rows
            && claimed != found
        {
            return Err(invalid!(
                "the header says {claimed} rows, and the file has {found}; get a whole copy"
            ));
        }
        if found == 0 {
            return Err(no_vectors());
        }
        Ok(())
    }
}

fn no_vectors() -> Error {
    invalid!("the file has no vectors")
}

fn ensure_finite(vector: &[f32]) -> Result<()> {
    // Unlike `all`, this has no early exit, so the compiler can check several values at once.
    let is_finite = vector
        .iter()
        .fold(true, |so_far, value| so_far & value.is_finite());
    if !is_finite {
        return Err(invalid!(
            "the vector holds NaN or infinity; train it again with a lower learning rate"
        ));
    }
    Ok(())
}

/// A row's word as text, from bytes that have been trimmed.
fn decode_word(bytes: &[u8]) -> Result<Cow<'_, str>> {
    // Trimming leaves nothing of a word that is a space.
    if bytes.is_empty() {
        return Ok(" ".into());
    }
    from_truncated_bytes(bytes).ok_or_else(|| {
        let advice = "name the file's encoding, as in [encoding=latin1]";
        Error::invalid("the word is not UTF-8", advice)
    })
}
