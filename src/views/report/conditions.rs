//! Blockers and conditions, and what has become of them.

use serde::Serialize;
use squad_ports::{RunId, Timestamp};

use super::SignatureReport;
use crate::{
    Person, Role,
    attestation::SignatureCheck,
    council::Verdict,
    decision::{Closer, Closure, Condition, Status, Tracked},
    memory::Project,
    review::Severity,
    run::{Run, RunHeader},
};

/// It has the keys of a review's finding, as far as a council's condition has them too.
#[derive(Debug, Serialize)]
pub struct TrackedReport {
    pub id: String,
    pub severity: Severity,
    pub title: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    pub seats: Vec<Role>,
    pub status: Status,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub closure: Option<ClosureReport>,
}

/// One in a list across runs.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ConditionReport {
    pub run_id: RunId,
    #[serde(flatten)]
    pub tracked: TrackedReport,
    pub run_title: String,
    pub requester: Person,
    pub verdict: Option<Verdict>,
    pub created_at: Timestamp,
    /// In a list, for one that reviews have carried on: when the first of them was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_raised_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub project: Option<Project>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub signature: Option<SignatureReport>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ClosureReport {
    pub at: Timestamp,
    #[serde(flatten)]
    pub by: CloserReport,
}

#[derive(Debug, Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
pub enum CloserReport {
    Operator {
        by: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        by_name: Option<String>,
        comment: String,
    },
    Review {
        run_id: RunId,
    },
}

impl ConditionReport {
    pub fn matches(&self, status: Option<Status>, project: Option<&Project>) -> bool {
        status.is_none_or(|status| status == self.tracked.status)
            && (project.is_none() || project == self.project.as_ref())
    }

    pub fn new(run: &RunHeader, signature: &SignatureCheck, tracked: Tracked) -> Self {
        Self {
            run_id: run.id,
            tracked: tracked.into(),
            run_title: run.title.clone(),
            requester: run.requester.clone(),
            verdict: run.verdict,
            created_at: run.created_at,
            first_raised_at: None,
            project: run.options.project.clone(),
            signature: SignatureReport::of(signature),
        }
    }
}

impl TrackedReport {
    /// `None` for a review, whose findings have a fuller form, and for a run with no verdict.
    pub fn of_council(run: &Run) -> Option<Vec<Self>> {
        let has_ballots = run.header.verdict.is_some() && run.pinned().is_none();
        has_ballots.then(|| run.conditions().into_iter().map(Self::from).collect())
    }
}

impl From<Tracked> for TrackedReport {
    fn from(Tracked { condition, place, status, closure }: Tracked) -> Self {
        let Condition { id, severity, title, path, seats, .. } = condition;
        let line = place.filter(|place| place.section.is_none()).map(|place| place.line);
        Self { id, severity, title, path, line, seats, status, closure: closure.as_ref().map(Into::into) }
    }
}

impl From<&Closure> for ClosureReport {
    fn from(closure: &Closure) -> Self {
        let by = match closure.by.clone() {
            Closer::Operator { person, reason } => {
                CloserReport::Operator { by: person.subject, by_name: person.name, comment: reason }
            }
            Closer::Review(run_id) => CloserReport::Review { run_id },
        };
        Self { at: closure.at, by }
    }
}
