//! What a run found, for people and for tools. All is written at the end, when every secret is known.

mod failure;
mod html;
mod json;
mod junit;
mod progress;
mod results;
mod slips;
mod snippet;
mod terminal;
mod text;

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

pub use failure::{Cause, Failure};
pub use json::{failure as failure_as_json, refusal as refusal_as_json, with_place};
pub use progress::Progress;
pub use results::{COULD_NOT_RUN, Keep, Results};
pub use slips::hint_at_slips;
pub use snippet::{GREEN, RED, YELLOW, draw};
pub use terminal::{Verbosity, name_of, print, print_error};
pub use text::{Secrets, visible};

/// The reports that were asked for.
#[derive(Default)]
pub struct Reports {
    pub verbosity: Verbosity,
    pub json: Option<PathBuf>,
    pub junit: Option<PathBuf>,
    pub html: Option<PathBuf>,
}

impl Reports {
    pub fn files(&self) -> Vec<&Path> {
        [&self.json, &self.junit, &self.html].into_iter().flatten().map(AsRef::as_ref).collect()
    }

    pub fn needs(&self) -> Keep {
        let is_verbose = self.verbosity == Verbosity::Verbose;
        Keep {
            tables: self.html.is_some() || is_verbose && self.json.is_some(),
            all_output: is_verbose || self.html.is_some() || self.junit.is_some(),
        }
    }

    /// Tells whether all could be written.
    pub fn write(&self, results: &Results) -> bool {
        let is_verbose = self.verbosity == Verbosity::Verbose;
        // The files come first, as the terminal may be gone or blocked.
        let written = [
            write_file(&self.json, |out| json::write(results, is_verbose, out)),
            write_file(&self.junit, |out| junit::write(results, out)),
            write_file(&self.html, |out| html::write(results, out)),
        ];
        terminal::write(results, self.verbosity);
        written.iter().filter_map(|it| it.as_ref().err()).map(|it| print_error(it)).count() == 0
    }
}

pub fn write_file(
    path: &Option<PathBuf>,
    write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
) -> Result<(), String> {
    let Some(path) = path else { return Ok(()) };
    let attempt = || {
        path.parent().map(fs::create_dir_all).transpose()?;
        let mut out = BufWriter::new(File::create(path)?);
        write(&mut out)?;
        out.flush()
    };
    attempt().map_err(|cause| format!("cannot write {}: {cause}", path.display()))
}
