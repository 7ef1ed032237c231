//! The server's flags.

use std::net::{IpAddr, Ipv4Addr};
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use clap::builder::{PossibleValuesParser, RangedU64ValueParser, TypedValueParser};

use super::access::AccessFlags;
use super::languages::Languages;
use crate::server::session::DEFAULT_MAX_RUN;
use crate::server::transport::{Config, DEFAULT_FRAME_BYTES};
use crate::server::value::DateOrder;
use crate::slim::PIPES;

pub const LOOPBACK: IpAddr = IpAddr::V4(Ipv4Addr::LOCALHOST);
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
    /// Read a date such as 10-02-2020 with the day first, or with the month first
    #[arg(long, value_name = "ORDER", ignore_case = true, value_parser = date_order())]
    date_order: Option<DateOrder>,
    /// Keep listening, with fresh workers for each connection
    #[arg(short)]
    daemon: bool,
    /// The address to listen on. Beyond loopback, this needs TLS or --allow-anyone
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
    #[command(flatten)]
    access: AccessFlags,
}

impl CommonFlags {
    pub fn config(self) -> Config {
        let CommonFlags { restart_workers, max_sessions, max_run, record, access } = self;
        let access = access.access();
        Config { restart_workers, max_sessions, max_run, record, access, ..Config::default() }
    }
}

impl Flags {
    pub fn config(self) -> Result<Config, &'static str> {
        if self.interaction.is_some() {
            return Err(
                "-i names a Java interaction class, which only Java's server can load. Remove it from SLIM_FLAGS.",
            );
        }
        if self.daemon && self.port == PIPES {
            return Err("-d needs a TCP port as the last argument; port 1 means pipes.");
        }
        Ok(Config {
            languages: self.languages.0,
            host: Some(self.bind_address.to_string()),
            port: self.port,
            keeps_listening: self.daemon,
            date_order: self.date_order,
            time_limit: self.time_limit,
            verbose: self.verbose,
            max_frame_bytes: self.max_frame_bytes,
            ..self.common.config()
        })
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

fn date_order() -> impl TypedValueParser<Value = DateOrder> {
    PossibleValuesParser::new(["dmy", "mdy"]).map(|order| match order.starts_with(['d', 'D']) {
        true => DateOrder::DayFirst,
        false => DateOrder::MonthFirst,
    })
}
