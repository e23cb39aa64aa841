//! The messages of the triage step. It is shown the roster, and enough of the request to see what that is about.

use squad_ports::provider::Prompt;

use super::{DATA_RULE, data_block};
use crate::{
    Brief, Cast,
    routing::triage::{MOST_ADVISERS, advisers, schema},
    text::{abridge, one_line},
};

/// Of the request, and again of the context.
const TEXT_BYTES: usize = 8_000;
const DESCRIPTION_BYTES: usize = 240;
/// Of all descriptions together. A large roster shares it out.
const ROSTER_BYTES: usize = 40_000;

const TASK: &str = "You decide who should work on a request. Do not answer it. It may be in any language and in everyday \
    words, so go by what it means. These specialists can be called:";
const COUNCIL: &str = "true only if the request is about to do something that could not be undone, or that puts money, \
    personal data, safety, the law or a live service at risk. false for a question, and for work that is easy to undo";
/// Without these a small model convenes the council for everything.
const EXAMPLES: &str = r#"Examples:
"Can someone check these sales figures add up?" gives {"why": "It asks to check figures, which changes nothing.", "roles": ["fact-checker"], "council": false}
"Wir geben ab morgen allen Praktikanten die Admin-Schlüssel" gives {"why": "It hands administrator keys to interns, which risks a live service.", "roles": ["security"], "council": true}
"Quiero saber qué clientes van a irse" gives {"why": "It asks to predict which customers will leave.", "roles": ["data-scientist"], "council": false}"#;

/// A line for each who can be asked for advice.
pub fn roster(cast: &Cast) -> String {
    let advisers = advisers(cast);
    let share = DESCRIPTION_BYTES.min(ROSTER_BYTES / advisers.len().max(1));
    let lines = advisers.iter().map(|(role, persona)| {
        let description = one_line(&persona.description);
        format!("- {role}: {}", &description[..description.floor_char_boundary(share)])
    });
    lines.collect::<Vec<_>>().join("\n")
}

/// Every run on a cast has the same roster and task, so those come first here.
pub(super) fn prompt(brief: &Brief, cast: &Cast, max_output_tokens: u32) -> Prompt {
    let [request, context] = brief.texts().map(|(_, text)| abridge(text, TEXT_BYTES));
    let rules = format!(
        "{DATA_RULE}\n\n{TASK}\n\n{}\n\nReply with one JSON object and nothing else, with these keys:\n\
         - why: what the request asks for, in one short sentence of English\n\
         - roles: the specialists whose field that is, {MOST_ADVISERS} at most, the most needed first; empty if it needs none\n\
         - council: {COUNCIL}\n\n{EXAMPLES}",
        roster(cast)
    );
    let data = data_block([("request", request.as_str()), ("context", &context)]);
    let mut prompt = Prompt::new(rules, data, String::new(), max_output_tokens);
    prompt.schema = Some(schema(cast));
    prompt
}
