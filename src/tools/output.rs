use std::io::{self, ErrorKind, Write, stdout};

use crate::process::Blocking;

/// A reader that has seen enough, such as `head`, is no error.
pub fn print(text: impl AsRef<[u8]>) -> io::Result<()> {
    match Blocking(stdout().lock()).write_all(text.as_ref()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}
