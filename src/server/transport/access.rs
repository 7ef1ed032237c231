//! Who may use a TCP port. Whoever does can run any code as our user.

use std::io;
use std::net::{IpAddr, SocketAddr, TcpStream};
use std::sync::Arc;

use nix::unistd::{ROOT, Uid, User, geteuid};
use rustls::ServerConfig;

use super::tls::{self, TlsFiles};
use crate::process::platform::socket_owner;

/// What the flags ask for.
#[derive(Default)]
pub struct Access {
    /// By name or number.
    pub other_users: Vec<String>,
    pub anyone: bool,
    pub tls: Option<TlsFiles>,
    pub client_speaks_tls: bool,
}

pub enum Allowed {
    Users(Vec<Uid>),
    Certificates(Arc<ServerConfig>),
    Anyone,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "{0} can be reached from other machines, and a client can run any code. Add --tls-cert, --tls-key and --tls-client-cert, or else --allow-anyone"
    )]
    BeyondLoopback(IpAddr),
    #[error(
        "-ssl needs --tls-cert, --tls-key and --tls-client-cert. Add them to SLIM_FLAGS, or remove SLIM_SSL from the wiki"
    )]
    NoKeys,
    #[error("--allow-user: this machine has no user {0:?}. Give a login name or a user id")]
    UnknownUser(String),
    #[error(transparent)]
    Tls(#[from] tls::FileError),
}

impl Access {
    /// Who gets in to a server that listens on this address.
    pub fn allowed_at(&self, address: IpAddr) -> Result<Allowed, Error> {
        if let Some(files) = &self.tls {
            Ok(Allowed::Certificates(Arc::new(files.load()?)))
        } else if self.client_speaks_tls {
            Err(Error::NoKeys)
        } else if self.anyone {
            Ok(Allowed::Anyone)
        } else if address.to_canonical().is_loopback() {
            let others = self.other_users.iter().map(|name| user_id(name));
            let users: Result<_, _> = others.chain([Ok(geteuid()), Ok(ROOT)]).collect();
            users.map(Allowed::Users)
        } else {
            Err(Error::BeyondLoopback(address))
        }
    }
}

fn user_id(name: &str) -> Result<Uid, Error> {
    let named = User::from_name(name).ok().flatten().map(|user| user.uid);
    named.or(name.parse().ok().map(Uid::from_raw)).ok_or_else(|| Error::UnknownUser(name.into()))
}

/// The reason for a refusal, unless the client is known to be one of these users'.
pub fn check_user(stream: &TcpStream, peer: SocketAddr, users: &[Uid]) -> Result<(), String> {
    let unknown = |cause: &dyn std::fmt::Display| {
        format!("cannot tell which user it is: {cause}. TLS or --allow-anyone needs no such check")
    };
    match client_user(stream, peer) {
        Ok(Some(id)) if users.contains(&id) => Ok(()),
        Ok(Some(id)) => {
            let name = User::from_uid(id).ok().flatten().map_or(id.to_string(), |user| user.name);
            Err(format!("it belongs to user {name}. To let that user in, add --allow-user {name}"))
        }
        Ok(None) => Err(unknown(&"it has closed, or is no process that we can see")),
        Err(cause) => Err(unknown(&cause)),
    }
}

fn client_user(stream: &TcpStream, peer: SocketAddr) -> io::Result<Option<Uid>> {
    let unmapped = |it: SocketAddr| SocketAddr::new(it.ip().to_canonical(), it.port());
    let owner = socket_owner(unmapped(peer), unmapped(stream.local_addr()?))?;
    // Once a connection has been reset, its addresses may be another's.
    Ok(owner.filter(|_| stream.peer_addr().is_ok()))
}
