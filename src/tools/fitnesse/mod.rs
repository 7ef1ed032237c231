//! The commands that start real FitNesse, and so need Java: `wiki` and `test --with-fitnesse`.

mod java;
mod mirror;
mod tally;
mod test;
mod wiki;

pub use test::execute;
pub use wiki::serve;
