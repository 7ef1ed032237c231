//! One bash process, and the exchange of a request for its report.

use std::io::{self, ErrorKind, PipeWriter, Write, pipe};
use std::os::fd::{AsRawFd, RawFd};
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use command_fds::{CommandFdExt, FdMapping};
use nix::poll::PollTimeout;
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::fault::Fault;
use crate::pipes::{Pipes, WORDS_FD};
use crate::report::{CallEnd, Report};
use crate::request::Request;

const RUNTIME: &str = include_str!("runtime.bash");
const SCRIPT_FD: RawFd = 253;

/// More than starting a bash takes.
const SPARE_DESCRIPTORS: RawFd = 16;

/// What bash calls its script, and so the file of the adapter's own functions.
pub const SCRIPT: &str = "/dev/fd/253";

/// Bash misses an interrupt that comes just before the fixture's code starts, so it is repeated.
const INTERRUPT_INTERVAL: Duration = Duration::from_millis(200);

pub struct Bash {
    child: Child,
    script: PipeWriter,
    /// Of the next request. Bash counts along, from a start that no other bash has.
    serial: u64,
}

impl Bash {
    /// Also gives the report of its start, which lists the functions that it was born with.
    pub fn start(pipes: &mut Pipes) -> Result<(Bash, Report), Fault> {
        let (their_script, script) = pipe()?;
        raise_descriptor_limit(script.as_raw_fd())?;
        let mut descriptors = pipes.descriptors()?;
        descriptors.push(FdMapping { parent_fd: their_script.into(), child_fd: SCRIPT_FD });
        let mut command = Command::new("bash");
        command.arg(SCRIPT).fd_mappings(descriptors).map_err(io::Error::other)?;
        let child = command.spawn().map_err(cannot_run)?;
        let serial = u64::from(child.id()) << 32;
        let mut bash = Bash { child, script, serial };
        let code = format!(
            "exec {SCRIPT_FD}<&-;_slim_serial={serial};\
             builtin read -rd '' -u{WORDS_FD};builtin eval \"$REPLY\";_slim_list"
        );
        let report =
            bash.exchange(pipes, &Request::default().code(&code).file(RUNTIME.as_bytes()))?;
        Ok((bash, report))
    }

    pub fn exchange(&mut self, pipes: &mut Pipes, request: &Request) -> io::Result<Report> {
        pipes.set_words(&request.words)?;
        pipes.reader.expect(self.serial);
        self.serial += 1;
        self.send(&request.lines())?;
        self.await_report(pipes)
    }

    /// Lets bash run its EXIT trap, and waits until it is gone.
    pub fn release(mut self, pipes: &mut Pipes) -> io::Result<()> {
        self.send("_slim_release\nbuiltin exit 0\n")?;
        while self.child.try_wait()?.is_none() && !pipes.is_interrupted() {
            pipes.wait(PollTimeout::NONE)?;
        }
        Ok(())
    }

    fn send(&mut self, lines: &str) -> io::Result<()> {
        match self.script.write_all(lines.as_bytes()) {
            // Its status will say more.
            Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
            result => result,
        }
    }

    fn await_report(&mut self, pipes: &mut Pipes) -> io::Result<Report> {
        let mut signalled: Option<Instant> = None;
        loop {
            if let Some(report) = pipes.reader.take_finished() {
                return Ok(report);
            }
            // Children may hold the pipes open, so only the status tells of a death.
            if let Some(status) = self.child.try_wait()? {
                pipes.wait(PollTimeout::ZERO)?;
                return Ok(pipes.reader.take(CallEnd::Died(status)));
            }
            if !pipes.is_interrupted() {
                pipes.wait(PollTimeout::NONE)?;
                continue;
            }
            if signalled.is_none_or(|then| then.elapsed() >= INTERRUPT_INTERVAL) {
                kill(Pid::from_raw(self.child.id().cast_signed()), Signal::SIGUSR2)?;
                signalled = Some(Instant::now());
            }
            pipes.wait(INTERRUPT_INTERVAL.try_into().map_err(io::Error::other)?)?;
        }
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
        || (name.starts_with("slim_") && RUNTIME.contains(&format!("\n{name}() {{")))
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

/// A page keeps the instance of each of its tables, which may be more than the usual limit allows.
/// Fixtures inherit the limit, so it is raised only when it has to be.
fn raise_descriptor_limit(descriptor: RawFd) -> io::Result<()> {
    let (soft, hard) = getrlimit(Resource::RLIMIT_NOFILE)?;
    let needed = u64::from((descriptor + SPARE_DESCRIPTORS).max(SCRIPT_FD + 3).cast_unsigned());
    if soft < needed {
        setrlimit(Resource::RLIMIT_NOFILE, (2 * needed).min(hard), hard)?;
    }
    Ok(())
}

fn cannot_run(error: io::Error) -> Fault {
    Fault::new(match error.kind() {
        ErrorKind::NotFound => "Shell fixtures need bash, and there is none on PATH. \
            Install bash 3.2 or newer (apt install bash), or add its folder to PATH."
            .to_owned(),
        _ => format!("Could not start bash: {error}."),
    })
}
