use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use super::scan::{FoundRow, scan};
use crate::runner::pages::{Source, Span};

/// A table as FitNesse finds it in a page's HTML. It may have no rows, and a row no cells.
#[derive(Clone, Debug, Default)]
pub struct Table {
    pub source: Arc<Source>,
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug, Default)]
pub struct Row {
    pub cells: Vec<Cell>,
    /// As `-|` makes the first.
    pub is_hidden: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Cell {
    /// All that stands between `<td>` and `</td>`.
    pub html: String,
    /// Where it is in the table's source, without the blanks around it.
    pub range: Range<usize>,
}

impl Table {
    /// The place of a cell, or with no column of its row. A row that is not there gives the table's start.
    pub fn span(&self, row: usize, column: Option<usize>) -> Span {
        let cells = self.rows.get(row).or(self.rows.first()).map_or(&[][..], |row| &row.cells);
        let range = match (column.and_then(|column| cells.get(column)), cells.first(), cells.last())
        {
            (Some(cell), ..) => cell.range.clone(),
            (None, Some(first), Some(last)) => {
                first.range.start..last.range.end.max(first.range.end)
            }
            _ => 0..0,
        };
        Span::new(&self.source, range)
    }

    /// A scenario's body, with each cell's HTML edited. FitNesse puts arguments in unescaped, so one
    /// that looks like a tag can change the cells around it, or leave no table.
    pub fn filled(&self, edit: &dyn Fn(&str) -> Cow<str>) -> Option<Table> {
        let mut has_new_tags = false;
        let mut fill = |cell: &Cell| {
            let html = edit(&cell.html);
            has_new_tags |= html.contains('<') && html != cell.html;
            Cell { html: html.into_owned(), range: cell.range.clone() }
        };
        let rows = self
            .rows
            .iter()
            .map(|row| Row { cells: row.cells.iter().map(&mut fill).collect(), ..*row });
        let mut table = Table { source: Arc::clone(&self.source), rows: rows.collect() };
        if has_new_tags {
            let (mut html, mut ranges) = (String::new(), Vec::new());
            write_table(&table.rows, "", &[], &mut html, |offset, cell| {
                ranges.push((offset, cell.range.clone()))
            });
            let found = scan(&html).tables.into_iter().next().filter(|found| !found.is_hollow)?;
            table.rows = rows_of(found.rows, |offset| {
                let before = ranges.partition_point(|(start, _)| *start <= offset);
                ranges[before.saturating_sub(1)].1.clone()
            });
        }
        Some(table)
    }
}

/// `range_of` gives the place of the cell at an offset of the HTML.
pub fn rows_of(found: Vec<FoundRow>, mut range_of: impl FnMut(usize) -> Range<usize>) -> Vec<Row> {
    let mut cell = |(offset, html)| Cell { html, range: range_of(offset) };
    let row = |row: FoundRow| Row {
        cells: row.cells.into_iter().map(&mut cell).collect(),
        is_hidden: row.is_hidden,
    };
    found.into_iter().map(row).collect()
}

/// Writes FitNesse's HTML to the last blank, since a nested table reaches a fixture as that text.
/// `on_cell` gets the offset of each `<td`.
pub fn write_table(
    rows: &[Row],
    attributes: &str,
    row_colours: &[String],
    html: &mut String,
    mut on_cell: impl FnMut(usize, &Cell),
) {
    html.extend(["<table", attributes, if rows.is_empty() { " />\n" } else { ">\n" }]);
    let width = rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
    for (index, Row { cells, is_hidden }) in rows.iter().enumerate() {
        html.push_str("\t<tr");
        match (row_colours.get(index), is_hidden) {
            (Some(colour), true) => html.extend([" class=\"", colour, " hidden\""]),
            (Some(colour), false) => html.extend([" class=\"", colour, "\""]),
            (None, true) => html.push_str(" class=\"hidden\""),
            (None, false) => {}
        }
        html.push_str(if cells.is_empty() { " />\n" } else { ">\n" });
        for (column, cell) in cells.iter().enumerate() {
            html.push_str("\t\t");
            on_cell(html.len(), cell);
            html.push_str("<td");
            if column + 1 == cells.len() && cells.len() < width {
                html.extend([" colspan=\"", itoa::Buffer::new().format(width - column), "\""]);
            }
            html.extend([">", &cell.html, "</td>\n"]);
        }
        html.push_str(if cells.is_empty() { "" } else { "\t</tr>\n" });
    }
    html.push_str(if rows.is_empty() { "" } else { "</table>\n" });
}
