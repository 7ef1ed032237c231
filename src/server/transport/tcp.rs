use std::rc::Rc;

use super::connection::Connection;
use super::conversation::{Client, Service, converse};
use super::error::Error;

/// Serves one session on a connection.
pub fn serve_connection(
    service: &Service,
    connection: &Rc<Connection>,
    admit: impl FnMut() -> Result<(), String>,
) -> Result<(), Error> {
    let watched = connection.clone();
    let client = Client {
        input: &**connection,
        output: &**connection,
        is_gone: Rc::new(move || watched.client_is_gone()),
    };
    converse(service, client, admit)
}
