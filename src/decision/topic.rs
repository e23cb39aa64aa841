//! What a decision is about. A later decision on the same topic supersedes the earlier.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use squad_ports::workspace::Revisions;

use crate::{
    Brief,
    review::{Kind, Subject},
};

/// A request of fewer words, such as "is this safe?", says nothing without its context.
const TELLING_WORDS: usize = 6;

/// Where it is in doubt, two runs have different topics: to hide a Stop is worse than to show an old one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Topic(pub u64);

impl Topic {
    pub(crate) fn of(brief: &Brief) -> Self {
        brief
            .pinned
            .as_ref()
            .map_or_else(|| Self::of_facts(&request_facts(brief)), |pinned| Self::of_subject(&pinned.subject))
    }

    pub(crate) fn of_subject(subject: &Subject) -> Self {
        Self::of_facts(&subject_facts(subject))
    }

    fn of_facts(facts: &Value) -> Self {
        // Six bytes fit the numbers of any JSON reader.
        Self(Sha256::digest(facts.to_string())[..6].iter().fold(0, |sum, byte| sum << 8 | u64::from(*byte)))
    }
}

fn request_facts(brief: &Brief) -> Value {
    let request = brief.request().to_lowercase();
    let words =
        Vec::from_iter(request.split_whitespace().map(|word| word.trim_end_matches(['.', ',', '?', '!'])));
    json!([words, brief.context().filter(|_| words.len() < TELLING_WORDS)])
}

fn subject_facts(subject: &Subject) -> Value {
    match &subject.revisions {
        Some(Revisions { branch: Some(branch), base, .. }) => {
            json!([branch, base.as_ref().map(|base| &base.id)])
        }
        None if subject.kind == Kind::Document && !subject.is_nameless() => {
            json!(BTreeSet::from_iter(subject.paths()))
        }
        _ => json!(subject.digest),
    }
}

/// Whether `later` goes on from `earlier`: on its branch, rebased or not, or else in some of its files.
pub(super) fn is_same_work(earlier: &Subject, later: &Subject) -> bool {
    let branches =
        [earlier, later].map(|subject| subject.revisions.as_ref().and_then(|it| it.branch.as_ref()));
    if let [Some(earlier), Some(later)] = branches {
        return earlier == later;
    }
    let paths = BTreeSet::from_iter(earlier.paths());
    later.paths().any(|path| paths.contains(path))
}
