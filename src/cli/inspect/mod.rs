//! `slim-bridge inspect`: what a server with these flags would find.

mod report;
mod table;

use std::process::ExitCode;
use std::rc::Rc;
use std::sync::Arc;

use clap::Args;
use serde::Serialize;

use super::languages::{Choice, Languages};
use super::serve::DEFAULT_FRAME_BYTES;
use super::{Error, print, signals};
use crate::session::rules::Native;
use crate::session::{DEFAULT_MAX_RUN, Ending, Session, Settings};
use crate::transport::PlainOutput;
use crate::worker::{self, Host, Log, Stream};
pub use report::LanguageReport;
use report::{ClassReport, Inventory, OneClass};

#[derive(Args)]
#[command(args_override_self = true)]
pub struct Flags {
    #[command(flatten)]
    languages: Languages,
    /// Print JSON, for tools
    #[arg(long)]
    json: bool,
    /// Show only this class, with a table to paste into the wiki
    class: Option<String>,
}

impl Flags {
    pub fn run(self) -> Result<ExitCode, Error> {
        let choices = self.languages.choose()?;
        if choices.is_empty() {
            return Err("give the language and its fixture folder, as in `slim-bridge inspect --python fixtures`".into());
        }
        if let Some(name) = &self.class {
            let found = in_session(&choices, |session| session.find_class(name))??;
            let table = table::sample(&found);
            self.show(&OneClass { class: ClassReport::new(found.class), table })?;
            return Ok(ExitCode::SUCCESS);
        }
        let inventory = Inventory { languages: survey(&choices)? };
        self.show(&inventory)?;
        let is_sound = inventory.languages.iter().all(|language| language.errors.is_empty());
        Ok(if is_sound { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }

    fn show(&self, report: &(impl Serialize + ToString)) -> Result<(), Error> {
        print(if self.json {
            serde_json::to_string_pretty(report)? + "\n"
        } else {
            report.to_string()
        })
    }
}

pub fn survey(choices: &[Choice]) -> Result<Vec<LanguageReport>, Error> {
    let surveys = in_session(choices, |session| session.survey())?;
    Ok(choices
        .iter()
        .zip(surveys)
        .map(|(choice, survey)| LanguageReport::new(choice, survey))
        .collect())
}

fn in_session<T>(choices: &[Choice], work: impl FnOnce(&mut Session) -> T) -> Result<T, Error> {
    signals::end_workers_on_termination()?;
    let settings = Settings {
        languages: choices.iter().map(|choice| choice.language.clone()).collect(),
        rules: Arc::new(Native),
        worker: worker::Options {
            time_limit: None,
            max_message_bytes: DEFAULT_FRAME_BYTES,
            terminal: false,
        },
        restart_workers: false,
        max_run: DEFAULT_MAX_RUN,
    };
    let host = Host { log: Arc::new(AllToStderr), client_is_gone: Rc::new(|| false) };
    let mut session = Session::new(&settings, host);
    let result = work(&mut session);
    session.end(Ending::Bye);
    Ok(result)
}

/// What fixtures print as they load must not get into the report.
struct AllToStderr;

impl Log for AllToStderr {
    fn write(&self, _: Stream, bytes: &[u8]) {
        PlainOutput.write(Stream::Stderr, bytes);
    }
}
