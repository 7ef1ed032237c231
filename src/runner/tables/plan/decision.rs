//! Decision tables, whose rows call a fixture or a scenario.

use std::borrow::Cow;
use std::sync::Arc;

use super::columns::{Method, Naming};
use super::planner::{Argument, Planner};
use super::script::call_scenario;
use super::steps::{Expect, Place};
use crate::runner::java::{split, trim};
use crate::runner::markup::Table;
use crate::runner::tables::cell::{read, read_row};
use crate::runner::tables::halt::Halt;
use crate::runner::tables::heading::{Heading, Kind};
use crate::runner::tables::names::{assigned_symbol, class_name, method_name};
use crate::runner::tables::settings::Setting;

const FIRST_ROW: usize = 2;

struct Decision<'t> {
    table: &'t Table,
    /// Titles with their columns. An output's has lost its `?` or `!`.
    inputs: Vec<(&'t str, usize)>,
    outputs: Vec<(&'t str, usize)>,
    width: usize,
    has_baseline: bool,
}

pub fn plan_decision(
    planner: &mut Planner,
    table: &Table,
    heading: &Heading,
    instance: &str,
) -> Result<(), Halt> {
    if table.rows.len() == FIRST_ROW {
        return Err(Halt::bad_table("a decision table needs a row of values under its titles"));
    }
    let (first_row, titles) = (read_row(table, 0), read_row(table, 1));
    let has_baseline =
        heading.kind == Kind::Baseline || planner.scope.settings.get(Setting::Baseline).is_some();
    let (inputs, outputs) = (Vec::new(), Vec::new());
    let mut decision = Decision { table, inputs, outputs, width: titles.len(), has_baseline };
    for (column, title) in titles.iter().enumerate().filter(|(_, title)| !title.starts_with('#')) {
        match title.strip_suffix(['?', '!']) {
            Some(title) => decision.outputs.push((title, column)),
            None => decision.inputs.push((title, column)),
        }
    }

    let mut words: Vec<&str> = first_row.iter().step_by(2).map(|cell| &**cell).collect();
    if let Some(first) = words.first_mut().filter(|first| first.contains(':')) {
        *first =
            split(first, ':').nth(1).ok_or_else(|| Halt::abort("no name follows the colon"))?;
    }
    let library = &planner.scope.library;
    if let Some(index) = library.named(&class_name(trim(&words.join(" ")))) {
        decision.call_scenario(planner, index, &[])
    } else if let Some(index) = library.named(&heading.fixture) {
        decision.call_scenario(planner, index, first_row.get(2..).unwrap_or_default())
    } else {
        let settings = &planner.scope.settings;
        let namings = match heading.kind {
            Kind::DynamicDecision => [Naming::Dynamic("set"), Naming::Dynamic("get")],
            _ => [
                Naming::configured(settings, Setting::Setter)?,
                Naming::configured(settings, Setting::Getter)?,
            ],
        };
        planner.make(Place::default(), instance, &heading.fixture, &first_row);
        planner.send_rows(Expect::Optional, instance, "table", table);
        decision.call_fixture(planner, instance, &namings)
    }
}

impl<'t> Decision<'t> {
    fn call_fixture(
        &self,
        planner: &mut Planner,
        instance: &str,
        namings: &[Naming; 2],
    ) -> Result<(), Halt> {
        if self.table.rows.len() < FIRST_ROW {
            return Ok(());
        }
        let optional = |planner: &mut Planner, row, method| {
            planner.send(
                Place::default().at(row, 0),
                Expect::Optional,
                &["call", instance, method],
                &[],
            );
        };
        self.check_width(FIRST_ROW)?;
        let setters = self.methods(&self.inputs, &namings[0], "set ")?;
        let getters = self.methods(&self.outputs, &namings[1], "")?;
        let mut arguments: Vec<Argument> = Vec::new();
        optional(planner, 0, "beginTable");
        for row in FIRST_ROW..self.table.rows.len() {
            self.check_width(row)?;
            optional(planner, row, "reset");
            for (method, title) in &setters {
                let place = title.at(row, title.column);
                let source = title.at(self.row_of_value(place)?, title.column);
                arguments.clear();
                arguments.extend(method.arguments.iter().map(|text| (text.into(), *title)));
                arguments.push((self.text(source)?, source));
                planner.send(place, Expect::Setter, &["call", instance, &method.name], &arguments);
            }
            optional(planner, row, "execute");
            for (method, title) in &getters {
                let place = title.at(row, title.column);
                arguments.clear();
                arguments.extend(method.arguments.iter().map(|text| (text.into(), *title)));
                if let Some(symbol) = assigned_symbol(&self.text(place)?) {
                    planner.assign(place, symbol, [instance, &method.name], &arguments);
                } else {
                    let expect =
                        Expect::Value { row: self.row_of_value(place)?, is_negated: false };
                    planner.send(place, expect, &["call", instance, &method.name], &arguments);
                }
            }
        }
        optional(planner, 0, "endTable");
        Ok(())
    }

    /// Each with the place of its title.
    fn methods(
        &self,
        titles: &[(&str, usize)],
        naming: &Naming,
        prefix: &str,
    ) -> Result<Vec<(Method, Place)>, Halt> {
        let method = |&(title, column): &(&str, usize)| match naming.method(title, prefix) {
            Ok(method) => Ok((method, Place::default().at(1, column))),
            Err(halt) => Err(halt.at(self.table.span(1, Some(column)))),
        };
        titles.iter().map(method).collect()
    }

    /// `shared` has names and values in turn, for all rows.
    fn call_scenario(
        &self,
        planner: &mut Planner,
        index: usize,
        shared: &[Cow<str>],
    ) -> Result<(), Halt> {
        if self.table.rows.len() < FIRST_ROW {
            return Err(Halt::abort("a table that calls a scenario needs more than one row"));
        }
        let scenario = Arc::clone(&planner.scope.library.entries[index].scenario);
        let titles = shared.chunks_exact(2).map(|pair| &*pair[0]);
        let names: Vec<_> =
            titles.chain(self.inputs.iter().map(|input| input.0)).map(method_name).collect();
        let unknown = |name: &str, role: &str, known: &[String]| {
            let known = if known.is_empty() { "none".into() } else { known.join(", ") };
            Halt::bad_table(format!(
                "the scenario {} has no {role} `{name}`: it has {known}",
                scenario.name
            ))
        };
        self.check_width(FIRST_ROW)?;
        if let Some(name) =
            names.iter().find(|name| !scenario.inputs.iter().any(|input| input == *name))
        {
            return Err(unknown(name, "input", &scenario.inputs).at(self.table.span(1, None)));
        }
        for row in FIRST_ROW..self.table.rows.len() {
            self.check_width(row)?;
            let place = Place::default().at(row, 0);
            let mut values: Vec<Cow<str>> =
                shared.chunks_exact(2).map(|pair| (&*pair[1]).into()).collect();
            for (_, column) in &self.inputs {
                values
                    .push(self.text(place.at(self.row_of_value(place.column(*column))?, *column))?);
            }
            let inputs = names.iter().zip(&values).map(|(name, value)| (&**name, Some(&**value)));
            call_scenario(planner, place, index, inputs.collect())
                .map_err(|halt| halt.at(self.table.span(row, None)))?;
            for &(title, column) in &self.outputs {
                let symbol = method_name(title).into_owned();
                if !scenario.outputs.contains(&symbol) {
                    let halt = unknown(&symbol, "output", &scenario.outputs);
                    return Err(halt.at(self.table.span(1, Some(column))));
                }
                self.read_output(planner, place.column(column), symbol)?;
            }
        }
        Ok(())
    }

    fn read_output(&self, planner: &mut Planner, place: Place, symbol: String) -> Result<(), Halt> {
        if let Some(copy) = assigned_symbol(&self.text(place)?) {
            let words =
                ["callAndAssign", copy, planner.scope.actor.unwrap_or("null"), "cloneSymbol"];
            let original = (format!("${symbol}").into(), place);
            planner.send(place, Expect::Output { symbol, row: None }, &words, &[original]);
        } else {
            planner.note(place, Expect::Output { symbol, row: Some(self.row_of_value(place)?) });
        }
        Ok(())
    }

    fn text(&self, place: Place) -> Result<Cow<'t, str>, Halt> {
        read(self.table, place.row, place.column)
    }

    fn row_of_value(&self, place: Place) -> Result<usize, Halt> {
        Ok(if self.has_baseline && self.text(place)?.is_empty() { FIRST_ROW } else { place.row })
    }

    fn check_width(&self, row: usize) -> Result<(), Halt> {
        let (cells, titles) = (self.table.rows[row].cells.len(), self.width);
        if cells < titles {
            let message = format!("the row has cells for only {cells} of the {titles} columns");
            return Err(Halt::bad_table(message).at(self.table.span(row, None)));
        }
        Ok(())
    }
}
