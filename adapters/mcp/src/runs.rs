//! The tools that start and follow runs.

use rmcp::model::{CreateTaskResult, ProgressNotificationParam};
use squad_catalog::{
    Tool,
    call::{Cancel, Continue, FetchStep, RunRequest, Status},
};
use squad_core::{
    Caller, CouncilAccess, Error, Order, Remark,
    memory::READ_SCOPE,
    review::ReviewOrder,
    routing::Meaning,
    run::Run,
    text::comma_list,
    views::charter::CharterOptions,
    views::report::{self, StepStatus},
};
use tokio::sync::mpsc;

use crate::{
    Server, Visitor,
    handler::{Answer, Context},
    reply::{self, Cursor, Paging, Reply},
    tasks,
};

impl Server {
    pub(crate) async fn start(
        &self,
        tool: &Tool,
        mut request: RunRequest,
        visitor: &Visitor,
        context: &Context,
    ) -> Result<Answer, Error> {
        let runs = self.squad.runs();
        let caller = &visitor.caller;
        let traceparent = traceparent(visitor, context);
        if let Some(order) = request.take_review(tool)? {
            let run = self.start_review(caller, ReviewOrder { traceparent, ..order }).await?;
            return self.respond(run, visitor, context).await;
        }
        let enforce = request.enforce;
        let charter_options = request.charter_options();
        let order = request.into_order(tool, self.council_access(), self.squad.casts())?;
        let is_enforced = enforce || (order.options.handles && !runs.has_model());
        let run = if is_enforced {
            runs.start_enforced(caller, order).await?
        } else if runs.has_model() {
            runs.start(caller, Order { traceparent, ..order }).await?
        } else {
            return Ok(self.charter(tool, order, charter_options, caller).await?.into());
        };
        self.respond(run, visitor, context).await
    }

    async fn charter(
        &self,
        tool: &Tool,
        order: Order,
        mut options: CharterOptions,
        caller: &Caller,
    ) -> Result<Reply, Error> {
        let order = self.squad.memory().inform(caller, order).await?;
        if self.shared.options.notes && caller.has_scope(READ_SCOPE) {
            options.notes = self.squad.notes().last_lines(caller).await?;
        }
        let plan = self.squad.planner().plan(caller.tenant(), &order, Meaning::Ignored).await?;
        reply::charter(tool, &order, &plan, &options, self.squad.casts().chosen_by(&order.options)?)
    }

    /// It needs the gate, or the tools by which a client does its steps, and both come with the pipeline.
    async fn start_review(&self, caller: &Caller, order: ReviewOrder) -> Result<Run, Error> {
        if !self.shared.options.pipeline {
            let setting = self.squad.policy().setting_names.pipeline;
            let why = format!("this server reviews no subject until an operator turns on {setting}");
            return Err(Error::refused("pipeline_off", why));
        }
        let runs = self.squad.runs();
        let new = self.squad.reviews().prepare(caller, order).await?;
        if runs.has_model() { runs.admit(caller, new).await } else { runs.admit_enforced(caller, new).await }
    }

    /// To the call that started `run`.
    pub(crate) async fn respond(
        &self,
        run: Run,
        visitor: &Visitor,
        context: &Context,
    ) -> Result<Answer, Error> {
        let caller = &visitor.caller;
        if run.header.waits_for_client() {
            return Ok(self.result(caller, run, None).await?.into());
        }
        if context.client_capabilities().is_some_and(|capabilities| capabilities.supports_tasks()) {
            return Ok(Answer::Task(CreateTaskResult::new(tasks::summary(&run))));
        }
        Ok(self.result(caller, self.wait_for(run, visitor, context).await?, None).await?.into())
    }

    pub(crate) async fn status(
        &self,
        status: Status,
        visitor: &Visitor,
        context: &Context,
    ) -> Result<Reply, Error> {
        let cursor = status.cursor.as_deref().map(str::parse::<Cursor>).transpose()?;
        let run = self.squad.runs().status(&visitor.caller, status.run.id()?).await?;
        let run = if cursor.is_some() { run } else { self.wait_for(run, visitor, context).await? };
        self.result(&visitor.caller, run, cursor).await
    }

