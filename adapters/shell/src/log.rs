//! The worker's own stdout and stderr, which are the log.

use std::io::{self, ErrorKind, Write};
use std::os::fd::AsFd;

use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};

/// Others share the descriptor, and any of them may make it non-blocking. This waits all the same.
pub struct Log<D>(pub D);

impl<D: AsFd> Write for Log<D> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match nix::unistd::write(&self.0, bytes) {
            Err(Errno::EAGAIN) => {
                poll(&mut [PollFd::new(self.0.as_fd(), PollFlags::POLLOUT)], PollTimeout::NONE)?;
                // `write_all` tries again.
                Err(ErrorKind::Interrupted.into())
            }
            result => Ok(result?),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// For what no cell can show. If the log fails too, there is nowhere left to say so.
pub fn log_line(line: &str) {
    let _ = Log(io::stderr()).write_all(format!("{line}\n").as_bytes());
}

#[cfg(test)]
mod tests {
    use nix::fcntl::{FcntlArg, OFlag, fcntl};

    use super::*;

    #[test]
    fn all_is_written_to_a_non_blocking_pipe() {
        let (reader, writer) = io::pipe().unwrap();
        fcntl(&writer, FcntlArg::F_SETFL(OFlag::O_NONBLOCK)).unwrap();
        let reading = std::thread::spawn(|| io::read_to_string(reader).unwrap());
        Log(writer).write_all(&vec![b'x'; 1 << 22]).unwrap();
        assert_eq!(reading.join().unwrap().len(), 1 << 22);
    }
}
