use serde::Serialize;
use serde_json::json;
use squad_ports::AnswerSchema;

use super::Verdict;
use crate::text::one_line;

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Ballot {
    pub vote: Vote,
    pub risk: Option<Risk>,
    pub blocking_issues: Vec<String>,
    pub conditions: Vec<String>,
    pub follow_ups: Vec<String>,
    pub rationale: String,
}

/// In order of strictness.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum Vote {
    Approve,
    Concern,
    Conditional,
    Block,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum Risk {
    Low,
    Medium,
    High,
}

/// Why a reply is no ballot.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Unreadable {
    #[error("the reply was empty")]
    Empty,
    #[error("the reply was withheld by a content filter")]
    Filtered,
    #[error("the reply was cut off or its JSON was broken")]
    CutOff,
    #[error("the reply had no labelled verdict")]
    NoVerdict,
    #[error("the verdict was not one clear choice of Approve, Conditional, Concern or Block")]
    UnclearVerdict,
    #[error("the risk was not Low, Medium or High")]
    UnclearRisk,
}

impl Ballot {
    pub fn verdict(&self) -> Verdict {
        if self.vote == Vote::Block || self.risk == Some(Risk::High) || !self.blocking_issues.is_empty() {
            Verdict::Stop
        } else if self.vote == Vote::Conditional || !self.conditions.is_empty() {
            Verdict::GoWithConditions
        } else {
            Verdict::Go
        }
    }

    pub(super) fn rationale_or(&self, otherwise: &str) -> String {
        Some(one_line(&self.rationale)).filter(|text| !text.is_empty()).unwrap_or(otherwise.into())
    }
}

pub fn ballot_schema() -> AnswerSchema {
    let list = json!({ "type": "array", "items": { "type": "string" } });
    let json = json!({
        "type": "object",
        "properties": {
            "verdict": { "type": "string", "enum": ["Approve", "Conditional", "Concern", "Block"] },
            "risk": { "type": "string", "enum": ["Low", "Medium", "High"] },
            "blockingIssues": list,
            "conditions": list,
            "followUps": list,
            "rationale": { "type": "string" },
        },
        "required": ["verdict", "risk", "blockingIssues", "conditions", "followUps", "rationale"],
        "additionalProperties": false,
    });
    AnswerSchema { name: "ballot", json }
}
