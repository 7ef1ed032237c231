//! Waiting for descriptors.

use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::time::Duration;

use nix::errno::Errno;
use nix::fcntl::{FcntlArg, OFlag, fcntl};
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};

pub fn set_blocking(descriptor: impl AsFd) -> io::Result<()> {
    Ok(fcntl(descriptor, FcntlArg::F_SETFL(OFlag::empty())).map(drop)?)
}

pub fn set_nonblocking(descriptor: impl AsFd) -> io::Result<()> {
    Ok(fcntl(descriptor, FcntlArg::F_SETFL(OFlag::O_NONBLOCK)).map(drop)?)
}

/// Waits until one of the descriptors is ready, a signal arrives, or the time is up.
pub fn wait_for(descriptors: &mut [PollFd], timeout: Option<Duration>) -> io::Result<()> {
    let timeout =
        timeout.map_or(PollTimeout::NONE, |time| time.try_into().unwrap_or(PollTimeout::MAX));
    match poll(descriptors, timeout) {
        Ok(_) | Err(Errno::EINTR) => Ok(()),
        Err(error) => Err(error.into()),
    }
}

pub fn readable(descriptor: BorrowedFd) -> PollFd {
    PollFd::new(descriptor, PollFlags::POLLIN)
}

/// Whether the descriptor shows one of `events`, an error or a hang-up right now.
pub fn shows(descriptor: impl AsFd, events: PollFlags) -> bool {
    poll(&mut [PollFd::new(descriptor.as_fd(), events)], PollTimeout::ZERO)
        .is_ok_and(|ready| ready > 0)
}
