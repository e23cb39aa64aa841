//! Answers a question in a session. Each answer is a run of one step, so caps and the journal hold for it too.

use std::{sync::Arc, time::Duration};

use serde::{Deserialize, Serialize};
use squad_ports::{Clock, RunId, TenantId};
use tokio_util::sync::CancellationToken;

use super::{
    Candidate, Choice, History, candidates,
    sessions::{Ending, SessionId, Sessions, Taken},
};
use crate::{
    Brief, Caller, Cast, Casts, Error, Job, Options, Order,
    engine::Runs,
    reasoning::after_reasoning,
    routing::Planner,
    run::{Outcome, Run},
    storage::keys,
    sync::Shutdown,
    text::comma_list,
    views::report::failure_message,
};

const MAX_ID_BYTES: usize = 256;
const POLL: Duration = Duration::from_millis(100);

#[derive(Debug, Clone, Deserialize)]
pub struct Query {
    pub question: String,
    pub user_id: Option<String>,
    pub session_id: Option<String>,
    pub squad: Option<String>,
    /// The caller's trace, which the answer's run joins.
    #[serde(skip)]
    pub traceparent: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct QueryAnswer {
    pub agent: String,
    pub response: String,
    pub confidence: f64,
    pub reasoning: String,
    pub session_id: String,
    /// What a datasource could not give.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub gaps: Vec<String>,
}

pub struct Conversations {
    pub(crate) sessions: Sessions,
    pub(crate) casts: Arc<Casts>,
    pub(crate) planner: Arc<Planner>,
    pub(crate) runs: Arc<Runs>,
    pub(crate) clock: Arc<dyn Clock>,
    pub(crate) shutdown: Shutdown,
}

/// A query that has been checked and routed.
struct Question {
    caller: Caller,
    text: Arc<str>,
    digest: String,
    session: SessionId,
    session_name: String,
    options: Options,
    cast: Arc<Cast>,
    candidates: Vec<Candidate>,
    traceparent: Option<String>,
    asker_left: CancellationToken,
}

impl Conversations {
    /// Once the question has the session, it is answered and remembered even if the caller stops waiting.
    /// Until then it ends with its caller. A repeat of the question under way gets that one's answer,
    /// and so does one that comes soon after an answer that nobody waited for.
    pub async fn ask(self: &Arc<Self>, caller: &Caller, query: Query) -> Result<QueryAnswer, Error> {
        let question = Arc::new(self.read(caller, query).await?);
        let _while_waiting = question.asker_left.drop_guard_ref();
        let mut joined: Option<(RunId, Choice)> = None;
        loop {
            let session = self.sessions.read(&question.session).await?;
            let now = self.clock.now();
            let busy_with = session.busy_with(now);
            let same_question = session.run_for(&question.digest);
            let choice = question.choose(&session.history);
            let ended = joined.take_if(|(run, _)| same_question != Some(*run));
            if let Some((run, choice)) =
                ended.or_else(|| session.unclaimed_for(&question.digest, now).zip(choice.clone()))
            {
                let found = match self.runs.status(caller, run).await {
                    // It never started, and this repeat is told why by trying for itself.
                    Err(Error::NotFound) => None,
                    found => Some(self.runs.follow(caller, found?, None, |_| ()).await?),
                };
                self.sessions.claim(&question.session, run).await?;
                if let Some(run) = found {
                    return question.answer_from(&run, choice);
                }
            }
            if busy_with.is_some() {
                joined = same_question.zip(choice);
                self.clock.sleep(POLL).await;
            } else if choice.is_none() {
                return Ok(question.nobody_fits());
            } else if let Some(answer) =
                self.shutdown.detached(self.clone().take_and_answer(question.clone())).await?
            {
                return Ok(answer);
            }
        }
    }

    pub(crate) async fn remove_idle(&self, tenant: &TenantId) -> Result<(), Error> {
        self.sessions.remove_idle(tenant).await
    }

    async fn read(&self, caller: &Caller, query: Query) -> Result<Question, Error> {
        let given = |id: Option<String>| id.filter(|id| !id.trim().is_empty());
        let user = given(query.user_id).unwrap_or("kiro-user".into());
        let session_name = given(query.session_id).unwrap_or_else(|| format!("kiro-{user}"));
        if query.question.trim().is_empty() || user.len().max(session_name.len()) > MAX_ID_BYTES {
            return Err(Error::Invalid(format!(
                "`question` must not be blank, and `user_id` and `session_id` hold at most {MAX_ID_BYTES} bytes"
            )));
        }
        let text = Brief::new(&query.question, None)?.request;
        let options = Options { squad: query.squad, ..Options::default() };
        let cast = self.casts.chosen_by(&options)?.clone();
        let tenant = caller.tenant().clone();
        let examine = |text: &str, cast: &Cast| (keys::digest(&text), candidates(text, cast));
        let (digest, candidates) = self.planner.examine(&tenant, &cast, &text, examine).await;
        let key = keys::session(&caller.person().subject, &user, &session_name, cast.name.as_deref());
        Ok(Question {
            caller: caller.clone(),
            text,
            digest,
            session: SessionId { tenant, owner: caller.person().subject.clone(), key },
            session_name,
            options,
            cast,
            candidates,
            traceparent: query.traceparent,
            asker_left: CancellationToken::new(),
        })
    }

