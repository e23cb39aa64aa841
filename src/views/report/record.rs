//! What a page needs beside a run's detail, to lay its decision record out by itself.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::{
    run::Run,
    views::{
        record::{self, Block, facts},
        review::{Review, grounds::FindingGrounds},
    },
};

#[derive(Debug, Serialize)]
pub struct RecordReport {
    pub title: String,
    /// A sentence on what the verdict rests on, or on why there is none.
    pub summary: String,
    pub cautions: Vec<String>,
    /// Who judged and who approved: a label and a text each.
    pub facts: Vec<(String, String)>,
    /// Of a review, by their ids.
    pub findings: BTreeMap<String, FindingGrounds>,
}

impl RecordReport {
    pub fn of(run: &Run) -> Self {
        let facts = facts::of(run).into_iter().filter_map(|block| match block {
            Block::Item { label, text } => Some((label.trim_end_matches(':').to_owned(), text)),
            _ => None,
        });
        Self {
            title: record::title(run),
            summary: record::outcome(run).1,
            cautions: record::cautions(run),
            facts: facts.collect(),
            findings: Review::of(run).map(|review| review.grounds()).unwrap_or_default(),
        }
    }
}
