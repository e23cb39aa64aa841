//! A review that has not begun: what it would read, who would read it, and what that would cost. This shape is public.

use std::collections::BTreeMap;

use serde::Serialize;
use squad_ports::workspace::Skipped;

use super::{Review, report::SubjectReport};
use crate::{
    Role, Usd,
    run::{Duty, Forecast},
};

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Preview {
    pub subject: SubjectReport,
    pub cast: Option<String>,
    pub board: String,
    pub seats: Vec<Role>,
    pub reasons: Vec<String>,
    pub notes: Vec<String>,
    pub parts: Vec<PartReport>,
    pub skipped: Vec<Skipped>,
    pub expected_usd: f64,
    pub expected_input_tokens: u64,
    pub worst_case_usd: f64,
    pub ceiling_usd: f64,
    pub warnings: Vec<String>,
    /// What the board calls each role's model.
    pub models: BTreeMap<Role, String>,
}

#[derive(Debug, Serialize)]
pub struct PartReport {
    pub files: Vec<String>,
    pub bytes: usize,
    pub seats: Vec<Role>,
}

impl Review<'_> {
    /// `ceiling` is a run's.
    pub fn preview(&self, forecast: &Forecast, ceiling: Usd) -> Preview {
        let plan = &self.run.header.plan;
        let mut parts = Vec::from_iter(self.pinned.parts.iter().map(|part| PartReport {
            files: part.pieces.iter().map(|piece| self.subject().files[piece.file].path.clone()).collect(),
            bytes: part.text_bytes(),
            seats: Vec::new(),
        }));
        for step in plan.steps.iter().filter(|step| step.duty == Duty::Findings) {
            parts[step.part.unwrap_or_default()].seats.push(step.casting.role.clone());
        }
        Preview {
            subject: self.subject_report(),
            cast: plan.cast.clone(),
            board: plan.board_label().into(),
            seats: self.seats(),
            reasons: plan.reasons.clone(),
            notes: plan.notes.clone(),
            parts,
            skipped: self.subject().skipped.clone(),
            expected_usd: forecast.expected.as_dollars(),
            expected_input_tokens: forecast.expected_tokens.input,
            worst_case_usd: forecast.worst_case.as_dollars(),
            ceiling_usd: ceiling.as_dollars(),
            warnings: forecast.warnings.clone(),
            models: plan
                .steps
                .iter()
                .map(|step| (step.casting.role.clone(), step.model.name().into()))
                .collect(),
        }
    }
}
