//! What callers do with a run: start it, follow it and steer it.

use std::{sync::Arc, time::Duration};

use squad_ports::{Clock, Decision, Finish, HoldId, Ruling, RunId, TenantId};
use uuid::Uuid;

use super::{
    driver::Driver,
    drivers::Drivers,
    following::Following,
    hints::Hints,
    holds::Holds,
    models::Models,
    transaction::{Command, Transactions},
    watch::Watches,
};
use crate::{
    Caller, Casts, Denial, Error, Job, Order, Policy, Remark,
    decision::{Resolution, Tracked},
    memory::Memory,
    review::AnswerChecker,
    routing::{Meaning, Planner},
    run::{
        Draft, Effects, Forecast, Performer, Run, RunHeader, Submission,
        commands::{admit, cancel, close, decide, resume, retry, submit},
    },
    storage::Storage,
    sync::Shutdown,
};

pub struct Runs {
    pub(super) storage: Arc<Storage>,
    pub(super) casts: Arc<Casts>,
    pub(super) planner: Arc<Planner>,
    pub(super) memory: Arc<Memory>,
    pub(super) models: Arc<Models>,
    pub(super) checker: AnswerChecker,
    pub(super) transactions: Arc<Transactions>,
    pub(super) watches: Arc<Watches>,
    pub(super) hints: Arc<Hints>,
    pub(super) holds: Arc<Holds>,
    pub(super) drivers: Arc<Drivers>,
    pub(super) following: Following,
    pub(super) policy: Arc<Policy>,
    pub(super) clock: Arc<dyn Clock>,
    pub(super) shutdown: Shutdown,
}

impl Runs {
    /// Without one, this process can read and decide on runs but drives none.
    pub fn has_model(&self) -> bool {
        self.models.providers().is_ok()
    }

    pub fn require_model(&self) -> Result<(), Error> {
        self.models.providers().map(drop)
    }

    /// Routes `order` and records its run, which is then held or running.
    pub async fn start(self: &Arc<Self>, caller: &Caller, order: Order) -> Result<Run, Error> {
        self.start_as(RunId::random(), caller, order).await
    }

    pub(crate) async fn start_as(
        self: &Arc<Self>,
        id: RunId,
        caller: &Caller,
        order: Order,
    ) -> Result<Run, Error> {
        let is_pipeline = order.job == Job::Pipeline;
        self.admit_as(caller, self.prepare_as(id, caller, order).await?, is_pipeline).await
    }

    /// A local caller's run as [`start`](Self::start) would plan it. Nothing is stored until it is admitted.
    pub async fn prepare(&self, caller: &Caller, order: Order) -> Result<Run, Error> {
        self.prepare_as(RunId::random(), caller, order).await
    }

    async fn prepare_as(&self, id: RunId, caller: &Caller, order: Order) -> Result<Run, Error> {
        self.require_model()?;
        let order = self.memory.inform(caller, order).await?;
        let cast = self.casts.chosen_by(&order.options)?;
        self.policy.models.require_those_of(&cast.board, self.policy.setting_names.models_file)?;
        let meaning = if self.policy.triage && order.options.teams.is_empty() {
            Meaning::Triaged
        } else {
            Meaning::Ignored
        };
        let run = self.plan(id, caller, order, meaning).await?;
        run.require_room_for_prompts(cast, &self.policy)?;
        Ok(run)
    }

    /// What a run that has been prepared will cost, at the prices that are set. It calls no model.
    pub fn forecast(&self, run: &Run) -> Result<Forecast, Error> {
        let Policy { models, setting_names, .. } = &*self.policy;
        if let Some(step) = run.header.plan.possible_steps().find(|step| models.get(&step.model).is_none()) {
            return Err(Error::refused(
                "board_invalid",
                models.no_such(&step.model, setting_names.models_file),
            ));
        }
        Ok(Forecast::of(run, self.casts.chosen_by(&run.header.options)?, &self.policy)?)
    }

    /// Records a review, or a local caller's run, that has been prepared. It is then held or running.
    pub async fn admit(self: &Arc<Self>, caller: &Caller, new: Run) -> Result<Run, Error> {
        self.admit_as(caller, new, false).await
    }

    async fn plan(&self, id: RunId, caller: &Caller, order: Order, meaning: Meaning) -> Result<Run, Error> {
        let plan = self.planner.plan(caller.tenant(), &order, meaning).await?;
        let run = admit::new_run(id, admit::NewRun::of(order, plan), caller, self.clock.now());
        run.require_room_for_standards(self.casts.chosen_by(&run.header.options)?, &self.policy)?;
        Ok(run)
    }

