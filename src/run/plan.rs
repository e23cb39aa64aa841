use serde::Serialize;
use squad_ports::Tier;

use crate::{Casting, Role};

/// A step's place in [`Plan::steps`].
pub type StepId = usize;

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

/// Which of the operator's models serves a step.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum ModelChoice {
    Default,
    Fast,
}

impl ModelChoice {
    pub fn tier(&self) -> Tier {
        match self {
            Self::Default => Tier::Default,
            Self::Fast => Tier::Fast,
        }
    }
}

impl Step {
    /// One that always runs. [`Plan::push_wave`] gives it its wave.
    pub fn new(duty: Duty, casting: Casting, model: ModelChoice) -> Self {
        // An answer that code must read is asked for once more if it cannot be.
        let turns = if duty.is_structured() { 2 } else { 1 };
        Self { wave: 0, duty, casting, when: When::Always, model, turns, round: 0, part: None }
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
}

impl Duty {
    /// Whether its answer has a schema.
    pub fn is_structured(self) -> bool {
        matches!(self, Self::Ballot | Self::Backlog | Self::Findings | Self::Challenge)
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
        }
    }
}

impl Plan {
    pub(crate) fn push_wave(&mut self, steps: impl IntoIterator<Item = Step>) {
        let wave = self.steps.last().map_or(0, |step| step.wave + 1);
        self.steps.extend(steps.into_iter().map(|step| Step { wave, ..step }));
    }

    /// Each wave's steps with their ids. No wave is empty.
    pub fn waves(&self) -> Vec<Vec<(StepId, &Step)>> {
        let steps: Vec<(StepId, &Step)> = self.steps.iter().enumerate().collect();
        steps.chunk_by(|(_, a), (_, b)| a.wave == b.wave).map(<[_]>::to_vec).collect()
    }

    /// Who works, in order, apart from the council.
    pub fn roles(&self) -> Vec<&Role> {
        self.certain_steps().filter(|step| step.duty != Duty::Ballot).map(|step| &step.casting.role).collect()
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
