//! `slim-bridge inspect`: what a server with these flags would find.

mod find;
mod report;
mod table;

use std::io;
use std::process::ExitCode;
use std::rc::Rc;
use std::sync::Arc;

use serde::Serialize;

use super::output::print;
use crate::process::{Log, PlainOutput, Stream, signals};
use crate::server::languages::{self, ADAPTERS, Selection};
use crate::server::session::Session;
use crate::server::worker::{EndReason, Host};
use report::{ClassReport, Inventory, LanguageReport, OneClass};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("give the language and its fixture folder, as in `slim-bridge inspect --{} fixtures`", ADAPTERS[0].key)]
    NoLanguage,
    #[error("{0}")]
    NoClass(String),
    #[error(transparent)]
    Languages(#[from] languages::Error),
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// Shows one class with a table for it, or else all.
pub fn run(languages: &Selection, class: Option<&str>, json: bool) -> Result<ExitCode, Error> {
    if languages.sources.is_empty() {
        return Err(Error::NoLanguage);
    }
    if let Some(name) = class {
        let found = in_session(languages, |session| find::class(session, name))?;
        let found = found.map_err(Error::NoClass)?;
        let table = table::sample(&found);
        show(&OneClass { class: ClassReport::new(found.class), table }, json)?;
        return Ok(ExitCode::SUCCESS);
    }
    let inventory = Inventory { languages: survey(languages)? };
    show(&inventory, json)?;
    let is_sound = inventory.languages.iter().all(|language| language.errors.is_empty());
    Ok(if is_sound { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn show(report: &(impl Serialize + ToString), json: bool) -> io::Result<()> {
    print(if json { serde_json::to_string_pretty(report)? + "\n" } else { report.to_string() })
}

pub fn survey(languages: &Selection) -> Result<Vec<LanguageReport>, Error> {
    let surveys = in_session(languages, find::all)?;
    let pairs = languages.choose()?.into_iter().zip(surveys);
    Ok(pairs.map(|(choice, survey)| LanguageReport::new(choice, survey)).collect())
}

fn in_session<T>(languages: &Selection, work: impl FnOnce(&mut Session) -> T) -> Result<T, Error> {
    signals::end_children_on_termination()?;
    let settings = languages.settings()?;
    let mut session = Session::new(&settings, quiet_host());
    let result = work(&mut session);
    session.end(EndReason::Bye);
    Ok(result)
}

/// For a session that has no client.
pub fn quiet_host() -> Host {
    Host { log: Arc::new(AllToStderr), client_is_gone: Rc::new(|| false) }
}

/// What fixtures print as they load must not get into the report.
struct AllToStderr;

impl Log for AllToStderr {
    fn write(&self, _: Stream, bytes: &[u8]) {
        PlainOutput.write(Stream::Stderr, bytes);
    }
}
