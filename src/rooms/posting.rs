//! From what a sender asks to the message that is stored: mentions resolve once, here.

use std::{
    collections::{HashMap, HashSet},
    time::Duration,
};

use serde::{Deserialize, Serialize};
use squad_ports::Timestamp;

use super::{
    Kind, Log, Message, MessageId, Posted, ROOM, Roster, USER, Visibility,
    handle::{fold, readings},
    mentions_in,
    message::Dropped,
    roster::within,
};
use crate::{Error, text::first_chars};

const MAX_BODY_BYTES: usize = 64 * 1024;
const MAX_SUBJECT_CHARS: usize = 200;
const MAX_MENTIONS: usize = 1_000;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Post {
    #[serde(alias = "agent_id")]
    pub sender: String,
    body: String,
    #[serde(skip_serializing)]
    pub team_id: Option<String>,
    subject: Option<String>,
    kind: Option<Kind>,
    #[serde(default)]
    mentions: Vec<String>,
    /// One of the three words, or agents' ids.
    visibility: Option<Vec<String>>,
    pub reply_to: Option<String>,
    pub thread_id: Option<String>,
    ttl_ms: Option<u64>,
    pub idempotency_key: Option<String>,
}

/// What an idempotency key was first used for.
pub(crate) struct FirstUse {
    /// A digest.
    pub arguments: String,
    pub message: String,
}

impl Post {
    pub fn from_user(team: &str, body: &str, reply_to: Option<String>) -> Result<Self, Error> {
        if body.trim().is_empty() {
            return Err(Error::Invalid("the message is blank".into()));
        }
        Ok(Self {
            sender: USER.into(),
            body: body.into(),
            team_id: Some(team.into()),
            reply_to,
            ..Self::default()
        })
    }

    /// The message that follows `log`, which is moved on to include it.
    pub fn compose(
        &self,
        roster: &Roster,
        parent: Option<&Posted>,
        log: &mut Log,
        now: Timestamp,
    ) -> Result<Posted, Error> {
        roster.require_active()?;
        if self.body.len() > MAX_BODY_BYTES {
            return Err(Error::Invalid(format!(
                "`body` holds at most {MAX_BODY_BYTES} bytes; split the message"
            )));
        }
        let (sender, lead) = (roster.participant(&self.sender)?, roster.team.lead_agent_id.as_str());
        let (mentions, dropped_for) = self.resolve_mentions(roster, sender)?;
        let inherited = parent.filter(|_| self.visibility.is_none());
        let visibility = inherited
            .map_or_else(|| self.own_visibility(roster), |parent| Ok(parent.message.visibility.clone()))?;
        if visibility == Visibility::Lead && mentions.iter().any(|id| id != lead && id != USER) {
            return Err(Error::Invalid(
                "a message with the visibility `lead` cannot mention a worker, who could not read it".into(),
            ));
        }
        let is_assignment = mentions.iter().any(|id| id != USER);
        let kind = match self.kind {
            Some(Kind::Dispatch) if !is_assignment => {
                return Err(Error::refused(
                    "no_valid_mention",
                    "a dispatch must @mention a member of the team",
                ));
            }
            Some(kind) => kind,
            None if parent.is_some() => Kind::Reply,
            None if is_assignment => Kind::Dispatch,
            None => Kind::Discussion,
        };
        // The author of a reply is not told of replies to it, or agents would thank each other for ever.
        let answered =
            parent.filter(|parent| parent.message.reply_to.is_none() && visibility != Visibility::Lead);
        let answered = answered.map(|parent| parent.message.sender.as_str());
        // Another member may since have taken a departed author's id as a name.
        let answered = answered.filter(|author| roster.participant(author).is_ok_and(|id| id == *author));
        let recipients = distinct(
            mentions.iter().map(String::as_str).chain(answered).chain([lead]).filter(|id| *id != sender),
        );

        let expires_at = self.ttl_ms.map(|ttl| now + Duration::from_millis(ttl));
        let places = log.append(&recipients, expires_at, now)?;
        let id = MessageId::fresh(&roster.team.id, log.last_seq);
        let delivery_status = if recipients.is_empty() {
            "pending"
        } else if dropped_for.is_empty() {
            "delivered"
        } else {
            "partial"
        };
        let inherited_readers =
            inherited.filter(|_| visibility != Visibility::Team).into_iter().flat_map(Posted::readers);
        let inherited_readers = distinct(inherited_readers.map(String::as_str));
        let message = Message {
            thread_id: parent.map_or(id.clone(), |parent| parent.message.thread_id.clone()),
            id,
            seq: log.last_seq,
            team_id: roster.team.id.clone(),
            room_id: ROOM.into(),
            reply_to: parent.map(|parent| parent.message.id.clone()),
            sender: sender.into(),
            kind,
            subject: self
                .subject
                .as_ref()
                .map(|subject| within("subject", subject, MAX_SUBJECT_CHARS))
                .transpose()?,
            body: self.body.clone(),
            mentions,
            visibility,
            effective_recipients: recipients,
            dropped_for,
            delivery_status: delivery_status.into(),
            read_by: Vec::new(),
            acked_by: Vec::new(),
            is_assignment,
            created_at: now,
            expires_at,
        };
        Ok(Posted { message, places, inherited_readers, author: None })
    }

