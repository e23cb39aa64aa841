//! Routing: a pure function from request, options and cast to a plan that explains itself.

mod convening;
mod freeform;
mod inflection;
mod matching;
mod service;
mod specialists;
mod vocabulary;
mod words;

use convening::Signs;
pub(crate) use matching::matches;
pub use service::Planner;
use vocabulary::section;
pub(crate) use words::Words;

use crate::{
    Cast, Casting, CouncilAccess, Job, Mode, Options, Role, Uncast,
    run::{Duty, Plan, Step, When},
    text::comma_list,
};

/// How often `autonomous` lets the lead revise and the council vote again.
const REVISIONS: u8 = 2;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum RouteError {
    #[error("there is no profile `{name}`; this cast has: {valid}")]
    UnknownProfile { name: String, valid: String },
    #[error(transparent)]
    Uncast(#[from] Uncast),
}

pub fn route(job: &Job, request: &str, options: &Options, cast: &Cast) -> Result<Plan, RouteError> {
    Ok(Plan { cast: Some(cast.label()), ..choose_steps(job, request, options, cast)? })
}

fn choose_steps(job: &Job, request: &str, options: &Options, cast: &Cast) -> Result<Plan, RouteError> {
    let mut router = Router { cast, options, profile: profile_roles(cast, options)?, plan: Plan::default() };
    match job {
        Job::Member(casting) => {
            router.plan.push_wave([Step::new(Duty::Answer, casting.clone(), options.model())])
        }
        _ if cast.is_freeform => return Ok(freeform::route(job, request, options, cast)?),
        Job::Pipeline => router.pipeline(&Words::of(request))?,
        Job::Single { role, duty } => router.wave(*duty, std::slice::from_ref(role))?,
        Job::Review { role, council } => router.review(role, &Words::of(request), *council)?,
    }
    if options
        .owner
        .as_deref()
        .is_some_and(|owner| !cast.roster.iter().any(|member| member.answers_to(owner)))
    {
        router.explain("`owner` names no member of the roster, so each role has its first member");
    }
    Ok(router.plan)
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
    cast: &'a Cast,
    options: &'a Options,
    profile: &'a [Role],
    plan: Plan,
}

impl Router<'_> {
    fn pipeline(&mut self, words: &Words) -> Result<(), Uncast> {
        let signs = Signs::read(words, self.cast);
        let convened = signs.asked(self.options.council).or_else(|| signs.warranted());
        let seats = if convened.is_some() { signs.seats() } else { Vec::new() };
        let research_only =
            convened.is_none() && self.options.mode.is_none() && self.only_asks_for_research(words);
        let mut delivering: Vec<Role> =
            Role::DELIVERING.into_iter().filter(|role| self.profile.contains(role)).collect();
        if research_only || delivering.len() < 2 {
            delivering.clear();
        }

        let mut engaged = vec![
            Role::COORDINATOR,
            Role::SCRIBE,
            Role::RESEARCHER,
            Role::LEAD,
            Role::TESTER,
            Role::PRODUCT_OWNER,
        ];
        engaged.extend(seats.iter().chain(&delivering).cloned());
        if self.profile.contains(&Role::INTAKE_VALIDATOR) {
            engaged.push(Role::INTAKE_VALIDATOR);
            self.explain("intake-validator checks the request first: the profile holds it");
            self.wave(Duty::Intake, &[Role::INTAKE_VALIDATOR])?;
        }

        let researcher = self.casting(&Role::RESEARCHER)?;
        let owner = self.options.owner.as_deref();
        let specialists = specialists::choose(words, self.cast, owner, &engaged, &mut self.plan.reasons);
        let advice = specialists.into_iter().map(|specialist| (Duty::Advice, specialist));
        let work = [(Duty::Research, researcher)].into_iter().chain(advice);
        self.plan.push_wave(work.map(|(duty, casting)| Step::new(duty, casting, self.options.model())));
        if research_only {
            self.explain("the run ends after research: the request only asks to research or explain");
            return Ok(());
        }

        self.wave(Duty::Plan, &[Role::LEAD])?;
        match convened {
            Some(why) => self.council(&why, &seats)?,
            None => self.explain("no council sits: none is asked for, nothing risky is being shipped, and the request spans fewer than two of its domains"),
        }
        if self.options.mode == Some(Mode::Autonomous) && !seats.is_empty() {
            self.revisions(&seats)?;
        }
        self.closing_waves(&delivering)
    }

    fn review(&mut self, reviewer: &Role, words: &Words, access: CouncilAccess) -> Result<(), Uncast> {
        self.wave(Duty::Answer, std::slice::from_ref(reviewer))?;
        let signs = Signs::read(words, self.cast);
        match (signs.asked(self.options.council), access) {
            (Some(why), CouncilAccess::Open) => self.council(&why, &signs.seats())?,
            (Some(_), CouncilAccess::Closed { setting }) => self.plan.notes.push(format!(
                "No council sat, so there is no verdict: this server has its pipeline turned off. \
                 An operator can turn it on with {setting}."
            )),
            (None, _) => self.explain("no council sits: none is asked for"),
        }
        Ok(())
    }

    fn council(&mut self, why: &str, seats: &[Role]) -> Result<(), Uncast> {
        self.explain(&format!("the council sits: {why}"));
        if seats.contains(&Role::RAI) {
            self.explain("rai has a seat: AI is in scope");
        }
        self.wave(Duty::Ballot, seats)
    }

    fn revisions(&mut self, seats: &[Role]) -> Result<(), Uncast> {
        self.explain("on conditions, the lead revises and the council votes again, twice at most: the mode is autonomous");
        for round in 1..=REVISIONS {
            for steps in [self.steps(Duty::Revision, &[Role::LEAD])?, self.steps(Duty::Ballot, seats)?] {
                self.plan.push_wave(steps.into_iter().map(|step| Step {
                    when: When::ConditionsSet,
                    round,
                    ..step
                }));
            }
        }
        Ok(())
    }

    fn closing_waves(&mut self, delivering: &[Role]) -> Result<(), Uncast> {
        if !delivering.is_empty() {
            self.explain(&format!("the profile's deliverables are written by {}", comma_list(delivering)));
            let duty =
                |role: &Role| if *role == Role::PRODUCT_OWNER { Duty::Backlog } else { Duty::Deliverable };
            let steps: Result<Vec<Step>, Uncast> =
                delivering.iter().map(|role| self.step(duty(role), role)).collect();
            self.plan.push_wave(steps?);
        }
        self.explain("lead plans, tester reviews and product-owner writes the backlog, as in every full run");
        self.wave(Duty::Review, &[Role::TESTER])?;
        if !delivering.contains(&Role::PRODUCT_OWNER) {
            self.wave(Duty::Backlog, &[Role::PRODUCT_OWNER])?;
        }
        Ok(())
    }

    /// Goes by the verbs that open clauses: "explain how the build works" asks for no building.
    fn only_asks_for_research(&self, words: &Words) -> bool {
        let own_words = |roles: &[Role]| -> Vec<&str> {
            let calls = |target: &String| {
                self.cast.resolve_target(target, None).is_ok_and(|found| roles.contains(&found.role))
            };
            let rows = self.cast.routing.iter().filter(|row| row.targets.iter().any(calls));
            rows.flat_map(|row| &row.keywords).map(String::as_str).collect()
        };
        let opens_with = |shared, roles: &[Role]| {
            words.has_clause_opening_with(&[section(shared), &own_words(roles)].concat(), section("lead-in"))
        };
        opens_with("research", &[Role::RESEARCHER]) && !opens_with("action", &[Role::LEAD, Role::TESTER])
    }

    fn wave(&mut self, duty: Duty, roles: &[Role]) -> Result<(), Uncast> {
        self.plan.push_wave(self.steps(duty, roles)?);
        Ok(())
    }

    fn steps(&self, duty: Duty, roles: &[Role]) -> Result<Vec<Step>, Uncast> {
        roles.iter().map(|role| self.step(duty, role)).collect()
    }

    fn step(&self, duty: Duty, role: &Role) -> Result<Step, Uncast> {
        Ok(Step::new(duty, self.casting(role)?, self.options.model()))
    }

    fn casting(&self, role: &Role) -> Result<Casting, Uncast> {
        self.cast.resolve(role, self.options.owner.as_deref())
    }

    fn explain(&mut self, reason: &str) {
        self.plan.reasons.push(reason.to_owned());
    }
}
