use std::collections::BTreeMap;

use squad_ports::Timestamp;

use super::{
    Action, Activity, Attempt, AuditEvent, Duty, Effect, Effects, Notice, Outcome, Run, State,
    header::HOLD_LIFETIME,
};
use crate::{
    Cast, Error, Person, Uncast,
    budget::{Allowances, Charge, Ledger, Month, Occupancy, Usage},
    decision::Status,
};

/// A run with its tenant's books, as commands change them. The engine commits all of it or none,
/// which is what keeps spend, slots, journal and audit in step.
pub(crate) struct Draft {
    pub run: Run,
    /// This month's, and that of any attempt in flight.
    pub ledgers: BTreeMap<Month, Ledger>,
    pub occupancy: Occupancy,
    pub allowances: Allowances,
    pub now: Timestamp,
}

impl Draft {
    /// The one way in which a run's state changes.
    #[must_use]
    pub(super) fn enter(&mut self, state: State) -> Effects {
        let left = std::mem::replace(&mut self.run.header.state, state);
        let outcome = self.run.outcome();
        let verdict = self.run.progress().verdict().filter(|_| outcome == Outcome::Completed);
        let mut effects =
            vec![Effect::Notify(Notice::Reached { tool: self.run.header.tool.clone(), outcome, verdict })];
        if let State::Running(activity) = left {
            effects.push(Effect::DropHint(activity.hint));
        }
        effects
    }

    pub(super) fn activity(&mut self) -> Option<&mut Activity> {
        match &mut self.run.header.state {
            State::Running(activity) => Some(activity),
            _ => None,
        }
    }

    pub(super) fn ledger(&mut self, at: Timestamp) -> &mut Ledger {
        self.ledgers.entry(Month::of(at)).or_default()
    }

    /// Books what an attempt cost and frees its reservation.
    #[must_use]
    pub(super) fn charge(&mut self, attempt: &Attempt, usage: Usage) -> Effect {
        let header = &self.run.header;
        let charge = Charge {
            cost: usage.cost,
            reserved_at: attempt.started_at,
            role: &self.run.step(attempt.step).casting.role,
            model: attempt.model.as_deref().or(header.model.as_deref()).unwrap_or_default(),
            person: &header.requester,
            groups: &header.groups,
        };
        let ledger = self.ledgers.entry(Month::of(attempt.started_at)).or_default();
        ledger.settle(header.id, attempt.worst_case.cost, charge);
        if let Some(standing) = header.standing().and_then(|id| self.allowances.standing_mut(id)) {
            standing.spent += usage.cost;
        }
        self.run.header.usage += usage;
        if let Some(activity) = self.activity() {
            activity.attempts.retain(|other| other != attempt);
        }
        Effect::Notify(Notice::Spent(usage))
    }

    /// Charges every attempt in flight its worst case: nobody will learn what it really cost.
    #[must_use]
    pub(super) fn write_off_attempts(&mut self) -> Effects {
        let attempts = self.run.header.attempts().to_vec();
        let write_off = |attempt: &Attempt| {
            self.run.header.add_unanswered(attempt.step, attempt.worst_case.cost);
            self.charge(attempt, attempt.worst_case)
        };
        attempts.iter().map(write_off).collect()
    }

    /// Asks the roster again for each unfinished step whose persona has left the cast.
    pub(super) fn recast(&mut self, cast: &Cast) -> Result<(), Uncast> {
        let progress = self.run.progress();
        let is_pinned = |agent| self.run.pinned().is_some_and(|pinned| pinned.personas.contains_key(agent));
        let is_orphaned = |id: &usize| {
            let casting = &self.run.step(*id).casting;
            progress.final_answer(*id).is_none()
                && self.run.step(*id).duty != Duty::Triage
                && !is_pinned(&casting.agent)
                && cast.persona(casting).is_err()
        };
        let orphaned: Vec<usize> = (0..self.run.header.plan.steps.len()).filter(is_orphaned).collect();
        let header = &mut self.run.header;
        for id in orphaned {
            let casting = &mut header.plan.steps[id].casting;
            *casting = cast.resolve(&casting.role, header.options.owner.as_deref())?;
        }
        Ok(())
    }

    #[must_use]
    pub(super) fn audit(&self, action: Action, by: &Person, comment: Option<String>) -> Effect {
        Effect::Audit(self.audit_event(action, by, comment))
    }

    pub(super) fn audit_event(&self, action: Action, by: &Person, comment: Option<String>) -> AuditEvent {
        let gate =
            self.run.header.gate.as_ref().filter(|_| matches!(action, Action::Held | Action::Approved));
        AuditEvent {
            run: Some(self.run.id()),
            worst_case: gate.map(|gate| gate.quote.worst_case),
            expected: gate.and_then(|gate| gate.quote.expected),
            standing: gate.and_then(|gate| gate.standing.clone()),
            ..AuditEvent::new(action, by, self.now, comment)
        }
    }

    pub(super) fn wrong_state(&self, needed: &'static str, verb: &'static str) -> Error {
        Error::WrongState { outcome: self.run.outcome(), needed, verb }
    }

    /// Brings up to date what follows from the run's state and journal.
    pub(crate) fn reconcile(&mut self) -> Effects {
        let had_verdict = self.run.header.verdict.is_some();
        self.run.header.verdict = self.run.progress().verdict();
        self.run.header.journal_len = self.run.journal.0.len();
        let header = &self.run.header;
        let held = header.held_until().or(header.waits_for_client().then(|| self.now + HOLD_LIFETIME));
        self.occupancy.track(header.id, header.lease().map(|lease| lease.until), held, self.now);
        self.allowances.track(header.id, header.claim());
        let is_released = |run: &_| self.allowances.standing.iter().any(|it| it.under_way.contains_key(run));
        self.occupancy.attribute(header.id, &header.requester.subject, is_released);
        if header.verdict.is_some() && !had_verdict { self.audit_verdict() } else { Effects::new() }
    }

    fn audit_verdict(&self) -> Effects {
        let conditions = self.run.conditions();
        let event = |action, status| AuditEvent {
            conditions: conditions
                .iter()
                .filter(|it| it.status == status)
                .map(|it| it.condition.id.clone())
                .collect(),
            ..self.audit_event(action, &Person::system(), None)
        };
        let decided = AuditEvent { verdict: self.run.header.verdict, ..event(Action::Decided, Status::Open) };
        let fixed = Some(event(Action::Fixed, Status::Fixed)).filter(|event| !event.conditions.is_empty());
        [decided].into_iter().chain(fixed).map(Effect::Audit).collect()
    }
}
