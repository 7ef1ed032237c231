//! A SLiM client that runs a FitNesse wiki, and judges it as FitNesse does.

mod choice;
mod test;

pub mod check;

pub mod report;

pub mod run;

pub mod suite;

pub mod tables;

pub mod markup;

pub mod pages;

mod java;

pub use choice::{Choice, Partition};
pub use test::{OtherClient, Test};
