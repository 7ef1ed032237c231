use std::path::{Path, PathBuf};
use std::{fs, io};

use foldhash::HashMap;
use serde::Deserialize;
use serde_json::Value;

use super::entries::entries;
use super::format::{FORMAT, RecordedCommand, VERSION};
use crate::slim::{ListWriter, decode};

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("cannot read {path}: {cause}")]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error("{path}, line {number}: {fault}")]
    Damaged { path: PathBuf, number: usize, fault: String },
}

pub struct RecordedSession {
    pub started: String,
    pub command: RecordedCommand,
    pub exchanges: Vec<Exchange>,
}

/// Two frames, in SLiM's encoding.
pub struct Exchange {
    /// Where the request is in the file.
    pub line: usize,
    pub request: String,
    /// None if the server never gave one, as only a session's last exchange may show.
    pub reply: Option<String>,
}

/// The sessions of a recording, in the order that they began.
pub fn read(path: &Path) -> Result<Vec<RecordedSession>, ReadError> {
    let text =
        fs::read(path).map_err(|cause| ReadError::Unreadable { path: path.into(), cause })?;
    let mut reader = Reader::default();
    for (number, entry) in entries(&text) {
        entry.and_then(|entry| reader.add(&entry, number)).map_err(|fault| ReadError::Damaged {
            path: path.into(),
            number,
            fault,
        })?;
    }
    Ok(reader.sessions)
}

#[derive(Default)]
struct Reader {
    sessions: Vec<RecordedSession>,
    positions: HashMap<String, usize>,
}

impl Reader {
    fn add(&mut self, line: &Value, number: usize) -> Result<(), String> {
        if line.is_array() {
            return Err("a recording is JSON objects one after another, not an array of them. `jq '.[]'` takes them out.".into());
        }
        if line["format"] == FORMAT {
            return self.begin_session(line);
        }
        if self.sessions.is_empty() {
            return Err("this is not the header of a recording that --record made.".into());
        }
        let id = session_id(line)?;
        let position = self.positions.get(id).ok_or(format!("session {id:?} has no header."))?;
        let exchanges = &mut self.sessions[*position].exchanges;
        let awaiting = exchanges.last_mut().filter(|exchange| exchange.reply.is_none());
        match (line.get("request"), line.get("reply"), awaiting) {
            (Some(request), None, None) => {
                let request = frame(request)?;
                decode(&request).map_err(|fault| format!("the request is unusable: {fault}."))?;
                exchanges.push(Exchange { line: number, request, reply: None });
            }
            (None, Some(reply), Some(exchange)) => exchange.reply = Some(frame(reply)?),
            (Some(_), None, Some(exchange)) => {
                return Err(format!("the request on line {} has had no reply.", exchange.line));
            }
            (None, Some(_), None) => return Err("this reply follows no request.".into()),
            _ => return Err("expected either \"request\" or \"reply\".".into()),
        }
        Ok(())
    }

    fn begin_session(&mut self, header: &Value) -> Result<(), String> {
        match header["version"].as_u64() {
            Some(VERSION) => {}
            Some(newer) if newer > VERSION => {
                return Err(format!(
                    "the recording has version {newer}, and this slim-bridge reads up to version {VERSION}. Update slim-bridge."
                ));
            }
            _ => return Err("the header has no valid \"version\".".into()),
        }
        self.positions.insert(session_id(header)?.to_owned(), self.sessions.len());
        self.sessions.push(RecordedSession {
            started: header["started"].as_str().unwrap_or("at an unknown time").to_owned(),
            command: RecordedCommand::deserialize(header)
                .map_err(|fault| format!("the header is damaged: {fault}."))?,
            exchanges: Vec::new(),
        });
        Ok(())
    }
}

fn session_id(line: &Value) -> Result<&str, &'static str> {
    line["session"].as_str().ok_or("the line names no \"session\".")
}

fn frame(value: &Value) -> Result<String, String> {
    let mut list = ListWriter::default();
    match value {
        Value::String(encoded) if encoded.starts_with('[') => Ok(encoded.clone()),
        Value::Array(items) => write_items(&mut list, items).map(|()| list.finish()),
        _ => Err("a request or reply must be an array.".into()),
    }
}

fn write_items(list: &mut ListWriter, items: &[Value]) -> Result<(), String> {
    items.iter().try_for_each(|item| {
        let mut result = Ok(());
        match item {
            Value::String(text) => list.text(text),
            Value::Array(inner) => list.list(|list| result = write_items(list, inner)),
            _ => result = Err("every item must be a string, in quotes, or an array.".into()),
        }
        result
    })
}
