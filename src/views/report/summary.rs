//! A run in a list.

use serde::Serialize;
use squad_ports::{RunId, Timestamp};

use crate::{
    Person, Usd,
    attestation::SignatureCheck,
    budget::Usage,
    council::Verdict,
    memory::Project,
    run::{Outcome, Performer, Run, RunHeader, Situation, State},
};

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RunSummary {
    pub run_id: RunId,
    pub tool: String,
    pub outcome: Outcome,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub situation: Option<Situation>,
    pub title: String,
    pub requester: Person,
    pub performer: Performer,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub project: Option<Project>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub signature: Option<SignatureReport>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Verdict>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub worst_case_usd: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected_usd: Option<f64>,
    /// The standing approval that released it, unless it has been held since.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub standing_id: Option<String>,
    /// While it is held: the ceilings and windows that may stop it part of the way.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    pub usage: UsageReport,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires_at: Option<Timestamp>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SignatureReport {
    /// `valid`, `unchecked`, `differs` or `none`.
    pub status: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key_id: Option<String>,
    pub message: String,
}

impl SignatureReport {
    pub fn of(check: &SignatureCheck) -> Option<Self> {
        let (status, key_id) = match check {
            SignatureCheck::NotExpected => return None,
            SignatureCheck::Missing => ("none", None),
            SignatureCheck::Valid { key_id } => ("valid", Some(key_id.clone())),
            SignatureCheck::Unchecked { key_id } => ("unchecked", Some(key_id.clone())),
            SignatureCheck::Differs(_) => ("differs", None),
        };
        Some(Self { status, key_id, message: check.caution().or(check.summary())? })
    }

    pub fn differs(&self) -> bool {
        self.status == "differs"
    }
}

impl RunSummary {
    pub fn of(run: &Run) -> Self {
        Self::new(&run.header, &run.signature, Situation::of(&run.header, Some(&run.journal)))
    }

    pub(crate) fn new(run: &RunHeader, signature: &SignatureCheck, situation: Option<Situation>) -> Self {
        Self { signature: SignatureReport::of(signature), situation, ..run.into() }
    }
}

impl From<&RunHeader> for RunSummary {
    fn from(run: &RunHeader) -> Self {
        Self {
            run_id: run.id,
            tool: run.tool.clone(),
            outcome: run.outcome(),
            situation: Situation::of(run, None),
            title: run.title.clone(),
            requester: run.requester.clone(),
            performer: run.performer,
            project: run.options.project.clone(),
            signature: None,
            verdict: run.verdict,
            reason: match &run.state {
                State::Held(hold) => Some(hold.reason.clone()),
                State::Failed(failure) => Some(failure.code.to_string()),
                State::Cancelled { expired: true } => Some("expired".into()),
                _ => None,
            },
            worst_case_usd: run.gate.as_ref().map(|gate| gate.quote.worst_case.as_dollars()),
            expected_usd: run.gate.as_ref().and_then(|gate| gate.quote.expected).map(Usd::as_dollars),
            standing_id: run.standing().map(str::to_owned),
            warnings: run
                .held_until()
                .and(run.gate.as_ref())
                .map(|gate| gate.quote.warnings.clone())
                .unwrap_or_default(),
            usage: run.usage.into(),
            created_at: run.created_at,
            updated_at: run.updated_at,
            expires_at: run.held_until(),
        }
    }
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct UsageReport {
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub estimated_cost_usd: f64,
}

impl From<Usage> for UsageReport {
    fn from(Usage { tokens, cost }: Usage) -> Self {
        Self {
            input_tokens: tokens.input,
            output_tokens: tokens.output,
            estimated_cost_usd: cost.as_dollars(),
        }
    }
}
