//! `slim-bridge waferslim`, in place of `python -m waferslim.server`.

use std::ffi::OsString;
use std::net::{SocketAddr, ToSocketAddrs};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use clap::Args;

use super::Error;
use super::languages::{PythonCommand, with_paths};
use super::serve::{
    CommonFlags, DEFAULT_FRAME_BYTES, LOOPBACK, PIPES, Server, frame_bytes, seconds,
};
use crate::session::rules::Waferslim;

#[derive(Args)]
#[command(args_override_self = true)]
pub struct Flags {
    /// Colon-separated folders to append to sys.path
    #[arg(short, long, value_name = "PATHS")]
    syspath: Vec<OsString>,
    /// The TCP port; 1 means stdin and stdout
    #[arg(short, long, value_name = "PORT")]
    port: Option<Option<u16>>,
    /// The host name or address to listen on [default: loopback]
    #[arg(short, long, value_name = "HOST")]
    inethost: Option<String>,
    /// Accepted for waferslim's sake; FitNesse always speaks UTF-8
    #[arg(short, long)]
    encoding: Option<OsString>,
    /// Log each instruction and its result
    #[arg(short, long)]
    verbose: bool,
    /// Configure Python's logging from this file
    #[arg(short, long, value_name = "FILE")]
    logconf: Option<OsString>,
    /// Keep listening, with a fresh worker for each connection
    #[arg(short, long)]
    keepalive: bool,
    /// Interrupt a call that takes longer than this
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    time_limit: Option<Duration>,
    /// The largest frame to accept, up to 1 GiB
    #[arg(long, value_name = "N", default_value_t = DEFAULT_FRAME_BYTES, value_parser = frame_bytes())]
    max_frame_bytes: usize,
    #[command(flatten)]
    python: PythonCommand,
    #[command(flatten)]
    common: CommonFlags,
    /// Without --port, the last number is the port
    #[arg(value_name = "PORT")]
    words: Vec<String>,
}

impl Flags {
    pub fn run(self) -> Result<ExitCode, Error> {
        let last_number = self.words.iter().rev().find_map(|word| word.parse().ok());
        let port = self.port.flatten().or(last_number).unwrap_or(PIPES);
        let mut launch = self.python.launch("waferslim_worker.py")?;
        launch.command.extend(self.logconf.into_iter().flat_map(|file| ["--logconf".into(), file]));
        launch.command.push("--".into());
        let server = Server {
            languages: vec![with_paths(launch, &self.syspath)],
            rules: Arc::new(Waferslim),
            address: address(self.inethost.as_deref().filter(|_| port != PIPES), port)?,
            keeps_listening: self.keepalive,
            time_limit: self.time_limit,
            verbose: self.verbose,
            max_frame_bytes: self.max_frame_bytes,
            common: self.common,
        };
        server.run()
    }
}

/// IPv4 first, as waferslim listened on nothing else.
fn address(host: Option<&str>, port: u16) -> Result<SocketAddr, Error> {
    let Some(host) = host else { return Ok(SocketAddr::new(LOOPBACK, port)) };
    let found =
        (host, port).to_socket_addrs().map_err(|cause| format!("--inethost {host}: {cause}"))?;
    Ok(found
        .min_by_key(SocketAddr::is_ipv6)
        .ok_or_else(|| format!("--inethost {host} has no address"))?)
}
