//! What becomes of each record that stays.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    sync::Arc,
};

use squad_ports::{Decision, RunId, Timestamp};

use crate::{
    Person,
    budget::{Allowances, Holder, Ledger, Revocation},
    conversation::Session,
    decision::{Closer, Closure, Condition, Tracked},
    review::{Since, id_of_objection},
    rooms::{Posted, Roster},
    run::{Action, AuditEvent, Entry, Run, RunHeader},
    storage::with_replaced,
};

/// Where a text cannot be missing.
const ERASED: &str = "(erased)";
/// An answer that has fewer of their characters in a row may well not be repeating them.
const LEAST_PHRASE_CHARS: usize = 12;

/// What is known of the person.
#[derive(Default)]
pub(super) struct Redaction {
    pub subject: String,
    /// What their tokens have called them.
    pub names: BTreeSet<String>,
    /// Those that they requested.
    pub runs: HashSet<RunId>,
    titles: HashSet<String>,
    /// What they said at the pauses of runs.
    feedback: HashMap<RunId, Vec<String>>,
    /// The ids and titles of the findings on their runs, as the reviews that followed those up have them.
    findings: HashSet<(String, String)>,
    /// The ids of the conditions that they waived.
    waived: HashSet<String>,
}

impl Redaction {
    pub(super) fn of(subject: &str) -> Self {
        Self { subject: subject.into(), ..Self::default() }
    }

    pub(super) fn learn_from_run(&mut self, header: &RunHeader) {
        self.runs.insert(header.id);
        self.titles.insert(header.title.clone());
        self.names.extend(header.requester.name.clone());
    }

    /// This comes after all of their runs.
    pub(super) fn learn_from_follow_up(&mut self, since: &Since) {
        if since.run.is_some_and(|run| self.runs.contains(&run)) {
            let conditions = since.findings.iter().map(|earlier| &earlier.condition);
            self.findings.extend(conditions.map(|it| (it.id.clone(), it.title.clone())));
        }
    }

    pub(super) fn learn_from_audit(&mut self, event: AuditEvent) {
        if event.by != self.subject {
            return;
        }
        self.names.extend(event.by_name);
        match (event.action, event.run) {
            (Action::Continued, Some(run)) => self.feedback.entry(run).or_default().extend(event.comment),
            (Action::Waived, _) => self.waived.extend(event.conditions),
            _ => {}
        }
    }

    pub(super) fn is_author(&self, author: Option<&String>) -> bool {
        author == Some(&self.subject)
    }

    /// A session that does not say whose it is has their questions, each of which was a run.
    pub(super) fn owns(&self, session: &Session) -> bool {
        let was_theirs = |question: &String| self.titles.contains(&RunHeader::title_of(question));
        match &session.owner {
            Some(owner) => *owner == self.subject,
            None => session.history.0.iter().any(|exchange| was_theirs(&exchange.question)),
        }
    }

    /// Whether someone else's run must be read in full.
    pub(super) fn may_be_in(&self, header: &RunHeader) -> bool {
        let mut redacted = header.clone();
        self.header(&mut redacted);
        redacted != *header
            || self.feedback.contains_key(&header.id)
            || header.options.project.is_some()
            || header.plan.since.is_some()
    }

    pub(super) fn run(&self, run: &mut Run) {
        self.header(&mut run.header);
        if let Some(recalled) = &mut run.brief.recalled {
            let raised = Vec::from_iter(self.findings.iter().map(|(id, _)| id.as_str()));
            recalled.forget(&self.subject, &self.waived, &raised);
        }
        let said = self.feedback.get(&run.header.id).map_or(&[][..], Vec::as_slice);
        let mut phrases = self.take_carried_findings(run);
        phrases.extend(said.iter().cloned());
        phrases.retain(|phrase| phrase.chars().count() >= LEAST_PHRASE_CHARS);
        // The id of a council's condition comes from its words, and a closure must follow it.
        for Tracked { condition, .. } in run.conditions() {
            let words =
                phrases.iter().fold(condition.title.clone(), |words, phrase| words.replace(phrase, ERASED));
            let closure = run.header.closures.iter_mut().find(|closure| closure.id == condition.id);
            if let Some(closure) =
                closure.filter(|_| !run.header.plan.is_review() && words != condition.title)
            {
                closure.id = id_of_objection(&words);
            }
        }
        for entry in &mut run.journal.0 {
            let redacted = match &**entry {
                Entry::Feedback { wave, text } if said.contains(text) => {
                    Entry::Feedback { wave: *wave, text: ERASED.into() }
                }
                Entry::Answer(answer) if !phrases.is_empty() => {
                    Entry::Answer(with_replaced(answer, &phrases, ERASED))
                }
                _ => continue,
            };
            *entry = Arc::new(redacted);
        }
    }

