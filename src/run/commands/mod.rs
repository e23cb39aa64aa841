//! Everything that can happen to a run, a file each. A command changes a [`Draft`](super::Draft) and returns
//! its [`Effects`](super::Effects). An error from one means that the draft is to be thrown away.

pub(crate) mod admit;
pub(crate) mod advance;
pub(crate) mod cancel;
mod caps;
pub(crate) mod close;
pub(crate) mod decide;
mod finish;
pub(crate) mod hold;
mod lease;
mod release;
mod reseat;
mod reserve;
pub(crate) mod resume;
pub(crate) mod retry;
pub(crate) mod settle;
pub(crate) mod submit;
#[cfg(test)]
mod testing;
mod triage;
