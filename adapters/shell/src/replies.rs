//! Sends replies. Waking the front end for each would slow bash down, so those that can wait are
//! held in memory that the front end shares, where a crash cannot lose them.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::AsRawFd;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicU64, Ordering};

use nix::libc::{MAP_FAILED, MAP_SHARED, PROT_READ, PROT_WRITE, mmap};

const HELD_BYTES: usize = 4080;

/// `start` and `end` count among all the bytes that are sent.
#[repr(C)]
struct Held {
    start: AtomicU64,
    end: AtomicU64,
    bytes: [u8; HELD_BYTES],
}

pub struct Replies {
    pipe: File,
    held: Option<&'static mut Held>,
    held_length: usize,
    sent: u64,
}

impl Replies {
    pub fn new(pipe: File, shared: &File) -> io::Result<Self> {
        let (size, access) = (size_of::<Held>(), PROT_READ | PROT_WRITE);
        let has_room = shared.metadata()?.len() >= size as u64;
        // SAFETY: any bytes are a valid `Held`, it is never unmapped, and the front end only reads it.
        let held = unsafe {
            let memory = mmap(null_mut(), size, access, MAP_SHARED, shared.as_raw_fd(), 0);
            (has_room && memory != MAP_FAILED).then(|| &mut *memory.cast::<Held>())
        };
        Ok(Replies { pipe, held, held_length: 0, sent: 0 })
    }

    /// For a reply that does not end its run.
    pub fn hold(&mut self, frame: &[u8]) -> io::Result<()> {
        let place = self.held_length..self.held_length + frame.len();
        let Some(held) = self.held.as_mut().filter(|_| place.end <= HELD_BYTES) else {
            return self.send(frame);
        };
        self.held_length = place.end;
        held.bytes[place].copy_from_slice(frame);
        held.end.store(self.sent + self.held_length as u64, Ordering::Release);
        Ok(())
    }

    pub fn send(&mut self, frame: &[u8]) -> io::Result<()> {
        let Some(held) = &self.held else { return self.pipe.write_all(frame) };
        let all = [&held.bytes[..self.held_length], frame].concat();
        self.pipe.write_all(&all)?;
        (self.sent, self.held_length) = (self.sent + all.len() as u64, 0);
        // A swap, so that the front end sees this before any bytes that are held next.
        held.start.swap(self.sent, Ordering::AcqRel);
        Ok(())
    }
}
