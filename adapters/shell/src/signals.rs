//! The signals that the worker acts on.

use std::io::{self, PipeReader, Read, pipe};
use std::os::fd::{AsFd, BorrowedFd};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use signal_hook::consts::{SIGCHLD, SIGINT, SIGTERM, SIGUSR2};
use signal_hook::{flag, low_level};

pub struct Signals {
    /// Readable after a signal.
    pipe: PipeReader,
    interrupted: Arc<AtomicBool>,
    fatal: Arc<AtomicUsize>,
}

impl Signals {
    pub fn catch() -> io::Result<Self> {
        let (pipe, on_signal) = pipe()?;
        let (interrupted, fatal) = (Arc::default(), Arc::default());
        flag::register(SIGUSR2, Arc::clone(&interrupted))?;
        for signal in [SIGINT, SIGTERM] {
            flag::register_usize(signal, Arc::clone(&fatal), signal as usize)?;
        }
        for signal in [SIGUSR2, SIGCHLD, SIGINT, SIGTERM] {
            low_level::pipe::register(signal, on_signal.try_clone()?)?;
        }
        Ok(Signals { pipe, interrupted, fatal })
    }

    pub fn descriptor(&self) -> BorrowedFd<'_> {
        self.pipe.as_fd()
    }

    /// For when `descriptor` is readable.
    pub fn acknowledge(&mut self) -> io::Result<()> {
        self.pipe.read(&mut [0; 64]).map(drop)
    }

    /// The signal that is to end the worker, if one has come.
    pub fn fatal(&self) -> Option<i32> {
        i32::try_from(self.fatal.load(Ordering::Relaxed)).ok().filter(|signal| *signal != 0)
    }

    pub fn is_interrupted(&self) -> bool {
        self.interrupted.load(Ordering::Relaxed)
    }

    pub fn forget_interrupt(&self) {
        self.interrupted.store(false, Ordering::Relaxed);
    }
}
