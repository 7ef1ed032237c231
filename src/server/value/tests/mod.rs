mod arguments;
mod properties;
mod results;

use bridge_protocol::{Type, Value};
use serde_json::json;

use super::{ConversionError, Converter};

fn parse(text: &str, wanted: &Type) -> Result<Value, ConversionError> {
    Converter::default().parse(text, wanted)
}

fn convert(value: &Value, wanted: &Type) -> Result<Value, ConversionError> {
    Converter::default().convert(value, wanted)
}

/// A type in the notation of the worker protocol.
fn kind(notation: serde_json::Value) -> Type {
    serde_json::from_value(notation).unwrap()
}

/// A value in the notation of the worker protocol.
fn value(notation: serde_json::Value) -> Value {
    serde_json::from_value(notation).unwrap()
}

fn map_of_texts() -> Type {
    kind(json!({"map": ["text", "text"]}))
}
