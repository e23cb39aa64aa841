//! Reading a room or a thread.

use serde::Deserialize;

use super::{TenantRooms, no_thread};
use crate::{
    Error,
    rooms::{Mailbox, Message, MessageId, Posted, Roster, Thread, USER},
    storage::{keys, skip_unreadable},
};

/// How many messages one read looks at, however few of them its viewer can see.
const MOST_EXAMINED: u64 = 5_000;

#[derive(Debug, Clone, Copy, Deserialize)]
pub struct Window {
    pub after_seq: Option<u64>,
    #[serde(default = "Window::usual_limit")]
    pub limit: usize,
}

impl Window {
    pub fn usual_limit() -> usize {
        50
    }
}

/// A team's mailboxes, for the receipts that are not in its messages yet. Read them before the messages, or one could be missed.
pub(super) struct Markings(Vec<Mailbox>);

impl Markings {
    pub(super) fn apply(&self, Posted { mut message, .. }: Posted) -> Message {
        self.0
            .iter()
            .filter_map(|mailbox| mailbox.latest.as_ref())
            .for_each(|marking| marking.stamp(&mut message));
        message
    }
}

impl TenantRooms<'_> {
    /// The messages that `viewer` can read, oldest first; whether there are more; and the `after_seq` of the next read.
    pub async fn read_room(
        &self,
        roster: &Roster,
        viewer: Option<&str>,
        window: Window,
    ) -> Result<(Vec<Message>, bool, u64), Error> {
        let team = &roster.team.id;
        let viewer = roster.participant(viewer.unwrap_or(USER))?;
        let markings = self.markings(team).await?;
        let (log, _) = self.records.get_or_default(&keys::log(team)).await?;
        let newest = log.last_seq;
        let step = window.limit as u64 + 1;
        let is_forwards = window.after_seq.is_some();
        // What is left to look at lies after `low`, up to `high`.
        let mut low = window.after_seq.unwrap_or(0).max(log.removed_through).min(newest);
        let mut high = newest;
        let mut found = Vec::new();
        let stop_at = (high - low).saturating_sub(MOST_EXAMINED);
        while high - low > stop_at && found.len() <= window.limit {
            let count = step.min(high - low);
            let after = if is_forwards { low } else { high - count };
            (low, high) = if is_forwards { (low + count, high) } else { (low, after) };
            let examined = self
                .records
                .walk(&keys::messages(team))
                .after(Some(keys::message(team, after)))
                .at_most(count as usize);
            // Where retention has just removed some, the walk runs on into messages that are not this step's.
            let is_wanted = |posted: &Posted| {
                posted.message.seq <= after + count && posted.is_readable_by(viewer, roster)
            };
            found.extend(examined.readable_values().await?.into_iter().filter(is_wanted));
        }
        let has_surplus = found.len() > window.limit;
        let has_more = has_surplus || high > low;
        found.sort_by_key(|posted| posted.message.seq);
        let found = if is_forwards {
            found.drain(..found.len().min(window.limit))
        } else {
            found.drain(found.len().saturating_sub(window.limit)..)
        };
        let messages: Vec<Message> = found.map(|posted| markings.apply(posted)).collect();
        let last_seq = match messages.last() {
            Some(last) if is_forwards && has_surplus => last.seq,
            _ if is_forwards => low,
            _ => newest,
        };
        Ok((messages, has_more, last_seq))
    }

    /// The thread as `viewer` sees it, the messages in `window`, and whether more follow.
    pub async fn read_thread(
        &self,
        team: Option<&str>,
        id: &str,
        viewer: Option<&str>,
        window: Window,
    ) -> Result<(Thread, Vec<Message>, bool), Error> {
        let roster = self.roster_of_thread(team, id).await?;
        let viewer = roster.participant(viewer.unwrap_or(USER))?;
        let markings = self.markings(&roster.team.id).await?;
        let readable = self
            .thread(&roster.team.id, id)
            .await?
            .into_iter()
            .filter(|posted| posted.is_readable_by(viewer, &roster));
        let mut messages: Vec<Message> = readable.map(|posted| markings.apply(posted)).collect();
        let thread = Thread::of(&messages).ok_or_else(no_thread)?;
        messages.retain(|message| Some(message.seq) > window.after_seq);
        let has_more = messages.len() > window.limit;
        if window.after_seq.is_none() {
            messages.drain(..messages.len().saturating_sub(window.limit));
        }
        messages.truncate(window.limit);
        Ok((thread, messages, has_more))
    }

    pub(super) async fn roster_of_thread(&self, team: Option<&str>, id: &str) -> Result<Roster, Error> {
        match (team, MessageId::parse(id)) {
            (Some(team), _) => self.roster(team).await,
            (None, Some(id)) => {
                Ok(self.records.get(&keys::roster(&id.team)).await?.ok_or_else(no_thread)?.value)
            }
            (None, None) => Err(no_thread()),
        }
    }

    /// Every message of the thread that holds the message `id`.
    pub(super) async fn thread(&self, team: &str, id: &str) -> Result<Vec<Posted>, Error> {
        let root = self.root_of(team, id).await?;
        let replies = self.records.walk(&keys::replies(&root)).readable_values().await?;
        self.messages(team, &[vec![root], replies].concat()).await
    }

    /// The id of the thread that holds the message `id`. A thread keeps its id when retention removes its first message.
    pub(super) async fn root_of(&self, team: &str, id: &str) -> Result<String, Error> {
        if let Some(posted) = self.message(team, id).await? {
            return Ok(posted.message.thread_id);
        }
        let is_of_team = MessageId::parse(id).is_some_and(|place| place.team == team);
        let has_replies =
            is_of_team && self.records.walk(&keys::replies(id)).at_most(1).next_key().await?.is_some();
        if has_replies { Ok(id.into()) } else { Err(no_thread()) }
    }

    pub(super) async fn message(&self, team: &str, id: &str) -> Result<Option<Posted>, Error> {
        let Some(place) = MessageId::parse(id).filter(|place| place.team == team) else { return Ok(None) };
        let found = self.records.get(&keys::message(team, place.seq)).await?;
        Ok(found.map(|found| found.value).filter(|posted| posted.message.id == id))
    }

    /// Those of `ids` that are there and can be read, in their order.
    pub(super) async fn messages(&self, team: &str, ids: &[String]) -> Result<Vec<Posted>, Error> {
        let (ids, keys): (Vec<&String>, Vec<_>) =
            ids.iter().filter_map(|id| Some((id, keys::message(team, MessageId::parse(id)?.seq)))).unzip();
        let entries = ids.into_iter().zip(self.records.get_each(keys).await?);
        let posted = entries.filter_map(|(id, entry)| {
            Some(skip_unreadable(entry?)?.value).filter(|posted| posted.message.id == *id)
        });
        Ok(posted.collect())
    }

    pub(super) async fn markings(&self, team: &str) -> Result<Markings, Error> {
        Ok(Markings(self.records.walk(&keys::mailboxes(team)).readable_values().await?))
    }
}
