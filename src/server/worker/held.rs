//! Replies that a worker holds back, to write many at once. It keeps them in a file that it has
//! mapped into its memory, so they are safe from a crash with no system call.

use std::fs::File;
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::fs::FileExt;

use crate::process::platform::memory_file;

/// So little that a long run wakes us, to work on some replies while the worker makes the next.
const FILE_BYTES: u64 = 4096;

/// The file begins with where the held bytes start and end, among all that the worker sends.
const HEADER_BYTES: u64 = 16;

/// Whether a processor's writes are seen in the order that it made them. An interpreter has no way
/// to insist on that, so elsewhere we do not read what a busy worker holds.
pub const WRITES_KEEP_ORDER: bool = cfg!(target_arch = "x86_64");

pub struct HeldReplies(File);

impl HeldReplies {
    /// Also gives the descriptor for the worker.
    pub fn new() -> io::Result<(Self, OwnedFd)> {
        let file = memory_file()?;
        // If `ulimit -f` forbids this, the worker finds no room, and holds nothing.
        let _ = file.set_len(FILE_BYTES);
        let theirs = file.try_clone()?.into();
        Ok((HeldReplies(file), theirs))
    }

    /// Copies what is held beyond the `received` bytes that we have, and gives its length.
    pub fn read(&self, received: u64, buffer: &mut [u8]) -> Option<usize> {
        let [start, end] = self.span().filter(|[start, end]| (start..end).contains(&&received))?;
        let count = buffer.len().min(usize::try_from(end - received).ok()?);
        let offset = HEADER_BYTES.checked_add(received - start)?;
        self.0.read_exact_at(&mut buffer[..count], offset).ok()?;
        // The worker moves the start before it writes over what it held. An end that has gone back
        // was read while it changed.
        self.span().filter(|now| now[0] == start && now[1] >= end).map(|_| count)
    }

    fn span(&self) -> Option<[u64; 2]> {
        let mut header = [[0; 8]; 2];
        self.0.read_exact_at(header.as_flattened_mut(), 0).ok()?;
        Some(header.map(u64::from_ne_bytes))
    }
}
