//! Rows that were surely meant to run, and that FitNesse shows as text. Each fails its page.

use std::ops::Range;

use crate::runner::markup::html::{Fact, Html};
use crate::runner::markup::parser::{Parser, Scope};
use crate::runner::markup::tokens::{Kind, Token};
use crate::runner::pages::{Problem, Span};

/// `cell` is its last one's place in the source.
pub fn unclosed_row(parser: &Parser, cell: Range<usize>) -> Option<Problem> {
    let message = "this row does not end with `|`, so FitNesse shows its table as text and runs none of it: add the `|`";
    is_prose(parser).then(|| Problem::new(message, Span { range: cell, ..parser.span(0..0) }))
}

/// For the line right under a table.
pub fn unopened_row(parser: &Parser, html: &mut Html) {
    let start = parser.cursor.offset();
    let is_markup = |first: char| first.is_whitespace() || "#!|^-*".contains(first);
    if let Some(row) = row_at(parser, start).filter(|row| !row.starts_with(is_markup)) {
        let message =
            "this row does not start with `|`, so FitNesse ends the table above it: add the `|`";
        html.fact(Fact::Fault(Problem::new(message, parser.span(start..start + row.len()))));
    }
}

pub fn indented_row(parser: &Parser, scope: &Scope, blank: Token, html: &mut Html) {
    let opens_row =
        |row: &&str| row.trim_start().trim_start_matches(['-', '!', '^']).starts_with('|');
    if scope.sought.kinds.has(Kind::Table)
        && row_at(parser, blank.start).filter(opens_row).is_some()
    {
        let message = "this row is indented, so FitNesse shows it as text: remove the blanks, or start the line with `#`";
        html.fact(Fact::Fault(Problem::new(message, parser.span(blank.range()))));
    }
}

/// The line that starts there, if it ends as a row does.
fn row_at<'p>(parser: &Parser<'p>, start: usize) -> Option<&'p str> {
    let line = parser.line_from(start).filter(|_| is_prose(parser))?.trim_end();
    line.strip_suffix('|')?.contains('|').then_some(line)
}

fn is_prose(parser: &Parser) -> bool {
    !parser.mode.is_in_cell && !parser.mode.is_in_variable
}
