//! Guided workflows: classify, inspect, submit, review, proceed. The caller does the work; these rules keep the order.

mod board_review;
mod changes;
mod classify;
mod data;
mod diagnosis;
mod review;
mod service;
mod stack;
mod summary;
mod task;

pub use board_review::BoardReview;
use changes::Mismatch;
pub use classify::{Classification, WorkflowType, classify};
pub(crate) use data::JuniorGuidance;
pub use diagnosis::{Diagnosis, categories, diagnose};
pub(crate) use review::Check;
pub use review::Review;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
pub use service::Workflows;
use squad_ports::{Timestamp, workspace::Snapshot};
pub use summary::{FinalReview, NextAction, Standing};
pub(crate) use task::ConfirmationGate;
use task::Planner;
pub use task::{Task, TaskKind, TaskStatus};
use uuid::Uuid;

use crate::{Error, text::comma_list};

const MAX_TEXT_BYTES: usize = 256 * 1024;
const MAX_APPROACH_BYTES: usize = 4_000;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CollaborationMode {
    #[default]
    Guided,
    Junior,
    Strict,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ProjectContext(pub(crate) Map<String, Value>);

impl ProjectContext {
    fn answers(&self, key: &str) -> bool {
        self.0.get(key).is_some_and(review::is_present)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Workflow {
    pub id: String,
    pub prompt: String,
    pub project_context: ProjectContext,
    pub mode: CollaborationMode,
    pub classification: Classification,
    /// Each depends on the one before.
    pub tasks: Vec<Task>,
    /// Set by the expansion.
    pub selected_approach: Option<String>,
    pub finalized: bool,
    /// The git repository as it was at the start, if there is one to compare with.
    pub(crate) baseline: Option<Snapshot>,
    pub created_at: Timestamp,
    pub(crate) updated_at: Option<Timestamp>,
    /// The subjects who have started or changed it. Old workflows do not say.
    pub(crate) authors: Vec<String>,
}

fn check_size(name: &str, object: &Map<String, Value>) -> Result<(), Error> {
    // A stored record must stay within the depth that the JSON parser reads back.
    fn depth(value: &Value) -> usize {
        let children =
            value.as_array().into_iter().flatten().chain(value.as_object().into_iter().flat_map(Map::values));
        1 + children.map(depth).max().unwrap_or(0)
    }
    let fits = serde_json::to_vec(object).is_ok_and(|json| json.len() <= MAX_TEXT_BYTES)
        && object.values().all(|value| depth(value) <= 64);
    if fits {
        Ok(())
    } else {
        Err(Error::Invalid(format!("`{name}` holds at most {MAX_TEXT_BYTES} bytes, nested 64 deep")))
    }
}

impl Workflow {
    pub fn start(
        prompt: &str,
        mode: CollaborationMode,
        project_context: ProjectContext,
        now: Timestamp,
    ) -> Result<Self, Error> {
        check_size("projectContext", &project_context.0)?;
        let classification = classify(prompt, &project_context)?;
        let planner = Planner::new(prompt, &project_context, mode, None);
        let questions = &classification.questions;
        let tasks = match classification.workflow_type {
            WorkflowType::Implementation => {
                [planner.opening(TaskKind::Architecture, questions), planner.chain()].concat()
            }
            WorkflowType::DiscoveryFirst => planner.opening(TaskKind::Discovery, questions),
            WorkflowType::InvestigationOnly => planner.opening(TaskKind::Investigation, questions),
        };
        let id = format!("wf_{}", Uuid::new_v4().simple());
        Ok(Self {
            id,
            prompt: prompt.into(),
            project_context,
            mode,
            classification,
            tasks,
            selected_approach: None,
            finalized: false,
            baseline: None,
            created_at: now,
            updated_at: Some(now),
            authors: Vec::new(),
        })
    }

    /// The task to work on, unless one awaits its review or none is left.
    pub fn take_next(&mut self) -> Option<&Task> {
        let task = self
            .tasks
            .iter_mut()
            .find(|task| task.status != TaskStatus::Approved)
            .filter(|task| task.status != TaskStatus::Completed)?;
        task.status = TaskStatus::InProgress;
        Some(task)
    }

    pub fn submit(&mut self, id: &str, result: &Map<String, Value>) -> Result<&Task, Error> {
        let result = review::typed(result);
        check_size("result", &result)?;
        let at = self.position(id)?;
        if let Some(earlier) = self.tasks[..at].iter().find(|task| task.status != TaskStatus::Approved) {
            return Err(Error::refused("task_blocked", format!("{} must be approved first", earlier.id)));
        }
        let task = &mut self.tasks[at];
        if task.status == TaskStatus::Approved {
            return Err(Error::refused(
                "task_already_approved",
                format!("{} is approved and final; call get_next_task", task.id),
            ));
        }
        (task.status, task.result, task.review) = (TaskStatus::Completed, Some(result), None);
        task.attempts += 1;
        Ok(task)
    }

    /// Reviews a submitted result, or gives the review that it has had. `files` is the repository as it is now.
    pub fn review(
        &mut self,
        id: &str,
        files: Option<&Result<Snapshot, String>>,
    ) -> Result<(&Task, Review), Error> {
        let at = self.position(id)?;
        let task = &self.tasks[at];
        let mut review = match (task.status, &task.result, &task.review) {
            (TaskStatus::Completed, Some(result), _) => review::review(task, result),
            (TaskStatus::Approved | TaskStatus::NeedsRevision, _, Some(review)) => {
                return Ok((&self.tasks[at], review.clone()));
            }
            _ => {
                return Err(Error::refused(
                    "result_missing",
                    format!("{} has no result to review; call submit_task_result", task.id),
                ));
            }
        };
        match (&mut self.baseline, files) {
            (Some(start), Some(Ok(now))) => {
                let mismatch = Mismatch::find(&self.tasks[..=at], start, now);
                mismatch.judge(task, &start.root, &mut review);
                if review.checks.last().is_some_and(|check| check.passed) {
                    mismatch.accept(start, now);
                }
            }
            (_, Some(Err(why))) => {
                review.warnings.push(format!("`filesChanged` was not compared with git: {why}."))
            }
            _ => {}
        }
        let mut task = self.tasks.remove(at);
        task.status = if review.approved { TaskStatus::Approved } else { TaskStatus::NeedsRevision };
        task.review = Some(review.clone());
        let mending =
            task.calls_for_mending().then(|| self.planner().mending(&mut task, self.tasks.len() + 2));
        let new_at = at + usize::from(mending.is_some());
        self.tasks.splice(at..at, mending.into_iter().chain([task]));
        Ok((&self.tasks[new_at], review))
    }

    /// Appends the chain that builds what discovery or investigation found, and returns it.
    pub fn expand(&mut self, given: Option<&str>) -> Result<&[Task], Error> {
        let (first, given) = (&self.tasks[0], given.map(str::trim));
        if self.classification.workflow_type == WorkflowType::Implementation {
            return Err(Error::refused(
                "not_expandable",
                "this workflow had all its tasks from the start; call get_next_task",
            ));
        }
        let Some(found) = first.result.as_ref().filter(|_| first.status == TaskStatus::Approved) else {
            return Err(Error::refused(
                "discovery_not_approved",
                "T1 must be submitted, reviewed and approved first",
            ));
        };
        let needs_user = self.mode == CollaborationMode::Strict
            || found.get("requiresUserConfirmation") == Some(&Value::Bool(true));
        let recommended = found
            .get(if first.kind == TaskKind::Discovery { "recommendedDefault" } else { "recommendedNextStep" })
            .and_then(Value::as_str);
        let approach =
            match (self.selected_approach.as_deref(), given.or(recommended.filter(|_| !needs_user))) {
                (Some(chosen), _) if given.is_none_or(|given| given == chosen) => return Ok(&self.tasks[1..]),
                (Some(_), _) => {
                    return Err(Error::refused(
                        "already_expanded",
                        "it was expanded with another approach; start a new workflow for this one",
                    ));
                }
                (None, Some(approach)) => crate::text::abridge(approach, MAX_APPROACH_BYTES),
                (None, None) => {
                    return Err(Error::refused(
                        "approach_required",
                        "ask the user which approach to take, and pass it as `selectedApproach`",
                    ));
                }
            };
        if given.is_some_and(|given| given.len() > MAX_APPROACH_BYTES) {
            return Err(Error::Invalid(format!(
                "`selectedApproach` holds at most {MAX_APPROACH_BYTES} bytes"
            )));
        }
        self.selected_approach = Some(approach);
        self.tasks.extend(self.planner().chain());
        Ok(&self.tasks[1..])
    }

    fn planner(&self) -> Planner<'_> {
        Planner::new(&self.prompt, &self.project_context, self.mode, self.selected_approach.as_deref())
    }

    fn position(&self, id: &str) -> Result<usize, Error> {
        let unknown = || {
            Error::refused(
                "task_not_found",
                format!("this workflow's tasks are: {}", comma_list(self.tasks.iter().map(|task| &task.id))),
            )
        };
        self.tasks.iter().position(|task| task.id.eq_ignore_ascii_case(id.trim())).ok_or_else(unknown)
    }
}
