//! Removing old messages, and the teams that were disbanded long ago.

use squad_ports::{TenantId, Timestamp};

use super::{Rooms, TenantRooms};
use crate::{
    Error,
    rooms::{MessageId, Posted, TeamStatus},
    storage::keys,
};

/// How many messages are removed together.
const PORTION: usize = 100;

impl Rooms {
    pub(crate) async fn remove_older_than(&self, tenant: &TenantId, cutoff: Timestamp) -> Result<(), Error> {
        let rooms = self.of_tenant(tenant);
        let mut rosters = rooms.records.walk(&keys::rosters());
        while let Some(found) = rosters.next_readable().await? {
            let team = &found.value.team;
            let removal = async {
                rooms.remove_messages(&team.id, cutoff).await?;
                if team.status == TeamStatus::Disbanded && team.updated_at <= cutoff {
                    rooms.remove_team(&team.id).await
                } else {
                    rooms.free_idempotency_keys(&team.id).await
                }
            };
            match removal.await {
                Err(error) if !error.is_outage() => {
                    tracing::warn!(%tenant, team = team.id, %error, "a team's old messages could not be removed")
                }
                removal => removal?,
            }
        }
        Ok(())
    }
}

impl TenantRooms<'_> {
    async fn remove_messages(&self, team: &str, cutoff: Timestamp) -> Result<(), Error> {
        let mut oldest_first = self.records.walk(&keys::messages(team));
        let mut portion = Vec::new();
        while let Some(found) =
            oldest_first.next_readable().await?.filter(|found| found.value.message.created_at <= cutoff)
        {
            portion.push(found.value);
            if portion.len() == PORTION {
                self.remove_portion(team, &std::mem::take(&mut portion)).await?;
            }
        }
        if portion.is_empty() { Ok(()) } else { self.remove_portion(team, &portion).await }
    }

    /// Those whose messages have been removed, in this pass or in one that was interrupted.
    async fn free_idempotency_keys(&self, team: &str) -> Result<(), Error> {
        let (log, _) = self.records.get_or_default(&keys::log(team)).await?;
        let mut first_uses = self.records.walk(&keys::first_uses(team));
        while let Some(found) = first_uses.next_readable().await? {
            if MessageId::parse(&found.value.message).is_some_and(|id| id.seq <= log.removed_through) {
                self.records.try_write(found.delete()).await?;
            }
        }
        Ok(())
    }

    /// The inboxes let go of a message first and its own record goes last, so the next pass finishes an interrupted removal.
    async fn remove_portion(&self, team: &str, messages: &[Posted]) -> Result<(), Error> {
        let forget = || async {
            let (mut log, version) = self.records.get_or_default(&keys::log(team)).await?;
            messages.iter().for_each(|posted| log.forget(posted));
            Ok(self.records.commit(vec![keys::log(team).put(version, &log)]).await?)
        };
        self.serialize(forget).await?;
        let mut writes = Vec::new();
        for Posted { message, places, .. } in messages {
            writes.extend(
                places.iter().map(|(agent, place)| keys::delivery(team, agent, *place, &message.id).clear()),
            );
            writes.extend(
                message.reply_to.as_ref().map(|_| keys::reply(&message.thread_id, message.seq).clear()),
            );
            writes.push(keys::message(team, message.seq).clear());
        }
        Ok(self.records.commit_in_parts(writes).await?)
    }

    /// Its roster goes last, for the same reason.
    async fn remove_team(&self, team: &str) -> Result<(), Error> {
        self.records.clear_all(&keys::messages(team)).await?;
        self.records.clear_all(&keys::deliveries(team)).await?;
        self.records.clear_all(&keys::first_uses(team)).await?;
        self.records.clear_all(&keys::mailboxes(team)).await?;
        Ok(self.records.commit(vec![keys::log(team).clear(), keys::roster(team).clear()]).await?)
    }
}
