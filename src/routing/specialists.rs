//! Who joins the researcher.

use super::words::Words;
use crate::{Cast, Casting, Role, text::comma_list};

const MOST: usize = 3;

/// The best matches among those not `otherwise_engaged`. Each choice, and each match
/// that cannot be played, adds a line to `reasons`.
pub(super) fn choose(
    words: &Words,
    cast: &Cast,
    owner: Option<&str>,
    otherwise_engaged: &[Role],
    reasons: &mut Vec<String>,
) -> Vec<Casting> {
    let uncast = cast.routing.iter().filter(|row| !row.is_council()).flat_map(|row| {
        row.targets
            .iter()
            .filter_map(move |target| Some((row, target, cast.resolve_target(target, owner).err()?)))
    });
    for (row, target, why) in uncast {
        let hits = words.hits(row.keywords.iter().map(String::as_str));
        reasons.extend(
            (!hits.is_empty()).then(|| format!("{target} matches {} but is left out: {why}", quoted(&hits))),
        );
    }
    let mut engaged = otherwise_engaged.to_vec();
    let mut candidates = super::matches(words, cast, owner);
    candidates.retain(|(casting, _)| {
        let is_free = !(casting.role.executes() || engaged.contains(&casting.role));
        engaged.push(casting.role.clone());
        is_free
    });
    for (rank, (Casting { role, .. }, hits)) in candidates.iter().enumerate() {
        reasons.push(if rank < MOST {
            format!("{role} joins the research: the request mentions {}", quoted(hits))
        } else {
            format!("{role} matches {} but is left out: at most {MOST} specialists join", quoted(hits))
        });
    }
    candidates.into_iter().take(MOST).map(|(casting, _)| casting).collect()
}

fn quoted(hits: &[&str]) -> String {
    comma_list(hits.iter().take(5).map(|hit| format!("\"{hit}\"")))
}
