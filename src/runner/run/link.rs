//! The bytes to and from a server. Each wait also ends at its death, and at Ctrl-C.

use std::io::{self, ErrorKind, IoSlice, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream, ToSocketAddrs};
use std::os::fd::{AsFd, OwnedFd};
use std::process::Command;
use std::time::{Duration, Instant};

use command_fds::{CommandFdExt, FdMapping};
use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags};

use crate::process::poll::{readable, set_nonblocking, shows, wait_for};
use crate::process::signals::Termination;
use crate::process::{MAX_SPIN, Process, Spinner, describe_exit, pipe};

/// How often to look for a death that the server's children hide, by holding its pipes open.
const DEATH_CHECK_INTERVAL: Duration = Duration::from_millis(100);

/// The longest that one attempt to connect can keep Ctrl-C waiting.
const CONNECT_PATIENCE: Duration = Duration::from_secs(2);

/// Our ends of a connection.
pub struct Ends {
    input: OwnedFd,
    output: OwnedFd,
}

impl Ends {
    /// The stdin and stdout of the program that the command will start.
    pub fn of_pipes(command: &mut Command) -> io::Result<Ends> {
        let ((stdin, output), (input, stdout)) = (pipe()?, pipe()?);
        let theirs = [(stdin.into(), 0), (stdout.into(), 1)];
        let mappings = theirs.map(|(parent_fd, child_fd)| FdMapping { parent_fd, child_fd });
        command.fd_mappings(mappings.into()).map_err(io::Error::other)?;
        Ends::new(input.into(), output.into())
    }

    fn new(input: OwnedFd, output: OwnedFd) -> io::Result<Ends> {
        set_nonblocking(&input)?;
        set_nonblocking(&output)?;
        Ok(Ends { input, output })
    }
}

pub fn free_port() -> io::Result<u16> {
    Ok(TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?.port())
}

/// All that can end a wait, other than what is waited for.
pub struct Vigil<'t> {
    /// None for a server that somebody else started.
    pub process: Option<Process>,
    pub deadline: Option<Instant>,
    pub termination: &'t Termination,
}

impl Vigil<'_> {
    /// Tries until the server listens.
    pub fn connect(&mut self, host: &str, port: u16) -> io::Result<Ends> {
        let mut addresses = Vec::from_iter((host, port).to_socket_addrs()?);
        addresses.sort_by_key(|address| address.is_ipv6());
        let start = Instant::now();
        loop {
            for address in &addresses {
                if let Ok(stream) = TcpStream::connect_timeout(address, CONNECT_PATIENCE) {
                    stream.set_nodelay(true)?;
                    return Ends::new(stream.try_clone()?.into(), stream.into());
                }
            }
            let pause = Duration::from_millis(1) + start.elapsed() / 32;
            wait_for(&mut [readable(self.termination.as_fd())], Some(pause))?;
            self.check()?;
            self.check_life()?;
        }
    }

    /// Completes "the server …", if it ends within that time.
    pub fn exit_within(&mut self, patience: Duration) -> Option<(bool, String)> {
        let (process, start) = (self.process.as_mut()?, Instant::now());
        while start.elapsed() < patience && !self.termination.is_requested() {
            if let Some(status) = process.wait_for_exit(DEATH_CHECK_INTERVAL) {
                return Some((status.success(), describe_exit(&status)));
            }
        }
        None
    }

    fn check(&self) -> io::Result<()> {
        if self.termination.is_requested() {
            Err(io::Error::other("interrupted"))
        } else if self.deadline.is_some_and(|deadline| Instant::now() > deadline) {
            Err(ErrorKind::TimedOut.into())
        } else {
            Ok(())
        }
    }

    fn check_life(&mut self) -> io::Result<()> {
        match self.process.as_mut().and_then(Process::status) {
            Some(_) => Err(ErrorKind::BrokenPipe.into()),
            None => Ok(()),
        }
    }

    fn retry(
        &mut self,
        descriptor: &OwnedFd,
        ready: PollFlags,
        mut attempt: impl FnMut() -> nix::Result<usize>,
    ) -> io::Result<usize> {
        loop {
            self.check()?;
            match attempt() {
                Err(Errno::EAGAIN | Errno::EINTR) => {}
                result => return Ok(result?),
            }
            let mut watched =
                [PollFd::new(descriptor.as_fd(), ready), readable(self.termination.as_fd())];
            wait_for(&mut watched, Some(DEATH_CHECK_INTERVAL))?;
            if watched[0].any() == Some(false) {
                // What it wrote just before it died still counts.
                self.check_life().or_else(|it| shows(descriptor, ready).then_some(()).ok_or(it))?;
            }
        }
    }
}

pub struct Link<'t> {
    /// First, so that it is closed before the process is ended.
    ends: Ends,
    pub vigil: Vigil<'t>,
    /// How long a reply that has begun may pause. A wrong length would otherwise be a hang.
    pub stall_limit: Option<Duration>,
    spinner: Spinner,
}

impl<'t> Link<'t> {
    pub fn new(ends: Ends, vigil: Vigil<'t>) -> Self {
        Link { ends, vigil, stall_limit: None, spinner: Spinner::default() }
    }
}

impl Read for Link<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let input = &self.ends.input;
        self.spinner.spin(MAX_SPIN, || shows(input, PollFlags::POLLIN));
        let count =
            self.vigil.retry(input, PollFlags::POLLIN, || nix::unistd::read(input, buffer))?;
        // A server may send the first digits of a length early, to see whether we are still there.
        if let Some(limit) = self.stall_limit
            && (self.vigil.deadline.is_some() || buffer[..count].contains(&b':'))
        {
            self.vigil.deadline = Some(Instant::now() + limit);
        }
        Ok(count)
    }
}

impl Write for Link<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_vectored(&[IoSlice::new(bytes)])
    }

    fn write_vectored(&mut self, parts: &[IoSlice]) -> io::Result<usize> {
        let output = &self.ends.output;
        self.vigil.retry(output, PollFlags::POLLOUT, || nix::sys::uio::writev(output, parts))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
