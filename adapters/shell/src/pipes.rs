//! What the worker shares with every bash. Only one of them runs a request at a time, so an
//! instance costs the worker a single descriptor, that of its script.

use std::fs::File;
use std::io::{self, PipeReader, PipeWriter, Read, Seek, pipe};
use std::os::fd::{AsFd, RawFd};
use std::os::unix::fs::FileExt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use command_fds::FdMapping;
use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use signal_hook::consts::{SIGCHLD, SIGUSR2};

use crate::platform::nameless_file;
use crate::report::ReportReader;

// Clear of the numbers that scripts use, and below macOS's limit of 256. runtime.bash has them too.
pub const WORDS_FD: RawFd = 251;
const REPORTS_FD: RawFd = 252;

pub struct Pipes {
    /// A file, because bash reads a pipe one byte at a time. It has no name, so it cannot be left behind.
    words: File,
    words_length: usize,
    reports: PipeReader,
    their_reports: PipeWriter,
    /// Readable after a signal.
    signals: PipeReader,
    interrupted: Arc<AtomicBool>,
    chunk: Box<[u8]>,
    pub reader: ReportReader,
}

impl Pipes {
    pub fn new(max_report_bytes: usize) -> io::Result<Self> {
        let (reports, their_reports) = pipe()?;
        let (signals, on_signal) = pipe()?;
        let interrupted = Arc::default();
        signal_hook::flag::register(SIGUSR2, Arc::clone(&interrupted))?;
        for signal in [SIGUSR2, SIGCHLD] {
            signal_hook::low_level::pipe::register(signal, on_signal.try_clone()?)?;
        }
        Ok(Pipes {
            words: nameless_file()?,
            words_length: 0,
            reports,
            their_reports,
            signals,
            interrupted,
            chunk: vec![0; 1 << 16].into(),
            reader: ReportReader::new(max_report_bytes),
        })
    }

    pub fn descriptors(&self) -> io::Result<Vec<FdMapping>> {
        Ok(vec![
            FdMapping { parent_fd: self.words.try_clone()?.into(), child_fd: WORDS_FD },
            FdMapping { parent_fd: self.their_reports.try_clone()?.into(), child_fd: REPORTS_FD },
        ])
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

    pub fn is_interrupted(&self) -> bool {
        self.interrupted.load(Ordering::Relaxed)
    }

    pub fn forget_interrupt(&self) {
        self.interrupted.store(false, Ordering::Relaxed);
    }

    /// Waits for a report or a signal.
    pub fn wait(&mut self, timeout: PollTimeout) -> io::Result<()> {
        let mut watched =
            [&self.reports, &self.signals].map(|pipe| PollFd::new(pipe.as_fd(), PollFlags::POLLIN));
        match poll(&mut watched, timeout) {
            Ok(_) | Err(Errno::EINTR) => {}
            Err(error) => return Err(error.into()),
        }
        let [reported, signalled] = watched.map(|pipe| pipe.any() == Some(true));
        if signalled {
            let _count = self.signals.read(&mut self.chunk)?;
        }
        if reported {
            let count = self.reports.read(&mut self.chunk)?;
            self.reader.accept(&self.chunk[..count]);
        }
        Ok(())
    }
}
