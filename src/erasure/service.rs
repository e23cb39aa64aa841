//! Goes over a tenant's records. What shows which are the person's goes last, so a second try finishes the first.

use std::{
    collections::{BTreeMap, HashSet},
    sync::Arc,
};

use squad_ports::{BadRecord, BlobRenderSink, Clock, Key, RunId, StoreError, TenantId, Timestamp};

use super::{ErasureReport, Redacted, Removed, redaction::Redaction};
use crate::{
    Caller, Error, Person, Policy, Remark, Usd,
    engine::Runs,
    retry,
    rooms::Directory,
    run::{Action, AuditEvent},
    storage::{RecordRange, Records, Rewrite, Storage, Stored, Writing, keys, runs::SignatureFate},
    text::counted,
    views::report::Page,
};

pub struct Erasure {
    pub(crate) storage: Arc<Storage>,
    pub(crate) runs: Arc<Runs>,
    pub(crate) decks: Arc<dyn BlobRenderSink>,
    pub(crate) policy: Arc<Policy>,
    pub(crate) clock: Arc<dyn Clock>,
}

/// One erasure under way.
struct Pass<'a> {
    service: &'a Erasure,
    tenant: &'a TenantId,
    records: Records<'a>,
    writing: Writing,
    person: Redaction,
    /// The runs of others.
    others: HashSet<RunId>,
    report: ErasureReport,
    unreadable: Vec<BadRecord>,
}

impl Erasure {
    /// A dry run for each person whom `typed` may stand for, in `tenant` or in any.
    pub async fn find(&self, tenant: Option<TenantId>, typed: &str) -> Result<Vec<ErasureReport>, Error> {
        if typed.is_empty() || [Person::system(), Person::erased()].iter().any(|it| it.subject == typed) {
            return Err(Error::Invalid("the subject must be a person's, as `runs show` gives it".into()));
        }
        let tenants = match tenant {
            Some(tenant) => vec![tenant],
            None => self.storage.tenants().await?,
        };
        let mut reports = Vec::new();
        for tenant in tenants {
            for subject in self.policy.issuers.meanings(&tenant, typed) {
                reports
                    .push(self.erase(&Caller::local(tenant.clone(), ""), &subject, Writing::DryRun).await?);
            }
        }
        Ok(reports)
    }

    pub async fn erase(
        &self,
        operator: &Caller,
        subject: &str,
        writing: Writing,
    ) -> Result<ErasureReport, Error> {
        operator.require_operator()?;
        let mut pass = Pass::new(self, operator.tenant(), subject, writing);
        let suspects = pass.survey(operator).await?;
        pass.redact_runs(suspects).await?;
        pass.redact_notes().await?;
        pass.remove_workflows_and_sessions().await?;
        pass.redact_rooms().await?;
        pass.redact_books().await?;
        pass.redact_audit().await?;
        pass.report.removed.decks = self.decks.count_decks_of(pass.tenant, subject).await?;
        if writing == Writing::Real {
            self.decks.remove_decks_of(pass.tenant, subject).await?;
            self.storage.runs(pass.tenant).remove(&pass.person.runs, &pass.others).await?;
            pass.conclude(operator).await?;
        }
        Ok(ErasureReport {
            unreadable: Page::<()>::of(pass.unreadable.into_iter().map(Err)).unreadable,
            ..pass.report
        })
    }
}

impl<'a> Pass<'a> {
    fn new(service: &'a Erasure, tenant: &'a TenantId, subject: &str, writing: Writing) -> Self {
        let report = ErasureReport {
            tenant: tenant.clone(),
            subject: subject.into(),
            removed: Removed::default(),
            redacted: Redacted::default(),
            signed_again: Vec::new(),
            signature_removed: Vec::new(),
            kept_usd: 0.0,
            unattributed: 0,
            mentioned_in: Vec::new(),
            unreadable: Vec::new(),
        };
        Self {
            service,
            tenant,
            records: service.storage.of(tenant),
            writing,
            person: Redaction::of(subject),
            others: HashSet::new(),
            report,
            unreadable: Vec::new(),
        }
    }

