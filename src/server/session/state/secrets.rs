use std::cmp::Reverse;
use std::collections::BTreeSet;

use bridge_protocol::Value;

use crate::server::value;

/// FitNesse hides the value of a symbol whose name starts with this.
pub const SECRET_PREFIX: &str = "SECRET_";
pub const MASK: &str = "*****";

/// The texts that secret symbols have held, longest first, as one may contain another.
#[derive(Default)]
pub struct Secrets(BTreeSet<(Reverse<usize>, String)>);

impl Secrets {
    pub fn note(&mut self, symbol: &str, value: &Value) {
        if symbol.starts_with(SECRET_PREFIX) && !matches!(value, Value::Null | Value::Void) {
            let text = value::text(value).trim().to_owned();
            self.0.extend((!text.is_empty()).then_some((Reverse(text.len()), text)));
        }
    }

    pub fn mask(&self, text: String) -> String {
        self.0.iter().fold(text, |text, (_, secret)| text.replace(secret, MASK))
    }
}
