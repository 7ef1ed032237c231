//! Ends programs together with all that they started.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::sleep;
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, kill};
use nix::sys::wait::{WaitPidFlag, waitpid};
use nix::unistd::{Pid, setsid};

/// The time between SIGTERM and SIGKILL.
const GRACE: Duration = Duration::from_millis(500);

/// The targets of all living groups, for when a signal ends us.
static LIVING: Mutex<Vec<Pid>> = Mutex::new(Vec::new());

fn living() -> MutexGuard<'static, Vec<Pid>> {
    LIVING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A program's process group; or the program alone, when it shares ours to have the terminal.
pub struct Group {
    /// As `kill` takes it: negative for a group. None once it has ended, for the id may be reused.
    target: Option<Pid>,
    signalled: Option<Instant>,
}

impl Group {
    /// The lock is held throughout, so that no program starts unseen by `end_all`.
    pub fn spawn(command: &mut Command, own_group: bool) -> io::Result<(Child, Group)> {
        if own_group {
            // A mere group would be stopped for good by the first program in it to prompt at our
            // terminal. In a session of its own, that program finds none and fails.
            // SAFETY: `setsid` is async-signal-safe.
            unsafe { command.pre_exec(|| Ok(setsid().map(drop)?)) };
        }
        let mut living = living();
        let child = command.spawn()?;
        let pid = child.id().cast_signed();
        let target = Pid::from_raw(if own_group { -pid } else { pid });
        living.push(target);
        Ok((child, Group { target: Some(target), signalled: None }))
    }

    pub fn target(&self) -> Option<Pid> {
        self.target
    }

    /// Sends the first signal, once, and starts the time of grace.
    pub fn begin_ending(&mut self, first_signal: Signal) -> Instant {
        *self.signalled.get_or_insert_with(|| {
            let _ = self.target.map(|target| kill(target, first_signal));
            Instant::now()
        })
    }

    pub fn end(&mut self, first_signal: Signal) {
        let signalled = self.begin_ending(first_signal);
        if let Some(target) = self.target.take() {
            kill_survivors(vec![target], signalled + GRACE);
            living().retain(|other| *other != target);
        }
    }
}

/// Ends every program, as we are about to exit. None can start afterwards.
pub fn end_all() {
    let living = living();
    let signalled = living.iter().copied().filter(|target| kill(*target, Signal::SIGTERM).is_ok());
    kill_survivors(signalled.collect(), Instant::now() + GRACE);
    std::mem::forget(living);
}

fn kill_survivors(mut targets: Vec<Pid>, deadline: Instant) {
    loop {
        targets.retain(|target| {
            // A program that has died still counts as a member until it is reaped.
            let _ = waitpid(*target, Some(WaitPidFlag::WNOHANG));
            kill(*target, None).is_ok()
        });
        if targets.is_empty() || Instant::now() >= deadline {
            break;
        }
        sleep(Duration::from_millis(1));
    }
    for target in targets {
        let _ = kill(target, Signal::SIGKILL);
    }
}
