//! Runs the server, for native fixtures and for those of the servers that it replaces.

use std::io::{self, Write};
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use clap::Args;
use clap::builder::RangedU64ValueParser;

use super::languages::Languages;
use super::{Error, recording, replay, signals};
use crate::session::rules::{Native, Rules};
use crate::session::{self, DEFAULT_MAX_RUN, Language};
use crate::transport::{self, PlainOutput, Service, Tunnel};
use crate::worker::{self, Log, Stream};

/// The port that means stdin and stdout.
pub const PIPES: u16 = 1;

pub const LOOPBACK: IpAddr = IpAddr::V4(Ipv4Addr::LOCALHOST);
pub const DEFAULT_FRAME_BYTES: usize = 64 << 20;
const MAX_FRAME_BYTES: u64 = 1 << 30;

#[derive(Args)]
pub struct Flags {
    #[command(flatten)]
    languages: Languages,
    /// Interrupt a call that takes longer than this
    #[arg(short = 's', value_name = "SECONDS", value_parser = seconds)]
    time_limit: Option<Duration>,
    /// Log each instruction and its result
    #[arg(short)]
    verbose: bool,
    /// Keep listening, with fresh workers for each connection
    #[arg(short)]
    daemon: bool,
    /// The address to listen on. Whoever can connect can run code
    #[arg(long, value_name = "IP", default_value_t = LOOPBACK)]
    bind_address: IpAddr,
    /// The largest frame to accept, up to 1 GiB
    #[arg(long, value_name = "N", default_value_t = DEFAULT_FRAME_BYTES, value_parser = frame_bytes())]
    max_frame_bytes: usize,
    #[command(flatten)]
    common: CommonFlags,
    #[arg(short = 'i', hide = true)]
    interaction: Option<String>,
    /// The TCP port; 1 means stdin and stdout
    #[arg(default_value_t = PIPES)]
    port: u16,
}

/// The flags that are spelled alike in every mode.
#[derive(Args)]
pub struct CommonFlags {
    /// After a worker dies, run later pages on a fresh one
    #[arg(long)]
    restart_workers: bool,
    /// The most sessions to serve at once, when listening for many
    #[arg(long, value_name = "N", default_value_t = 128, value_parser = positive())]
    max_sessions: usize,
    /// The most calls to send to a worker at once; results never depend on it
    #[arg(long, value_name = "N", default_value_t = DEFAULT_MAX_RUN, value_parser = positive())]
    max_run: usize,
    /// Add each request and reply to this file, for `slim-bridge replay`
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Serve the `slim-bridge replay` that started this process
    #[arg(long, hide = true)]
    replaying: bool,
}

/// A server, whichever mode's flags described it.
pub struct Server {
    pub languages: Vec<Language>,
    pub rules: Arc<dyn Rules>,
    pub address: SocketAddr,
    pub keeps_listening: bool,
    pub time_limit: Option<Duration>,
    pub verbose: bool,
    pub max_frame_bytes: usize,
    pub common: CommonFlags,
}

impl Flags {
    pub fn run(self) -> Result<ExitCode, Error> {
        if self.interaction.is_some() {
            return Err("-i names a Java interaction class, which only Java's server can load. Remove it from SLIM_FLAGS.".into());
        }
        if self.daemon && self.port == PIPES {
            return Err("-d needs a TCP port as the last argument; port 1 means pipes.".into());
        }
        let server = Server {
            languages: self.languages.resolve()?,
            rules: Arc::new(Native),
            address: SocketAddr::new(self.bind_address, self.port),
            keeps_listening: self.daemon,
            time_limit: self.time_limit,
            verbose: self.verbose,
            max_frame_bytes: self.max_frame_bytes,
            common: self.common,
        };
        server.run()
    }
}

impl Server {
    pub fn run(self) -> Result<ExitCode, Error> {
        let replay_socket = self.common.replaying.then(replay::inherited_socket);
        let replaying = replay_socket.is_some();
        if replaying {
            signals::end_workers_on_termination_beside_terminal()?;
        } else {
            signals::end_workers_on_termination()?;
        }
        let on_pipes = self.address.port() == PIPES && !replaying;
        let log: Arc<dyn Log> = if on_pipes { Arc::new(Tunnel) } else { Arc::new(PlainOutput) };
        if self.verbose {
            trace_to(log.clone());
        }
        let session = session::Settings {
            languages: self.languages,
            rules: self.rules,
            worker: worker::Options {
                time_limit: self.time_limit.filter(|limit| !limit.is_zero() && !replaying),
                max_message_bytes: self.max_frame_bytes.max(DEFAULT_FRAME_BYTES),
                terminal: replaying,
            },
            restart_workers: self.common.restart_workers,
            // Ctrl-C must stop a table at once, and not after the calls already sent.
            max_run: if replaying { 1 } else { self.common.max_run },
        };
        let recorder = self.common.record.map(recording::recorder).transpose()?;
        let service = Service { session, max_frame_bytes: self.max_frame_bytes, log, recorder };
        if let Some(socket) = replay_socket {
            transport::serve_replay(&service, socket)?;
            return Ok(ExitCode::SUCCESS);
        }
        if on_pipes {
            transport::serve_pipes(&service)?;
            return Ok(ExitCode::SUCCESS);
        }
        let listener = transport::listen(self.address)?;
        if self.keeps_listening || self.address.port() == 0 {
            let notice = format!("slim-bridge: listening on {}\n", listener.local_addr()?);
            service.log.write(Stream::Stdout, notice.as_bytes());
        }
        if self.keeps_listening {
            transport::serve_forever(&service, &listener, self.common.max_sessions);
        }
        transport::serve_one_connection(&service, listener)?;
        Ok(ExitCode::SUCCESS)
    }
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.ok_or("expected a number of seconds")
}

pub fn frame_bytes() -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=MAX_FRAME_BYTES)
}

fn positive() -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..)
}

fn trace_to(log: Arc<dyn Log>) {
    struct LogWriter(Arc<dyn Log>);

    impl Write for LogWriter {
        fn write(&mut self, line: &[u8]) -> io::Result<usize> {
            self.0.write(Stream::Stdout, line);
            Ok(line.len())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    let format = tracing_subscriber::fmt().with_max_level(tracing::Level::DEBUG).without_time();
    format.with_level(false).with_target(false).with_writer(move || LogWriter(log.clone())).init();
}
