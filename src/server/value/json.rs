//! JSON in a cell, one level at a time, so that each part is read as the type that it is for.

use bridge_protocol::{MAX_DEPTH, Value};
use indexmap::IndexMap;
use serde_json::value::RawValue;

use super::number;

pub(super) enum Json<'t> {
    Text(String),
    /// As it was written, so that a number keeps every digit.
    Other(&'t str),
}

impl<'t> Json<'t> {
    fn new(raw: &'t RawValue) -> Self {
        serde_json::from_str(raw.get()).map_or(Json::Other(raw.get()), Json::Text)
    }

    pub fn text(&self) -> &str {
        match self {
            Json::Text(text) => text,
            Json::Other(text) => text,
        }
    }

    /// For a part that has no declared type. None if it nests too deeply.
    pub fn value(&self) -> Option<Value> {
        self.value_within(MAX_DEPTH)
    }

    fn value_within(&self, depth: usize) -> Option<Value> {
        let inner = |json: &Json| json.value_within(depth.checked_sub(1)?);
        match *self {
            Json::Text(ref text) => Some(text.as_str().into()),
            Json::Other("null") => Some(Value::Null),
            Json::Other(word @ ("true" | "false")) => Some(Value::Bool(word == "true")),
            Json::Other(text) if let Some(items) = any_items(text) => {
                items.iter().map(inner).collect::<Option<_>>().map(Value::Array)
            }
            Json::Other(text) if let Some(entries) = entries(text) => {
                let entries = entries.iter().map(|(key, value)| inner(key).zip(inner(value)));
                entries.collect::<Option<_>>().map(Value::Map)
            }
            Json::Other(text) => number::integer(text).or_else(|_| number::double(text)).ok(),
        }
    }
}

/// The items of an array that holds a string or an object. Any other reads as a plain list.
pub(super) fn items(text: &str) -> Option<Vec<Json<'_>>> {
    text.contains(['"', '{']).then(|| any_items(text))?
}

fn any_items(text: &str) -> Option<Vec<Json<'_>>> {
    let items: Vec<&RawValue> = serde_json::from_str(text).ok()?;
    Some(items.into_iter().map(Json::new).collect())
}

pub(super) fn entries(text: &str) -> Option<Vec<(Json<'_>, Json<'_>)>> {
    let entries: IndexMap<String, &RawValue> =
        text.starts_with('{').then(|| serde_json::from_str(text).ok())??;
    Some(entries.into_iter().map(|(key, value)| (Json::Text(key), Json::new(value))).collect())
}
