//! The commands that stand in for other servers, and take those servers' flags.

use std::ffi::OsString;
use std::net::IpAddr;
use std::time::Duration;

use clap::{Args, Subcommand};

use super::languages::interpreter_flag;
use super::serve::{CommonFlags, LOOPBACK, frame_bytes, seconds};
use crate::server::languages::{PERL_SLIM, Selection, WAFERSLIM};
use crate::server::transport::{Config, DEFAULT_FRAME_BYTES};
use crate::slim::PIPES;

#[derive(Subcommand)]
pub enum Command {
    /// Serve fixtures written for waferslim, taking its flags
    Waferslim(WaferslimFlags),
    /// Serve fixtures written for Test::FitNesse::Slim, taking perl-slim's flags
    PerlSlim(PerlSlimFlags),
}

impl Command {
    /// `languages` has the interpreter that was chosen, if any.
    pub fn config(self, languages: Selection) -> Config {
        match self {
            Command::Waferslim(flags) => flags.config(languages),
            Command::PerlSlim(flags) => flags.config(languages),
        }
    }
}

#[derive(Args)]
#[command(args_override_self = true, args = interpreter_flag(WAFERSLIM.adapter))]
pub struct WaferslimFlags {
    /// Colon-separated folders to append to sys.path
    #[arg(short, long, value_name = "PATHS")]
    syspath: Vec<OsString>,
    /// The TCP port; 1 means stdin and stdout
    #[arg(short, long, value_name = "PORT")]
    port: Option<Option<u16>>,
    /// The host name or address to listen on. Beyond loopback, the default, this needs TLS or --allow-anyone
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
    common: CommonFlags,
    /// Without --port, the last number is the port
    #[arg(value_name = "PORT")]
    words: Vec<String>,
}

impl WaferslimFlags {
    fn config(self, languages: Selection) -> Config {
        let last_number = self.words.iter().rev().find_map(|word| word.parse().ok());
        let options = self.logconf.into_iter().flat_map(|file| ["--logconf".into(), file]);
        let options = options.chain(["--".into()]).collect();
        Config {
            languages: languages.in_mode(&WAFERSLIM, options, &self.syspath),
            host: self.inethost,
            port: self.port.flatten().or(last_number).unwrap_or(PIPES),
            keeps_listening: self.keepalive,
            time_limit: self.time_limit,
            verbose: self.verbose,
            max_frame_bytes: self.max_frame_bytes,
            ..self.common.config()
        }
    }
}

#[derive(Args)]
#[command(args_override_self = true, args = interpreter_flag(PERL_SLIM.adapter))]
pub struct PerlSlimFlags {
    /// Log each instruction and its result
    #[arg(short)]
    verbose: bool,
    /// Interrupt a call that takes longer than this
    #[arg(short = 's', value_name = "SECONDS", value_parser = seconds)]
    time_limit: Option<Duration>,
    /// The address to listen on. Beyond loopback, this needs TLS or --allow-anyone
    #[arg(long, value_name = "IP", default_value_t = LOOPBACK)]
    bind_address: IpAddr,
    /// The largest frame to accept, up to 1 GiB
    #[arg(long, value_name = "N", env = "TEST_SLIM_MAX_FRAME_BYTES", default_value_t = DEFAULT_FRAME_BYTES, value_parser = frame_bytes())]
    max_frame_bytes: usize,
    #[command(flatten)]
    common: CommonFlags,
    /// The TCP port, on which it keeps listening; 1 means stdin and stdout
    #[arg(default_value_t = PIPES)]
    port: u16,
}

impl PerlSlimFlags {
    fn config(self, languages: Selection) -> Config {
        Config {
            languages: languages.in_mode(&PERL_SLIM, Vec::new(), &[]),
            host: Some(self.bind_address.to_string()),
            port: self.port,
            keeps_listening: true,
            time_limit: self.time_limit,
            verbose: self.verbose,
            max_frame_bytes: self.max_frame_bytes,
            ..self.common.config()
        }
    }
}
