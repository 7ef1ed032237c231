use std::io::{Write, stderr, stdout};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Stdout,
    Stderr,
}

/// Where output goes. Writing may block, which in turn holds up the program: nothing is dropped.
pub trait Log: Send + Sync {
    fn write(&self, stream: Stream, bytes: &[u8]);
}

/// Our own stdout and stderr, as they are.
pub struct PlainOutput;

impl Log for PlainOutput {
    /// If nobody reads the stream any more, there is nobody to tell.
    fn write(&self, stream: Stream, bytes: &[u8]) {
        let _ = match stream {
            Stream::Stdout => stdout().write_all(bytes).and_then(|()| stdout().flush()),
            Stream::Stderr => stderr().write_all(bytes),
        };
    }
}
