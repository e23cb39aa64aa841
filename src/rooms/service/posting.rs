use squad_ports::{MAX_BATCH, Write};

use super::{TenantRooms, no_team, no_thread};
use crate::{
    Error,
    rooms::{FirstUse, Message, MessageId, Post, Posted, Roster},
    storage::keys,
};

impl TenantRooms<'_> {
    pub async fn post(&self, post: &Post) -> Result<Message, Error> {
        self.serialize(|| self.try_post(post)).await
    }

    async fn try_post(&self, post: &Post) -> Result<Message, Error> {
        let named = post.reply_to.as_deref().or(post.thread_id.as_deref());
        let unknown = || if post.reply_to.is_some() { no_parent() } else { no_thread() };
        if named.is_some_and(|id| MessageId::parse(id).is_none()) {
            return Err(unknown());
        }
        let team =
            self.find_team(post.team_id.as_deref(), named, Some(&post.sender)).await?.ok_or_else(no_team)?;
        let stored_roster = self.versioned_roster(&team).await.map_err(|error| match error {
            Error::Refused { .. } if post.team_id.is_none() => unknown(),
            error => error,
        })?;
        let roster = &stored_roster.value;
        let team = &roster.team.id;
        let sender = roster.participant(&post.sender)?;
        let first_use = post.idempotency_key.as_ref().map(|key| keys::first_use(team, sender, key));
        if let Some(key) = &first_use
            && let Some(first) = self.records.get(key).await?
        {
            if first.value.arguments != keys::digest(post) {
                return Err(Error::refused(
                    "idempotency_conflict",
                    "that `idempotency_key` was used for a different message; take a new one",
                ));
            }
            let markings = self.markings(team).await?;
            return Ok(markings.apply(self.message(team, &first.value.message).await?.ok_or_else(no_parent)?));
        }

        let parent = self.parent(post, roster, sender).await?;
        let (mut log, log_version) = self.records.get_or_default(&keys::log(team)).await?;
        let posted =
            Posted { author: self.author(), ..post.compose(roster, parent.as_ref(), &mut log, self.now())? };
        let Message { id, seq, thread_id, .. } = &posted.message;
        let mut writes = vec![
            // Mentions were resolved against this roster, so it must still stand.
            stored_roster.check(),
            keys::log(team).put(log_version, &log),
            keys::message(team, *seq).create(&posted),
        ];
        writes.extend(parent.map(|_| keys::reply(thread_id, *seq).create(id)));
        writes.extend(
            first_use.map(|key| key.create(&FirstUse { arguments: keys::digest(post), message: id.clone() })),
        );

        // Deliveries beyond one batch go first. Readers pass over any whose message never followed.
        let mut deliveries: Vec<Write> = posted
            .places
            .iter()
            .map(|(agent, place)| keys::delivery(team, agent, *place, id).create(id))
            .collect();
        while writes.len() + deliveries.len() > MAX_BATCH {
            self.records.commit(deliveries.split_off(deliveries.len().saturating_sub(MAX_BATCH))).await?;
        }
        self.records.commit([writes, deliveries].concat()).await?;
        Ok(posted.message)
    }

    /// The message that `post` answers: the one that it names, or else the oldest that is left of its thread.
    async fn parent(&self, post: &Post, roster: &Roster, sender: &str) -> Result<Option<Posted>, Error> {
        let team = &roster.team.id;
        let thread = match &post.thread_id {
            Some(id) => Some(self.root_of(team, id).await?),
            None => None,
        };
        let Some(id) = post.reply_to.as_ref().or(thread.as_ref()) else { return Ok(None) };
        let candidates = match self.message(team, id).await? {
            None if post.reply_to.is_none() => self.thread(team, id).await?,
            named => Vec::from_iter(named),
        };
        match candidates.into_iter().find(|parent| parent.is_readable_by(sender, roster)) {
            None if post.reply_to.is_some() => Err(no_parent()),
            None => Err(no_thread()),
            Some(parent) if thread.is_some_and(|thread| thread != parent.message.thread_id) => {
                Err(Error::refused(
                    "thread_mismatch",
                    "`reply_to` is in another thread than `thread_id`; give one of them",
                ))
            }
            parent => Ok(parent),
        }
    }
}

fn no_parent() -> Error {
    Error::refused("message_not_found", "`reply_to` is no message of this team that the sender can read")
}
