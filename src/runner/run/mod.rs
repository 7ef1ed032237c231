//! Starts servers and runs pages on them. Jobs never print: they send events to whoever reports.

mod client;
mod documents;
mod event;
mod history;
mod job;
mod launch;
mod link;
mod output;
mod plan;
mod queue;
mod settings;
mod watch;

pub use event::{Event, PageRun, Status};
pub use history::History;
pub use job::execute;
pub use launch::{JAR_VARIABLE, Launch, search_path};
pub use output::Output;
pub use plan::Plan;
pub use settings::{Evaluate, Settings};
pub use watch::Watch;
