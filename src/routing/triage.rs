//! Routing by meaning: a model reads the request beside the roster. What it says can only add to the keywords' plan.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use squad_ports::{AnswerSchema, Finish};

use super::{NO_COUNCIL, RESEARCH_ONLY};
use crate::{
    Cast, Casting, ModelChoice, Options, Persona, Role,
    reasoning::after_reasoning,
    run::{Duty, Plan, Step},
    text::{comma_list, first_chars, one_line},
};

pub const MOST_ADVISERS: usize = 3;
/// Providers refuse a schema that lists many more values.
const MOST_IN_SCHEMA: usize = 200;
const MOST_READ: usize = 20;
const WHY_CHARS: usize = 300;
/// How the reason begins that says what triage may add.
pub(super) const PENDING: &str = "triage reads the request for its meaning";
const AGENT: &str = "Triage";

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Triage {
    /// As the model named them, the most needed first.
    pub roles: Vec<Role>,
    pub council: bool,
    pub why: String,
}

#[derive(Deserialize)]
struct TriageJson {
    roles: Vec<String>,
    council: bool,
    #[serde(default)]
    why: String,
}

/// A plan that still waits for its triage.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct OpenTriage {
    /// What follows the research if triage convenes the council. Empty if one sits anyway, or none can.
    pub with_council: Vec<Step>,
}

pub(crate) fn step() -> Step {
    let casting = Casting { role: Role::new(AGENT), agent: AGENT.into() };
    Step { turns: 1, ..Step::new(Duty::Triage, casting, ModelChoice::Fast) }
}

/// No cast holds it, so every cast can be triaged.
pub(crate) fn persona() -> Persona {
    let description = "Picks who should work on a request.".into();
    Persona {
        name: AGENT.into(),
        description,
        path: String::new(),
        prompt: String::new(),
        sources: Vec::new(),
    }
}

/// Everyone who can be asked for advice, in the roster's order.
pub fn advisers(cast: &Cast) -> Vec<(&Role, &Persona)> {
    let mut seen = std::collections::HashSet::new();
    let members = cast.roster.iter().filter(|member| member.role.advises() && seen.insert(&member.role));
    members.filter_map(|member| Some((&member.role, cast.personas.get(&member.agent)?))).collect()
}

/// The reason comes first, so that the choice follows from it.
pub(crate) fn schema(cast: &Cast) -> AnswerSchema {
    let roles: Vec<&Role> = advisers(cast).into_iter().map(|(role, _)| role).collect();
    let mut role = json!({ "type": "string" });
    if (1..=MOST_IN_SCHEMA).contains(&roles.len()) {
        role["enum"] = json!(roles);
    }
    let json: Value = json!({
        "type": "object",
        "properties": {
            "why": { "type": "string" },
            "roles": { "type": "array", "items": role },
            "council": { "type": "boolean" },
        },
        "required": ["why", "roles", "council"],
        "additionalProperties": false,
    });
    AnswerSchema { name: "triage", json }
}

impl Triage {
    /// The error says why `reply` is no answer.
    pub fn read(reply: &str, finish: Finish) -> Result<Self, String> {
        let answer = after_reasoning(reply);
        let at = |(start, _)| serde_json::Deserializer::from_str(&answer[start..]).into_iter().next()?.ok();
        match (answer.match_indices('{').take(MOST_READ).find_map(at), finish) {
            (Some(TriageJson { roles, council, why }), _) => Ok(Self {
                roles: roles.iter().take(MOST_READ).map(|name| Role::new(&first_chars(name, 100))).collect(),
                council,
                why: one_line(&first_chars(&why, WHY_CHARS)),
            }),
            (None, Finish::Complete) => {
                Err("its answer was not a JSON object with `roles` and `council`".into())
            }
            (None, Finish::Cut) => Err("its answer was cut off at the output limit".into()),
            (None, Finish::Filtered) => Err("its answer was withheld by a content filter".into()),
        }
    }
}

