use std::fmt;

use serde::de::{self, Error as _, MapAccess, SeqAccess};
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::ids::Handle;
use crate::packed::Packed;
use crate::text::Text;

/// How deep a value may nest.
pub const MAX_DEPTH: usize = 128;

/// An argument or a result.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    #[default]
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(String),
    Array(Vec<Value>),
    Map(Vec<(Value, Value)>),
    /// The digits of an integer that does not fit `Int`.
    BigInteger(String),
    /// A decimal as its language writes it, perhaps with an exponent.
    Decimal(String),
    Ref(Handle),
    /// A value from which the worker builds the type that it gave this tag.
    Wrapped(u64, Box<Value>),
    Void,
    /// An object, known by its text alone.
    Opaque(String),
    Set(Vec<Value>),
    /// An ISO date that is to be shown as Java shows one.
    Date(String),
    /// A whole result that must reach FitNesse as a SLiM list.
    List(Vec<Value>),
    /// A whole argument or result that is too large to hold as values. Only the front end makes one.
    Packed(Box<Packed>),
}

impl Value {
    /// Whether any MessagePack library's own decoding yields the argument that is meant.
    pub fn is_simple(&self) -> bool {
        match self {
            Value::Null | Value::Int(_) | Value::Float(_) | Value::Text(_) => true,
            Value::Array(items) => items.iter().all(Value::is_simple),
            Value::Packed(packed) => !packed.needs_decoding,
            _ => false,
        }
    }

    pub fn unpacked(self) -> Value {
        match self {
            Value::Packed(packed) => packed.parts().take(),
            value => value,
        }
    }

    /// Whether this value, or any inside it, passes the test.
    pub fn contains(&self, test: &impl Fn(&Value) -> bool) -> bool {
        test(self)
            || match self {
                Value::Array(items) | Value::Set(items) | Value::List(items) => {
                    items.iter().any(|item| item.contains(test))
                }
                Value::Map(entries) => {
                    entries.iter().any(|(key, value)| key.contains(test) || value.contains(test))
                }
                Value::Wrapped(_, inner) => inner.contains(test),
                _ => false,
            }
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Value::Text(text.to_owned())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Value::Text(text)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Tag {
    Map,
    Integer,
    Decimal,
    Ref,
    Wrapped,
    Void,
    Opaque,
    Set,
    Date,
    List,
}

fn tagged<S: Serializer>(
    serializer: S,
    tag: Tag,
    content: &impl Serialize,
) -> Result<S::Ok, S::Error> {
    let mut map = serializer.serialize_map(Some(1))?;
    map.serialize_entry(&tag, content)?;
    map.end()
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Value::Null => serializer.serialize_unit(),
            Value::Bool(truth) => serializer.serialize_bool(*truth),
            Value::Int(number) => serializer.serialize_i64(*number),
            Value::Float(number) => serializer.serialize_f64(*number),
            Value::Text(text) => serializer.serialize_str(text),
            Value::Array(items) => items.serialize(serializer),
            Value::Map(entries) => tagged(serializer, Tag::Map, entries),
            Value::BigInteger(digits) => tagged(serializer, Tag::Integer, digits),
            Value::Decimal(digits) => tagged(serializer, Tag::Decimal, digits),
            Value::Ref(handle) => tagged(serializer, Tag::Ref, handle),
            Value::Wrapped(tag, inner) => tagged(serializer, Tag::Wrapped, &(tag, inner)),
            Value::Void => tagged(serializer, Tag::Void, &()),
            Value::Opaque(text) => tagged(serializer, Tag::Opaque, text),
            Value::Set(items) => tagged(serializer, Tag::Set, items),
            Value::Date(iso) => tagged(serializer, Tag::Date, iso),
            Value::List(items) => tagged(serializer, Tag::List, items),
            Value::Packed(packed) => packed.serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ValueVisitor)
    }
}

struct ValueVisitor;

impl<'de> de::Visitor<'de> for ValueVisitor {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, truth: bool) -> Result<Value, E> {
        Ok(Value::Bool(truth))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Value, E> {
        Ok(Value::Int(number))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Value, E> {
        Ok(i64::try_from(number).map_or_else(|_| Value::BigInteger(number.to_string()), Value::Int))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Value, E> {
        Ok(Value::Float(number))
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(text.into())
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Value, E> {
        Ok(Value::Text(Text::from_bytes(bytes.to_vec()).0))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Value, A::Error> {
        Vec::deserialize(de::value::SeqAccessDeserializer::new(items)).map(Value::Array)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Value, A::Error> {
        let not_tagged = || A::Error::custom("a map in a value must have exactly one key");
        let value = match map.next_key()?.ok_or_else(not_tagged)? {
            Tag::Map => Value::Map(map.next_value()?),
            Tag::Integer => Value::BigInteger(map.next_value::<Text>()?.0),
            Tag::Decimal => Value::Decimal(map.next_value::<Text>()?.0),
            Tag::Ref => Value::Ref(map.next_value()?),
            Tag::Wrapped => map.next_value().map(|(tag, inner)| Value::Wrapped(tag, inner))?,
            Tag::Void => map.next_value().map(|()| Value::Void)?,
            Tag::Opaque => Value::Opaque(map.next_value::<Text>()?.0),
            Tag::Set => Value::Set(map.next_value()?),
            Tag::Date => Value::Date(map.next_value::<Text>()?.0),
            Tag::List => Value::List(map.next_value()?),
        };
        match map.next_key::<de::IgnoredAny>()? {
            None => Ok(value),
            Some(_) => Err(not_tagged()),
        }
    }
}
