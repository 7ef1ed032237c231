//! Pages with no markup, and a server that answers by a rule.

use std::sync::Arc;

use bridge_protocol::Value;

use crate::runner::markup::{Cell, Document, Part, PlacedTable, Row, Table, escape};
use crate::runner::pages::Source;
use crate::runner::tables::{Judge, JudgedPage, Server};
use crate::slim::{Item, ListWriter, decode};

/// Lines that start with `|` are rows. The tables after a line `tear down` are a TearDown's.
pub fn document(text: &str) -> Document {
    let source = Source::new("Page.wiki".into(), text.into());
    let (mut document, mut rows, mut is_tear_down) = (Document::default(), Vec::new(), false);
    for line in source.text.lines().chain([""]) {
        if let Some(cells) = line.strip_prefix('|') {
            let cell = |cell: &str| {
                let start = cell.as_ptr().addr() - source.text.as_ptr().addr();
                Cell { html: escape(cell.trim()).into(), range: start..start + cell.len() }
            };
            rows.push(Row {
                cells: cells.split_terminator('|').map(cell).collect(),
                ..Row::default()
            });
        } else if !rows.is_empty() {
            let table =
                Arc::new(Table { source: Arc::clone(&source), rows: std::mem::take(&mut rows) });
            document.parts.push(Part::Table(PlacedTable {
                table,
                is_tear_down,
                ..PlacedTable::default()
            }));
        }
        is_tear_down |= line == "tear down";
    }
    document
}

pub struct FakeServer<F> {
    /// Gets the words of an instruction after its id. None leaves out the result.
    pub answer: F,
    pub frames: Vec<String>,
}

impl<F: FnMut(&[String]) -> Option<serde_json::Value>> Server for FakeServer<F> {
    fn exchange(&mut self, frame: &str) -> Result<String, String> {
        self.frames.push(frame.into());
        let mut reply = ListWriter::default();
        for instruction in decode(frame).unwrap() {
            let words: Vec<_> =
                instruction.as_list().unwrap().iter().map(Item::to_string).collect();
            if let Some(answer) = (self.answer)(&words[1..]) {
                write(&mut reply, &serde_json::json!([words[0], answer]));
            }
        }
        Ok(reply.finish())
    }

    fn version(&self) -> f64 {
        0.5
    }

    /// An expression is a symbol's name, or else its value is 8.
    fn evaluate(
        &mut self,
        source: &str,
        symbol: &dyn Fn(&str) -> Option<String>,
    ) -> Result<Value, String> {
        Ok(symbol(source).map_or(Value::Int(8), Value::from))
    }
}

fn write(list: &mut ListWriter, value: &serde_json::Value) {
    match value.as_array() {
        Some(values) => list.list(|list| values.iter().for_each(|value| write(list, value))),
        None => list.text(&value.as_str().map_or_else(|| value.to_string(), str::to_owned)),
    }
}

/// Runs a page on which every call gives `result`.
pub fn run(text: &str, result: &serde_json::Value) -> JudgedPage {
    let answer =
        |words: &[String]| Some(if words[0] == "make" { "OK".into() } else { result.clone() });
    let mut server = FakeServer { answer, frames: Vec::new() };
    Judge::new().run_page("Page", &document(text), &|_| None, &mut server)
}
