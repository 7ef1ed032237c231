use std::hash::{BuildHasher, RandomState};
use std::io;
use std::path::{Path, PathBuf};

use serde::{Serialize, Serializer};

use super::file::RecordingFile;
use super::format::{FORMAT, RecordedCommand, VERSION};
use crate::slim::{Item, ListWriter, decode};

/// JSON readers limit nesting more tightly than SLiM does.
const MAX_ARRAY_DEPTH: usize = 32;

#[derive(Clone, Debug, thiserror::Error)]
#[error("cannot record to {path}: {cause}. {remedy}")]
pub struct WriteError {
    path: PathBuf,
    cause: String,
    remedy: &'static str,
}

impl WriteError {
    fn new(path: &Path, cause: io::Error) -> Self {
        let remedy = match cause.kind() {
            io::ErrorKind::FileTooLarge => "Delete the file, or raise `ulimit -f`.",
            _ => "Give --record another file.",
        };
        WriteError { path: path.into(), cause: cause.to_string(), remedy }
    }
}

/// Where a server records its sessions.
pub struct Recorder {
    path: PathBuf,
    command: RecordedCommand,
}

impl Recorder {
    /// Fails now, rather than at the first table, if the file cannot be used.
    pub fn new(path: PathBuf) -> Result<Self, WriteError> {
        let command = RecordingFile::open(&path).and_then(|_| RecordedCommand::of_this_process());
        Ok(Recorder { command: command.map_err(|cause| WriteError::new(&path, cause))?, path })
    }
}

/// The recording of one session. It begins with the first request, and opens the file afresh, so
/// that the file of a daemon can be moved away.
pub struct SessionRecorder<'r> {
    recorder: &'r Recorder,
    session: String,
    /// A failure lasts, because a recording with a gap would not replay.
    file: Option<Result<RecordingFile, WriteError>>,
}

#[derive(Serialize)]
struct Line<'l, B> {
    session: &'l str,
    #[serde(flatten)]
    body: B,
}

#[derive(Serialize)]
struct Header<'h> {
    format: &'static str,
    version: u64,
    release: &'static str,
    started: String,
    #[serde(flatten)]
    command: &'h RecordedCommand,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Frame<'f> {
    Request(List<'f>),
    Reply(List<'f>),
    #[serde(rename = "reply")]
    EncodedReply(&'f str),
}

impl<'r> SessionRecorder<'r> {
    pub fn new(recorder: &'r Recorder) -> Self {
        let session = format!("{:012x}", RandomState::new().hash_one(()) >> 16);
        SessionRecorder { recorder, session, file: None }
    }

    pub fn request(&mut self, instructions: &[Item]) -> Result<(), WriteError> {
        if self.file.is_none() {
            self.write(Header {
                format: FORMAT,
                version: VERSION,
                release: env!("CARGO_PKG_VERSION"),
                started: format!("{:.0}", jiff::Timestamp::now()),
                command: &self.recorder.command,
            })?;
        }
        self.write(Frame::Request(List { items: instructions, depth: 1 }))
    }

    pub fn reply(&mut self, reply: &str) -> Result<(), WriteError> {
        match decode(reply) {
            Ok(items) => self.write(Frame::Reply(List { items: &items, depth: 1 })),
            Err(_too_deep) => self.write(Frame::EncodedReply(reply)),
        }
    }

    fn write(&mut self, body: impl Serialize) -> Result<(), WriteError> {
        let recorder = self.recorder;
        let explain = |cause| WriteError::new(&recorder.path, cause);
        let state =
            self.file.get_or_insert_with(|| RecordingFile::open(&recorder.path).map_err(explain));
        let file = state.as_ref().map_err(WriteError::clone)?;
        let line = serde_json::to_vec(&Line { session: &self.session, body });
        let written = line.map_err(io::Error::from).and_then(|mut line| {
            line.push(b'\n');
            file.append(&line)
        });
        written.map_err(explain).inspect_err(|why| *state = Err(why.clone()))
    }
}

struct List<'f> {
    items: &'f [Item<'f>],
    depth: usize,
}

impl Serialize for List<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        #[serde(untagged)]
        enum Element<'f> {
            Text(&'f str),
            List(List<'f>),
        }

        // On the slim a list is only text of a certain form, so nothing is lost.
        if self.depth > MAX_ARRAY_DEPTH {
            let mut list = ListWriter::default();
            self.items.iter().for_each(|item| list.item(item));
            return serializer.serialize_str(&list.finish());
        }
        serializer.collect_seq(self.items.iter().map(|item| match item {
            Item::Text(text) => Element::Text(text),
            Item::List(items) => Element::List(List { items, depth: self.depth + 1 }),
        }))
    }
}