    /// `None` if another question got the session first.
    async fn take_and_answer(self: Arc<Self>, question: Arc<Question>) -> Result<Option<QueryAnswer>, Error> {
        let Some(taken) = self.sessions.take(&question.session, &question.digest).await? else {
            return Ok(None);
        };
        let choice = question.choose(&taken.history);
        let (answer, ending) = match choice.clone() {
            None => (Ok(question.nobody_fits()), Ending::Over),
            Some(choice) if self.runs.has_model() => {
                let run = self.run(&question, &taken, &choice).await;
                let ending = question.ending_of(&run);
                (run.and_then(|run| question.answer_from(&run, choice)), ending)
            }
            Some(choice) => (question.hand_to_client(choice), Ending::Over),
        };
        let remember = |history: &mut History, now| {
            if let (Some(choice), Ok(answer)) = (&choice, &answer) {
                let said = if self.runs.has_model() { &answer.response } else { "(by the host)" };
                history.add(choice.agent.clone(), &question.text, said, now);
            }
        };
        self.sessions.release(&question.session, taken.run, ending, remember).await?;
        answer.map(Some)
    }

    /// The run is still running only if this process is stopping.
    async fn run(&self, question: &Question, taken: &Taken, choice: &Choice) -> Result<Run, Error> {
        let caller = &question.caller;
        let earlier =
            if taken.is_resumed { self.runs.status(caller, taken.run).await } else { Err(Error::NotFound) };
        let mut run = match earlier {
            Err(Error::NotFound) => {
                self.runs.start_as(taken.run, caller, question.order(choice, &taken.history)?).await?
            }
            run => run?,
        };
        loop {
            run = self.runs.follow(caller, run, Some(self.sessions.lease / 3), |_| ()).await?;
            if run.outcome() != Outcome::Running || self.shutdown.begun.is_cancelled() {
                return Ok(run);
            }
            if let Err(error) = self.sessions.renew(&question.session, taken.run).await {
                tracing::warn!(run_id = %taken.run, %error, "the session's lease could not be renewed");
            }
        }
    }
}

impl Question {
    fn choose(&self, history: &History) -> Option<Choice> {
        history.choose(&self.text, &self.candidates, &self.cast)
    }

    fn order(&self, choice: &Choice, history: &History) -> Result<Order, Error> {
        Ok(Order {
            tool: "query_agent_squad".into(),
            job: Job::Member(choice.agent.clone()),
            brief: Brief::new(&self.text, Some(&history.transcript(Some(&choice.agent))))?,
            options: self.options.clone(),
            traceparent: self.traceparent.clone(),
        })
    }

    fn ending_of(&self, run: &Result<Run, Error>) -> Ending {
        match run.as_ref().map(Run::outcome) {
            Ok(Outcome::Running) => Ending::Interrupted,
            Err(error) if error.is_outage() => Ending::Interrupted,
            Ok(Outcome::Completed) if self.asker_left.is_cancelled() => Ending::Unclaimed,
            _ => Ending::Over,
        }
    }

    fn answer_from(&self, run: &Run, choice: Choice) -> Result<QueryAnswer, Error> {
        let Some(answer) = run.progress().final_answer(0) else {
            let why =
                failure_message(run).unwrap_or_else(|| format!("the run {} is {}", run.id(), run.outcome()));
            return Err(Error::refused("run_failed", why));
        };
        let cut = if answer.cut { "\n\n(This answer was cut off at the model's output limit.)" } else { "" };
        let response = format!("{}{cut}", after_reasoning(&answer.text).trim());
        Ok(QueryAnswer { gaps: answer.gaps.clone(), ..self.answer(choice, response) })
    }

    /// With no model, the answer is the persona for the client to take on.
    fn hand_to_client(&self, choice: Choice) -> Result<QueryAnswer, Error> {
        let persona = &self.cast.persona(&choice.agent)?.prompt;
        Ok(self.answer(
            choice,
            format!("Nothing has run yet. Answer the question yourself, as this specialist:\n\n{persona}"),
        ))
    }

    fn answer(&self, Choice { agent, confidence, reasoning }: Choice, response: String) -> QueryAnswer {
        QueryAnswer {
            agent: agent.agent,
            response,
            confidence,
            reasoning,
            session_id: self.session_name.clone(),
            gaps: Vec::new(),
        }
    }

    fn nobody_fits(&self) -> QueryAnswer {
        let roles = comma_list(self.cast.roster.iter().map(|member| &member.role));
        QueryAnswer {
            agent: "supervisor".into(),
            response: format!(
                "No specialist fits that question. Say more about its subject; the squad has: {roles}."
            ),
            confidence: 0.0,
            reasoning: "No routing word matches.".into(),
            session_id: self.session_name.clone(),
            gaps: Vec::new(),
        }
    }
}
