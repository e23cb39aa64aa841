//! The decision record: one page on what was judged, the verdict, and each blocker and condition once.

mod block;
mod council;
pub mod deck;
pub mod facts;
pub mod html;
pub mod markdown;

pub use block::Block;
pub(super) use block::{finding_heading, heading, item, paragraph};

use super::review::Review;
use crate::{
    council::Verdict,
    run::{Run, RunHeader},
    text::shortened,
};

/// A shorter start may be only a greeting, or end in an abbreviation.
const LEAST_TITLE_BYTES: usize = 30;

/// The record of any run.
pub fn of(run: &Run) -> Vec<Block> {
    Review::of(run).map_or_else(|| council::record(run), |review| review.record())
}

/// What was judged, such as `Review of design.docx`.
pub fn title(run: &Run) -> String {
    match run.pinned() {
        Some(pinned) => format!("Review of {}", pinned.subject.title()),
        None => {
            let start = shortened(run.brief.request(), RunHeader::TITLE_CHARS);
            let last_full_stop = [". ", "? ", "! "].iter().filter_map(|end| start.rfind(end)).max();
            let whole_sentences =
                last_full_stop.filter(|end| start.ends_with('…') && *end >= LEAST_TITLE_BYTES);
            whole_sentences.map_or_else(|| start.clone(), |end| start[..=end].into())
        }
    }
}

/// The start of the request, unless the title says it all.
pub(super) fn request(run: &Run) -> Option<String> {
    const REQUEST_CHARS: usize = 600;
    let request = shortened(run.brief.request(), REQUEST_CHARS);
    let is_default =
        run.pinned().is_some_and(|pinned| run.brief.request() == pinned.subject.default_request());
    (!is_default && request != title(run)).then_some(request)
}

/// Such as `Verdict: Stop.`, and a sentence on what it rests on.
pub fn outcome(run: &Run) -> (String, String) {
    Review::of(run).map_or_else(|| council::outcome(run), |review| review.outcome())
}

/// The first words of a record. A verdict that may have been edited is not stated as one.
pub(super) fn verdict_label(run: &Run, verdict: Verdict) -> String {
    if run.signature.differs() { "Altered after signing.".into() } else { format!("Verdict: {verdict}.") }
}

/// What its reader must be told before they rely on it.
pub fn cautions(run: &Run) -> Vec<String> {
    Review::of(run).map_or_else(|| council::cautions(run), |review| review.cautions())
}
