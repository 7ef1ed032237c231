//! Sends a table's frame, and judges each result.

use std::borrow::Cow;

use bridge_protocol::Stop;

use super::exception::{Thrown, stops_in};
use super::hints;
use super::marker::{Marker, Verdict};
use super::query::mark_query;
use super::reply::results_of;
use super::table_table::mark_table;
use crate::runner::java::in_map_order;
use crate::runner::markup::Table;
use crate::runner::tables::cell::read;
use crate::runner::tables::halt::{Halt, Reach};
use crate::runner::tables::names::assigned_symbol;
use crate::runner::tables::outcome::{Detail, Mark};
use crate::runner::tables::plan::{Expect, Place, Step};
use crate::runner::tables::regex::is_literal;
use crate::slim::{EXCEPTION, Item, ListWriter};

/// The result that FitNesse pretends to have got for an instruction that is ignored.
const IGNORED: &str = "IGNORE_SCRIPT_TEST";

/// What fixtures have ordered.
#[derive(Default)]
pub struct Stops {
    pub stops_page: bool,
    pub ignores_page: bool,
    pub stops_suite: bool,
    pub is_suite_set_up: bool,
    pub is_suite_tear_down: bool,
}

impl Stops {
    /// Whether the next table is sent.
    pub fn admit(&mut self, is_tear_down: bool) -> bool {
        if !is_tear_down && (self.stops_page || self.ignores_page) {
            return false;
        }
        self.ignores_page = false;
        !self.stops_suite || self.stops_page || self.is_suite_tear_down
    }

    fn obey(&mut self, thrown: Thrown) {
        if thrown.has(Stop::StopTest) {
            (self.stops_page, self.stops_suite) = (true, self.is_suite_set_up);
        }
        if thrown.has(Stop::StopSuite) {
            (self.stops_page, self.stops_suite) = (true, true);
        }
    }
}

/// With no frame, the steps are judged as not run.
pub fn run_plan(
    marker: &mut Marker,
    stops: &mut Stops,
    frame: Option<&str>,
    steps: &[Step],
    ids: &str,
) -> Result<(), Halt> {
    let reply = frame.map(|frame| exchange(marker, frame)).transpose()?;
    let results = reply.as_deref().map(|reply| results_of(reply, steps, ids)).transpose()?;
    let results = results.unwrap_or_default();
    let has_orders = reply.as_deref().is_some_and(|reply| stops_in(reply).next().is_some());
    let (mut ignores_table, mut starts) = (false, Vec::new());
    let mut table = (0, marker.table(Place::default()));
    for (index, step) in steps.iter().enumerate() {
        let mut result = results.get(index).and_then(Option::as_ref);
        let orders =
            |stop| has_orders && result.is_some_and(|item| Thrown(&text_of(item)).has(stop));
        if !stops.ignores_page && (orders(Stop::IgnoreAllTests) || orders(Stop::IgnoreScriptTest)) {
            (stops.ignores_page, ignores_table) = (orders(Stop::IgnoreAllTests), true);
        } else if stops.ignores_page || ignores_table {
            result = Some(&Item::Text(IGNORED));
        }
        if table.0 != step.place.sheet {
            table = (step.place.sheet, marker.table(step.place));
        }
        let (place, table) = (step.place, &table.1);
        let judged = match (&step.expect, result) {
            (Expect::ScenarioStart, _) => {
                starts.push(marker.tally.counts);
                continue;
            }
            (Expect::ScenarioEnd { has_outputs }, _) => {
                let mark = marker.tally.counts.mark_since(starts.pop().unwrap_or_default());
                if mark != Mark::Pass || !has_outputs {
                    marker.show_on_row(place, Verdict::new(mark, Detail::None));
                }
                continue;
            }
            (_, Some(Item::Text(text))) if text.starts_with(EXCEPTION) => {
                if has_orders {
                    stops.obey(Thrown(text));
                }
                judge_exception(marker, table, step, Thrown(text))
            }
            _ => judge_result(marker, table, step, result),
        };
        judged.map_err(|halt| halt.at(table.span(place.row, Some(place.column))))?;
    }
    send_assignments(marker)
}

fn exchange(marker: &mut Marker, frame: &str) -> Result<String, Halt> {
    marker.server.exchange(frame).map_err(|message| Halt::new(Reach::Run, message))
}

fn send_assignments(marker: &mut Marker) -> Result<(), Halt> {
    if marker.assignments.is_empty() {
        return Ok(());
    }
    if marker.server.version() < 0.4 {
        return Err(Halt::abort(
            "`$name=` in this kind of table needs a server of SLiM 0.4 or later",
        ));
    }
    let mut frame = ListWriter::default();
    for (index, (symbol, value)) in
        in_map_order(std::mem::take(&mut marker.assignments)).iter().enumerate()
    {
        let words = [&format!("assign_{index}"), "assign", symbol, value];
        frame.list(|list| words.iter().for_each(|word| list.text(word)));
    }
    results_of(&exchange(marker, &frame.finish())?, &[], "").map(drop)
}

fn text_of<'r>(item: &Item<'r>) -> Cow<'r, str> {
    item.as_text().map_or_else(|| item.to_string().into(), Cow::Borrowed)
}

