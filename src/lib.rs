//! The rules of the squad, and the use cases over them.
//!
//! Everything outside [`service`] is pure. The service reaches the world only
//! through the traits of `squad-ports`.

pub mod backlog;
pub mod budget;
mod caller;
mod cast;
pub mod charter;
pub mod conversation;
pub mod council;
mod error;
pub mod prompt;
mod reasoning;
pub mod report;
mod request;
mod role;
pub mod routing;
pub mod run;
pub mod service;
pub mod team;
pub mod text;
mod toolset;
pub mod workflow;

pub use budget::Usd;
pub use caller::{Caller, OPERATE, Person};
pub use cast::{Cast, Casting, Member, Persona, Profile, RoutingRow, Uncast};
pub use error::{Denial, Error};
pub use request::{Brief, Job, Mode, Options, Order, Remark};
pub use role::Role;
pub use service::Squad;
pub use toolset::Toolset;