impl Plan {
    /// Adds what triage asks for. It does nothing if the plan is not waiting for that, so it is safe to repeat.
    ///
    /// The steps up to the end of the triage's wave keep their ids, and no later one has begun.
    pub fn take_triage(&mut self, triage: Result<&Triage, &str>, cast: &Cast, options: &Options) {
        let Some(OpenTriage { with_council }) = self.open_triage.take() else { return };
        self.reasons.retain(|reason| !reason.starts_with(PENDING));
        let triage = match triage {
            Ok(triage) => triage,
            Err(why) => {
                let why = why.trim_end_matches('.');
                return self
                    .notes
                    .push(format!("Triage failed, so this was routed by keywords alone: {why}."));
            }
        };
        let is_wanted = triage.council && self.council().is_empty();
        let convenes = is_wanted && !with_council.is_empty();
        let mut later = self.split_after_triage();
        if convenes {
            later = with_council;
            self.reasons.retain(|reason| reason != NO_COUNCIL && reason != RESEARCH_ONLY);
        } else if is_wanted {
            self.lacks_council = true;
            self.notes.push(
                "Triage called for a council, and this cast cannot seat one, so there is no verdict.".into(),
            );
        }

        let advisers = self.advisers_to_add(&triage.roles, &later, cast, options);
        let added =
            advisers.iter().map(|adviser| adviser.role.as_str()).chain(convenes.then_some("the council"));
        let added = Some(comma_list(added)).filter(|added| !added.is_empty()).unwrap_or("nobody".into());
        self.reasons.extend(convenes.then(|| "the council sits: triage calls for it".into()));
        self.reasons.push(format!("triage adds {added}: {}", triage.why).trim_end_matches([':', ' ']).into());
        self.push_wave(advisers.into_iter().map(|adviser| Step::new(Duty::Advice, adviser, options.model())));
        self.append(Self { steps: later, ..Self::default() });
    }

    /// Takes off the steps of the waves that follow the triage's.
    fn split_after_triage(&mut self) -> Vec<Step> {
        let wave = self.triage_step().map_or(0, |step| self.steps[step].wave);
        self.steps.split_off(self.steps.partition_point(|step| step.wave <= wave))
    }

    fn advisers_to_add(
        &self,
        roles: &[Role],
        later: &[Step],
        cast: &Cast,
        options: &Options,
    ) -> Vec<Casting> {
        let mut advisers: Vec<Casting> = Vec::new();
        for role in roles.iter().filter(|role| role.advises()) {
            let engaged = self.steps.iter().chain(later).filter(|step| step.duty != Duty::Triage);
            let is_free = engaged.map(|step| &step.casting).chain(&advisers).all(|other| other.role != *role);
            advisers.extend(cast.resolve(role, options.owner.as_deref()).ok().filter(|_| is_free));
        }
        advisers.truncate(MOST_ADVISERS);
        advisers
    }

    /// Plans of which one costs at least as much as any that triage can make of this one. `size` is that of a persona's
    /// part in a call.
    pub(crate) fn costliest_outcomes(
        &self,
        cast: &Cast,
        options: &Options,
        size: fn(&Persona) -> usize,
    ) -> Vec<Self> {
        if self.open_triage.is_none() {
            return Vec::new();
        }
        let mut roles: Vec<Role> = advisers(cast).into_iter().map(|(role, _)| role.clone()).collect();
        roles.sort_by_cached_key(|role| {
            let casting = cast.resolve(role, options.owner.as_deref()).ok();
            std::cmp::Reverse(casting.and_then(|casting| cast.persona(&casting).ok()).map(size))
        });
        let outcome = |council| {
            let mut plan = self.clone();
            plan.take_triage(
                Ok(&Triage { roles: roles.clone(), council, why: String::new() }),
                cast,
                options,
            );
            plan
        };
        vec![outcome(true), outcome(false)]
    }
}
