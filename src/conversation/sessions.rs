//! Sessions in the store. A session answers one question at a time, on any replica.

use std::{sync::Arc, time::Duration};

use squad_ports::{Clock, Key, RunId, TenantId, Timestamp};

use super::{History, LIFETIME};
use crate::{
    Error, retry,
    storage::{RecordKey, Storage, keys},
    sync::Locks,
};

/// How long an answer waits for an asker who had stopped waiting for it.
const UNCLAIMED_LIFETIME: Duration = Duration::from_mins(10);

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Session {
    pub history: History,
    /// The run that is answering a question, and until when its process has the session.
    pub pending: Option<(RunId, Timestamp)>,
    /// That question's digest, by which a repeat of it is known.
    pub pending_question: Option<String>,
    pub unclaimed: Option<Unclaimed>,
    /// The subject whose it is. Old sessions do not say.
    pub owner: Option<String>,
}

/// The last answer, if nobody has had it.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Unclaimed {
    /// A digest.
    pub question: String,
    pub run: RunId,
    pub until: Timestamp,
}

/// How a question's time with the session ends.
pub(super) enum Ending {
    /// Its run may go on, so a repeat of it is to find that run.
    Interrupted,
    Over,
    /// It was answered after its asker had left.
    Unclaimed,
}

impl Session {
    /// The run that has the session at `now`.
    pub(super) fn busy_with(&self, now: Timestamp) -> Option<RunId> {
        self.pending.filter(|(_, until)| *until > now).map(|(run, _)| run)
    }

    /// The run that was started for this same question, whether or not its process still has the session.
    pub(super) fn run_for(&self, question: &str) -> Option<RunId> {
        self.pending.filter(|_| self.pending_question.as_deref() == Some(question)).map(|(run, _)| run)
    }

    /// The run whose answer to this same question nobody has had.
    pub(super) fn unclaimed_for(&self, question: &str, now: Timestamp) -> Option<RunId> {
        let unclaimed = self.unclaimed.as_ref()?;
        (unclaimed.question == question && now < unclaimed.until).then_some(unclaimed.run)
    }
}

pub(super) struct SessionId {
    pub tenant: TenantId,
    pub owner: String,
    pub key: RecordKey<Session>,
}

/// A session, taken for one question.
pub(super) struct Taken {
    pub history: History,
    pub run: RunId,
    /// An earlier process took it for the same question, so the run may be there already.
    pub is_resumed: bool,
}

pub(crate) struct Sessions {
    storage: Arc<Storage>,
    locks: Locks<(TenantId, Key)>,
    clock: Arc<dyn Clock>,
    pub(super) lease: Duration,
}

impl Sessions {
    pub(crate) fn new(storage: Arc<Storage>, clock: Arc<dyn Clock>, lease: Duration) -> Self {
        Self { storage, locks: Locks::new(clock.clone()), clock, lease }
    }

    pub(super) async fn read(&self, id: &SessionId) -> Result<Session, Error> {
        let (mut session, _) = self.storage.of(&id.tenant).get_or_default(&id.key).await?;
        session.history.forget_old(self.clock.now());
        Ok(session)
    }

    /// `None` while another question has it, or if this one has an answer waiting. `question` is a digest.
    pub(super) async fn take(&self, id: &SessionId, question: &str) -> Result<Option<Taken>, Error> {
        self.storage.register(&id.tenant).await?;
        let fresh = RunId::random();
        self.update(id, |session, now| {
            let is_busy = session.busy_with(now).is_some_and(|run| run != fresh);
            if is_busy || session.unclaimed_for(question, now).is_some() {
                return None;
            }
            session.unclaimed = None;
            session.owner = Some(id.owner.clone());
            let run = session.run_for(question).unwrap_or(fresh);
            session.pending = Some((run, now + self.lease));
            session.pending_question = Some(question.into());
            Some(Taken { history: session.history.clone(), run, is_resumed: run != fresh })
        })
        .await
    }

    pub(super) async fn renew(&self, id: &SessionId, run: RunId) -> Result<(), Error> {
        self.update(id, |session, now| {
            if let Some((_, until)) = session.pending.as_mut().filter(|(pending, _)| *pending == run) {
                *until = now + self.lease;
            }
        })
        .await
    }

    /// Gives the session back. `remember` is applied once, and not at all if the session has gone to another.
    pub(super) async fn release(
        &self,
        id: &SessionId,
        run: RunId,
        ending: Ending,
        remember: impl Fn(&mut History, Timestamp) + Send + Sync,
    ) -> Result<(), Error> {
        self.update(id, |session, now| {
            if session.pending.take_if(|(pending, _)| *pending == run).is_none() {
                return;
            }
            remember(&mut session.history, now);
            match ending {
                Ending::Interrupted => session.pending = Some((run, now)),
                Ending::Over => session.pending_question = None,
                Ending::Unclaimed => {
                    let until = now + UNCLAIMED_LIFETIME;
                    session.unclaimed =
                        session.pending_question.take().map(|question| Unclaimed { question, run, until });
                }
            }
        })
        .await
    }

    /// After this, the same question is a new one.
    pub(super) async fn claim(&self, id: &SessionId, run: RunId) -> Result<(), Error> {
        self.update(id, |session, _| drop(session.unclaimed.take_if(|unclaimed| unclaimed.run == run))).await
    }

    /// A session whose exchanges have all lapsed would otherwise keep their text until its next question.
    pub(super) async fn remove_idle(&self, tenant: &TenantId) -> Result<(), Error> {
        let records = self.storage.of(tenant);
        let mut walk = records.walk(&keys::sessions());
        while let Some(mut found) = walk.next_readable().await? {
            let now = self.clock.now();
            found.value.history.forget_old(now);
            let may_be_repeated = found.value.pending.is_some_and(|(_, until)| until + LIFETIME > now);
            if found.value.history == History::default() && !may_be_repeated {
                records.try_write(found.delete()).await?;
            }
        }
        Ok(())
    }

    /// `change` must be safe to repeat.
    async fn update<T>(
        &self,
        id: &SessionId,
        change: impl Fn(&mut Session, Timestamp) -> T + Send + Sync,
    ) -> Result<T, Error> {
        let update = || async {
            let records = self.storage.of(&id.tenant);
            let (before, version) = records.get_or_default(&id.key).await?;
            let now = self.clock.now();
            let mut session = before.clone();
            session.history.forget_old(now);
            let changed = change(&mut session, now);
            if session != before {
                records.commit(vec![id.key.put(version, &session)]).await?;
            }
            Ok(changed)
        };
        let lock = (id.tenant.clone(), id.key.raw.clone());
        retry::through_outage(&*self.clock, retry::STORE_HICCUP, || self.locks.serialize(&lock, update)).await
    }
}
