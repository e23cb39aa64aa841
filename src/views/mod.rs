//! What people and programs are shown of a run. No rule and no prompt depends on these.

pub mod artifact;
pub mod charter;
pub mod eval;
pub mod export;
pub mod history;
pub mod record;
pub mod report;
pub mod review;
mod tickets;
