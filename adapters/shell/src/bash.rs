//! One bash process, and the exchange of a request for its report.

use std::io::{self, ErrorKind, PipeWriter, Write, pipe};
use std::mem::take;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::process::{Child, Command};
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use command_fds::{CommandFdExt, FdMapping};
use nix::poll::PollTimeout;
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::descriptors::{SCRIPT_FD, WORDS_FD, explain_shortage, make_room_above};
use crate::fault::Fault;
use crate::pipes::Pipes;
use crate::platform::{make_output_blocking, named_pipe};
use crate::relay::Stream;
use crate::report::{CallEnd, Report};
use crate::request::{END_OF_REQUEST, Request};

const RUNTIME: &str = include_str!("runtime.bash");
const WATCH: &str = include_str!("watch.bash");
const CLEAN_UP: &str = include_str!("clean_up.bash");

/// What bash calls its script, and so the file of the adapter's own functions.
pub const SCRIPT: &str = "/dev/fd/253";

/// Older ones overlook failures inside `$(…)`, and some report every failure as a success.
const OLDEST_VERSION: [u32; 2] = [4, 4];
const HOW_TO_INSTALL: &str = "Install bash 4.4 or newer (apt install bash, brew install bash), \
    and put its folder first on PATH.";

/// The front end interrupts bash itself. Bash misses that just before the fixture's code starts,
/// so it is repeated.
const INTERRUPT_INTERVAL: Duration = Duration::from_millis(200);

/// A program such as Node.js makes the output that it shares with bash non-blocking, and a long
/// write then fails. In a call that has lasted this long, that is undone as often, and at any output.
const BLOCKING_INTERVAL: Duration = Duration::from_millis(10);

/// Waking a sleeping process takes much of a short call, so the wait for a report begins awake.
const MAX_SPIN: Duration = Duration::from_micros(200);

static STARTED: AtomicU64 = AtomicU64::new(0);

pub struct Bash {
    child: Child,
    script: PipeWriter,
    /// Of the next request. Bash counts along, from a start that no other bash has.
    serial: u64,
    has_loaded_watch: bool,
    is_watching: bool,
    was_interrupted: bool,
}

impl Bash {
    /// Does not wait for it. The runtime goes in the environment, which bash need not read.
    pub fn start(pipes: &mut Pipes) -> Result<Bash, Fault> {
        let (their_script, mut script) = pipe()?;
        make_room_above(script.as_raw_fd())?;
        let ((stdout, their_stdout), (stderr, their_stderr)) = (pipe()?, pipe()?);
        let mut descriptors = pipes.descriptors()?;
        descriptors.push(FdMapping { parent_fd: their_script.into(), child_fd: SCRIPT_FD });
        let serial = STARTED.fetch_add(1, Ordering::Relaxed) << 32;
        let mut command = Command::new("bash");
        command.arg(SCRIPT).stdout(their_stdout).stderr(their_stderr);
        command.env("_slim_runtime", runtime(pipes, serial));
        script.write_all(b"builtin eval \"$_slim_runtime\"\n")?;
        command.fd_mappings(descriptors).map_err(io::Error::other)?;
        let child = command.spawn().map_err(cannot_run)?;
        drop(command);
        pipes.output.add(child.id(), Stream::Stdout, stdout);
        pipes.output.add(child.id(), Stream::Stderr, stderr);

        let (has_loaded_watch, is_watching, was_interrupted) = Default::default();
        Ok(Bash { child, script, serial, has_loaded_watch, is_watching, was_interrupted })
    }

    pub fn pid(&self) -> Pid {
        Pid::from_raw(self.child.id().cast_signed())
    }

    pub fn unless_too_old(self, pipes: &mut Pipes, report: &Report) -> Result<Bash, Fault> {
        if let Some(version) = report.field_of("version").filter(|version| is_too_old(version)) {
            self.kill(pipes);
            let why = "which is too old to report every failure";
            return Err(Fault::new(format!(
                "The bash on PATH is {version}, {why}. {HOW_TO_INSTALL}"
            )));
        }
        Ok(self)
    }

    pub fn exchange(&mut self, pipes: &mut Pipes, request: &Request) -> io::Result<Report> {
        self.send(pipes, request, "")?;
        let (started, mut signalled) = (Instant::now(), None::<Instant>);
        loop {
            if let Some(end) = pipes.reader.end() {
                return self.take_report(pipes, end);
            }
            if let Some(end) = self.death(pipes)? {
                return self.take_report(pipes, end);
            }
            if pipes.signals.is_interrupted()
                && signalled.get_or_insert_with(Instant::now).elapsed() >= INTERRUPT_INTERVAL
            {
                kill(self.pid(), Signal::SIGUSR2)?;
                signalled = Some(Instant::now());
            }
            if started.elapsed() >= BLOCKING_INTERVAL {
                make_output_blocking(self.child.id());
            }
            if started.elapsed() < MAX_SPIN {
                // Bash may have been woken on this very processor.
                thread::yield_now();
                pipes.wait(PollTimeout::ZERO)?;
                continue;
            }
            pipes.wait(BLOCKING_INTERVAL.try_into().map_err(io::Error::other)?)?;
        }
    }

