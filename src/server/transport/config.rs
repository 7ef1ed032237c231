use std::path::PathBuf;
use std::time::Duration;

use super::access::Access;
use crate::server::languages::{self, Selection};
use crate::server::session::Settings;
use crate::server::value::DateOrder;
use crate::server::worker::{DEFAULT_MESSAGE_BYTES, Options};

pub const DEFAULT_FRAME_BYTES: usize = DEFAULT_MESSAGE_BYTES;

/// A server, whichever mode's flags described it.
#[derive(Default)]
pub struct Config {
    pub languages: Selection,
    /// A name or an address; none for loopback.
    pub host: Option<String>,
    pub port: u16,
    pub access: Access,
    pub keeps_listening: bool,
    pub max_sessions: usize,
    pub max_frame_bytes: usize,
    pub max_run: usize,
    pub date_order: Option<DateOrder>,
    pub time_limit: Option<Duration>,
    pub restart_workers: bool,
    pub verbose: bool,
    pub record: Option<PathBuf>,
}

impl Config {
    pub fn session_settings(&self) -> Result<Settings, languages::Error> {
        self.settings_for(&self.languages)
    }

    /// With each worker ready for its language's debugger.
    pub fn debugging_settings(&self) -> Result<Settings, languages::Error> {
        let mut settings =
            self.settings_for(&Selection { debugs: true, ..self.languages.clone() })?;
        settings.workers.hand_over_terminal();
        Ok(settings)
    }

    fn settings_for(&self, languages: &Selection) -> Result<Settings, languages::Error> {
        let workers = Options {
            time_limit: self.time_limit.filter(|limit| !limit.is_zero()),
            max_message_bytes: self.max_frame_bytes.max(DEFAULT_MESSAGE_BYTES),
            terminal: false,
            restart: self.restart_workers,
        };
        let Config { max_run, verbose, date_order, .. } = *self;
        Ok(Settings { workers, max_run, verbose, date_order, ..languages.settings()? })
    }
}
