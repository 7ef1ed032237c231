use std::fs::File;
use std::io;

use nix::libc::{c_int, pid_t, proc_listchildpids};
use nix::poll::PollFlags;
use nix::unistd::Pid;

pub const PEER_FINISHED_SENDING: PollFlags = PollFlags::POLLHUP;

/// `poll` reports a hang-up only for a descriptor of which it is asked something.
pub const HANG_UP: PollFlags = PollFlags::POLLHUP;

const MAX_CHILDREN: usize = 1 << 14;

/// Only Linux can have another process killed when we die.
pub struct KillOnExit;

impl KillOnExit {
    pub fn new(_target: Pid) -> io::Result<KillOnExit> {
        Ok(KillOnExit)
    }
}

/// What `shm_open` gives here can only be mapped, not read.
pub fn memory_file() -> io::Result<File> {
    tempfile::tempfile()
}

pub fn adopt_orphans() {}

/// The first process adopts everybody's orphans, so only a session of a program's own tells which are its.
pub fn adopted(for_own_session: bool) -> Vec<Pid> {
    if for_own_session { children(Pid::from_raw(1)) } else { Vec::new() }
}

pub fn children(parent: Pid) -> Vec<Pid> {
    let mut pids: Vec<pid_t> = vec![0; MAX_CHILDREN];
    let bytes = size_of_val(&pids[..]) as c_int;
    // SAFETY: the buffer has that many bytes.
    unsafe { proc_listchildpids(parent.as_raw(), pids.as_mut_ptr().cast(), bytes) };
    pids.into_iter().take_while(|pid| *pid > 0).map(Pid::from_raw).collect()
}

/// The system does not tell which thread started a child.
pub fn children_of_main_thread(parent: Pid) -> Vec<Pid> {
    children(parent)
}

pub fn newest_process() -> Option<Pid> {
    None
}

pub fn thread_count(_: Pid) -> usize {
    1
}
