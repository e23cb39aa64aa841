//! A run's header, its brief and its audit.

use std::{collections::BTreeMap, sync::Arc};

use serde::{Deserialize, Serialize};
use squad_ports::{Decision, RunId, Tier, Timestamp};
use uuid::Uuid;

use crate::{
    Brief, Casting, Mode, ModelChoice, Options, Person, Role, Usd,
    board::AppliedBoard,
    budget::{Prices, Usage},
    council::Verdict,
    routing::triage::OpenTriage,
    run::{
        Action, Activity, Attempt, AuditEvent, Duty, Failure, FailureCode, Gate, Hold, Lease, Performer,
        Plan, Quote, RunHeader, Setback, State, Step, StepId, When,
    },
    storage::{
        Stored,
        form::{FormOf, stored_enum, stored_struct},
        runs::HeaderRecord,
    },
};

#[derive(Serialize, Deserialize)]
pub(crate) struct HeaderForm {
    id: RunId,
    revision: u64,
    tool: String,
    requester: FormOf<Person>,
    performer: FormOf<Performer>,
    title: String,
    options: FormOf<Options>,
    plan: PlanForm,
    state: FormOf<State>,
    gate: FormOf<Option<Gate>>,
    journal_len: usize,
    cleared_wave: usize,
    usage: FormOf<Usage>,
    verdict: FormOf<Option<Verdict>>,
    backend_id: Option<String>,
    model: Option<String>,
    traceparent: Option<String>,
    audit_keys: Vec<String>,
    created_at: Timestamp,
    updated_at: Timestamp,
}

#[derive(Serialize, Deserialize)]
struct PlanForm {
    steps: Vec<StepForm>,
    reasons: Vec<String>,
    notes: Vec<String>,
    lacks_council: bool,
    cast: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    board: FormOf<Option<AppliedBoard>>,
    /// The steps that follow the research if a triage that has not ended convenes the council.
    #[serde(skip_serializing_if = "Option::is_none")]
    open_triage: Option<Vec<StepForm>>,
}

#[derive(Serialize, Deserialize)]
struct StepForm {
    wave: usize,
    round: u8,
    duty: FormOf<Duty>,
    casting: FormOf<Casting>,
    when: FormOf<Option<When>>,
    model: FormOf<Option<ModelChoice>>,
    turns: Option<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    part: Option<usize>,
}

impl Stored for HeaderRecord {
    type Form = HeaderForm;

    fn to_form(&self) -> HeaderForm {
        let Self { header, audit_keys } = self;
        HeaderForm {
            id: header.id,
            revision: header.revision,
            tool: header.tool.clone(),
            requester: header.requester.to_form(),
            performer: header.performer.to_form(),
            title: header.title.clone(),
            options: header.options.to_form(),
            plan: PlanForm {
                steps: header.plan.steps.iter().map(StepForm::of).collect(),
                reasons: header.plan.reasons.clone(),
                notes: header.plan.notes.clone(),
                lacks_council: header.plan.lacks_council,
                cast: header.plan.cast.clone(),
                board: header.plan.board.to_form(),
                open_triage: header
                    .plan
                    .open_triage
                    .as_ref()
                    .map(|open| open.with_council.iter().map(StepForm::of).collect()),
            },
            state: header.state.to_form(),
            gate: header.gate.to_form(),
            journal_len: header.journal_len,
            cleared_wave: header.cleared_wave,
            usage: header.usage.to_form(),
            verdict: header.verdict.to_form(),
            backend_id: header.backend_id.clone(),
            model: header.model.clone(),
            traceparent: header.traceparent.clone(),
            audit_keys: audit_keys.clone(),
            created_at: header.created_at,
            updated_at: header.updated_at,
        }
    }

