//! Whom the rows of a routing table call.

use std::cmp::Reverse;

use super::words::Words;
use crate::{Cast, Casting};

/// Each member whose routing words occur in the request, with those words; most hits first, then in row order.
pub(crate) fn matches<'c>(
    words: &Words,
    cast: &'c Cast,
    owner: Option<&str>,
) -> Vec<(Casting, Vec<&'c str>)> {
    let mut matches: Vec<(Casting, Vec<&str>)> = Vec::new();
    for row in cast.routing.iter().filter(|row| cast.is_freeform || !row.is_council()) {
        let hits = words.hits(row.keywords.iter().map(String::as_str));
        for casting in row
            .targets
            .iter()
            .filter(|_| !hits.is_empty())
            .filter_map(|target| cast.resolve_target(target, owner).ok())
        {
            match matches.iter_mut().find(|(known, _)| *known == casting) {
                Some((_, earlier)) => {
                    earlier.extend(hits.iter().filter(|hit| !earlier.contains(hit)).collect::<Vec<_>>())
                }
                None => matches.push((casting, hits.clone())),
            }
        }
    }
    matches.sort_by_key(|(_, hits)| Reverse(hits.len()));
    matches
}
