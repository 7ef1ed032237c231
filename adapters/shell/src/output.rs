//! Passes what fixtures print on to the log, and keeps a copy of the running call's share.
//!
//! Each bash prints to pipes of its own. A call that starts a process may leave it holding them, so
//! the bash then gets new ones, and the old ones go only to the log until their last writer is gone.

use std::collections::HashMap;
use std::io::{self, PipeReader};
use std::mem::take;
use std::os::fd::{AsFd, BorrowedFd};

use bridge_protocol::Text;

use crate::relay::{CHUNK_BYTES, Relay, Stream};

/// How much of the end of stderr is kept, at least.
const STDERR_BYTES: usize = 8192;

/// What one call wrote.
#[derive(Debug, Default)]
pub struct Printed {
    stdout: Vec<u8>,
    /// The limit on a result, if stdout was cut off there.
    pub exceeded_limit: Option<usize>,
    pub stderr: Vec<u8>,
    pub notes: Vec<u8>,
    /// Why some of it, or of what background jobs wrote before, is not in the log.
    pub log_error: Option<io::Error>,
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
    pub relay: Relay,
}

impl Output {
    pub fn new(limit: usize) -> io::Result<Self> {
        Ok(Output {
            owned: HashMap::new(),
            retired: Vec::new(),
            running: 0,
            printed: Printed::default(),
            limit,
            relay: Relay::start()?,
        })
    }

    pub fn add(&mut self, owner: Owner, stream: Stream, pipe: PipeReader) {
        self.relay.add(&pipe, stream);
        self.owned.entry(owner).or_default().push((stream, pipe));
    }

    pub fn retire(&mut self, owner: Owner) {
        self.retired.extend(self.owned.remove(&owner).into_iter().flatten());
    }

    pub fn retire_all(&mut self) {
        self.retired.extend(self.owned.drain().flat_map(|(_, pipes)| pipes));
    }

    pub fn take_printed(&mut self) -> Printed {
        Printed { log_error: self.relay.error.take(), ..take(&mut self.printed) }
    }

    /// The pipes to watch. Earlier calls' come first, as their output is the older.
    pub fn descriptors(&self) -> impl Iterator<Item = BorrowedFd<'_>> {
        let running = self.owned.get(&self.running).into_iter().flatten();
        self.retired.iter().chain(running).map(|(_, pipe)| pipe.as_fd())
    }

    /// `ready` says which of `descriptors` can be read. False if no more can be waiting in any.
    pub fn forward(&mut self, ready: &[bool]) -> bool {
        let (mut ready, mut may_have_more) = (ready.iter(), false);
        let running = self.owned.get_mut(&self.running).map(|pipes| (pipes, true));
        for (pipes, is_running) in [(&mut self.retired, false)].into_iter().chain(running) {
            pipes.retain_mut(|(stream, pipe)| {
                if ready.next() != Some(&true) {
                    return true;
                }
                let copied = self.relay.copy(pipe, *stream, |bytes| {
                    if is_running {
                        keep(&mut self.printed, *stream, bytes, self.limit);
                    }
                });
                may_have_more |= matches!(copied, Ok(CHUNK_BYTES));
                // A read from a pipe fails only if it would have had to wait.
                !matches!(copied, Ok(0))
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
