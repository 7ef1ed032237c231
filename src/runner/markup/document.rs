use std::sync::Arc;

use super::table::Table;
use crate::runner::pages::{Problem, Source, Span};

/// A page as it runs: with its scenario libraries, SetUp and TearDown.
#[derive(Debug, Default)]
pub struct Document {
    pub parts: Vec<Part>,
    /// What FitNesse passes over in silence, and we fail the page for.
    pub faults: Vec<Problem>,
    /// The first thing in it at which FitNesse gives up the whole run.
    pub abort: Option<Problem>,
    /// What only `check` reports, such as an undefined variable.
    pub doubts: Vec<Problem>,
    /// The files that it was made from, or whose variables and paths it inherits.
    pub sources: Vec<Arc<Source>>,
}

#[derive(Clone, Debug)]
pub enum Part {
    /// The HTML between tables. It is the page's own, so it may hold anything, and need not be balanced.
    Prose(Arc<str>),
    Table(PlacedTable),
}

#[derive(Clone, Debug, Default)]
pub struct PlacedTable {
    /// Pages that inherit or include the same text share its tables, as far as variables allow.
    pub table: Arc<Table>,
    /// The `!include` lines and uses of variables that brought it here, innermost first.
    pub trail: Arc<[Span]>,
    pub is_tear_down: bool,
}

impl Document {
    pub fn tables(&self) -> impl Iterator<Item = &PlacedTable> {
        self.parts.iter().filter_map(|part| match part {
            Part::Table(table) => Some(table),
            Part::Prose(_) => None,
        })
    }
}
