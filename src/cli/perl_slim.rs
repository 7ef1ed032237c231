//! `slim-bridge perl-slim`, in place of Test::FitNesse::Slim's `perl-slim`.

use std::env;
use std::net::{IpAddr, SocketAddr};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use clap::Args;

use super::Error;
use super::languages::PerlCommand;
use super::serve::{
    CommonFlags, DEFAULT_FRAME_BYTES, LOOPBACK, PIPES, Server, frame_bytes, seconds,
};
use crate::session::Language;
use crate::session::rules::PerlSlim;

#[derive(Args)]
#[command(args_override_self = true)]
pub struct Flags {
    /// Log each instruction and its result
    #[arg(short)]
    verbose: bool,
    /// Interrupt a call that takes longer than this
    #[arg(short = 's', value_name = "SECONDS", value_parser = seconds)]
    time_limit: Option<Duration>,
    /// The address to listen on. Whoever can connect can run code
    #[arg(long, value_name = "IP", default_value_t = LOOPBACK)]
    bind_address: IpAddr,
    /// The largest frame to accept, up to 1 GiB
    #[arg(long, value_name = "N", env = "TEST_SLIM_MAX_FRAME_BYTES", default_value_t = DEFAULT_FRAME_BYTES, value_parser = frame_bytes())]
    max_frame_bytes: usize,
    #[command(flatten)]
    perl: PerlCommand,
    #[command(flatten)]
    common: CommonFlags,
    /// The TCP port, on which it keeps listening; 1 means stdin and stdout
    #[arg(default_value_t = PIPES)]
    port: u16,
}

impl Flags {
    pub fn run(self) -> Result<ExitCode, Error> {
        let paths = env::var_os("PERL5LIB").iter().flat_map(env::split_paths).collect();
        let launch = self.perl.launch("perl_slim_worker.pl")?;
        let server = Server {
            languages: vec![Language { launch, paths, skipped_paths: Vec::new() }],
            rules: Arc::new(PerlSlim),
            address: SocketAddr::new(self.bind_address, self.port),
            keeps_listening: true,
            time_limit: self.time_limit,
            verbose: self.verbose,
            max_frame_bytes: self.max_frame_bytes,
            common: self.common,
        };
        server.run()
    }
}
