//! A reply to marks and counts.

mod compare;
mod exception;
mod expression;
mod hints;
mod marker;
mod pairing;
mod query;
mod reply;
mod results;
mod symbols;
mod table_table;

pub use marker::{Marker, Tally};
pub use results::{Stops, run_plan};
