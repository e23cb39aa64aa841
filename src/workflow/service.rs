//! Workflows in the store: one record and one lock each.

use std::sync::Arc;

use squad_ports::{Clock, Key, TenantId, Timestamp};

use super::{CollaborationMode, ProjectContext, Workflow};
use crate::{
    Caller, Error,
    storage::{Storage, keys},
    sync::Locks,
};

pub struct Workflows {
    storage: Arc<Storage>,
    locks: Locks<(TenantId, Key)>,
    clock: Arc<dyn Clock>,
}

impl Workflows {
    pub(crate) fn new(storage: Arc<Storage>, clock: Arc<dyn Clock>) -> Self {
        Self { storage, locks: Locks::new(clock.clone()), clock }
    }

    pub async fn start(
        &self,
        caller: &Caller,
        prompt: &str,
        mode: CollaborationMode,
        context: ProjectContext,
    ) -> Result<Workflow, Error> {
        let workflow = Workflow::start(prompt, mode, context, self.clock.now())?;
        self.storage.register(caller.tenant()).await?;
        self.storage.of(caller.tenant()).commit(vec![keys::workflow(&workflow.id).create(&workflow)]).await?;
        Ok(workflow)
    }

    /// Applies `rule` to the workflow and stores what it changed. The rule may run more than once.
    pub async fn update<T: Send>(
        &self,
        caller: &Caller,
        id: &str,
        rule: impl Fn(&mut Workflow) -> Result<T, Error> + Send + Sync,
    ) -> Result<(Workflow, T), Error> {
        let records = self.storage.of(caller.tenant());
        let key = keys::workflow(id);
        let unknown =
            || Error::refused("workflow_not_found", "there is no such workflow; start_workflow gives the id");
        let update = || async {
            let found = records.get(&key).await?.ok_or_else(unknown)?;
            let mut workflow = found.value.clone();
            let answer = rule(&mut workflow)?;
            if workflow != found.value {
                workflow.updated_at = Some(self.clock.now());
                records.commit(vec![found.replace(&workflow)]).await?;
            }
            Ok((workflow, answer))
        };
        self.locks.serialize(&(caller.tenant().clone(), key.raw.clone()), update).await
    }

    /// One whose record does not say when it last changed gets its full life from now.
    pub(crate) async fn remove_idle_since(&self, tenant: &TenantId, cutoff: Timestamp) -> Result<(), Error> {
        let records = self.storage.of(tenant);
        let mut walk = records.walk(&keys::workflows());
        while let Some(found) = walk.next_readable().await? {
            let write = match found.value.updated_at {
                Some(changed) if changed > cutoff => continue,
                Some(_) => found.delete(),
                None => {
                    found.replace(&Workflow { updated_at: Some(self.clock.now()), ..found.value.clone() })
                }
            };
            records.try_write(write).await?;
        }
        Ok(())
    }
}
