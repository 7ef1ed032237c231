use std::io::{self, IsTerminal, stdin};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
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
    end_workers_on(&[SIGTERM, SIGINT, SIGHUP])
}

/// For a server whose workers have the terminal.
pub fn end_workers_on_termination_beside_terminal() -> io::Result<()> {
    if !stdin().is_terminal() {
        return end_workers_on_termination();
    }
    Interrupts::leave_to_workers()?;
    end_workers_on(&[SIGTERM, SIGHUP])
}

/// The presses of Ctrl-C at a terminal, which belong to the worker: a debugger may take them.
pub struct Interrupts(Arc<AtomicBool>);

impl Interrupts {
    /// Handled and not ignored, since workers would inherit the ignoring.
    pub fn leave_to_workers() -> io::Result<Self> {
        let pressed = Arc::default();
        if stdin().is_terminal() {
            signal_hook::flag::register(SIGINT, Arc::clone(&pressed))?;
        }
        Ok(Interrupts(pressed))
    }

    /// Whether there was one since this was last asked.
    pub fn take(&self) -> bool {
        self.0.swap(false, Ordering::Relaxed)
    }
}

fn end_workers_on(signals: &[i32]) -> io::Result<()> {
    let mut signals = Signals::new(signals)?;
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
