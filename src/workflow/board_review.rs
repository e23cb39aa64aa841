//! A run of the review board, as a workflow's final review takes it.

use serde::Serialize;
use squad_ports::RunId;

use crate::{
    council::Verdict,
    decision::Tracked,
    run::{Outcome, Run},
};

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct BoardReview {
    run_id: RunId,
    outcome: Outcome,
    verdict: Option<Verdict>,
    /// Its blockers and conditions that nobody has closed.
    open: Vec<String>,
}

impl BoardReview {
    pub fn of(run: &Run) -> Self {
        let conditions = run.conditions().into_iter().filter(Tracked::is_open);
        let open =
            run.signature.caution().into_iter().chain(conditions.map(|tracked| tracked.line())).collect();
        Self { run_id: run.id(), outcome: run.outcome(), verdict: run.header.verdict, open }
    }

    /// What gave no verdict is no Go.
    pub(super) fn is_clear(&self) -> bool {
        self.verdict.is_some() && self.open.is_empty()
    }

    pub(super) fn objections(&self) -> Vec<String> {
        match self.verdict {
            None => vec![format!("The run {} is {}, and has no verdict.", self.run_id, self.outcome)],
            Some(_) => self.open.clone(),
        }
    }

    pub(super) fn remedy(&self) -> &'static str {
        match self.verdict {
            None => {
                "That run has no verdict. Finish it, or have the change reviewed with squad_review, then pass its runId as reviewRunId."
            }
            Some(_) => {
                "Mend what `review.open` lists, have the change reviewed again with squad_review and `since`, then pass the new runId as reviewRunId."
            }
        }
    }
}
