//! Ends programs together with all that they started.

use std::io::{self, PipeReader, PipeWriter};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::sleep;
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, kill, killpg};
use nix::sys::wait::{WaitPidFlag, waitpid};
use nix::unistd::{Pid, getpgid, getsid, setsid};

use super::platform::{self, KillOnExit};
use super::tree::{Tree, own_children};

/// The time between SIGTERM and SIGKILL.
const GRACE: Duration = Duration::from_millis(500);

/// How often to kill again what was forked just as its parent was killed.
const MAX_KILL_ROUNDS: usize = 100;

/// A program that we started and have not yet ended.
struct Living {
    tree: Tree,
    /// For each process group in the tree, as `kill` takes it.
    on_our_exit: Vec<(Pid, KillOnExit)>,
}

static LIVING: Mutex<Vec<Living>> = Mutex::new(Vec::new());

fn living() -> MutexGuard<'static, Vec<Living>> {
    LIVING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Not every system makes a pipe close-on-exec at once, so no program may start meanwhile.
pub fn pipe() -> io::Result<(PipeReader, PipeWriter)> {
    let _no_spawning = living();
    io::pipe()
}

pub struct Group {
    pub tree: Tree,
    signalled: Option<Instant>,
    has_ended: bool,
}

impl Group {
    /// The lock is held throughout, so that no program starts unseen by `end_all`.
    pub fn spawn(command: &mut Command, own_session: bool) -> io::Result<(Child, Group)> {
        if own_session {
            // A mere group would be stopped for good by the first program in it to prompt at our
            // terminal. In a session of its own, that program finds none and fails.
            // SAFETY: `setsid` is async-signal-safe.
            unsafe { command.pre_exec(|| Ok(setsid().map(drop)?)) };
        }
        let mut living = living();
        let mut child = command.spawn()?;
        let root = Pid::from_raw(child.id().cast_signed());
        let tree = Tree { root, session: if own_session { root } else { getsid(None)? } };
        own_children().extend((!own_session).then_some(root));
        let target = if own_session { negated(root) } else { root };
        let switch = KillOnExit::new(target).inspect_err(|_| drop((child.kill(), child.wait())))?;
        living.push(Living { tree, on_our_exit: vec![(target, switch)] });
        Ok((child, Group { tree, signalled: None, has_ended: false }))
    }

    /// Sends the first signal, once, and starts the time of grace.
    pub fn begin_ending(&mut self, first_signal: Signal) -> Instant {
        *self.signalled.get_or_insert_with(|| {
            // Waits for good if `end_all` has begun: a second signal would cut a clean-up short.
            let _not_all_ending = living();
            signal_all(&self.tree, Some(first_signal));
            Instant::now()
        })
    }

    /// Tells whether there was anything left to do. Afterwards the ids may be another's.
    pub fn end(&mut self, first_signal: Signal) -> bool {
        let was_living = !std::mem::replace(&mut self.has_ended, true);
        if was_living {
            kill_survivors(vec![self.tree], self.begin_ending(first_signal) + GRACE);
            living().retain(|other| other.tree != self.tree);
        }
        was_living
    }
}

/// Ends every program, as we are about to exit. None can start afterwards.
pub fn end_all() {
    let living = living();
    let mut trees: Vec<_> = living.iter().map(|it| it.tree).collect();
    trees.retain(|tree| signal_all(tree, Some(Signal::SIGTERM)));
    kill_survivors(trees, Instant::now() + GRACE);
    std::mem::forget(living);
}

/// Collects the orphans that have ended, which would otherwise look alive to whoever waits for that.
pub fn reap_orphans() {
    let living = living();
    for pid in platform::adopted(false) {
        if living.iter().all(|it| it.tree.root != pid) {
            let _ = waitpid(pid, Some(WaitPidFlag::WNOHANG));
        }
    }
}

/// Sees to it that the process groups which programs have made, as `timeout` does, die when we do.
pub fn watch_new_groups() {
    for Living { tree, on_our_exit } in
        living().iter_mut().filter(|it| it.tree.session == it.tree.root)
    {
        let members = tree.members().into_iter().chain([tree.root]);
        let mut groups: Vec<_> = members.flat_map(|pid| getpgid(Some(pid)).map(negated)).collect();
        groups.sort_unstable();
        groups.dedup();
        on_our_exit.retain(|(group, _)| kill(*group, None).is_ok());
        groups.retain(|group| on_our_exit.iter().all(|(watched, _)| watched != group));
        on_our_exit.extend(groups.into_iter().flat_map(|it| Some((it, KillOnExit::new(it).ok()?))));
    }
}

fn negated(pid: Pid) -> Pid {
    Pid::from_raw(-pid.as_raw())
}

/// Tells whether any process was there to get the signal.
fn signal_all(tree: &Tree, signal: Option<Signal>) -> bool {
    let mut others = tree.members();
    let mut found = if tree.session == tree.root {
        others.retain(|pid| getpgid(Some(*pid)) != Ok(tree.root));
        killpg(tree.root, signal).is_ok()
    } else {
        kill(tree.root, signal).is_ok()
    };
    for pid in others {
        found |= kill(pid, signal).is_ok();
    }
    found
}

fn kill_survivors(mut trees: Vec<Tree>, deadline: Instant) {
    let mut kill_rounds = 0;
    while kill_rounds < MAX_KILL_ROUNDS {
        let signal = (Instant::now() >= deadline).then_some(Signal::SIGKILL);
        kill_rounds += usize::from(signal.is_some());
        trees.retain(|tree| {
            // A process that has died is still there until it is reaped.
            for pid in tree.members().into_iter().chain([tree.root]) {
                let _ = waitpid(pid, Some(WaitPidFlag::WNOHANG));
            }
            signal_all(tree, signal)
        });
        if trees.is_empty() {
            return;
        }
        sleep(Duration::from_millis(1));
    }
}
