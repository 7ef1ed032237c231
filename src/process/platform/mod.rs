//! All that differs between operating systems.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "other.rs")]
mod system;

pub use system::{KillOnExit, Moment, PEER_FINISHED_SENDING, started_since};
