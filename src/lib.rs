//! A SLiM server that forwards each call to a worker process, and tools around it.
//!
//! Each module imports only from those below it. `docs/architecture.md` has the map.

pub mod cli;

mod tools;

pub mod runner;
pub mod server;

mod process;
pub mod slim;
