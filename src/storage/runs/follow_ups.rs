//! The links from a run to the reviews that followed it up, by which it learns what became of its conditions.

use std::collections::HashMap;

use squad_ports::{RunId, StoreError, Timestamp};

use super::{DECISION_FORMAT, RunRecords};
use crate::{
    council::Verdict,
    decision::{Closure, Tracked},
    run::RunHeader,
    storage::{RecordKey, keys},
};

/// Of the reviews that came after one run, how many are read to show it.
const MOST_READ: usize = 100;

/// Of the link that a review has, once it has come to its verdict.
pub(in crate::storage) fn link(review: &RunHeader) -> Option<RecordKey<RunId>> {
    let earlier =
        review.plan.since.as_ref().filter(|since| since.is_stored && review.verdict.is_some())?.run?;
    Some(keys::follow_ups(earlier).key(review.id).in_format(DECISION_FORMAT))
}

impl RunRecords<'_> {
    pub(crate) async fn follow_ups(&self, id: RunId) -> Result<Vec<RunId>, StoreError> {
        let links = self.records.walk(&keys::follow_ups(id)).at_most(MOST_READ).keys().await?;
        Ok(links.iter().filter_map(keys::indexed_run).collect())
    }

    /// The reviews at the ends of the chains that start from `id`.
    pub(crate) async fn latest_follow_ups(&self, id: RunId) -> Result<Vec<RunId>, StoreError> {
        let (mut waiting, mut latest) = (self.follow_ups(id).await?, Vec::new());
        for _ in 0..MOST_READ {
            let Some(id) = waiting.pop() else { break };
            let next = self.follow_ups(id).await?;
            latest.extend(next.is_empty().then_some(id));
            waiting.extend(next);
        }
        Ok(latest)
    }

    /// For each condition that `review` carries on, when the first of the stored runs that had it was asked for.
    pub(crate) async fn first_raised(
        &self,
        review: &RunHeader,
    ) -> Result<HashMap<String, Timestamp>, StoreError> {
        let mut first = HashMap::new();
        let mut since = review.plan.since.clone();
        for _ in 0..MOST_READ {
            let Some(followed) = since.filter(|since| since.is_stored) else { break };
            let Some(Ok(earlier)) = self.headers(followed.run).await?.pop() else { break };
            first.extend(followed.findings.iter().map(|it| (it.condition.id.clone(), earlier.created_at)));
            since = earlier.plan.since;
        }
        Ok(first)
    }

    /// The earliest first. A later review that cannot be read, or differs from its signature, closes nothing.
    pub(crate) async fn later_closures(&self, header: &RunHeader) -> Result<Vec<Closure>, StoreError> {
        if !header.outcome().is_over() || header.verdict.is_none_or(|verdict| verdict == Verdict::Go) {
            return Ok(Vec::new());
        }
        let mut closures = Vec::new();
        let mut waiting = self.follow_ups(header.id).await?;
        for _ in 0..MOST_READ {
            let Some(id) = waiting.pop() else { break };
            let Some(Ok(later)) = self.headers([id]).await?.pop() else { continue };
            let Some(later) = self.readable_outline(later).await?.filter(|later| !later.signature.differs())
            else {
                continue;
            };
            closures.extend(
                Tracked::all(&later.header, &later.journal, &[])
                    .into_iter()
                    .filter_map(|tracked| tracked.closure),
            );
            waiting.extend(self.follow_ups(id).await?);
        }
        closures.sort_by_key(|closure| closure.at);
        Ok(closures)
    }
}
