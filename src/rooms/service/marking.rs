//! Marking an agent's messages as read or acked.

use std::collections::BTreeMap;

use squad_ports::MAX_BATCH;

use super::{Inbox, TenantRooms};
use crate::{
    Error,
    rooms::{Mailbox, Mark, MessageId, Posted},
    storage::{keys, skip_unreadable},
};

const MOST_MARKED: usize = 500;

impl TenantRooms<'_> {
    /// Marks all of `ids` or none, and returns how many changed.
    pub async fn mark(&self, inbox: &Inbox, ids: &[String], mark: Mark) -> Result<usize, Error> {
        if !(1..=MOST_MARKED).contains(&ids.len()) {
            return Err(Error::Invalid(format!("`message_ids` must hold from 1 to {MOST_MARKED} ids")));
        }
        self.serialize(|| self.try_mark(inbox, ids, mark)).await
    }

    async fn try_mark(&self, inbox: &Inbox, ids: &[String], mark: Mark) -> Result<usize, Error> {
        let mut writes = Vec::new();
        let mut changed = 0;
        for (team, messages) in self.messages_by_team(inbox, ids).await? {
            let roster = self.roster(&team).await?;
            roster.require_active()?;
            let agent = roster.participant(&inbox.agent_id)?;
            let key = keys::mailbox(&team, agent);
            let (before, version) = self.records.get_or_default(&key).await?;
            let mut mailbox = before.clone();
            changed += mailbox.mark(agent, &messages, mark, self.now())?;
            if mailbox != before {
                self.write_receipts(&team, &before).await?;
                writes.push(key.put(version, &mailbox));
            }
        }
        self.records.commit(writes).await?;
        Ok(changed)
    }

    async fn messages_by_team(
        &self,
        inbox: &Inbox,
        ids: &[String],
    ) -> Result<BTreeMap<String, Vec<Posted>>, Error> {
        if let Some(team) = &inbox.team_id {
            self.roster(team).await?.participant(&inbox.agent_id)?;
        }
        let locate = |id: &String| {
            let place = MessageId::parse(id)
                .filter(|place| inbox.team_id.as_ref().is_none_or(|team| *team == place.team));
            place.map(|place| keys::message(&place.team, place.seq)).ok_or_else(Mailbox::not_received)
        };
        let keys: Vec<_> = ids.iter().map(locate).collect::<Result<_, _>>()?;
        let mut by_team: BTreeMap<String, Vec<Posted>> = BTreeMap::new();
        for (id, entry) in ids.iter().zip(self.records.get_each(keys).await?) {
            let found = entry.transpose().map_err(|bad| bad.into_error())?;
            let posted = found
                .map(|found| found.value)
                .filter(|posted| posted.message.id == *id)
                .ok_or_else(Mailbox::not_received)?;
            by_team.entry(posted.message.team_id.clone()).or_default().push(posted);
        }
        if by_team.len() > MAX_BATCH {
            return Err(Error::Invalid(format!(
                "`message_ids` can come from at most {MAX_BATCH} teams at once"
            )));
        }
        Ok(by_team)
    }

    /// Copies a mailbox's last marking into its messages, before the next takes its place. It is safe to repeat.
    async fn write_receipts(&self, team: &str, mailbox: &Mailbox) -> Result<(), Error> {
        let Some(marking) = &mailbox.latest else { return Ok(()) };
        let keys: Vec<_> = marking.seqs.iter().map(|seq| keys::message(team, *seq)).collect();
        let mut writes = Vec::new();
        for mut found in self.records.get_each(keys).await?.into_iter().flatten().filter_map(skip_unreadable)
        {
            marking.stamp(&mut found.value.message);
            writes.push(found.replace(&found.value));
        }
        Ok(self.records.commit_in_parts(writes).await?)
    }
}
