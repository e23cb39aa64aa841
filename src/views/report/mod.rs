//! Runs, spend and audit as operators and programs read them. These shapes are public; the stored ones are not.

mod allowances;
mod audit;
mod conditions;
mod detail;
mod page;
mod record;
mod spend;
mod steps;
mod summary;

pub use allowances::{BudgetReport, GrantReport, StandingReport};
pub use audit::AuditReport;
pub use conditions::{ClosureReport, ConditionReport, TrackedReport};
pub use detail::{BoardReport, Grounds, RunDetail, SeatReport, team_verdicts, triage};
pub use page::{Page, UnreadableRecord};
pub use record::RecordReport;
pub use spend::SpendReport;
pub use steps::{CallReport, StepReport, StepStatus, failure_message, models, steps, steps_done};
pub use summary::{RunSummary, SignatureReport, UsageReport};
