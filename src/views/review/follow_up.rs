//! What a review made of the findings of an earlier one: which are fixed, which are still open, and what is new.

use serde::Serialize;
use squad_ports::RunId;

use super::Review;
use crate::{
    decision::Status,
    review::{Carried, Finding, FollowUp, Whereabouts},
    views::record::facts::short_id,
};

/// Findings, by their ids.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SinceReport {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run_id: Option<RunId>,
    pub fixed: Vec<String>,
    pub open: Vec<String>,
    pub waived: Vec<String>,
    pub new: Vec<String>,
}

impl Review<'_> {
    /// `None` unless it follows up an earlier run.
    pub fn since_report(&self) -> Option<SinceReport> {
        let since = self.run.header.plan.since.as_ref()?;
        let ids = |status: Option<Status>| {
            let has_status =
                |finding: &&Finding| finding.carried.as_ref().map(|_| finding.status()) == status;
            self.decision.findings.iter().filter(has_status).map(|finding| finding.id.clone()).collect()
        };
        Some(SinceReport {
            run_id: since.run,
            fixed: ids(Some(Status::Fixed)),
            open: ids(Some(Status::Open)),
            waived: ids(Some(Status::Waived)),
            new: ids(None),
        })
    }
}

impl SinceReport {
    /// Such as `Since 3f2a1bc0:`, and the counts.
    pub(super) fn line(&self) -> (String, String) {
        let earlier = self.run_id.map_or("the last review".into(), |run| format!("run {}", short_id(&run)));
        let waived =
            if self.waived.is_empty() { String::new() } else { format!(", {} waived", self.waived.len()) };
        let counts = format!(
            "{} fixed, {} still open{waived}, {} new.",
            self.fixed.len(),
            self.open.len(),
            self.new.len()
        );
        (format!("Since {earlier}:"), counts)
    }
}

/// Why an earlier finding is fixed or is still open: a label and a text.
pub(super) fn line(finding: &Finding) -> Option<(String, String)> {
    let Carried { earlier, follow_up } = finding.carried.as_ref()?;
    let is_out_of_sight = earlier.whereabouts == Whereabouts::Unknown && !earlier.condition.quote.is_empty();
    let (label, text) = match follow_up {
        FollowUp::Fixed { seat, evidence: Some((path, place)) } => {
            ("Fixed:", format!("{seat} found the fix at {}.", place.shown_in(path)))
        }
        FollowUp::Fixed { seat, evidence: None } => {
            ("Fixed:", format!("{seat} found it so, and the code that it quoted is gone."))
        }
        _ if !finding.is_open() => return None,
        FollowUp::Silence => ("Still open:", "No seat showed that it is fixed.".into()),
        FollowUp::RaisedAgain => ("Still open:", "It was raised again.".into()),
        FollowUp::NotFixed(seat) => ("Still open:", format!("{seat} found that it is not fixed.")),
        FollowUp::Unproven(seat) if earlier.is_unchanged => {
            ("Still open:", format!("{seat} called it fixed, but nothing has changed since it was raised."))
        }
        FollowUp::Unproven(seat) if is_out_of_sight => (
            "Still open:",
            format!(
                "{seat} called it fixed, but showed no evidence, and this subject does not show that its code is gone. Review the whole branch or file, or have an operator close it."
            ),
        ),
        FollowUp::Unproven(seat) => {
            ("Still open:", format!("{seat} called it fixed, but showed no evidence that code could find."))
        }
    };
    Some((label.into(), text))
}
