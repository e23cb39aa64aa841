//! What is in the store: the keys, the form of each record, and what is done to records as such.
//!
//! Nothing outside this folder knows a key's layout or a record's JSON.

pub mod backup;
mod form;
mod forms;
mod health;
pub(crate) mod index;
pub(crate) mod keys;
mod records;
mod rewriting;
pub(crate) mod runs;
mod staging;
mod tenants;
mod walk;

use std::sync::Arc;

pub(crate) use form::Stored;
pub use health::Unreadable;
use health::WriteProbe;
pub(crate) use records::{Entry, RecordKey, RecordRange, Records, Versioned, skip_unreadable};
pub use rewriting::Writing;
pub(crate) use rewriting::{Rewrite, with_replaced};
use squad_ports::{Clock, Partition, RunStateStore, TenantId, signing::Signer};
pub(crate) use staging::Staging;
use tenants::KnownTenants;

/// One process's way into the store.
pub struct Storage {
    store: Arc<dyn RunStateStore>,
    clock: Arc<dyn Clock>,
    signer: Option<Arc<dyn Signer>>,
    known_tenants: KnownTenants,
    write_probe: WriteProbe,
}

impl Storage {
    pub fn new(store: Arc<dyn RunStateStore>, clock: Arc<dyn Clock>) -> Self {
        Self {
            store,
            clock,
            signer: None,
            known_tenants: KnownTenants::default(),
            write_probe: WriteProbe::default(),
        }
    }

    /// It signs the decisions that are stored through this, and its key checks those that are read.
    pub(crate) fn with_signer(self, signer: Option<Arc<dyn Signer>>) -> Self {
        Self { signer, ..self }
    }

    pub(crate) fn of(&self, tenant: &TenantId) -> Records<'_> {
        self.partition(tenant.into())
    }

    /// The list of tenants and the hints of due work.
    pub(crate) fn system(&self) -> Records<'_> {
        self.partition(Partition::System)
    }

    pub(crate) fn partition(&self, partition: Partition) -> Records<'_> {
        Records { storage: self, partition }
    }
}
