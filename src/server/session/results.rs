//! Puts results in the form that FitNesse needs, and refuses those that it would misread.

use bridge_protocol::{Packed, Parts, Purpose, Value};

use super::lookup::{Arguments, Call};
use super::query::Headers;
use super::state::Outcome;
use crate::server::value;
use crate::slim::{Exception, Item, ListWriter, misreading_of_item, misreading_of_result, quote};

/// Refusing a result as short as this would save nothing.
const SHORT_RESULT_BYTES: usize = 256;

/// A cell of one character takes 9 bytes in SLiM, and 2 when packed.
const SLIM_BYTES_PER_PACKED_BYTE: usize = 5;
const MAX_RESERVED_BYTES: usize = 64 << 20;

pub fn write(reply: &mut ListWriter, id: &str, outcome: &Outcome) {
    let written = match outcome {
        Ok(list @ Value::List(_)) => write_list(reply, id, list),
        Ok(list @ Value::Packed(packed)) if packed.is_list() => {
            // Growing by doubling would leave as much again behind in the heap.
            reply.reserve(
                (SLIM_BYTES_PER_PACKED_BYTE * packed.byte_count()).min(MAX_RESERVED_BYTES),
            );
            write_list(reply, id, list)
        }
        Ok(value) => {
            let text = value::text(value);
            check(&text, misreading_of_result).map(|()| reply.pair(id, &text))
        }
        Err(exception) => return reply.pair(id, &exception.to_result()),
    };
    if let Err(refusal) = written {
        reply.pair(id, &refusal.to_result());
    }
}

fn write_list(reply: &mut ListWriter, id: &str, list: &Value) -> Result<(), Exception> {
    check_items(list)?;
    reply.list(|pair| {
        pair.text(id);
        write_nested(pair, list);
    });
    Ok(())
}

fn check_items(value: &Value) -> Result<(), Exception> {
    match value {
        Value::Array(items) | Value::List(items) => items.iter().try_for_each(check_items),
        Value::Packed(packed) => check_next(&mut packed.parts()),
        Value::Int(_) | Value::Float(_) | Value::Date(_) => Ok(()),
        _ => check(&value::text(value), misreading_of_item),
    }
}

fn check_next(parts: &mut Parts) -> Result<(), Exception> {
    match parts.open_array() {
        Some(length) => (0..length).try_for_each(|_| check_next(parts)),
        None if let Some(text) = parts.take_text() => check(text, misreading_of_item),
        None => check_items(&parts.take()),
    }
}

fn check(text: &str, misreading: impl Fn(&str) -> Option<&'static str>) -> Result<(), Exception> {
    let Some(meaning) = misreading(text) else { return Ok(()) };
    Err(Exception::new(format!(
        "The result has text that FitNesse would take for {meaning}: {}",
        quote(text)
    )))
}

/// For a reply that is full. A stop still stops, since the worker has already acted on it.
pub fn refuse_if_long(outcome: Outcome, reply_limit: usize) -> Outcome {
    let (bytes, stop) = match &outcome {
        Ok(value) => (value::text(value).len(), None),
        Err(exception) => (exception.to_result().len(), exception.stop()),
    };
    if bytes <= SHORT_RESULT_BYTES {
        return outcome;
    }
    let refusal = Exception::new(format!(
        "This table's results come to more than {reply_limit} bytes, so this one was dropped. Split the table, or raise --max-frame-bytes."
    ));
    Err(refusal.stopping(stop))
}

/// Writes a value with its lists as SLiM lists.
fn write_nested(list: &mut ListWriter, value: &Value) {
    match value {
        Value::Array(items) | Value::List(items) => {
            list.list(|inner| items.iter().for_each(|item| write_nested(inner, item)))
        }
        Value::Packed(packed) => write_next(list, &mut packed.parts()),
        _ => list.text(&value::text(value)),
    }
}

fn write_next(list: &mut ListWriter, parts: &mut Parts) {
    match parts.open_array() {
        Some(length) => list.list(|inner| (0..length).for_each(|_| write_next(inner, parts))),
        None if let Some(text) = parts.take_text() => list.text(text),
        None => write_nested(list, &parts.take()),
    }
}

/// The value as SLiM would carry it.
pub fn as_text_and_lists(value: &Value) -> Value {
    match value {
        Value::Array(items) | Value::List(items) => {
            Value::Array(items.iter().map(as_text_and_lists).collect())
        }
        _ => value::text(value).into_owned().into(),
    }
}

