//! The commands for people.

pub mod check;
pub mod check_worker;
pub mod fitnesse;
pub mod init;
pub mod inspect;
mod output;
pub mod replay;

pub use output::print;
