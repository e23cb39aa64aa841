//! Which earlier decisions a new run is shown, and in what words.

use std::{collections::HashSet, sync::Arc};

use squad_ports::RunId;

use super::{Card, Filed, Terms, card::Succession, terms::Matcher};
use crate::{
    Brief,
    decision::{Closer, Closure, Status, Topic, Tracked},
    review::Subject,
    run::RunHeader,
    text::{first_chars, one_line},
};

pub(super) const MOST_DECISIONS: usize = 10;
/// So that one decision with many conditions leaves room for the others.
const DECISION_BYTES: usize = 2_500;
const LINE_CHARS: usize = 300;
const REASON: &str = " Reason: ";
/// Notes come last.
pub(super) const NOTE_HEADING: &str = "The end of the project's note";

/// What a run was shown of its project's past. It is fixed at admission.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Recalled {
    pub text: Arc<str>,
    /// Those whose decisions are in it.
    pub runs: Vec<RunId>,
    /// The subjects whose notes are in it.
    pub(crate) authors: Vec<String>,
}

impl Recalled {
    pub const MAX_BYTES: usize = 8_000;

    /// Leaves out its notes if one is by `subject`, the reason for waiving each of the conditions `waived`, and the
    /// conditions that were `raised` on their runs.
    pub(crate) fn forget(&mut self, subject: &str, waived: &HashSet<String>, raised: &[&str]) {
        let mut text = &*self.text;
        if self.authors.iter().any(|author| author == subject) {
            text = text.split(NOTE_HEADING).next().unwrap_or_default();
            self.authors.clear();
        }
        let lines =
            text.split('\n').filter(|line| !raised.iter().any(|id| line.contains(id))).map(|line| match line
                .split_once(REASON)
            {
                Some((condition, _)) if waived.iter().any(|id| condition.contains(id)) => condition,
                _ => line,
            });
        self.text = Vec::from_iter(lines).join("\n").into();
    }
}

/// What a new run is about.
#[derive(Default)]
pub(crate) struct Inquiry {
    topic: Option<Topic>,
    terms: Terms,
}

impl Inquiry {
    pub(crate) fn of_request(brief: &Brief) -> Self {
        Self { topic: Some(Topic::of(brief)), terms: Terms::of_brief(brief, None, Terms::MOST_ASKED) }
    }

    pub(crate) fn of_review(brief: &Brief, subject: &Subject) -> Self {
        Self {
            topic: Some(Topic::of_subject(subject)),
            terms: Terms::of_brief(brief, Some(subject), Terms::MOST_ASKED),
        }
    }
}

/// The decisions that still stand, the most relevant to `inquiry` first: the one on its topic, then by the words that
/// they share with it, of which rare ones count most; then those with open conditions; then the newest.
pub(super) fn rank<'a>(cards: &'a [Filed], inquiry: &Inquiry) -> Vec<&'a Card> {
    let (matcher, topic) = (Matcher::new(inquiry.terms.clone()), inquiry.topic);
    let succession = Succession::among(cards);
    let mut seen = HashSet::with_capacity(cards.len());
    let standing = cards
        .iter()
        .map(|filed| &filed.card)
        .filter(|card| seen.insert(card.run) && card.topic.is_some() && succession.successor(card).is_none());
    let standing: Vec<(&Card, u64)> = standing.map(|card| (card, matcher.matches(&card.terms))).collect();

    let mut holders = [0_u32; Terms::MOST_ASKED];
    standing.iter().flat_map(|(_, bits)| places(*bits)).for_each(|place| holders[place] += 1);
    let weights =
        holders.map(|count| (100.0 * (1.0 + standing.len() as f64 / f64::from(count.max(1))).ln()) as u32);
    let mut ranked = Vec::from_iter(standing.into_iter().map(|(card, bits)| {
        let score: u32 = places(bits).map(|place| weights[place]).sum();
        (std::cmp::Reverse((card.topic == topic, score, card.has_open_conditions, card.created_at)), card)
    }));
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, card)| card).collect()
}

/// Of the bits that are set.
fn places(bits: u64) -> impl Iterator<Item = usize> {
    let remaining = std::iter::successors(Some(bits), |bits| Some(bits & bits.wrapping_sub(1)));
    remaining.take_while(|bits| *bits != 0).map(|bits| bits.trailing_zeros() as usize)
}

/// One decision, with what is open first.
pub(super) fn describe(header: &RunHeader, mut conditions: Vec<Tracked>, caution: Option<String>) -> String {
    let verdict = header.verdict.map(|verdict| verdict.to_string()).unwrap_or_default();
    let mut text = format!(
        "{verdict} on {}, in run {}: {}",
        header.created_at.strftime("%Y-%m-%d"),
        header.id,
        header.title
    );
    text.extend(caution.map(|caution| format!("\n{caution}")));
    conditions.sort_by_key(|tracked| !tracked.is_open());
    for (shown, tracked) in conditions.iter().enumerate() {
        let line = line(tracked);
        if text.len() + line.len() > DECISION_BYTES {
            return format!("{text}\n- and {} more", conditions.len() - shown);
        }
        text += &line;
    }
    text
}

fn line(Tracked { condition, status, closure, .. }: &Tracked) -> String {
    let path = if condition.path.is_empty() { String::new() } else { format!(" ({})", condition.path) };
    let remark = match (status, closure) {
        (Status::Open, _) if !condition.fix.is_empty() => format!(" Fix: {}", condition.fix),
        (Status::Waived, Some(Closure { by: Closer::Operator { reason, .. }, .. })) => {
            format!("{REASON}{reason}")
        }
        _ => String::new(),
    };
    let words = first_chars(&one_line(&format!("{}{path}{remark}", condition.title)), LINE_CHARS);
    format!("\n- {status} {} {}: {words}", condition.severity, condition.id)
}

/// One run in a log.
pub(super) fn log_line(header: &RunHeader) -> String {
    let outcome = header.verdict.map_or(header.outcome().to_string(), |verdict| verdict.to_string());
    format!(
        "- {} {} {} ({outcome}): {}",
        header.created_at.strftime("%Y-%m-%dT%H:%M:%SZ"),
        header.tool,
        header.id,
        header.title
    )
}

/// At most the last `limit` bytes of `text`.
pub(super) fn tail(text: &str, limit: usize) -> &str {
    let text = text.trim();
    &text[text.ceil_char_boundary(text.len().saturating_sub(limit))..]
}
