use std::io::{self, ErrorKind, IoSlice, Read, Write};
use std::os::fd::AsFd;

use nix::poll::{PollFd, PollFlags};

use super::poll::wait_for;

/// A descriptor that we share with others, any of whom may make it non-blocking at any time.
/// Reads and writes wait all the same, and are not buffered.
pub struct Blocking<D>(pub D);

impl<D: AsFd> Blocking<D> {
    fn retry(
        &self,
        ready: PollFlags,
        mut attempt: impl FnMut(&D) -> nix::Result<usize>,
    ) -> io::Result<usize> {
        loop {
            match attempt(&self.0).map_err(io::Error::from) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => {
                    wait_for(&mut [PollFd::new(self.0.as_fd(), ready)], None)?
                }
                result => return result,
            }
        }
    }
}

impl<D: AsFd> AsFd for Blocking<D> {
    fn as_fd(&self) -> std::os::fd::BorrowedFd<'_> {
        self.0.as_fd()
    }
}

impl<D: AsFd> Read for Blocking<D> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.retry(PollFlags::POLLIN, |descriptor| nix::unistd::read(descriptor, buffer))
    }
}

impl<D: AsFd> Write for Blocking<D> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_vectored(&[IoSlice::new(bytes)])
    }

    fn write_vectored(&mut self, parts: &[IoSlice]) -> io::Result<usize> {
        self.retry(PollFlags::POLLOUT, |descriptor| nix::sys::uio::writev(descriptor, parts))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
