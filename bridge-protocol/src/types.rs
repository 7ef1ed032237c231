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
    /// The enum's name and its members' names.
    Enum(Text, Vec<Text>),
    Optional(Box<Type>),
    List(Box<Type>),
    Set(Box<Type>),
    Tuple(Vec<Type>),
    Map(Box<Type>, Box<Type>),
    Union(Vec<Type>),
    /// A class that has no converter, so that only a symbol can supply the argument.
    Object(Text),
    /// A type that the worker builds, by this tag, from a value of the inner type.
    Wrapped(u64, Box<Type>),
}
