//! Structured sentences and lists of words, read and written in protobuf's wire format directly.
//!
//! The generated types would allocate a string for every value, on a network thread, and could take
//! a hundred times the memory of their message.

use super::protobuf::{self, Reader};
use crate::{Column, Result, Sentence, invalid};
use bytes::Bytes;
use prost::Message;
use tonic::Status;

/// The field number of both `AnnotateRequest.sentences` and `LookupRequest.words`.
const ITEMS: u32 = 3;
/// The field number of both `AnnotateResponse.results` and `LookupResponse.entries`.
const RESULTS: u32 = 1;
/// The field number of `SentenceResult.sentence`.
const RESULT_SENTENCE: u32 = 1;
/// The field number of `AnnotateTextResponse.text`.
pub const TEXT: u32 = 1;
/// The field number of `AnnotateTextResponse.errors`.
pub const ERRORS: u32 = 2;

/// A column starts with this capacity, since growing it would show in the latency of one sentence.
const USUAL_WORDS: usize = 64;
/// The same holds for a buffer that takes a whole sentence.
pub const USUAL_SENTENCE_BYTES: usize = 4 << 10;

/// The pipeline or table that a request asks for.
#[derive(Message)]
pub struct Choice {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(string, tag = "2")]
    pub version: String,
}

/// An `AnnotateTextRequest` whose text is not copied out of the buffer that it arrived in.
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

/// Decodes the fields that `M` has, and checks that the others are well formed.
pub fn decode<M: Message + Default>(request: impl bytes::Buf) -> Result<M, Status> {
    M::decode(request).map_err(|error| Status::invalid_argument(error.to_string()))
}

/// The sentences or words of a request, which [`decode`] must have found well formed.
pub fn items(request: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut reader = Reader::new(request, 0);
    std::iter::from_fn(move || reader.next_field().ok()?)
        .filter(|field| field.number == ITEMS)
        .map(|field| field.content)
}

#[inline]
pub fn as_text(value: &[u8]) -> Result<&str> {
    std::str::from_utf8(value).map_err(|_| invalid!("a value is not UTF-8; encode it so"))
}

/// Reusable memory for reading `Sentence` messages, which have a field for each column, from 1.
#[derive(Default)]
pub struct Columns<'a> {
    values: [Vec<&'a str>; Column::ALL.len()],
}

impl<'a> Columns<'a> {
    /// Reads `message` into `sentence`. `check_length` may stop the reading of a long one.
    pub fn read(
        &mut self,
        message: &'a [u8],
        sentence: &mut Sentence,
        check_length: impl Fn(usize) -> Result<()>,
    ) -> Result<()> {
        self.read_values(message, check_length)?;
        let [forms, others @ ..] = &self.values;
        if forms.is_empty() && others.iter().any(|values| !values.is_empty()) {
            return Err(invalid!(
                "the sentence has no FORM; send that column too, with one value a word"
            ));
        }
        let columns = Column::ALL.into_iter().zip(&self.values);
        let sent = columns.filter(|(column, values)| *column == Column::Form || !values.is_empty());
        sentence.refill(sent.map(|(column, values)| (column, values.iter().copied())))
    }

    fn read_values(
        &mut self,
        message: &'a [u8],
        check_length: impl Fn(usize) -> Result<()>,
    ) -> Result<()> {
        for values in &mut self.values {
            values.clear();
        }
        let mut reader = Reader::new(message, Column::ALL.len() as u32);
        while let Some(field) = reader.next_field()? {
            let Some(values) = self.values.get_mut(field.number as usize - 1) else {
                continue;
            };
            if values.is_empty() {
                values.reserve(USUAL_WORDS);
            }
            values.push(as_text(field.content)?);
            check_length(values.len())?;
        }
        Ok(())
    }
}

/// The repeated field of a reply.
///
/// Protobuf reads concatenated messages as one, so the reply's other fields can follow these bytes.
pub struct Results {
    pub encoded: Vec<u8>,
    /// A sentence is encoded here first, because its length has to precede it.
    sentence: Vec<u8>,
}

impl Results {
    pub fn with_capacity(bytes: usize) -> Self {
        Self {
            encoded: Vec::with_capacity(bytes),
            sentence: Vec::with_capacity(bytes.min(USUAL_SENTENCE_BYTES)),
        }
    }

