//! Memory against the store. Each use reads only the caller's own part of the index.

mod asking;
mod finding;
mod notes;
mod recalling;

use std::sync::Arc;

pub use finding::FoundRun;
pub use notes::{Notes, WriteOutcome};

use crate::{Casts, Policy, storage::Storage, sync::Cores};

/// What a remote caller needs to read notes, and so for their runs to be shown any.
pub const READ_SCOPE: &str = "Squad.Memory";

pub struct Memory {
    pub(crate) storage: Arc<Storage>,
    pub(crate) casts: Arc<Casts>,
    pub(crate) policy: Arc<Policy>,
    pub(crate) cores: Arc<Cores>,
}
