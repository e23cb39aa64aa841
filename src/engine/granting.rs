//! What operators allow beforehand: standing approvals and budgets. Each change is audited in its own commit.

use std::sync::Arc;

use squad_ports::{Clock, Timestamp};

use crate::{
    Caller, Error, Policy, Remark, Usd,
    budget::{Allowances, Budget, Grant, Holder, Ledger, Month, Revocation, StandingApproval},
    retry,
    run::{Action, AuditEvent},
    storage::{Storage, keys},
    text::comma_list,
    views::report::{BudgetReport, StandingReport},
};

pub struct Granting {
    pub(super) storage: Arc<Storage>,
    pub(super) policy: Arc<Policy>,
    pub(super) clock: Arc<dyn Clock>,
}

impl Granting {
    /// Newest first, with those that have ended.
    pub async fn standing(&self, operator: &Caller) -> Result<Vec<StandingReport>, Error> {
        let standing = self.allowances(operator).await?.standing.into_iter().rev();
        Ok(standing.map(|standing| StandingReport::new(standing, self.clock.now())).collect())
    }

    pub async fn grant(
        &self,
        operator: &Caller,
        grant: Grant,
        comment: Remark,
    ) -> Result<StandingReport, Error> {
        let grant = Grant { holder: self.meant(operator, grant.holder)?, ..grant };
        let new = StandingApproval::new(grant, operator, comment.text(), &self.policy, self.clock.now())?;
        let grant = |allowances: &mut Allowances, ledger: &Ledger, now| {
            require_no_likelier_subject(&new.grant.holder, ledger)?;
            // A commit whose reply was lost may have landed.
            if allowances.standing(&new.id).is_none() {
                allowances.grant(new.clone())?;
            }
            let event = AuditEvent {
                standing: Some(new.id.clone()),
                grant: Some(new.grant.clone()),
                ..AuditEvent::new(Action::Granted, operator.person(), now, comment.text())
            };
            Ok((StandingReport::new(new.clone(), now), event))
        };
        retry::through_outage(&*self.clock, retry::STORE_HICCUP, || self.change(operator, grant)).await
    }

    /// The runs that it has released are held before their next call. Revoking twice changes nothing.
    pub async fn revoke(
        &self,
        operator: &Caller,
        id: &str,
        comment: Remark,
    ) -> Result<StandingReport, Error> {
        self.change(operator, |allowances, _, now| {
            let revoked = allowances.revoke(id, Revocation { by: operator.person().clone(), at: now })?;
            let event = AuditEvent {
                standing: Some(revoked.id.clone()),
                ..AuditEvent::new(Action::Revoked, operator.person(), now, comment.text())
            };
            Ok((StandingReport::new(revoked.clone(), now), event))
        })
        .await
    }

    /// With what has been spent under each in this month.
    pub async fn budgets(&self, operator: &Caller) -> Result<Vec<BudgetReport>, Error> {
        let budgets = self.allowances(operator).await?.budgets;
        let month = Month::of(self.clock.now());
        let (ledger, _) = self.storage.of(operator.tenant()).get_or_default(&keys::ledger(&month)).await?;
        Ok(budgets.into_iter().map(|budget| BudgetReport::new(budget, month.clone(), &ledger)).collect())
    }

    /// What its holder has spent already in this month counts.
    pub async fn set_budget(
        &self,
        operator: &Caller,
        holder: Holder,
        month: Usd,
        comment: Remark,
    ) -> Result<BudgetReport, Error> {
        let holder = self.meant(operator, holder)?;
        self.change(operator, |allowances, ledger, now| {
            require_no_likelier_subject(&holder, ledger)?;
            let budget = Budget { holder: holder.clone(), month, by: operator.person().clone(), at: now };
            allowances.set_budget(budget.clone())?;
            Ok(budget_changed(
                budget,
                ledger,
                AuditEvent::new(Action::Budgeted, operator.person(), now, comment.text()),
            ))
        })
        .await
    }

    pub async fn revoke_budget(
        &self,
        operator: &Caller,
        holder: Holder,
        comment: Remark,
    ) -> Result<BudgetReport, Error> {
        self.change(operator, |allowances, ledger, now| {
            // As it is listed, it can be revoked even after its issuer has left the settings.
            let budget = allowances
                .remove_budget(&holder)
                .or_else(|_| allowances.remove_budget(&self.meant(operator, holder.clone())?))?;
            Ok(budget_changed(
                budget,
                ledger,
                AuditEvent::new(Action::Revoked, operator.person(), now, comment.text()),
            ))
        })
        .await
    }

    fn meant(&self, operator: &Caller, holder: Holder) -> Result<Holder, Error> {
        operator.require_operator()?;
        match holder {
            Holder::Subject(typed) => {
                self.policy.issuers.subject(operator.tenant(), &typed).map(Holder::Subject)
            }
            group => Ok(group),
        }
    }

    async fn allowances(&self, operator: &Caller) -> Result<Allowances, Error> {
        operator.require_operator()?;
        Ok(self.storage.of(operator.tenant()).get_or_default(&keys::allowances()).await?.0)
    }

    async fn change<T>(
        &self,
        operator: &Caller,
        rule: impl Fn(&mut Allowances, &Ledger, Timestamp) -> Result<(T, AuditEvent), Error>,
    ) -> Result<T, Error> {
        operator.require_operator()?;
        let records = self.storage.of(operator.tenant());
        let change = || async {
            let now = self.clock.now();
            let month = Month::of(now);
            let (allowances_key, ledger_key) = (keys::allowances(), keys::ledger(&month));
            let ((before, version), (ledger, ledger_version)) = tokio::try_join!(
                records.get_or_default(&allowances_key),
                records.get_or_default(&ledger_key)
            )?;
            let mut allowances = before.clone();
            let (result, event) = rule(&mut allowances, &ledger, now)?;
            if allowances != before {
                self.storage.register(operator.tenant()).await?;
                let writes = vec![
                    allowances_key.put(version, &allowances),
                    // Every reservation writes the ledger, so none that was made on the old terms lands after this.
                    keys::ledger_under(&allowances, &month).put(ledger_version, &ledger),
                    keys::audit_event(&event, 0).create(&event),
                ];
                records.commit(writes).await?;
            }
            Ok(result)
        };
        retry::through_lost_races(&*self.clock, change).await
    }
}

fn budget_changed(budget: Budget, ledger: &Ledger, event: AuditEvent) -> (BudgetReport, AuditEvent) {
    let event = AuditEvent { budget: Some((budget.holder.clone(), budget.month)), ..event };
    (BudgetReport::new(budget, Month::of(event.at), ledger), event)
}

/// A person's name, or a subject without its issuer, would be stored as typed and bind nobody.
fn require_no_likelier_subject(holder: &Holder, ledger: &Ledger) -> Result<(), Error> {
    let Holder::Subject(typed) = holder else { return Ok(()) };
    let is_meant = |subject: &&String| {
        subject.split_once('#').is_some_and(|(_, bare)| bare == typed)
            || ledger.names.get(*subject).is_some_and(|name| name.eq_ignore_ascii_case(typed))
    };
    let meant = Vec::from_iter(ledger.by_person.keys().filter(is_meant));
    if meant.is_empty() || ledger.by_person.contains_key(typed) {
        return Ok(());
    }
    Err(Error::Invalid(format!(
        "that is nobody's whole subject; give it as `spend` does: {}",
        comma_list(meant)
    )))
}
