use std::ops::Range;
use std::sync::Arc;

use crate::runner::markup::Table;
use crate::runner::pages::Span;
use crate::runner::tables::heading::Rows;
use crate::runner::tables::outcome::{Finding, JudgedTable, ScenarioCall};
use crate::slim::ListWriter;

/// A table of the page, or the body of a scenario that it calls.
pub struct Sheet {
    pub table: Arc<Table>,
    pub caller: Option<Place>,
    pub findings: Vec<Finding>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Place {
    pub sheet: usize,
    pub row: usize,
    pub column: usize,
}

impl Place {
    pub fn at(self, row: usize, column: usize) -> Place {
        Place { row, column, ..self }
    }

    pub fn column(self, column: usize) -> Place {
        Place { column, ..self }
    }
}

/// What is made of a result.
pub enum Expect {
    /// `OK`, for a `make` or an `import`.
    Done,
    /// Nothing, and the method need not exist.
    Optional,
    Setter,
    /// `true` passes and `false` fails.
    Action,
    Ensure,
    Reject,
    Show,
    /// The text in this row of the column, which in a baseline table may be another than the cell's.
    Value {
        row: usize,
        is_negated: bool,
    },
    /// The value goes to the symbol that the cell names.
    Assignment,
    /// As `Value`, or with no row as `Assignment`, but for the symbol that a scenario left.
    Output {
        symbol: String,
        row: Option<usize>,
    },
    Query(Rows),
    Table,
    /// No result: the cell shows the values of its symbols.
    Argument,
    ScenarioStart,
    /// The row takes the mark of all since the start, unless that is a pass and outputs will tell.
    ScenarioEnd {
        has_outputs: bool,
    },
}

pub struct Step {
    pub place: Place,
    pub expect: Expect,
    /// In the plan's `ids`. It is empty if the step sends nothing.
    pub id: Range<usize>,
    /// In the plan's `arguments`.
    pub arguments: Range<usize>,
}

#[derive(Default)]
pub struct Plan {
    /// The page's table comes first, and a caller before what it calls.
    pub sheets: Vec<Sheet>,
    pub steps: Vec<Step>,
    pub frame: ListWriter,
    pub ids: String,
    /// The cell that each argument came from.
    pub arguments: Vec<Place>,
}

impl Plan {
    pub fn span(&self, place: Place) -> Span {
        self.sheets[place.sheet].table.span(place.row, Some(place.column))
    }

    pub fn row_span(&self, place: Place) -> Span {
        self.sheets[place.sheet].table.span(place.row, None)
    }

    pub fn into_judged(self) -> JudgedTable {
        let mut calls: Vec<Vec<ScenarioCall>> = self.sheets.iter().map(|_| Vec::new()).collect();
        for Sheet { table, caller, findings } in self.sheets.into_iter().rev() {
            let mut body = JudgedTable { table, findings, calls: calls.pop().unwrap_or_default() };
            body.calls.reverse();
            let Some(Place { sheet, row, .. }) = caller else { return body };
            calls[sheet].push(ScenarioCall { row, body });
        }
        JudgedTable::default()
    }
}
