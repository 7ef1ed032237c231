use serde::{Deserialize, Serialize};

use crate::text::Text;

/// What a parameter wants its argument converted to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Type {
    Any,
    Text,
    Char,
    Boolean,
    Int,
    Long,
    Integer,
    Double,
    Decimal,
    Date,
    Time,
    Datetime,
    /// It arrives as microseconds.
    Duration,
    /// The enum's name, its members' names and, if a cell may give those instead, their values.
    Enum(Text, Vec<Text>, #[serde(default, skip_serializing_if = "Vec::is_empty")] Vec<Text>),
    Optional(Box<Type>),
    List(Box<Type>),
    Set(Box<Type>),
    Tuple(Vec<Type>),
    Map(Box<Type>, Box<Type>),
    /// A map with a type for each key: its name, its fields, and whether it takes other keys too.
    Record(Text, Vec<(Text, Type)>, bool),
    Union(Vec<Type>),
    /// A class that has no converter, so that only a symbol can supply the argument.
    Object(Text),
    /// A type that the worker builds, by this tag, from a value of the inner type.
    Wrapped(u64, Box<Type>),
}