    fn resolve_mentions(&self, roster: &Roster, sender: &str) -> Result<(Vec<String>, Vec<Dropped>), Error> {
        let given = self
            .mentions
            .iter()
            .flat_map(|handles| handles.split(['@', '＠']))
            .map(|handle| handle.trim().trim_end_matches(','))
            .filter(|handle| !handle.is_empty());
        let handles: Vec<&str> = mentions_in(&self.body).into_iter().chain(given).collect();
        if handles.len() > MAX_MENTIONS {
            return Err(Error::Invalid(format!(
                "a message holds at most {MAX_MENTIONS} mentions; put code and logs in backticks"
            )));
        }
        let (mut resolved, mut dropped) = (Vec::new(), Vec::new());
        let members = roster.team.members.iter().flat_map(|member| {
            let handles = member.name.iter().chain([&member.agent_id]);
            handles.map(|handle| (fold(handle), member.agent_id.as_str()))
        });
        let roles = [("lead".to_owned(), roster.team.lead_agent_id.as_str()), (USER.to_owned(), USER)];
        let known: HashMap<String, &str> = roles.into_iter().chain(members).collect();
        let former: HashSet<String> = roster.former.iter().map(|handle| fold(handle)).collect();
        let is_handle =
            |folded: String| folded == "all" || known.contains_key(&folded) || former.contains(&folded);
        for mention in distinct(handles.into_iter()) {
            let handle = readings(&mention).find(|handle| is_handle(fold(handle))).unwrap_or(&mention);
            let folded = fold(handle);
            match (known.get(&folded), folded.as_str()) {
                (Some(id), _) => resolved.push(*id),
                (_, "all") => {
                    resolved.extend(roster.team.members.iter().map(|member| member.agent_id.as_str()))
                }
                (_, folded) => {
                    let reason = if former.contains(folded) { "removed_member" } else { "unknown_recipient" };
                    dropped.push(Dropped { recipient: first_chars(handle, 64), reason: reason.into() });
                }
            }
        }
        Ok((distinct(resolved.into_iter().filter(|id| *id != sender)), dropped))
    }

    fn own_visibility(&self, roster: &Roster) -> Result<Visibility, Error> {
        let Some(given) = &self.visibility else { return Ok(Visibility::Team) };
        Ok(match given.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            [word] if word.eq_ignore_ascii_case("team") => Visibility::Team,
            [word] if word.eq_ignore_ascii_case("mentions") => Visibility::Mentions,
            [word] if word.eq_ignore_ascii_case("lead") => Visibility::Lead,
            ref handles => {
                let ids: Result<Vec<&str>, _> =
                    handles.iter().map(|handle| roster.participant(handle)).collect();
                let ids = ids.map_err(|_| {
                    Error::Invalid("`visibility` must be team, mentions, lead, or the ids of members".into())
                })?;
                Visibility::Listed(distinct(ids.into_iter()))
            }
        })
    }
}

/// In order, ignoring case.
fn distinct<'a>(handles: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut seen = HashSet::new();
    handles.filter(|handle| seen.insert(handle.to_lowercase())).map(str::to_owned).collect()
}