/// FitNesse reports a query or table result that is not a list by itself, so that passes as it is.
pub fn shape(purpose: Purpose, call: &Call, headers: Option<&Headers>, result: Value) -> Outcome {
    if !matches!(purpose, Purpose::Query | Purpose::Table) {
        return Ok(result);
    }
    let mut rename = headers.map(Headers::renamer);
    let mut shape_row = |row, number| {
        let shaped = if purpose == Purpose::Query { query_row(row) } else { table_row(row) };
        let mut cells = shaped.map_err(|fault| {
            Exception::new(format!("Row {number} of the result of {} {fault}.", call.name))
        })?;
        rename.as_mut().map_or(Ok(()), |rename| rename(&mut cells))?;
        Ok(Value::Array(cells))
    };
    let rows = match result {
        Value::Array(rows) | Value::List(rows) => rows,
        Value::Set(rows) => value::sorted(&rows).into_iter().cloned().collect(),
        Value::Packed(rows) => return shape_packed(purpose, call, rows.parts(), shape_row),
        other => return Ok(other),
    };
    check_row_count(call, rows.len())?;
    let shaped = rows.into_iter().zip(1..).map(|(row, number)| shape_row(row, number));
    shaped.collect::<Result<_, _>>().map(Value::List)
}

fn shape_packed(
    purpose: Purpose,
    call: &Call,
    mut rows: Parts,
    mut shape_row: impl FnMut(Value, usize) -> Outcome,
) -> Outcome {
    let (count, mut shaped) = (rows.open_array().unwrap_or_default(), Box::<Packed>::default());
    check_row_count(call, count)?;
    shaped.open_list(count);
    for number in 1..=count {
        // One row of a table may be all of it.
        if purpose == Purpose::Table
            && let Some(length) = rows.open_array()
        {
            shaped.open_array(length);
            for _ in 0..length {
                let mut text = String::new();
                value::write_next(&mut text, &mut rows);
                shaped.push(&text);
            }
        } else {
            shaped.push(&shape_row(rows.take(), number)?);
        }
    }
    Ok(Value::Packed(shaped))
}

/// Only `doTable` is given rows.
fn check_row_count(call: &Call, returned: usize) -> Result<(), Exception> {
    match call.arguments {
        Arguments::Cells([Item::List(given)]) if returned < given.len() => {
            Err(Exception::new(format!(
                "doTable returned {returned} rows for a table of {}. Return one for each; an empty row changes nothing.",
                given.len()
            )))
        }
        _ => Ok(()),
    }
}

fn query_row(row: Value) -> Result<Vec<Value>, String> {
    let pair = |name, value| Ok(Value::Array(vec![cell(name), cell(value)]));
    let wrong = |found: &Value| {
        format!(
            "must be a map or a list of [name, value] pairs, but has {}. Have the database name the columns: return its cursor, or its rows as maps",
            quote(value::text(found))
        )
    };
    match row {
        Value::Map(fields) => fields.into_iter().map(|(name, value)| pair(name, value)).collect(),
        Value::Array(fields) | Value::List(fields) => {
            let shaped = fields.into_iter().map(|field| match field {
                Value::Array(parts) if parts.len() == 2 => {
                    table_row(Value::Array(parts)).map(Value::Array)
                }
                other => Err(wrong(&other)),
            });
            shaped.collect()
        }
        other => Err(wrong(&other)),
    }
}

fn table_row(row: Value) -> Result<Vec<Value>, String> {
    match row {
        Value::Array(cells) | Value::List(cells) => Ok(cells.into_iter().map(cell).collect()),
        other => Err(format!("must be a list of cells, but is {}", quote(value::text(&other)))),
    }
}

fn cell(value: Value) -> Value {
    match value {
        Value::Array(_) | Value::List(_) => value::text(&value).into_owned().into(),
        _ => value,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_set_of_rows_is_sorted() {
        let call = Call::method("queryTable_0", "query", &[], None);
        let rows = [10, 9].map(|number| Value::Map(vec![("n".into(), Value::Int(number))]));
        let shaped = shape(Purpose::Query, &call, None, Value::Set(rows.into())).unwrap();
        assert_eq!(value::text(&shaped), "[[[n, 9]], [[n, 10]]]");
    }
}
