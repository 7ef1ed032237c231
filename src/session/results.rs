//! Puts results in the form that FitNesse needs, and refuses those that would abort its run.

use bridge_protocol::{Purpose, Value};

use super::exception::{Exception, Outcome, quote};
use super::instruction::Invocation;
use crate::value;
use crate::wire::{Item, ListWriter, decode};

pub fn write(reply: &mut ListWriter, id: &str, outcome: &Outcome) {
    reply.list(|pair| {
        pair.text(id);
        match outcome {
            Ok(list @ Value::List(_)) => write_nested(pair, list),
            Ok(value) => pair.text(&value::text(value)),
            Err(exception) => pair.text(&exception.to_result()),
        }
    });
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
        (
            Purpose::Query | Purpose::Table,
            Value::Array(rows) | Value::List(rows) | Value::Set(rows),
        ) => rows,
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
    let pair = |name, value| Ok(Value::Array(vec![cell(name)?, cell(value)?]));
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
            cells.into_iter().map(cell).collect::<Result<_, _>>().map(Value::Array)
        }
        other => Err(format!("must be a list of cells, but is {}", quote(value::text(&other)))),
    }
}

fn cell(value: Value) -> Result<Value, String> {
    match value {
        Value::Text(text) | Value::Opaque(text)
            if text.starts_with('[') && decode(&text).is_ok() =>
        {
            Err(format!("has text that FitNesse would read as a SLiM list, {}", quote(text)))
        }
        Value::Array(_) | Value::List(_) => Ok(value::text(&value).into_owned().into()),
        _ => Ok(value),
    }
}
