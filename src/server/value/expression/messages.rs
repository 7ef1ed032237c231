//! What a session and its engine say to each other. Each speaks only in its turn.

use std::io::{self, BufReader, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::time::Instant;

use bridge_protocol::{FrameError, Handle, Value, encode, read_message};
use nix::poll::PollFlags;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::failure::Failure;
use crate::process::poll::{readable, wait_for};

#[derive(Serialize, Deserialize)]
pub(super) struct Job {
    pub source: String,
    /// A symbol that could not be read is an error only if the expression uses it.
    pub variables: Vec<(String, Result<Value, String>)>,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Event {
    /// The session responds with an `Answer`.
    Member {
        object: Handle,
        name: String,
        arguments: Vec<Value>,
    },
    Finished(Result<Value, Failure>),
}

/// MessagePack would write `Some(Value::Null)` as it does `None`.
#[derive(Serialize, Deserialize)]
pub(super) enum Answer {
    Found(Value),
    Absent,
    Failed(String),
}

pub(super) struct Link(BufReader<UnixStream>);

impl Link {
    pub fn new(socket: UnixStream) -> Self {
        Link(BufReader::new(socket))
    }

    pub fn send(&mut self, message: &impl Serialize) -> Result<(), FrameError> {
        let mut bytes = Vec::new();
        encode(message, &mut bytes)?;
        Ok(self.0.get_mut().write_all(&bytes)?)
    }

    /// Whether a message begins to arrive, or the other side leaves, by the deadline.
    pub fn is_ready_by(&self, deadline: Instant) -> io::Result<bool> {
        while let Some(patience) = deadline.checked_duration_since(Instant::now()) {
            let mut watched = [readable(self.0.get_ref().as_fd())];
            wait_for(&mut watched, Some(patience))?;
            if watched[0].revents() != Some(PollFlags::empty()) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn receive<T: DeserializeOwned>(&mut self) -> Result<T, FrameError> {
        let left = || io::Error::from(io::ErrorKind::UnexpectedEof).into();
        read_message(&mut self.0, usize::MAX)?.ok_or_else(left)
    }
}
