//! The bytes to and from a client that has been let in, plain or under TLS.

use std::cell::{Cell, RefCell};
use std::io::{self, ErrorKind, IoSlice, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::os::fd::{AsFd, BorrowedFd};
use std::sync::Arc;
use std::time::Duration;

use rustls::ServerConnection;
use socket2::{SockRef, TcpKeepalive};

use crate::process::platform::PEER_FINISHED_SENDING;
use crate::process::poll::shows;

/// A client whose machine vanishes sends nothing, and would keep its workers for ever.
const KEEPALIVE: TcpKeepalive =
    TcpKeepalive::new().with_time(Duration::from_secs(60)).with_interval(Duration::from_secs(10));

pub struct Connection {
    pub stream: Arc<TcpStream>,
    pub peer: SocketAddr,
    tls: Option<RefCell<ServerConnection>>,
    /// Whether the coming reply's first zero has already been sent.
    probed: Cell<bool>,
}

impl Connection {
    pub fn new(
        stream: TcpStream,
        peer: SocketAddr,
        tls: Option<ServerConnection>,
    ) -> io::Result<Connection> {
        stream.set_nonblocking(false)?;
        stream.set_nodelay(true)?;
        SockRef::from(&stream).set_tcp_keepalive(&KEEPALIVE)?;
        let (stream, tls) = (Arc::new(stream), tls.map(RefCell::new));
        Ok(Connection { stream, peer, tls, probed: Cell::new(false) })
    }

    /// A client that has gone looks just like one that has only finished sending, until we write to
    /// it. The one thing that is safe to write early is a zero that leads the coming reply's length.
    pub fn client_is_gone(&self) -> bool {
        if shows(self, PEER_FINISHED_SENDING) && !self.probed.replace(true) {
            return self.send(&[IoSlice::new(b"0")]).is_err();
        }
        self.stream.peer_addr().is_err()
    }

    fn send(&self, parts: &[IoSlice]) -> io::Result<usize> {
        let mut stream = &*self.stream;
        let Some(mut tls) = self.tls.as_ref().map(RefCell::borrow_mut) else {
            return stream.write_vectored(parts);
        };
        let taken = tls.writer().write_vectored(parts)?;
        while tls.wants_write() {
            match tls.write_tls(&mut stream) {
                Err(error) if error.kind() != ErrorKind::Interrupted => return Err(error),
                _ => {}
            }
        }
        Ok(taken)
    }
}

impl AsFd for Connection {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.stream.as_fd()
    }
}

impl Read for &Connection {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut stream = &*self.stream;
        let Some(mut tls) = self.tls.as_ref().map(RefCell::borrow_mut) else {
            return stream.read(buffer);
        };
        loop {
            tls.process_new_packets().map_err(io::Error::other)?;
            match tls.reader().read(buffer) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => tls.read_tls(&mut stream)?,
                // Frames carry their lengths, so one that is cut short shows without TLS's help.
                Err(error) if error.kind() == ErrorKind::UnexpectedEof => return Ok(0),
                result => return result,
            };
        }
    }
}

impl Write for &Connection {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_vectored(&[IoSlice::new(bytes)])
    }

    fn write_vectored(&mut self, parts: &[IoSlice]) -> io::Result<usize> {
        if self.probed.take() && parts.first().is_some_and(|part| part.starts_with(b"0")) {
            return Ok(1);
        }
        self.send(parts)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Connection {
    /// TLS ends with a notice. A client that has gone, or reads no more, must do without.
    fn drop(&mut self) {
        if let Some(tls) = &mut self.tls {
            tls.get_mut().send_close_notify();
            let _ = self.stream.set_nonblocking(true).and_then(|()| self.send(&[]));
        }
    }
}