    /// Empties the findings that the run carries from theirs, and returns their quotes. One that quotes the run's own
    /// subject is no longer only about their text. The others stay open, as findings that quote nothing.
    fn take_carried_findings(&self, run: &mut Run) -> Vec<String> {
        let files = run.brief.pinned.iter().flat_map(|pinned| &pinned.subject.files);
        let is_only_theirs = |it: &&mut Condition| {
            self.findings.contains(&(it.id.clone(), it.title.clone()))
                && (it.quote.is_empty() || !files.clone().any(|file| file.text.contains(&it.quote)))
        };
        let empty = |condition: &mut Condition| {
            (condition.title, condition.why, condition.fix) = (ERASED.into(), String::new(), String::new());
            if files.clone().all(|file| file.path != condition.path) {
                condition.path.clear();
            }
            std::mem::take(&mut condition.quote)
        };
        let findings = run.header.plan.since.iter_mut().flat_map(|since| &mut Arc::make_mut(since).findings);
        findings.map(|earlier| &mut earlier.condition).filter(is_only_theirs).map(empty).collect()
    }

    fn header(&self, header: &mut RunHeader) {
        if let Some(decision) = header.gate.as_mut().and_then(|gate| gate.decision.as_mut()) {
            self.decision(Some(header.id), decision);
        }
        header.closures.iter_mut().for_each(|closure| self.closure(closure));
        let carried = header.plan.since.iter_mut().flat_map(|since| &mut Arc::make_mut(since).findings);
        carried.filter_map(|earlier| earlier.waiver.as_mut()).for_each(|closure| self.closure(closure));
    }

    fn closure(&self, closure: &mut Closure) {
        if matches!(&closure.by, Closer::Operator { person, .. } if person.subject == self.subject) {
            closure.by = Closer::Operator { person: Person::erased(), reason: ERASED.into() };
        }
    }

    pub(super) fn decision(&self, run: Option<RunId>, decision: &mut Decision) {
        self.remark(run, &mut decision.by, &mut decision.by_name, &mut decision.comment);
    }

    pub(super) fn audit_event(&self, event: &mut AuditEvent) {
        self.remark(event.run, &mut event.by, &mut event.by_name, &mut event.comment);
        let granted = event.grant.as_mut().map(|grant| &mut grant.holder);
        if granted
            .or(event.budget.as_mut().map(|(holder, _)| holder))
            .is_some_and(|holder| self.holder(holder))
        {
            event.comment = None;
        }
    }

    /// What others said of one of their runs goes too, since it tends to repeat the request.
    fn remark(
        &self,
        run: Option<RunId>,
        by: &mut String,
        name: &mut Option<String>,
        comment: &mut Option<String>,
    ) {
        if *by == self.subject {
            (*by, *name, *comment) = (Person::erased().subject, None, None);
        } else if run.is_some_and(|run| self.runs.contains(&run)) {
            *comment = None;
        }
    }

    /// This and the next return whether it was them.
    fn holder(&self, holder: &mut Holder) -> bool {
        let is_them = matches!(holder, Holder::Subject(subject) if *subject == self.subject);
        if is_them {
            *holder = Holder::Subject(Person::erased().subject);
        }
        is_them
    }

    pub(super) fn person(&self, person: &mut Person) -> bool {
        let is_them = person.subject == self.subject;
        if is_them {
            *person = Person::erased();
        }
        is_them
    }

    pub(super) fn ledger(&self, ledger: &mut Ledger) {
        ledger.names.remove(&self.subject);
        if let Some(spent) = ledger.by_person.remove(&self.subject) {
            *ledger.by_person.entry(Person::erased().subject).or_default() += spent;
        }
    }

    /// A standing approval that they gave or held ends, since nobody answers for it. Returns how many it changed.
    pub(super) fn allowances(&self, allowances: &mut Allowances, now: Timestamp) -> usize {
        let mut count = 0;
        for standing in &mut allowances.standing {
            let has_revoked = standing.revocation.as_mut().is_some_and(|it| self.person(&mut it.by));
            let is_theirs = self.person(&mut standing.by) | self.holder(&mut standing.grant.holder);
            if is_theirs {
                standing.comment = None;
                standing.revocation.get_or_insert(Revocation { by: Person::system(), at: now });
            }
            count += usize::from(is_theirs || has_revoked);
        }
        allowances.budgets.retain_mut(|budget| {
            let is_their_own = self.holder(&mut budget.holder);
            count += usize::from(self.person(&mut budget.by) || is_their_own);
            !is_their_own
        });
        count
    }

    /// It keeps its place, so that threads and inboxes stay whole.
    pub(super) fn message(&self, posted: &mut Posted) {
        if self.is_author(posted.author.as_ref()) {
            posted.author = Some(Person::erased().subject);
            posted.message.subject = None;
            posted.message.body = ERASED.into();
        }
    }

    /// A team that they made and its members go on under their ids.
    pub(super) fn roster(&self, roster: &mut Roster) {
        if self.is_author(roster.founder.as_ref()) {
            roster.founder = Some(Person::erased().subject);
            roster.team.name = roster.team.id.clone();
            roster.team.description = None;
            for member in &mut roster.team.members {
                (member.name, member.role_label, member.skills) = (None, None, Vec::new());
            }
        }
    }
}
