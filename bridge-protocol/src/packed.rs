//! A large array that stays as MessagePack, where a cell takes 2 bytes and not a value's 64.

use serde::de::DeserializeOwned;
use serde::{Serialize, Serializer};

/// The bytes of one array, `list` or `wrapped` value. They are written, and read, part by part.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Packed {
    pub(crate) bytes: Vec<u8>,
    /// Whether it has a part that is not simple.
    pub needs_decoding: bool,
}

impl Packed {
    /// Its `length` items must follow.
    pub fn open_array(&mut self, length: usize) {
        rmp::encode::write_array_len(&mut self.bytes, length as u32)
            .expect("a Vec takes any bytes");
    }

    pub fn open_list(&mut self, length: usize) {
        self.open_tag("list");
        self.open_array(length);
    }

    /// The value to wrap must follow.
    pub fn open_wrapped(&mut self, tag: u64) {
        self.open_tag("wrapped");
        self.open_array(2);
        self.push(&tag);
    }

    pub fn push(&mut self, value: &impl Serialize) {
        rmp_serde::encode::write(&mut self.bytes, value).expect("a Vec takes any value");
    }

    pub fn byte_count(&self) -> usize {
        self.bytes.len()
    }

    pub fn is_list(&self) -> bool {
        self.parts().open_tag("list")
    }

    pub fn parts(&self) -> Parts<'_> {
        Parts(&self.bytes)
    }

    fn open_tag(&mut self, tag: &str) {
        self.bytes.push(rmp::Marker::FixMap(1).to_u8());
        self.push(&tag);
        self.needs_decoding = true;
    }
}

impl Serialize for Packed {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut reader = rmp_serde::Deserializer::from_read_ref(&self.bytes);
        serde_transcode::transcode(&mut reader, serializer)
    }
}

/// What is still to be read of some MessagePack.
#[derive(Clone, Copy)]
pub struct Parts<'b>(pub(crate) &'b [u8]);

impl<'b> Parts<'b> {
    /// If an array or `list` comes next, goes into it and gives its length.
    pub fn open_array(&mut self) -> Option<usize> {
        let mut inside = *self;
        inside.open_tag("list");
        let length = rmp::decode::read_array_len(&mut inside.0).ok()?;
        *self = inside;
        Some(length as usize)
    }

    /// The next value if it is text in UTF-8, as most cells are. Unlike `take`, this copies nothing.
    pub fn take_text(&mut self) -> Option<&'b str> {
        let (text, rest) = rmp::decode::read_str_from_slice(self.0).ok()?;
        self.0 = rest;
        Some(text)
    }

    /// The whole of the next value, which must be there.
    pub fn take<T: DeserializeOwned>(&mut self) -> T {
        rmp_serde::from_read(&mut self.0).expect("it was checked as it was packed")
    }

    /// None if the next value is faulty, or has more levels than `depth`.
    pub(crate) fn try_take<T: DeserializeOwned>(&mut self, depth: usize) -> Option<T> {
        let mut reader = rmp_serde::Deserializer::new(&mut self.0);
        reader.set_max_depth(depth);
        T::deserialize(&mut reader).ok()
    }

    /// If a map with this one key comes next, goes on to its value.
    pub(crate) fn open_tag(&mut self, tag: &str) -> bool {
        let Some(inside) = self.0.strip_prefix(&[rmp::Marker::FixMap(1).to_u8()]) else {
            return false;
        };
        let mut inside = Parts(inside);
        let is_tag = inside.take_text() == Some(tag);
        if is_tag {
            *self = inside;
        }
        is_tag
    }
}
