//! The worker's connections to every bash. Only one bash runs a request at a time, so they share
//! the file of words and the pipe for reports.

use std::fs::File;
use std::io::{self, PipeReader, Read, Seek};
use std::os::fd::{AsFd, BorrowedFd, RawFd};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::process;

use command_fds::FdMapping;
use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::unistd::fork;
use signal_hook::low_level::emulate_default_handler;

use crate::descriptors::{REPORTS_FD, WORDS_FD, XTRACE_FD};
use crate::output::Output;
use crate::platform::{NamedPipe, NewProcesses, named_pipe, nameless_file, path_of};
use crate::relay::{CHUNK_BYTES, LARGEST_PIPE_BYTES};
use crate::report::ReportReader;
use crate::signals::Signals;

pub struct Pipes {
    /// A file, because bash reads a pipe one byte at a time. It has no name, so it cannot be left behind.
    words: File,
    words_length: usize,
    reports: PipeReader,
    their_reports: NamedPipe,
    chunk: Box<[u8]>,
    pub reader: ReportReader,
    pub output: Output,
    pub signals: Signals,
    pub new_processes: NewProcesses,
}

impl Pipes {
    pub fn new(max_result_bytes: usize) -> io::Result<Self> {
        let (reports, their_reports) = named_pipe()?;
        Ok(Pipes {
            words: nameless_file()?,
            words_length: 0,
            reports,
            their_reports,
            chunk: vec![0; CHUNK_BYTES].into(),
            reader: ReportReader::new(max_result_bytes),
            output: Output::new(max_result_bytes)?,
            signals: Signals::catch()?,
            new_processes: NewProcesses::watch(),
        })
    }

    pub fn descriptors(&self) -> io::Result<Vec<FdMapping>> {
        Ok(vec![
            FdMapping { parent_fd: self.words.try_clone()?.into(), child_fd: WORDS_FD },
            FdMapping {
                parent_fd: self.their_reports.writer.try_clone()?.into(),
                child_fd: REPORTS_FD,
            },
            FdMapping {
                parent_fd: io::stderr().as_fd().try_clone_to_owned()?,
                child_fd: XTRACE_FD,
            },
        ])
    }

    /// What each of `descriptors` is, as a path that bash can compare it with.
    pub fn paths(&self) -> [(RawFd, PathBuf); 3] {
        [
            (WORDS_FD, path_of(&self.words, WORDS_FD)),
            (REPORTS_FD, self.their_reports.path.clone()),
            (XTRACE_FD, path_of(&io::stderr(), XTRACE_FD)),
        ]
    }

    /// Makes these bytes all that bash can read. It shares our position in the file.
    pub fn set_words(&mut self, words: &[u8]) -> io::Result<()> {
        if words.is_empty() && self.words_length == 0 {
            return Ok(());
        }
        if words.len() < self.words_length {
            self.words.set_len(words.len() as u64)?;
        }
        self.words_length = words.len();
        self.words.write_all_at(words, 0)?;
        self.words.rewind()
    }

    /// Waits for a report, output or a signal, and takes in what came.
    pub fn wait(&mut self, timeout: PollTimeout) -> io::Result<()> {
        if self.wait_on(None, timeout)? {
            let count = self.reports.read(&mut self.chunk)?;
            self.reader.accept(&self.chunk[..count]);
        }
        Ok(())
    }

    /// Logs the output of background jobs until `other` can be read.
    pub fn wait_for(&mut self, other: BorrowedFd) -> io::Result<()> {
        self.output.running = 0;
        while !self.wait_on(Some(other), PollTimeout::NONE)? {}
        Ok(())
    }

    /// Takes in all that has been printed so far, but does not chase a job that never pauses.
    pub fn drain(&mut self) -> io::Result<()> {
        for _ in 0..LARGEST_PIPE_BYTES / CHUNK_BYTES {
            let ready = readable(self.output.descriptors(), PollTimeout::ZERO)?;
            if !self.output.forward(&ready) {
                break;
            }
        }
        Ok(())
    }

    /// For when the worker is about to end. What it started ends later, and may print as it does:
    /// a copy of the worker stays to log that, or the writers would die of SIGPIPE in mid clean-up.
    pub fn outlive_the_worker(&mut self) -> io::Result<()> {
        self.output.retire_all();
        self.drain()?;
        self.output.relay.dismiss_rescuer()?;
        // SAFETY: the worker has only one thread.
        if self.output.descriptors().next().is_none() || unsafe { fork() }?.is_parent() {
            return Ok(());
        }
        while self.output.descriptors().next().is_some() {
            let Ok(ready) = readable(self.output.descriptors(), PollTimeout::NONE) else { break };
            self.output.forward(&ready);
        }
        process::exit(0)
    }

    /// Whether `other`, or else the pipe of reports, can be read.
    fn wait_on(&mut self, other: Option<BorrowedFd>, timeout: PollTimeout) -> io::Result<bool> {
        let first = [other.unwrap_or(self.reports.as_fd()), self.signals.descriptor()];
        let ready = readable(first.into_iter().chain(self.output.descriptors()), timeout)?;
        self.output.forward(&ready[2..]);
        if ready[1] {
            self.signals.acknowledge()?;
        }
        if let Some(signal) = self.signals.fatal() {
            self.outlive_the_worker()?;
            emulate_default_handler(signal)?;
        }
        Ok(ready[0])
    }
}

fn readable<'a>(
    descriptors: impl Iterator<Item = BorrowedFd<'a>>,
    timeout: PollTimeout,
) -> io::Result<Vec<bool>> {
    let mut watched: Vec<_> = descriptors.map(|fd| PollFd::new(fd, PollFlags::POLLIN)).collect();
    // A signal that cuts the wait short has made its own pipe readable.
    while let Err(error) = poll(&mut watched, timeout) {
        if error != Errno::EINTR {
            return Err(error.into());
        }
    }
    Ok(watched.iter().map(|pipe| pipe.any() == Some(true)).collect())
}
