//! Sends `tracing`'s lines to the log.

use std::io::{self, Write};
use std::sync::Arc;

use tracing::Level;
use tracing::subscriber::{DefaultGuard, set_default};

use crate::process::{Log, Stream};

/// Holds for this thread, which is one session's, until the guard is dropped.
pub fn trace_to(log: Arc<dyn Log>) -> DefaultGuard {
    let format = tracing_subscriber::fmt().with_max_level(Level::DEBUG).without_time();
    let format = format.with_level(false).with_target(false);
    set_default(format.with_writer(move || LogWriter(log.clone())).finish())
}

struct LogWriter(Arc<dyn Log>);

impl Write for LogWriter {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        self.0.write(Stream::Stdout, line);
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
