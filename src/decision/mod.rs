//! A verdict is a decision. Its blockers and conditions are followed until they are fixed or waived.

mod closure;
mod condition;
mod reference;
mod service;
mod topic;

pub use closure::{Closer, Closure, Resolution, Status};
pub use condition::{Condition, Tracked};
pub use reference::Reference;
pub use service::Decisions;
pub use topic::Topic;
