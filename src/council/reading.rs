//! Reads a seat's reply. Whatever is in doubt makes the ballot stricter or unreadable, never looser.

use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::Value;
use squad_ports::Finish;

use super::{
    Ballot, Unreadable, Verdict, Vote,
    labels::{self, Field, Label},
    values,
};
use crate::{reasoning::possible_answers, text::one_line};

/// An object with this many of a ballot's fields is the answer, even inside a sentence.
const WHOLE_BALLOT: usize = 5;

pub fn read_ballot(reply: &str, finish: Finish) -> Result<Ballot, Unreadable> {
    let [widest, narrowest] = possible_answers(reply);
    let ballot = read_answer(widest, finish);
    if widest.len() == narrowest.len()
        || ballot.as_ref().is_ok_and(|ballot| ballot.verdict() == Verdict::Stop)
    {
        return ballot;
    }
    let last_word = read_answer(narrowest, finish)?;
    Ok(ballot.ok().filter(|ballot| ballot.verdict() > last_word.verdict()).unwrap_or(last_word))
}

fn read_answer(reply: &str, finish: Finish) -> Result<Ballot, Unreadable> {
    let reply = reply.trim_start_matches('\u{feff}');
    match finish {
        Finish::Filtered => return Err(Unreadable::Filtered),
        Finish::Cut => return Err(Unreadable::CutOff),
        Finish::Complete if reply.trim().is_empty() => return Err(Unreadable::Empty),
        Finish::Complete => {}
    }
    let (mut fields, prose) = split_json(reply)?;
    fields.extend(labels::fields(&prose));
    let values_of =
        |label| fields.iter().filter(move |field| field.label == label).map(|field| field.value.as_str());
    let list =
        |label| values_of(label).filter(|item| !values::is_nothing(item)).map(one_line).collect::<Vec<_>>();

    let vote = strictest_vote(&fields)?;
    let risks: Result<Vec<_>, _> = values_of(Label::Risk).map(values::risk).collect();
    let risks = if vote == Vote::Block { risks.unwrap_or_default() } else { risks? };
    let stated = list(Label::Rationale).join(" ");
    Ok(Ballot {
        vote,
        risk: risks.into_iter().flatten().max(),
        blocking_issues: list(Label::BlockingIssues),
        conditions: list(Label::Conditions),
        follow_ups: list(Label::FollowUps),
        rationale: if stated.is_empty() { prose.trim().to_owned() } else { stated },
    })
}

fn strictest_vote(fields: &[Field]) -> Result<Vote, Unreadable> {
    // A heading `## Verdict` over a line `Verdict: Go` is a label with no value of its own.
    let verdicts = || fields.iter().filter(|field| field.label == Label::Verdict && !field.value.is_empty());
    let strictest = verdicts().filter_map(|field| values::vote(&field.value).ok()).max();
    let stated: Result<Vec<Vote>, _> =
        verdicts().filter(|field| !field.in_prose).map(|field| values::vote(&field.value)).collect();
    match strictest {
        Some(Vote::Block) => Ok(Vote::Block),
        _ if stated?.is_empty() => Err(Unreadable::NoVerdict),
        _ => strictest.ok_or(Unreadable::NoVerdict),
    }
}

/// The fields of the JSON objects in `reply`, and the text around those objects.
fn split_json(reply: &str) -> Result<(Vec<Field>, String), Unreadable> {
    let unquoted: Vec<&str> =
        reply.lines().map(|line| if line.trim_start().starts_with('>') { ">" } else { line }).collect();
    let unquoted = unquoted.join("\n");
    let (mut fields, mut prose, mut rest) = (Vec::new(), String::new(), unquoted.as_str());
    while let Some(start) = rest.find('{') {
        let (before, candidate) = rest.split_at(start);
        prose.push_str(before);
        let mut objects = serde_json::Deserializer::from_str(candidate).into_iter::<Entries>();
        if let Some(Ok(Entries(entries))) = objects.next() {
            rest = &candidate[objects.byte_offset()..];
            let labelled = entries.iter().filter(|(name, _)| Label::named(name).is_some()).count();
            let in_prose = labelled < WHOLE_BALLOT && !stands_alone(&prose, rest);
            entries.iter().for_each(|(name, value)| collect(name, value, in_prose, &mut fields));
        } else if opens_with_a_label(&candidate[1..]) {
            return Err(Unreadable::CutOff);
        } else {
            prose.push('{');
            rest = &candidate[1..];
        }
    }
    prose.push_str(rest);
    Ok((fields, prose))
}

/// Whether an object between `before` and `after` is an answer, not part of a sentence.
pub(crate) fn stands_alone(before: &str, after: &str) -> bool {
    let is_dress = |c: char| c != '\n' && (c.is_whitespace() || "`[],".contains(c));
    let before = before.strip_suffix("json").unwrap_or(before).trim_end_matches(is_dress);
    let after = after.trim_start_matches(is_dress);
    (before.is_empty() || before.ends_with(['\n', ':', '>']))
        && (after.is_empty() || after.starts_with(['\n', '<']))
}

fn opens_with_a_label(object: &str) -> bool {
    let first_key =
        object.trim_start().strip_prefix(['"', '\'']).and_then(|key| key.split(['"', '\'']).next());
    first_key.and_then(Label::named).is_some()
}

fn collect(name: &str, value: &Value, in_prose: bool, fields: &mut Vec<Field>) {
    let mut add = |label, value: String| fields.push(Field { label, value, in_prose });
    match (Label::named(name), value) {
        (_, Value::Null) => {}
        (Some(label), Value::String(text)) => add(label, text.clone()),
        (Some(Label::Verdict), other) => add(Label::Verdict, format!("not text: {other}")),
        (Some(Label::Risk), other) => add(Label::Risk, other.to_string()),
        (Some(_), Value::Bool(false)) => {}
        (_, Value::Array(items)) => items.iter().for_each(|item| collect(name, item, in_prose, fields)),
        (Some(label), Value::Object(parts)) => {
            let parts =
                parts.values().map(|part| part.as_str().map_or_else(|| part.to_string(), str::to_owned));
            add(label, parts.collect::<Vec<_>>().join(": "));
        }
        (Some(label), other) => add(label, other.to_string()),
        (None, Value::Object(inner)) => {
            // Only a wrapper named for the ballot speaks for the seat; other objects may be examples.
            let in_prose = in_prose || !name.eq_ignore_ascii_case("ballot");
            inner.iter().for_each(|(name, value)| collect(name, value, in_prose, fields));
        }
        (None, _) => {}
    }
}

/// A JSON object that keeps repeated keys, so that a later vote cannot hide an earlier one.
struct Entries(Vec<(String, Value)>);

impl<'de> Deserialize<'de> for Entries {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Entries {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(entry) = map.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }
}
