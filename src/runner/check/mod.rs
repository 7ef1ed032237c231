//! Holds a wiki against its fixtures, and runs nothing.

mod command;
mod findings;
mod fixtures;
mod output;
mod pages;

pub use command::Check;
pub use fixtures::{Fault, Fixtures, Servers, Unused, Verdict};
