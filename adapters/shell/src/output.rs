//! Passes what fixtures print on to the log, and keeps a copy of the running call's share.
//!
//! Each bash prints to pipes of its own. A call that starts a process may leave it holding them, so
//! the bash then gets new ones, and the old ones go only to the log until their last writer is gone.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, ErrorKind, PipeReader, Read, Write};
use std::mem::take;
use std::os::fd::{AsFd, BorrowedFd};

use bridge_protocol::Text;

/// How much of the end of stderr is kept, at least.
const STDERR_BYTES: usize = 8192;

#[derive(Clone, Copy, PartialEq)]
pub enum Stream {
    Stdout,
    Stderr,
    /// Those of `watch.bash`, which are not logged.
    Notes,
}

/// What one call wrote.
#[derive(Debug, Default)]
pub struct Printed {
    stdout: Vec<u8>,
    /// The limit on a result, if stdout was cut off there.
    pub exceeded_limit: Option<usize>,
    pub stderr: Vec<u8>,
    pub notes: Vec<u8>,
}

impl Printed {
    /// Without NULs, as in `$(…)`.
    pub fn take_stdout(&mut self) -> String {
        self.stdout.retain(|byte| *byte != 0);
        Text::from_bytes(take(&mut self.stdout)).0
    }
}

/// The process id of a bash.
pub type Owner = u32;

pub struct Output {
    owned: HashMap<Owner, Vec<(Stream, PipeReader)>>,
    /// Those that background jobs may still hold.
    retired: Vec<(Stream, PipeReader)>,
    /// Whose turn it is. The others are idle, so their pipes need no watching.
    pub running: Owner,
    pub printed: Printed,
    limit: usize,
    stdout: File,
    stderr: File,
}

impl Output {
    pub fn new(limit: usize) -> io::Result<Self> {
        Ok(Output {
            owned: HashMap::new(),
            retired: Vec::new(),
            running: 0,
            printed: Printed::default(),
            limit,
            stdout: io::stdout().as_fd().try_clone_to_owned()?.into(),
            stderr: io::stderr().as_fd().try_clone_to_owned()?.into(),
        })
    }

    pub fn add(&mut self, owner: Owner, stream: Stream, pipe: PipeReader) {
        self.owned.entry(owner).or_default().push((stream, pipe));
    }

    pub fn retire(&mut self, owner: Owner) {
        self.retired.extend(self.owned.remove(&owner).into_iter().flatten());
    }

    pub fn retire_all(&mut self) {
        self.retired.extend(self.owned.drain().flat_map(|(_, pipes)| pipes));
    }

    /// The pipes to watch. Earlier calls' come first, as their output is the older.
    pub fn descriptors(&self) -> impl Iterator<Item = BorrowedFd<'_>> {
        let running = self.owned.get(&self.running).into_iter().flatten();
        self.retired.iter().chain(running).map(|(_, pipe)| pipe.as_fd())
    }

    /// `ready` says which of `descriptors` can be read. False if no more can be waiting in any.
    pub fn forward(&mut self, ready: &[bool], chunk: &mut [u8]) -> bool {
        let (mut ready, mut may_have_more) = (ready.iter(), false);
        let running = self.owned.get_mut(&self.running).map(|pipes| (pipes, true));
        for (pipes, is_running) in [(&mut self.retired, false)].into_iter().chain(running) {
            pipes.retain_mut(|(stream, pipe)| {
                if ready.next() != Some(&true) {
                    return true;
                }
                let bytes = match pipe.read(chunk) {
                    Ok(count @ 1..) => &chunk[..count],
                    Ok(0) => return false,
                    Err(error) => return error.kind() == ErrorKind::WouldBlock,
                };
                may_have_more |= bytes.len() == chunk.len();
                // With the log gone, there is nowhere to say so.
                let _ = match stream {
                    Stream::Stdout => self.stdout.write_all(bytes),
                    Stream::Stderr => self.stderr.write_all(bytes),
                    Stream::Notes => Ok(()),
                };
                if is_running {
                    keep(&mut self.printed, *stream, bytes, self.limit);
                }
                true
            });
        }
        may_have_more
    }
}

fn keep(printed: &mut Printed, stream: Stream, bytes: &[u8], limit: usize) {
    let kept = match stream {
        Stream::Stdout => &mut printed.stdout,
        Stream::Stderr => &mut printed.stderr,
        Stream::Notes => &mut printed.notes,
    };
    if stream == Stream::Stderr && kept.len() > 2 * STDERR_BYTES {
        kept.drain(..kept.len() - STDERR_BYTES);
    }
    if kept.len() <= limit {
        kept.extend(bytes);
    }
    printed.exceeded_limit = (printed.stdout.len() > limit).then_some(limit);
}
