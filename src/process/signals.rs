//! What the signals that would end us do first.

use std::io::{self, IsTerminal, stdin};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

use super::tree::own_children;
use super::{group, platform, temporary};

/// Time for the children's last output to reach the log.
const TIME_FOR_LAST_OUTPUT: Duration = Duration::from_millis(20);

const GROUP_CHECK_INTERVAL: Duration = Duration::from_millis(200);

/// Children have process groups of their own, so no signal to us reaches them by itself. A thread
/// does the ending, because a session may be blocked on its client.
pub fn end_children_on_termination() -> io::Result<()> {
    end_children_on(&[SIGTERM, SIGINT, SIGHUP])
}

/// The presses of Ctrl-C at a terminal, which belong to a child: a debugger may take them.
pub struct Interrupts(Arc<AtomicBool>);

impl Interrupts {
    /// In place of `end_children_on_termination`, when children have the terminal.
    pub fn leave_to_children() -> io::Result<Self> {
        let pressed = Arc::default();
        if stdin().is_terminal() {
            // Handled and not ignored, since children would inherit the ignoring.
            signal_hook::flag::register(SIGINT, Arc::clone(&pressed))?;
            end_children_on(&[SIGTERM, SIGHUP])?;
        } else {
            end_children_on_termination()?;
        }
        Ok(Interrupts(pressed))
    }

    /// Whether there was one since this was last asked.
    pub fn take(&self) -> bool {
        self.0.swap(false, Ordering::Relaxed)
    }
}

fn end_children_on(signals: &[i32]) -> io::Result<()> {
    // Those of the shell that became us with `exec`.
    own_children().extend(platform::adopted(false));
    platform::adopt_orphans();
    // A handler for SIGCHLD also undoes an inherited order to ignore it, which would hide every exit
    // status. With one for SIGXFSZ, a write past the limit on files' size fails and does not kill us.
    let mut signals = Signals::new([signals, &[SIGCHLD, SIGXFSZ]].concat())?;
    thread::Builder::new().name("signals".into()).spawn(move || {
        for signal in signals.forever() {
            match signal {
                SIGCHLD => group::reap_orphans(),
                SIGXFSZ => {}
                _ => {
                    group::end_all();
                    temporary::remove_all();
                    thread::sleep(TIME_FOR_LAST_OUTPUT);
                    let _ = emulate_default_handler(signal);
                }
            }
        }
    })?;
    thread::Builder::new().name("groups".into()).spawn(|| {
        loop {
            thread::sleep(GROUP_CHECK_INTERVAL);
            group::watch_new_groups();
        }
    })?;
    Ok(())
}
