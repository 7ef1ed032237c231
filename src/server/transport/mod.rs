//! Carries frames between a client and its session, over pipes or TCP, and records them.

mod config;
mod conversation;
mod daemon;
mod error;
mod pipe;
pub mod recording;
mod serve;
mod tcp;
mod tunnel;

pub use config::{Config, DEFAULT_FRAME_BYTES, PIPES};
pub use error::Error;
pub use serve::serve;
pub use tunnel::Tunnel;
