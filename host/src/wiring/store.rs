use std::sync::Arc;

use anyhow::Result;
use squad_cipher::{Keyring, SealedStore};
use squad_config::Backend;
use squad_file::FileStore;
use squad_ports::RunStateStore;

use super::Wiring;

impl Wiring {
    pub fn store(&self) -> Result<Arc<dyn RunStateStore>> {
        Ok(Arc::new(SealedStore { inner: self.raw_store()?, keys: self.keyring() }))
    }

    /// For the person who misses something that another process stored.
    pub fn store_hint(&self) -> String {
        match &self.settings.store.backend {
            Backend::File { dir } => format!(
                "The store in use is {}. To share one between folders or git worktrees, set SQUAD_MCP_RUN_STATE_DIR to \
                 the same absolute path for each.",
                std::path::absolute(dir).as_ref().unwrap_or(dir).display()
            ),
            Backend::Table { table, .. } => format!("The store in use is the Azure table {table}."),
            Backend::Postgres(database) => format!("The store in use is {}.", database.name),
        }
    }

    pub fn keyring(&self) -> Keyring {
        Keyring::new(self.settings.store.key.as_ref(), &self.settings.store.old_keys)
    }

    /// The backend itself, whose values may be sealed.
    pub fn raw_store(&self) -> Result<Arc<dyn RunStateStore>> {
        match (&self.replacements.store, &self.settings.store.backend) {
            (Some(store), _) => Ok(store.clone()),
            (None, Backend::File { dir }) => Ok(Arc::new(FileStore::new(dir))),
            (None, Backend::Table { endpoint, table }) => self.table_store(endpoint, table),
            (None, Backend::Postgres(database)) => self.postgres_store(database),
        }
    }

    #[cfg(feature = "postgres")]
    fn postgres_store(&self, database: &squad_config::Database) -> Result<Arc<dyn RunStateStore>> {
        use anyhow::{Context, anyhow};

        let mut authorities = Vec::new();
        for (setting, file) in
            [("SQUAD_MCP_CA_FILE", &self.settings.ca_file), ("sslrootcert", &database.authorities)]
        {
            let Some(file) = file else { continue };
            authorities
                .extend(std::fs::read(file).with_context(|| format!("{setting} ({})", file.display()))?);
            authorities.push(b'\n');
        }
        let squad_config::Database { url, name, pool_size, .. } = database.clone();
        let store =
            squad_postgres::PostgresStore::new(squad_postgres::Options { url, name, pool_size, authorities });
        Ok(Arc::new(store.map_err(|why| anyhow!("SQUAD_MCP_DATABASE_URL cannot be used: {why}"))?))
    }
}
