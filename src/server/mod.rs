//! The SLiM server. Each module imports only from those below it.

pub mod transport;

pub mod languages;

pub mod rehearsal;

pub mod session;

pub mod worker;

pub mod value;
