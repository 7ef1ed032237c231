//! What the signals that would end us do first.

use std::io::{self, IsTerminal, PipeReader, PipeWriter, Write, stdin};
use std::os::fd::{AsFd, BorrowedFd};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

use super::tree::own_children;
use super::{group, platform, temporary};

/// Time for the children's last output to reach the log.
const TIME_FOR_LAST_OUTPUT: Duration = Duration::from_millis(20);

const GROUP_CHECK_INTERVAL: Duration = Duration::from_millis(200);

/// Wrappers such as `timeout` send one signal twice, which is not yet a person insisting.
const TIME_TO_WIND_UP: Duration = Duration::from_secs(2);

const TERMINATING: [i32; 3] = [SIGTERM, SIGINT, SIGHUP];

/// Children have process groups of their own, so no signal to us reaches them by itself. A thread
/// does the ending, because a session may be blocked on its client.
pub fn end_children_on_termination() -> io::Result<()> {
    end_children_on(&TERMINATING, |_| true)
}

/// The presses of Ctrl-C at a terminal, which belong to a child: a debugger may take them.
pub struct Interrupts(Arc<AtomicBool>);

impl Interrupts {
    /// In place of `end_children_on_termination`, when children have the terminal.
    pub fn leave_to_children() -> io::Result<Self> {
        let pressed = Arc::default();
        end_children_on(all_but_ctrl_c(&pressed)?, |_| true)?;
        Ok(Interrupts(pressed))
    }

    /// Whether there was one since this was last asked.
    pub fn take(&self) -> bool {
        self.0.swap(false, Ordering::Relaxed)
    }
}

/// The signals that still end us once Ctrl-C, if there is a terminal, only sets a flag.
fn all_but_ctrl_c(pressed: &Arc<AtomicBool>) -> io::Result<&'static [i32]> {
    if !stdin().is_terminal() {
        return Ok(&TERMINATING);
    }
    // Handled and not ignored, since children would inherit the ignoring.
    signal_hook::flag::register(SIGINT, Arc::clone(pressed))?;
    Ok(&[SIGTERM, SIGHUP])
}

/// A request to end, for a command that ends its children itself and has more to do afterwards.
/// Its descriptor is readable from then on. A later signal ends everything at once.
pub struct Termination {
    request: Arc<Request>,
    bell: PipeReader,
    /// Those that were left to children.
    pub interrupts: Interrupts,
}

struct Request {
    first: OnceLock<(i32, Instant)>,
    clapper: PipeWriter,
}

impl Request {
    /// Gives the time since the first.
    fn note(&self, signal: i32) -> Duration {
        let (_, since) = self.first.get_or_init(|| (signal, Instant::now()));
        let _ = (&self.clapper).write(b"!");
        since.elapsed()
    }
}

impl Termination {
    /// In place of `end_children_on_termination`.
    pub fn listen(children_have_terminal: bool) -> io::Result<Self> {
        let pressed = Arc::default();
        let signals = if children_have_terminal { all_but_ctrl_c(&pressed)? } else { &TERMINATING };
        let (bell, clapper) = group::pipe()?;
        let request = Arc::new(Request { first: OnceLock::new(), clapper });
        let shared = Arc::clone(&request);
        end_children_on(signals, move |signal| shared.note(signal) > TIME_TO_WIND_UP)?;
        Ok(Termination { request, bell, interrupts: Interrupts(pressed) })
    }

    /// For a Ctrl-C that no child has taken for itself after all.
    pub fn request(&self) {
        self.request.note(SIGINT);
    }

    /// Once there is a request, the status by which a shell would report its signal.
    pub fn exit_code(&self) -> Option<u8> {
        self.request.first.get().map(|(signal, _)| 128 + *signal as u8)
    }

    pub fn is_requested(&self) -> bool {
        self.request.first.get().is_some()
    }
}

impl AsFd for Termination {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.bell.as_fd()
    }
}

fn end_children_on(
    signals: &[i32],
    mut is_final: impl FnMut(i32) -> bool + Send + 'static,
) -> io::Result<()> {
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
                _ if !is_final(signal) => {}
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
