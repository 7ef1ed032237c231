//! Starts the recorded server again, as a child, and stands in for FitNesse.

use std::env;
use std::ffi::OsString;
use std::io::{BufRead, BufReader};
use std::os::fd::{FromRawFd, RawFd};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

use command_fds::{CommandFdExt, FdMapping};

use crate::cli::Error;
use crate::cli::languages::Languages;
use crate::cli::recording::RECORDED_VARIABLES;
use crate::transport::recording::Origin;
use crate::wire::{read_frame, write_frame};

/// A worker's request channel replaces this descriptor, so workers do not inherit the socket.
const SOCKET_FD: RawFd = bridge_protocol::REQUEST_FD;

const PATH_FLAGS: [&str; 4] = ["--python", "--perl", "--shell", "--worker"];

/// The child's end of the connection.
pub fn inherited_socket() -> UnixStream {
    // SAFETY: `ReplayServer::start` put the socket there, and nothing else in this process owns it.
    unsafe { UnixStream::from_raw_fd(SOCKET_FD) }
}

/// The recorded command, with the user's changes.
pub struct Relaunch {
    mode: Option<String>,
    flags: Vec<OsString>,
    environment: Vec<(&'static str, OsString)>,
    pub directory: PathBuf,
}

impl Relaunch {
    pub fn new(
        origin: &Origin,
        given: &Languages,
        directory: Option<&Path>,
    ) -> Result<Self, Error> {
        let mut words = origin.arguments.iter().peekable();
        let mode = words.next_if(|word| !word.starts_with('-') && word.parse::<u16>().is_err());
        if let Some(mode) = mode.filter(|mode| !crate::cli::SERVER_MODES.contains(&mode.as_str())) {
            return Err(format!("the recording names {mode:?}, which is not a server").into());
        }
        let directory = match directory {
            Some(chosen) => chosen
                .canonicalize()
                .map_err(|cause| format!("--directory {}: {cause}", chosen.display()))?,
            None if origin.directory.is_dir() => origin.directory.clone(),
            None => env::current_dir()?,
        };
        // Anywhere else, the recorded variables would lead back to the old code, or to nothing.
        let variables = RECORDED_VARIABLES.into_iter().filter(|_| directory == origin.directory);
        let mut relaunch = Relaunch {
            mode: mode.cloned(),
            flags: words.map(OsString::from).collect(),
            environment: variables
                .filter_map(|name| Some((name, origin.environment.get(name)?.into())))
                .collect(),
            directory,
        };
        relaunch.remove(&["--record", "--inethost", "-i"]);
        relaunch.apply(given.as_portable_flags())?;
        Ok(relaunch)
    }

    fn apply(&mut self, given: Vec<(&'static str, OsString)>) -> Result<(), Error> {
        let mut added = Vec::new();
        for (flag, value) in given {
            match (self.mode.as_deref(), flag) {
                (None, _) if PATH_FLAGS.contains(&flag) => {
                    self.remove(&PATH_FLAGS);
                    added.extend([flag.into(), value]);
                }
                (None, _)
                | (Some("waferslim"), "--python-command")
                | (Some("perl-slim"), "--perl-command") => {
                    self.remove(&[flag]);
                    added.extend([flag.into(), value]);
                }
                (Some("waferslim"), "--python") => {
                    self.remove(&["--syspath", "-s"]);
                    added.extend(["--syspath".into(), value]);
                }
                (Some("perl-slim"), "--perl") => {
                    let mut paths = value;
                    paths.extend(
                        env::var_os("PERL5LIB").into_iter().flat_map(|old| [":".into(), old]),
                    );
                    self.environment.push(("PERL5LIB", paths));
                }
                (Some(mode), _) => {
                    return Err(format!("{flag} does not apply to a recording of {mode}").into());
                }
            }
        }
        self.flags.splice(..0, added);
        Ok(())
    }

    /// Drops these flags together with their values.
    fn remove(&mut self, names: &[&str]) {
        let mut is_value = false;
        self.flags.retain(|word| {
            let word = word.to_string_lossy();
            let was_value = std::mem::take(&mut is_value);
            is_value = !was_value && names.contains(&&*word);
            let has_value = word.split_once('=').is_some_and(|(flag, _)| names.contains(&flag));
            !(was_value || is_value || has_value)
        });
    }

    pub fn command_line(&self) -> String {
        let flags = self.flags.iter().map(|word| word.to_string_lossy().into_owned());
        shell_words::join(["slim-bridge".into()].into_iter().chain(self.mode.clone()).chain(flags))
    }
}

pub struct ReplayServer {
    child: Child,
    socket: BufReader<UnixStream>,
}

impl ReplayServer {
    pub fn start(relaunch: &Relaunch) -> Result<Self, Error> {
        let (socket, theirs) = UnixStream::pair()?;
        let child = Command::new(env::current_exe()?)
            .args(&relaunch.mode)
            .arg("--replaying")
            .args(&relaunch.flags)
            .current_dir(&relaunch.directory)
            .envs(relaunch.environment.iter().cloned())
            .fd_mappings(vec![FdMapping { parent_fd: theirs.into(), child_fd: SOCKET_FD }])?
            .spawn()?;
        let mut server = ReplayServer { child, socket: BufReader::new(socket) };
        match server.socket.skip_until(b'\n')? {
            0 => Err("the recorded server did not start".into()),
            _greeting => Ok(server),
        }
    }

    pub fn exchange(&mut self, request: &str) -> Result<String, Error> {
        write_frame(self.socket.get_mut(), request)?;
        Ok(read_frame(&mut self.socket, usize::MAX)?.ok_or("the server ended without a reply")?)
    }
}

impl Drop for ReplayServer {
    fn drop(&mut self) {
        let _ = write_frame(self.socket.get_mut(), "bye");
        let _ = self.child.wait();
    }
}
