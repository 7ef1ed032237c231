//! The channel to the front end.

use std::env;
use std::fs::File;
use std::io::{self, BufReader};
use std::os::fd::{AsFd, BorrowedFd, FromRawFd, RawFd};

use bridge_protocol::{
    FromWorker, HEADER_BYTES, HELD_FD, MAX_MESSAGE_VARIABLE, REPLY_FD, REQUEST_FD, Raised,
    ToWorker, encode, read_message,
};
use nix::libc::{F_SETFD, FD_CLOEXEC, fcntl};
use nix::unistd::Pid;

use crate::replies::Replies;

pub struct FrontEnd {
    requests: BufReader<File>,
    replies: Replies,
    /// Whether runs are under a time limit.
    pub is_timed: bool,
    /// The process last given to `work_in`.
    working_in: Option<Pid>,
    frame: Vec<u8>,
    pub max_message_bytes: usize,
}

impl FrontEnd {
    pub fn connect() -> io::Result<Self> {
        let max_message_bytes = env::var(MAX_MESSAGE_VARIABLE)
            .ok()
            .and_then(|limit| limit.parse().ok())
            .ok_or_else(|| io::Error::other("this is for slim-bridge to start; use --shell"))?;
        Ok(FrontEnd {
            requests: BufReader::new(take_descriptor(REQUEST_FD)?),
            replies: Replies::new(take_descriptor(REPLY_FD)?, &take_descriptor(HELD_FD)?)?,
            is_timed: false,
            working_in: None,
            frame: Vec::new(),
            max_message_bytes,
        })
    }

    /// What to wait on before `receive`, unless a message has been read ahead.
    pub fn awaited(&self) -> Option<BorrowedFd<'_>> {
        self.requests.buffer().is_empty().then(|| self.requests.get_ref().as_fd())
    }

    pub fn receive(&mut self) -> io::Result<Option<ToWorker>> {
        read_message(&mut self.requests, usize::MAX).map_err(io::Error::other)
    }

    /// Under a time limit, says where the coming work runs, and waits until that has been noted.
    pub fn work_in(&mut self, process: Pid) -> io::Result<()> {
        if !self.is_timed || self.working_in.replace(process) == Some(process) {
            return Ok(());
        }
        self.send(&FromWorker::WorkingIn(process.as_raw()))?;
        match self.receive()? {
            Some(ToWorker::Answer(_)) | None => Ok(()),
            Some(_) => Err(io::Error::other("got a request in place of an answer")),
        }
    }

    pub fn send(&mut self, message: &FromWorker) -> io::Result<()> {
        self.encode(message)?;
        self.replies.send(&self.frame)
    }

    /// For a reply that does not end its run.
    pub fn hold(&mut self, reply: &FromWorker) -> io::Result<()> {
        self.encode(reply)?;
        self.replies.hold(&self.frame)
    }

    fn encode(&mut self, message: &FromWorker) -> io::Result<()> {
        self.frame.clear();
        encode(message, &mut self.frame).map_err(io::Error::other)
    }

    /// The message, or an exception in its place if it is too long to send.
    pub fn within_limit(&mut self, message: FromWorker) -> FromWorker {
        let fits = self.encode(&message).is_ok()
            && self.frame.len() - HEADER_BYTES <= self.max_message_bytes;
        if fits {
            return message;
        }
        let (id, why) = (message.id().unwrap_or_default(), too_large(self.max_message_bytes));
        let raised = Box::new(Raised { id, message: why.into(), ..Raised::default() });
        match message {
            FromWorker::CleanUpFailed(_) => FromWorker::CleanUpFailed(raised),
            _ => FromWorker::Raised(raised),
        }
    }
}

pub fn too_large(limit: usize) -> String {
    format!("The result is too large: the limit is {limit} bytes. Raise --max-frame-bytes.")
}

/// Takes an inherited descriptor, and keeps it from bash, whose fixtures may use the number.
fn take_descriptor(descriptor: RawFd) -> io::Result<File> {
    // SAFETY: `fcntl` fails on a descriptor that is not open, and nothing else here owns these.
    unsafe {
        nix::errno::Errno::result(fcntl(descriptor, F_SETFD, FD_CLOEXEC))?;
        Ok(File::from_raw_fd(descriptor))
    }
}
