//! A judged table, laid out as FitNesse shows it.

use super::cell::plain_text;
use super::outcome::{Detail, Finding, JudgedTable, Mark};

#[derive(Debug, Default)]
pub struct ShownRow<'t> {
    pub cells: Vec<ShownCell<'t>>,
    /// That of the scenario that the row called, or of an exception that belongs to no cell.
    pub mark: Option<Mark>,
    pub findings: Vec<&'t Finding>,
    pub calls: Vec<&'t JudgedTable>,
    pub is_hidden: bool,
}

#[derive(Debug, Default)]
pub struct ShownCell<'t> {
    /// What the page has there or, in an added cell, what the fixture gave.
    pub text: String,
    pub mark: Option<Mark>,
    pub findings: Vec<&'t Finding>,
    pub is_added: bool,
}

impl JudgedTable {
    pub fn grid(&self) -> Vec<ShownRow<'_>> {
        let mut rows: Vec<ShownRow> = Vec::new();
        for row in &self.table.rows {
            let texts = row.cells.iter().map(|cell| plain_text(&cell.html));
            let cells = texts.map(|text| ShownCell { text, ..ShownCell::default() }).collect();
            rows.push(ShownRow { cells, is_hidden: row.is_hidden, ..ShownRow::default() });
        }
        for finding in &self.findings {
            if rows.len() <= finding.row {
                rows.resize_with(finding.row + 1, ShownRow::default);
            }
            rows[finding.row].show(finding);
        }
        for call in &self.calls {
            if let Some(row) = rows.get_mut(call.row) {
                row.calls.push(&call.body);
            }
        }
        rows
    }
}

impl<'t> ShownRow<'t> {
    fn show(&mut self, finding: &'t Finding) {
        let Some(column) = finding.column else {
            self.mark = finding.mark;
            return self.findings.push(finding);
        };
        let added =
            |text: &str| ShownCell { text: text.into(), is_added: true, ..Default::default() };
        if let Detail::SurplusRow(texts) = &finding.detail {
            self.cells = texts.iter().map(|text| added(text)).collect();
        }
        if self.cells.len() <= column {
            self.cells.resize_with(column, || added(""));
            self.cells.push(match &finding.detail {
                Detail::Value(text) | Detail::Message(text) => added(text),
                _ => added(""),
            });
        }
        let cell = &mut self.cells[column];
        // A later mark replaces an earlier one, but a cell keeps its first exception.
        let is_exception = |finding: &Finding| matches!(finding.detail, Detail::Exception { .. });
        if !(is_exception(finding) && cell.findings.iter().any(|earlier| is_exception(earlier))) {
            cell.mark = finding.mark;
        }
        cell.findings.push(finding);
    }
}