    async fn admit_as(self: &Arc<Self>, caller: &Caller, new: Run, is_pipeline: bool) -> Result<Run, Error> {
        self.models.terms(&new.header)?.require_models(&new.header.plan)?;
        let tenant = caller.tenant().clone();
        let needs_approval = admit::needs_approval(caller, is_pipeline, &new.header.plan);
        let runs = self.clone();
        // A caller who hangs up must not leave a reservation without its driver.
        let admission = async move {
            runs.storage.register(&tenant).await?;
            if needs_approval {
                runs.admit_gated(&tenant, &new).await
            } else {
                runs.admit_running(&tenant, &new).await
            }
        };
        self.shutdown.detached(Box::pin(admission)).await
    }

    /// Records a run whose steps the caller's own model will write.
    pub async fn start_enforced(&self, caller: &Caller, order: Order) -> Result<Run, Error> {
        let order = self.memory.inform(caller, order).await?;
        self.admit_enforced(caller, self.plan(RunId::random(), caller, order, Meaning::Ignored).await?).await
    }

    /// The same, for a review that has been prepared.
    pub async fn admit_enforced(&self, caller: &Caller, new: Run) -> Result<Run, Error> {
        if self.has_model() {
            let why = "`enforce` is for servers without a model; this one performs the steps itself, so leave it out";
            return Err(Error::Invalid(why.into()));
        }
        let tenant = caller.tenant();
        self.storage.register(tenant).await?;
        let admit = once(|draft| admit::enforced(draft, caller, self.policy.caps));
        self.transactions.apply_idempotent(tenant, &new, admit).await
    }

    /// The run as it stands. If nobody drives it, this process may take it up.
    pub async fn status(&self, caller: &Caller, id: RunId) -> Result<Run, Error> {
        self.following.catch_up(caller.tenant(), self.storage.header_for(caller, id).await?).await
    }

    /// Waits while the run is running, for `patience` at most, and shows `on_change` the states that it passes.
    pub async fn follow(
        &self,
        caller: &Caller,
        run: Run,
        patience: Option<Duration>,
        on_change: impl FnMut(&Run) + Send,
    ) -> Result<Run, Error> {
        self.following.follow(caller.tenant(), run, patience, on_change).await
    }

    /// Decides on a held run, and returns the decision that stands. Saying the same again changes nothing.
    ///
    /// With `hold`, the decision counts only for the hold of that number, which the operator has read.
    pub async fn decide(
        &self,
        operator: &Caller,
        id: RunId,
        ruling: Ruling,
        comment: Remark,
        hold: Option<u32>,
    ) -> Result<(Run, Decision), Error> {
        operator.require_operator()?;
        let tenant = operator.tenant();
        let _shared = self.watches.open(tenant, id);
        let mut header = self.holds.resolve(tenant, self.storage.header_for(operator, id).await?).await?;
        decide::require_may_rule(operator, ruling, &header, &self.policy)?;
        if let Some(number) = header.open_hold() {
            if hold.is_some_and(|read| read != number) {
                return Err(Error::StaleHold);
            }
            let by = operator.person().clone();
            let decision = Decision {
                ruling,
                by: by.subject,
                by_name: by.name,
                at: self.clock.now(),
                comment: comment.text(),
            };
            header = self
                .holds
                .decide(&HoldId { tenant: tenant.clone(), run: id, number }, header, decision)
                .await?;
        }
        let standing = header.gate.as_ref().and_then(|gate| gate.decision.clone());
        let Some(decision) = standing.filter(|decision| decision.ruling == ruling) else {
            let verb = if ruling == Ruling::Approve { "approved" } else { "rejected" };
            return Err(Error::WrongState { outcome: header.outcome(), needed: "held", verb });
        };
        Ok((self.try_to_drive(tenant, header).await?, decision))
    }

    /// Lets a paused run do its next wave or, for an enforced run, takes the output of one step.
    pub async fn resume(&self, caller: &Caller, id: RunId, submission: Submission) -> Result<Run, Error> {
        let tenant = caller.tenant();
        let run = self.peek(caller, id).await?;
        if run.header.performer == Performer::Client {
            return self.submit(caller, &run, &submission).await;
        }
        if submission.step.is_some() || submission.output.is_some() {
            let why = "this run's steps are written by the server, so it takes no `step` or `output`";
            return Err(Error::Invalid(why.into()));
        }
        self.restart(tenant, &run, |draft, hint| {
            resume::resume(draft, caller.person(), &submission.feedback, hint)
        })
        .await
    }

    pub async fn cancel(&self, caller: &Caller, id: RunId, comment: Remark) -> Result<Run, Error> {
        let run = self.peek(caller, id).await?;
        let command = |draft: &mut Draft| cancel::cancel(draft, caller.person(), &comment);
        self.transactions.apply_idempotent(caller.tenant(), &run, command).await
    }

