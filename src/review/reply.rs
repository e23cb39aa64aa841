//! Reads the JSON of a seat or of the challenger. Doubt never loses a finding, and never passes for "none".

use std::cmp::Reverse;

use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;
use squad_ports::Finish;

use self::limits::{PATH_CHARS, TEXT_CHARS, TITLE_CHARS};
use super::{Severity, Since, finding_id, lookup::Lookup};
use crate::{
    council::stands_alone,
    reasoning::{after_reasoning, possible_answers},
    text::{first_chars, one_line},
};

const MOST_FINDINGS: usize = 100;
const MOST_LOOKUPS: usize = 8;
/// How many opening braces are tried as the start of an object.
const MOST_STARTS: usize = 500;
const QUOTE_CHARS: usize = 4_000;

/// Of the texts of a finding.
pub(crate) mod limits {
    pub(crate) const TITLE_CHARS: usize = 200;
    pub(crate) const PATH_CHARS: usize = 1_000;
    pub(crate) const TEXT_CHARS: usize = 2_000;
}

/// Why a reply is no answer.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Flaw {
    #[error("it was cut off at the output limit")]
    CutOff,
    #[error("it was not a JSON object with a list of `findings`")]
    NoFindings,
    #[error("a finding had no words, or a severity other than blocker, condition or note")]
    UnclearFinding,
}

/// A finding as it was written.
pub(super) struct Claim {
    pub severity: Severity,
    pub title: String,
    pub why: String,
    pub fix: String,
    pub path: String,
    pub quote: String,
    pub standard: String,
}

/// What a seat wrote of an earlier finding.
pub(super) struct FixClaim {
    pub id: String,
    pub is_fixed: bool,
    pub path: String,
    pub quote: String,
}

#[derive(Default)]
pub(super) struct SeatReply {
    pub summary: String,
    /// With a flaw, those that could be read all the same.
    pub claims: Vec<Claim>,
    pub lookups: Vec<Lookup>,
    pub earlier: Vec<FixClaim>,
    pub flaw: Option<Flaw>,
}

/// A struct refuses a repeated key, by which a later list would hide an earlier one.
#[derive(Deserialize)]
struct SeatJson {
    #[serde(default)]
    summary: Value,
    findings: Vec<Value>,
    #[serde(default)]
    lookups: Value,
    #[serde(default)]
    earlier: Value,
}

impl SeatReply {
    pub(super) fn read(reply: &str, finish: Finish) -> Self {
        let [widest, _] = possible_answers(reply);
        let mut answers = objects::<SeatJson>(after_reasoning(reply));
        answers.retain(|(_, is_alone)| *is_alone);
        let is_answered = !answers.is_empty();
        // These can close a finding, so they are taken only from what is surely the answer.
        let earlier =
            answers.iter().filter_map(|(json, _)| json.earlier.as_array()).flatten().filter_map(fix_claim);
        let mut read = Self { earlier: earlier.take(2 * Since::MAX_FINDINGS).collect(), ..Self::default() };
        let mut findings = Vec::new();
        for (json, is_alone) in objects::<SeatJson>(widest) {
            findings.extend(json.findings);
            if is_alone {
                read.summary = text(&json.summary, TEXT_CHARS);
                read.lookups.extend(json.lookups.as_array().into_iter().flatten().filter_map(lookup));
            }
        }
        // Findings that stand outside any whole answer are what is left of a broken one.
        let mut strays = strays(widest);
        strays.retain(|stray| !findings.contains(stray));
        if finish != Finish::Complete {
            read.flaw = Some(Flaw::CutOff);
        } else if !is_answered || !strays.is_empty() {
            read.flaw = Some(Flaw::NoFindings);
        }
        findings.iter().chain(&strays).for_each(|finding| read.add(finding));
        read.claims.sort_by_key(|claim| Reverse(claim.severity));
        read.claims.truncate(MOST_FINDINGS);
        read.lookups.dedup();
        read.lookups.truncate(MOST_LOOKUPS);
        read
    }

    fn add(&mut self, finding: &Value) {
        let why = text(&finding["why"], TEXT_CHARS);
        let title = Some(text(&finding["title"], TITLE_CHARS)).filter(|title| !title.is_empty());
        let title = one_line(&title.unwrap_or_else(|| first_chars(&why, TITLE_CHARS)));
        let severity = severity(&finding["severity"]);
        if title.is_empty() || severity.is_none() {
            self.flaw.get_or_insert(Flaw::UnclearFinding);
        }
        if !title.is_empty() {
            self.claims.push(Claim {
                severity: severity.unwrap_or(Severity::Condition),
                title,
                why,
                fix: text(&finding["fix"], TEXT_CHARS),
                path: text(&finding["path"], PATH_CHARS),
                quote: quote(&finding["quote"]),
                standard: quote(&finding["standard"]),
            });
        }
    }
}

