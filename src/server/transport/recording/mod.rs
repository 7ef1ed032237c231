//! Recordings: the requests and replies of sessions, as JSON Lines.

mod entries;
mod file;
mod format;
mod reader;
mod writer;

pub use format::RecordedCommand;
pub use reader::{Exchange, ReadError, RecordedSession, read};
pub use writer::{Recorder, SessionRecorder, WriteError};
