//! What each kind of table sends.

use std::sync::Arc;

use super::decision::plan_decision;
use super::planner::{Planner, Scope};
use super::script::plan_script;
use super::steps::{Expect, Place, Plan};
use crate::runner::markup::Table;
use crate::runner::tables::cell::{read, read_row};
use crate::runner::tables::halt::Halt;
use crate::runner::tables::heading::{Heading, Kind};
use crate::runner::tables::names::class_name;

/// After a halt, the plan has the sheets that came before it.
pub fn plan_table(
    scope: &mut Scope,
    table: &Arc<Table>,
    heading: &Heading,
    number: usize,
) -> (Plan, Result<(), Halt>) {
    let instance = format!("{}_{number}", heading.kind.prefix());
    let mut planner = Planner::new(scope, table, &instance);
    let result = plan_kind(&mut planner, table, heading, &instance);
    (planner.plan, result.map_err(|halt| halt.at(table.span(0, Some(0)))))
}

fn plan_kind(
    planner: &mut Planner,
    table: &Table,
    heading: &Heading,
    instance: &str,
) -> Result<(), Halt> {
    let corner = Place::default();
    match heading.kind {
        Kind::Decision | Kind::DynamicDecision | Kind::Baseline => {
            plan_decision(planner, table, heading, instance)?;
        }
        Kind::Script(dialect) => plan_script(planner, table, dialect, &heading.fixture)?,
        Kind::Query(_) | Kind::Import if table.rows.len() < 2 => {
            return Err(Halt::bad_table("this kind of table needs a second row"));
        }
        Kind::Query(rows) => {
            planner.make(corner, instance, &heading.fixture, &read_row(table, 0));
            planner.send_rows(Expect::Optional, instance, "table", table);
            planner.send(corner, Expect::Query(rows), &["call", instance, "query"], &[]);
        }
        Kind::Table => {
            planner.make(corner, instance, &heading.fixture, &read_row(table, 0));
            planner.send_rows(Expect::Table, instance, "doTable", table);
        }
        Kind::Import => {
            for row in 1..table.rows.len() {
                let path = read(table, row, 0)?;
                if !path.is_empty() {
                    planner.send(corner.at(row, 0), Expect::Done, &["import", &path], &[]);
                }
            }
        }
        Kind::Library => {
            for row in 1..table.rows.len() {
                let words = read(table, row, 0)?;
                let (instance, class) = (format!("library{row}"), class_name(&words));
                if !class.is_empty() {
                    planner.make(corner.at(row, 0), &instance, &class, &read_row(table, row));
                }
            }
        }
        // A scenario sends nothing until it is called.
        Kind::Scenario => {}
        Kind::Unknown => {
            return Err(Halt::bad_table(format!(
                "`{}` names no kind of table",
                read(table, 0, 0)?
            )));
        }
    }
    Ok(())
}
