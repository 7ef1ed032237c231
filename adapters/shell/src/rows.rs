//! Reads the rows that a function printed.

use std::collections::HashSet;
use std::fmt;

use bridge_protocol::Value;
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

/// Arrays inside more arrays than this stay JSON text.
const MAX_DEPTH: usize = 16;

pub struct PrintedRows {
    /// The first line of TSV, which may have been meant as something else.
    pub header: Option<Vec<String>>,
    pub rows: Vec<Value>,
}

/// JSON objects, bare or in arrays, or TSV with a header line. The error says what is wrong.
pub fn query_rows(printed: &str) -> Result<PrintedRows, String> {
    let printed = printed.trim_start_matches('\u{feff}');
    match printed.trim_start().chars().next() {
        None => Ok(PrintedRows { header: None, rows: Vec::new() }),
        Some('[' | '{') => Ok(PrintedRows { header: None, rows: from_json(printed)? }),
        Some(_) => from_tsv(printed),
    }
}

/// A line for each row, with tabs between its cells.
pub fn table_rows(printed: &str) -> Vec<Value> {
    printed.lines().map(|line| Value::Array(line.split('\t').map(Value::from).collect())).collect()
}

fn from_tsv(printed: &str) -> Result<PrintedRows, String> {
    let mut lines = (1..).zip(printed.lines()).skip_while(|(_, line)| line.is_empty());
    let header = lines.next().unwrap_or_default().1.split('\t');
    let header: Vec<_> = header.map(|name| name.trim().to_owned()).collect();
    // With one column, a blank line is a row whose value is empty.
    let rows = lines.filter(|(_, line)| header.len() == 1 || !line.is_empty()).map(|(n, line)| {
        let (count, expected) = (line.split('\t').count(), header.len());
        if count != expected {
            return Err(format!("line {n} has {count} fields, and the header has {expected}"));
        }
        row(header.iter().cloned().zip(line.split('\t').map(Value::from)).collect())
    });
    Ok(PrintedRows { rows: rows.collect::<Result<_, _>>()?, header: Some(header) })
}

fn from_json(printed: &str) -> Result<Vec<Value>, String> {
    let stream = serde_json::Deserializer::from_str(printed);
    let objects: Result<Vec<Object>, _> = match printed.trim_start().starts_with('[') {
        true => stream
            .into_iter()
            .collect::<Result<Vec<Vec<_>>, _>>()
            .map(|arrays| arrays.into_iter().flatten().collect()),
        false => stream.into_iter().collect(),
    };
    let objects = objects.map_err(|error| error.to_string())?;
    objects.into_iter().map(|Object(fields)| row(fields)).collect()
}

fn cell(json: &RawValue, depth: usize) -> Value {
    let json = json.get();
    if let Ok(text) = serde_json::from_str::<Option<String>>(json) {
        return text.map_or(Value::Null, Value::Text);
    }
    match serde_json::from_str::<Vec<&RawValue>>(json) {
        Ok(items) if depth < MAX_DEPTH => {
            Value::Array(items.into_iter().map(|item| cell(item, depth + 1)).collect())
        }
        _ => json.into(),
    }
}

fn row(fields: Vec<(String, Value)>) -> Result<Value, String> {
    let mut names = HashSet::new();
    if let Some((name, _)) = fields.iter().find(|(name, _)| !names.insert(name)) {
        return Err(format!("two columns are named `{name}`"));
    }
    let pairs = fields.into_iter().map(|(name, value)| Value::Array(vec![name.into(), value]));
    Ok(Value::Array(pairs.collect()))
}

/// Unlike serde_json's own maps and numbers, it keeps repeated names and the digits of `7.50`.
struct Object(Vec<(String, Value)>);

impl<'de> Deserialize<'de> for Object {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Object(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Object {
    type Value = Object;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<M: MapAccess<'de>>(mut self, mut map: M) -> Result<Object, M::Error> {
        while let Some((name, json)) = map.next_entry::<String, &RawValue>()? {
            self.0.push((name, cell(json, 0)));
        }
        Ok(self)
    }
}
