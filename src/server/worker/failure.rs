use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::process::ExitStatus;
use std::time::Duration;

use bridge_protocol::{FrameError, VERSION};

use crate::process::{CommandLine, describe_exit};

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

/// Programs that start another with no descriptors but the standard three.
const LAUNCHERS: &[&str] =
    &["npx", "npm", "pnpm", "yarn", "sudo", "doas", "ssh", "docker", "podman", "mvn", "gradle"];

impl Failure {
    /// A line to add to a failure before the greeting, or nothing. We cannot see which descriptors a
    /// worker got, so this is left out only when the worker has named a cause of another kind.
    pub fn launcher_advice(&self, command: &CommandLine, last_stderr: &str) -> &'static str {
        let mut programs = command.0.iter().filter_map(|word| Path::new(word).file_name());
        let stderr = last_stderr.to_lowercase();
        let mut words = stderr.split(|next: char| !next.is_alphabetic());
        let is_suspect = programs.any(|name| LAUNCHERS.iter().any(|launcher| name == *launcher))
            || words.any(|word| ["descriptor", "descriptors", "fd", "ebadf"].contains(&word));
        let applies = match self {
            Failure::ClosedChannel => true,
            Failure::Died { mid_message: false, .. } => is_suspect || stderr.is_empty(),
            Failure::NoGreeting(_) => is_suspect,
            _ => false,
        };
        if !applies {
            return "";
        }
        "\nA worker talks to slim-bridge on descriptors 3 to 5, which a launcher such as npx or sudo drops. If the command has one, start the worker's own program instead, or put the launcher before slim-bridge."
    }
}

impl From<FrameError> for Failure {
    fn from(error: FrameError) -> Self {
        Failure::Protocol(error.to_string())
    }
}
