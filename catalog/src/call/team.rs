//! The calls of the tool set `team`. Each variant is named for its tool.

use serde::Deserialize;
use squad_core::rooms::{Inbox, InboxStatus, MemberChange, NewTeam, Post, Window};

#[derive(Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TeamCall {
    TeamCreate(NewTeam),
    TeamGet(TeamRef),
    TeamList {
        #[serde(default)]
        include_disbanded: bool,
    },
    TeamDelete(TeamRef),
    MemberAdd {
        team_id: String,
        #[serde(flatten)]
        change: MemberChange,
    },
    MemberRemove(MemberRef),
    MemberUpdate {
        team_id: String,
        #[serde(flatten)]
        change: MemberChange,
    },
    MemberList(TeamRef),
    MemberGet(MemberRef),
    RoomPostMessage {
        room_id: Option<String>,
        #[serde(flatten)]
        post: Post,
    },
    RoomReadMessages(RoomQuery),
    RoomList {
        team_id: Option<String>,
    },
    InboxPeek {
        #[serde(flatten)]
        inbox: Inbox,
        #[serde(default)]
        status: InboxFilter,
        #[serde(default = "Window::usual_limit")]
        limit: usize,
        #[serde(default)]
        wait_ms: u64,
    },
    InboxRead(MessageMarks),
    InboxAck(MessageMarks),
    InboxCount(Inbox),
    ThreadRead {
        team_id: Option<String>,
        agent_id: String,
        thread_id: String,
        #[serde(flatten)]
        window: Window,
    },
    ThreadReply(Post),
}

#[derive(Debug, Deserialize)]
pub struct TeamRef {
    pub team_id: String,
}

#[derive(Debug, Deserialize)]
pub struct MemberRef {
    pub team_id: String,
    pub agent_id: String,
}

#[derive(Debug, Deserialize)]
pub struct RoomQuery {
    pub team_id: Option<String>,
    pub room_id: Option<String>,
    pub agent_id: Option<String>,
    pub thread_id: Option<String>,
    #[serde(flatten)]
    pub window: Window,
}

#[derive(Debug, Deserialize)]
pub struct MessageMarks {
    #[serde(flatten)]
    pub inbox: Inbox,
    pub message_ids: Vec<String>,
}

#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum InboxFilter {
    #[default]
    Unread,
    Read,
    Acked,
    All,
}

impl InboxFilter {
    pub fn status(self) -> Option<InboxStatus> {
        match self {
            Self::Unread => Some(InboxStatus::Unread),
            Self::Read => Some(InboxStatus::Read),
            Self::Acked => Some(InboxStatus::Acked),
            Self::All => None,
        }
    }
}
