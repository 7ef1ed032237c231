//! A TLS handshake that goes on a step at a time, and never waits for its client.

use std::io::{self, ErrorKind};
use std::net::{SocketAddr, TcpStream};
use std::os::fd::AsFd;
use std::sync::Arc;
use std::time::{Duration, Instant};

use nix::poll::{PollFd, PollFlags};
use rustls::{CertificateError, Error, ServerConfig, ServerConnection};

use super::connection::Connection;

const TIME_LIMIT: Duration = Duration::from_secs(10);

const USE_TLS: &str = "For FitNesse, define SLIM_SSL as true";

pub struct Handshake {
    stream: TcpStream,
    tls: ServerConnection,
    pub peer: SocketAddr,
    pub deadline: Instant,
}

impl Handshake {
    pub fn new(stream: TcpStream, peer: SocketAddr, config: Arc<ServerConfig>) -> io::Result<Self> {
        stream.set_nonblocking(true)?;
        let tls = ServerConnection::new(config).map_err(io::Error::other)?;
        Ok(Handshake { stream, tls, peer, deadline: Instant::now() + TIME_LIMIT })
    }

    pub fn awaited(&self) -> PollFd<'_> {
        let event = if self.tls.wants_write() { PollFlags::POLLOUT } else { PollFlags::POLLIN };
        PollFd::new(self.stream.as_fd(), event)
    }

    /// Whether the client has now proved who it is, or else the reason to refuse it.
    pub fn advance(&mut self) -> Result<bool, String> {
        match self.tls.complete_io(&mut self.stream) {
            Err(error) if error.kind() != ErrorKind::WouldBlock => Err(reason(&error)),
            _ if !self.tls.is_handshaking() => Ok(true),
            _ if Instant::now() < self.deadline => Ok(false),
            _ => Err(format!("it made no TLS handshake in {} s. {USE_TLS}", TIME_LIMIT.as_secs())),
        }
    }

    pub fn finish(self) -> io::Result<Connection> {
        Connection::new(self.stream, self.peer, Some(self.tls))
    }
}

fn reason(error: &io::Error) -> String {
    match error.get_ref().and_then(|cause| cause.downcast_ref()) {
        Some(Error::NoCertificatesPresented) => {
            "it sent no certificate. Put its key in its key store".into()
        }
        Some(Error::InvalidCertificate(CertificateError::ApplicationVerificationFailure)) => {
            "its certificate is not in the file of --tls-client-cert".into()
        }
        Some(Error::AlertReceived(alert)) => format!(
            "it ended the TLS handshake with {alert:?}. See that it trusts the certificate of --tls-cert"
        ),
        Some(Error::InvalidMessage(_)) => format!("it does not speak TLS. {USE_TLS}"),
        _ => format!("its TLS 1.3 handshake failed: {error}"),
    }
}
