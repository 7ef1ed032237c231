//! Serves `slim-bridge replay`, on a socket of its own so that workers can have the terminal.

use std::os::unix::net::UnixStream;
use std::rc::Rc;

use nix::poll::PollFlags;

use super::conversation::{Client, converse};
use super::{Error, Service, shows};

pub fn serve_replay(service: &Service, socket: UnixStream) -> Result<(), Error> {
    let socket = Rc::new(socket);
    let watched = socket.clone();
    let client = Client {
        input: &*socket,
        output: &*socket,
        is_gone: Rc::new(move || shows(&*watched, PollFlags::empty())),
    };
    converse(service, client, || Ok(()))
}
