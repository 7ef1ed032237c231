//! Puts results in the form that FitNesse needs, and refuses those that it would misread.

use bridge_protocol::{Purpose, Value};

use super::lookup::{Arguments, Call};
use super::state::Outcome;
use crate::server::value;
use crate::slim::{Exception, Item, ListWriter, misreading_of_item, misreading_of_result, quote};

/// Refusing a result as short as this would save nothing.
const SHORT_RESULT_BYTES: usize = 256;

pub fn write(reply: &mut ListWriter, id: &str, outcome: &Outcome) {
    reply.list(|pair| {
        pair.text(id);
        let written = match outcome {
            Ok(list @ Value::List(_)) => check_items(list).map(|()| write_nested(pair, list)),
            Ok(value) => {
                let text = value::text(value);
                check(&text, misreading_of_result).map(|()| pair.text(&text))
            }
            Err(exception) => return pair.text(&exception.to_result()),
        };
        if let Err(refusal) = written {
            pair.text(&refusal.to_result());
        }
    });
}

fn check_items(value: &Value) -> Result<(), Exception> {
    match value {
        Value::Array(items) | Value::List(items) => items.iter().try_for_each(check_items),
        Value::Int(_) | Value::Float(_) | Value::Date(_) => Ok(()),
        _ => check(&value::text(value), misreading_of_item),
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
        _ => list.text(&value::text(value)),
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
pub fn shape(purpose: Purpose, call: &Call, result: Value) -> Outcome {
    let rows = match (purpose, result) {
        (Purpose::Query | Purpose::Table, Value::Array(rows) | Value::List(rows)) => rows,
        (Purpose::Query | Purpose::Table, Value::Set(rows)) => {
            value::sorted(&rows).into_iter().cloned().collect()
        }
        (_, other) => return Ok(other),
    };
    if let (Purpose::Table, Arguments::Cells([Item::List(given)])) = (purpose, call.arguments)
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
            Exception::new(format!("Row {} of the result of {} {fault}.", position + 1, call.name))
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

    #[test]
    fn a_set_of_rows_is_sorted() {
        let call = Call::method("queryTable_0", "query", &[], None);
        let rows = [10, 9].map(|number| Value::Map(vec![("n".into(), Value::Int(number))]));
        let shaped = shape(Purpose::Query, &call, Value::Set(rows.into())).unwrap();
        assert_eq!(value::text(&shaped), "[[[n, 9]], [[n, 10]]]");
    }
}
