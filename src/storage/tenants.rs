//! The list of tenants, which backups and housekeeping go by.

use std::{
    collections::HashSet,
    sync::{Mutex, MutexGuard, PoisonError},
};

use squad_ports::{StoreError, TenantId};

use super::{Storage, keys};

/// Those that this process has seen on the list.
#[derive(Default)]
pub(super) struct KnownTenants(Mutex<HashSet<TenantId>>);

impl KnownTenants {
    fn lock(&self) -> MutexGuard<'_, HashSet<TenantId>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Storage {
    /// It is read from the keys, so it works on records that are sealed or damaged.
    pub(crate) async fn tenants(&self) -> Result<Vec<TenantId>, StoreError> {
        let keys = self.system().walk(&keys::tenants()).keys().await?;
        Ok(keys.iter().filter_map(|key| key.name.parse().ok()).collect())
    }

    /// This comes before a tenant's first record.
    pub(crate) async fn register(&self, tenant: &TenantId) -> Result<(), StoreError> {
        if !self.known_tenants.lock().contains(tenant) {
            self.system().try_write(keys::tenant(tenant).create(tenant)).await?;
            self.known_tenants.lock().insert(tenant.clone());
        }
        Ok(())
    }
}
