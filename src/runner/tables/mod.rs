//! Rows to instructions, and results to marks. There is no I/O here.

mod cell;
mod grid;
mod halt;
mod heading;
mod judge;
mod marking;
mod names;
mod outcome;
mod plan;
mod preview;
mod regex;
mod roles;
mod server;
mod settings;
#[cfg(test)]
mod tests;

pub use grid::{ShownCell, ShownRow};
pub use judge::Judge;
pub use outcome::{Counts, Detail, Ending, Finding, JudgedPage, JudgedTable, Mark, ScenarioCall};
pub use preview::{DefinedScenario, Origin, PlannedPage, PlannedTable};
pub(super) use regex::Pattern;
pub use server::Server;
