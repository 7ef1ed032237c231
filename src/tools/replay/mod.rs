//! `slim-bridge replay`: runs a recording again, and shows the results that differ.

mod comparison;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::rc::Rc;
use std::sync::Arc;
use std::{env, io};

use super::output::print;
use crate::process::PlainOutput;
use crate::process::signals::Interrupts;
use crate::server::languages::{self, Selection};
use crate::server::session::{Session, Settings};
use crate::server::transport::Config;
use crate::server::transport::recording::{self, Exchange, RecordedCommand, RecordedSession};
use crate::server::worker::{EndReason, Host};
use crate::slim::{DecodeError, ListWriter, counted, decode};
use comparison::{Comparison, compare, has_a_timeout};

/// As a shell reports a program that Ctrl-C ended.
const INTERRUPTED: u8 = 130;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Recording(#[from] recording::ReadError),
    #[error("{0} holds no requests: no table ran while it was recorded")]
    Empty(PathBuf),
    #[error("--session {chosen}: {file} has {}", counted(*.count, "session"))]
    NoSuchSession { chosen: String, file: PathBuf, count: usize },
    #[error("--directory {0}: {1}")]
    Directory(PathBuf, io::Error),
    #[error("the recorded command cannot be used: {0}")]
    Command(String),
    #[error(transparent)]
    Languages(#[from] languages::Error),
    #[error(transparent)]
    Request(#[from] DecodeError),
    #[error(transparent)]
    Io(#[from] io::Error),
}

pub struct Options {
    pub file: PathBuf,
    /// A number from 1, or `last`.
    pub session: Option<String>,
    pub directory: Option<PathBuf>,
    /// In place of the recorded ones.
    pub languages: Selection,
    /// Reads a recorded command line as it was read the first time.
    pub read_command: fn(&[String]) -> Result<Config, String>,
}

impl Options {
    pub fn run(mut self) -> Result<ExitCode, Error> {
        let sessions = recording::read(&self.file)?;
        let interrupts = Interrupts::leave_to_children()?;
        let mut replay = Replay { interrupts, results: 0, differences: 0, stopped: None };
        // The working directory is about to change.
        self.languages = self.languages.portable();
        let here = env::current_dir()?;
        let chosen = self.directory.as_ref().map(|folder| {
            folder.canonicalize().map_err(|cause| Error::Directory(folder.clone(), cause))
        });
        let chosen = chosen.transpose()?;
        for number in self.chosen_numbers(&sessions)? {
            let session = &sessions[number - 1];
            let command = &session.command;
            let recorded = Some(&command.directory).filter(|folder| folder.is_dir());
            let directory = chosen.as_ref().or(recorded).unwrap_or(&here);
            env::set_current_dir(directory)?;
            let settings = self.settings(command, directory)?;
            print(format!(
                "Session {number} of {}, recorded {}, in {}: slim-bridge {}\n",
                sessions.len(),
                session.started,
                directory.display(),
                shell_words::join(&command.arguments)
            ))?;
            let host = Host { log: Arc::new(PlainOutput), client_is_gone: Rc::new(|| false) };
            let mut live = Session::new(&settings, host);
            let replayed = replay.session(session, &mut live, directory);
            live.end(EndReason::Bye);
            replayed?;
            if replay.stopped.is_some() {
                break;
            }
        }
        replay.conclude()
    }

    fn settings(&self, command: &RecordedCommand, directory: &Path) -> Result<Settings, Error> {
        let mut config = (self.read_command)(&command.arguments).map_err(Error::Command)?;
        config.languages.override_with(&self.languages)?;
        // Anywhere else, the recorded variables would lead back to the old code, or to nothing.
        if directory == command.directory {
            config.languages.environment = command.variables();
        }
        let mut settings = config.session_settings()?;
        settings.workers.hand_over_terminal();
        Ok(settings)
    }

    fn chosen_numbers(&self, sessions: &[RecordedSession]) -> Result<Vec<usize>, Error> {
        let (file, count) = (self.file.clone(), sessions.len());
        if sessions.iter().all(|session| session.exchanges.is_empty()) {
            return Err(Error::Empty(file));
        }
        let Some(chosen) = &self.session else { return Ok((1..=count).collect()) };
        let number = if chosen.eq_ignore_ascii_case("last") { Ok(count) } else { chosen.parse() };
        match number {
            Ok(number) if (1..=count).contains(&number) => Ok(vec![number]),
            _ => Err(Error::NoSuchSession { chosen: chosen.clone(), file, count }),
        }
    }
}

struct Replay {
    interrupts: Interrupts,
    results: usize,
    differences: usize,
    stopped: Option<Stopped>,
}

/// A stop that the recording does not have. FitNesse would not have sent what follows it.
struct Stopped {
    line: usize,
    by_user: bool,
}

impl Replay {
    fn session(
        &mut self,
        session: &RecordedSession,
        live: &mut Session,
        directory: &Path,
    ) -> Result<(), Error> {
        let directories = [&*session.command.directory, directory];
        for exchange in &session.exchanges {
            print(forewarning(exchange).unwrap_or_default())?;
            let request = decode(&exchange.request)?;
            let replayed = live.execute(&request).unwrap_or_default();
            let by_user = self.interrupts.take();
            let recorded = exchange.reply.clone().unwrap_or_else(|| ListWriter::default().finish());
            for result in compare(&request, &recorded, &replayed) {
                let differs = result.differs(directories);
                self.results += 1;
                if differs {
                    self.report(exchange, &result)?;
                }
                if differs && (result.replayed.stops_suite() || by_user && result.replayed.stops())
                {
                    self.stopped = Some(Stopped { line: exchange.line, by_user });
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    /// Where there was no reply, only a stop counts as a difference.
    fn report(&mut self, exchange: &Exchange, result: &Comparison) -> io::Result<()> {
        let Comparison { recorded, replayed, .. } = result;
        let mut text = format!("line {}: {}\n", exchange.line, result.instruction());
        if exchange.reply.is_some() {
            text += &format!("  recorded: {}\n", recorded.shown_beside(replayed));
        }
        self.differences += usize::from(exchange.reply.is_some() || replayed.stops());
        print(format!("{text}  replayed: {}\n", replayed.shown_beside(recorded)))
    }

    fn conclude(self) -> Result<ExitCode, Error> {
        if let Some(Stopped { line, by_user }) = self.stopped {
            let how = if by_user { "Interrupted" } else { "Stopped" };
            print(format!("{how} at line {line}; the rest was not replayed.\n"))?;
            if by_user {
                return Ok(INTERRUPTED.into());
            }
        }
        let (results, differences) = (counted(self.results, "result"), self.differences);
        print(format!("{results} replayed, {differences} different.\n"))?;
        Ok(if differences == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

/// For a request that may never end.
fn forewarning(exchange: &Exchange) -> Option<String> {
    let fate = match &exchange.reply {
        None => "got no reply, so its results are shown and not compared",
        Some(reply) if has_a_timeout(reply) => {
            "timed out. A replay has no time limit; Ctrl-C ends it"
        }
        Some(_) => return None,
    };
    Some(format!("The request on line {} {fate}.\n", exchange.line))
}
