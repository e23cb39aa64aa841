//! Reads earlier decisions for a new run.

use std::{collections::HashSet, sync::Arc};

use squad_ports::RunId;

use super::{Condition, Reference, Status, Topic, Tracked};
use crate::{
    Caller, Error,
    review::{Earlier, Since},
    run::{Outcome, RunHeader},
    storage::{Storage, runs::Outline},
};

/// How many of the newest runs are looked through for the last review.
const LOOKED_THROUGH: usize = 1_000;

pub struct Decisions {
    pub(crate) storage: Arc<Storage>,
}

impl Decisions {
    /// What a review of `topic` is to follow up. Its findings are not yet placed in the new subject.
    pub(crate) async fn since(
        &self,
        caller: &Caller,
        reference: Reference,
        topic: Topic,
    ) -> Result<Since, Error> {
        let mut since = match &reference {
            Reference::Last => self.left_open_by(caller, self.last_review(caller, topic).await?).await?,
            Reference::Run(name) => {
                let header =
                    self.storage.header_for(caller, self.storage.find_run(caller, name).await?).await?;
                if header.verdict.is_none() {
                    let why = format!("the run {} has no verdict to follow up; name one that has", header.id);
                    return Err(Error::refused("no_verdict", why));
                }
                self.left_open_by(caller, header).await?
            }
            Reference::Result { run, conditions } => self.of_result(caller, *run, conditions).await?,
        };
        since.findings.sort_by_key(|earlier| std::cmp::Reverse(earlier.condition.severity));
        since.require_within_limits()?;
        Ok(since)
    }

    /// Where the store has the run too, the store's word on a finding stands.
    async fn of_result(
        &self,
        caller: &Caller,
        run: Option<RunId>,
        given: &[Condition],
    ) -> Result<Since, Error> {
        let stored = match run {
            Some(id) => self.storage.runs(caller.tenant()).header(id).await?,
            None => None,
        };
        let mut known = HashSet::new();
        let mut since = Since { run, is_stored: false, findings: Vec::new() };
        if let Some(header) = stored.filter(|header| caller.may_see(&header.requester)) {
            known.extend(header.closures.iter().map(|closure| closure.id.clone()));
            since = self.left_open_by(caller, header).await?;
        }
        known.extend(since.findings.iter().map(|earlier| earlier.condition.id.clone()));
        for condition in given {
            if known.insert(condition.id.clone()) {
                since.findings.push(Earlier::new(condition.clone(), None));
            }
        }
        Ok(since)
    }

    /// What another review has found fixed is looked at again, since this subject may lack that fix.
    async fn left_open_by(&self, caller: &Caller, header: RunHeader) -> Result<Since, Error> {
        let Outline { header, journal, signature } =
            self.storage.runs(caller.tenant()).outline(header).await?;
        if let Some(caution) = signature.caution() {
            return Err(Error::refused(
                "signature_mismatch",
                format!("the run {} cannot be followed up. {}", header.id, caution.trim_end_matches('.')),
            ));
        }
        let tracked = match header.verdict {
            None if header.plan.is_review() => Tracked::raised_in_review(&header, &journal),
            _ => Tracked::all(&header, &journal, &[]),
        };
        let carried = tracked
            .into_iter()
            .filter(|tracked| tracked.status != Status::Fixed)
            .map(|tracked| Earlier::new(tracked.condition, tracked.closure));
        Ok(Since { run: Some(header.id), is_stored: true, findings: carried.collect() })
    }

    /// One of `topic` if there is one.
    async fn last_review(&self, caller: &Caller, topic: Topic) -> Result<RunHeader, Error> {
        let mut newest = None;
        let runs = self.storage.runs(caller.tenant());
        let mut headers = runs.newest_first(Some(Outcome::Completed), None, LOOKED_THROUGH);
        while let Some(header) = headers.next().await? {
            if header.plan.is_review() && caller.is_requester(&header.requester) {
                if header.topic == Some(topic) {
                    return Ok(header);
                }
                newest.get_or_insert(header);
            }
        }
        let why = "there is no earlier review of yours to follow up; leave `since` out for the first";
        newest.ok_or_else(|| Error::refused("no_earlier_review", why))
    }
}
