//! Passes a program's stdout and stderr to the log, whole lines at a time where it can.

use std::io::{self, PipeReader, PipeWriter, Read};
use std::os::fd::AsFd;
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::group::pipe;
use super::log::{Log, Stream};
use super::poll::{readable, set_blocking, set_nonblocking, wait_for};

/// A line longer than this is passed on in parts.
const BUFFER_BYTES: usize = 64 << 10;

/// No pipe holds more, so reading this much takes in all that was written before we began.
const MAX_PIPE_BYTES: usize = 1 << 20;

/// How long an unfinished line waits for its end.
const LINE_PATIENCE: Duration = Duration::from_millis(100);

/// After a small read, a pause lets more lines gather, so that not each print wakes a thread.
const GATHER_PAUSE: Duration = Duration::from_millis(1);
const SMALL_READ_BYTES: usize = 4 << 10;

const TAIL_BYTES: usize = 2 << 10;

pub struct Capture {
    shared: Arc<Shared>,
    stop: PipeWriter,
    thread: JoinHandle<()>,
}

struct Shared {
    pipes: [PipeReader; 2],
    /// Copies of the ends that the program writes to.
    their_ends: [PipeWriter; 2],
    outputs: Mutex<[Output; 2]>,
    /// Held while waiting for `outputs`, so that an endless writer cannot starve a flush.
    queue: Mutex<()>,
}

impl Capture {
    /// Captures the output of the program that the command will start.
    pub fn start(command: &mut Command, log: Arc<dyn Log>) -> io::Result<Capture> {
        let ((stdout, their_stdout), (stderr, their_stderr)) = (pipe()?, pipe()?);
        command
            .stdin(Stdio::null())
            .stdout(their_stdout.try_clone()?)
            .stderr(their_stderr.try_clone()?);
        set_nonblocking(&stdout)?;
        set_nonblocking(&stderr)?;
        let outputs =
            [Stream::Stdout, Stream::Stderr].map(|stream| Output::new(stream, log.clone()));
        let shared = Arc::new(Shared {
            pipes: [stdout, stderr],
            their_ends: [their_stdout, their_stderr],
            outputs: Mutex::new(outputs),
            queue: Mutex::new(()),
        });
        let (stopped, stop) = pipe()?;
        let pumped = shared.clone();
        let thread =
            thread::Builder::new().name("capture".into()).spawn(move || pumped.pump(&stopped))?;
        Ok(Capture { shared, stop, thread })
    }

    pub fn flush(&self) {
        self.shared.flush();
    }

    /// Stops capturing, and gives the last lines of stderr.
    pub fn finish(self) -> String {
        drop(self.stop);
        let _ = self.thread.join();
        self.shared.flush();
        String::from_utf8_lossy(&self.shared.lock()[1].tail).trim().to_owned()
    }
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, [Output; 2]> {
        let _place = self.queue.lock();
        self.outputs.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn flush(&self) {
        for (output, pipe) in self.lock().iter_mut().zip(&self.pipes) {
            if output.drain(pipe) > 0 {
                self.keep_blocking();
            }
            output.pass_unfinished_line();
        }
    }

    /// A program such as Node.js makes the pipe non-blocking as it prints, for all who share it.
    /// Most of those would then drop what does not fit.
    fn keep_blocking(&self) {
        self.their_ends.iter().for_each(|end| drop(set_blocking(end)));
    }

    fn pump(&self, stopped: &PipeReader) {
        let mut timeout = None;
        loop {
            let mut watched =
                [stopped, &self.pipes[0], &self.pipes[1]].map(|it| readable(it.as_fd()));
            if wait_for(&mut watched, timeout).is_err() || watched[0].any() != Some(false) {
                return;
            }
            self.keep_blocking();
            let mut outputs = self.lock();
            let mut arrived = 0;
            for (output, pipe) in outputs.iter_mut().zip(&self.pipes) {
                arrived += output.drain(pipe);
                if output.line_started.elapsed() >= LINE_PATIENCE {
                    output.pass_unfinished_line();
                }
            }
            timeout = outputs.iter().any(|output| output.held > 0).then_some(LINE_PATIENCE);
            drop(outputs);
            if (1..SMALL_READ_BYTES).contains(&arrived) {
                thread::sleep(GATHER_PAUSE);
            }
        }
    }
}

struct Output {
    stream: Stream,
    log: Arc<dyn Log>,
    /// `buffer[..held]` is an unfinished line.
    buffer: Box<[u8]>,
    held: usize,
    line_started: Instant,
    tail: Vec<u8>,
}

impl Output {
    fn new(stream: Stream, log: Arc<dyn Log>) -> Self {
        let buffer = vec![0; BUFFER_BYTES].into();
        Output { stream, log, buffer, held: 0, line_started: Instant::now(), tail: Vec::new() }
    }

    /// Passes on the lines that are in the pipe, and gives the count of bytes read.
    fn drain(&mut self, mut pipe: &PipeReader) -> usize {
        let mut total = 0;
        while total < MAX_PIPE_BYTES {
            let Ok(count @ 1..) = pipe.read(&mut self.buffer[self.held..]) else { break };
            if self.held == 0 {
                self.line_started = Instant::now();
            }
            total += count;
            let newline = memchr::memrchr(b'\n', &self.buffer[self.held..self.held + count]);
            let line_end = newline.map(|position| self.held + position + 1);
            self.held += count;
            match line_end {
                Some(end) => self.pass(end),
                None if self.held == self.buffer.len() => self.pass(self.whole_characters()),
                None => {}
            }
        }
        total
    }

    fn pass_unfinished_line(&mut self) {
        if self.held > 0 {
            self.pass(self.held);
        }
    }

    /// Where to cut a long line so that no UTF-8 character is split.
    fn whole_characters(&self) -> usize {
        let starts_character = |position: &usize| self.buffer[*position] & 0xC0 != 0x80;
        (self.held - 4..self.held).rev().find(starts_character).unwrap_or(self.held)
    }

    fn pass(&mut self, end: usize) {
        self.log.write(self.stream, &self.buffer[..end]);
        self.tail.extend(&self.buffer[end.saturating_sub(TAIL_BYTES)..end]);
        self.tail.drain(..self.tail.len().saturating_sub(TAIL_BYTES));
        self.buffer.copy_within(end..self.held, 0);
        self.held -= end;
        self.line_started = Instant::now();
    }
}
