//! A run's header, its brief and its audit.

use std::{collections::BTreeMap, num::NonZeroU32, sync::Arc};

use serde::{Deserialize, Serialize};
use squad_ports::{Decision, RunId, Tier, Timestamp};
use uuid::Uuid;

use crate::{
    Brief, Mode, Options, Person, Role, Usd,
    budget::{Grant, Holder, Prices, Usage},
    council::Verdict,
    decision::{Closure, Topic},
    memory::{Project, Recalled},
    run::{
        Action, Activity, Attempt, AuditEvent, Failure, FailureCode, Gate, Hold, Lease, Performer, Plan,
        Quote, RunHeader, Setback, State, StepId,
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
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    groups: Vec<String>,
    performer: FormOf<Performer>,
    title: String,
    options: FormOf<Options>,
    plan: FormOf<Plan>,
    state: FormOf<State>,
    gate: FormOf<Option<Gate>>,
    journal_len: usize,
    cleared_wave: usize,
    usage: FormOf<Usage>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    unanswered: FormOf<BTreeMap<StepId, Usd>>,
    verdict: FormOf<Option<Verdict>>,
    topic: FormOf<Option<Topic>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    closures: FormOf<Vec<Closure>>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_signed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    redactions: Option<NonZeroU32>,
    backend_id: Option<String>,
    model: Option<String>,
    traceparent: Option<String>,
    audit_keys: Vec<String>,
    created_at: Timestamp,
    updated_at: Timestamp,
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
            groups: header.groups.clone(),
            performer: header.performer.to_form(),
            title: header.title.clone(),
            options: header.options.to_form(),
            plan: header.plan.to_form(),
            state: header.state.to_form(),
            gate: header.gate.to_form(),
            journal_len: header.journal_len,
            cleared_wave: header.cleared_wave,
            usage: header.usage.to_form(),
            unanswered: header.unanswered.to_form(),
            verdict: header.verdict.to_form(),
            topic: header.topic.to_form(),
            closures: header.closures.to_form(),
            is_signed: header.is_signed,
            redactions: NonZeroU32::new(header.redactions),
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
        let plan = form.plan.into_plan(&options);
        let header = RunHeader {
            id: form.id,
            revision: form.revision,
            tool: form.tool,
            requester: Stored::from_form(form.requester),
            groups: form.groups,
            performer: Stored::from_form(form.performer),
            title: form.title,
            options,
            plan,
            state: Stored::from_form(form.state),
            gate: Stored::from_form(form.gate),
            journal_len: form.journal_len,
            cleared_wave: form.cleared_wave,
            usage: Stored::from_form(form.usage),
            unanswered: Stored::from_form(form.unanswered),
            verdict: Stored::from_form(form.verdict),
            topic: Stored::from_form(form.topic),
            closures: Stored::from_form(form.closures),
            is_signed: form.is_signed,
            redactions: form.redactions.map_or(0, NonZeroU32::get),
            backend_id: form.backend_id,
            model: form.model,
            traceparent: form.traceparent,
            created_at: form.created_at,
            updated_at: form.updated_at,
        };
        Self { header, audit_keys: form.audit_keys }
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
    model: Option<String>,
    worst_case: FormOf<Usage>,
    started_at: Timestamp,
}

impl Stored for Attempt {
    type Form = AttemptForm;

    fn to_form(&self) -> AttemptForm {
        let Self { step, revision, prices, model, worst_case, started_at } = self.clone();
        AttemptForm {
            step,
            revision,
            prices: Some(prices.to_form()),
            model,
            worst_case: worst_case.to_form(),
            started_at,
        }
    }

    fn from_form(AttemptForm { step, revision, prices, model, worst_case, started_at }: AttemptForm) -> Self {
        let prices = prices.map(Prices::from_form).unwrap_or_default();
        Self { step, revision, prices, model, worst_case: Usage::from_form(worst_case), started_at }
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct BriefForm {
    request: Arc<str>,
    context: Option<Arc<str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    recalled: FormOf<Option<Recalled>>,
}

/// What a review pins has records of its own.
impl Stored for Brief {
    type Form = BriefForm;

    fn to_form(&self) -> BriefForm {
        let Self { request, context, pinned: _, recalled } = self.clone();
        BriefForm { request, context, recalled: recalled.to_form() }
    }

    fn from_form(BriefForm { request, context, recalled }: BriefForm) -> Self {
        Self { request, context, pinned: None, recalled: Stored::from_form(recalled) }
    }
}

stored_struct!(Person as PersonForm {
    subject: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
});
stored_struct!(Options as OptionsForm {
    squad: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    teams: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    project: Option<Project>,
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
stored_enum!(Verdict as VerdictForm { Go = "Go", GoWithConditions = "Go-With-Conditions", Stop = "Stop" });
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
stored_struct!(Gate as GateForm {
    hold: u32,
    quote: Quote,
    decision: Option<Decision>,
    #[serde(skip_serializing_if = "Option::is_none")]
    standing: Option<String>,
});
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
    run: Option<RunId>,
    action: Action,
    by: String,
    by_name: Option<String>,
    at: Timestamp,
    comment: Option<String>,
    worst_case: Option<Usd>,
    expected: Option<Usd>,
    #[serde(skip_serializing_if = "Option::is_none")]
    verdict: Option<Verdict>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    conditions: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    standing: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    grant: Option<Grant>,
    #[serde(skip_serializing_if = "Option::is_none")]
    budget: Option<(Holder, Usd)>,
});
stored_enum!(Action as ActionForm {
    Held = "held",
    Approved = "approved",
    Rejected = "rejected",
    Expired = "expired",
    Continued = "continued",
    Cancelled = "cancelled",
    Retried = "retried",
    Decided = "decided",
    Fixed = "fixed",
    Waived = "waived",
    Granted = "granted",
    Budgeted = "budgeted",
    Revoked = "revoked",
    Erased = "erased",
});
