use serde_json::{Map, Value};
use squad_ports::{Timestamp, workspace::Snapshot};

use crate::{
    storage::form::{stored_enum, stored_newtype, stored_struct},
    workflow::{
        Check, Classification, CollaborationMode, ConfirmationGate, JuniorGuidance, ProjectContext, Review,
        Task, TaskKind, TaskStatus, Workflow, WorkflowType,
    },
};

stored_struct!(Workflow as WorkflowForm {
    id: String,
    prompt: String,
    project_context: ProjectContext,
    mode: CollaborationMode,
    classification: Classification,
    tasks: Vec<Task>,
    selected_approach: Option<String>,
    finalized: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    baseline: Option<Snapshot>,
    created_at: Timestamp,
    updated_at: Option<Timestamp>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    authors: Vec<String>,
});
stored_newtype!(ProjectContext(Map<String, Value>));
stored_enum!(CollaborationMode as ModeForm { Guided = "guided", Junior = "junior", Strict = "strict" });

stored_struct!(#[serde(rename_all = "camelCase")] Classification as ClassificationForm {
    clarity_level: u8,
    clarity: String,
    workflow_type: WorkflowType,
    reason: String,
    areas: Vec<String>,
    risk_areas: Vec<String>,
    missing_decisions: Vec<String>,
    questions: Vec<String>,
    editing_allowed: bool,
});
stored_enum!(WorkflowType as WorkflowTypeForm {
    Implementation = "implementation",
    DiscoveryFirst = "discovery_first",
    InvestigationOnly = "investigation_only",
});

stored_struct!(#[serde(rename_all = "camelCase")] Task as TaskForm {
    id: String,
    role: String,
    kind: TaskKind,
    title: String,
    instructions: Vec<String>,
    depends_on: Vec<String>,
    editing_allowed: bool,
    blocked_actions: Vec<String>,
    required_result_fields: Vec<String>,
    questions: Vec<String>,
    confirmation_gates: Vec<ConfirmationGate>,
    junior_guidance: Option<JuniorGuidance>,
    status: TaskStatus,
    attempts: u32,
    result: Option<Map<String, Value>>,
    review: Option<Review>,
});
stored_enum!(TaskKind as TaskKindForm {
    Discovery = "discovery",
    Investigation = "investigation",
    Architecture = "architecture",
    Implementation = "implementation",
    Testing = "testing",
    Review = "review",
});
stored_enum!(TaskStatus as TaskStatusForm {
    Pending = "pending",
    InProgress = "in_progress",
    Completed = "completed",
    Approved = "approved",
    NeedsRevision = "needs_revision",
});
stored_struct!(ConfirmationGate as ConfirmationGateForm { area: String, question: String });
stored_struct!(#[serde(rename_all = "camelCase")] JuniorGuidance as JuniorGuidanceForm {
    summary: String,
    why_it_matters: String,
    inspect_first: Vec<String>,
    common_mistakes: Vec<String>,
    example_output: Map<String, Value>,
    when_to_ask_user: Vec<String>,
});
stored_struct!(#[serde(rename_all = "camelCase")] Review as ReviewForm {
    approved: bool,
    checks: Vec<Check>,
    missing_fields: Vec<String>,
    warnings: Vec<String>,
});
stored_struct!(Check as CheckForm { rule: String, passed: bool, detail: String });
