//! The challenger's rulings, once code has looked for their evidence.

use super::{Finding, Part, Place, reply::RulingClaim, sources::Sources};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Ruling {
    pub id: String,
    pub challenge: Challenge,
    pub why: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Challenge {
    Upheld,
    /// No ruling, or none that is clear. It upholds.
    Silent,
    /// With a quote that is in the text as it now stands.
    Refuted {
        path: String,
        place: Place,
    },
    /// A refutation with no such quote. It upholds.
    Unproven,
    Duplicate {
        of: String,
    },
}

/// One ruling for each finding of the `docket`.
pub(super) fn check(
    claims: &[RulingClaim],
    docket: &[Finding],
    part: &Part,
    sources: &mut Sources<'_>,
) -> Vec<Ruling> {
    let named = |id: &str| docket.iter().find(|finding| finding.id.eq_ignore_ascii_case(id));
    let mut ruling_on = |finding: &Finding| {
        let mut claims = claims.iter().filter(|claim| finding.id.eq_ignore_ascii_case(&claim.id));
        let claim = claims.next()?;
        let challenge = match claim.ruling.as_str() {
            _ if claims.any(|other| other.ruling != claim.ruling) => return None,
            "refuted" => {
                let path = if claim.path.is_empty() { &finding.path } else { &claim.path };
                let evidence = sources.find(path, &claim.quote, part, true);
                evidence.map_or(Challenge::Unproven, |(path, found)| Challenge::Refuted {
                    path,
                    place: found.place,
                })
            }
            "duplicate" => Challenge::Duplicate { of: named(&claim.of)?.id.clone() },
            "upheld" => Challenge::Upheld,
            _ => return None,
        };
        Some(Ruling { id: finding.id.clone(), challenge, why: claim.why.clone() })
    };
    let silence = |finding: &Finding| Ruling {
        id: finding.id.clone(),
        challenge: Challenge::Silent,
        why: String::new(),
    };
    docket.iter().map(|finding| ruling_on(finding).unwrap_or_else(|| silence(finding))).collect()
}
