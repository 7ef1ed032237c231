//! Carries frames between a client and its session, over pipes or TCP.

mod conversation;
mod daemon;
mod output;
mod pipe;
pub mod recording;
mod replay;
mod tcp;

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;

pub use daemon::serve_forever;
pub use output::{PlainOutput, Tunnel};
pub use pipe::serve_pipes;
pub use replay::serve_replay;
pub use tcp::{listen, serve_one_connection};

use crate::session;
use crate::wire::{DecodeError, ReadError};
use crate::worker::{Log, shows};

/// What every session of one server shares.
pub struct Service {
    pub session: session::Settings,
    pub max_frame_bytes: usize,
    pub log: Arc<dyn Log>,
    pub recorder: Option<recording::Recorder>,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot listen on port {} of {}: {cause}. Choose another port, or port 1 for pipes", .address.port(), .address.ip())]
    Listen { address: SocketAddr, cause: io::Error },
    #[error("{0}")]
    Frame(#[from] ReadError),
    #[error("{0}")]
    List(#[from] DecodeError),
    #[error("the client went away before it had its reply")]
    ClientGone,
    #[error("lost the connection to the client: {0}")]
    Io(#[from] io::Error),
}
