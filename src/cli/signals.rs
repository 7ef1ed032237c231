use std::io;
use std::thread;
use std::time::Duration;

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

use super::embedded;
use crate::worker::end_all_workers;

/// Time for the workers' last output to reach the log.
const LAST_WORDS: Duration = Duration::from_millis(20);

/// Workers have process groups of their own, so no signal to us reaches them by itself. A thread
/// does the ending, because a session may be blocked on its client.
pub fn end_workers_on_termination() -> io::Result<()> {
    let mut signals = Signals::new([SIGTERM, SIGINT, SIGHUP])?;
    thread::Builder::new().name("signals".into()).spawn(move || {
        if let Some(signal) = signals.forever().next() {
            end_all_workers();
            embedded::remove_temporary_copy();
            thread::sleep(LAST_WORDS);
            let _ = emulate_default_handler(signal);
        }
    })?;
    Ok(())
}
