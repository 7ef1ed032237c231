//! Has the kernel kill a worker and its children when we die, even of SIGKILL.
//!
//! We hold both ends of a pipe, each set to signal the worker's group when the other closes. Our
//! death closes them in some order, and the first sets off the second. A parent-death signal
//! would not reach the children.

use std::io::{self, PipeReader, PipeWriter, pipe};
use std::os::fd::{AsRawFd, RawFd};

use nix::unistd::Pid;

pub struct Lifeline {
    _ends: (PipeReader, PipeWriter),
}

impl Lifeline {
    /// `target` is as `kill` takes it. The kernel remembers those very processes, not the number.
    pub fn new(target: Pid) -> io::Result<Lifeline> {
        let ends = pipe()?;
        arm(ends.0.as_raw_fd(), target)?;
        arm(ends.1.as_raw_fd(), target)?;
        Ok(Lifeline { _ends: ends })
    }
}

#[cfg(target_os = "linux")]
fn arm(end: RawFd, target: Pid) -> io::Result<()> {
    use nix::libc::{F_SETFL, F_SETOWN, O_ASYNC, SIGKILL, fcntl};

    const F_SETSIG: i32 = 10;
    for (operation, argument) in
        [(F_SETOWN, target.as_raw()), (F_SETSIG, SIGKILL), (F_SETFL, O_ASYNC)]
    {
        // SAFETY: the descriptor is open, and each of these operations takes one integer.
        nix::errno::Errno::result(unsafe { fcntl(end, operation, argument) })?;
    }
    Ok(())
}

#[cfg(not(target_os = "linux"))]
fn arm(_: RawFd, _: Pid) -> io::Result<()> {
    Ok(())
}
