//! Structured sentences and lists of words, read from and written to protobuf's wire format directly.
//!
//! The generated types would allocate a string for every value, on a network thread, and could take a hundred
//! times the memory of their message.

use crate::{Column, Result, Sentence, invalid};
use bytes::Bytes;
use prost::Message;
use prost::encoding::{self, DecodeContext, WireType};
use tonic::Status;

/// `Annotate` and `Lookup` have their lists in the same fields of their requests, and of their replies.
const ITEMS: u32 = 3;
const RESULTS: u32 = 1;
const RESULT_SENTENCE: u32 = 1;
/// The fields of `AnnotateTextResponse` that grow with the request.
pub const TEXT: u32 = 1;
pub const ERRORS: u32 = 2;
/// Few sentences are longer. Growing step by step would show in the latency of a single one.
const USUAL_WORDS: usize = 64;

/// The pipeline or table that a request asks for.
#[derive(Message)]
pub struct Choice {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(string, tag = "2")]
    pub version: String,
}

/// An `AnnotateTextRequest` whose text stays where it was received.
#[derive(Message)]
pub struct TextRequest {
    #[prost(string, tag = "1")]
    pub pipeline: String,
    #[prost(string, tag = "2")]
    pub version: String,
    #[prost(bytes = "bytes", tag = "3")]
    pub text: Bytes,
    #[prost(int32, tag = "4")]
    pub format: i32,
    #[prost(string, tag = "5")]
    pub columns: String,
    #[prost(uint64, tag = "6")]
    pub first_line: u64,
}

/// Also checks that the rest of the request falls into whole fields.
pub fn decode<M: Message + Default>(request: impl bytes::Buf) -> Result<M, Status> {
    M::decode(request).map_err(|error| Status::invalid_argument(error.to_string()))
}

/// The sentences or words of a request that has passed [`decode`].
pub fn items(mut request: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || next_field(&mut request, 0).ok()?)
        .filter_map(|(number, content)| (number == ITEMS).then_some(content))
}

/// The number and content of the next string or message, which the first `known` fields must be.
///
/// Fields of other types are from a later schema, and are skipped.
#[inline]
fn next_field<'a>(message: &mut &'a [u8], known: usize) -> Result<Option<(u32, &'a [u8])>> {
    let broken =
        || invalid!("the message is not valid protobuf; generate the client from `wordkin proto`");
    while !message.is_empty() {
        let (number, kind) = encoding::decode_key(message).map_err(|_| broken())?;
        if kind == WireType::LengthDelimited {
            let length = prost::decode_length_delimiter(&mut *message).map_err(|_| broken())?;
            return Ok(Some((
                number,
                message.split_off(..length).ok_or_else(broken)?,
            )));
        }
        if number as usize <= known {
            return Err(broken());
        }
        encoding::skip_field(kind, number, message, DecodeContext::default())
            .map_err(|_| broken())?;
    }
    Ok(None)
}

#[inline]
pub fn as_text(value: &[u8]) -> Result<&str> {
    std::str::from_utf8(value).map_err(|_| invalid!("a value is not UTF-8; encode it so"))
}

/// A `Sentence` has a field for each column, numbered from 1.
#[derive(Default)]
pub struct Columns<'a>([Vec<&'a str>; Column::ALL.len()]);

impl<'a> Columns<'a> {
    /// Makes `sentence` the one in `message`. `check_length` may stop the reading of a long one.
    pub fn read(
        &mut self,
        mut message: &'a [u8],
        sentence: &mut Sentence,
        check_length: impl Fn(usize) -> Result<()>,
    ) -> Result<()> {
        self.0.iter_mut().for_each(Vec::clear);
        while let Some((number, value)) = next_field(&mut message, self.0.len())? {
            if let Some(values) = self.0.get_mut(number as usize - 1) {
                values.reserve(if values.is_empty() { USUAL_WORDS } else { 0 });
                values.push(as_text(value)?);
                check_length(values.len())?;
            }
        }
        if self.0[0].is_empty() && self.0.iter().any(|values| !values.is_empty()) {
            return Err(invalid!(
                "the sentence has no FORM; send that column too, with one value a word"
            ));
        }
        let columns = Column::ALL.into_iter().zip(&self.0);
        let sent = columns.filter(|(column, values)| *column == Column::Form || !values.is_empty());
        sentence.refill(sent.map(|(column, values)| (column, values.iter().copied())))
    }
}

