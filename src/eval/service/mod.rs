//! Runs a case as a review. Its id follows from all that can change the result, so asking again goes on with it.

mod schedule;

pub use schedule::{Ended, due};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use squad_ports::RunId;

use super::{Arm, Case, baseline};
use crate::{
    Brief, Caller, Error, ModelSpec, Remark, Squad,
    review::Kind,
    run::{Outcome, Run},
};

pub struct Evaluation<'a> {
    pub squad: &'a Squad,
    pub caller: &'a Caller,
    /// Each number is a measurement of its own.
    pub trial: u32,
    /// All that decides how a model answers, such as its address and its effort.
    pub identify: &'a (dyn Fn(&ModelSpec) -> Value + Sync),
}

impl Evaluation<'_> {
    /// The review as it is stored, or else as it would start. It calls no model.
    ///
    /// `base_digest` is of the files that the case has for look-ups.
    pub async fn prepare(&self, case: &Case, base_digest: &str, arm: Arm) -> Result<Run, Error> {
        // The usual request names the subject, and a case's name may well name its flaw.
        let request = case.request.as_deref().filter(|request| !request.trim().is_empty());
        let request = request.unwrap_or(match case.subject.kind {
            Kind::Change => "Review this change",
            Kind::Document => "Review this document",
        });
        let cast = match arm {
            Arm::Board => self.squad.casts().default.clone(),
            Arm::Baseline => baseline::cast().into(),
        };
        let brief = Brief::new(request, None)?;
        let mut new = self
            .squad
            .reviews()
            .prepare_given(self.caller, arm.tool(), case.subject.clone(), brief, cast)
            .await?;

        let terms = self.terms(&new, if arm == Arm::Board { base_digest } else { "" });
        let mut cancelled = 0;
        loop {
            new.header.id = id_of(&json!([terms, cancelled]));
            match self.stored(new.id()).await? {
                None => return Ok(new),
                Some(stored) if stored.outcome() == Outcome::Cancelled => cancelled += 1,
                Some(stored) => return Ok(stored),
            }
        }
    }

    pub async fn stored(&self, id: RunId) -> Result<Option<Run>, Error> {
        match self.squad.runs().peek(self.caller, id).await {
            Err(Error::NotFound) => Ok(None),
            stored => stored.map(Some),
        }
    }

    /// Starts it, or takes it up where it stopped, and waits for its end.
    pub async fn finish(&self, prepared: &Run) -> Result<Run, Error> {
        let runs = self.squad.runs();
        let run = match self.stored(prepared.id()).await?.map(|stored| stored.outcome()) {
            None => runs.admit(self.caller, prepared.clone()).await?,
            Some(Outcome::Failed) => runs.retry(self.caller, prepared.id(), Remark::default()).await?,
            Some(_) => runs.status(self.caller, prepared.id()).await?,
        };
        runs.follow(self.caller, run, None, |_| {}).await
    }

    /// Neither the answer nor the name is part of them, so both can be corrected for nothing.
    fn terms(&self, run: &Run, base_digest: &str) -> Value {
        let plan = &run.header.plan;
        let steps = plan.steps.iter().map(|step| {
            let model = self.squad.policy().model(step);
            json!([
                step.casting.role,
                step.part,
                (self.identify)(model),
                model.window(),
                model.review_output_tokens()
            ])
        });
        json!([
            env!("CARGO_PKG_VERSION"),
            self.trial,
            run.header.tool,
            run.brief.request(),
            run.pinned().map(|pinned| json!([pinned.subject.digest, pinned.personas])),
            base_digest,
            plan.board.as_ref().map(|board| &board.origin.digest),
            Value::from_iter(steps),
        ])
    }
}

fn id_of(terms: &Value) -> RunId {
    let mut bytes = [0; 16];
    bytes.copy_from_slice(&Sha256::digest(terms.to_string())[..16]);
    uuid::Builder::from_custom_bytes(bytes).into_uuid().into()
}
