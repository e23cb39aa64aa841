//! Reads earlier decisions for a new run.

use std::{collections::HashSet, sync::Arc};

use squad_ports::RunId;

use super::{Condition, Reference, Status, Tracked, topic::is_same_work};
use crate::{
    Caller, Error,
    eval::Arm,
    review::{Earlier, Since, Subject},
    run::{Outcome, Run, RunHeader},
    storage::Storage,
};

/// How many of the newest runs are looked through for the last review.
const LOOKED_THROUGH: usize = 1_000;

pub struct Decisions {
    pub(crate) storage: Arc<Storage>,
}

impl Decisions {
    /// What a review of `subject` is to follow up. Its findings are not yet placed in the new subject.
    pub(crate) async fn since(
        &self,
        caller: &Caller,
        reference: Reference,
        subject: &Subject,
    ) -> Result<Since, Error> {
        let mut since = match &reference {
            Reference::Last => left_open_by(&self.last_review(caller, subject).await?)?,
            Reference::Run(name) => {
                let header =
                    self.storage.header_to_steer(caller, self.storage.find_run(caller, name).await?).await?;
                if !can_be_followed(&header) {
                    let why = format!("the run {} has no verdict to follow up; name one that has", header.id);
                    return Err(Error::refused("no_verdict", why));
                }
                left_open_by(&self.storage.runs(caller.tenant()).load(header, None).await?)?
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
        if let Some(header) = stored.filter(|header| caller.may_steer(&header.requester)) {
            known.extend(header.closures.iter().map(|closure| closure.id.clone()));
            since = left_open_by(&self.storage.runs(caller.tenant()).load(header, None).await?)?;
        }
        known.extend(since.findings.iter().map(|earlier| earlier.condition.id.clone()));
        for condition in given {
            if known.insert(condition.id.clone()) {
                since.findings.push(Earlier::new(condition.clone(), None));
            }
        }
        Ok(since)
    }

    /// Another branch's findings would be laid at this one's door, or pass for fixed in it.
    async fn last_review(&self, caller: &Caller, subject: &Subject) -> Result<Run, Error> {
        let runs = self.storage.runs(caller.tenant());
        let mut headers = runs.newest_first(None, None, LOOKED_THROUGH);
        while let Some(header) = headers.next().await? {
            let is_review = header.plan.is_review() && Arm::of(&header).is_none();
            if is_review && caller.is_requester(&header.requester) && can_be_followed(&header) {
                let run = runs.load(header, None).await?;
                if run.pinned().is_some_and(|earlier| is_same_work(&earlier.subject, subject)) {
                    return Ok(run);
                }
            }
        }
        let why = "there is no earlier review of yours of this branch or these files; leave `since` out for the first, or name a run";
        Err(Error::refused("no_earlier_review", why))
    }
}

/// A follow-up that broke off still holds all that it was to look at, and what its seats raised meanwhile.
fn can_be_followed(run: &RunHeader) -> bool {
    run.verdict.is_some() || (run.plan.since.is_some() && run.outcome() == Outcome::Failed)
}

/// What another review has found fixed is looked at again, since the new subject may lack that fix.
fn left_open_by(run: &Run) -> Result<Since, Error> {
    let Run { header, journal, .. } = run;
    if let Some(caution) = run.signature.caution() {
        let why = format!("the run {} cannot be followed up. {}", header.id, caution.trim_end_matches('.'));
        return Err(Error::refused("signature_mismatch", why));
    }
    let tracked = match header.verdict {
        None if header.plan.is_review() => Tracked::raised_in_review(header, journal),
        _ => Tracked::all(header, journal, &[]),
    };
    let state = run.pinned().map(|pinned| pinned.subject.state());
    let findings = tracked.into_iter().filter(|tracked| tracked.status != Status::Fixed).map(|tracked| {
        let raised_on = tracked.condition.raised_on.clone().or(state.clone());
        Earlier::new(Condition { raised_on, ..tracked.condition }, tracked.closure)
    });
    // A review with no verdict is no link in the chain, so the next stands in its place.
    let replaced = header.plan.since.as_ref().filter(|_| header.verdict.is_none());
    let (run, is_stored) = replaced.map_or((Some(header.id), true), |since| (since.run, since.is_stored));
    Ok(Since { run, is_stored, findings: findings.collect() })
}
