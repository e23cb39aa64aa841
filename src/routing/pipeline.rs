//! The waves of a full run: research, plan, council, deliverables, review and backlog.

use super::{
    NO_COUNCIL, NOTHING_RECOGNISED, RESEARCH_ONLY, RouteError, Router,
    convening::{Council, Signs},
    specialists,
    triage::{self, MOST_ADVISERS, OpenTriage, PENDING},
    vocabulary::section,
    words::Words,
};
use crate::{
    Mode, Role, Uncast,
    run::{Duty, Plan, Step, When},
    text::comma_list,
};

/// How often `autonomous` lets the lead revise and the council vote again.
const REVISIONS: u8 = 2;

impl Router<'_> {
    pub(super) fn pipeline(&mut self, words: &Words, has_triage: bool) -> Result<(), RouteError> {
        let signs = Signs::read(words, self.brief, self.cast, self.options)?;
        let council =
            signs.asked().or_else(|| signs.warranted()).map(|why| signs.council(&why)).transpose()?;
        let research_only =
            council.is_none() && self.options.mode.is_none() && self.only_asks_for_research(words);

        let mut later = Router { plan: Plan::default(), ..*self };
        if research_only {
            later.explain(RESEARCH_ONLY);
        } else {
            later.after_research(council.as_ref())?;
        }
        if self.profile.contains(&Role::INTAKE_VALIDATOR) {
            self.explain("intake-validator checks the request first: the profile holds it");
            self.wave(Duty::Intake, &[Role::INTAKE_VALIDATOR])?;
        }
        let mut research = self.research(words, &later.plan)?;
        let is_unrecognised =
            !research_only && council.is_none() && research.len() == 1 && self.options.roles.is_empty();
        self.plan.notes.extend((is_unrecognised && !has_triage).then(|| NOTHING_RECOGNISED.into()));
        research.extend(has_triage.then(triage::step));
        self.plan.push_wave(research);
        self.plan.append(later.plan);

        if has_triage {
            let with_council = council.is_none().then(|| self.with_council(&signs).ok()).flatten();
            self.plan.reasons.push(format!(
                "{PENDING}, and may add {MOST_ADVISERS} advisers{}",
                if with_council.is_some() { " and the council" } else { "" }
            ));
            self.plan.open_triage = Some(OpenTriage { with_council: with_council.unwrap_or_default() });
        }
        Ok(())
    }

    /// The researcher, those whom the keywords call, and those whom the caller names.
    fn research(&mut self, words: &Words, later: &Plan) -> Result<Vec<Step>, RouteError> {
        let mut steps = vec![self.step(Duty::Research, &Role::RESEARCHER)?];
        let mut engaged: Vec<Role> =
            self.plan.steps.iter().chain(&later.steps).map(|step| step.casting.role.clone()).collect();
        engaged.extend(Role::STANDING);
        let owner = self.options.owner.as_deref();
        let specialists = specialists::choose(words, self.cast, owner, &engaged, &mut self.plan.reasons);
        steps.extend(
            specialists.into_iter().map(|casting| Step::new(Duty::Advice, casting, self.options.model())),
        );
        let others = [&self.plan.steps[..], &steps, &later.steps].concat();
        steps.extend(self.named_steps(Duty::Advice, &others)?);
        Ok(steps)
    }

    fn with_council(&self, signs: &Signs<'_>) -> Result<Vec<Step>, Uncast> {
        let mut convened = Router { plan: Plan::default(), ..*self };
        convened.after_research(Some(&signs.council("")?))?;
        Ok(convened.plan.steps)
    }

    fn after_research(&mut self, council: Option<&Council>) -> Result<(), Uncast> {
        self.wave(Duty::Plan, &[Role::LEAD])?;
        match council {
            Some(council) => self.council(council),
            None => self.explain(NO_COUNCIL),
        }
        if let (Some(council), Some(Mode::Autonomous)) = (council, self.options.mode) {
            self.revisions(council)?;
        }
        self.closing_waves()
    }

    fn revisions(&mut self, council: &Council) -> Result<(), Uncast> {
        self.explain("on conditions, the lead revises and the council votes again, twice at most: the mode is autonomous");
        for round in 1..=REVISIONS {
            for steps in
                [vec![self.step(Duty::Revision, &Role::LEAD)?], council.ballots(self.cast, self.options)]
            {
                self.plan.push_wave(steps.into_iter().map(|step| Step {
                    when: When::ConditionsSet,
                    round,
                    ..step
                }));
            }
        }
        Ok(())
    }

    fn closing_waves(&mut self) -> Result<(), Uncast> {
        let mut delivering: Vec<Role> =
            Role::DELIVERING.into_iter().filter(|role| self.profile.contains(role)).collect();
        if delivering.len() < 2 {
            delivering.clear();
        } else {
            self.explain(&format!("the profile's deliverables are written by {}", comma_list(&delivering)));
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
            let rows =
                self.cast.routing.iter().filter(|row| !row.is_council() && row.targets.iter().any(calls));
            rows.flat_map(|row| &row.keywords).map(String::as_str).collect()
        };
        let opens_with = |shared, roles: &[Role]| {
            words.has_clause_opening_with(&[section(shared), &own_words(roles)].concat(), section("lead-in"))
        };
        opens_with("research", &[Role::RESEARCHER]) && !opens_with("action", &[Role::LEAD, Role::TESTER])
    }
}
