//! Listens on a port, and passes on only the clients that are allowed in.

use std::collections::VecDeque;
use std::fmt::Display;
use std::io::{self, ErrorKind};
use std::net::{SocketAddr, TcpListener, TcpStream, ToSocketAddrs};
use std::os::fd::AsFd;
use std::thread;
use std::time::{Duration, Instant};

use super::access::{Allowed, check_user};
use super::config::Config;
use super::connection::Connection;
use super::conversation::Service;
use super::error::Error;
use super::handshake::Handshake;
use crate::process::poll::{readable, wait_for};

/// Past this many unfinished handshakes, the oldest is closed.
const MAX_HANDSHAKES: usize = 256;

/// For descriptors or memory to come free.
const PAUSE_AFTER_ERROR: Duration = Duration::from_millis(100);

pub struct Listener<'s> {
    socket: TcpListener,
    allowed: Allowed,
    /// The oldest first.
    handshakes: VecDeque<Handshake>,
    service: &'s Service,
}

impl<'s> Listener<'s> {
    pub fn open(config: &Config, service: &'s Service) -> Result<Self, Error> {
        let address = resolve(config.host.as_deref().unwrap_or("127.0.0.1"), config.port)?;
        let allowed = config.access.allowed_at(address.ip())?;
        let socket =
            TcpListener::bind(address).map_err(|cause| Error::Listen { address, cause })?;
        socket.set_nonblocking(true)?;
        Ok(Listener { socket, allowed, handshakes: VecDeque::new(), service })
    }

    pub fn address(&self) -> io::Result<SocketAddr> {
        self.socket.local_addr()
    }

    /// Waits for a client that is allowed in, and meanwhile refuses and logs all others.
    pub fn next_client(&mut self) -> Connection {
        loop {
            match self.step() {
                Ok(Some(connection)) => return connection,
                Ok(None) => {}
                Err(error) => {
                    self.service.report(format_args!("could not accept a connection: {error}"));
                    thread::sleep(PAUSE_AFTER_ERROR);
                }
            }
        }
    }

    fn step(&mut self) -> io::Result<Option<Connection>> {
        // From the back, so that a removal moves none of those still to come.
        for index in self.wait()?.into_iter().rev() {
            let outcome = self.handshakes[index].advance();
            if outcome != Ok(false)
                && let Some(handshake) = self.handshakes.remove(index)
            {
                match outcome {
                    Ok(_) => return handshake.finish().map(Some),
                    Err(reason) => self.report_refusal(handshake.peer, reason),
                }
            }
        }
        match self.socket.accept() {
            Ok((stream, peer)) => self.screen(stream, peer),
            Err(error) if error.kind() == ErrorKind::WouldBlock => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Waits for any news, and gives the positions of the handshakes that have some or are overdue.
    fn wait(&self) -> io::Result<Vec<usize>> {
        let handshakes = self.handshakes.iter().map(Handshake::awaited);
        let mut awaited: Vec<_> = handshakes.chain([readable(self.socket.as_fd())]).collect();
        wait_for(&mut awaited, self.handshakes.front().map(|it| it.deadline - Instant::now()))?;
        let now = Instant::now();
        let is_due =
            |at: &usize| awaited[*at].any().unwrap_or(true) || self.handshakes[*at].deadline <= now;
        Ok((0..self.handshakes.len()).filter(is_due).collect())
    }

    fn screen(&mut self, stream: TcpStream, peer: SocketAddr) -> io::Result<Option<Connection>> {
        match &self.allowed {
            Allowed::Anyone => return Connection::new(stream, peer, None).map(Some),
            Allowed::Users(users) => match check_user(&stream, peer, users) {
                Ok(()) => return Connection::new(stream, peer, None).map(Some),
                Err(reason) => self.report_refusal(peer, reason),
            },
            Allowed::Certificates(config) => {
                self.handshakes.push_back(Handshake::new(stream, peer, config.clone())?);
                if self.handshakes.len() > MAX_HANDSHAKES
                    && let Some(oldest) = self.handshakes.pop_front()
                {
                    self.report_refusal(oldest.peer, "it is the oldest of too many TLS handshakes");
                }
            }
        }
        Ok(None)
    }

    fn report_refusal(&self, peer: SocketAddr, reason: impl Display) {
        self.service.report(format_args!("refused the client at {peer}: {reason}"));
    }
}

/// Of a name's addresses, one of IPv4 is taken first.
fn resolve(host: &str, port: u16) -> Result<SocketAddr, Error> {
    (host, port)
        .to_socket_addrs()
        .and_then(|found| found.min_by_key(SocketAddr::is_ipv6).ok_or(ErrorKind::NotFound.into()))
        .map_err(|cause| Error::Host { host: host.to_owned(), cause })
}
