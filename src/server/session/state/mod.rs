//! What a session's tables have built up: imports, instances, libraries and symbols.

mod libraries;
mod store;
mod symbols;
mod workers;

pub use libraries::{Library, Recipe};
pub use store::{ACTOR, State};
pub use symbols::{HANDLES_SYMBOLS, Symbol, Symbols};
#[cfg(test)]
pub use workers::fake::FakeWorkers;
pub use workers::{Outcome, Workers};
