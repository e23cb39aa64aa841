use std::{collections::BTreeSet, sync::Arc};

use serde::Serialize;

use crate::{
    Cast, Casting, ModelChoice, Role,
    board::{AppliedBoard, Board, Waiver},
    review::Since,
    routing::triage::OpenTriage,
};

/// A step's place in [`Plan::steps`].
pub type StepId = usize;

/// A model, the name of a schema, and a part of a subject.
pub(crate) type CacheKey = (ModelChoice, Option<&'static str>, Option<usize>);

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Plan {
    /// In order of their waves.
    pub steps: Vec<Step>,
    /// Why the plan is as it is.
    pub reasons: Vec<String>,
    /// What the reader of the result must be told.
    pub notes: Vec<String>,
    /// A council was called for, and none could sit.
    pub lacks_council: bool,
    /// What the cast that it was made from is called. Old runs do not say.
    pub cast: Option<String>,
    /// `None` under the built-in board.
    pub board: Option<AppliedBoard>,
    /// Present until the triage step has ended, and the plan has taken what it adds.
    pub open_triage: Option<OpenTriage>,
    /// In a review, the earlier findings that it follows up.
    pub since: Option<Arc<Since>>,
}

/// One persona's piece of work. The steps of a wave run at the same time.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Step {
    pub wave: usize,
    pub duty: Duty,
    pub casting: Casting,
    pub when: When,
    pub model: ModelChoice,
    /// The most answers that it may give. Each is reserved, journaled and in the quote.
    pub turns: u8,
    /// Which revision of the plan it belongs to, for headings. It decides nothing.
    pub round: u8,
    /// In a review, the part of the subject that it is about.
    pub part: Option<usize>,
}

/// What must have happened for a step to run, judged when its wave is reached.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum When {
    Always,
    /// The council's latest sitting gave Go-With-Conditions.
    ConditionsSet,
    /// A seat raised a blocker or a condition in its part.
    Contested,
}

impl Step {
    /// One that always runs. [`Plan::push_wave`] gives it its wave.
    pub fn new(duty: Duty, casting: Casting, model: ModelChoice) -> Self {
        // An answer that code must read is asked for once more if it cannot be.
        let turns = if duty.is_structured() { 2 } else { 1 };
        Self { wave: 0, duty, casting, when: When::Always, model, turns, round: 0, part: None }
    }

    /// Steps that agree in this can share a provider's cache.
    pub(crate) fn cache_key(&self) -> CacheKey {
        (self.model.clone(), self.duty.is_structured().then_some(self.duty.name()), self.part)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Duty {
    Intake,
    Research,
    Advice,
    Plan,
    Ballot,
    Revision,
    Deliverable,
    Review,
    Backlog,
    /// The whole work of a single-role tool.
    Answer,
    BusinessPlan,
    /// A seat's reading of a subject, and the test of what the seats found.
    Findings,
    Challenge,
    /// Says who else should work on the request.
    Triage,
}

impl Duty {
    /// Whether its answer has a schema.
    pub fn is_structured(self) -> bool {
        matches!(self, Self::Ballot | Self::Backlog | Self::Findings | Self::Challenge | Self::Triage)
    }

    /// Whether its answer counts towards a verdict.
    pub fn is_seat(self) -> bool {
        matches!(self, Self::Ballot | Self::Findings)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Intake => "intake",
            Self::Research => "research",
            Self::Advice => "advice",
            Self::Plan => "plan",
            Self::Ballot => "ballot",
            Self::Revision => "revision",
            Self::Deliverable => "deliverable",
            Self::Review => "review",
            Self::Backlog => "backlog",
            Self::Answer => "answer",
            Self::BusinessPlan => "business-plan",
            Self::Findings => "findings",
            Self::Challenge => "challenge",
            Self::Triage => "triage",
        }
    }
}

impl Plan {
    pub(crate) fn push_wave(&mut self, steps: impl IntoIterator<Item = Step>) {
        let wave = self.steps.last().map_or(0, |step| step.wave + 1);
        self.steps.extend(steps.into_iter().map(|step| Step { wave, ..step }));
    }

