//! Changing what a stored run has recorded, which only an erasure does.

use std::collections::HashSet;

use squad_ports::{BadRecord, RunId, StoreError, Timestamp};

use super::{HeaderRecord, RunRecords, format_of};
use crate::{
    attestation::SignatureCheck,
    run::{Entry, Run, RunHeader},
    storage::{Writing, keys},
};

/// What became of the signature of a run that was changed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum SignatureFate {
    Unaffected,
    Renewed,
    /// The statement held what was erased, and this process cannot vouch for a new one.
    Removed,
}

impl RunRecords<'_> {
    /// Shows `visit` every header, whatever the lists say, and returns those that cannot be read.
    pub(crate) async fn each_header(
        &self,
        mut visit: impl FnMut(RunHeader),
    ) -> Result<Vec<BadRecord>, StoreError> {
        let (mut walk, mut unreadable) = (self.records.walk(&keys::headers_from("")), Vec::new());
        while let Some(entry) = walk.next().await? {
            entry.map_or_else(|bad| unreadable.push(bad), |found| visit(found.value.header));
        }
        Ok(unreadable)
    }

    /// `None` if `change` changes nothing. The run keeps its revision, since nothing has happened to it.
    pub(crate) async fn rewrite(
        &self,
        id: RunId,
        writing: Writing,
        change: impl Fn(&mut Run),
    ) -> Result<Option<SignatureFate>, StoreError> {
        let Some(found) = self.records.get(&keys::header(id)).await? else { return Ok(None) };
        let HeaderRecord { header, audit_keys } = found.value;
        let old = self.load(header, None).await?;
        let mut run = old.clone();
        change(&mut run);
        let has_new_brief = run.brief.recalled != old.brief.recalled;
        if !has_new_brief && run.header == old.header && run.journal.0 == old.journal.0 {
            return Ok(None);
        }
        let fate = self.mend_signature(&mut run);
        if writing == Writing::DryRun {
            return Ok(Some(fate));
        }

        run.header.redactions += 1;
        let format = format_of(&run.header);
        let mut writes = Vec::new();
        if has_new_brief {
            let version = self.records.get(&keys::brief(id)).await?.map(|found| found.version);
            writes.push(keys::brief(id).put(version, &run.brief));
        }
        for (position, entry) in old.journal.0.iter().enumerate() {
            let key = keys::entry(id, position).in_format(format);
            match run.journal.0.get(position) {
                Some(new) if new == entry => {}
                Some(new) => {
                    writes.push(key.put(self.records.get(&key).await?.map(|found| found.version), new))
                }
                None => writes.push(key.clear()),
            }
        }
        let record = HeaderRecord { header: run.header, audit_keys };
        writes.push(keys::header(id).in_format(format).put(Some(found.version), &record));
        self.records.commit_in_parts(writes).await.map(|()| Some(fate))
    }

    /// Only a run whose signature this process found valid is signed again. One that differed still does.
    fn mend_signature(&self, run: &mut Run) -> SignatureFate {
        let is_outdated = self.check_signature(&run.header, &run.journal, Some(&run.brief)).differs();
        if !is_outdated || run.journal.envelope().is_none() {
            return SignatureFate::Unaffected;
        }
        run.journal.0.retain(|entry| !matches!(**entry, Entry::Signature(_)));
        run.header.journal_len = run.journal.0.len();
        run.header.is_signed = run.signature.differs();
        if !matches!(run.signature, SignatureCheck::Valid { .. }) {
            return SignatureFate::Removed;
        }
        self.sign(run);
        SignatureFate::Renewed
    }

    /// Removes those of `runs` that have ended, and what is left of any whose removal was interrupted.
    pub(crate) async fn remove(
        &self,
        runs: &HashSet<RunId>,
        others: &HashSet<RunId>,
    ) -> Result<(), StoreError> {
        let mut listings = self.records.walk(&keys::index(None));
        while let Some(listing) = listings.next_key().await? {
            let Some(id) = keys::indexed_run(&listing).filter(|id| !others.contains(id)) else { continue };
            let cutoff = if runs.contains(&id) { Timestamp::MAX } else { Timestamp::MIN };
            match self.remove_if_ended_by(id, listing, cutoff).await {
                Ok(_) | Err(StoreError::Unreadable(_)) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}
