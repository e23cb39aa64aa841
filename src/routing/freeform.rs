//! Routing for a team made with another tool. It lacks our roles, so its own tables decide who answers.

use super::{convening::Signs, matches, words::Words};
use crate::{
    Cast, Casting, Job, Options, Role, Uncast,
    run::{Duty, Plan, Step},
    text::comma_list,
};

/// How many answer a request to the whole team.
const MOST: usize = 8;

pub(super) fn route(job: &Job, request: &str, options: &Options, cast: &Cast) -> Result<Plan, Uncast> {
    let (words, mut plan) = (Words::of(request), Plan::default());
    let (chosen, why) =
        choose(&words, request.to_lowercase().starts_with("team,") && *job == Job::Pipeline, options, cast)?;
    plan.reasons.push(format!("{} answers: {why}", comma_list(chosen.iter().map(|casting| &casting.agent))));
    let duty = if let Job::Single { duty, .. } = job { *duty } else { Duty::Answer };
    plan.push_wave(chosen.into_iter().map(|casting| Step::new(duty, casting, options.model())));

    let signs = Signs::read(&words, cast);
    let called_for = match job {
        Job::Pipeline => signs.asked(options.council).or_else(|| signs.warranted()),
        Job::Review { .. } => signs.asked(options.council),
        _ => None,
    };
    if let Some(why) = called_for {
        let note = format!(
            "A council cannot be seated from this team, so there is no verdict, although {why}. A council needs a cast with the roles {}.",
            comma_list(signs.seats())
        );
        plan.reasons.push(note.clone());
        plan.notes.push(note);
        plan.lacks_council = true;
    }
    Ok(plan)
}

fn choose(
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
    let named =
        || members().find(|(member, _)| !whole_team && !words.hits([member.agent.as_str()]).is_empty());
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
