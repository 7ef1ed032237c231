//! Keeps the values of `$SECRET_` symbols out of messages and reports.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use foldhash::HashSet;

/// FitNesse hides the value of a symbol whose name starts with this.
pub const SECRET_PREFIX: &str = "SECRET_";
pub const MASK: &str = "*****";

/// Messages cut long values short, so any part of a secret that is this long is masked too.
const PIECE_BYTES: usize = 12;

#[derive(Default)]
pub struct Secrets {
    pieces_by_length: BTreeMap<usize, HashSet<Box<[u8]>>>,
}

impl Secrets {
    pub fn add(&mut self, secret: &str) {
        // A log may put something before each line.
        let lines = secret.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty());
        for form in lines.flat_map(written_forms) {
            let length = form.len().min(PIECE_BYTES);
            let pieces = form.as_bytes().windows(length).map(Box::from);
            self.pieces_by_length.entry(length).or_default().extend(pieces);
        }
    }

    /// Where the secrets are in the text, in order. Those that overlap make one range.
    pub fn find(&self, text: &str) -> Vec<Range<usize>> {
        let mut ranges: Vec<Range<usize>> = Vec::new();
        if self.pieces_by_length.is_empty() {
            return ranges;
        }
        for start in 0..text.len() {
            for (length, pieces) in &self.pieces_by_length {
                let end = start + length;
                if text.as_bytes().get(start..end).is_some_and(|piece| pieces.contains(piece)) {
                    let range = text.floor_char_boundary(start)..text.ceil_char_boundary(end);
                    match ranges.last_mut() {
                        Some(last) if last.end > range.start => last.end = last.end.max(range.end),
                        _ => ranges.push(range),
                    }
                }
            }
        }
        ranges
    }

    pub fn mask<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let (mut masked, mut position) = (String::new(), 0);
        for range in self.find(text) {
            masked.extend([&text[position..range.start], MASK]);
            position = range.end;
        }
        if position == 0 { text.into() } else { (masked + &text[position..]).into() }
    }
}

/// As it is, and as it stands in HTML, in JSON, and in a literal of text or of bytes.
fn written_forms(line: &str) -> BTreeSet<String> {
    let html = line.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    let json = serde_json::Value::from(line).to_string();
    let json = &json[1..json.len() - 1];
    let ascii_json = json.encode_utf16().map(|unit| match unit {
        ..0x80 => char::from(unit as u8).into(),
        _ => format!("\\u{unit:04x}"),
    });
    let mut forms = BTreeSet::from([line.into(), html, json.into(), ascii_json.collect()]);
    let literal = line.replace('\\', r"\\").replace('\t', r"\t");
    for literal in [literal.replace('\'', r"\'"), literal] {
        let bytes = literal.bytes().map(|byte| match byte {
            b' '..=b'~' => char::from(byte).into(),
            _ => format!("\\x{byte:02x}"),
        });
        forms.extend([bytes.collect::<String>(), literal]);
    }
    forms
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_that_overlap_leave_nothing_of_either() {
        let mut secrets = Secrets::default();
        ["abcd", "cdef", "b"].iter().for_each(|secret| secrets.add(secret));
        assert_eq!(secrets.mask("<abcdef>"), "<*****>");
    }

    #[test]
    fn a_long_piece_is_masked_in_whole_characters_and_a_short_one_is_not() {
        let mut secrets = Secrets::default();
        secrets.add("é0123456789abcdefé");
        assert_eq!(secrets.mask("<456789abcdefè 0123>"), "<***** 0123>");
    }
}
