use std::io;

use nix::poll::PollFlags;
use nix::unistd::Pid;

pub const PEER_FINISHED_SENDING: PollFlags = PollFlags::POLLHUP;

/// Only Linux can have another process killed when we die.
pub struct KillOnExit;

impl KillOnExit {
    pub fn new(_target: Pid) -> io::Result<KillOnExit> {
        Ok(KillOnExit)
    }
}

#[derive(Clone, Copy)]
pub struct Moment;

impl Moment {
    pub fn now() -> Moment {
        Moment
    }
}

pub fn started_since(_: Moment, _group: Pid) -> impl Iterator<Item = Pid> {
    std::iter::empty()
}
