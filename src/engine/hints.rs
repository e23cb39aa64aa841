//! Which runs may need a driver or have notices to deliver, in the system partition.
//!
//! A hint is written before the change that needs it and removed after. It holds ids
//! only and proves nothing: whoever follows one checks the run itself.

use std::sync::Arc;

use squad_ports::{Clock, RunId, TenantId};
use uuid::Uuid;

use super::cleaner::Cleaner;
use crate::{
    Error, retry,
    run::{Hint, Run},
    storage::{Storage, keys},
};

pub(super) struct Hints {
    pub storage: Arc<Storage>,
    pub cleaner: Arc<Cleaner>,
    pub clock: Arc<dyn Clock>,
}

impl Hints {
    /// Makes a `change` that may start or hold the run, with a hint in place first.
    pub(super) async fn around<F: Future<Output = Result<Run, Error>>>(
        &self,
        tenant: &TenantId,
        run: RunId,
        change: impl FnOnce(Uuid) -> F,
    ) -> Result<Run, Error> {
        let hint = Hint { id: Uuid::new_v4(), tenant: tenant.clone(), run, at: self.clock.now() };
        let write =
            || async { Ok(self.storage.system().try_write(keys::hint(hint.id).create(&hint)).await?) };
        retry::through_outage(&*self.clock, retry::STORE_HICCUP, write).await?;
        let changed = change(hint.id).await;
        let may_be_needed = match &changed {
            Ok(run) => hint.is_used_by(&run.header) || run.header.held_until().is_some(),
            Err(error) => matches!(error, Error::Store(_)),
        };
        if !may_be_needed {
            self.cleaner.remove_hint(hint.id);
        }
        changed
    }
}
