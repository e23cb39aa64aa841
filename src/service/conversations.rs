//! Conversations in the store. Each answer is a run of one step, so caps and the journal hold for it too.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use squad_ports::{Collection, Key, Op, StoreError, TenantId, Timestamp, record::encode};
use uuid::Uuid;

use super::Squad;
use crate::{
    Brief, Caller, Error, Job, Options, Order,
    conversation::{Choice, History},
    reasoning::after_reasoning,
    run::Outcome,
    text::comma_list,
};

const MAX_ID_BYTES: usize = 256;

#[derive(Debug, Clone, Deserialize)]
pub struct Query {
    question: String,
    user_id: Option<String>,
    session_id: Option<String>,
    squad: Option<String>,
    /// The caller's trace, which the turn's run joins.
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

#[derive(Default, Serialize, Deserialize)]
struct Session {
    history: History,
    /// Whose turn it is, and until when: one turn at a time, on any replica.
    turn: Option<(Uuid, Timestamp)>,
}

struct Turn<'a> {
    squad: &'a Squad,
    caller: &'a Caller,
    key: Key,
    id: Uuid,
}

impl Squad {
    /// The turn is finished and remembered even if the caller stops waiting.
    pub async fn query(&self, caller: &Caller, query: Query) -> Result<QueryAnswer, Error> {
        let (squad, caller) = (self.clone(), caller.clone());
        self.detached(async move { squad.answer(&caller, query).await }).await
    }

    /// A conversation whose exchanges have all lapsed would otherwise keep its text until its next turn.
    pub(super) async fn remove_idle_conversations(&self, tenant: &TenantId) -> Result<(), Error> {
        let (store, now) = (&*self.ports.store, self.ports.clock.now());
        let mut walk = self.walk(tenant, Collection::Conversations, "");
        while let Some(record) = walk.next().await? {
            let mut session = record.decode::<Session>()?;
            session.history.forget_old(now);
            if session.history == History::default() && session.turn.is_none_or(|(_, until)| until <= now) {
                match store.write(&tenant.into(), record.key, Op::Delete(record.version)).await {
                    // A conflict is a turn that has just begun.
                    Ok(_) | Err(StoreError::Conflict) => {}
                    Err(error) => return Err(error.into()),
                }
            }
        }
        Ok(())
    }

    async fn answer(
        &self,
        caller: &Caller,
        Query { question, user_id, session_id, squad, traceparent }: Query,
    ) -> Result<QueryAnswer, Error> {
        let given = |id: Option<String>| id.filter(|id| !id.trim().is_empty());
        let user_id = given(user_id).unwrap_or("kiro-user".into());
        let session_id = given(session_id).unwrap_or_else(|| format!("kiro-{user_id}"));
        if question.trim().is_empty() || user_id.len().max(session_id.len()) > MAX_ID_BYTES {
            return Err(Error::Invalid(format!(
                "`question` must not be blank, and `user_id` and `session_id` hold at most {MAX_ID_BYTES} bytes"
            )));
        }
        // Before routing, which costs far more than this check.
        Brief::new(&question, None)?;
        let options = Options { squad, ..Options::default() };
        let cast = self.cast_for(&options)?;
        let owner = encode(&(&caller.person().subject, &user_id, &session_id, &cast.team));
        let turn = Turn {
            squad: self,
            caller,
            key: Collection::Conversations.key(hex::encode(Sha256::digest(owner))),
            id: Uuid::new_v4(),
        };

        let known = self.read::<Session>(caller.tenant(), &turn.key).await?;
        let nobody = || QueryAnswer {
            agent: "supervisor".into(),
            response: format!(
                "No specialist fits that question. Say more about its subject; the squad has: {}.",
                comma_list(cast.roster.iter().map(|member| &member.role))
            ),
            confidence: 0.0,
            reasoning: "No routing word matches.".into(),
            session_id: session_id.clone(),
            gaps: Vec::new(),
        };
        if known.is_none() && History::default().choose(&question, cast).is_none() {
            return Ok(nobody());
        }
        self.list_tenant(caller.tenant()).await?;
        let history = turn.take().await?;
        let Some(Choice { agent, confidence, reasoning }) = history.choose(&question, cast) else {
            return turn.end(|_| ()).await.map(|()| nobody());
        };
        let said = async {
            let brief = Brief::new(&question, Some(&history.transcript(Some(&agent))))?;
            turn.ask(Order {
                tool: "query_agent_squad".into(),
                job: Job::Member(agent.clone()),
                brief,
                options: options.clone(),
                traceparent,
            })
            .await
        };
        let (said, now) = (said.await, self.ports.clock.now());
        let remembered =
            said.as_ref().map(|(text, _)| if self.has_model() { text.as_str() } else { "(by the host)" });
        turn.end(|history| {
            remembered.iter().for_each(|text| history.add(agent.clone(), &question, text, now))
        })
        .await?;
        let (response, gaps) = said?;
        Ok(QueryAnswer { agent: agent.agent, response, confidence, reasoning, session_id, gaps })
    }
}

