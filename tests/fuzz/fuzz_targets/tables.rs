#![no_main]

use std::sync::Arc;

use bridge_protocol::Value;
use slim_bridge::runner::markup::{Cell, Document, Part, PlacedTable, Row, Table};
use slim_bridge::runner::tables::{Judge, Server};
use slim_bridge::slim::{ListWriter, decode, id_of};

/// Gives its answers in turn.
struct Answers<'a>(std::iter::Cycle<std::str::Split<'a, char>>);

/// An answer that has the first separator is a list, and so on inward.
fn write(list: &mut ListWriter, answer: &str, separators: &[char]) {
    match separators {
        [first, rest @ ..] if answer.contains(*first) => {
            list.list(|list| {
                answer.split_terminator(*first).for_each(|item| write(list, item, rest))
            });
        }
        _ => list.text(answer),
    }
}

impl Server for Answers<'_> {
    fn exchange(&mut self, frame: &str) -> Result<String, String> {
        let mut reply = ListWriter::default();
        for (instruction, answer) in
            decode(frame).map_err(|error| error.to_string())?.iter().zip(&mut self.0)
        {
            reply.list(|result| {
                result.text(id_of(instruction));
                write(result, answer, &[';', ',', '~']);
            });
        }
        Ok(reply.finish())
    }

    fn version(&self) -> f64 {
        0.5
    }

    fn evaluate(
        &mut self,
        source: &str,
        symbol: &dyn Fn(&str) -> Option<String>,
    ) -> Result<Value, String> {
        Ok(symbol(source).map_or(Value::Int(0), Value::from))
    }
}

// The input is a page, the answers by line, and the value of SLIM_DT_SETTER, with `%%` between them.
libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut sections = text.split("%%");
    let [page, answers, setter] = [(); 3].map(|()| sections.next().unwrap_or_default());
    let cell = |html: &str| Cell { html: html.into(), ..Cell::default() };
    let row = |line: &str| Row {
        cells: line.split_terminator('|').map(cell).collect(),
        ..Row::default()
    };
    let table = |text: &str| {
        let table = Arc::new(Table { rows: text.lines().map(row).collect(), ..Table::default() });
        Part::Table(PlacedTable {
            table,
            is_tear_down: text.ends_with('!'),
            ..PlacedTable::default()
        })
    };
    let document =
        Document { parts: page.split("\n\n").map(table).collect(), ..Document::default() };
    let variable = |name: &str| (name == "SLIM_DT_SETTER").then(|| setter.to_owned());
    let mut server = Answers(answers.split('\n').cycle());
    let judged = Judge::new().run_page("Page", &document, &variable, &mut server);
    judged.tables.iter().for_each(|table| assert!(table.grid().len() >= table.table.rows.len()));
});
