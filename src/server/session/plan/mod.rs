//! From calls to the runs that a worker gets: their steps, and their arguments with symbols replaced.

mod arguments;
mod expression;
mod planner;
mod substitution;
#[cfg(test)]
mod tests;

pub use arguments::{Reader, arguments_as_asked};
pub use planner::{Plan, PlannedStep, Planner};
pub use substitution::{AtUse, Substitution, as_item, literal_value};
