use std::io;
use std::net::SocketAddr;

use super::{access, recording};
use crate::server::languages;
use crate::slim::{DecodeError, ReadError};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Languages(#[from] languages::Error),
    #[error(transparent)]
    Recording(#[from] recording::WriteError),
    #[error(transparent)]
    Access(#[from] access::Error),
    #[error("cannot find the address of {host}: {cause}")]
    Host { host: String, cause: io::Error },
    #[error("cannot listen on port {} of {}: {cause}. Choose another port, or port 1 for pipes", .address.port(), .address.ip())]
    Listen { address: SocketAddr, cause: io::Error },
    #[error(transparent)]
    Frame(#[from] ReadError),
    #[error(transparent)]
    List(#[from] DecodeError),
    #[error("the client went away before it had its reply")]
    ClientGone,
    #[error("lost the connection to the client: {0}")]
    Io(#[from] io::Error),
}

impl Error {
    /// Whether it came of how the server was configured, before any port was involved.
    pub fn is_about_configuration(&self) -> bool {
        matches!(
            self,
            Error::Languages(_) | Error::Recording(_) | Error::Access(_) | Error::Host { .. }
        )
    }
}
