//! Several teams on one request, as one run: one approval, one cap, and one sitting whose strictest vote wins.
//!
//! Each team is routed by its own cast and board. Their plans are then laid side by side, stage by stage.

use std::{collections::BTreeMap, sync::Arc};

use serde_json::json;
use sha2::{Digest, Sha256};

use super::{Meaning, RouteError, route};
use crate::{
    Brief, Cast, Casting, Job, Member, Options, Persona, Role,
    board::{Origin, Standard},
    run::{Duty, Plan, Step},
    text::comma_list,
};

/// Its place among the stages of a run.
const FIRST_SITTING: u8 = 3;

impl Cast {
    /// Everyone of all `teams`, each under their team's name, so that two who share a role or a name stay apart.
    pub(crate) fn federation(teams: BTreeMap<String, Arc<Cast>>) -> Self {
        let mut all = Self { name: Some("federation of teams".into()), ..Self::default() };
        for (team, cast) in &teams {
            let personas = cast
                .personas
                .values()
                .map(|persona| Persona { name: agent_of(team, &persona.name), ..persona.clone() });
            all.personas.extend(personas.map(|persona| (persona.name.clone(), persona)));
            all.roster.extend(cast.roster.iter().map(|member| Member {
                role: member.role.of_team(team),
                member_name: member.member_name.clone(),
                agent: agent_of(team, &member.agent),
                alternates: Vec::new(),
            }));
            let own_roles = cast.personas.keys().map(|name| Role::new(name));
            let everyone =
                Vec::from_iter(cast.roster.iter().map(|member| member.role.clone()).chain(own_roles));
            all.board.standards.extend(cast.board.standards.iter().map(|standard| {
                let seats = if standard.seats.is_empty() { &everyone } else { &standard.seats };
                Standard {
                    path: format!("{team}: {}", standard.path),
                    text: standard.text.clone(),
                    seats: seats.iter().map(|seat| seat.of_team(team)).collect(),
                }
            }));
        }
        let boards =
            Vec::from_iter(teams.iter().filter_map(|(team, cast)| Some((team, cast.board.digest()?))));
        all.board.origin = (!boards.is_empty()).then(|| Origin {
            name: "each team's own".into(),
            digest: format!("sha256:{}", hex::encode(Sha256::digest(json!(boards).to_string()))),
        });
        Self { teams, ..all }
    }
}

fn agent_of(team: &str, agent: &str) -> String {
    format!("{agent} ({team})")
}

/// Every team's council sits, since a team that did not vote would have no say in the verdict.
pub(super) fn plan(brief: &Brief, options: &Options, federation: &Cast) -> Result<Plan, RouteError> {
    let own_options = Options { teams: Vec::new(), council: true, ..options.clone() };
    let mut plan = Plan::default();
    let mut stages: BTreeMap<u8, Vec<Step>> = BTreeMap::new();
    for (team, cast) in federation.teams.iter().filter(|(team, _)| options.teams.contains(team)) {
        let own = route(&Job::Pipeline, brief, &own_options, cast, Meaning::Ignored)?;
        plan.reasons.extend(own.reasons.iter().map(|reason| format!("{team}: {reason}")));
        match own.lacks_council {
            true => {
                plan.notes.push(format!("The team {team} has no council, so it advises and does not vote."))
            }
            false => plan.notes.extend(own.notes),
        }
        for step in own.steps {
            let casting =
                Casting { role: step.casting.role.of_team(team), agent: agent_of(team, &step.casting.agent) };
            let stage = stages.entry(stage_of(&step)).or_default();
            // One backlog covers the work of all, which its writer is shown.
            if step.duty != Duty::Backlog || stage.is_empty() {
                stage.push(Step { casting, ..step });
            }
        }
    }
    // The last sitting alone gives the verdict, so a team that planned no revision must still have its seats in each.
    let first_sitting = stages.get(&FIRST_SITTING).cloned().unwrap_or_default();
    for sitting in stages.values_mut().filter(|stage| stage[0].duty == Duty::Ballot) {
        let Step { when, round, .. } = sitting[0];
        let absent =
            first_sitting.iter().filter(|seat| sitting.iter().all(|other| other.casting != seat.casting));
        sitting.extend(Vec::from_iter(absent.map(|seat| Step { when, round, ..seat.clone() })));
    }
    stages.into_values().for_each(|stage| plan.push_wave(stage));
    plan.lacks_council = plan.council().is_empty();
    plan.name_judges(federation);
    plan.cast = Some(format!("the teams {}", comma_list(&options.teams)));
    Ok(plan)
}

fn stage_of(step: &Step) -> u8 {
    match step.duty {
        Duty::Intake => 0,
        Duty::Research | Duty::Advice | Duty::Answer | Duty::BusinessPlan | Duty::Triage => 1,
        Duty::Plan | Duty::Revision => FIRST_SITTING + 2 * step.round - 1,
        Duty::Ballot => FIRST_SITTING + 2 * step.round,
        Duty::Deliverable => u8::MAX - 2,
        Duty::Review | Duty::Findings | Duty::Challenge => u8::MAX - 1,
        Duty::Backlog => u8::MAX,
    }
}
