use std::io::{self, ErrorKind, Write, stdout};

/// A reader that has seen enough, such as `head`, is no error.
pub fn print(text: impl AsRef<[u8]>) -> io::Result<()> {
    match stdout().write_all(text.as_ref()).and_then(|()| stdout().flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}
