use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use squad_ports::Timestamp;

use crate::{
    rooms::{
        Config, Directory, Dropped, FirstUse, Kind, Listing, Log, Mailbox, Mark, Marking, Member, Message,
        Posted, Receipt, Roster, Spans, Team, TeamRole, TeamStatus, Visibility,
    },
    storage::{
        Stored,
        form::{stored_enum, stored_newtype, stored_struct},
    },
};

stored_newtype!(Directory(Vec<Listing>));
stored_struct!(Listing as ListingForm { id: String, name: String, handles: Vec<String> });
stored_struct!(Roster as RosterForm { team: Team, former: Vec<String>, founder: Option<String> });
stored_struct!(Team as TeamForm {
    id: String,
    name: String,
    description: Option<String>,
    status: TeamStatus,
    lead_agent_id: String,
    members: Vec<Member>,
    task_pool: Vec<String>,
    config: Config,
    created_at: Timestamp,
    updated_at: Timestamp,
});
stored_enum!(TeamStatus as TeamStatusForm { Active = "active", Disbanded = "disbanded" });
stored_struct!(Config as ConfigForm { auto_claim: bool, max_concurrent_tasks: Option<u64>, message_ttl_ms: u64 });
stored_struct!(Member as MemberForm {
    agent_id: String,
    role: TeamRole,
    joined_at: Timestamp,
    skills: Vec<String>,
    name: Option<String>,
    role_label: Option<String>,
});
stored_enum!(TeamRole as TeamRoleForm { Lead = "lead", Member = "member" });

stored_struct!(Posted as PostedForm {
    message: Message,
    places: BTreeMap<String, u64>,
    inherited_readers: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    author: Option<String>,
});
stored_struct!(Message as MessageForm {
    id: String,
    seq: u64,
    team_id: String,
    room_id: String,
    thread_id: String,
    reply_to: Option<String>,
    sender: String,
    kind: Kind,
    subject: Option<String>,
    body: String,
    mentions: Vec<String>,
    visibility: Visibility,
    effective_recipients: Vec<String>,
    dropped_for: Vec<Dropped>,
    delivery_status: String,
    read_by: Vec<Receipt>,
    acked_by: Vec<Receipt>,
    is_assignment: bool,
    created_at: Timestamp,
    expires_at: Option<Timestamp>,
});
stored_enum!(Kind as KindForm {
    Dispatch = "dispatch",
    Discussion = "discussion",
    Reply = "reply",
    Notice = "notice",
    Status = "status",
});
stored_struct!(Dropped as DroppedForm { recipient: String, reason: String });
stored_struct!(Receipt as ReceiptForm { actor: String, at: Timestamp });
stored_struct!(FirstUse as FirstUseForm { arguments: String, message: String });

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum VisibilityForm {
    Team,
    Mentions,
    Lead,
    #[serde(untagged)]
    Listed(Vec<String>),
}

impl Stored for Visibility {
    type Form = VisibilityForm;

    fn to_form(&self) -> VisibilityForm {
        match self {
            Self::Team => VisibilityForm::Team,
            Self::Mentions => VisibilityForm::Mentions,
            Self::Lead => VisibilityForm::Lead,
            Self::Listed(agents) => VisibilityForm::Listed(agents.clone()),
        }
    }

    fn from_form(form: VisibilityForm) -> Self {
        match form {
            VisibilityForm::Team => Self::Team,
            VisibilityForm::Mentions => Self::Mentions,
            VisibilityForm::Lead => Self::Lead,
            VisibilityForm::Listed(agents) => Self::Listed(agents),
        }
    }
}

stored_newtype!(Spans(Vec<(u64, u64)>));
stored_struct!(Log as LogForm {
    last_seq: u64,
    #[serde(default)]
    removed_through: u64,
    received: BTreeMap<String, u64>,
    expiring: Vec<(Timestamp, BTreeMap<String, u64>)>,
    expired: BTreeMap<String, Spans>,
});
stored_struct!(Mailbox as MailboxForm { read: Spans, acked: Spans, latest: Option<Marking> });
stored_struct!(Marking as MarkingForm {
    actor: String,
    #[serde(rename = "is_ack")]
    mark: Mark,
    at: Timestamp,
    seqs: Vec<u64>,
});

impl Stored for Mark {
    type Form = bool;

    fn to_form(&self) -> bool {
        *self == Self::Acked
    }

    fn from_form(is_ack: bool) -> Self {
        if is_ack { Self::Acked } else { Self::Read }
    }
}