    /// Adds a `SentenceResult` with the columns that the pipeline wrote.
    pub fn push_sentence(&mut self, sentence: &Sentence) {
        self.sentence.clear();
        for (column, number) in Column::ALL.into_iter().zip(1..) {
            if !sentence.is_edited(column) {
                continue;
            }
            for token in sentence.tokens() {
                let value = sentence.get(token, column).unwrap_or("_");
                protobuf::write_header(number, value.len(), &mut self.sentence);
                self.sentence.extend_from_slice(value.as_bytes());
            }
        }
        let length = self.sentence.len();
        let result_length = protobuf::header_len(RESULT_SENTENCE, length) + length;
        protobuf::write_header(RESULTS, result_length, &mut self.encoded);
        protobuf::write_header(RESULT_SENTENCE, length, &mut self.encoded);
        self.encoded.extend_from_slice(&self.sentence);
    }

    pub fn push(&mut self, result: &impl Message) {
        protobuf::write_message(RESULTS, result, &mut self.encoded);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::server::proto::{self, sentence_result};
    use proptest::prelude::*;
    use proptest::sample::Index;

    /// Field 15 with the number 7, as a newer schema might send it.
    const UNKNOWN_NUMBER: &[u8] = &[0x78, 7];
    /// Field 16 with the string `x`.
    const UNKNOWN_STRING: &[u8] = &[0x82, 1, 1, b'x'];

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

    /// Reads the sentences of a request, and writes them back as if a pipeline had edited them.
    fn echo(request: &[u8]) -> Vec<u8> {
        let mut columns = Columns::default();
        let mut sentence = Sentence::default();
        let mut results = Results::with_capacity(0);
        for message in items(request) {
            columns.read(message, &mut sentence, |_| Ok(())).unwrap();
            for token in sentence.tokens() {
                for column in [Column::Form, Column::Feats, Column::Misc] {
                    let value = sentence.get(token, column).unwrap().to_owned();
                    sentence.set(token, column, &value);
                }
            }
            results.push_sentence(&sentence);
        }
        results.encoded
    }

    fn check_round_trip(sent: Vec<proto::Sentence>) {
        let request = proto::AnnotateRequest {
            pipeline: "p".into(),
            version: "v".into(),
            sentences: sent.clone(),
        };
        let request = [UNKNOWN_NUMBER, UNKNOWN_STRING, &request.encode_to_vec()].concat();
        let choice: Choice = decode(&request[..]).unwrap();
        assert_eq!(choice.name, "p");
        assert_eq!(choice.version, "v");

        let mut expected = proto::AnnotateResponse {
            version: "v".into(),
            ..Default::default()
        };
        let reply = [echo(&request), expected.encode_to_vec()].concat();
        for sentence in sent {
            let result = Some(sentence_result::Result::Sentence(sentence));
            expected.results.push(proto::SentenceResult { result });
        }
        assert_eq!(reply, expected.encode_to_vec());
    }

    fn check_with_one_byte_changed(sent: &proto::Sentence, place: Index, byte: u8) {
        let mut message = [&sent.encode_to_vec(), UNKNOWN_NUMBER].concat();
        *place.get_mut(&mut message) = byte;
        let mut sentence = Sentence::default();
        let read = Columns::default().read(&message, &mut sentence, |_| Ok(()));
        match (proto::Sentence::decode(&message[..]), read) {
            (Ok(decoded), Ok(())) => assert!(sentence.original_forms().eq(&decoded.form)),
            // Valid protobuf can still have columns of different lengths.
            (Ok(_), Err(error)) => assert!(error.to_string().contains(" a word")),
            (Err(_), read) => assert!(read.is_err()),
        }
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(200))]
        #[test]
        fn it_reads_and_writes_what_the_generated_types_do(
            sent in prop::collection::vec(sentences(), 0..4),
        ) {
            check_round_trip(sent);
        }

        #[test]
        fn it_refuses_what_they_refuse(
            sent in sentences(),
            place in any::<Index>(),
            byte in any::<u8>(),
        ) {
            check_with_one_byte_changed(&sent, place, byte);
        }
    }
}
