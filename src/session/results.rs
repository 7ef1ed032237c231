//! Puts results in the form that FitNesse needs, and refuses those that it would misread.

use bridge_protocol::{Purpose, Value};

use super::exception::{Exception, Outcome, quote};
use super::instruction::Invocation;
use crate::value;
use crate::wire::{DecodeError, Item, ListWriter, decode};

/// FitNesse skips the rest of a table or page, and fails nothing, if a result holds one of these.
const IGNORE_MARKERS: [&str; 2] =
    ["__EXCEPTION__:IGNORE_SCRIPT_TEST:", "__EXCEPTION__:IGNORE_ALL_TESTS:"];

/// Refusing a result as short as this would save nothing.
const SHORT_RESULT_BYTES: usize = 256;

pub fn write(reply: &mut ListWriter, id: &str, outcome: &Outcome) {
    reply.list(|pair| {
        pair.text(id);
        let written = match outcome {
            Ok(list @ Value::List(_)) => check_items(list).map(|()| write_nested(pair, list)),
            Ok(value) => {
                let text = value::text(value);
                check_whole_text(&text).map(|()| pair.text(&text))
            }
            Err(exception) => return pair.text(&exception.to_result()),
        };
        if let Err(refusal) = written {
            pair.text(&refusal.to_result());
        }
    });
}

fn check_whole_text(text: &str) -> Result<(), Exception> {
    match text {
        "IGNORE_SCRIPT_TEST" => Err(misread(text, "an order to ignore tests")),
        _ if text.starts_with("__EXCEPTION__:") => Err(misread(text, "an exception")),
        _ => check_text(text),
    }
}

fn check_items(value: &Value) -> Result<(), Exception> {
    match value {
        Value::Array(items) | Value::List(items) => items.iter().try_for_each(check_items),
        Value::Int(_) | Value::Float(_) | Value::Date(_) => Ok(()),
        _ => check_text(&value::text(value)),
    }
}

fn check_text(text: &str) -> Result<(), Exception> {
    // Unlike us, FitNesse takes a list of any depth, and drops whatever follows it.
    if text.starts_with('[') && !matches!(decode(text), Err(DecodeError::Corrupt { .. })) {
        return Err(misread(text, "a SLiM list"));
    }
    if IGNORE_MARKERS.iter().any(|marker| text.len() >= marker.len() && text.contains(marker)) {
        return Err(misread(text, "an order to ignore tests"));
    }
    Ok(())
}

/// SLiM has no way to escape such text.
fn misread(text: &str, meaning: &str) -> Exception {
    Exception::new(format!(
        "The result has text that FitNesse would take for {meaning}: {}",
        quote(text)
    ))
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
    Err(stop.into_iter().fold(refusal, Exception::stopping))
}

/// Writes a value with its lists as SLiM lists.
pub fn write_nested(list: &mut ListWriter, value: &Value) {
    match value {
        Value::Array(items) | Value::List(items) => {
            list.list(|inner| items.iter().for_each(|item| write_nested(inner, item)))
        }
        _ => list.text(&value::text(value)),
    }
}

/// FitNesse reports a query or table result that is not a list by itself, so that passes as it is.
pub fn shape(purpose: Purpose, call: &Invocation, result: Value) -> Outcome {
    let rows = match (purpose, result) {
        (Purpose::Query | Purpose::Table, Value::Array(rows) | Value::List(rows)) => rows,
        (Purpose::Query | Purpose::Table, Value::Set(rows)) => {
            value::sorted(&rows).into_iter().cloned().collect()
        }
        (_, other) => return Ok(other),
    };
    if let (Purpose::Table, [Item::List(given)]) = (purpose, call.arguments)
        && rows.len() < given.len()
    {
        let (returned, given) = (rows.len(), given.len());
        return Err(Exception::new(format!(
            "doTable returned {returned} rows for a table of {given}. Return one for each; an empty row changes nothing."
        )));
    }
    let shape_row = if purpose == Purpose::Query { query_row } else { table_row };
    let shaped = rows.into_iter().enumerate().map(|(position, row)| {
        shape_row(row).map_err(|fault| {
            Exception::new(format!(
                "Row {} of the result of {} {fault}.",
                position + 1,
                call.name()
            ))
        })
    });
    shaped.collect::<Result<_, _>>().map(Value::List)
}

fn query_row(row: Value) -> Result<Value, String> {
    let pair = |name, value| Ok(Value::Array(vec![cell(name), cell(value)]));
    let wrong = |found: &Value| {
        format!(
            "must be a map or a list of [name, value] pairs, but has {}",
            quote(value::text(found))
        )
    };
    let fields: Result<_, String> = match row {
        Value::Map(fields) => fields.into_iter().map(|(name, value)| pair(name, value)).collect(),
        Value::Array(fields) | Value::List(fields) => {
            let shaped = fields.into_iter().map(|field| match field {
                Value::Array(parts) if parts.len() == 2 => table_row(Value::Array(parts)),
                other => Err(wrong(&other)),
            });
            shaped.collect()
        }
        other => Err(wrong(&other)),
    };
    fields.map(Value::Array)
}

fn table_row(row: Value) -> Result<Value, String> {
    match row {
        Value::Array(cells) | Value::List(cells) => {
            Ok(Value::Array(cells.into_iter().map(cell).collect()))
        }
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
    use crate::session::instruction::Action;

    #[test]
    fn a_set_of_rows_is_sorted() {
        let action = Action::Call { method: "query", symbol: None };
        let call = Invocation { instance: "queryTable_0", action, arguments: &[] };
        let rows = [10, 9].map(|number| Value::Map(vec![("n".into(), Value::Int(number))]));
        let shaped = shape(Purpose::Query, &call, Value::Set(rows.into())).unwrap();
        assert_eq!(value::text(&shaped), "[[[n, 9]], [[n, 10]]]");
    }
}
