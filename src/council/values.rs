//! What the value of a ballot's field means.

use super::{Risk, Unreadable, Vote};

/// Words after a favourable vote that take it back or hang it on something.
const HEDGES: &[&str] = &[
    "but",
    "if",
    "only",
    "unless",
    "provided",
    "providing",
    "assuming",
    "subject",
    "pending",
    "once",
    "after",
    "when",
    "until",
    "except",
    "maybe",
    "perhaps",
    "or",
    "otherwise",
    "else",
    "however",
];

/// The lower-case words of `text`, with a space between them.
pub(super) fn plain(text: &str) -> String {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ").to_lowercase()
}

/// `value` in plain words, cut where an explanation may begin.
pub(super) fn clauses(value: &str) -> Vec<String> {
    let parts =
        value.split(['.', ',', ';', ':', '(', ')', '—', '–', '!', '\n']).flat_map(|part| part.split(" - "));
    parts.map(plain).filter(|clause| !clause.is_empty()).collect()
}

fn named_vote(clause: &str) -> Option<Vote> {
    Some(match clause {
        "approve" | "approved" | "go" => Vote::Approve,
        "concern" | "concerns" => Vote::Concern,
        "conditional"
        | "go with conditions"
        | "go with condition"
        | "gowithconditions"
        | "approve with conditions"
        | "approved with conditions"
        | "conditional approval"
        | "conditional approve"
        | "conditional go"
        | "conditionally approve"
        | "conditionally approved" => Vote::Conditional,
        "block" | "blocked" | "stop" | "no go" | "nogo" | "reject" | "rejected" => Vote::Block,
        _ => return None,
    })
}

pub(super) fn vote(value: &str) -> Result<Vote, Unreadable> {
    let clauses = clauses(value);
    let first = clauses.first().ok_or(Unreadable::NoVerdict)?;
    let vote = named_vote(first).ok_or(Unreadable::UnclearVerdict)?;
    let second = clauses.get(1).map_or("", String::as_str);
    if vote == Vote::Approve && matches!(second, "with conditions" | "conditionally") {
        return Ok(Vote::Conditional);
    }
    let offers_another = clauses[1..].iter().take(3).any(|clause| {
        clause
            .split(" or ")
            .any(|option| named_vote(option.trim_start_matches("or ")).is_some_and(|other| other != vote))
    });
    let first_sentence = value.split_inclusive(['.', '?']).next().unwrap_or(value);
    let is_doubted = value.contains("~~")
        || first_sentence.ends_with('?')
        || matches!(second, "no" | "not" | "not yet" | "not really");
    let is_hedged = vote < Vote::Conditional && HEDGES.contains(&second.split(' ').next().unwrap_or(""));
    if offers_another || is_doubted || is_hedged { Err(Unreadable::UnclearVerdict) } else { Ok(vote) }
}

/// `Ok(None)` when the value rates nothing: it is blank, or a sentence about some risk.
pub(super) fn risk(value: &str) -> Result<Option<Risk>, Unreadable> {
    let level = |word: &str| match word {
        "high" | "critical" | "severe" | "extreme" | "catastrophic" | "unacceptable" => Some(Risk::High),
        "medium" | "moderate" | "med" => Some(Risk::Medium),
        "low" | "minimal" | "negligible" | "minor" => Some(Risk::Low),
        _ => None,
    };
    let clauses = clauses(value);
    let Some(first) = clauses.first().filter(|_| !is_nothing(value)) else { return Ok(None) };
    // "Low, Medium or High" lists levels, and the highest counts; "Low, though not high" does not.
    let more_levels = clauses[1..]
        .iter()
        .take_while(|clause| clause.split(' ').all(|word| word == "or" || level(word).is_some()));
    let highest =
        [first].into_iter().chain(more_levels).flat_map(|clause| clause.split(' ')).filter_map(level).max();
    if highest.is_none() && !first.contains(' ') { Err(Unreadable::UnclearRisk) } else { Ok(highest) }
}

/// Whether a list item says that the list is empty. "None of the backups work" does not.
pub(super) fn is_nothing(item: &str) -> bool {
    const OPENERS: &[&str] = &["none", "no", "nothing", "nil", "null", "na", "n", "not", "zero"];
    const PADDING: &[&str] = &[
        "a",
        "applicable",
        "blocking",
        "blocker",
        "blockers",
        "issue",
        "issues",
        "condition",
        "conditions",
        "follow",
        "ups",
        "identified",
        "found",
        "noted",
        "required",
        "needed",
        "known",
        "further",
        "additional",
        "at",
        "this",
        "time",
        "stage",
        "present",
        "so",
        "far",
        "for",
        "now",
        "from",
        "my",
        "side",
        "to",
        "report",
    ];
    let says_none = |sentence: &str| {
        let sentence = plain(sentence);
        let mut words = sentence.split(' ');
        words.next().is_some_and(|first| OPENERS.contains(&first))
            && words.all(|word| PADDING.contains(&word))
    };
    let (first, rest) =
        item.split_once(['.', '(', '—', ';']).or(item.split_once(" - ")).unwrap_or((item, ""));
    let takes_it_back = plain(rest).split(' ').any(|word| HEDGES.contains(&word) || word == "must");
    plain(item).is_empty() || says_none(item) || (says_none(first) && !takes_it_back)
}