/// The list in a reply. Protobuf reads it and the other fields, written behind it, as one message.
pub struct Results {
    pub encoded: Vec<u8>,
    columns: Vec<u8>,
}

impl Results {
    /// With room for about this many bytes.
    pub fn with_capacity(bytes: usize) -> Self {
        Self {
            encoded: Vec::with_capacity(bytes),
            columns: Vec::with_capacity(bytes.min(4 << 10)),
        }
    }

    /// Adds the columns that the pipeline wrote.
    pub fn push_sentence(&mut self, sentence: &Sentence) {
        self.columns.clear();
        for (column, number) in Column::ALL
            .into_iter()
            .zip(1..)
            .filter(|&(column, _)| sentence.is_edited(column))
        {
            for value in sentence
                .tokens()
                .map(|token| sentence.get(token, column).unwrap_or("_"))
            {
                open_field(number, value.len(), &mut self.columns);
                self.columns.extend_from_slice(value.as_bytes());
            }
        }
        let length = self.columns.len();
        let header = encoding::key_len(RESULT_SENTENCE) + prost::length_delimiter_len(length);
        open_field(RESULTS, header + length, &mut self.encoded);
        open_field(RESULT_SENTENCE, length, &mut self.encoded);
        self.encoded.extend_from_slice(&self.columns);
    }

    pub fn push(&mut self, result: &impl Message) {
        encoding::message::encode(RESULTS, result, &mut self.encoded);
    }
}

/// Writes what stands before a string or message of this length.
#[inline]
pub fn open_field(number: u32, length: usize, out: &mut Vec<u8>) {
    encoding::encode_key(number, WireType::LengthDelimited, out);
    encoding::encode_varint(length as u64, out);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::server::proto::{self, sentence_result};
    use proptest::prelude::*;

    fn sentences() -> impl Strategy<Value = proto::Sentence> {
        let column = |words| prop::collection::vec("[aé]{1,3}|x{100,200}", words);
        (0..5usize)
            .prop_flat_map(move |words| [column(words), column(words), column(words)])
            .prop_map(|[form, feats, misc]| proto::Sentence {
                form,
                feats,
                misc,
                ..Default::default()
            })
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(200))]
        #[test]
        fn it_reads_and_writes_what_the_generated_types_do(sent in prop::collection::vec(sentences(), 0..4)) {
            let request = proto::AnnotateRequest { pipeline: "p".into(), version: "v".into(), sentences: sent.clone() };
            let later_fields = [0x78, 7, 0x82, 1, 1, b'x'];
            let request = [&later_fields[..], &request.encode_to_vec()].concat();
            let Choice { name, version } = decode(&request[..]).unwrap();
            prop_assert_eq!([name, version], ["p", "v"]);

            let (mut columns, mut sentence, mut results) = (Columns::default(), Sentence::default(), Results::with_capacity(0));
            for message in items(&request) {
                columns.read(message, &mut sentence, |_| Ok(()))?;
                for (token, column) in sentence.tokens().flat_map(|token| [(token, Column::Form), (token, Column::Feats), (token, Column::Misc)]) {
                    let value = sentence.get(token, column).unwrap().to_owned();
                    sentence.set(token, column, &value);
                }
                results.push_sentence(&sentence);
            }
            let mut expected = proto::AnnotateResponse { version: "v".into(), ..Default::default() };
            let reply = [results.encoded, expected.encode_to_vec()].concat();
            expected.results.extend(sent.into_iter().map(|sentence| proto::SentenceResult { result: Some(sentence_result::Result::Sentence(sentence)) }));
            prop_assert_eq!(reply, expected.encode_to_vec());
        }

        #[test]
        fn it_refuses_what_they_refuse(sent in sentences(), place in any::<prop::sample::Index>(), byte in any::<u8>()) {
            let mut message = [sent.encode_to_vec(), vec![0x78, 7]].concat();
            *place.get_mut(&mut message) = byte;
            let mut sentence = Sentence::default();
            let read = Columns::default().read(&message, &mut sentence, |_| Ok(()));
            match proto::Sentence::decode(&message[..]) {
                Ok(decoded) if read.is_ok() => prop_assert!(sentence.original_forms().eq(&decoded.form)),
                Ok(_) => prop_assert!(read.unwrap_err().to_string().contains(" a word")),
                Err(_) => prop_assert!(read.is_err()),
            }
        }
    }
}
