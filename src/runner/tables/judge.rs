//! Runs the tables of a page, one after another.

use std::sync::Arc;

use super::halt::{Halt, Reach};
use super::marking::{Marker, Stops, Tally, run_plan};
use super::names::assigned_symbol;
use super::outcome::{Detail, Ending, Finding, JudgedPage, JudgedTable, Mark};
use super::plan::{Plan, Scope, plan_table};
use super::preview::{PlannedPage, preview};
use super::regex::Patterns;
use super::roles::{Role, Roles};
use super::server::Server;
use crate::runner::markup::{Document, PlacedTable};
use crate::runner::pages::Problem;
use crate::slim::SECRET_PREFIX;

/// All that lasts for as long as one server does.
#[derive(Default)]
pub struct Judge {
    roles: Roles,
    patterns: Patterns,
    is_suite_stopped: bool,
}

struct PageRun<'p> {
    scope: Scope<'p>,
    tally: Tally,
    stops: Stops,
    patterns: &'p mut Patterns,
    server: &'p mut dyn Server,
}

impl Judge {
    pub fn new() -> Judge {
        Judge::default()
    }

    /// `name` is the last part of the page's name.
    pub fn run_page(
        &mut self,
        name: &str,
        document: &Document,
        variable: &dyn Fn(&str) -> Option<String>,
        server: &mut dyn Server,
    ) -> JudgedPage {
        let roles = match self.roles.read(document) {
            Ok(roles) => roles,
            Err(halt) => {
                return JudgedPage {
                    ending: Ending::Aborted(halt.problem),
                    ..JudgedPage::default()
                };
            }
        };
        let stops = Stops {
            stops_suite: self.is_suite_stopped,
            is_suite_set_up: name == "SuiteSetUp",
            is_suite_tear_down: name == "SuiteTearDown",
            ..Stops::default()
        };
        let (scope, tally) = (Scope::new(variable), Tally::default());
        let mut run = PageRun { scope, tally, stops, patterns: &mut self.patterns, server };
        run.scope.library.reserve(roles.len());
        let (mut tables, mut ending) = (Vec::with_capacity(roles.len()), Ending::Complete);
        for (placed, role) in document.tables().zip(roles) {
            let (mut judged, result) = run.table(placed, role);
            match result {
                Err(Halt { reach: Reach::Table, problem }) => {
                    run.tally.counts.add(Mark::Error);
                    judged.findings.push(bad_table(&judged, problem));
                }
                Err(Halt { reach: Reach::Page, problem }) if matches!(ending, Ending::Complete) => {
                    ending = Ending::Refused(problem);
                    // Its TearDown still runs, for the sake of later pages.
                    run.stops.stops_page |= !run.stops.stops_suite;
                }
                Err(Halt { reach: Reach::Run, problem }) => ending = Ending::Aborted(problem),
                _ => {}
            }
            tables.push(judged);
            if matches!(ending, Ending::Aborted(_)) {
                break;
            }
        }
        self.is_suite_stopped = run.stops.stops_suite;
        if self.is_suite_stopped && matches!(ending, Ending::Complete) {
            ending = Ending::SuiteStopped;
        }
        let Tally { counts, symbols, has_unknown_secret, faults } = run.tally;
        JudgedPage { counts, tables, ending, secrets: symbols.secrets, has_unknown_secret, faults }
    }

    /// What `run_page` would send if no fixture stopped it, less the `assign`s that results lead to.
    pub fn plan_page(
        &mut self,
        document: &Document,
        variable: &dyn Fn(&str) -> Option<String>,
    ) -> PlannedPage {
        preview(&mut self.roles, document, variable)
    }
}

impl PageRun<'_> {
    fn table(&mut self, placed: &PlacedTable, role: Role) -> (JudgedTable, Result<(), Halt>) {
        let result = match role {
            Role::None => Ok(()),
            Role::Scenario(scenario, number) => scenario.map_err(|halt| *halt).map(|scenario| {
                self.scope.library.define(scenario, number);
                self.stops.admit(placed.is_tear_down);
            }),
            Role::Test(heading, number) => {
                let (mut plan, planned) =
                    plan_table(&mut self.scope, &placed.table, &heading, number);
                let result = planned.and_then(|()| self.judge(&mut plan, placed.is_tear_down));
                return (
                    plan.into_judged(),
                    result.map_err(|halt| halt.at(placed.table.span(0, Some(0)))),
                );
            }
        };
        (
            JudgedTable {
                table: Arc::clone(&placed.table),
                findings: Vec::new(),
                calls: Vec::new(),
            },
            result,
        )
    }

    fn judge(&mut self, plan: &mut Plan, is_tear_down: bool) -> Result<(), Halt> {
        let is_sent = self.stops.admit(is_tear_down) && !plan.ids.is_empty();
        let frame = is_sent.then(|| std::mem::take(&mut plan.frame).finish());
        let mut marker = Marker {
            tally: &mut self.tally,
            sheets: &mut plan.sheets,
            settings: &self.scope.settings,
            patterns: self.patterns,
            server: self.server,
            assignments: Vec::new(),
        };
        let result =
            run_plan(&mut marker, &mut self.stops, frame.as_deref(), &plan.steps, &plan.ids);
        self.tally.has_unknown_secret |= result.is_err() && assigns_secret(plan);
        result
    }
}

fn assigns_secret(plan: &Plan) -> bool {
    let rows = plan.sheets.iter().flat_map(|sheet| &sheet.table.rows);
    let mut symbols = rows.flat_map(|row| &row.cells).filter_map(|it| assigned_symbol(&it.html));
    symbols.any(|symbol| symbol.starts_with(SECRET_PREFIX))
}

/// FitNesse marks the first cell, so the message gives the place of a cause that lies elsewhere.
fn bad_table(judged: &JudgedTable, problem: Problem) -> Finding {
    let corner = judged.table.span(0, Some(0));
    let message = match &problem.span {
        Some(span) if span.range != corner.range => {
            format!("bad table: {} ({span})", problem.message)
        }
        _ => format!("bad table: {}", problem.message),
    };
    Finding {
        row: 0,
        column: Some(0),
        mark: Some(Mark::Error),
        detail: Detail::Message(message),
        hint: None,
    }
}
