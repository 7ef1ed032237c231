//! A table to its frame, and to the steps that will judge the reply.

mod columns;
mod decision;
mod library;
mod planner;
mod scenario;
mod script;
mod steps;
mod tables;

pub use planner::Scope;
pub use scenario::Scenario;
pub use steps::{Expect, Place, Plan, Sheet, Step};
pub use tables::plan_table;
