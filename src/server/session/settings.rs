use super::lookup::{Conventions, Native};
use super::plan::Reader;
use crate::server::value::{Converter, DateOrder};
use crate::server::worker::{Launch, Options};

pub const DEFAULT_MAX_RUN: usize = 1024;

#[derive(Clone)]
pub struct Settings {
    /// In the order that they are asked for a class.
    pub languages: Vec<Launch>,
    /// What a table is told if there are none.
    pub without_languages: String,
    pub conventions: &'static dyn Conventions,
    pub date_order: Option<DateOrder>,
    pub workers: Options,
    /// The most steps to send to a worker at once.
    pub max_run: usize,
    /// Whether each instruction and its result are logged.
    pub verbose: bool,
}

impl Default for Settings {
    fn default() -> Self {
        let (languages, without_languages, date_order, workers, verbose) = Default::default();
        let max_run = DEFAULT_MAX_RUN;
        Settings {
            languages,
            without_languages,
            conventions: &Native,
            date_order,
            workers,
            max_run,
            verbose,
        }
    }
}

impl Settings {
    pub(crate) fn reader(&self) -> Reader {
        let Settings { conventions, date_order, .. } = *self;
        let converter = Converter { date_order, is_literal: !conventions.is_native() };
        Reader { conventions, converter }
    }
}
