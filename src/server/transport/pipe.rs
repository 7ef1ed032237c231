use std::io::{stdin, stdout};
use std::rc::Rc;

use super::conversation::{Client, Service, converse};
use super::error::Error;
use crate::process::Blocking;
use crate::process::platform::HANG_UP;
use crate::process::poll::shows;

/// Serves one session on stdin and stdout.
pub fn serve_pipes(service: &Service) -> Result<(), Error> {
    let client = Client {
        input: Blocking(stdin()),
        output: Blocking(stdout()),
        // The end of stdin would not do: a client that has finished sending still wants replies.
        is_gone: Rc::new(|| shows(stdout(), HANG_UP)),
    };
    converse(service, client, || Ok(()))
}
