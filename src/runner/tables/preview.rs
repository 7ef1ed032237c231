//! What a page would send, and from where, found without running it.

use std::sync::Arc;

use super::cell::read;
use super::heading::Kind;
use super::plan::{Expect, Place, Plan, Scope, Step, plan_table};
use super::roles::{Role, Roles};
use super::settings::Settings;
use crate::runner::markup::{Document, PlacedTable};
use crate::runner::pages::{Problem, Span};

#[derive(Debug, Default)]
pub struct PlannedPage {
    /// Those that send something.
    pub tables: Vec<PlannedTable>,
    /// Bad tables, and those at which a run would be given up or refused.
    pub problems: Vec<Problem>,
    pub scenarios: Vec<DefinedScenario>,
}

#[derive(Debug)]
pub struct PlannedTable {
    pub placed: PlacedTable,
    pub frame: String,
    /// One for each instruction of the frame.
    pub origins: Vec<Origin>,
}

#[derive(Debug)]
pub struct Origin {
    /// The cell that the result would mark.
    pub span: Span,
    /// The cell that names the class or method: in a decision table, the column's title.
    pub name: Span,
    /// The cell of each argument. There is none for a whole table's rows.
    pub arguments: Vec<Span>,
    /// The rows that called the scenarios around it, innermost first.
    pub callers: Arc<[Span]>,
    /// Whether the method may be missing, as `reset` may.
    pub is_optional: bool,
    pub expects_exception: bool,
}

#[derive(Debug)]
pub struct DefinedScenario {
    pub name: String,
    /// Its first row.
    pub span: Span,
    pub is_called: bool,
}

pub fn preview(
    roles: &mut Roles,
    document: &Document,
    variable: &dyn Fn(&str) -> Option<String>,
) -> PlannedPage {
    let (mut page, mut scope) = (PlannedPage::default(), Scope::new(variable));
    let roles = roles.read(document).map_err(|halt| page.problems.push(halt.problem));
    for (placed, role) in document.tables().zip(roles.unwrap_or_default()) {
        match role {
            Role::None => {}
            Role::Scenario(Ok(scenario), number) => scope.library.define(scenario, number),
            Role::Scenario(Err(halt), _) => page.problems.push(halt.problem),
            Role::Test(heading, number) => {
                match plan_table(&mut scope, &placed.table, &heading, number) {
                    (_, Err(halt)) => page.problems.push(halt.problem),
                    (plan, Ok(())) if plan.ids.is_empty() => {}
                    (plan, Ok(())) => {
                        let origins = origins(&plan, heading.kind, &scope.settings);
                        page.tables.push(PlannedTable {
                            placed: placed.clone(),
                            frame: plan.frame.finish(),
                            origins,
                        });
                    }
                }
            }
        }
    }
    page.scenarios.extend(scope.library.entries.iter().map(|entry| DefinedScenario {
        name: entry.scenario.name.clone(),
        span: entry.scenario.table.span(0, None),
        is_called: entry.is_called,
    }));
    page
}

fn origins(plan: &Plan, kind: Kind, settings: &Settings) -> Vec<Origin> {
    let mut callers: Vec<Arc<[Span]>> = Vec::new();
    for sheet in &plan.sheets {
        let chain = |caller: Place| {
            [plan.row_span(caller)]
                .into_iter()
                .chain(callers[caller.sheet].iter().cloned())
                .collect()
        };
        callers.push(sheet.caller.map(chain).unwrap_or_default());
    }
    let sent = plan.steps.iter().filter(|step| !step.id.is_empty());
    sent.map(|step| Origin {
        span: plan.span(step.place),
        name: plan.span(place_of_name(step, kind)),
        arguments: plan.arguments[step.arguments.clone()]
            .iter()
            .map(|place| plan.span(*place))
            .collect(),
        callers: Arc::clone(&callers[step.place.sheet]),
        is_optional: matches!(step.expect, Expect::Optional),
        expects_exception: match step.expect {
            Expect::Value { row, .. } => {
                let expected = read(&plan.sheets[step.place.sheet].table, row, step.place.column);
                expected.is_ok_and(|text| text.starts_with(settings.exception_prefix()))
            }
            _ => false,
        },
    })
    .collect()
}

fn place_of_name(step: &Step, kind: Kind) -> Place {
    let (place, is_script) = (step.place, step.place.sheet > 0 || matches!(kind, Kind::Script(_)));
    match step.expect {
        Expect::Done | Expect::Optional | Expect::Action | Expect::Query(_) | Expect::Table => {
            place
        }
        _ if is_script => place.column(1),
        _ => place.at(1, place.column),
    }
}
