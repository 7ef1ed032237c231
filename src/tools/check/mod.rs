//! `slim-bridge check`: where the runner's frames meet the server's lookup.

mod servers;
mod unused;

pub use servers::OwnServers;
