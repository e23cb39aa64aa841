//! Workflows in the store: one record and one lock each.

use std::{path::Path, sync::Arc};

use squad_ports::{
    Clock, Key, TenantId, Timestamp,
    workspace::{Snapshot, Workspace},
};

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
    /// A process that has remote callers has none.
    workspace: Option<Arc<dyn Workspace>>,
}

impl Workflows {
    pub(crate) fn new(
        storage: Arc<Storage>,
        clock: Arc<dyn Clock>,
        workspace: Option<Arc<dyn Workspace>>,
    ) -> Self {
        Self { storage, locks: Locks::new(clock.clone()), clock, workspace }
    }

    pub async fn start(
        &self,
        caller: &Caller,
        prompt: &str,
        mode: CollaborationMode,
        context: ProjectContext,
        folder: Option<&Path>,
    ) -> Result<Workflow, Error> {
        let mut workflow = Workflow::start(prompt, mode, context, self.clock.now())?;
        workflow.baseline = match (&self.workspace, folder) {
            (Some(workspace), Some(named)) => Some(
                workspace
                    .snapshot(named, None)
                    .await
                    .map_err(|why| Error::Invalid(format!("`folder`: {why}")))?,
            ),
            (Some(workspace), None) => workspace.snapshot(Path::new("."), None).await.ok(),
            (None, Some(_)) => {
                return Err(Error::Invalid("this server reads no files, so it takes no `folder`".into()));
            }
            (None, None) => None,
        };
        workflow.authors.push(caller.person().subject.clone());
        self.storage.register(caller.tenant()).await?;
        self.storage.of(caller.tenant()).commit(vec![keys::workflow(&workflow.id).create(&workflow)]).await?;
        Ok(workflow)
    }

    /// The workflow's repository as it is now, or why it cannot be read. `None` if there is none to compare with.
    pub async fn files(&self, caller: &Caller, id: &str) -> Result<Option<Result<Snapshot, String>>, Error> {
        let Some(workspace) = &self.workspace else { return Ok(None) };
        let found = self.storage.of(caller.tenant()).get(&keys::workflow(id)).await?;
        let Some(start) = found.and_then(|found| found.value.baseline) else { return Ok(None) };
        Ok(Some(
            workspace
                .snapshot(Path::new(&start.root), Some(&start.base))
                .await
                .map_err(|why| why.to_string()),
        ))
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
                let author = &caller.person().subject;
                workflow.authors.extend((!workflow.authors.contains(author)).then(|| author.clone()));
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
