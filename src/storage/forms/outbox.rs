//! Work that is due: hints and notices.

use squad_ports::{RunId, TenantId, Timestamp};
use uuid::Uuid;

use crate::{
    Usd,
    budget::Usage,
    council::Verdict,
    run::{Hint, Notice, Outcome, QueuedNotice},
    storage::form::{stored_enum, stored_struct},
};

stored_struct!(Hint as HintForm { id: Uuid, tenant: TenantId, run: RunId, at: Timestamp });
stored_struct!(QueuedNotice as QueuedNoticeForm { run: RunId, notice: Notice, takings: u32, not_before: Timestamp });
stored_enum!(Notice as NoticeForm {
    Held {
        hold: u32,
        tool: String,
        steps: usize,
        worst_case: Usd,
        expected: Option<Usd>,
        warning: Option<String>,
        expires_at: Timestamp
    } = "held",
    Reached { tool: String, outcome: Outcome, verdict: Option<Verdict> } = "reached",
    Spent(usage: Usage) = "spent",
});
stored_enum!(Outcome as OutcomeForm {
    Held = "held",
    Running = "running",
    Paused = "paused",
    Completed = "completed",
    Failed = "failed",
    Rejected = "rejected",
    Cancelled = "cancelled",
});
