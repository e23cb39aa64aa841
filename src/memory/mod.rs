//! Memory: a person's earlier runs, found again by project and by their words; and the notes that a tenant's agents share.

mod card;
pub mod note;
mod project;
mod recall;
mod search;
mod service;
mod terms;

pub(crate) use card::{Card, Filed};
pub use project::{MemoryPolicy, Project};
pub(crate) use recall::Inquiry;
pub use recall::Recalled;
pub use search::{RunQuery, SearchCursor};
pub use service::{FoundRun, Memory, Notes, READ_SCOPE, WriteOutcome};
pub(crate) use terms::Terms;
