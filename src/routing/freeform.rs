//! Routing for a team made with another tool. It lacks our roles, so its own tables decide who answers.

use super::{RouteError, Router, addressing::addresses, convening::Signs, matches, words::Words};
use crate::{
    Cast, Casting, CouncilAccess, Job, Options, Role, Uncast,
    run::{Duty, Step},
    text::comma_list,
};

/// How many answer a request to the whole team.
const MOST: usize = 8;

impl Router<'_> {
    pub(super) fn freeform(&mut self, job: &Job, words: &Words) -> Result<(), RouteError> {
        let request = self.brief.request();
        let whole_team = *job == Job::Pipeline
            && request.get(..5).is_some_and(|start| start.eq_ignore_ascii_case("team,"));
        let (chosen, why) = choose(request, words, whole_team, self.options, self.cast)?;
        self.explain(&format!("{} answers: {why}", comma_list(chosen.iter().map(|casting| &casting.agent))));
        let duty = if let Job::Single { duty, .. } = job { *duty } else { Duty::Answer };
        let mut steps =
            Vec::from_iter(chosen.into_iter().map(|casting| Step::new(duty, casting, self.options.model())));
        steps.extend(self.named_steps(duty, &steps)?);
        self.plan.push_wave(steps);

        let signs = Signs::read(words, self.brief, self.cast, self.options)?;
        let called_for = match job {
            Job::Pipeline => signs.asked().or_else(|| signs.warranted()),
            Job::Review { .. } => signs.asked(),
            _ => None,
        };
        let Some(why) = called_for else { return Ok(()) };
        match (signs.council(&why)?, job) {
            (council, _) if council.seats.is_empty() => self.note_missing_council(&why),
            (_, Job::Review { council: CouncilAccess::Closed { setting }, .. }) => {
                self.note_closed_council(setting)
            }
            (council, _) => self.council(&council),
        }
        Ok(())
    }

    fn note_missing_council(&mut self, why: &str) {
        let note = format!(
            "A council cannot be seated from this team, so there is no verdict, although {why}. A council needs a board \
             that names its seats, or a cast with the roles {}.",
            comma_list(Role::COUNCIL)
        );
        self.explain(&note);
        self.plan.notes.push(note);
        self.plan.lacks_council = true;
    }
}

fn choose(
    request: &str,
    words: &Words,
    whole_team: bool,
    options: &Options,
    cast: &Cast,
) -> Result<(Vec<Casting>, String), Uncast> {
    let members = || {
        cast.roster
            .iter()
            .map(|member| (member, Casting { role: member.role.clone(), agent: member.agent.clone() }))
    };
    let owner =
        members().find(|(member, _)| options.owner.as_deref().is_some_and(|owner| member.answers_to(owner)));
    let named = || {
        let addressed = members()
            .filter(|_| !whole_team)
            .filter_map(|found| Some((addresses(request, &found.0.agent)?, found)));
        addressed.min_by_key(|(at, _)| *at).map(|(_, found)| found)
    };
    if let Some((_, casting)) = owner.or_else(named) {
        return Ok((vec![casting], "they are asked for by name".into()));
    }
    let mut matches = matches(words, cast, None);
    matches.truncate(if whole_team { MOST } else { 1 });
    let (chosen, hits): (Vec<_>, Vec<_>) = matches.into_iter().unzip();
    if !chosen.is_empty() {
        return Ok((
            chosen,
            format!(
                "the request mentions {}",
                comma_list(hits.concat().iter().map(|hit| format!("\"{hit}\"")))
            ),
        ));
    }
    let fallback: Vec<Casting> =
        members().take(if whole_team { MOST } else { 1 }).map(|(_, casting)| casting).collect();
    if fallback.is_empty() {
        Err(Uncast::NotOnRoster(Role::LEAD))
    } else {
        Ok((fallback, "no routing word matches, so it goes to the head of the roster".into()))
    }
}
