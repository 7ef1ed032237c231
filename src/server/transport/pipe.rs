use std::fs::File;
use std::io::{stdin, stdout};
use std::os::fd::AsFd;
use std::rc::Rc;

use nix::poll::PollFlags;

use super::conversation::{Client, Service, converse};
use super::error::Error;
use crate::process::poll::shows;

/// Serves one session on stdin and stdout.
pub fn serve_pipes(service: &Service) -> Result<(), Error> {
    let client = Client {
        input: stdin().lock(),
        // Not `Stdout`, which would look for line ends in every frame.
        output: File::from(stdout().as_fd().try_clone_to_owned()?),
        // The end of stdin would not do: a client that has finished sending still wants replies.
        is_gone: Rc::new(|| shows(stdout(), PollFlags::empty())),
    };
    converse(service, client, || Ok(()))
}
