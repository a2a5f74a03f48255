//! Reads vector files. Memory grows with the rows that are really there, whatever the header claims.

use super::Vectors;
use crate::error::excerpt;
use crate::format::{Block, Blocks, Format};
use crate::io::Source;
use crate::key::nfc;
use crate::limits::{MAX_DIMENSIONS, MAX_TOKEN_BYTES};
use crate::parallel::for_each_ordered;
use crate::progress::Note;
use crate::vectors::Matrix;
use crate::words::{WordSet, Words, from_field, from_truncated_bytes};
use crate::{Error, Locate, Result, invalid};
use std::io::{BufRead, Cursor, Read};

const FASTTEXT_MAGIC: [u8; 4] = 793_712_314_u32.to_le_bytes();

/// The number of rows, if the file states it, and of dimensions.
#[derive(Clone, Copy)]
struct Shape {
    rows: Option<u64>,
    dimensions: usize,
}

/// The rows so far.
struct Collected {
    shape: Shape,
    words: WordSet,
    rows: Matrix,
    read: u64,
}

impl Vectors {
    /// Reads word2vec's text or binary form, GloVe text or a fastText `.vec` file. Of a repeated word, the first counts.
    pub fn read(source: &Source) -> Result<Self> {
        let (mut stream, mut head, file) = (source.open_bytes()?, Vec::new(), source.place());
        stream
            .by_ref()
            .take(1 << 20)
            .read_to_end(&mut head)
            .at(&file)?;
        let binary = binary_start(&head).at(&file)?;
        let mut stream = Cursor::new(head).chain(stream);
        let Collected {
            shape,
            words,
            rows,
            read,
        } = match binary {
            Some((shape, header_length)) => {
                stream.consume(header_length);
                read_binary(stream, shape, source).at(&file)?
            }
            None => read_text(Blocks::from_text(
                source,
                source.encoding().decode(stream).at(&file)?,
                Some(Format::TEXT),
            )?)?
            .ok_or_else(|| invalid!("the file has no vectors").at(&file))?,
        };
        if let Some(claimed) = shape.rows.filter(|&claimed| claimed != read) {
            return Err(invalid!(
                "the header says {claimed} rows, and the file has {read}; get a whole copy"
            )
            .at(&file));
        } else if read == 0 {
            return Err(invalid!("the file has no vectors").at(&file));
        }
        let words = words.into_words();
        if read > words.len() as u64 {
            let repeated = read - words.len() as u64;
            source.reporter().note(Note::RepeatedVectors(repeated));
        }
        Ok(Self {
            words,
            dimensions: shape.dimensions,
            rows,
            key: Default::default(),
            counts: Vec::new(),
            options: Default::default(),
        })
    }
}

impl Shape {
    /// From the first line: a header of two numbers, or else a row.
    fn of(line: &[u8]) -> Result<Self> {
        let line = String::from_utf8_lossy(line);
        let fields: Vec<&str> = line.split_ascii_whitespace().collect();
        let shape = match fields
            .iter()
            .map(|field| field.parse::<u64>())
            .collect::<Vec<_>>()[..]
        {
            [Ok(rows), Ok(dimensions)] => Self {
                rows: Some(rows),
                dimensions: dimensions as usize,
            },
            _ => Self {
                rows: None,
                dimensions: fields
                    .iter()
                    .skip(1)
                    .rev()
                    .take_while(|field| field.parse::<f32>().is_ok())
                    .count(),
            },
        };
        match shape.dimensions {
            0 => Err(invalid!(
                "expected word vectors: a word and its numbers on each line, with spaces between"
            )),
            1 if shape.rows.is_none() => Err(invalid!(
                "one number a word is a class, not a vector; use `wordkin import`"
            )),
            1..=MAX_DIMENSIONS => Ok(shape),
            more => Err(Error::Limit(
                format!("{more} dimensions are over the limit of {MAX_DIMENSIONS}").into(),
            )),
        }
    }
}

impl Collected {
    fn new(shape: Shape) -> Self {
        Self {
            shape,
            words: WordSet::default(),
            rows: Matrix::zeros(0, shape.dimensions),
            read: 0,
        }
    }

    fn push(&mut self, word: &str, vector: &[f32]) {
        self.read += 1;
        let known = self.words.words().len();
        if self.words.intern(&nfc(&from_field(word))) as usize == known {
            self.rows.push_row(vector);
        }
    }
}

/// The shape and the header's length, if the file is in word2vec's binary form.
fn binary_start(head: &[u8]) -> Result<Option<(Shape, usize)>> {
    if head.starts_with(&FASTTEXT_MAGIC) {
        return Err(invalid!(
            "this is a fastText model; give the .vec file that fastText wrote beside it"
        ));
    } else if matches!(
        head,
        [0x80, 2..=5, ..] | [0x93, b'N', b'U', b'M', b'P', b'Y', ..]
    ) {
        return Err(invalid!(
            "this is a gensim model or a part of one; give the file from model.wv.save_word2vec_format()"
        ));
    }
    let header = head
        .split_inclusive(|&byte| byte == b'\n')
        .next()
        .unwrap_or_default();
    let Ok(shape @ Shape { rows: Some(_), .. }) = Shape::of(header) else {
        return Ok(None);
    };
    let body = head[header.len()..].trim_ascii_start();
    let mut lines = head[header.len()..].split(|byte| b"\r\n".contains(byte));
    let first_line = lines
        .find(|line| !line.trim_ascii().is_empty())
        .unwrap_or_default();
    let is_text = parse_numbers(first_line, &mut vec![0.0; shape.dimensions]).is_ok();
    let is_unprintable = |byte: &u8| !byte.is_ascii_graphic() && !byte.is_ascii_whitespace();
    let numbers = body
        .iter()
        .skip_while(|&&byte| byte != b' ')
        .take(1 + 4 * shape.dimensions);
    let has_controls = body
        .iter()
        .take(4096)
        .any(|byte| byte.is_ascii() && is_unprintable(byte));
    Ok(
        (!is_text && (has_controls || numbers.clone().any(is_unprintable)))
            .then_some((shape, header.len())),
    )
}