    /// Runs a failed run again from its journal.
    pub async fn retry(&self, operator: &Caller, id: RunId, comment: Remark) -> Result<Run, Error> {
        operator.require_operator()?;
        let run = self.peek(operator, id).await?;
        self.restart(operator.tenant(), &run, |draft, hint| {
            retry::retry(draft, operator.person(), &comment, hint)
        })
        .await
    }

    /// Closes or waives one of the run's blockers and conditions, also in the reviews that have carried it on.
    pub async fn close_condition(
        &self,
        operator: &Caller,
        id: RunId,
        condition: &str,
        resolution: Resolution,
        reason: Remark,
    ) -> Result<(Run, Tracked), Error> {
        operator.require_operator()?;
        let run = self.peek(operator, id).await?;
        let command =
            |draft: &mut Draft| close::close(draft, operator, condition, resolution, &reason, &self.policy);
        let run = self.transactions.apply_idempotent(operator.tenant(), &run, command).await?;
        for later in self.storage.runs(operator.tenant()).latest_follow_ups(id).await? {
            let later = self.peek(operator, later).await?;
            if close::find(&later, condition).is_ok_and(|tracked| tracked.is_open()) {
                self.transactions.apply_idempotent(operator.tenant(), &later, command).await?;
            }
        }
        let closed = close::find(&run, condition)?;
        Ok((run, closed))
    }

    async fn submit(&self, caller: &Caller, run: &Run, submission: &Submission) -> Result<Run, Error> {
        let (step, output) = submission.answer_in(run)?;
        run.require_its_board(self.casts.chosen_by(&run.header.options).unwrap_or(&self.casts.default))?;
        let checked = self.checker.check(caller.tenant(), run, step, output, Finish::Complete).await;
        let checked =
            checked.map(|reading| submit::Checked { turns: run.journal.answers(step).count(), reading });
        let command = |draft: &mut Draft| submit::submit(draft, submission, checked.as_ref());
        self.transactions.apply(caller.tenant(), run, command).await
    }

    /// The run as it is stored, for one who may steer it. Unlike [`status`](Self::status), it sets nothing going.
    pub async fn peek(&self, caller: &Caller, id: RunId) -> Result<Run, Error> {
        Ok(self.watches.load(caller.tenant(), self.storage.header_to_steer(caller, id).await?).await?)
    }

    async fn admit_gated(&self, tenant: &TenantId, new: &Run) -> Result<Run, Error> {
        let terms = &self.models.terms(&new.header)?;
        let admit = |hint| {
            self.transactions.apply_idempotent(
                tenant,
                new,
                once(move |draft| admit::gated(draft, hint, terms)),
            )
        };
        let _shared = self.watches.open(tenant, new.id());
        let run = self.hints.around(tenant, new.id(), admit).await?;
        if run.header.standing().is_some() { self.try_to_drive(tenant, run.header).await } else { Ok(run) }
    }

    async fn admit_running(&self, tenant: &TenantId, new: &Run) -> Result<Run, Error> {
        let terms = &self.models.terms(&new.header)?;
        let claim = self.drivers.claim(tenant, new.id());
        let claim = claim.ok_or(Error::WrongState {
            outcome: crate::run::Outcome::Running,
            needed: "new",
            verb: "started",
        })?;
        let holder = claim.holder;
        let admit = |hint| {
            self.transactions.apply_idempotent(
                tenant,
                new,
                once(move |draft| admit::running(draft, hint, holder, terms)),
            )
        };
        let run = self.hints.around(tenant, new.id(), admit).await?;
        Driver::new(claim, run.clone()).spawn();
        Ok(run)
    }

    /// Applies a `command` that makes the run a running one again.
    async fn restart(
        &self,
        tenant: &TenantId,
        run: &Run,
        command: impl Fn(&mut Draft, Uuid) -> Result<Effects, Error> + Send + Sync,
    ) -> Result<Run, Error> {
        let _shared = self.watches.open(tenant, run.id());
        let command = &command;
        let apply =
            |hint| self.transactions.apply(tenant, run, move |draft: &mut Draft| command(draft, hint));
        self.try_to_drive(tenant, self.hints.around(tenant, run.id(), apply).await?.header).await
    }

    /// The change itself is stored, so a failure to start is no failure of the request: the hint finds a driver later.
    async fn try_to_drive(&self, tenant: &TenantId, header: RunHeader) -> Result<Run, Error> {
        let header = self.drivers.adopt(tenant, header.clone()).await.unwrap_or_else(|error| {
            tracing::warn!(run_id = %header.id, %error, "the run could not start yet");
            header
        });
        Ok(self.watches.load(tenant, header).await?)
    }
}

/// Skips `admit` when an earlier try landed and only its reply was lost.
fn once(admit: impl Fn(&mut Draft) -> Result<Effects, Denial> + Send + Sync) -> impl Command {
    move |draft: &mut Draft| {
        if draft.run.header.revision == 0 { Ok(admit(draft)?) } else { Ok(Effects::new()) }
    }
}
