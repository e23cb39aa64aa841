//! What is signed. It is all that the verdict follows from, and digests of the texts that were read and written.
//! Later closures are not signed, nor are a run's options other than its project.
//! Other tools may read the predicate's keys, but the inner form of `plan` and `answers` is private.

use serde_json::json;
use sha2::{Digest, Sha256};
use squad_ports::{Decision, RunId, TenantId, Timestamp};

use crate::{
    Brief, Person, Usd,
    budget::Usage,
    council::Verdict,
    memory::Project,
    review::{self, Finding, Kind, SeatAnswer, Severity},
    run::{Answer, Entry, Journal, Performer, Plan, Progress, Reading, RunHeader, StepId},
};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Attested {
    pub run_id: RunId,
    pub tenant: TenantId,
    pub tool: String,
    pub title: String,
    pub project: Option<Project>,
    pub verdict: Option<Verdict>,
    pub created_at: Timestamp,
    pub requester: Person,
    pub performer: Performer,
    /// `None` for a run that its requester approved by starting it.
    pub approval: Option<Decision>,
    pub board: String,
    pub board_digest: Option<String>,
    /// As their providers named them.
    pub models: Vec<String>,
    pub cost: Cost,
    pub inputs: Inputs,
    pub plan: Plan,
    pub answers: Vec<AttestedAnswer>,
    /// Of what people said at the run's pauses.
    pub feedback_digest: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Cost {
    pub usd: Dollars,
    pub input_tokens: u64,
    pub output_tokens: u64,
}

/// It is written as a number of dollars, for the policies that other tools apply.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Dollars(pub Usd);

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Inputs {
    /// Of the request, the context and what was recalled.
    pub request_digest: String,
    pub subject: Option<AttestedSubject>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct AttestedSubject {
    pub kind: Kind,
    pub title: String,
    pub digest: String,
    pub base: Option<String>,
    /// Present only if the subject is exactly the change up to this commit, with no uncommitted work.
    pub commit: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct AttestedAnswer {
    pub step: StepId,
    pub reading: Reading,
    pub text_digest: String,
    pub cut: bool,
    pub gaps: Vec<String>,
    pub model: Option<String>,
    pub response_id: Option<String>,
    pub prompt_digest: Option<String>,
    pub finished_at: Timestamp,
}

impl Attested {
    pub(super) fn of(tenant: &TenantId, header: &RunHeader, journal: &Journal, inputs: Inputs) -> Self {
        let answers = Vec::from_iter(journal.all_answers().map(AttestedAnswer::of));
        let models =
            std::collections::BTreeSet::from_iter(answers.iter().filter_map(|answer| answer.model.clone()));
        let Usage { tokens, cost } = header.usage;
        Self {
            run_id: header.id,
            tenant: tenant.clone(),
            tool: header.tool.clone(),
            title: header.title.clone(),
            project: header.options.project.clone(),
            verdict: header.verdict,
            created_at: header.created_at,
            requester: header.requester.clone(),
            performer: header.performer,
            approval: header.gate.as_ref().and_then(|gate| gate.decision.clone()),
            board: header.plan.board_label().into(),
            board_digest: header.plan.board_digest().map(str::to_owned),
            models: models.into_iter().collect(),
            cost: Cost { usd: Dollars(cost), input_tokens: tokens.input, output_tokens: tokens.output },
            inputs,
            plan: header.plan.clone(),
            answers,
            feedback_digest: digest(&json!(Vec::from_iter(journal.feedback_up_to(usize::MAX))).to_string()),
        }
    }

    /// In a reader's words, the parts in which `other` is not the same.
    pub(super) fn differences(&self, other: &Self) -> Vec<&'static str> {
        let named = [
            ("verdict", self.verdict == other.verdict),
            ("requester", self.requester == other.requester),
            ("approval", self.approval == other.approval),
            ("cost", self.cost == other.cost),
            (
                "request",
                (&self.title, &self.inputs.request_digest) == (&other.title, &other.inputs.request_digest),
            ),
            ("subject", self.inputs.subject == other.inputs.subject),
            ("plan or board", self.plan == other.plan),
            ("feedback", self.feedback_digest == other.feedback_digest),
            ("answers", self.answers == other.answers),
        ];
        let parts = Vec::from_iter(named.into_iter().filter(|(_, is_same)| !is_same).map(|(name, _)| name));
        if parts.is_empty() && self != other { vec!["header"] } else { parts }
    }

    /// By the rules that gave it in the first place, from the plan and the readings alone.
    pub(super) fn recomputed_verdict(&self) -> Option<Verdict> {
        Progress::of(&self.plan, &self.journal()?).verdict()
    }

    /// The blockers and conditions that did not count, since they were waived or found fixed.
    pub fn uncounted_findings(&self) -> Vec<Finding> {
        let findings = self
            .journal()
            .map(|journal| review::Decision::of(&self.plan, &journal).findings)
            .unwrap_or_default();
        findings
            .into_iter()
            .filter(|finding| !finding.is_open() && finding.severity() > Severity::Note)
            .collect()
    }

    /// With no texts. `None` if an answer is to no step of the plan.
    fn journal(&self) -> Option<Journal> {
        let mut journal = Journal::default();
        for AttestedAnswer { step, reading, finished_at, .. } in self.answers.iter().cloned() {
            self.plan.steps.get(step)?;
            journal.push(Entry::Answer(Answer {
                step,
                text: String::new(),
                cut: false,
                gaps: Vec::new(),
                reading,
                usage: Usage::default(),
                call: None,
                started_at: finished_at,
                finished_at,
            }));
        }
        Some(journal)
    }

    pub fn decided_at(&self) -> Timestamp {
        self.answers.last().map_or(self.created_at, |answer| answer.finished_at)
    }
}

impl Inputs {
    /// The subject's digest is made anew, so that an edit to its stored text shows.
    pub(super) fn of(brief: &Brief) -> Self {
        let texts =
            json!([brief.request(), brief.context(), brief.recalled().map(|recalled| &*recalled.text)]);
        let subject = brief.pinned.as_ref().map(|pinned| {
            let subject = &pinned.subject;
            let committed = subject.revisions.as_ref().filter(|revisions| !revisions.uncommitted);
            AttestedSubject {
                kind: subject.kind,
                title: subject.title(),
                digest: if subject.has_its_digest() { subject.digest.clone() } else { String::new() },
                base: subject.base().map(|base| base.id.clone()),
                commit: committed.and_then(|revisions| revisions.head.clone()),
            }
        });
        Self { request_digest: digest(&texts.to_string()), subject }
    }
}

impl AttestedAnswer {
    fn of(answer: &Answer) -> Self {
        // What was looked up is the repository's own text, and no verdict follows from it.
        let reading = match &answer.reading {
            Reading::Findings(seat) => Reading::Findings(SeatAnswer { served: Vec::new(), ..seat.clone() }),
            other => other.clone(),
        };
        let call = answer.call.as_deref();
        Self {
            step: answer.step,
            reading,
            text_digest: digest(&answer.text),
            cut: answer.cut,
            gaps: answer.gaps.clone(),
            model: call.map(|call| call.model.clone()),
            response_id: call.and_then(|call| call.response_id.clone()),
            prompt_digest: call.map(|call| call.prompt_digest.clone()),
            finished_at: answer.finished_at,
        }
    }
}

fn digest(text: &str) -> String {
    format!("sha256:{}", hex::encode(Sha256::digest(text)))
}
