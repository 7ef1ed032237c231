//! Which processes are whose, by ancestry.

use std::sync::{Mutex, MutexGuard, PoisonError};

use nix::unistd::{Pid, getsid};

use super::platform::{adopted, children, children_of_main_thread, thread_count};

/// Our children that share our session and are no orphans, though nothing else tells them from those.
static OWN_CHILDREN: Mutex<Vec<Pid>> = Mutex::new(Vec::new());

pub fn own_children() -> MutexGuard<'static, Vec<Pid>> {
    OWN_CHILDREN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The processes that descend from a program. One that has called `setsid` has made itself a
/// daemon, and is no longer among them.
#[derive(Clone, Copy, PartialEq)]
pub struct Tree {
    pub root: Pid,
    pub session: Pid,
}

/// What ran before some work began, to tell from it what that work has started.
#[derive(Default, PartialEq)]
pub struct Before {
    children: Vec<Pid>,
    orphans: Vec<Pid>,
}

impl Tree {
    pub fn has(&self, pid: Pid) -> bool {
        self.members().contains(&pid)
    }

    /// All but the root.
    pub fn members(&self) -> Vec<Pid> {
        self.with_descendants([children(self.root), self.orphans()].concat())
    }

    /// Before work that the main thread of `worker` is about to do.
    pub fn before(&self, worker: Pid) -> Before {
        // Those of every thread, since the main thread inherits them if theirs ends.
        Before { children: children(worker), orphans: self.orphans() }
    }

    /// What that work has started. `idle` are the processes that start none by themselves.
    pub fn started_since(&self, before: &Before, worker: Pid, idle: &[Pid]) -> Vec<Pid> {
        let new = |now: Vec<Pid>, earlier: &[Pid]| {
            self.with_descendants(now.into_iter().filter(|it| !earlier.contains(it)).collect())
        };
        let mut started = new(children_of_main_thread(worker), &before.children);
        let orphans = new(self.orphans(), &before.orphans);
        // An orphan does not tell who started it. It is this work's only if nothing else was running.
        let is_accounted_for =
            |it: &Pid| [&started, &orphans, idle].iter().any(|all| all.contains(it));
        let mut others = [&before.children[..], &before.orphans, &self.members()].concat();
        others.retain(|pid| !is_accounted_for(pid));
        if others.is_empty() && thread_count(worker) <= 1 {
            started.extend(orphans);
        }
        started
    }

    /// Those whose parents have ended.
    fn orphans(&self) -> Vec<Pid> {
        let mut orphans = adopted(self.session == self.root);
        orphans.retain(|pid| {
            *pid != self.root && self.is_in_session(*pid) && !own_children().contains(pid)
        });
        orphans
    }

    fn with_descendants(&self, mut unseen: Vec<Pid>) -> Vec<Pid> {
        let mut found = Vec::new();
        while let Some(pid) = unseen.pop() {
            if self.is_in_session(pid) {
                unseen.extend(children(pid));
                found.push(pid);
            }
        }
        found
    }

    fn is_in_session(&self, pid: Pid) -> bool {
        getsid(Some(pid)) == Ok(self.session)
    }
}
