//! Routing: a pure function from request, options and cast to a plan that explains itself.

mod addressing;
mod convening;
mod federation;
mod freeform;
mod inflection;
mod matching;
pub(crate) mod named;
mod pipeline;
mod service;
mod specialists;
pub mod triage;
mod vocabulary;
mod words;

use convening::{Council, Signs};
pub(crate) use matching::matches;
pub use service::Planner;
pub(crate) use words::Words;

use crate::{
    Brief, Cast, CouncilAccess, Job, Options, Role, Uncast,
    run::{Duty, Plan, Step},
    text::{comma_list, first_chars},
};

const NO_COUNCIL: &str =
    "no council sits: none is asked for, and no keyword or rule that convenes one was recognised";
const RESEARCH_ONLY: &str = "the run ends after research: the request only asks to research or explain";
pub(crate) const NOTHING_RECOGNISED: &str = "No keyword for a specialist or for the council was recognised, so neither takes part. \
    That says nothing about the risk: name the roles that the request needs, and ask for the council if much is at stake.";

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum RouteError {
    #[error("there is no profile `{name}`; this cast has: {valid}")]
    UnknownProfile { name: String, valid: String },
    #[error("the cast ({cast}) has nobody for the role `{name}`; {remedy}")]
    UnknownRole { name: String, cast: String, remedy: String },
    #[error("at most {0} roles can be named; name fewer")]
    TooManyRoles(usize),
    #[error("{0}")]
    BrokenBoard(String),
    #[error(transparent)]
    Uncast(#[from] Uncast),
}

/// What routes a full run besides its keywords and inputs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Meaning {
    /// Nothing: the client's own model has read the request, or no model is to.
    Ignored,
    /// A triage step, beside the researcher.
    Triaged,
}

pub fn route(
    job: &Job,
    brief: &Brief,
    options: &Options,
    cast: &Cast,
    meaning: Meaning,
) -> Result<Plan, RouteError> {
    if !options.teams.is_empty() {
        return federation::plan(brief, options, cast);
    }
    if let Some(why) = &cast.board.fault {
        return Err(RouteError::BrokenBoard(format!("{why}\nMend it, and restart this server")));
    }
    let profile = profile_roles(cast, options)?;
    let mut router = Router { brief, cast, options, profile, plan: Plan::default() };
    let words = || Words::of(brief.request());
    match job {
        Job::Member(casting) => {
            router.plan.push_wave([Step::new(Duty::Answer, casting.clone(), options.model())])
        }
        Job::Triage => router.plan.push_wave([triage::step()]),
        _ if cast.is_freeform => router.freeform(job, &words())?,
        Job::Pipeline => router.pipeline(&words(), meaning == Meaning::Triaged)?,
        Job::Single { role, duty } => router.single(*duty, role)?,
        Job::Review { role, council } => router.review(role, &words(), *council)?,
    }
    router.explain_unknown_owner();
    let mut plan = router.plan;
    plan.name_judges(cast);
    Ok(plan)
}

fn profile_roles<'a>(cast: &'a Cast, options: &Options) -> Result<&'a [Role], RouteError> {
    let name = options.profile.as_deref().unwrap_or(Cast::DEFAULT_PROFILE);
    match cast.profile(name) {
        Some(profile) => Ok(&profile.roles),
        None if name == Cast::DEFAULT_PROFILE => Ok(&[]),
        None => {
            Err(RouteError::UnknownProfile { name: name.into(), valid: comma_list(cast.profile_names()) })
        }
    }
}

struct Router<'a> {
    brief: &'a Brief,
    cast: &'a Cast,
    options: &'a Options,
    profile: &'a [Role],
    plan: Plan,
}

impl Router<'_> {
    /// The persona that `owner` names does the work, or else whoever plays `role`.
    fn single(&mut self, duty: Duty, role: &Role) -> Result<(), RouteError> {
        let mut steps = vec![match named::owner(self.options, self.cast) {
            Some(owner) => Step::new(duty, owner, self.options.model()),
            None => self.step(duty, role)?,
        }];
        steps.extend(self.named_steps(duty, &steps)?);
        self.plan.push_wave(steps);
        Ok(())
    }

    fn review(&mut self, reviewer: &Role, words: &Words, access: CouncilAccess) -> Result<(), RouteError> {
        self.single(Duty::Answer, reviewer)?;
        let signs = Signs::read(words, self.brief, self.cast, self.options)?;
        match (signs.asked(), access) {
            (Some(why), CouncilAccess::Open) => self.council(&signs.council(&why)?),
            (Some(_), CouncilAccess::Closed { setting }) => self.note_closed_council(setting),
            (None, _) => self.explain("no council sits: none is asked for"),
        }
        Ok(())
    }

    fn council(&mut self, council: &Council) {
        self.plan.reasons.extend_from_slice(&council.reasons);
        self.plan.push_wave(council.ballots(self.cast, self.options));
    }

    fn note_closed_council(&mut self, setting: &str) {
        self.plan.notes.push(format!(
            "No council sat, so there is no verdict: this server has its pipeline turned off. \
             An operator can turn it on with {setting}."
        ));
    }

    /// A step for each whom the caller names, and who has none among `others`.
    fn named_steps(&mut self, duty: Duty, others: &[Step]) -> Result<Vec<Step>, RouteError> {
        let mut steps: Vec<Step> = Vec::new();
        for casting in
            named::roles(self.options, self.cast)?.into_iter().chain(named::owner(self.options, self.cast))
        {
            let role = &casting.role;
            if role.executes() && !self.cast.is_freeform {
                self.explain(&format!("{role} is asked for but is left out: roles that execute never run"));
            } else if others.iter().chain(&steps).all(|step| step.casting.agent != casting.agent) {
                self.explain(&format!("{role} joins: they are asked for by name"));
                steps.push(Step::new(duty, casting, self.options.model()));
            }
        }
        Ok(steps)
    }

    fn explain_unknown_owner(&mut self) {
        let Some(owner) = self.options.owner.as_deref() else { return };
        let name = Role::new(owner);
        if self.cast.find(&name, None).is_none()
            && !self.cast.roster.iter().any(|member| member.answers_to(owner))
        {
            let name = first_chars(name.as_str(), 64);
            self.explain(&format!(
                "`owner` names no member of the roster (`{name}`), so each role has its first member"
            ));
        }
    }

    fn wave(&mut self, duty: Duty, roles: &[Role]) -> Result<(), Uncast> {
        let steps: Result<Vec<Step>, Uncast> = roles.iter().map(|role| self.step(duty, role)).collect();
        self.plan.push_wave(steps?);
        Ok(())
    }

    fn step(&self, duty: Duty, role: &Role) -> Result<Step, Uncast> {
        Ok(Step::new(duty, self.cast.resolve(role, self.options.owner.as_deref())?, self.options.model()))
    }

    fn explain(&mut self, reason: &str) {
        self.plan.reasons.push(reason.to_owned());
    }
}
