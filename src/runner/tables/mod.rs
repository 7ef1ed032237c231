//! Rows to instructions, and results to marks. There is no I/O here.

mod outcome;
mod server;

pub use outcome::{Counts, Detail, Ending, Finding, JudgedPage, JudgedTable, Mark, ScenarioCall};
pub use server::Server;
