//! Recordings: the requests and replies of sessions, as JSON Lines.
//!
//! `docs/debugging.md` specifies the format. Every later release must read version 1: a field may
//! be added, but anything else needs a new version.

mod file;
mod reader;
mod writer;

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

pub use reader::{Exchange, RecordedSession, read};
pub use writer::Recorder;
pub(super) use writer::Take;

const FORMAT: &str = "slim-bridge-recording";
const VERSION: u64 = 1;

/// How a server was started, so that it can be started again.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Origin {
    pub directory: PathBuf,
    pub arguments: Vec<String>,
    #[serde(default)]
    pub environment: BTreeMap<String, String>,
}
