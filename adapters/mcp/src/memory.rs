//! The tools that look back at one's own runs.

use serde_json::json;
use squad_catalog::{
    Tool,
    call::{Ask, FindRuns, HistoryOp, HistoryQuery},
};
use squad_core::{
    Caller, Error, Order,
    memory::Project,
    views::history::{self, History},
};

use crate::{
    Server, Visitor,
    handler::{Answer, Context},
    reply::{self, Reply},
    runs::traceparent,
};

impl Server {
    pub(crate) async fn find_runs(&self, find: FindRuns, caller: &Caller) -> Result<Reply, Error> {
        let (found, next) = self.squad.memory().find(caller, find.into_query()?).await?;
        Ok(reply::found_runs(&found, next.map(|cursor| cursor.to_string())))
    }

    pub(crate) async fn ask(
        &self,
        tool: &Tool,
        ask: Ask,
        visitor: &Visitor,
        context: &Context,
    ) -> Result<Answer, Error> {
        let (runs, caller) = (self.squad.runs(), &visitor.caller);
        let id = self.squad.oversight().find(caller, &ask.run.name()?).await?;
        let order = self
            .squad
            .memory()
            .question(caller, runs.peek(caller, id).await?, &tool.id, &ask.question)
            .await?;
        if !runs.has_model() {
            return Ok(reply::question(id, &order.brief).into());
        }
        let run = runs.start(caller, Order { traceparent: traceparent(visitor, context), ..order }).await?;
        self.respond(run, visitor, context).await
    }

    pub(crate) async fn history(&self, query: HistoryQuery, caller: &Caller) -> Result<Reply, Error> {
        let HistoryQuery { project, op, prefix, path } = query;
        let (memory, project): (_, Project) = (self.squad.memory(), project.parse()?);
        let path = path.map(|path| path.trim().to_owned());
        let (runs, has_more) = match (&op, path.as_deref().map(history::run_of)) {
            (HistoryOp::Read, None) => {
                return Err(Error::Invalid("`read` needs a `path`, which `list` gives".into()));
            }
            (HistoryOp::Read, Some(Some(id))) => {
                (Vec::from_iter(memory.own_run(caller, &project, id).await?), false)
            }
            _ => memory.latest(caller, &project, history::MOST_RUNS).await?,
        };
        let text_bytes = runs.iter().map(|run| run.text_bytes()).sum();
        let answer = move || {
            let history = History::of(&runs);
            match op {
                HistoryOp::Index => Some(history.index()),
                HistoryOp::List => Some(history.list(prefix.as_deref())),
                HistoryOp::Read => history.read(&path.unwrap_or_default()),
            }
        };
        let answer = self.squad.cores().run(caller.tenant(), text_bytes, answer).await;
        let mut answer = answer.ok_or_else(|| {
            Error::refused(
                "history_not_found",
                "your runs in this project have no such file; `list` names those that they have",
            )
        })?;
        answer["project"] = json!(project);
        if has_more {
            answer["message"] =
                format!("This covers the newest {} runs; squad_runs finds older ones.", history::MOST_RUNS)
                    .into();
        }
        Ok(Reply::data(answer))
    }
}
