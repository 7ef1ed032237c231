use std::ffi::OsString;
use std::io;
use std::process::ExitStatus;
use std::time::Duration;

use bridge_protocol::{FrameError, VERSION};

use crate::process::describe_exit;

/// Why a worker can serve no more. Each text completes "The worker …".
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("could not be started: {}: {cause}. {remedy}", .program.display())]
    CannotRun { program: OsString, cause: io::Error, remedy: String },
    #[error(
        "speaks version {0} of the worker protocol, but this slim-bridge speaks version {VERSION}. Update the older of the two"
    )]
    Version(u32),
    #[error("did not greet within the {} s that -s allows", .0.as_secs_f64())]
    NoGreeting(Duration),
    #[error("{}{}", describe_exit(.status), if *.mid_message { ", leaving a truncated message" } else { "" })]
    Died { status: ExitStatus, mid_message: bool },
    #[error("{} while it was idle", describe_exit(.0))]
    DiedIdle(ExitStatus),
    #[error("closed its channel to slim-bridge, and was ended")]
    ClosedChannel,
    #[error("broke the worker protocol, and was ended: it sent {0}")]
    Protocol(String),
    #[error("timed out after {} seconds (-s), did not yield, and was killed", .0.as_secs_f64())]
    IgnoredInterrupt(Duration),
    #[error("was ended because the client has gone")]
    ClientGone,
    #[error("could not be reached: {0}")]
    Io(#[from] io::Error),
}

impl From<FrameError> for Failure {
    fn from(error: FrameError) -> Self {
        Failure::Protocol(error.to_string())
    }
}
