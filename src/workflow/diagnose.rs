//! Matching an error's text to a playbook. No word of the text is ever repeated back.

use serde::Serialize;

use super::{
    CollaborationMode, MAX_TEXT_BYTES, WorkflowType,
    data::{PLAYBOOKS, Playbook},
};
use crate::{Error, text::one_line};

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Diagnosis {
    pub category: &'static str,
    pub confidence: &'static str,
    pub matched_signals: Vec<&'static str>,
    likely_causes: &'static [String],
    evidence_needed: &'static [String],
    safe_inspection_steps: &'static [String],
    user_questions: Vec<&'static str>,
    blocked_actions: &'static [String],
    suggested_workflow: SuggestedWorkflow,
    #[serde(skip_serializing_if = "Option::is_none")]
    junior_explanation: Option<&'static str>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
struct SuggestedWorkflow {
    role: &'static str,
    workflow_type: WorkflowType,
    steps: &'static [String],
}

pub fn categories() -> Vec<&'static str> {
    PLAYBOOKS.iter().map(|playbook| playbook.category.as_str()).collect()
}

pub fn diagnose(error_text: &str, when: Option<&str>, mode: CollaborationMode) -> Result<Diagnosis, Error> {
    if error_text.len() > MAX_TEXT_BYTES {
        return Err(Error::Invalid(format!(
            "`errorText` holds at most {MAX_TEXT_BYTES} bytes; send the first error and its trace"
        )));
    }
    let text = one_line(&without_colors(error_text)).to_lowercase();
    let hits = |signals: &'static [String]| {
        signals
            .iter()
            .map(String::as_str)
            .filter(|signal| signal.split(" + ").all(|part| occurs(&part.to_lowercase(), &text)))
    };
    let first_with = |signals: fn(&'static Playbook) -> &'static [String]| {
        PLAYBOOKS.iter().find(|playbook| hits(signals(playbook)).next().is_some())
    };
    let (playbook, confidence) =
        match (first_with(|playbook| &playbook.strong), first_with(|playbook| &playbook.weak)) {
            (Some(playbook), _) if !playbook.never_certain => (playbook, "high"),
            (Some(playbook), _) | (None, Some(playbook)) => (playbook, "medium"),
            (None, None) => (&PLAYBOOKS[PLAYBOOKS.len() - 1], "low"),
        };
    let when = when.is_none().then_some("What were you doing when it happened?");
    Ok(Diagnosis {
        category: &playbook.category,
        confidence,
        matched_signals: hits(&playbook.strong).chain(hits(&playbook.weak)).collect(),
        likely_causes: &playbook.likely_causes,
        evidence_needed: &playbook.evidence_needed,
        safe_inspection_steps: &playbook.safe_inspection_steps,
        user_questions: playbook.user_questions.iter().map(String::as_str).chain(when).collect(),
        blocked_actions: &playbook.blocked_actions,
        suggested_workflow: SuggestedWorkflow {
            role: "Investigation Agent",
            workflow_type: WorkflowType::InvestigationOnly,
            steps: &playbook.steps,
        },
        junior_explanation: (mode == CollaborationMode::Junior).then_some(&playbook.junior_explanation),
    })
}

/// A colour code ends in a letter, which would otherwise join the word after it.
fn without_colors(text: &str) -> String {
    let mut pieces = text.split("\u{1b}[");
    let first = pieces.next().into_iter();
    first
        .chain(
            pieces.map(|piece| {
                piece.split_once(|c: char| c.is_ascii_alphabetic()).map_or("", |(_, rest)| rest)
            }),
        )
        .collect()
}

/// Not as part of a longer word: `ERR_MODULE_NOT_FOUND` is not `MODULE_NOT_FOUND`.
fn occurs(signal: &str, text: &str) -> bool {
    let in_word = |c: char| c.is_alphanumeric() || c == '_';
    text.match_indices(signal).any(|(at, _)| {
        let runs_on = (signal.starts_with(in_word) && text[..at].ends_with(in_word))
            || (signal.ends_with(in_word) && text[at + signal.len()..].starts_with(in_word));
        !runs_on
    })
}
