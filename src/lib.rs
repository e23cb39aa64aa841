//! The rules of the squad, and the services over them.
//!
//! The rules are pure. The services (`engine`, `storage`, and each feature's `service`) reach the world only
//! through the traits of `squad-ports`.

pub mod attestation;
pub mod backlog;
mod base64_text;
pub mod board;
pub mod budget;
mod caller;
mod cast;
mod casts;
pub mod conversation;
pub mod council;
pub mod decision;
pub mod decks;
pub mod engine;
pub mod erasure;
mod error;
pub mod eval;
mod housekeeping;
mod markdown;
pub mod memory;
mod models;
mod policy;
pub mod prompt;
mod reasoning;
mod request;
mod retry;
pub mod review;
mod role;
pub mod rooms;
pub mod routing;
pub mod run;
mod squad;
pub mod storage;
mod subjects;
pub mod sync;
pub mod text;
mod toolset;
pub mod views;
pub mod workflow;
pub mod yaml;

pub use budget::Usd;
pub use caller::{Caller, OPERATE, Person, READ};
pub use cast::{Cast, Casting, Member, Persona, Profile, RoutingRow, Uncast};
pub use casts::Casts;
pub use error::{Denial, Error};
pub use models::{ModelChoice, ModelSet, ModelSpec};
pub use policy::{Lifetimes, Policy, SettingNames};
pub use request::{Brief, CouncilAccess, Job, Mode, Options, Order, Remark};
pub use role::Role;
pub use squad::{Ports, Provider, Squad};
pub use subjects::TenantIssuers;
pub use toolset::Toolset;
