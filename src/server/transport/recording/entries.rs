//! Splits a recording into its JSON values: one on each line, unless a formatter has spread them.

use std::iter;

use serde::de::IgnoredAny;
use serde_json::{Deserializer, Error, Value};

const BOM: &[u8] = "\u{feff}".as_bytes();

/// Each value with the line on which it begins. A fault comes with its own line, and is the last.
pub fn entries(mut rest: &[u8]) -> impl Iterator<Item = (usize, Result<Value, String>)> {
    let (mut number, mut last_length) = (1, 0);
    iter::from_fn(move || {
        let after = rest[last_length..].trim_ascii_start();
        let entry = after.strip_prefix(BOM).unwrap_or(after).trim_ascii_start();
        number += memchr::memchr_iter(b'\n', &rest[..rest.len() - entry.len()]).count();
        let mut values = Deserializer::from_slice(entry).into_iter();
        Some(match values.next()? {
            Ok(value) => {
                (rest, last_length) = (entry, values.byte_offset());
                (number, Ok(value))
            }
            Err(error) => {
                (rest, last_length) = (&[], 0);
                let (lines_further, fault) = explain(entry, &error);
                (number + lines_further, Err(fault))
            }
        })
    })
}

/// How many lines into the entry the fault is, and what it is.
fn explain(entry: &[u8], error: &Error) -> (usize, String) {
    let (line, later) = entry.split_at(memchr::memchr(b'\n', entry).unwrap_or(entry.len()));
    let is_unfinished =
        serde_json::from_slice::<IgnoredAny>(line.trim_ascii_end()).is_err_and(|it| it.is_eof());
    let goes_on = later.trim_ascii_start().first().is_some_and(|next| *next != b'{');
    if is_unfinished && !goes_on && line.starts_with(b"{") {
        (0, "the line is cut short. Delete it to replay the rest.".into())
    } else if error.is_eof() {
        (0, "the file ends inside the entry that begins here.".into())
    } else {
        (
            error.line().saturating_sub(1),
            format!("this is not JSON, from column {}.", error.column()),
        )
    }
}