    pub(crate) async fn resume(
        &self,
        call: Continue,
        visitor: &Visitor,
        context: &Context,
    ) -> Result<Reply, Error> {
        let run = self.squad.runs().resume(&visitor.caller, call.run.id()?, call.into_submission()?).await?;
        if let Some(receipt) = reply::receipt(&run) {
            return Ok(receipt);
        }
        self.result(&visitor.caller, self.wait_for(run, visitor, context).await?, None).await
    }

    pub(crate) async fn step(&self, fetch: FetchStep, caller: &Caller) -> Result<Reply, Error> {
        let run = self.squad.runs().peek(caller, fetch.run.id()?).await?;
        let step = run.due_step(&fetch.step)?;
        let cast = self.squad.casts().chosen_by(&run.header.options)?.clone();
        self.squad
            .cores()
            .run(caller.tenant(), run.text_bytes(), move || {
                reply::step(&run, step, &cast, fetch.cursor.as_deref())
            })
            .await
    }

    pub(crate) async fn cancel(&self, cancel: Cancel, caller: &Caller) -> Result<Reply, Error> {
        let run = self
            .squad
            .runs()
            .cancel(caller, cancel.run.id()?, Remark::new(cancel.comment.as_deref())?)
            .await?;
        self.result(caller, run, None).await
    }

    pub(crate) async fn result(
        &self,
        caller: &Caller,
        run: Run,
        cursor: Option<Cursor>,
    ) -> Result<Reply, Error> {
        let paging = if self.can_poll(caller) { Paging::Paged(cursor) } else { Paging::Whole };
        let text_bytes = run.text_bytes();
        let server = self.clone();
        let write = move || {
            let casts = server.squad.casts();
            let cast = casts.chosen_by(&run.header.options).unwrap_or(&casts.default);
            reply::run(&run, server.shared.catalog.tool(&run.header.tool), cast, paging)
        };
        self.squad.cores().run(caller.tenant(), text_bytes, write).await
    }

    /// A council that this server would pay for needs the gate, which comes with the pipeline.
    fn council_access(&self) -> CouncilAccess {
        if self.shared.options.pipeline || !self.squad.runs().has_model() {
            CouncilAccess::Open
        } else {
            CouncilAccess::Closed { setting: self.squad.policy().setting_names.pipeline }
        }
    }

    fn can_poll(&self, caller: &Caller) -> bool {
        self.scope_of("squad_status").is_some_and(|scope| caller.has_scope(scope))
    }

    /// Waits for the run, telling a client that asked of each finished step. The run goes on if the client leaves.
    async fn wait_for(&self, run: Run, visitor: &Visitor, context: &Context) -> Result<Run, Error> {
        let patience = self.can_poll(&visitor.caller).then_some(self.shared.options.reply_deadline);
        let token = context.meta.get_progress_token().filter(|_| visitor.takes_progress);
        let (sender, mut notices) = mpsc::unbounded_channel();
        let mut reported = None;
        let on_change = move |run: &Run| {
            let Some(token) = token.clone() else { return };
            let steps = report::steps(run);
            let with_status = |status| steps.iter().filter(move |step| step.status == status);
            let done = with_status(StepStatus::Completed).count();
            // The protocol wants each notice to show more progress than the last.
            if reported.replace(done) < Some(done) {
                let working = comma_list(with_status(StepStatus::Running).map(|step| &step.role));
                let message = if working.is_empty() {
                    run.header.outcome().to_string()
                } else {
                    format!("working: {working}")
                };
                let notice = ProgressNotificationParam::new(token, done as f64)
                    .with_total(steps.len() as f64)
                    .with_message(message);
                drop(sender.send(notice));
            }
        };
        let notify = async {
            while let Some(notice) = notices.recv().await {
                drop(context.peer.notify_progress(notice).await);
            }
        };
        let following = async {
            tokio::join!(self.squad.runs().follow(&visitor.caller, run.clone(), patience, on_change), notify)
                .0
        };
        context.ct.run_until_cancelled(Box::pin(following)).await.unwrap_or(Ok(run))
    }
}

/// The one in the call itself comes before its transport's.
pub(crate) fn traceparent(visitor: &Visitor, context: &Context) -> Option<String> {
    let in_meta = context.meta.get("traceparent").and_then(|value| value.as_str()).map(str::to_owned);
    in_meta.or(visitor.traceparent.clone())
}
