//! Copies from pipes to the log, such that nothing is lost if the worker is killed.
//!
//! A second process, the rescuer, sleeps until then. It shares the worker's descriptors and a little
//! memory, so it can log what was still in a pipe, and what had been read but not yet written.

use std::io::{self, PipeReader, Read, Write};
use std::os::fd::{AsRawFd, BorrowedFd, RawFd};
use std::ptr::null_mut;

use nix::fcntl::{FcntlArg, OFlag, fcntl};
use nix::libc::{MAP_ANON, MAP_FAILED, MAP_SHARED, PROT_READ, PROT_WRITE, mmap};
use nix::sys::signal::{Signal, kill};
use nix::sys::wait::waitpid;
use nix::unistd::{Pid, read};

use crate::log::Log;
use crate::platform::after_our_death;

pub const CHUNK_BYTES: usize = 64 * 1024;
pub const LARGEST_PIPE_BYTES: usize = 1024 * 1024;

/// Linux's own limit.
const MAX_DESCRIPTORS: usize = 1 << 20;

#[derive(Clone, Copy, PartialEq)]
#[repr(u8)]
pub enum Stream {
    /// Those of `watch.bash`, which are not logged.
    Notes = 0,
    Stdout,
    Stderr,
}

impl Stream {
    fn log(self, bytes: &[u8]) -> io::Result<()> {
        match self {
            Stream::Stdout => Log(io::stdout()).write_all(bytes),
            Stream::Stderr => Log(io::stderr()).write_all(bytes),
            Stream::Notes => Ok(()),
        }
    }
}

struct Shared {
    /// What is on its way to the log, and zeros: a read may be done before its count can be noted.
    chunk: [u8; CHUNK_BYTES],
    chunk_stream: Stream,
    /// By descriptor. One that is not to be logged has `Notes`.
    streams: [Stream; MAX_DESCRIPTORS],
}

pub struct Relay {
    shared: &'static mut Shared,
    pub rescuer: Option<Pid>,
    /// The first failure to write to the log, since this was last taken.
    pub error: Option<io::Error>,
}

impl Relay {
    pub fn start() -> io::Result<Self> {
        let (size, access) = (size_of::<Shared>(), PROT_READ | PROT_WRITE);
        // SAFETY: new memory is all zeros, which is a valid `Shared`, and it is never unmapped.
        // The rescuer uses it only once we are dead.
        let shared = unsafe {
            match mmap(null_mut(), size, access, MAP_SHARED | MAP_ANON, -1, 0) {
                MAP_FAILED => return Err(io::Error::last_os_error()),
                memory => &mut *memory.cast::<Shared>(),
            }
        };
        let rescuer = after_our_death(|| rescue(shared));
        Ok(Relay { shared, rescuer, error: None })
    }

    pub fn add(&mut self, pipe: &PipeReader, stream: Stream) {
        if let Some(entry) = self.shared.streams.get_mut(pipe.as_raw_fd() as usize) {
            *entry = stream;
        }
    }

    /// Logs one chunk, shows it to `keep`, and gives its length. After 0, the pipe is to be closed.
    pub fn copy(
        &mut self,
        mut pipe: &PipeReader,
        stream: Stream,
        keep: impl FnOnce(&[u8]),
    ) -> io::Result<usize> {
        self.shared.chunk_stream = stream;
        let count = pipe.read(&mut self.shared.chunk)?;
        let bytes = &mut self.shared.chunk[..count];
        keep(bytes);
        if let Err(error) = stream.log(bytes) {
            self.error.get_or_insert(error);
        }
        bytes.fill(0);
        if count == 0 {
            self.add(pipe, Stream::Notes);
        }
        Ok(count)
    }

    /// For when the worker ends in good order.
    pub fn dismiss_rescuer(&mut self) -> io::Result<()> {
        if let Some(rescuer) = self.rescuer.take() {
            kill(rescuer, Signal::SIGKILL)?;
            waitpid(rescuer, None)?;
        }
        Ok(())
    }
}

fn rescue(shared: &Shared) -> io::Result<()> {
    let start = shared.chunk.iter().position(|byte| *byte != 0).unwrap_or(0);
    let end = shared.chunk.iter().rposition(|byte| *byte != 0).map_or(0, |last| last + 1);
    shared.chunk_stream.log(&shared.chunk[start..end])?;
    let mut rest = vec![0; LARGEST_PIPE_BYTES];
    for (descriptor, stream) in shared.streams.iter().enumerate() {
        if *stream != Stream::Notes {
            // SAFETY: a pipe is listed only while it is open.
            let pipe = unsafe { BorrowedFd::borrow_raw(descriptor as RawFd) };
            fcntl(pipe, FcntlArg::F_SETFL(OFlag::O_NONBLOCK))?;
            if let Ok(count) = read(pipe, &mut rest) {
                stream.log(&rest[..count])?;
            }
        }
    }
    Ok(())
}