    async fn rewrite<T: Stored>(
        &mut self,
        range: RecordRange<T>,
        mut rule: impl FnMut(&Redaction, &Key, T) -> Rewrite<T>,
    ) -> Result<usize, StoreError> {
        let rule = |key: &_, value| rule(&self.person, key, value);
        self.records.rewrite_each(&range, self.writing, &mut self.unreadable, rule).await
    }

    /// Learns which runs are theirs, and ends those that are under way. Returns the others' that they may be in.
    async fn survey(&mut self, operator: &Caller) -> Result<Vec<RunId>, Error> {
        let mut audit = self.records.walk(&keys::audit());
        while let Some(entry) = audit.next().await? {
            entry.into_iter().for_each(|found| self.person.learn_from_audit(found.value));
        }
        let runs = self.service.storage.runs(self.tenant);
        let mut unfinished = Vec::new();
        let mut suspects = Vec::new();
        let mut followed_up = Vec::new();
        self.unreadable = runs
            .each_header(|header| {
                if header.requester.subject == self.person.subject {
                    self.person.learn_from_run(&header);
                    unfinished.extend((!header.outcome().is_over()).then_some(header.id));
                } else {
                    self.others.insert(header.id);
                    suspects.extend(self.person.may_be_in(&header).then_some(header.id));
                    followed_up.extend(header.plan.since);
                }
            })
            .await?;
        followed_up.iter().for_each(|since| self.person.learn_from_follow_up(since));
        self.report.removed.runs = self.person.runs.len();
        for id in unfinished.into_iter().filter(|_| self.writing == Writing::Real) {
            match self.service.runs.cancel(operator, id, Remark::default()).await {
                Ok(_) | Err(Error::WrongState { .. } | Error::NotFound) => {}
                Err(Error::Store(StoreError::Unreadable(why))) => {
                    self.unreadable.push(runs.unreadable(id, &why))
                }
                Err(error) => return Err(error),
            }
        }
        Ok(suspects)
    }

    async fn redact_runs(&mut self, suspects: Vec<RunId>) -> Result<(), Error> {
        let runs = self.service.storage.runs(self.tenant);
        for id in suspects {
            let rewrite = || async { Ok(runs.rewrite(id, self.writing, |run| self.person.run(run)).await?) };
            match retry::through_lost_races(&*self.service.clock, rewrite).await {
                Ok(None) => {}
                Ok(Some(fate)) => {
                    self.report.redacted.runs_of_others += 1;
                    self.report.signed_again.extend((fate == SignatureFate::Renewed).then_some(id));
                    self.report.signature_removed.extend((fate == SignatureFate::Removed).then_some(id));
                }
                Err(Error::Store(StoreError::Unreadable(why))) => {
                    self.unreadable.push(runs.unreadable(id, &why))
                }
                Err(error) => return Err(error),
            }
        }
        // A page holds one person's cards.
        self.rewrite(keys::shelves(), |person, _, cards| {
            if cards.iter().any(|card| person.runs.contains(&card.run)) {
                Rewrite::Remove
            } else {
                Rewrite::Keep
            }
        })
        .await?;
        Ok(())
    }

    async fn redact_notes(&mut self) -> Result<(), Error> {
        let (list, _) = self.records.get_or_default(&keys::note_list()).await?;
        let subject = self.person.subject.as_str();
        for name in list.names() {
            let key = keys::note(&name);
            let redact = || async {
                let (mut list, version) = self.records.get_or_default(&keys::note_list()).await?;
                let found = self.records.get_each([keys::note(&name)]).await?.pop().flatten();
                if let Some(Ok(note)) = &found
                    && note.value.authors().contains(&Some(subject))
                    && self.writing == Writing::Real
                {
                    let rest = note.value.without_lines_of(subject, self.service.clock.now());
                    let write = if rest.content.is_empty() {
                        list.0.remove(&name.to_string());
                        note.delete()
                    } else {
                        list.0.insert(name.to_string(), rest.content.len());
                        key.put(Some(note.version.clone()), &rest)
                    };
                    self.records.commit(vec![keys::note_list().put(version, &list), write]).await?;
                }
                Ok(found)
            };
            match retry::through_lost_races(&*self.service.clock, redact).await? {
                Some(Ok(note)) => {
                    let authors = note.value.authors();
                    let ErasureReport { removed, redacted, .. } = &mut self.report;
                    let count = if authors.len() == 1 { &mut removed.notes } else { &mut redacted.notes };
                    *count += usize::from(authors.contains(&Some(subject)));
                    self.report.unattributed += usize::from(authors.contains(&None));
                }
                Some(Err(bad)) => self.unreadable.push(bad),
                None => {}
            }
        }
        Ok(())
    }

