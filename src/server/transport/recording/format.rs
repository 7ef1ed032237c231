//! `docs/debugging.md` specifies the format. Every later release must read version 1: a field may
//! be added, but anything else needs a new version.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::{env, io};

use serde::{Deserialize, Serialize};

use crate::server::languages::ADAPTERS;

pub const FORMAT: &str = "slim-bridge-recording";
pub const VERSION: u64 = 1;

/// How a server was started, so that it can be started again.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RecordedCommand {
    pub directory: PathBuf,
    pub arguments: Vec<String>,
    #[serde(default)]
    environment: BTreeMap<String, String>,
}

impl RecordedCommand {
    pub fn of_this_process() -> io::Result<Self> {
        let text = |word: OsString| word.to_string_lossy().into_owned();
        let variable = |name: &str| Some((name.to_owned(), text(env::var_os(name)?)));
        Ok(RecordedCommand {
            directory: text(env::current_dir()?.into()).into(),
            arguments: env::args_os().skip(1).map(text).collect(),
            environment: recorded_variables().filter_map(variable).collect(),
        })
    }

    pub fn variables(&self) -> Vec<(OsString, OsString)> {
        let variable = |name: &str| Some((name.into(), self.environment.get(name)?.into()));
        recorded_variables().filter_map(variable).collect()
    }
}

/// No others are kept, as they may hold secrets.
fn recorded_variables() -> impl Iterator<Item = &'static str> {
    ADAPTERS.iter().flat_map(|adapter| adapter.path_variables).copied()
}
