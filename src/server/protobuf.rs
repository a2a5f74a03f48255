//! The little of protobuf's wire format that reading and writing strings in place needs.
//!
//! A message is a series of fields. Each has a key, which is a varint of the field's number and
//! its wire type, and then a value. Strings and nested messages are length-delimited.

use crate::{Error, Result, invalid};
use prost::Message;

// These are the wire types, which are the low bits of a key.
const VARINT: u32 = 0;
const FIXED_64: u32 = 1;
const LENGTH_DELIMITED: u32 = 2;
const START_GROUP: u32 = 3;
const END_GROUP: u32 = 4;
const FIXED_32: u32 = 5;
const WIRE_TYPE_BITS: u32 = 3;

/// Each byte of a varint holds seven bits, lowest first, and has this bit set unless it is last.
const CONTINUES: u8 = 0x80;
/// Groups may nest as deeply as prost lets them. Without a limit, they could overflow the stack.
const MAX_DEPTH: usize = 100;

/// A string or a nested message.
pub struct Field<'a> {
    pub number: u32,
    pub content: &'a [u8],
}

#[derive(Clone, Copy)]
struct Key {
    number: u32,
    wire_type: u32,
}

/// Reads the length-delimited fields of a message.
pub struct Reader<'a> {
    rest: &'a [u8],
    known_fields: u32,
}

impl<'a> Reader<'a> {
    /// The fields numbered up to `known_fields` must be length-delimited. Later ones of other
    /// types may come from a newer schema, and are skipped.
    pub fn new(message: &'a [u8], known_fields: u32) -> Self {
        Self {
            rest: message,
            known_fields,
        }
    }

    #[inline]
    pub fn next_field(&mut self) -> Result<Option<Field<'a>>> {
        while !self.rest.is_empty() {
            let key = self.key().ok_or_else(malformed)?;
            if key.wire_type == LENGTH_DELIMITED {
                let content = self.delimited().ok_or_else(malformed)?;
                return Ok(Some(Field {
                    number: key.number,
                    content,
                }));
            }
            if key.number <= self.known_fields {
                return Err(malformed());
            }
            self.skip_value(key, 0).ok_or_else(malformed)?;
        }
        Ok(None)
    }

    #[inline]
    fn key(&mut self) -> Option<Key> {
        let key = u32::try_from(self.varint()?).ok()?;
        let number = key >> WIRE_TYPE_BITS;
        let wire_type = key & ((1 << WIRE_TYPE_BITS) - 1);
        (number > 0).then_some(Key { number, wire_type })
    }

    #[inline]
    fn delimited(&mut self) -> Option<&'a [u8]> {
        let length = usize::try_from(self.varint()?).ok()?;
        self.rest.split_off(..length)
    }

    #[inline]
    fn varint(&mut self) -> Option<u64> {
        let first = *self.rest.split_off_first()?;
        // Nearly all keys and lengths take one byte.
        if first < CONTINUES {
            return Some(first.into());
        }
        let mut value = u64::from(first & !CONTINUES);
        for shift in (7..u64::BITS).step_by(7) {
            let byte = *self.rest.split_off_first()?;
            // The tenth byte has only one bit left to fill.
            if shift == u64::BITS - 1 && byte > 1 {
                return None;
            }
            value |= u64::from(byte & !CONTINUES) << shift;
            if byte < CONTINUES {
                break;
            }
        }
        Some(value)
    }

    #[cold]
    fn skip_value(&mut self, key: Key, depth: usize) -> Option<()> {
        if depth == MAX_DEPTH {
            return None;
        }
        match key.wire_type {
            VARINT => self.varint().map(drop),
            FIXED_64 => self.rest.split_off(..8).map(drop),
            LENGTH_DELIMITED => self.delimited().map(drop),
            START_GROUP => self.skip_group(key.number, depth),
            FIXED_32 => self.rest.split_off(..4).map(drop),
            _ => None,
        }
    }

    fn skip_group(&mut self, number: u32, depth: usize) -> Option<()> {
        loop {
            let key = self.key()?;
            if key.wire_type == END_GROUP {
                return (key.number == number).then_some(());
            }
            self.skip_value(key, depth + 1)?;
        }
    }
}

#[cold]
fn malformed() -> Error {
    invalid!("the message is not valid protobuf; generate the client from `wordkin proto`")
}

/// Writes the key and the length that precede a string or a nested message.
#[inline]
pub fn write_header(number: u32, length: usize, out: &mut Vec<u8>) {
    write_varint(delimited_key(number), out);
    write_varint(length, out);
}

/// The number of bytes that [`write_header`] writes.
#[inline]
pub fn header_len(number: u32, length: usize) -> usize {
    prost::length_delimiter_len(delimited_key(number)) + prost::length_delimiter_len(length)
}

/// Writes a nested message as a field.
pub fn write_message(number: u32, message: &impl Message, out: &mut Vec<u8>) {
    write_varint(delimited_key(number), out);
    let written = message.encode_length_delimited(out);
    written.expect("a vector grows as needed");
}

#[inline]
fn delimited_key(number: u32) -> usize {
    (number << WIRE_TYPE_BITS | LENGTH_DELIMITED) as usize
}

#[inline]
fn write_varint(mut value: usize, out: &mut Vec<u8>) {
    while value >= usize::from(CONTINUES) {
        out.push(value as u8 | CONTINUES);
        value >>= 7;
    }
    out.push(value as u8);
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn is_readable(message: &[u8]) -> bool {
        let mut reader = Reader::new(message, 0);
        loop {
            match reader.next_field() {
                Ok(Some(_)) => {}
                Ok(None) => return true,
                Err(_) => return false,
            }
        }
    }

    /// To prost, `()` is a message whose fields are all unknown.
    fn prost_can_read(message: &[u8]) -> bool {
        <()>::decode(message).is_ok()
    }

    /// Keys of every wire type, among short values and varints of about the greatest length.
    fn fragments() -> impl Strategy<Value = Vec<Vec<u8>>> {
        let key = (0..24u8).prop_map(|key| vec![key]);
        let long_varint = (3..11usize, 0..3u8).prop_map(|(length, last)| {
            let mut bytes = vec![0xff; length];
            bytes.push(last);
            bytes
        });
        prop::collection::vec(prop_oneof![3 => key, 1 => long_varint], 0..6)
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(20_000))]
        #[test]
        fn it_skips_what_prost_skips(fragments in fragments()) {
            let message = fragments.concat();
            prop_assert_eq!(is_readable(&message), prost_can_read(&message));
        }
    }

    #[test]
    fn groups_nest_as_deeply_as_in_prost() {
        let start = (1 << WIRE_TYPE_BITS | START_GROUP) as u8;
        let end = (1 << WIRE_TYPE_BITS | END_GROUP) as u8;
        for depth in [1, MAX_DEPTH, MAX_DEPTH + 1, 1_000_000] {
            let message = [vec![start; depth], vec![end; depth]].concat();
            assert_eq!(is_readable(&message), prost_can_read(&message), "{depth}");
        }
    }
}
