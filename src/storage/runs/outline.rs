//! A run without its request and its subject, which is enough for lists; and the signatures of runs.

use squad_ports::{RunId, StoreError};

use super::RunRecords;
use crate::{
    Brief,
    attestation::{self, SignatureCheck},
    decision::Tracked,
    run::{Journal, Run, RunHeader},
    storage::keys,
};

pub(crate) struct Outline {
    pub header: RunHeader,
    pub journal: Journal,
    pub signature: SignatureCheck,
}

impl RunRecords<'_> {
    pub(crate) async fn outline(&self, header: RunHeader) -> Result<Outline, StoreError> {
        let journal = self.journal(&header, None).await?;
        Ok(Outline { signature: self.check_signature(&header, &journal, None), header, journal })
    }

    /// For a reader that goes on without the run. The log names it.
    pub(crate) async fn readable_outline(&self, header: RunHeader) -> Result<Option<Outline>, StoreError> {
        if_readable(self.outline(header).await)
    }

    pub(crate) async fn load_readable(&self, header: RunHeader) -> Result<Option<Run>, StoreError> {
        if_readable(self.load(header, None).await)
    }

    /// Without its subject. `None` if it cannot be read.
    pub(crate) async fn readable_brief(&self, id: RunId) -> Result<Option<Brief>, StoreError> {
        Ok(if_readable(self.records.get(&keys::brief(id)).await)?.flatten().map(|found| found.value))
    }

    /// With what later reviews have closed.
    pub(crate) async fn conditions_today(&self, outline: &Outline) -> Result<Vec<Tracked>, StoreError> {
        Ok(Tracked::all(&outline.header, &outline.journal, &self.later_closures(&outline.header).await?))
    }

    /// For a list. It reads no more of a run that is not signed, and should not be.
    pub(crate) async fn signature_of(&self, header: &RunHeader) -> Result<SignatureCheck, StoreError> {
        let should_be_signed = self.records.storage.signer.is_some() && header.verdict.is_some();
        if !header.is_signed && !should_be_signed {
            return Ok(SignatureCheck::NotExpected);
        }
        let outline = self.readable_outline(header.clone()).await?;
        Ok(outline.map_or(SignatureCheck::Differs(vec!["answers"]), |outline| outline.signature))
    }

    /// For a run that this very commit completes. One that was complete before may have been edited since.
    pub(crate) fn sign(&self, run: &mut Run) {
        if let Some(signer) = &self.records.storage.signer {
            attestation::sign(run, self.tenant, &**signer);
            run.signature = self.check_signature(&run.header, &run.journal, None);
        }
    }

    pub(super) fn check_signature(
        &self,
        header: &RunHeader,
        journal: &Journal,
        brief: Option<&Brief>,
    ) -> SignatureCheck {
        let key = self.records.storage.signer.as_ref().map(|signer| signer.public_key());
        SignatureCheck::of(self.tenant, header, journal, brief, key)
    }
}

fn if_readable<T>(read: Result<T, StoreError>) -> Result<Option<T>, StoreError> {
    match read {
        Err(StoreError::Unreadable(why)) => {
            tracing::warn!("{why}");
            Ok(None)
        }
        read => read.map(Some),
    }
}
