//! The front end's share of Test::FitNesse::Slim's conventions. The Perl adapter's layer has the rest.

use std::cmp::Reverse;

use bridge_protocol::{ClassName, Value};

use super::{Rules, spelling, under_imports};
use crate::value::parse_hash_table;

pub struct PerlSlim;

impl Rules for PerlSlim {
    /// Longest first, and the newest of equals.
    fn import_order<'i>(&self, imports: &'i [String]) -> Vec<&'i str> {
        let mut ordered: Vec<_> = imports.iter().rev().map(String::as_str).collect();
        ordered.sort_by_key(|import| Reverse(import.len()));
        ordered
    }

    fn class_names(&self, imports: &[String], name: &str) -> Vec<ClassName> {
        under_imports(&self.import_order(imports), name)
    }

    /// The last spelling is that of the older Test::Slim, where every capital starts a word.
    fn method_names(&self, name: &str) -> Vec<String> {
        let current = spelling::snake_case(name, |previous, letter, following| {
            let starts_word =
                following.len() > 1 && following[..2].iter().all(|next| next.is_lowercase());
            letter.is_uppercase()
                && (previous.is_lowercase()
                    || previous.is_ascii_digit()
                    || (previous.is_uppercase() && starts_word))
        });
        vec![
            name.to_owned(),
            current,
            spelling::snake_case(name, |_, letter, _| letter.is_uppercase()),
        ]
    }

    fn is_static_call(&self, _name: &str) -> bool {
        false
    }

    fn has_last_resort(&self) -> bool {
        false
    }

    fn read_argument(&self, text: &str) -> Option<Value> {
        let entries = parse_hash_table(text)?.into_iter();
        Some(Value::Map(
            entries.map(|(key, value)| (key.trim().into(), value.trim().into())).collect(),
        ))
    }

    fn refers_ahead(&self) -> bool {
        false
    }
}
