//! Starting a program, watching it, capturing its output, and ending it with all that it started.
//!
//! Nothing here knows what the program is for.

mod blocking;
mod capture;
mod command_line;
mod group;
mod log;
pub mod platform;
pub mod poll;
pub mod signals;
mod spin;
mod supervised;
pub mod temporary;
mod tree;

pub use blocking::Blocking;
pub use command_line::CommandLine;
pub use group::pipe;
pub use log::{Log, PlainOutput, Stream};
pub use spin::{MAX_SPIN, Spinner};
pub use supervised::{Process, Streams, describe_exit};
pub use tree::Before;