fn read_binary(mut stream: impl BufRead, shape: Shape, source: &Source) -> Result<Collected> {
    let (mut collected, mut word, mut vector) = (
        Collected::new(shape),
        Vec::new(),
        vec![0f32; shape.dimensions],
    );
    loop {
        word.clear();
        stream
            .by_ref()
            .take(MAX_TOKEN_BYTES as u64)
            .read_until(b' ', &mut word)?;
        // Some writers end each row with a line feed.
        if word.trim_ascii().is_empty() && stream.fill_buf()?.is_empty() {
            return Ok(collected);
        }
        // A word that is a space stands before the space that ends any word.
        if word.trim_ascii().is_empty() && stream.fill_buf()?.starts_with(b" ") {
            stream.consume(1);
        }
        let row = collected.read + 1;
        let cut_off = |_| invalid!("the file ends inside row {row}; get a whole copy");
        stream
            .read_exact(bytemuck::cast_slice_mut(&mut vector))
            .map_err(cut_off)?;
        let bytes = source
            .encoding()
            .decode_word(word.trim_ascii())
            .at(format!("row {row}"))?;
        let word = ensure_finite(&vector)
            .and_then(|()| as_word(&bytes))
            .at(format!("row {row}"))?;
        collected.push(&word, &vector);
    }
}

fn read_text(mut blocks: Blocks) -> Result<Option<Collected>> {
    let Some(mut first) = blocks.next().transpose()? else {
        return Ok(None);
    };
    let start = first.bytes.len() - first.bytes.trim_ascii_start().len();
    let Some(length) = memchr::memchr(b'\n', &first.bytes[start..]) else {
        return Ok(None);
    };
    let shape = Shape::of(&first.bytes[start..start + length]).at(&first.start)?;
    if shape.rows.is_some() {
        first.bytes[start..start + length].fill(b' ');
    }
    let mut collected = Collected::new(shape);
    let blocks = std::iter::once(Ok(first)).chain(blocks);
    for_each_ordered(
        blocks,
        || (),
        |(), block| parse_block(&block, shape.dimensions),
        |(), (words, values)| {
            words
                .iter()
                .zip(values.chunks(shape.dimensions))
                .for_each(|(word, vector)| collected.push(word, vector));
            Ok(())
        },
    )?;
    Ok(Some(collected))
}

fn parse_block(block: &Block, dimensions: usize) -> Result<(Words, Vec<f32>)> {
    let (mut words, mut values, mut start) = (Words::default(), Vec::new(), 0);
    for (end, number) in
        memchr::memchr_iter(b'\n', &block.bytes).zip(block.start.line.unwrap_or(1)..)
    {
        let line = &block.bytes[std::mem::replace(&mut start, end + 1)..end];
        if !line.trim_ascii().is_empty() {
            values.resize(values.len() + dimensions, 0.0);
            let vector = &mut values[words.len() * dimensions..];
            let word = parse_numbers(line, vector)
                .and_then(|word| ensure_finite(vector).and_then(|()| as_word(word)));
            words.push(&word.map_err(|error| error.at(block.start.line(number)))?);
        }
    }
    Ok((words, values))
}

/// Fills `vector` from the end of a row, and returns what is left: the word, which may hold spaces.
fn parse_numbers<'a>(row: &'a [u8], vector: &mut [f32]) -> Result<&'a [u8]> {
    let last_field = |text: &'a [u8]| {
        text.split_at(
            text.iter()
                .rposition(u8::is_ascii_whitespace)
                .map_or(0, |space| space + 1),
        )
    };
    let (mut rest, expected) = (row.trim_ascii(), vector.len());
    let misfit = |found: &[u8]| {
        invalid!(
            "expected a word and {expected} numbers, and `{}` does not fit; mend the row",
            excerpt(found)
        )
    };
    let may_be_blank = row.first().is_some_and(u8::is_ascii_whitespace);
    for value in vector.iter_mut().rev() {
        let (before, field) = last_field(rest);
        let has_word = may_be_blank || !before.is_empty();
        *value = fast_float2::parse(field)
            .ok()
            .filter(|_| has_word)
            .ok_or_else(|| misfit(field))?;
        rest = before.trim_ascii_end();
    }
    // A number at the word's end is one too many, unless the word is itself a number such as `10 000`.
    let is_spaced_number = rest
        .iter()
        .all(|byte| byte.is_ascii_digit() || *byte == b' ');
    match last_field(rest) {
        ([_, ..], field)
            if !is_spaced_number
                && field.last().is_some_and(u8::is_ascii_digit)
                && fast_float2::parse::<f32, _>(field).is_ok() =>
        {
            Err(misfit(field))
        }
        _ => Ok(rest),
    }
}

fn ensure_finite(vector: &[f32]) -> Result<()> {
    match vector
        .iter()
        .fold(true, |finite, value| finite & value.is_finite())
    {
        true => Ok(()),
        false => Err(invalid!(
            "the vector holds NaN or infinity; train it again with a lower learning rate"
        )),
    }
}

/// Trimming leaves nothing of a word that is a space.
fn as_word(bytes: &[u8]) -> Result<std::borrow::Cow<'_, str>> {
    from_truncated_bytes(if bytes.is_empty() { b" " } else { bytes }).ok_or_else(|| {
        Error::invalid(
            "the word is not UTF-8",
            "name the file's encoding, as in [encoding=latin1]",
        )
    })
}
