//! The predicate of a signed decision. Other programs read it, and every later release must verify it.

use squad_ports::{Decision, RunId, TenantId, Timestamp};

use crate::{
    Person, Usd,
    attestation::facts::{Attested, AttestedAnswer, AttestedSubject, Cost, Dollars, Inputs},
    council::Verdict,
    memory::Project,
    review::Kind,
    run::{Performer, Plan, Reading, StepId},
    storage::{Stored, form::stored_struct},
};

stored_struct!(#[serde(rename_all = "camelCase")] Attested as AttestedForm {
    run_id: RunId,
    tenant: TenantId,
    tool: String,
    title: String,
    project: Option<Project>,
    verdict: Option<Verdict>,
    created_at: Timestamp,
    requester: Person,
    performer: Performer,
    approval: Option<Decision>,
    board: String,
    board_digest: Option<String>,
    models: Vec<String>,
    cost: Cost,
    inputs: Inputs,
    plan: Plan,
    answers: Vec<AttestedAnswer>,
    feedback_digest: String,
});
stored_struct!(#[serde(rename_all = "camelCase")] Cost as CostForm { usd: Dollars, input_tokens: u64, output_tokens: u64 });
stored_struct!(#[serde(rename_all = "camelCase")] Inputs as InputsForm {
    request_digest: String,
    subject: Option<AttestedSubject>,
});
stored_struct!(AttestedSubject as AttestedSubjectForm {
    kind: Kind,
    title: String,
    digest: String,
    base: Option<String>,
    commit: Option<String>,
});
stored_struct!(#[serde(rename_all = "camelCase")] AttestedAnswer as AttestedAnswerForm {
    step: StepId,
    reading: Reading,
    text_digest: String,
    cut: bool,
    gaps: Vec<String>,
    model: Option<String>,
    response_id: Option<String>,
    prompt_digest: Option<String>,
    finished_at: Timestamp,
});

impl Stored for Dollars {
    type Form = f64;

    fn to_form(&self) -> f64 {
        self.0.as_dollars()
    }

    fn from_form(dollars: f64) -> Self {
        Self(Usd::dollars(dollars))
    }
}