    fn from_form(form: HeaderForm) -> Self {
        let options = Options::from_form(form.options);
        let PlanForm { steps, reasons, notes, lacks_council, cast, board, open_triage } = form.plan;
        let read = |steps: Vec<StepForm>| steps.into_iter().map(|step| step.into_step(&options)).collect();
        let steps = read(steps);
        let board = Stored::from_form(board);
        let open_triage = open_triage.map(|steps| OpenTriage { with_council: read(steps) });
        let header = RunHeader {
            id: form.id,
            revision: form.revision,
            tool: form.tool,
            requester: Stored::from_form(form.requester),
            performer: Stored::from_form(form.performer),
            title: form.title,
            options,
            plan: Plan { steps, reasons, notes, lacks_council, cast, board, open_triage },
            state: Stored::from_form(form.state),
            gate: Stored::from_form(form.gate),
            journal_len: form.journal_len,
            cleared_wave: form.cleared_wave,
            usage: Stored::from_form(form.usage),
            verdict: Stored::from_form(form.verdict),
            backend_id: form.backend_id,
            model: form.model,
            traceparent: form.traceparent,
            created_at: form.created_at,
            updated_at: form.updated_at,
        };
        Self { header, audit_keys: form.audit_keys }
    }
}

impl StepForm {
    fn of(Step { wave, duty, casting, when, model, turns, round, part }: &Step) -> Self {
        Self {
            wave: *wave,
            round: *round,
            duty: duty.to_form(),
            casting: casting.to_form(),
            when: Some(when.to_form()),
            model: Some(model.to_form()),
            turns: Some(*turns),
            part: *part,
        }
    }

