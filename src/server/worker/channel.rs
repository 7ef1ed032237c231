use std::io::{self, ErrorKind, PipeReader, PipeWriter, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::process::Command;
use std::time::{Duration, Instant};

use bridge_protocol::{
    FromWorker, HEADER_BYTES, HELD_FD, MAX_MESSAGE_VARIABLE, REPLY_FD, REQUEST_FD, RequestId,
    ToWorker, decode_from_worker, encode, frame_length,
};
use command_fds::{CommandFdExt, FdMapping};
use nix::poll::{PollFd, PollFlags};
use serde::Serialize;

use super::failure::Failure;
use super::held::{HeldReplies, WRITES_KEEP_ORDER};
use crate::process::poll::{readable, set_nonblocking, shows, wait_for};
use crate::process::{MAX_SPIN, Spinner, pipe};

/// Buffers larger than this are given back after use.
const BUFFER_BYTES: usize = 64 << 10;

/// A worker writes a message in one go, so one that stops half way will never be whole.
const STALL_LIMIT: Duration = Duration::from_secs(3);

/// Slower steps gain nothing from our keeping pace, and may need the processor for their children.
const MID_RUN_SPIN: Duration = Duration::from_micros(45);

/// The pipes of the worker protocol. Nothing here blocks but `wait`, and that briefly.
pub struct Channel {
    requests: Option<PipeWriter>,
    replies: PipeReader,
    held: HeldReplies,
    /// How many bytes the pipe has brought.
    piped: u64,
    /// How many more we have taken from `held`. The pipe will bring those again.
    ahead: usize,
    max_message_bytes: usize,
    outbox: Vec<u8>,
    written: usize,
    /// `inbox[taken..filled]` has arrived and is not yet decoded.
    inbox: Vec<u8>,
    taken: usize,
    filled: usize,
    last_arrival: Instant,
    closed: bool,
    spinner: Spinner,
    workers_spinner: Spinner,
}

impl Channel {
    /// Opens a channel to the program that the command will start.
    pub fn attach(command: &mut Command, max_message_bytes: usize) -> io::Result<Self> {
        let (their_requests, requests) = pipe()?;
        let (replies, their_replies) = pipe()?;
        let (held, their_held) = HeldReplies::new()?;
        let theirs: [(OwnedFd, _); _] = [
            (their_requests.into(), REQUEST_FD),
            (their_replies.into(), REPLY_FD),
            (their_held, HELD_FD),
        ];
        command
            .env(MAX_MESSAGE_VARIABLE, max_message_bytes.to_string())
            .fd_mappings(
                theirs.map(|(parent_fd, child_fd)| FdMapping { parent_fd, child_fd }).into(),
            )
            .map_err(io::Error::other)?;
        set_nonblocking(&requests)?;
        set_nonblocking(&replies)?;
        Ok(Channel {
            requests: Some(requests),
            replies,
            held,
            piped: 0,
            ahead: 0,
            max_message_bytes,
            outbox: Vec::new(),
            written: 0,
            inbox: vec![0; BUFFER_BYTES],
            taken: 0,
            filled: 0,
            last_arrival: Instant::now(),
            closed: false,
            spinner: Spinner::default(),
            workers_spinner: Spinner::default(),
        })
    }

    /// Whether the worker should stay awake after the run that is about to be sent. On our own
    /// processor, that would keep us from its reply.
    pub fn should_linger(&mut self) -> bool {
        let suits = self.spinner.ran_beside_peer() && self.last_arrival.elapsed() < MAX_SPIN;
        self.workers_spinner.advise(suits)
    }

    pub fn queue(&mut self, message: &ToWorker<impl Serialize>) -> Result<(), Failure> {
        encode(message, &mut self.outbox).map_err(|error| io::Error::other(error).into())
    }

    /// Writes what the pipe will take, and tells whether that was all.
    pub fn write_queued(&mut self) -> Result<bool, Failure> {
        let Some(requests) = &mut self.requests else { return Err(Failure::ClosedChannel) };
        match requests.write(&self.outbox[self.written..]) {
            Ok(count) => self.written += count,
            Err(error) if error.kind() == ErrorKind::BrokenPipe => self.closed = true,
            Err(error) if error.kind() == ErrorKind::WouldBlock => {}
            Err(error) => return Err(error.into()),
        }
        let done = self.written == self.outbox.len();
        if done {
            self.written = 0;
            self.outbox.clear();
            self.outbox.shrink_to(BUFFER_BYTES);
        } else if self.has_reply() {
            return Err(Failure::Protocol("a reply that nobody asked for".into()));
        }
        Ok(done)
    }

    pub fn close_requests(&mut self) {
        self.requests = None;
    }

    pub fn is_closed(&self) -> bool {
        self.closed
    }

    pub fn is_mid_message(&self) -> bool {
        self.taken < self.filled
    }

    /// Whether a whole message is waiting to be taken.
    pub fn has_reply(&self) -> bool {
        matches!(self.next_message_bytes(), Ok(Some(bytes)) if self.taken + bytes <= self.filled)
    }

    pub fn take_message(&mut self, awaited: RequestId) -> Result<Option<FromWorker>, Failure> {
        let Some(bytes) =
            self.next_message_bytes()?.filter(|bytes| self.taken + bytes <= self.filled)
        else {
            return Ok(None);
        };
        let body = &self.inbox[self.taken + HEADER_BYTES..self.taken + bytes];
        let message = decode_from_worker(body, awaited)?;
        self.taken += bytes;
        if self.taken == self.filled {
            (self.taken, self.filled) = (0, 0);
            if self.inbox.len() > BUFFER_BYTES {
                self.inbox = vec![0; BUFFER_BYTES];
            }
        }
        Ok(Some(message))
    }

    /// Waits at most `timeout` for room to write or bytes to read, and tells whether bytes came.
    pub fn wait(&mut self, timeout: Duration) -> Result<bool, Failure> {
        if self.outbox.is_empty() && self.spin()? {
            return Ok(true);
        }
        if let Some(requests) = self.requests.as_ref().filter(|_| !self.outbox.is_empty()) {
            let writable = PollFd::new(requests.as_fd(), PollFlags::POLLOUT);
            wait_for(&mut [writable, readable(self.replies.as_fd())], Some(timeout))?;
        } else {
            wait_for(&mut [readable(self.replies.as_fd())], Some(timeout))?;
        }
        let progressed = self.read_available()?;
        if !progressed && self.is_mid_message() && self.last_arrival.elapsed() > STALL_LIMIT {
            return Err(Failure::Protocol("a truncated message".into()));
        }
        Ok(progressed)
    }

    /// Taking held replies as they come leaves little to do once the run has ended.
    fn spin(&mut self) -> Result<bool, Failure> {
        let (mut spinner, mut progressed) = (self.spinner, Ok(false));
        let limit = if self.ahead > 0 { MID_RUN_SPIN } else { MAX_SPIN };
        spinner.spin(limit, || {
            if WRITES_KEEP_ORDER || shows(&self.replies, PollFlags::POLLIN) {
                progressed = self.read_available();
            }
            !matches!(progressed, Ok(false))
        });
        self.spinner = spinner;
        progressed
    }

    /// Reads what has arrived or, failing that, what the worker holds. Tells whether there was any.
    pub fn read_available(&mut self) -> Result<bool, Failure> {
        self.make_room()?;
        let room = &mut self.inbox[self.filled..];
        let from_pipe = match self.replies.read(room) {
            Ok(count) => Some(count),
            Err(error) if error.kind() == ErrorKind::WouldBlock => None,
            Err(error) => return Err(error.into()),
        };
        if let Some(count @ 1..) = from_pipe {
            let repeated = count.min(self.ahead);
            room.copy_within(repeated..count, 0);
            self.piped += count as u64;
            self.ahead -= repeated;
            self.filled += count - repeated;
        } else if let Some(count) = self.held.read(self.piped + self.ahead as u64, room) {
            self.ahead += count;
            self.filled += count;
        } else {
            self.closed |= from_pipe == Some(0);
            return Ok(false);
        }
        self.last_arrival = Instant::now();
        Ok(true)
    }

    /// The size of the next message with its header, once that header has arrived.
    fn next_message_bytes(&self) -> Result<Option<usize>, Failure> {
        let Some(header) = self.inbox[self.taken..self.filled].first_chunk() else {
            return Ok(None);
        };
        Ok(Some(HEADER_BYTES + frame_length(*header, self.max_message_bytes)?))
    }

    fn make_room(&mut self) -> Result<(), Failure> {
        let needed =
            self.next_message_bytes()?.unwrap_or_default().max(self.filled - self.taken + 1);
        if needed > self.inbox.len() {
            // Fresh zeroed memory costs nothing until it is written to.
            let mut larger = vec![0; needed];
            larger[..self.filled - self.taken]
                .copy_from_slice(&self.inbox[self.taken..self.filled]);
            self.inbox = larger;
        } else if self.taken > 0 {
            self.inbox.copy_within(self.taken..self.filled, 0);
        }
        (self.taken, self.filled) = (0, self.filled - self.taken);
        Ok(())
    }
}
