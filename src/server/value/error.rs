//! Why a value is no argument of a type.

use std::borrow::Cow;
use std::fmt;

use bridge_protocol::{Type, Value};

use super::types::type_name;

const MAX_QUOTED_CHARS: usize = 200;

/// A sentence on what is wrong with the text or how to mend it. Empty if that is plain to see.
pub(super) type Hint = Cow<'static, str>;

pub(super) const NO_HINT: Hint = Cow::Borrowed("");

/// Names the innermost part that failed: for a list of integers, the item that is none.
#[derive(Clone, Debug, PartialEq)]
pub struct ConversionError {
    text: String,
    /// The part itself, if it holds objects, whose text only their worker knows.
    pub unshown: Option<Box<Value>>,
    type_name: String,
    hint: Hint,
    has_converter: bool,
}

impl ConversionError {
    pub(super) fn new(text: &str, wanted: &Type, hint: impl Into<Hint>) -> Self {
        let has_converter = !matches!(wanted, Type::Object(_));
        let (type_name, hint) = (type_name(wanted), hint.into());
        ConversionError { text: quoted(text), unshown: None, type_name, hint, has_converter }
    }

    pub fn set_text(&mut self, text: &str) {
        self.text = quoted(text);
    }

    /// With `mask` in place of the text, and without the hint, which may quote it.
    pub fn masked(self, mask: &str) -> Self {
        ConversionError { text: mask.into(), hint: NO_HINT, ..self }
    }

    /// The name of the class that was wanted, if the cause is that no text converts to it.
    pub fn missing_converter(&self) -> Option<&str> {
        (!self.has_converter).then_some(&self.type_name)
    }
}

impl fmt::Display for ConversionError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "Can't convert {} to {}.", self.text, self.type_name)?;
        if self.hint.is_empty() { Ok(()) } else { write!(formatter, " {}", self.hint) }
    }
}

impl std::error::Error for ConversionError {}

fn quoted(text: &str) -> String {
    let text = text.trim();
    if text.is_empty() { "a blank".into() } else { shortened(text).into() }
}

pub(super) fn shortened(text: &str) -> Cow<'_, str> {
    match text.char_indices().nth(MAX_QUOTED_CHARS) {
        Some((end, _)) => format!("{}…", &text[..end]).into(),
        None => text.into(),
    }
}