impl Turn<'_> {
    async fn take(&self) -> Result<History, Error> {
        loop {
            if let Some(history) = self.update(true, |_| ()).await? {
                return Ok(history);
            }
            self.squad.ports.clock.sleep(Duration::from_millis(100)).await;
        }
    }

    async fn end(&self, change: impl Fn(&mut History) + Send + Sync) -> Result<(), Error> {
        self.update(false, change).await.map(drop)
    }

    /// `None` while it is another's turn.
    async fn update(
        &self,
        keep_turn: bool,
        change: impl Fn(&mut History) + Send + Sync,
    ) -> Result<Option<History>, Error> {
        let (squad, tenant) = (self.squad, self.caller.tenant());
        let update = || async {
            let (mut session, version) = squad.read_or_default::<Session>(tenant, &self.key).await?;
            let now = squad.ports.clock.now();
            if session.turn.is_some_and(|(id, until)| id != self.id && until > now) {
                return Ok(None);
            }
            session.history.forget_old(now);
            change(&mut session.history);
            session.turn = keep_turn.then(|| (self.id, now + squad.policy.lease));
            squad
                .ports
                .store
                .write(&tenant.into(), self.key.clone(), Op::put(version, encode(&session)))
                .await?;
            Ok(Some(session.history))
        };
        squad.in_turn(tenant, update).await
    }

    /// The answer and its gaps. With no model, the answer is the persona for the host to take on.
    async fn ask(&self, order: Order) -> Result<(String, Vec<String>), Error> {
        let squad = self.squad;
        if let (false, Job::Member(agent)) = (squad.has_model(), &order.job) {
            let persona =
                &squad.cast_for(&order.options)?.persona(agent).map_err(crate::Denial::from)?.prompt;
            return Ok((
                format!(
                    "Nothing has run yet. Answer the question yourself, as this specialist:\n\n{persona}"
                ),
                Vec::new(),
            ));
        }
        let mut file = squad.start(self.caller, order).await?;
        loop {
            file = squad.follow(self.caller, file, Some(squad.policy.lease / 3), |_| ()).await?;
            if file.run.outcome() != Outcome::Running || squad.stopping.is_cancelled() {
                break;
            }
            self.update(true, |_| ()).await?;
        }
        let failed = || {
            Error::refused(
                "run_failed",
                file.failure_message()
                    .unwrap_or_else(|| format!("the run {} is {}", file.run.id, file.run.outcome())),
            )
        };
        let answer = file.journal.final_answer(0).ok_or_else(failed)?;
        let cut = if answer.cut { "\n\n(This answer was cut off at the model's output limit.)" } else { "" };
        Ok((format!("{}{cut}", after_reasoning(&answer.text).trim()), answer.gaps.clone()))
    }
}
