//! One server, from its start to its end.

use std::io::{self, BufRead, BufReader, ErrorKind, Read};
use std::sync::Arc;
use std::time::{Duration, Instant};

use bridge_protocol::DEBUG_VARIABLE;

use bridge_protocol::Value;

use super::launch::{FREE_PORT, Launch};
use super::link::{Ends, Link, Vigil, free_port};
use super::output::Output;
use super::settings::Settings;
use crate::process::signals::Termination;
use crate::process::{Log, Process, Stream, Streams};
use crate::runner::tables::Server;
use crate::slim::{PIPES, ReadError, read_frame, write_frame};

const JOB_VARIABLE: &str = "SLIM_BRIDGE_JOB";
const GREETING_START: &str = "Slim -- V";
const BUFFER_BYTES: usize = 64 << 10;
const MAX_REPLY_BYTES: usize = 1 << 30;
const NONSENSE_SHOWN_BYTES: usize = 200;

/// How long a server that has closed its connection is given to show its exit status.
const EXIT_PATIENCE: Duration = Duration::from_secs(1);

/// Dropping it ends the server.
pub struct Client<'r> {
    link: BufReader<Link<'r>>,
    output: Arc<Output>,
    version: f64,
    launch: &'r Launch,
    settings: Settings,
}

pub struct Start<'r> {
    pub launch: &'r Launch,
    pub settings: Settings,
    /// From 0.
    pub job: usize,
    /// To add to a fixed port.
    pub port_offset: usize,
    pub termination: &'r Termination,
}

impl<'r> Start<'r> {
    /// An error completes "the server …", and comes with what it printed.
    pub fn client(&self) -> Result<Client<'r>, (String, String)> {
        let output = Arc::new(Output::new(self.is_on_pipes()));
        self.greeted(&output).map_err(|what| (what, output.take()))
    }

    /// A debugger needs stdin and stdout for itself.
    fn is_on_pipes(&self) -> bool {
        self.launch.first_port == PIPES && !self.settings.debug
    }

    fn port(&self) -> io::Result<u16> {
        match self.launch.first_port {
            _ if self.is_on_pipes() => Ok(PIPES),
            PIPES | FREE_PORT => free_port(),
            first => u16::try_from(usize::from(first) + self.port_offset).map_err(io::Error::other),
        }
    }

    fn greeted(&self, output: &Arc<Output>) -> Result<Client<'r>, String> {
        let Start { launch, settings, termination, .. } = *self;
        let port = self.port().map_err(|cause| format!("has no port to use: {cause}"))?;
        let (process, pipes) =
            self.spawn(port, output).map_err(|cause| format!("could not be started: {cause}"))?;
        let deadline =
            (launch.is_manual || !settings.debug).then(|| Instant::now() + launch.timeout);
        let mut vigil = Vigil { process, deadline, termination };
        let host = if launch.first_port == PIPES { "localhost" } else { &launch.host };
        let ends = pipes.map_or_else(|| vigil.connect(host, port), Ok).map_err(|cause| {
            let aim = format!("listen on {host}:{port}");
            failure_to(&aim, &cause, &mut vigil, launch.timeout)
        })?;
        let mut link = BufReader::with_capacity(BUFFER_BYTES, Link::new(ends, vigil));
        let greeting = read_greeting(&mut link, output).map_err(|cause| {
            failure_to("send SLiM's greeting", &cause, &mut link.get_mut().vigil, launch.timeout)
        })?;
        let version: f64 =
            greeting.parse().map_err(|_| format!("gave {greeting:?} as its version of SLiM"))?;
        if version < launch.oldest_version {
            let oldest = launch.oldest_version;
            return Err(format!("speaks SLiM {version}, and SLIM_VERSION asks for {oldest}"));
        }
        link.get_mut().stall_limit = Some(launch.timeout);
        Ok(Client { link, output: output.clone(), version, launch, settings })
    }

    fn spawn(&self, port: u16, log: &Arc<Output>) -> io::Result<(Option<Process>, Option<Ends>)> {
        if self.launch.is_manual {
            return Ok((None, None));
        }
        let mut command = self.launch.command(port)?;
        command.env(JOB_VARIABLE, (self.job + 1).to_string()).env_remove(DEBUG_VARIABLE);
        let pipes = (port == PIPES).then(|| Ends::of_pipes(&mut command)).transpose()?;
        let streams = if self.settings.debug {
            command.env(DEBUG_VARIABLE, "1");
            Streams::Shared
        } else {
            Streams::Captured(log.clone())
        };
        Ok((Some(Process::spawn(command, streams)?), pipes))
    }
}

