//! A session's workers: starting them, exchanging messages with them, and timing their calls.
//!
//! This layer knows the worker protocol, and nothing of instructions.

mod channel;
mod failure;
mod generation;
mod held;
mod launch;
mod pool;
mod running;
mod time_limit;

pub use failure::Failure;
pub use generation::{Generation, KnownTypes, Object, fingerprint};
pub use launch::{DEFAULT_MESSAGE_BYTES, Host, Launch, Options};
pub use pool::{EndReason, LAST_STDERR, Pool};
pub use running::Worker;
