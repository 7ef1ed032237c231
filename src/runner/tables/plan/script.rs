//! Script tables, and the scenarios that run as such.

use std::borrow::Cow;
use std::cell::Cell;
use std::sync::Arc;

use super::planner::{Argument, Planner, argument};
use super::scenario::Scenario;
use super::steps::{Expect, Place};
use crate::runner::java::{in_map_order, is_blank, trim};
use crate::runner::markup::Table;
use crate::runner::tables::cell::{read, read_row};
use crate::runner::tables::halt::{Halt, Reach};
use crate::runner::tables::heading::{Dialect, Kind};
use crate::runner::tables::names::{assigned_symbol, class_name, method_name};

const MAX_DEPTH: usize = 100;

/// The name of a scenario's input, and its value. A group that matched nothing gives none.
pub type Input<'a> = (&'a str, Option<&'a str>);

pub fn plan_script(
    planner: &mut Planner,
    table: &Table,
    dialect: Dialect,
    fixture: &str,
) -> Result<(), Halt> {
    planner.scope.dialect = dialect;
    let cells = read_row(table, 0);
    if !is_blank(fixture) {
        start(planner, Place::default(), fixture, &cells);
    } else if let Some(class) = cells.get(1) {
        start(planner, Place::default().column(1), class, &cells);
    }
    plan_rows(planner, table, Place::default())
}

fn actor(planner: &Planner) -> &'static str {
    match planner.scope.dialect {
        Dialect::Check => "scriptTableActor",
        Dialect::Verify => "scriptWithVerifyTableActor",
    }
}

fn plan_rows(planner: &mut Planner, table: &Table, sheet: Place) -> Result<(), Halt> {
    (1..table.rows.len()).try_for_each(|row| {
        plan_row(planner, table, sheet.at(row, 0)).map_err(|halt| halt.at(table.span(row, None)))
    })
}

fn plan_row(planner: &mut Planner, table: &Table, place: Place) -> Result<(), Halt> {
    let first = read(table, place.row, 0)?;
    let is = |keyword: &str| trim(&first).eq_ignore_ascii_case(keyword);
    let cells = read_row(table, place.row);
    let last = cells.len() - 1;
    let check = if planner.scope.dialect == Dialect::Verify { "verify" } else { "check" };
    // The cell that is judged, and the first and last of the call.
    let (column, expect, call) = if is(check) || is("check not") {
        let expect = Expect::Value { row: place.row, is_negated: !is(check) };
        (last, expect, (1, last.saturating_sub(1)))
    } else if is("ensure") {
        (0, Expect::Ensure, (1, last))
    } else if is("reject") {
        (0, Expect::Reject, (1, last))
    } else if is("show") {
        (0, Expect::Show, (1, last))
    } else if is("start") {
        start(planner, place.column(1), &read(table, place.row, 1)?, &cells);
        return Ok(());
    } else if let Some(symbol) = assigned_symbol(&first) {
        let words = action_words(&cells, (1, last))?;
        if !words.is_empty() {
            let arguments = arguments(planner, place, &cells, (1, last));
            planner.assign(place, symbol, [actor(planner), &words], &arguments);
        }
        return Ok(());
    } else if is("note")
        || is("")
        || trim(&first).starts_with(['#', '*'])
        || call_if_scenario(planner, place, &cells)?
    {
        return Ok(());
    } else {
        (0, Expect::Action, (0, last))
    };
    let words = action_words(&cells, call)?;
    let arguments = arguments(planner, place, &cells, call);
    let words = ["call", actor(planner), &method_name(&words)];
    planner.send(place.column(column), expect, &words, &arguments);
    Ok(())
}

fn start(planner: &mut Planner, place: Place, class: &str, cells: &[Cow<str>]) {
    planner.scope.actor = Some(actor(planner));
    planner.make(place, actor(planner), &class_name(class), cells);
    arguments(planner, place, cells, (place.column, cells.len() - 1));
}

/// Every other cell, up to one that ends in `;`.
fn action_words<'c>(
    cells: &'c [Cow<str>],
    (first, last): (usize, usize),
) -> Result<Cow<'c, str>, Halt> {
    let missing = || Halt::bad_table("the row needs a method's name in its second cell");
    let mut words = Cow::Borrowed(&**cells.get(first).ok_or_else(missing)?);
    for column in (first + 2..=last).step_by(2) {
        if !words.ends_with(';') {
            words.to_mut().extend([" ", &cells[column]]);
        }
    }
    Ok(match words {
        Cow::Borrowed(words) => trim(words).into(),
        Cow::Owned(words) if trim(&words).len() < words.len() => trim(&words).to_owned().into(),
        words => words,
    })
}

