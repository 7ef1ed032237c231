//! `slim-bridge replay`: runs a recording again, and shows the results that differ.

mod comparison;
mod server;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;

pub use server::inherited_socket;

use super::languages::Languages;
use super::signals::Interrupts;
use super::{Error, print};
use crate::session::counted;
use crate::transport::recording::{self, Exchange, RecordedSession};
use crate::wire::{ListWriter, decode};
use comparison::{Comparison, compare};
use server::{Relaunch, ReplayServer};

/// As a shell reports a program that Ctrl-C ended.
const INTERRUPTED: u8 = 130;

#[derive(Args)]
#[command(args_override_self = true)]
pub struct Flags {
    /// A file that --record wrote. It names commands to run, so trust it as you would a script
    file: PathBuf,
    /// Replay only this session of the file: a number from 1, or "last"
    #[arg(long, value_name = "N")]
    session: Option<String>,
    /// Run in this folder [default: the recorded one if it exists, else the current one]
    #[arg(long, value_name = "DIR")]
    directory: Option<PathBuf>,
    #[command(flatten, next_help_heading = "In place of the recorded flags")]
    languages: Languages,
}

impl Flags {
    pub fn run(self) -> Result<ExitCode, Error> {
        let sessions = recording::read(&self.file)?;
        let mut replay = Replay {
            interrupts: Interrupts::leave_to_workers()?,
            results: 0,
            differences: 0,
            stopped: None,
        };
        for number in self.chosen_numbers(&sessions)? {
            let session = &sessions[number - 1];
            let relaunch =
                Relaunch::new(&session.origin, &self.languages, self.directory.as_deref())?;
            print(format!(
                "Session {number} of {}, recorded {}, in {}: {}\n",
                sessions.len(),
                session.started,
                relaunch.directory.display(),
                relaunch.command_line()
            ))?;
            replay.session(session, &relaunch)?;
            if replay.stopped.is_some() {
                break;
            }
        }
        replay.conclude()
    }

    fn chosen_numbers(&self, sessions: &[RecordedSession]) -> Result<Vec<usize>, Error> {
        let (file, count) = (self.file.display(), sessions.len());
        if sessions.iter().all(|session| session.exchanges.is_empty()) {
            return Err(
                format!("{file} holds no requests: no table ran while it was recorded").into()
            );
        }
        let Some(chosen) = &self.session else { return Ok((1..=count).collect()) };
        let number = if chosen.eq_ignore_ascii_case("last") { Ok(count) } else { chosen.parse() };
        match number {
            Ok(number) if (1..=count).contains(&number) => Ok(vec![number]),
            _ => {
                Err(format!("--session {chosen}: {file} has {}", counted(count, "session")).into())
            }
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
    fn session(&mut self, session: &RecordedSession, relaunch: &Relaunch) -> Result<(), Error> {
        let directories = [&*session.origin.directory, &relaunch.directory];
        let mut server = ReplayServer::start(relaunch)?;
        for exchange in &session.exchanges {
            print(forewarning(exchange).unwrap_or_default())?;
            let replayed = server.exchange(&exchange.request)?;
            let by_user = self.interrupts.take();
            let request = decode(&exchange.request)?;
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
    fn report(&mut self, exchange: &Exchange, result: &Comparison) -> Result<(), Error> {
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
        Some(reply) if reply.contains("message:<<TIMED_OUT ") => {
            "timed out. A replay has no time limit; Ctrl-C ends it"
        }
        Some(_) => return None,
    };
    Some(format!("The request on line {} {fate}.\n", exchange.line))
}
