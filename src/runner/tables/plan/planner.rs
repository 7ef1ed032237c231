//! Writes instructions, and the steps that go with them.

use std::borrow::Cow;
use std::sync::Arc;

use super::library::Library;
use super::steps::{Expect, Place, Plan, Sheet, Step};
use crate::runner::markup::Table;
use crate::runner::tables::cell::content;
use crate::runner::tables::halt::{Halt, Reach};
use crate::runner::tables::heading::Dialect;
use crate::runner::tables::names::method_name;
use crate::runner::tables::settings::Settings;

const MAX_SCENARIO_BYTES: usize = 64 << 20;

/// What the earlier tables of a page leave for the later ones.
pub struct Scope<'p> {
    pub settings: Settings<'p>,
    pub library: Library,
    /// That of the last script table.
    pub dialect: Dialect,
    /// The one that was last started.
    pub actor: Option<&'static str>,
}

impl<'p> Scope<'p> {
    pub fn new(variable: &'p dyn Fn(&str) -> Option<String>) -> Scope<'p> {
        let (settings, library) = (Settings::new(variable), Library::default());
        Scope { settings, library, dialect: Dialect::Check, actor: None }
    }
}

/// An argument, and the cell that it came from.
pub type Argument<'t> = (Cow<'t, str>, Place);

pub struct Planner<'s, 'p> {
    pub scope: &'s mut Scope<'p>,
    pub plan: Plan,
    /// The numbers of the scenarios that are being expanded, outermost first.
    pub open_scenarios: Vec<usize>,
    /// For each sheet, what its ids start with and how many it has had.
    ids: Vec<(String, usize)>,
    scenario_bytes: usize,
}

impl<'s, 'p> Planner<'s, 'p> {
    pub fn new(scope: &'s mut Scope<'p>, table: &Arc<Table>, name: &str) -> Planner<'s, 'p> {
        let sheet = Sheet { table: Arc::clone(table), caller: None, findings: Vec::new() };
        let plan = Plan { sheets: vec![sheet], ..Plan::default() };
        let ids = vec![(name.to_owned(), 0)];
        Planner { scope, plan, open_scenarios: Vec::new(), ids, scenario_bytes: 0 }
    }

    /// Gives the new sheet's first cell.
    pub fn add_sheet(&mut self, table: &Arc<Table>, caller: Place, name: [&str; 3]) -> Place {
        let mut prefix = String::with_capacity(64);
        write_id(&mut self.ids[caller.sheet], &mut prefix);
        prefix.push('/');
        prefix.extend(name);
        self.ids.push((prefix, 0));
        let sheets = &mut self.plan.sheets;
        sheets.push(Sheet { table: Arc::clone(table), caller: Some(caller), findings: Vec::new() });
        Place { sheet: sheets.len() - 1, row: 0, column: 0 }
    }

    /// How many more bytes scenarios may take, once `bytes` are taken.
    pub fn spend(&mut self, bytes: usize) -> Result<usize, Halt> {
        self.scenario_bytes = self.scenario_bytes.saturating_add(bytes);
        let spent = self.scenario_bytes.saturating_add(self.plan.ids.len());
        MAX_SCENARIO_BYTES.checked_sub(spent).ok_or_else(|| {
            let message = "the scenarios that this table calls come to over 64 MB: split it up";
            Halt::new(Reach::Page, message).at(self.plan.row_span(self.outermost_call()))
        })
    }

    fn outermost_call(&self) -> Place {
        let callers = self.plan.sheets.iter().rev().filter_map(|sheet| sheet.caller);
        callers.into_iter().find(|caller| caller.sheet == 0).unwrap_or_default()
    }

    /// Adds a step that sends nothing.
    pub fn note(&mut self, place: Place, expect: Expect) {
        self.plan.steps.push(Step { place, expect, id: 0..0, arguments: 0..0 });
    }

    pub fn send(&mut self, place: Place, expect: Expect, words: &[&str], arguments: &[Argument]) {
        let id = self.add_step(place, expect, arguments);
        self.plan.frame.list(|list| {
            list.text(&self.plan.ids[id..]);
            words.iter().for_each(|word| list.text(word));
            arguments.iter().for_each(|(text, _)| list.text(text));
        });
    }

    /// Calls a method with the table's rows, less the first.
    pub fn send_rows(&mut self, expect: Expect, instance: &str, method: &str, table: &Table) {
        let id = self.add_step(Place::default(), expect, &[]);
        self.plan.frame.list(|list| {
            [&self.plan.ids[id..], "call", instance, method]
                .iter()
                .for_each(|word| list.text(word));
            list.list(|rows| {
                for row in table.rows.iter().skip(1) {
                    rows.list(|cells| {
                        row.cells.iter().for_each(|cell| cells.text(&content(&cell.html)))
                    });
                }
            });
        });
    }

    /// The cells after the one at `place` are the constructor's arguments.
    pub fn make(&mut self, place: Place, instance: &str, class: &str, cells: &[Cow<str>]) {
        let columns = place.column + 1..cells.len();
        let arguments: Vec<_> =
            columns.map(|column| argument(cells, place.column(column))).collect();
        self.send(place, Expect::Done, &["make", instance, class], &arguments);
    }

    pub fn assign(&mut self, place: Place, symbol: &str, call: [&str; 2], arguments: &[Argument]) {
        let words = ["callAndAssign", symbol, call[0], &method_name(call[1])];
        self.send(place, Expect::Assignment, &words, arguments);
    }

    /// Gives the start of its id, which is the last.
    fn add_step(&mut self, place: Place, expect: Expect, arguments: &[Argument]) -> usize {
        let plan = &mut self.plan;
        let (id, first) = (plan.ids.len(), plan.arguments.len());
        write_id(&mut self.ids[place.sheet], &mut plan.ids);
        plan.arguments.extend(arguments.iter().map(|(_, place)| place));
        let arguments = first..plan.arguments.len();
        plan.steps.push(Step { place, expect, id: id..plan.ids.len(), arguments });
        id
    }
}

pub fn argument<'t>(cells: &'t [Cow<str>], place: Place) -> Argument<'t> {
    (Cow::Borrowed(&*cells[place.column]), place)
}

/// Ids are FitNesse's, since some servers tell the kind of table from them.
fn write_id((prefix, count): &mut (String, usize), out: &mut String) {
    out.extend([prefix, "_", itoa::Buffer::new().format(*count)]);
    *count += 1;
}
