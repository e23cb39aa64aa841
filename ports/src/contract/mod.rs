//! What every adapter of a port must do, as tests over the trait. Each suite panics on a breach.

mod approval;
mod model;
mod store;

pub use approval::approval_channel;
pub use model::{Scene, Stage, model_provider};
pub use store::run_state_store;

use crate::{RunId, TenantId};

/// A tenant of its own lets suites share a server.
fn fresh_tenant() -> TenantId {
    format!("t/'{}", RunId::random()).parse().expect("a short tenant id")
}