/// The cells between the words, and all those after a `;`.
fn arguments<'c>(
    planner: &mut Planner,
    place: Place,
    cells: &'c [Cow<str>],
    (first, last): (usize, usize),
) -> Vec<Argument<'c>> {
    let (mut arguments, mut column, mut takes_all) = (Vec::new(), first + 1, false);
    while column <= last {
        if cells[column].contains('$') {
            planner.note(place.column(column), Expect::Argument);
        }
        arguments.push(argument(cells, place.column(column)));
        takes_all |= cells[column - 1].ends_with(';');
        column += if takes_all { 1 } else { 2 };
    }
    arguments
}

fn call_if_scenario(planner: &mut Planner, place: Place, cells: &[Cow<str>]) -> Result<bool, Halt> {
    if planner.scope.library.entries.is_empty() && cells.len() > 1 {
        return Ok(false);
    }
    let call = (0, cells.len() - 1);
    let mut words = action_words(cells, call)?;
    if words.contains(';') {
        words = words.replace(';', "").into();
    }
    let (index, values) = match planner.scope.library.named(&class_name(&words)) {
        Some(index) => {
            let arguments = arguments(planner, place, cells, call);
            (index, arguments.iter().map(|(_, place)| Some(&*cells[place.column])).collect())
        }
        None if cells.len() > 1 => return Ok(false),
        None => match planner.scope.library.for_sentence(&cells[0])? {
            Some(found) => found,
            None => return Ok(false),
        },
    };
    let scenario = Arc::clone(&planner.scope.library.entries[index].scenario);
    let inputs = scenario.inputs.iter().map(String::as_str).zip(values).collect();
    call_scenario(planner, place, index, inputs).map(|()| true)
}

pub fn call_scenario(
    planner: &mut Planner,
    caller: Place,
    index: usize,
    inputs: Vec<Input>,
) -> Result<(), Halt> {
    let entry = &mut planner.scope.library.entries[index];
    entry.is_called = true;
    let (scenario, number) = (Arc::clone(&entry.scenario), entry.number);
    // A scenario may call itself with other arguments and still come to an end.
    if planner.open_scenarios.len() == MAX_DEPTH {
        let message = match planner.open_scenarios.contains(&index) {
            true => format!("the scenario {} calls itself without end", scenario.name),
            false => format!("scenarios call each other more than {MAX_DEPTH} deep"),
        };
        return Err(Halt::new(Reach::Page, message));
    }
    let body = fill(planner, &scenario, in_map_order(inputs))?;
    let prefix = Kind::Script(planner.scope.dialect).prefix();
    let sheet = planner.add_sheet(&body, caller, [prefix, "_", itoa::Buffer::new().format(number)]);
    planner.note(caller, Expect::ScenarioStart);
    planner.open_scenarios.push(index);
    plan_rows(planner, &body, sheet)?;
    planner.open_scenarios.pop();
    planner.note(caller, Expect::ScenarioEnd { has_outputs: !scenario.outputs.is_empty() });
    Ok(())
}

/// Puts values for `@name` and `@{name}`. One value may bring in the name of a later input.
fn fill(
    planner: &mut Planner,
    scenario: &Scenario,
    inputs: Vec<Input>,
) -> Result<Arc<Table>, Halt> {
    let room = planner.spend(scenario.bytes)?;
    let mut forms = Vec::with_capacity(2 * inputs.len());
    for (name, value) in inputs {
        if let Some(value) = value {
            forms.extend([(["@", name].concat(), value), (["@{", name, "}"].concat(), value)]);
        }
    }
    if forms.is_empty() {
        return Ok(Arc::clone(&scenario.table));
    }
    let added = Cell::new(0usize);
    let body = scenario.table.filled(&|html| {
        let mut html = Cow::Borrowed(html);
        for (form, value) in &forms {
            if !html.contains('@') {
                break;
            }
            if html.contains(form) {
                added.set(added.get().saturating_add(html.matches(form).count() * value.len()));
                if added.get() <= room {
                    html = html.replace(form, value).into();
                }
            }
        }
        html
    });
    planner.spend(added.get())?;
    body.map(Arc::new)
        .ok_or_else(|| Halt::abort("the HTML in an argument breaks the scenario's table"))
}
