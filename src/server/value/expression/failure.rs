//! The limits on an expression, and the ways in which one fails.

use std::time::Duration;

use bridge_protocol::MAX_DEPTH;
use serde::{Deserialize, Serialize};

/// For the expression's own work: time spent in fixtures does not count.
pub const TIME_LIMIT: Duration = Duration::from_secs(2);
/// Smaller in unit tests, where a busy machine would run out of time before it had filled more.
pub const MEMORY_LIMIT: usize = if cfg!(test) { 16 << 20 } else { 128 << 20 };

#[derive(Clone, Debug, Serialize, Deserialize, thiserror::Error)]
pub enum Failure {
    #[error("{0}")]
    Mistake(String),
    #[error("{0}")]
    Unreadable(String),
    #[error("it ran for more than {} seconds", TIME_LIMIT.as_secs())]
    Time,
    #[error("it needs more than {} MiB of memory", MEMORY_LIMIT >> 20)]
    Memory,
    #[error("its calls nest too deeply")]
    Stack,
    #[error("a value holds itself or nests more than {MAX_DEPTH} deep")]
    Depth,
    #[error("the JavaScript engine failed: {0}")]
    Engine(String),
}
