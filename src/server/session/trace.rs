//! What the log says of each instruction.

use std::borrow::Cow;
use std::io::{self, Write};
use std::sync::Arc;

use tracing::Level;
use tracing::subscriber::{DefaultGuard, set_default};

use super::state::Outcome;
use crate::process::{Log, Stream};
use crate::server::value;
use crate::server::worker::Pool;
use crate::slim::{Item, Secrets};

/// Masks the secrets in an exception, and logs its trace.
pub fn logged(pool: &mut Pool, secrets: &Secrets, instruction: &Item, outcome: Outcome) -> Outcome {
    let mask =
        |text: String| if let Cow::Owned(masked) = secrets.mask(&text) { masked } else { text };
    let outcome = outcome.map_err(|exception| exception.map_text(mask));
    if let Err(exception) = &outcome
        && !exception.trace().is_empty()
    {
        pool.log(&format!("{}\n{}", exception.summary(), exception.trace()));
    }
    let result = || outcome.as_ref().map_or_else(|error| error.to_result().into(), value::text);
    tracing::debug!("{}", mask(format!("{instruction} -> {}", result())));
    outcome
}

/// Sends `tracing`'s lines to the log. Holds for this thread, which is one session's, until the guard is dropped.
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
