//! Inboxes. A recipient's messages are numbered from zero, and their states are sets of those numbers,
//! so counting reads no message and a batch of acks is one write.

use std::collections::BTreeMap;

use serde::Serialize;
use squad_ports::Timestamp;

use super::{Message, Posted, Spans, message::Receipt};
use crate::Error;

const MAX_UNEXPIRED: usize = 20_000;

type Places = BTreeMap<String, u64>;

/// A team's running totals.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Log {
    pub last_seq: u64,
    /// Retention has removed the messages up to this one.
    pub(crate) removed_through: u64,
    pub(crate) received: Places,
    pub(crate) expiring: Vec<(Timestamp, Places)>,
    pub(crate) expired: BTreeMap<String, Spans>,
}

impl Log {
    /// Counts one more message, and returns its place in each recipient's inbox.
    pub(super) fn append(
        &mut self,
        recipients: &[String],
        expires_at: Option<Timestamp>,
        now: Timestamp,
    ) -> Result<Places, Error> {
        self.expire(now);
        if expires_at.is_some() && self.expiring.len() >= MAX_UNEXPIRED {
            return Err(Error::Invalid(format!(
                "{MAX_UNEXPIRED} messages of this team are waiting to expire; leave out `ttl_ms`"
            )));
        }
        self.last_seq += 1;
        let mut places = Places::new();
        for recipient in recipients.iter().map(|id| id.to_lowercase()) {
            let received = self.received.entry(recipient.clone()).or_default();
            places.insert(recipient, *received);
            *received += 1;
        }
        self.expiring.extend(expires_at.map(|moment| (moment, places.clone())));
        Ok(places)
    }

    /// The places of the agent's messages that have not expired.
    pub fn live(&mut self, agent: &str, now: Timestamp) -> Spans {
        self.expire(now);
        let agent = agent.to_lowercase();
        Spans::up_to(self.received.get(&agent).copied().unwrap_or(0))
            .without(self.expired.entry(agent).or_default())
    }

    /// Takes a message that is being removed out of every inbox.
    pub(super) fn forget(&mut self, posted: &Posted) {
        self.removed_through = self.removed_through.max(posted.message.seq);
        for (agent, place) in &posted.places {
            self.expired.entry(agent.clone()).or_default().insert(*place);
        }
    }

    fn expire(&mut self, now: Timestamp) {
        for (agent, place) in
            self.expiring.extract_if(.., |(moment, _)| *moment <= now).flat_map(|(_, places)| places)
        {
            self.expired.entry(agent).or_default().insert(place);
        }
    }
}

/// In the order that an item passes through them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum InboxStatus {
    Unread,
    Read,
    Acked,
}

#[derive(Debug, Serialize)]
pub struct InboxItem {
    pub message_id: String,
    pub recipient: String,
    pub status: InboxStatus,
    pub created_at: Timestamp,
    pub message: Message,
}

#[derive(Debug, Default, Serialize)]
pub struct InboxCounts {
    pub total: u64,
    pub unread: u64,
    pub read: u64,
    pub acked: u64,
}

/// What one agent has read in one team.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Mailbox {
    pub(crate) read: Spans,
    pub(crate) acked: Spans,
    /// The last marking. Readers add its receipts to the messages, until the next marking writes them there.
    pub(crate) latest: Option<Marking>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Marking {
    pub actor: String,
    pub mark: Mark,
    pub at: Timestamp,
    pub seqs: Vec<u64>,
}

/// An ack marks a message as read too.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    Read,
    Acked,
}

impl Marking {
    pub(super) fn stamp(&self, message: &mut Message) {
        let lists = [Some(&mut message.read_by), (self.mark == Mark::Acked).then_some(&mut message.acked_by)];
        for receipts in lists.into_iter().flatten().filter(|_| self.seqs.contains(&message.seq)) {
            if receipts.iter().all(|receipt| receipt.actor != self.actor) {
                receipts.push(Receipt { actor: self.actor.clone(), at: self.at });
                receipts.sort_by_key(|receipt| receipt.at);
            }
        }
    }
}

impl Mailbox {
    pub fn status(&self, place: u64) -> InboxStatus {
        match (self.read.contains(place), self.acked.contains(place)) {
            (_, true) => InboxStatus::Acked,
            (true, false) => InboxStatus::Read,
            (false, false) => InboxStatus::Unread,
        }
    }

    /// Those of `places` that have `status`; with none, all of them.
    pub fn select(&self, places: &Spans, status: Option<InboxStatus>) -> Spans {
        match status {
            None => places.clone(),
            Some(InboxStatus::Unread) => places.without(&self.read),
            Some(InboxStatus::Read) => places.without(&places.without(&self.read)).without(&self.acked),
            Some(InboxStatus::Acked) => places.without(&places.without(&self.acked)),
        }
    }

    pub fn add_to(&self, counts: &mut InboxCounts, places: &Spans) {
        let count = |status| self.select(places, Some(status)).count();
        counts.total += places.count();
        counts.unread += count(InboxStatus::Unread);
        counts.read += count(InboxStatus::Read);
        counts.acked += count(InboxStatus::Acked);
    }

    /// Moves each message forward to read or acked, and returns how many moved. It fails if `agent` did not receive one.
    pub fn mark(
        &mut self,
        agent: &str,
        messages: &[Posted],
        mark: Mark,
        at: Timestamp,
    ) -> Result<usize, Error> {
        let mut seqs = Vec::new();
        for posted in messages {
            let place = *posted.places.get(&agent.to_lowercase()).ok_or_else(Self::not_received)?;
            let is_newly_read = self.read.insert(place);
            let is_newly_acked = mark == Mark::Acked && self.acked.insert(place);
            seqs.extend((is_newly_read || is_newly_acked).then_some(posted.message.seq));
        }
        let moved = seqs.len();
        if moved > 0 {
            self.latest = Some(Marking { actor: agent.into(), mark, at, seqs });
        }
        Ok(moved)
    }

    pub fn not_received() -> Error {
        Error::refused(
            "message_not_found",
            "one of `message_ids` is not in this agent's inbox, so none was marked",
        )
    }
}
