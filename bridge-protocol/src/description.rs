use serde::{Deserialize, Serialize};

use crate::text::Text;

/// A fixture class, as error messages and `inspect` show it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Class {
    pub name: Text,
    pub doc: Option<Text>,
    pub constructor: Option<Method>,
    #[serde(default)]
    pub methods: Vec<Method>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Method {
    pub name: Text,
    /// The least and the most arguments, where the language can tell.
    pub arity: Option<(usize, Option<usize>)>,
    /// Names and types, in the language's own words.
    #[serde(default)]
    pub parameters: Vec<(Text, Option<Text>)>,
    pub returns: Option<Text>,
    pub doc: Option<Text>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LoadError {
    pub source: Text,
    pub message: Text,
}