    /// Puts the waves of `later` after its own, with their reasons.
    pub(crate) fn append(&mut self, later: Self) {
        later.steps.chunk_by(|a, b| a.wave == b.wave).for_each(|wave| self.push_wave(wave.to_vec()));
        self.reasons.extend(later.reasons);
    }

    /// Records the cast and the board that its steps come from.
    pub(crate) fn name_judges(&mut self, cast: &Cast) {
        let seats = self.possible_steps().filter(|step| step.duty.is_seat());
        let seats = Vec::from_iter(seats.map(|step| &step.casting.role).collect::<BTreeSet<_>>());
        self.board = cast.board.origin.clone().map(|origin| AppliedBoard {
            origin,
            standards: cast.board.standards_of(&seats).map(|standard| standard.path.clone()).collect(),
            waivers: if self.is_review() { cast.board.waivers.clone() } else { Vec::new() },
        });
        self.cast = Some(cast.label());
    }

    pub fn board_label(&self) -> &str {
        self.board.as_ref().map_or(Board::BUILTIN, |board| &board.origin.name)
    }

    pub fn board_digest(&self) -> Option<&str> {
        self.board.as_ref().map(|board| board.origin.digest.as_str())
    }

    /// The one that ends last, if the board has any for the finding `id`.
    pub(crate) fn waiver(&self, id: &str) -> Option<&Waiver> {
        self.board.as_ref()?.waivers.iter().filter(|waiver| waiver.id == id).max_by_key(|waiver| waiver.until)
    }

    pub fn triage_step(&self) -> Option<StepId> {
        self.steps.iter().position(|step| step.duty == Duty::Triage)
    }

    /// The other steps whose prompts start as that of `id` does. A provider caches by model and by schema.
    pub(crate) fn sharing_prompt_with(&self, id: StepId) -> impl Iterator<Item = &Step> {
        let key = self.steps[id].cache_key();
        let others = self.steps.iter().enumerate().filter(move |(other, _)| *other != id);
        others.map(|(_, step)| step).filter(move |step| step.when == When::Always && step.cache_key() == key)
    }

    /// Its steps, and those that come if triage convenes the council.
    pub(crate) fn possible_steps(&self) -> impl Iterator<Item = &Step> {
        self.steps.iter().chain(self.open_triage.iter().flat_map(|open| &open.with_council))
    }

    /// Each wave's steps with their ids. No wave is empty.
    pub fn waves(&self) -> Vec<Vec<(StepId, &Step)>> {
        let steps: Vec<(StepId, &Step)> = self.steps.iter().enumerate().collect();
        steps.chunk_by(|(_, a), (_, b)| a.wave == b.wave).map(<[_]>::to_vec).collect()
    }

    /// Who works, in order, apart from the council.
    pub fn roles(&self) -> Vec<&Role> {
        let workers = self.certain_steps().filter(|step| !matches!(step.duty, Duty::Ballot | Duty::Triage));
        workers.map(|step| &step.casting.role).collect()
    }

    /// The seats; none if no council sits.
    pub fn council(&self) -> Vec<&Casting> {
        self.certain_steps().filter(|step| step.duty == Duty::Ballot).map(|step| &step.casting).collect()
    }

    /// Whether it is the review of a pinned subject.
    pub fn is_review(&self) -> bool {
        self.steps.first().is_some_and(|step| step.duty == Duty::Findings)
    }

    /// Whether it ends in a verdict, from a council or from a review's seats.
    pub fn gives_verdict(&self) -> bool {
        self.is_review() || !self.council().is_empty()
    }

    /// The steps that run whatever the answers, unless the run ends first.
    pub fn certain_steps(&self) -> impl Iterator<Item = &Step> {
        self.steps.iter().filter(|step| step.when == When::Always)
    }
}
