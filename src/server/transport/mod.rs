//! Carries frames between a client and its session, over pipes or TCP, and records them.

mod access;
mod config;
mod connection;
mod conversation;
mod daemon;
mod error;
mod handshake;
mod listener;
mod pipe;
pub mod recording;
mod serve;
mod tcp;
mod tls;
mod tunnel;

pub use access::Access;
pub use config::{Config, DEFAULT_FRAME_BYTES};
pub use error::Error;
pub use serve::serve;
pub use tls::TlsFiles;
pub use tunnel::Tunnel;
