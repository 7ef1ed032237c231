use std::cell::Cell;
use std::io::{self, IoSlice, Write};
use std::net::{SocketAddr, TcpListener, TcpStream, ToSocketAddrs};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use socket2::{SockRef, TcpKeepalive};

use super::conversation::{Client, Service, converse};
use super::error::Error;
use crate::process::platform::{HANG_UP, PEER_FINISHED_SENDING};
use crate::process::poll::shows;

/// A client whose machine vanishes sends nothing, and would keep its workers for ever.
const KEEPALIVE: TcpKeepalive =
    TcpKeepalive::new().with_time(Duration::from_secs(60)).with_interval(Duration::from_secs(10));

/// Of a name's addresses, one of IPv4 is taken first.
pub fn listen(host: Option<&str>, port: u16) -> Result<TcpListener, Error> {
    let host = host.unwrap_or("127.0.0.1");
    let address = (host, port)
        .to_socket_addrs()
        .and_then(|found| {
            found.min_by_key(SocketAddr::is_ipv6).ok_or(io::ErrorKind::NotFound.into())
        })
        .map_err(|cause| Error::Host { host: host.to_owned(), cause })?;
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
    let sender = Rc::new(Sender { stream: stream.clone(), probed: Cell::new(false) });
    let watched = sender.clone();
    let client = Client {
        input: &**stream,
        output: &*sender,
        is_gone: Rc::new(move || watched.client_is_gone()),
    };
    converse(service, client, admit)
}

/// The sending side of a connection.
///
/// A client that has gone looks just like one that has only finished sending, until we write to it.
/// The one thing that is safe to write early is a zero that leads the coming reply's length.
struct Sender {
    stream: Arc<TcpStream>,
    probed: Cell<bool>,
}

impl Sender {
    fn client_is_gone(&self) -> bool {
        if shows(&self.stream, PEER_FINISHED_SENDING) && !self.probed.replace(true) {
            return (&*self.stream).write_all(b"0").is_err();
        }
        shows(&self.stream, HANG_UP)
    }
}

impl Write for &Sender {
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
