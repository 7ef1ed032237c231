//! The text that a cell shows for a value.

use std::borrow::Cow;

use bridge_protocol::{Parts, Value};

use super::{calendar, hash_table, number};
use crate::slim::write_double;

/// What a cell shows. Only its worker knows the text of a `Ref`, so resolve those first.
pub fn text(value: &Value) -> Cow<'_, str> {
    Cow::Borrowed(match value {
        Value::Null => "null",
        Value::Void => "/__VOID__/",
        Value::Bool(true) => "true",
        Value::Bool(false) => "false",
        Value::Text(text) | Value::Opaque(text) | Value::BigInteger(text) => text,
        _ => {
            let mut out = String::new();
            write(&mut out, value);
            return out.into();
        }
    })
}

pub(super) fn write(out: &mut String, value: &Value) {
    match value {
        Value::Int(number) => out.push_str(itoa::Buffer::new().format(*number)),
        Value::Float(number) => write_double(out, *number),
        Value::Decimal(digits) => number::write_decimal(out, digits),
        Value::Date(iso) => calendar::write_java_date(out, iso),
        Value::Array(items) | Value::List(items) => write_list(out, items),
        Value::Set(members) => write_list(out, sorted(members)),
        Value::Map(entries) => write_map(out, entries),
        Value::Packed(packed) => write_next(out, &mut packed.parts()),
        Value::Wrapped(_, inner) => write(out, inner),
        Value::Ref(handle) => out.extend(["object #", itoa::Buffer::new().format(*handle)]),
        Value::Null
        | Value::Void
        | Value::Bool(_)
        | Value::Text(_)
        | Value::Opaque(_)
        | Value::BigInteger(_) => out.push_str(&text(value)),
    }
}

fn write_list<'a>(out: &mut String, items: impl IntoIterator<Item = &'a Value>) {
    out.push('[');
    for (index, item) in items.into_iter().enumerate() {
        if index > 0 {
            out.push_str(", ");
        }
        write(out, item);
    }
    out.push(']');
}

/// Writes the text of the next of a packed value's parts.
pub fn write_next(out: &mut String, parts: &mut Parts) {
    let Some(length) = parts.open_array() else { return write(out, &parts.take()) };
    out.push('[');
    for index in 0..length {
        if index > 0 {
            out.push_str(", ");
        }
        write_next(out, parts);
    }
    out.push(']');
}

/// FitNesse compares maps as text, so every tab and line break must be as it writes them.
fn write_map(out: &mut String, entries: &[(Value, Value)]) {
    if entries.is_empty() {
        return out.push_str("<table class=\"hash_table\"/>");
    }
    out.push_str("<table class=\"hash_table\">\n");
    for (key, value) in entries {
        out.push_str("\t<tr class=\"hash_row\">\n");
        for (tag, part) in
            [("\t\t<td class=\"hash_key\">", key), ("\t\t<td class=\"hash_value\">", value)]
        {
            out.push_str(tag);
            match part {
                Value::Map(inner) => write_map(out, inner),
                _ => hash_table::write_cell_content(out, &text(part)),
            }
            out.push_str("</td>\n");
        }
        out.push_str("\t</tr>\n");
    }
    out.push_str("</table>");
}

/// The members of a set: numbers by size, then dates by time and all else by text, then containers.
pub fn sorted(members: &[Value]) -> Vec<&Value> {
    ranked(members).into_iter().map(|(_, member)| member).collect()
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Rank<'a> {
    /// The nearest double, as an integer that sorts like it, and then the exact value.
    Number(i64, i128),
    Text(Cow<'a, str>),
    Container(Vec<Rank<'a>>),
}

fn ranked(members: &[Value]) -> Vec<(Rank<'_>, &Value)> {
    let mut ranked: Vec<_> = members.iter().map(|member| (rank(member), member)).collect();
    ranked.sort_by(|one, other| one.0.cmp(&other.0));
    ranked
}

fn rank(value: &Value) -> Rank<'_> {
    let number = |nearest: f64, exact| {
        let size = nearest.abs().to_bits().cast_signed();
        Rank::Number(if nearest < 0.0 { -size } else { size }, exact)
    };
    match value {
        Value::Int(exact) => number(*exact as f64, i128::from(*exact)),
        Value::Float(exact) => number(*exact, *exact as i128),
        Value::BigInteger(digits) | Value::Decimal(digits) => {
            number(digits.parse().unwrap_or(f64::NAN), digits.parse().unwrap_or_default())
        }
        Value::Date(iso) => Rank::Text(iso.into()),
        Value::Array(items) | Value::List(items) => {
            Rank::Container(items.iter().map(rank).collect())
        }
        Value::Set(members) => {
            Rank::Container(ranked(members).into_iter().map(|(rank, _)| rank).collect())
        }
        Value::Map(entries) => Rank::Container(
            entries.iter().flat_map(|(key, value)| [rank(key), rank(value)]).collect(),
        ),
        _ => Rank::Text(text(value)),
    }
}
