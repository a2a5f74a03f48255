//! Structured sentences and lists of words, read from and written to protobuf's wire format directly.
//!
//! The generated types would allocate a string for every value, on a network thread, and could take a hundred
//! times the memory of their message.

use crate::{Column, Result, Sentence, invalid};
use prost::bytes::{Buf, BufMut, Bytes};
use prost::encoding::{self, DecodeContext, WireType};
use prost::{DecodeError, Message};
use tonic::Status;

/// `Annotate` and `Lookup` have their lists in the same fields of their requests, and of their replies.
const ITEMS: u32 = 3;
const RESULTS: u32 = 1;
const RESULT_SENTENCE: u32 = 1;
/// Few sentences are longer. Growing step by step would show in the latency of a single one.
const USUAL_WORDS: usize = 64;

/// A whole message that passes through tonic's codec as it is.
#[derive(Debug, Default)]
pub struct Encoded(pub Bytes);

impl Message for Encoded {
    fn merge(&mut self, mut buffer: impl Buf) -> Result<(), DecodeError> {
        self.0 = buffer.copy_to_bytes(buffer.remaining());
        Ok(())
    }

    fn merge_field(
        &mut self,
        _: u32,
        _: WireType,
        _: &mut impl Buf,
        _: DecodeContext,
    ) -> Result<(), DecodeError> {
        unreachable!("it is never a field of another message")
    }

    fn encode_raw(&self, buffer: &mut impl BufMut) {
        buffer.put_slice(&self.0);
    }

    fn encoded_len(&self) -> usize {
        self.0.len()
    }

    fn clear(&mut self) {
        self.0.clear();
    }
}

/// The pipeline or table that a request asks for.
#[derive(Message)]
pub struct Choice {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(string, tag = "2")]
    pub version: String,
}

impl Encoded {
    /// Also checks that the request falls into whole fields.
    pub fn choice(&self) -> Result<Choice, Status> {
        Choice::decode(&self.0[..]).map_err(|error| Status::invalid_argument(error.to_string()))
    }

    /// The sentences or words of a request that has passed [`Encoded::choice`].
    pub fn items(&self) -> impl Iterator<Item = &[u8]> {
        let mut rest = &self.0[..];
        std::iter::from_fn(move || next_field(&mut rest, 0).ok()?)
            .filter_map(|(number, content)| (number == ITEMS).then_some(content))
    }
}

/// The number and content of the next string or message, which the first `known` fields must be.
///
/// Fields of other types are from a later schema, and are skipped.
#[inline]
fn next_field<'a>(message: &mut &'a [u8], known: usize) -> Result<Option<(u32, &'a [u8])>> {
    let broken = || invalid!("the message is not valid protobuf; generate the client from `wordkin proto`");
    while !message.is_empty() {
        let (number, kind) = encoding::decode_key(message).map_err(|_| broken())?;
        if kind == WireType::LengthDelimited {
            let length = prost::decode_length_delimiter(&mut *message).map_err(|_| broken())?;
            return Ok(Some((number, message.split_off(..length).ok_or_else(broken)?)));
        }
        if number as usize <= known {
            return Err(broken());
        }
        encoding::skip_field(kind, number, message, DecodeContext::default()).map_err(|_| broken())?;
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
            return Err(invalid!("the sentence has no FORM; send that column too, with one value a word"));
        }
        let columns = Column::ALL.into_iter().zip(&self.0);
        let sent = columns.filter(|(column, values)| *column == Column::Form || !values.is_empty());
        sentence.refill(sent.map(|(column, values)| (column, values.iter().copied())))
    }
}

/// A reply in the making.
pub struct Results {
    encoded: Vec<u8>,
    columns: Vec<u8>,
}

impl Results {
    /// With room for about this many bytes.
    pub fn with_capacity(bytes: usize) -> Self {
        Self { encoded: Vec::with_capacity(bytes), columns: Vec::with_capacity(bytes.min(4 << 10)) }
    }

    /// Adds the columns that the pipeline wrote.
    pub fn push_sentence(&mut self, sentence: &Sentence) {
        self.columns.clear();
        for (column, number) in
            Column::ALL.into_iter().zip(1..).filter(|&(column, _)| sentence.is_edited(column))
        {
            for value in sentence.tokens().map(|token| sentence.get(token, column).unwrap_or("_")) {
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

    /// Protobuf reads one message behind another as both together.
    pub fn finish(mut self, rest: &impl Message) -> Encoded {
        rest.encode_raw(&mut self.encoded);
        Encoded(self.encoded.into())
    }
}

#[inline]
fn open_field(number: u32, length: usize, out: &mut Vec<u8>) {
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
            .prop_map(|[form, feats, misc]| proto::Sentence { form, feats, misc, ..Default::default() })
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(200))]
        #[test]
        fn it_reads_and_writes_what_the_generated_types_do(sent in prop::collection::vec(sentences(), 0..4)) {
            let request = proto::AnnotateRequest { pipeline: "p".into(), version: "v".into(), sentences: sent.clone() };
            let later_fields = [0x78, 7, 0x82, 1, 1, b'x'];
            let request = Encoded([&later_fields[..], &request.encode_to_vec()].concat().into());
            let Choice { name, version } = request.choice().unwrap();
            prop_assert_eq!([name, version], ["p", "v"]);

            let (mut columns, mut sentence, mut results) = (Columns::default(), Sentence::default(), Results::with_capacity(0));
            for message in request.items() {
                columns.read(message, &mut sentence, |_| Ok(()))?;
                for (token, column) in sentence.tokens().flat_map(|token| [(token, Column::Form), (token, Column::Feats), (token, Column::Misc)]) {
                    let value = sentence.get(token, column).unwrap().to_owned();
                    sentence.set(token, column, &value);
                }
                results.push_sentence(&sentence);
            }
            let mut expected = proto::AnnotateResponse { version: "v".into(), ..Default::default() };
            let reply = results.finish(&expected);
            expected.results.extend(sent.into_iter().map(|sentence| proto::SentenceResult { result: Some(sentence_result::Result::Sentence(sentence)) }));
            prop_assert_eq!(reply.0, expected.encode_to_vec());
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