fn severity(value: &Value) -> Option<Severity> {
    match value.as_str()?.trim().to_lowercase().as_str() {
        "blocker" | "block" | "blocking" | "critical" | "high" => Some(Severity::Blocker),
        "condition" | "conditional" | "major" | "medium" | "warning" => Some(Severity::Condition),
        "note" | "nit" | "minor" | "low" | "info" => Some(Severity::Note),
        _ => None,
    }
}

fn lookup(value: &Value) -> Option<Lookup> {
    let path = if value.is_string() { value } else { &value["path"] };
    let search = text(&value["search"], TITLE_CHARS).replace('\0', "");
    let lookup =
        Lookup { path: text(path, PATH_CHARS), search: search.lines().next().unwrap_or_default().into() };
    (!lookup.path.is_empty() || !lookup.search.is_empty()).then_some(lookup)
}

fn fix_claim(value: &Value) -> Option<FixClaim> {
    Some(FixClaim {
        id: finding_id(value["id"].as_str()?)?,
        is_fixed: text(&value["fixed"], TITLE_CHARS).eq_ignore_ascii_case("true"),
        path: text(&value["path"], PATH_CHARS),
        quote: quote(&value["quote"]),
    })
}

/// A ruling as it was written.
pub(super) struct RulingClaim {
    pub id: String,
    pub ruling: String,
    pub of: String,
    pub path: String,
    pub quote: String,
    pub why: String,
}

#[derive(Deserialize)]
struct ChallengeJson {
    rulings: Vec<Value>,
}

/// `None` if the reply cannot be read. Rulings can only lower, so they are taken from what is surely the answer.
pub(super) fn read_rulings(reply: &str, finish: Finish) -> Option<Vec<RulingClaim>> {
    let [_, narrowest] = possible_answers(reply);
    let mut answers = objects::<ChallengeJson>(narrowest);
    answers.retain(|(_, is_alone)| *is_alone && finish == Finish::Complete);
    let rulings = answers.iter().flat_map(|(json, _)| &json.rulings).map(|ruling| RulingClaim {
        id: text(&ruling["id"], TITLE_CHARS),
        ruling: text(&ruling["ruling"], TITLE_CHARS).to_lowercase(),
        of: text(&ruling["of"], TITLE_CHARS),
        path: text(&ruling["path"], PATH_CHARS),
        quote: quote(&ruling["quote"]),
        why: text(&ruling["why"], TEXT_CHARS),
    });
    (!answers.is_empty()).then(|| rulings.take(10 * MOST_FINDINGS).collect())
}

fn text(value: &Value, limit: usize) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => first_chars(text, limit),
        Value::Array(lines) => {
            first_chars(&Vec::from_iter(lines.iter().map(|line| text(line, limit))).join("\n"), limit)
        }
        other => first_chars(&other.to_string(), limit),
    }
}

/// One that is too long is cut after a word, so that it can still be found.
fn quote(value: &Value) -> String {
    let mut quote = text(value, QUOTE_CHARS);
    if quote.chars().count() == QUOTE_CHARS {
        quote.truncate(quote.rfind(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(quote.len()));
    }
    quote
}

fn parse_at<T: DeserializeOwned>(text: &str) -> Option<(T, usize)> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter();
    Some((values.next()?.ok()?, values.byte_offset()))
}

/// Each `T` in `reply`, and whether it stands alone. One inside a sentence may be quoted from the subject.
fn objects<T: DeserializeOwned>(reply: &str) -> Vec<(T, bool)> {
    let reply = reply.trim_start_matches('\u{feff}');
    let mut found = Vec::new();
    let mut end = 0;
    for (start, _) in reply.match_indices('{').take(MOST_STARTS) {
        if let Some((object, length)) = (start >= end).then(|| parse_at(&reply[start..])).flatten() {
            end = start + length;
            let is_quoted =
                reply[..start].rsplit('\n').next().is_some_and(|line| line.trim_start().starts_with('>'));
            found.push((object, !is_quoted && stands_alone(&reply[..start], &reply[end..])));
        }
    }
    found
}

/// Every object that looks like a finding, however it is nested.
fn strays(reply: &str) -> Vec<Value> {
    let objects = reply
        .match_indices('{')
        .take(MOST_STARTS)
        .filter_map(|(start, _)| parse_at::<Value>(&reply[start..]));
    objects.map(|(object, _)| object).filter(|object| object.get("severity").is_some()).collect()
}
