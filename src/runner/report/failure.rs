//! Picks out of a judged page what went wrong, so that the rest need not be kept.

use std::borrow::Cow;
use std::cell::LazyCell;

use crate::runner::markup::{Document, undefined_variable_in};
use crate::runner::pages::{Problem, Span};
use crate::runner::tables::{Detail, Ending, Finding, JudgedPage, JudgedTable, Mark, ShownRow};

const EXCEPTION_PREFIX: &str = "__EXCEPTION__:";

pub struct Failure {
    pub span: Option<Span>,
    /// The row that says what the failing one means.
    pub header: Option<Span>,
    pub cause: Cause,
    pub hint: Option<Cow<'static, str>>,
    /// The rows that led here, innermost first, each with words that say how.
    pub callers: Vec<(Span, &'static str)>,
}

#[derive(PartialEq)]
pub enum Cause {
    Differs {
        expected: String,
        actual: String,
    },
    Wrong(String),
    /// An exception, or a fault of the page or the server.
    Error {
        message: String,
        trace: String,
    },
    /// One that a query did not return or, if it is not missing, one that the page does not have.
    Row {
        is_missing: bool,
        columns: Vec<String>,
        cells: Vec<String>,
    },
}

impl Cause {
    pub fn message(&self) -> String {
        match self {
            Cause::Differs { expected, actual } => {
                format!(
                    "expected {}, got {}",
                    quoted_if_unclear(expected),
                    quoted_if_unclear(actual)
                )
            }
            Cause::Wrong(message) | Cause::Error { message, .. } => message.clone(),
            Cause::Row { is_missing, cells, .. } => {
                let kind = if *is_missing { "missing" } else { "surplus" };
                format!("{kind} row |{}|", cells.join("|"))
            }
        }
    }
}

fn quoted_if_unclear(text: &str) -> String {
    let is_clear = !text.is_empty()
        && text.trim() == text
        && !text.contains([',', '\t'])
        && !text.contains("  ");
    if is_clear { text.into() } else { format!("\"{text}\"") }
}

impl From<&Problem> for Failure {
    fn from(problem: &Problem) -> Failure {
        let cause = Cause::Error { message: problem.message.clone(), trace: String::new() };
        Failure { span: problem.span.clone(), header: None, cause, hint: None, callers: Vec::new() }
    }
}

pub fn failures(document: &Document, judged: &JudgedPage) -> Vec<Failure> {
    let mut found = Vec::from_iter(document.faults.iter().chain(&judged.faults).map(Failure::from));
    for (placed, table) in document.tables().zip(&judged.tables) {
        let trail = placed.trail.iter().rev().map(|span| (span.clone(), "brought in here"));
        if !table.findings.is_empty() || !table.calls.is_empty() {
            collect(table, &mut trail.collect(), &mut found);
        }
    }
    if let Ending::Aborted(problem) = &judged.ending {
        found.push(problem.into());
    }
    found
}

/// `callers` has the outermost first.
fn collect(
    judged: &JudgedTable,
    callers: &mut Vec<(Span, &'static str)>,
    found: &mut Vec<Failure>,
) {
    let table = &judged.table;
    let mut by_row: Vec<((bool, usize), Failure)> = Vec::new();
    for call in &judged.calls {
        let mut inner = Vec::new();
        callers.push((table.span(call.row, None), "called from here"));
        collect(&call.body, callers, &mut inner);
        callers.pop();
        by_row.extend(inner.into_iter().map(|failure| ((false, call.row), failure)));
    }
    let failed_calls = foldhash::HashSet::from_iter(by_row.iter().map(|((_, row), _)| *row));
    let grid = LazyCell::new(|| judged.grid());
    for finding in
        judged.findings.iter().filter(|it| matches!(it.mark, Some(Mark::Fail | Mark::Error)))
    {
        if matches!(finding.detail, Detail::None) && failed_calls.contains(&finding.row) {
            continue;
        }
        let cause = cause(&grid, finding);
        let is_row = matches!(cause, Cause::Row { .. });
        let (row, column) = match finding.row < table.rows.len() {
            true => (finding.row, finding.column.filter(|_| !is_row)),
            false => (usize::from(is_row), None),
        };
        let failure = Failure {
            span: Some(table.span(row, column)),
            header: header_of(&grid, row).map(|header| table.span(header, None)),
            cause,
            hint: finding.hint.map(Cow::from),
            callers: callers.iter().rev().cloned().collect(),
        };
        // A query's missing and surplus rows stay together, to be shown as a table.
        by_row.push(((is_row, finding.row), failure));
    }
    by_row.sort_by_key(|(place, _)| *place);
    found.extend(by_row.into_iter().map(|(_, failure)| failure));
}

/// Of the cells that the page has.
fn texts(grid: &[ShownRow], row: usize) -> Vec<String> {
    let cells = grid.get(row).into_iter().flat_map(|row| &row.cells);
    cells.filter(|cell| !cell.is_added).map(|cell| cell.text.clone()).collect()
}

fn cause(grid: &[ShownRow], finding: &Finding) -> Cause {
    let row = |is_missing, cells| Cause::Row { is_missing, columns: texts(grid, 1), cells };
    let message = match &finding.detail {
        Detail::Differs { expected, .. } if let Some(advice) = undefined_variable_in(expected) => {
            advice
        }
        Detail::Differs { expected, actual } => {
            return Cause::Differs { expected: expected.clone(), actual: actual.clone() };
        }
        Detail::Exception { message, whole } => {
            let (message, trace) = message_and_trace(message, whole);
            return Cause::Error { message, trace };
        }
        Detail::MissingRow => return row(true, texts(grid, finding.row)),
        Detail::SurplusRow(cells) => return row(false, cells.clone()),
        Detail::Value(value) => format!("got {}", quoted_if_unclear(value)),
        Detail::Message(message) => message.clone(),
        Detail::NotRun => "not run".into(),
        Detail::None => "failed".into(),
    };
    match finding.mark {
        Some(Mark::Error) => Cause::Error { message, trace: String::new() },
        _ => Cause::Wrong(message),
    }
}

/// The trace follows the part that is marked as the message or, if none is, the first line.
pub fn message_and_trace(message: &str, whole: &str) -> (String, String) {
    let whole = whole.strip_prefix(EXCEPTION_PREFIX).unwrap_or(whole);
    let marked = whole.split_once("message:<<").and_then(|(_, rest)| rest.split_once(">>"));
    let (first, trace) =
        marked.map_or(whole, |(_, rest)| rest).split_once('\n').unwrap_or((whole, ""));
    let message = if marked.is_some() && !message.is_empty() { message } else { first };
    (message.trim().into(), trace.trim_end().into())
}

/// The row of column names if the table has one, and else its first.
fn header_of(grid: &[ShownRow], row: usize) -> Option<usize> {
    let kind = texts(grid, 0).first()?.to_lowercase();
    let is_script = kind.contains("script") || kind.starts_with("scenario");
    let has_columns = row > 1 && !is_script && texts(grid, 1).len() == texts(grid, row).len();
    (row > 0).then_some(usize::from(has_columns))
}
