//! Follows instructions as a session would, but constructs and calls nothing.

mod cells;
mod classes;
mod inventory;
mod rehearser;
mod verdict;

pub use inventory::{Fixture, Reach};
pub use rehearser::Rehearser;
pub use verdict::{Fault, Stub, Verdict};
