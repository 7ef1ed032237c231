//! Rows to instructions, and results to marks. There is no I/O here.

mod cell;
mod grid;
mod judge;
mod outcome;
mod server;

pub use grid::{ShownCell, ShownRow};
pub use judge::Judge;
pub use outcome::{Counts, Detail, Ending, Finding, JudgedPage, JudgedTable, Mark, ScenarioCall};
pub use server::Server;
