//! Holds values against cells, and keeps the score.

use std::iter::successors;
use std::sync::Arc;

use super::compare::Comparison;
use super::hints;
use super::symbols::Symbols;
use crate::runner::markup::Table;
use crate::runner::markup::undefined_variable_in;
use crate::runner::pages::Problem;
use crate::runner::tables::cell::plain_text;
use crate::runner::tables::halt::Halt;
use crate::runner::tables::outcome::{Counts, Detail, Finding, Mark};
use crate::runner::tables::plan::{Place, Sheet};
use crate::runner::tables::regex::Patterns;
use crate::runner::tables::server::Server;
use crate::runner::tables::settings::Settings;

/// What a page has come to so far.
#[derive(Default)]
pub struct Tally {
    pub counts: Counts,
    pub symbols: Symbols,
    pub has_unknown_secret: bool,
    pub faults: Vec<Problem>,
}

pub struct Marker<'m> {
    pub tally: &'m mut Tally,
    pub sheets: &'m mut [Sheet],
    pub settings: &'m Settings<'m>,
    pub patterns: &'m mut Patterns,
    pub server: &'m mut dyn Server,
    /// The symbols that the server has yet to be told of.
    pub assignments: Vec<(String, String)>,
}

pub struct Verdict {
    pub mark: Option<Mark>,
    pub detail: Detail,
    pub hint: Option<&'static str>,
}

impl Verdict {
    pub fn new(mark: impl Into<Option<Mark>>, detail: Detail) -> Verdict {
        Verdict { mark: mark.into(), detail, hint: None }
    }

    pub fn message(mark: Mark, message: impl Into<String>) -> Verdict {
        Verdict::new(mark, Detail::Message(message.into()))
    }

    pub fn value(mark: impl Into<Option<Mark>>, value: &str) -> Verdict {
        Verdict::new(mark, Detail::Value(value.into()))
    }

    pub fn differs(expected: &str, actual: &str, hint: Option<&'static str>) -> Verdict {
        let detail = Detail::Differs { expected: expected.into(), actual: actual.into() };
        Verdict { mark: Some(Mark::Fail), detail, hint }
    }
}

impl Marker<'_> {
    pub fn table(&self, place: Place) -> Arc<Table> {
        Arc::clone(&self.sheets[place.sheet].table)
    }

    /// Marks a cell and counts the mark.
    pub fn count(&mut self, place: Place, verdict: Verdict) {
        if let Some(mark) = verdict.mark {
            self.tally.counts.add(mark);
        }
        self.show(place, verdict);
    }

    /// Marks a cell without counting.
    pub fn show(&mut self, place: Place, verdict: Verdict) {
        self.add_finding(place, Some(place.column), verdict);
    }

    pub fn show_on_row(&mut self, place: Place, verdict: Verdict) {
        self.add_finding(place, None, verdict);
    }

    fn add_finding(&mut self, place: Place, column: Option<usize>, verdict: Verdict) {
        let Verdict { mark, detail, hint } = verdict;
        self.sheets[place.sheet].findings.push(Finding {
            row: place.row,
            column,
            mark,
            detail,
            hint,
        });
    }

    /// Shows the values of any symbols in a cell's text.
    pub fn explain(&mut self, place: Place, text: &str) {
        if let Some(explained) = self.tally.symbols.explain(text) {
            self.show(place, Verdict::new(None, Detail::Value(explained)));
        }
    }

    /// Sets a symbol from a part of a result, which the server does not do for itself.
    pub fn assign(&mut self, symbol: &str, value: &str) {
        self.tally.symbols.set(symbol, value);
        self.assignments.push((symbol.into(), value.into()));
    }

    /// Fails the page if a `check not` differs from the value only by HTML that nobody wrote.
    pub fn doubt_difference(&mut self, place: Place, actual: &str) {
        let table = self.table(place);
        let html = &table.rows[place.row].cells[place.column].html;
        let cell = table.span(place.row, Some(place.column));
        if let Some(undefined) = undefined_variable_in(html) {
            let message = format!("`check not` passes only because {undefined}");
            return self.tally.faults.push(Problem::new(message, cell));
        }
        // A link to a missing page ends in `[?]`.
        let shown = || plain_text(&html.replace(">[?]</a>", "></a>"));
        if !html.contains('<') || cell.text() != actual && shown() != actual {
            return;
        }
        let mut callers =
            successors(self.sheets[place.sheet].caller, |it| self.sheets[it.sheet].caller);
        let has_html = |it: Place| self.table(it).span(it.row, None).text().contains('<');
        if !cell.text().contains('<') && !callers.any(has_html) {
            let message = format!(
                "`check not` got {actual}, and passes only because {}",
                hints::for_markup(html)
            );
            self.tally.faults.push(Problem::new(message, cell));
        }
    }

    /// `if_blank` is the mark for a value where the cell expects none.
    pub fn compare(
        &mut self,
        written: &str,
        actual: &str,
        if_blank: Mark,
    ) -> Result<Verdict, Halt> {
        let expected = self.tally.symbols.replace(written, self.server)?;
        if expected == actual {
            let detail =
                if actual == written { Detail::None } else { Detail::Value(actual.into()) };
            return Ok(Verdict::new(Mark::Pass, detail));
        }
        if expected.is_empty() && if_blank == Mark::Ignore {
            return Ok(Verdict::value(Mark::Ignore, actual));
        }
        let hint = match Comparison::parse(&expected) {
            Some(comparison) => match comparison.holds(actual, written, self.patterns)? {
                Some(true) => return Ok(Verdict::value(Mark::Pass, actual)),
                Some(false) => None,
                None => Some("the result is not a number, so it was compared as text"),
            },
            None => hints::for_difference(&expected, actual),
        };
        Ok(Verdict::differs(&expected, actual, hint))
    }
}
