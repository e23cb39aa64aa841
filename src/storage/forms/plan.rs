//! A run's plan.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{
    Casting, ModelChoice, Options, Role,
    board::AppliedBoard,
    review::Since,
    routing::triage::OpenTriage,
    run::{Duty, Plan, Step, When},
    storage::{
        Stored,
        form::{FormOf, stored_enum, stored_struct},
    },
};

#[derive(Serialize, Deserialize)]
pub(crate) struct PlanForm {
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
    #[serde(skip_serializing_if = "Option::is_none")]
    since: FormOf<Option<Since>>,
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

impl Stored for Plan {
    type Form = PlanForm;

    fn to_form(&self) -> PlanForm {
        let Self { steps, reasons, notes, lacks_council, cast, board, open_triage, since } = self;
        PlanForm {
            steps: steps.iter().map(StepForm::of).collect(),
            reasons: reasons.clone(),
            notes: notes.clone(),
            lacks_council: *lacks_council,
            cast: cast.clone(),
            board: board.to_form(),
            open_triage: open_triage
                .as_ref()
                .map(|open| open.with_council.iter().map(StepForm::of).collect()),
            since: since.as_deref().map(Since::to_form),
        }
    }

    fn from_form(form: PlanForm) -> Self {
        form.into_plan(&Options::default())
    }
}

impl PlanForm {
    pub(super) fn into_plan(self, options: &Options) -> Plan {
        let Self { steps, reasons, notes, lacks_council, cast, board, open_triage, since } = self;
        let read = |steps: Vec<StepForm>| steps.into_iter().map(|step| step.into_step(options)).collect();
        Plan {
            steps: read(steps),
            reasons,
            notes,
            lacks_council,
            cast,
            board: Stored::from_form(board),
            open_triage: open_triage.map(|steps| OpenTriage { with_council: read(steps) }),
            since: since.map(|since| Arc::new(Since::from_form(since))),
        }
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

stored_enum!(When as WhenForm { Always = "always", ConditionsSet = "conditions_set", Contested = "contested" });
stored_enum!(ModelChoice as ModelChoiceForm { Default = "default", Fast = "fast", Named(name: String) = "named" });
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

stored_struct!(Casting as CastingForm { role: Role, agent: String });
