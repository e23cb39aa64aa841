use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use squad_ports::Timestamp;

use super::{ROOM, Roster, USER};

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Message {
    pub id: String,
    /// Counts from one within a team, and defines all order.
    pub seq: u64,
    pub team_id: String,
    pub room_id: String,
    pub thread_id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reply_to: Option<String>,
    pub sender: String,
    pub kind: Kind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subject: Option<String>,
    pub body: String,
    pub mentions: Vec<String>,
    pub visibility: Visibility,
    pub effective_recipients: Vec<String>,
    pub dropped_for: Vec<Dropped>,
    pub delivery_status: String,
    pub read_by: Vec<Receipt>,
    pub acked_by: Vec<Receipt>,
    pub is_assignment: bool,
    pub created_at: Timestamp,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires_at: Option<Timestamp>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Dispatch,
    Discussion,
    Reply,
    Notice,
    Status,
}

/// Which workers can read a message. Its sender, the lead and the user always can.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Visibility {
    Team,
    Mentions,
    Lead,
    #[serde(untagged)]
    Listed(Vec<String>),
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Dropped {
    pub recipient: String,
    pub reason: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Receipt {
    pub actor: String,
    pub at: Timestamp,
}

/// A message as it is stored.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Posted {
    pub message: Message,
    /// For each recipient, in lower case, which of their messages this is, counting from zero.
    pub places: BTreeMap<String, u64>,
    /// Those who could read the message that this answers, and so can read this.
    pub inherited_readers: Vec<String>,
    /// The subject whose call posted it. Old messages do not say.
    pub(crate) author: Option<String>,
}

impl Posted {
    pub fn is_readable_by(&self, viewer: &str, roster: &Roster) -> bool {
        self.message.visibility == Visibility::Team
            || [USER, &roster.team.lead_agent_id].contains(&viewer)
            || self.readers().any(|reader| reader.eq_ignore_ascii_case(viewer))
    }

    pub(super) fn readers(&self) -> impl Iterator<Item = &String> {
        let Message { sender, effective_recipients, visibility, .. } = &self.message;
        let listed = if let Visibility::Listed(listed) = visibility { listed.as_slice() } else { &[] };
        [sender].into_iter().chain(effective_recipients).chain(listed).chain(&self.inherited_readers)
    }
}

/// A message's id says where it is, so no index is needed to find it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct MessageId {
    pub team: String,
    pub seq: u64,
}

impl MessageId {
    const RANDOM_CHARS: usize = 6;

    pub(super) fn fresh(team: &str, seq: u64) -> String {
        let random: String =
            std::iter::repeat_with(|| fastrand::digit(36)).take(Self::RANDOM_CHARS).collect();
        format!("msg_{}{random}{seq}", team.trim_start_matches("team_"))
    }

    pub fn parse(id: &str) -> Option<Self> {
        let (team, rest) = id.strip_prefix("msg_")?.split_at_checked(Roster::ID_CHARS)?;
        Some(Self { team: format!("team_{team}"), seq: rest.get(Self::RANDOM_CHARS..)?.parse().ok()? })
    }
}

#[derive(Debug, Serialize)]
pub struct Thread {
    id: String,
    team_id: String,
    room_id: &'static str,
    root_message_id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    subject: Option<String>,
    message_ids: Vec<String>,
    status: &'static str,
    created_at: Timestamp,
    updated_at: Timestamp,
}

impl Thread {
    /// The thread as one who can read `messages` sees it; `None` if that is nothing.
    pub fn of(messages: &[Message]) -> Option<Self> {
        let (first, last) = messages.first().zip(messages.last())?;
        Some(Self {
            id: first.thread_id.clone(),
            team_id: first.team_id.clone(),
            room_id: ROOM,
            root_message_id: first.thread_id.clone(),
            subject: messages.iter().find_map(|message| message.subject.clone()),
            message_ids: messages.iter().map(|message| message.id.clone()).collect(),
            status: "open",
            created_at: first.created_at,
            updated_at: last.created_at,
        })
    }
}
