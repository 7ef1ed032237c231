use std::ops::Range;
use std::sync::Arc;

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
}