/// Gives the version in it. Any lines before it count as output.
fn read_greeting(link: &mut impl BufRead, output: &Output) -> io::Result<String> {
    loop {
        let mut line = Vec::new();
        let read = link.take(BUFFER_BYTES as u64).read_until(b'\n', &mut line);
        match (line.strip_prefix(GREETING_START.as_bytes()), &read) {
            (Some(version), Ok(_)) => return Ok(String::from_utf8_lossy(version).trim().into()),
            _ => output.write(Stream::Stdout, &line),
        }
        if read? == 0 {
            return Err(ErrorKind::BrokenPipe.into());
        }
    }
}

fn failure_to(aim: &str, cause: &io::Error, vigil: &mut Vigil, timeout: Duration) -> String {
    match cause.kind() {
        ErrorKind::TimedOut => {
            format!(
                "did not {aim} within {} s. If it needs longer, raise slim.timeout",
                timeout.as_secs()
            )
        }
        ErrorKind::BrokenPipe | ErrorKind::ConnectionReset => {
            format!("{} before it could {aim}", how_it_left(vigil))
        }
        _ => format!("did not {aim}: {cause}"),
    }
}

fn how_it_left(vigil: &mut Vigil) -> String {
    vigil.exit_within(EXIT_PATIENCE).map_or("closed the connection".into(), |(_, how)| how)
}

impl Client<'_> {
    /// All that was printed since the last time. A server prints before it replies.
    pub fn take_output(&self) -> String {
        self.link.get_ref().vigil.process.iter().for_each(Process::flush_output);
        self.output.take()
    }

    /// Ends the server unasked, and gives its last output.
    pub fn kill(self) -> String {
        drop(self.link);
        self.output.take()
    }

    /// Asks the server to end, and gives its last output.
    pub fn bye(mut self) -> String {
        let link = self.link.get_mut();
        link.vigil.deadline = None;
        let _ = write_frame(link, "bye");
        let patience = if self.settings.debug { Duration::MAX } else { self.launch.timeout };
        let remark = match link.vigil.exit_within(patience) {
            Some((false, how)) => format!("The server {how} after its last page.\n"),
            None if !self.launch.is_manual && !link.vigil.termination.is_requested() => {
                format!("The server was ended, {} s after its last page.\n", patience.as_secs())
            }
            _ => String::new(),
        };
        self.kill() + &remark
    }

    /// Completes "the server …".
    fn explain(&mut self, error: ReadError) -> String {
        match error {
            ReadError::BadPrefix(mut bytes) => {
                // It goes with the output, where secrets are masked.
                bytes.extend(self.link.buffer().iter().take(NONSENSE_SHOWN_BYTES));
                self.link.get_ref().vigil.process.iter().for_each(Process::flush_output);
                self.output.write(Stream::Stdout, &[&bytes, &b"\n"[..]].concat());
                "sent text that is not SLiM. On pipes, nothing else may write to its stdout".into()
            }
            ReadError::LongPrefix | ReadError::TooLarge { .. } => {
                "announced a reply of more than 1 GiB".into()
            }
            ReadError::InvalidUtf8(at) => format!("sent a reply that is not UTF-8 at byte {at}"),
            ReadError::Stalled => "sent a reply that is shorter than its stated length".into(),
            ReadError::Truncated | ReadError::Io(_) => how_it_left(&mut self.link.get_mut().vigil),
        }
    }
}

impl Server for Client<'_> {
    fn exchange(&mut self, frame: &str) -> Result<String, String> {
        self.link.get_mut().vigil.deadline = None;
        let sent = write_frame(self.link.get_mut(), frame).map_err(ReadError::Io);
        let reply = sent.and_then(|()| read_frame(&mut self.link, MAX_REPLY_BYTES));
        let reply = reply.and_then(|reply| reply.ok_or(ReadError::Truncated));
        reply.map_err(|error| format!("the server {}", self.explain(error)))
    }

    fn version(&self) -> f64 {
        self.version
    }

    fn evaluate(
        &mut self,
        source: &str,
        symbol: &dyn Fn(&str) -> Option<String>,
    ) -> Result<Value, String> {
        (self.settings.evaluate)(source, symbol)
    }
}