fn judge_result(
    marker: &mut Marker,
    table: &Table,
    step: &Step,
    result: Option<&Item>,
) -> Result<(), Halt> {
    let place = step.place;
    let actual = match (&step.expect, result) {
        (Expect::Optional, _) | (Expect::Query(_), None) => return Ok(()),
        (Expect::Query(rows), Some(Item::List(items))) => return mark_query(marker, *rows, items),
        (Expect::Query(_), Some(other)) => {
            marker.count(
                place,
                Verdict::message(Mark::Error, format!("the query returned {other}, not rows")),
            );
            return Ok(());
        }
        (Expect::Table, _) => return mark_table(marker, result),
        (Expect::Argument, _) => {
            marker.explain(place, &read(table, place.row, place.column)?);
            return Ok(());
        }
        (Expect::Output { symbol, .. }, _) => {
            marker.tally.symbols.get(symbol).map(|value| value.to_owned().into())
        }
        _ => result.map(text_of),
    };
    match actual.as_deref() {
        None => marker.show(place, Verdict::new(Mark::Ignore, Detail::NotRun)),
        Some(IGNORED) => marker.count(place, Verdict::new(Mark::Ignore, Detail::NotRun)),
        Some(actual) => judge_text(marker, table, step, actual)?,
    }
    Ok(())
}

fn judge_text(marker: &mut Marker, table: &Table, step: &Step, actual: &str) -> Result<(), Halt> {
    let place = step.place;
    let written = |row| read(table, row, place.column);
    let truth = |expected: &str| match actual == expected {
        true => Verdict::new(Mark::Pass, Detail::None),
        false => Verdict::differs(expected, actual, hints::for_truth(actual)),
    };
    match step.expect {
        Expect::Done if actual.eq_ignore_ascii_case("OK") => {
            marker.show(place, Verdict::new(Mark::Pass, Detail::None));
        }
        Expect::Done => {
            marker.count(
                place,
                Verdict::message(Mark::Error, format!("the server said {actual}, not OK")),
            );
        }
        Expect::Setter => marker.explain(place, &written(place.row)?),
        Expect::Action if matches!(actual, "true" | "false") => marker.count(place, truth("true")),
        Expect::Ensure => marker.count(place, truth("true")),
        Expect::Reject => marker.count(place, truth("false")),
        Expect::Show => {
            marker.show(
                place.column(table.rows[place.row].cells.len()),
                Verdict::value(None, actual),
            );
        }
        Expect::Value { row, is_negated: true } => {
            let written = written(row)?;
            let verdict = match marker.compare(&written, actual, Mark::Ignore)? {
                Verdict { mark: Some(Mark::Fail), .. } => {
                    marker.doubt_difference(place, actual);
                    Verdict::value(Mark::Pass, actual)
                }
                Verdict { mark: Some(Mark::Pass), .. } => Verdict::message(
                    Mark::Fail,
                    format!("expected anything but {written}, got {actual}"),
                ),
                ignored => ignored,
            };
            marker.count(place, verdict);
        }
        Expect::Value { row, .. } | Expect::Output { row: Some(row), .. } => {
            let verdict = marker.compare(&written(row)?, actual, Mark::Ignore)?;
            marker.count(place, verdict);
        }
        Expect::Assignment | Expect::Output { row: None, .. } => {
            let written = written(place.row)?;
            marker.tally.symbols.set(assigned_symbol(&written).unwrap_or_default(), actual);
            marker.show(place, Verdict::value(None, actual));
        }
        _ => {}
    }
    Ok(())
}

fn judge_exception(
    marker: &mut Marker,
    table: &Table,
    step: &Step,
    thrown: Thrown,
) -> Result<(), Halt> {
    let place = step.place;
    let row = match step.expect {
        Expect::Optional if thrown.is_for_missing_method() => return Ok(()),
        Expect::Optional => {
            marker.tally.counts.add(Mark::Error);
            marker.show_on_row(place, Verdict::new(thrown.row_mark(), thrown.detail()));
            return Ok(());
        }
        Expect::Value { row, .. } => Some(row),
        Expect::Output { .. } => Some(place.row),
        _ => None,
    };
    if let Some(row) = row
        && let Some(expected) = expected_exception(marker, &read(table, row, place.column)?)?
    {
        let verdict = marker.compare(&expected, thrown.0, Mark::Ignore)?;
        marker.count(place, verdict);
        return Ok(());
    }
    let is_whole_table = matches!(step.expect, Expect::Query(_) | Expect::Table);
    let is_second = is_whole_table
        && marker.sheets[0].findings.first().is_some_and(|made| {
            matches!(made.detail, Detail::Exception { .. }) && made.column.is_some()
        });
    if !is_second {
        thrown.check_message()?;
    }
    marker.tally.counts.add(if is_whole_table { Mark::Error } else { thrown.count() });
    marker.show(place, Verdict::new(thrown.cell_mark(), thrown.detail()));
    Ok(())
}

/// What follows `EXCEPTION:` in a cell.
fn expected_exception(marker: &mut Marker, written: &str) -> Result<Option<String>, Halt> {
    let prefix = marker.settings.exception_prefix();
    match written.strip_prefix(prefix) {
        // FitNesse finds the prefix as text, but removes it as a pattern.
        Some(_) if !is_literal(prefix) => {
            marker.patterns.get(prefix)?.replace(written, 1, |_| Ok(String::new())).map(Some)
        }
        rest => Ok(rest.map(str::to_owned)),
    }
}
