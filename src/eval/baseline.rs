//! What a board must beat: the prompt that a careful person would write for one model.

use crate::{Cast, Member, Persona, Role, board::Board};

const NAME: &str = "Reviewer";

const PROMPT: &str = "You are a senior engineer who reviews a colleague's work before it is accepted. Read all of it with \
care, and find the real defects: wrong logic and unhandled edge cases, security holes, lost or corrupted data, races, \
swallowed errors, leaks, and callers or interfaces that break. In a document, find the steps that cannot work, the claims \
and figures that contradict each other, and the gaps that make it unsafe to act on.

Trace each suspicion through the text before you report it, and report it only if you can say what triggers it and what \
then goes wrong. Leave out praise, style and general advice. Much work is sound, and then the right answer has no findings.";

/// It has nobody else, so no rule adds a seat and nothing is challenged.
pub(super) fn cast() -> Cast {
    let role = Role::new(NAME);
    let persona = Persona {
        name: NAME.into(),
        description: String::new(),
        path: String::new(),
        prompt: PROMPT.into(),
        sources: Vec::new(),
    };
    Cast {
        personas: [(NAME.into(), persona)].into(),
        roster: vec![Member {
            role: role.clone(),
            member_name: None,
            agent: NAME.into(),
            alternates: Vec::new(),
        }],
        origin: Some("the baseline".into()),
        board: Board {
            reviewers: vec![role.clone()],
            council: vec![role],
            skips_challenge: true,
            ..Board::default()
        },
        ..Cast::default()
    }
}