    async fn remove_workflows_and_sessions(&mut self) -> Result<(), StoreError> {
        let mut unattributed = 0;
        self.report.removed.workflows = self
            .rewrite(keys::workflows(), |person, _, workflow| {
                unattributed += usize::from(workflow.authors.is_empty());
                if workflow.authors.contains(&person.subject) { Rewrite::Remove } else { Rewrite::Keep }
            })
            .await?;
        self.report.unattributed += unattributed;
        self.report.removed.conversations =
            self.rewrite(keys::sessions(), |person, _, session| {
                if person.owns(&session) { Rewrite::Remove } else { Rewrite::Keep }
            })
            .await?;
        Ok(())
    }

    async fn redact_rooms(&mut self) -> Result<(), Error> {
        let mut unattributed = 0;
        self.report.redacted.messages = self
            .rewrite(keys::all_messages(), |person, _, posted| {
                unattributed += usize::from(posted.author.is_none());
                Rewrite::of(posted, |posted| person.message(posted))
            })
            .await?;
        let mut unnamed = Vec::new();
        self.report.redacted.teams = self
            .rewrite(keys::rosters(), |person, _, roster| {
                unattributed += usize::from(roster.founder.is_none());
                Rewrite::of(roster, |roster| {
                    person.roster(roster);
                    unnamed.extend((roster.team.name == roster.team.id).then(|| roster.team.id.clone()));
                })
            })
            .await?;
        self.report.unattributed += unattributed;
        self.rewrite(keys::directory().alone(), |_, _, directory| {
            Rewrite::of(directory, |Directory(listings)| {
                listings
                    .iter_mut()
                    .filter(|it| unnamed.contains(&it.id))
                    .for_each(|it| it.name = it.id.clone());
            })
        })
        .await?;
        Ok(())
    }

    async fn redact_books(&mut self) -> Result<(), StoreError> {
        let now = self.service.clock.now();
        let mut changed = 0;
        self.rewrite(keys::allowances().alone(), |person, _, allowances| {
            Rewrite::of(allowances, |allowances| changed = person.allowances(allowances, now))
        })
        .await?;
        self.report.redacted.allowances = changed;

        let mut by_month = BTreeMap::new();
        self.report.redacted.months_of_spend = self
            .rewrite(keys::ledgers(), |person, month, ledger| {
                by_month.insert(month.clone(), ledger.by_person.get(&person.subject).copied());
                Rewrite::of(ledger, |ledger| person.ledger(ledger))
            })
            .await?;
        self.report.kept_usd = by_month.into_values().flatten().sum::<Usd>().as_dollars();
        Ok(())
    }

    async fn redact_audit(&mut self) -> Result<(), StoreError> {
        self.report.redacted.decisions = self
            .rewrite(keys::decisions(), |person, key, decision| {
                Rewrite::of(decision, |decision| person.decision(keys::decided_run(key), decision))
            })
            .await?;
        self.report.redacted.audit_events = self
            .rewrite(keys::audit(), |person, _, event| Rewrite::of(event, |it| person.audit_event(it)))
            .await?;
        Ok(())
    }

    /// Audits the erasure, gives back the space, and looks for what is left.
    async fn conclude(&mut self, operator: &Caller) -> Result<(), StoreError> {
        if !self.report.found_nothing() {
            let mut by = operator.person().clone();
            self.person.person(&mut by);
            let what =
                format!("one person's text and name, with {}", counted(self.report.removed.runs, "run"));
            let event = AuditEvent::new(Action::Erased, &by, self.service.clock.now(), Some(what));
            self.records.commit(vec![keys::audit_event(&event, 0).create(&event)]).await?;
        }
        self.records.reclaim(Timestamp::MIN).await?;
        let names =
            Vec::from_iter(self.person.names.iter().chain([&self.person.subject]).map(String::as_str));
        self.report.mentioned_in =
            self.records.mentioning(&names).await?.iter().map(ToString::to_string).collect();
        Ok(())
    }
}
