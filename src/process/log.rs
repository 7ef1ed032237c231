use std::io::{Write, stderr, stdout};

use super::blocking::Blocking;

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
    /// This fails only if nobody reads the stream any more, and then there is nobody to tell.
    fn write(&self, stream: Stream, bytes: &[u8]) {
        let _ = match stream {
            Stream::Stdout => Blocking(stdout().lock()).write_all(bytes),
            Stream::Stderr => Blocking(stderr().lock()).write_all(bytes),
        };
    }
}
