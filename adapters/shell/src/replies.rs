//! Sends replies. Waking the front end for each would slow bash down, so those that can wait are
//! held in memory that the front end shares, where a crash cannot lose them.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::AsRawFd;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicU64, Ordering};

use nix::libc::{MAP_FAILED, MAP_SHARED, PROT_READ, PROT_WRITE, mmap};

/// The most that is used of a file of any size.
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
    room: usize,
    held_length: usize,
    sent: u64,
}

impl Replies {
    pub fn new(pipe: File, shared: &File) -> io::Result<Self> {
        let (size, access) = (size_of::<Held>(), PROT_READ | PROT_WRITE);
        let room = size.min(shared.metadata()?.len() as usize).saturating_sub(size - HELD_BYTES);
        // SAFETY: any bytes are a valid `Held`, it is never unmapped, and the front end only reads it.
        // No more than `room` of its bytes are touched, and the file has those.
        let held = unsafe {
            let memory = mmap(null_mut(), size, access, MAP_SHARED, shared.as_raw_fd(), 0);
            (room > 0 && memory != MAP_FAILED).then(|| &mut *memory.cast::<Held>())
        };
        Ok(Replies { pipe, held, room, held_length: 0, sent: 0 })
    }

    /// For a reply that does not end its run.
    pub fn hold(&mut self, frame: &[u8]) -> io::Result<()> {
        let place = self.held_length..self.held_length + frame.len();
        let Some(held) = self.held.as_mut().filter(|_| place.end <= self.room) else {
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

#[cfg(test)]
mod tests {
    use std::os::unix::fs::FileExt;

    use super::*;

    #[test]
    fn as_much_is_held_as_the_file_has_room_for() {
        for (file_bytes, most_held) in [(0, 0), (1024, 1000), (4096, 4000), (1 << 20, 4000)] {
            let (pipe, shared) = (tempfile::tempfile().unwrap(), tempfile::tempfile().unwrap());
            shared.set_len(file_bytes).unwrap();
            let mut replies = Replies::new(pipe.try_clone().unwrap(), &shared).unwrap();
            (0..most_held / 100).for_each(|_| replies.hold(&[7; 100]).unwrap());
            let mut held = vec![0; most_held];
            shared.read_exact_at(&mut held, 16).unwrap();
            assert_eq!((held, pipe.metadata().unwrap().len()), (vec![7; most_held], 0));
            replies.hold(&[7; 100]).unwrap();
            assert_eq!(pipe.metadata().unwrap().len(), most_held as u64 + 100);
        }
    }
}