    /// Where a record does not state them, the condition follows from the round, the model from the run's
    /// options, and the turns from the duty.
    fn into_step(self, options: &Options) -> Step {
        let duty = Duty::from_form(self.duty);
        let implied_when = if self.round == 0 { When::Always } else { When::ConditionsSet };
        let implied_turns = if matches!(duty, Duty::Ballot | Duty::Backlog) { 2 } else { 1 };
        Step {
            wave: self.wave,
            duty,
            casting: Casting::from_form(self.casting),
            when: self.when.map_or(implied_when, When::from_form),
            model: self.model.map_or_else(|| options.model(), ModelChoice::from_form),
            turns: self.turns.unwrap_or(implied_turns),
            round: self.round,
            part: self.part,
        }
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct SetbackForm {
    /// Of all kinds.
    tries: u32,
    #[serde(default)]
    throttled: u32,
    #[serde(default)]
    lost: u32,
    not_before: Timestamp,
    cause: String,
}

impl Stored for Setback {
    type Form = SetbackForm;

    fn to_form(&self) -> SetbackForm {
        let Self { busy, throttled, lost, not_before, cause } = self.clone();
        SetbackForm { tries: busy + throttled + lost, throttled, lost, not_before, cause }
    }

    fn from_form(SetbackForm { tries, throttled, lost, not_before, cause }: SetbackForm) -> Self {
        Self {
            busy: tries.saturating_sub(throttled).saturating_sub(lost),
            throttled,
            lost,
            not_before,
            cause,
        }
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct AttemptForm {
    step: StepId,
    revision: u64,
    /// An attempt that lacks them is another process's, so it is only ever written off at its worst case.
    prices: FormOf<Option<Prices>>,
    worst_case: FormOf<Usage>,
    started_at: Timestamp,
}

impl Stored for Attempt {
    type Form = AttemptForm;

    fn to_form(&self) -> AttemptForm {
        let Self { step, revision, prices, worst_case, started_at } = *self;
        AttemptForm {
            step,
            revision,
            prices: Some(prices.to_form()),
            worst_case: worst_case.to_form(),
            started_at,
        }
    }

    fn from_form(AttemptForm { step, revision, prices, worst_case, started_at }: AttemptForm) -> Self {
        let prices = prices.map(Prices::from_form).unwrap_or_default();
        Self { step, revision, prices, worst_case: Usage::from_form(worst_case), started_at }
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct BriefForm {
    request: Arc<str>,
    context: Option<Arc<str>>,
}

/// What a review pins has records of its own.
impl Stored for Brief {
    type Form = BriefForm;

    fn to_form(&self) -> BriefForm {
        let Self { request, context, pinned: _ } = self.clone();
        BriefForm { request, context }
    }

    fn from_form(BriefForm { request, context }: BriefForm) -> Self {
        Self { request, context, pinned: None }
    }
}

stored_struct!(Casting as CastingForm { role: Role, agent: String });
stored_struct!(Person as PersonForm {
    subject: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
});
stored_struct!(Options as OptionsForm {
    squad: Option<String>,
    profile: Option<String>,
    tier: Option<Tier>,
    owner: Option<String>,
    mode: Option<Mode>,
    council: bool,
    #[serde(default)]
    handles: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    roles: Vec<Role>,
});
stored_enum!(Mode as ModeForm { Interactive = "interactive", Autonomous = "autonomous", Autopilot = "autopilot" });
stored_enum!(Performer as PerformerForm { Server = "server", Client = "host" });
stored_enum!(When as WhenForm { Always = "always", ConditionsSet = "conditions_set", Contested = "contested" });
stored_enum!(ModelChoice as ModelChoiceForm { Default = "default", Fast = "fast", Named(name: String) = "named" });
stored_enum!(Verdict as VerdictForm { Go = "Go", GoWithConditions = "Go-With-Conditions", Stop = "Stop" });
stored_enum!(Duty as DutyForm {
    Intake = "intake",
    Research = "research",
    Advice = "advice",
    Plan = "plan",
    Ballot = "ballot",
    Revision = "revision",
    Deliverable = "deliverable",
    Review = "review",
    Backlog = "backlog",
    Answer = "answer",
    BusinessPlan = "business-plan",
    Findings = "findings",
    Challenge = "challenge",
    Triage = "triage",
});

stored_enum!(State as StateForm {
    Held(hold: Hold) = "held",
    Running(activity: Activity) = "running",
    Paused = "paused",
    Completed = "completed",
    Failed(failure: Failure) = "failed",
    Rejected = "rejected",
    Cancelled { expired: bool } = "cancelled",
});
stored_struct!(Hold as HoldForm { reason: String, expires_at: Timestamp });
stored_struct!(Gate as GateForm { hold: u32, quote: Quote, decision: Option<Decision> });
stored_struct!(Quote as QuoteForm {
    worst_case: Usd,
    expected: Option<Usd>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
    model: String,
    fingerprint: String,
});
stored_struct!(Lease as LeaseForm { holder: Uuid, until: Timestamp });
stored_struct!(Activity as ActivityForm {
    hint: Uuid,
    lease: Option<Lease>,
    attempts: Vec<Attempt>,
    setbacks: BTreeMap<StepId, Setback>,
    starved_since: Option<Timestamp>,
    failure: Option<Failure>,
    #[serde(skip_serializing_if = "Option::is_none")]
    triage_failure: Option<String>,
});
stored_struct!(Failure as FailureForm { code: FailureCode, message: String, step: StepId });
stored_enum!(FailureCode as FailureCodeForm {
    MonthCeiling = "cost_ceiling",
    RunCeiling = "run_cost_ceiling",
    RoleNotResolvable = "role_not_resolvable",
    ModelUnavailable = "model_unavailable",
    ModelReplyLost = "model_reply_lost",
    ModelRefused = "model_refused",
    ModelTimeout = "model_timeout",
    PromptFiltered = "prompt_filtered",
    AnswerFiltered = "answer_filtered",
    AnswerEmpty = "answer_empty",
    AnswerUnreadable = "answer_unreadable",
    StandardsTooLarge = "standards_too_large",
    BoardChanged = "board_changed",
    PromptTooLarge = "prompt_too_large",
    PromptTruncated = "prompt_truncated",
});

stored_struct!(AuditEvent as AuditEventForm {
    run: RunId,
    action: Action,
    by: String,
    by_name: Option<String>,
    at: Timestamp,
    comment: Option<String>,
    worst_case: Option<Usd>,
    expected: Option<Usd>,
});
stored_enum!(Action as ActionForm {
    Held = "held",
    Approved = "approved",
    Rejected = "rejected",
    Expired = "expired",
    Continued = "continued",
    Cancelled = "cancelled",
    Retried = "retried",
});
