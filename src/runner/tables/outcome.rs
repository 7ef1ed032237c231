//! What a run made of a page. Reports are written from this alone.

use std::sync::Arc;

use crate::runner::markup::Table;
use crate::runner::pages::Problem;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub right: usize,
    pub wrong: usize,
    pub ignored: usize,
    pub exceptions: usize,
}

impl Counts {
    pub(super) fn add(&mut self, mark: Mark) {
        *match mark {
            Mark::Pass => &mut self.right,
            Mark::Fail => &mut self.wrong,
            Mark::Ignore => &mut self.ignored,
            Mark::Error => &mut self.exceptions,
        } += 1;
    }

    /// One mark for all that was counted after `before`.
    pub(super) fn mark_since(self, before: Counts) -> Mark {
        if self.wrong > before.wrong {
            Mark::Fail
        } else if self.exceptions > before.exceptions {
            Mark::Error
        } else if self.right > before.right {
            Mark::Pass
        } else {
            Mark::Ignore
        }
    }
}

#[derive(Debug, Default)]
pub struct JudgedPage {
    pub counts: Counts,
    /// In the order of the document's tables, as far as the run got. One that ran nothing has no findings.
    pub tables: Vec<JudgedTable>,
    pub ending: Ending,
    /// The values that `$SECRET_` symbols took, which no report may show.
    pub secrets: Vec<String>,
    /// A table that assigns such a symbol was sent, and not judged to its end.
    pub has_unknown_secret: bool,
    /// Cells that FitNesse passes by mistake, and we fail the page for.
    pub faults: Vec<Problem>,
}

#[derive(Debug, Default)]
pub enum Ending {
    #[default]
    Complete,
    /// A fixture stopped the suite, on this page or an earlier one.
    SuiteStopped,
    /// The server failed, or the page is one at which FitNesse gives up the whole run.
    Aborted(Problem),
    /// It cannot be judged exactly.
    Refused(Problem),
}

#[derive(Debug, Default)]
pub struct JudgedTable {
    /// For a scenario, with its arguments filled in.
    pub table: Arc<Table>,
    pub findings: Vec<Finding>,
    pub calls: Vec<ScenarioCall>,
}

#[derive(Debug)]
pub struct ScenarioCall {
    pub row: usize,
    pub body: JudgedTable,
}

#[derive(Debug)]
pub struct Finding {
    /// A row or column past the table's own is one that the fixture added.
    pub row: usize,
    /// None for the whole row.
    pub column: Option<usize>,
    pub mark: Option<Mark>,
    pub detail: Detail,
    /// Explains a failure that often puzzles people.
    pub hint: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Pass,
    Fail,
    Ignore,
    Error,
}

/// All text here is plain, as the page or the fixture gave it: it is not escaped.
#[derive(Debug)]
pub enum Detail {
    /// The cell speaks for itself, or a row takes the mark of the scenario that it called.
    None,
    /// What the fixture gave, as for `show`, a blank cell, a range or a symbol.
    Value(String),
    Differs {
        expected: String,
        actual: String,
    },
    /// Any other reason for the mark.
    Message(String),
    /// `message` is what FitNesse would show in the cell, and `whole` all that the server sent.
    Exception {
        message: String,
        whole: String,
    },
    /// The query did not return this row.
    MissingRow,
    /// The query returned a row with these cells, and the page has none for it.
    SurplusRow(Vec<String>),
    NotRun,
}
