//! Peeking at and counting an agent's inbox, in one team or all of theirs.

use std::time::Duration;

use super::TenantRooms;
use crate::{
    Error,
    rooms::{InboxCounts, InboxItem, InboxStatus, Mailbox, Posted, Roster, Spans, TeamStatus, USER},
    storage::keys,
};

const POLL: Duration = Duration::from_millis(100);

#[derive(Debug, serde::Deserialize)]
pub struct Inbox {
    pub agent_id: String,
    pub team_id: Option<String>,
    pub thread_id: Option<String>,
}

/// An agent's inbox in one team.
struct TeamInbox {
    team: String,
    agent: String,
    mailbox: Mailbox,
    places: Spans,
}

impl TenantRooms<'_> {
    pub async fn count(&self, inbox: &Inbox) -> Result<InboxCounts, Error> {
        let mut counts = InboxCounts::default();
        self.team_inboxes(inbox)
            .await?
            .iter()
            .for_each(|team_inbox| team_inbox.mailbox.add_to(&mut counts, &team_inbox.places));
        Ok(counts)
    }

    /// The oldest items, and whether there are more. While there are none, it waits up to `patience`.
    pub async fn peek(
        &self,
        inbox: &Inbox,
        status: Option<InboxStatus>,
        limit: usize,
        patience: Duration,
    ) -> Result<(Vec<InboxItem>, bool), Error> {
        let deadline = self.now() + patience;
        loop {
            let (mut items, mut total) = (Vec::new(), 0);
            for team_inbox in self.team_inboxes(inbox).await? {
                let wanted = team_inbox.mailbox.select(&team_inbox.places, status);
                total += wanted.count();
                items.extend(self.items(&team_inbox, &wanted, limit).await?);
            }
            if total > 0 || self.now() >= deadline || self.rooms.shutdown.begun.is_cancelled() {
                items.sort_by_key(|item| item.created_at);
                items.truncate(limit);
                return Ok((items, total > limit as u64));
            }
            self.rooms.clock.sleep(POLL).await;
        }
    }

    async fn team_inboxes(&self, inbox: &Inbox) -> Result<Vec<TeamInbox>, Error> {
        let mut team_inboxes = Vec::new();
        for roster in self.rosters(inbox).await? {
            let team = roster.team.id.clone();
            let agent = roster.participant(&inbox.agent_id)?.to_owned();
            let (mailbox, _) = self.records.get_or_default(&keys::mailbox(&team, &agent)).await?;
            let (mut log, _) = self.records.get_or_default(&keys::log(&team)).await?;
            let mut places = log.live(&agent, self.now());
            if let Some(thread) = &inbox.thread_id {
                let live = std::mem::take(&mut places);
                let messages = self.thread(&team, thread).await?;
                for place in messages
                    .iter()
                    .filter_map(|posted| posted.places.get(&agent.to_lowercase()))
                    .filter(|place| live.contains(**place))
                {
                    places.insert(*place);
                }
            }
            team_inboxes.extend((roster.team.status == TeamStatus::Active).then_some(TeamInbox {
                team,
                agent,
                mailbox,
                places,
            }));
        }
        Ok(team_inboxes)
    }

    async fn rosters(&self, inbox: &Inbox) -> Result<Vec<Roster>, Error> {
        let teams = match (&inbox.thread_id, &inbox.team_id) {
            (Some(thread), team) => return Ok(vec![self.roster_of_thread(team.as_deref(), thread).await?]),
            (None, Some(team)) => vec![team.clone()],
            (None, None) => self.teams_of(Some(&inbox.agent_id)).await?,
        };
        if teams.is_empty() && !inbox.agent_id.eq_ignore_ascii_case(USER) {
            return Err(Error::refused(
                "member_not_found",
                "that agent is in no active team; member_add puts it in one",
            ));
        }
        let mut rosters = Vec::new();
        for team in teams {
            rosters.push(self.roster(&team).await?);
        }
        Ok(rosters)
    }

    /// The first `limit` of `wanted`.
    async fn items(
        &self,
        TeamInbox { team, agent, mailbox, .. }: &TeamInbox,
        wanted: &Spans,
        limit: usize,
    ) -> Result<Vec<InboxItem>, Error> {
        if wanted.count() == 0 {
            return Ok(Vec::new());
        }
        let markings = self.markings(team).await?;
        let mut ids = Vec::new();
        for places in wanted.first(limit as u64).ranges() {
            let boundary = |place| keys::delivery(team, agent, place, "");
            let deliveries = self
                .records
                .walk(&keys::deliveries(team))
                .after(Some(boundary(places.start)))
                .before(boundary(places.end));
            ids.extend(deliveries.readable_values().await?);
        }
        let item = |posted: Posted| {
            let status = mailbox.status(*posted.places.get(&agent.to_lowercase())?);
            let message = markings.apply(posted);
            Some(InboxItem {
                message_id: message.id.clone(),
                recipient: agent.clone(),
                status,
                created_at: message.created_at,
                message,
            })
        };
        Ok(self.messages(team, &ids).await?.into_iter().filter_map(item).collect())
    }
}