    /// Runs `call` under `watch.bash`, which stays on until `renew_output`.
    pub fn exchange_watched(&mut self, pipes: &mut Pipes, call: Request) -> Result<Report, Fault> {
        if !self.has_loaded_watch {
            self.has_loaded_watch = true;
            let load = Request::default().code("builtin eval").texts([WATCH])?;
            self.exchange(pipes, &load)?;
        }
        let (notes, their_notes) = named_pipe()?;
        pipes.output.add(self.child.id(), Stream::Notes, notes);
        self.is_watching = true;
        let call = call.after("_slim_watch;").code(&format!(" {SCRIPT_FD}>|"));
        Ok(self.exchange(pipes, &call.texts([their_notes.path.as_os_str().as_bytes()])?)?)
    }

    /// Gives bash a stdout and a stderr that no other process has, and then runs `code`.
    pub fn renew_output(&mut self, pipes: &mut Pipes, code: &str) -> Result<Report, Fault> {
        let ((stdout, their_stdout), (stderr, their_stderr)) = (named_pipe()?, named_pipe()?);
        pipes.output.retire(self.child.id());
        pipes.output.add(self.child.id(), Stream::Stdout, stdout);
        pipes.output.add(self.child.id(), Stream::Stderr, stderr);
        let paths = [&their_stdout, &their_stderr].map(|pipe| pipe.path.as_os_str().as_bytes());
        let mut request = Request::default().code("_slim_print_to").texts(paths)?.code(code);
        if take(&mut self.is_watching) {
            request = request.after("builtin trap - DEBUG RETURN;builtin set +T;_slim_process=;");
        }
        Ok(self.exchange(pipes, &request)?)
    }

    pub fn kill(self, pipes: &mut Pipes) {
        pipes.output.retire(self.child.id());
    }

    /// Runs the EXIT trap, and waits until bash is gone. None if the time limit came first.
    pub fn clean_up(mut self, pipes: &mut Pipes) -> Result<Option<Report>, Fault> {
        let request = Request::default().code("builtin eval").texts([CLEAN_UP])?.guarded();
        self.send(pipes, &request, "builtin exit 0\n")?;
        while !pipes.signals.is_interrupted() {
            if let Some(end) = self.death(pipes)? {
                return Ok(Some(self.take_report(pipes, end)?));
            }
            pipes.wait(PollTimeout::NONE)?;
        }
        self.kill(pipes);
        Ok(None)
    }

    fn send(&mut self, pipes: &mut Pipes, request: &Request, more: &str) -> io::Result<()> {
        pipes.set_words(&request.words())?;
        pipes.reader.expect(self.serial);
        (pipes.output.running, pipes.output.printed) = (self.child.id(), Default::default());
        self.serial += 1;
        let mut lines = request.lines() + more;
        if self.was_interrupted {
            lines.insert_str(0, "_slim_after_interrupt\n");
        }
        match self.script.write_all(lines.as_bytes()) {
            // Its status will say more.
            Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
            result => result,
        }
    }

    /// Children may hold the pipes open, so only the status tells of a death.
    fn death(&mut self, pipes: &mut Pipes) -> io::Result<Option<CallEnd>> {
        let Some(status) = self.child.try_wait()? else { return Ok(None) };
        pipes.wait(PollTimeout::ZERO)?;
        Ok(Some(CallEnd::Died(status)))
    }

    fn take_report(&mut self, pipes: &mut Pipes, end: CallEnd) -> io::Result<Report> {
        pipes.drain()?;
        if let CallEnd::Died(_) = end {
            pipes.output.retire(self.child.id());
        }
        let report = pipes.reader.take(end, pipes.output.take_printed());
        self.was_interrupted = report.field_of("interrupt").is_some();
        Ok(report)
    }
}

impl Drop for Bash {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

pub fn is_runtime_function(name: &str) -> bool {
    name.starts_with("_slim_")
        || name == END_OF_REQUEST
        || (name.starts_with("slim_") && RUNTIME.contains(&format!("{name}() {{")))
}

/// Bash's complaint about a script's syntax, if it has one. Nothing is executed.
pub fn syntax_error(pipes: &mut Pipes, source: &[u8]) -> Result<Option<String>, Fault> {
    pipes.set_words(source)?;
    let mut command = Command::new("bash");
    command.args(["-O", "extglob", "-n", &format!("/dev/fd/{WORDS_FD}")]);
    command.fd_mappings(pipes.descriptors()?).map_err(io::Error::other)?;
    let output = command.output().map_err(cannot_run)?;
    Ok((!output.status.success()).then(|| String::from_utf8_lossy(&output.stderr).trim().into()))
}

fn runtime(pipes: &Pipes, serial: u64) -> String {
    let mut code = format!("exec {SCRIPT_FD}<&-;_slim_serial={serial}\n");
    for (descriptor, path) in pipes.paths() {
        let path = path.to_string_lossy().replace('\'', r"'\''");
        code += &format!("_slim_paths[{descriptor}]='{path}'\n");
    }
    code + RUNTIME
}

fn is_too_old(version: &str) -> bool {
    version.split('.').take(2).flat_map(str::parse::<u32>).lt(OLDEST_VERSION)
}

fn cannot_run(error: io::Error) -> Fault {
    Fault::new(match error.kind() {
        ErrorKind::NotFound => {
            format!("Shell fixtures need bash, and there is none on PATH. {HOW_TO_INSTALL}")
        }
        _ => explain_shortage(&error).unwrap_or_else(|| format!("Could not start bash: {error}.")),
    })
}
