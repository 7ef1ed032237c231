use std::cell::Cell;
use std::io::{self, IoSlice, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use nix::poll::PollFlags;
use socket2::{SockRef, TcpKeepalive};

use super::conversation::{Client, converse};
use super::{Error, Service, shows};

#[cfg(target_os = "linux")]
const FINISHED_SENDING: PollFlags = PollFlags::from_bits_retain(nix::libc::POLLRDHUP);
#[cfg(not(target_os = "linux"))]
const FINISHED_SENDING: PollFlags = PollFlags::POLLHUP;

/// A client whose machine vanishes sends nothing, and would keep its workers for ever.
const KEEPALIVE: TcpKeepalive =
    TcpKeepalive::new().with_time(Duration::from_secs(60)).with_interval(Duration::from_secs(10));

pub fn listen(address: SocketAddr) -> Result<TcpListener, Error> {
    TcpListener::bind(address).map_err(|cause| Error::Listen { address, cause })
}

pub fn serve_one_connection(service: &Service, listener: TcpListener) -> Result<(), Error> {
    let (stream, _) = listener.accept()?;
    drop(listener);
    serve_connection(service, &Arc::new(stream), || Ok(()))
}

pub fn serve_connection(
    service: &Service,
    stream: &Arc<TcpStream>,
    admit: impl FnMut() -> Result<(), String>,
) -> Result<(), Error> {
    stream.set_nodelay(true)?;
    SockRef::from(stream).set_tcp_keepalive(&KEEPALIVE)?;
    let outlet = Rc::new(Outlet { stream: stream.clone(), probed: Cell::new(false) });
    let watched = outlet.clone();
    let client = Client {
        input: &**stream,
        output: &*outlet,
        is_gone: Rc::new(move || watched.client_is_gone()),
    };
    converse(service, client, admit)
}

/// The sending side of a connection.
///
/// A client that has gone looks just like one that has only finished sending, until we write to it.
/// The one thing that is safe to write early is a zero that leads the coming reply's length.
struct Outlet {
    stream: Arc<TcpStream>,
    probed: Cell<bool>,
}

impl Outlet {
    fn client_is_gone(&self) -> bool {
        if shows(&self.stream, FINISHED_SENDING) && !self.probed.replace(true) {
            return (&*self.stream).write_all(b"0").is_err();
        }
        shows(&self.stream, PollFlags::empty())
    }
}

impl Write for &Outlet {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_vectored(&[IoSlice::new(bytes)])
    }

    fn write_vectored(&mut self, parts: &[IoSlice]) -> io::Result<usize> {
        if self.probed.take() && parts.first().is_some_and(|part| part.starts_with(b"0")) {
            return Ok(1);
        }
        (&*self.stream).write_vectored(parts)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
