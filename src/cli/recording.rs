//! What `--record` keeps of a server's surroundings.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;

use super::Error;
use crate::transport::recording::{Origin, Recorder};

/// These say where code is found. No others are kept, as they may hold secrets.
pub const RECORDED_VARIABLES: [&str; 3] = ["VIRTUAL_ENV", "PYTHONPATH", "PERL5LIB"];

pub fn recorder(file: PathBuf) -> Result<Recorder, Error> {
    let text = |word: OsString| word.to_string_lossy().into_owned();
    let variable = |name: &&str| Some((name.to_string(), text(env::var_os(name)?)));
    let origin = Origin {
        directory: text(env::current_dir()?.into()).into(),
        arguments: env::args_os().skip(1).map(text).collect(),
        environment: RECORDED_VARIABLES.iter().filter_map(variable).collect(),
    };
    Ok(Recorder::new(file, origin)?)
}
