//! Holds what a server prints until a page claims it.

use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};

use crate::process::{Log, Stream};

/// So much is kept of the start of a page's output, and as much of its end.
const KEPT_BYTES: usize = 1 << 20;

/// On pipes a server starts each line with one of these and two more characters.
const TUNNEL_TAGS: [&[u8]; 2] = [b"SOUT", b"SERR"];
const TUNNEL_PREFIX_BYTES: usize = 6;

pub struct Output {
    is_tunnelled: bool,
    held: Mutex<Held>,
}

#[derive(Default)]
struct Held {
    start: Vec<u8>,
    end: VecDeque<u8>,
    dropped: usize,
    is_inside_line: bool,
}

impl Output {
    pub fn new(is_tunnelled: bool) -> Output {
        Output { is_tunnelled, held: Mutex::default() }
    }

    /// All since the last time.
    pub fn take(&self) -> String {
        let held = std::mem::take(&mut *self.held.lock().unwrap_or_else(PoisonError::into_inner));
        let (mut bytes, end) = (held.start, Vec::from(held.end));
        let mut end = &end[..];
        if held.dropped > 0 {
            // Only whole lines are kept, as half a secret could not be masked.
            let whole = bytes.len() + end.len() + held.dropped;
            bytes.truncate(memchr::memrchr(b'\n', &bytes).map_or(0, |newline| newline + 1));
            end = memchr::memchr(b'\n', end).map_or(&[], |newline| &end[newline + 1..]);
            bytes.extend(format!("[{} bytes left out]\n", whole - bytes.len() - end.len()).bytes());
        }
        bytes.extend(end);
        String::from_utf8_lossy(&bytes).into_owned()
    }
}

impl Log for Output {
    fn write(&self, _: Stream, bytes: &[u8]) {
        let held = &mut *self.held.lock().unwrap_or_else(PoisonError::into_inner);
        for mut line in bytes.split_inclusive(|byte| *byte == b'\n') {
            let may_have_tag = self.is_tunnelled && !held.is_inside_line;
            held.is_inside_line = !line.ends_with(b"\n");
            if may_have_tag && TUNNEL_TAGS.iter().any(|tag| line.starts_with(tag)) {
                line = line.get(TUNNEL_PREFIX_BYTES..).unwrap_or(line);
            }
            let (first, rest) = line.split_at(line.len().min(KEPT_BYTES - held.start.len()));
            held.start.extend(first);
            held.end.extend(rest);
        }
        let excess = held.end.len().saturating_sub(KEPT_BYTES);
        held.end.drain(..excess);
        held.dropped += excess;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tag_counts_only_at_the_start_of_a_line() {
        let output = Output::new(true);
        output.write(Stream::Stderr, b"SOUT.:a\nSERR :SOUT.:b\nSOUT\nplain ");
        output.write(Stream::Stderr, b"SERR.:c\n");
        assert_eq!(output.take(), "a\nSOUT.:b\nSOUT\nplain SERR.:c\n");
        assert_eq!(output.take(), "");
    }
}
