//! A review as SARIF 2.1.0.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{Review, explanation};
use crate::{
    decision::{Status, Tracked},
    review::{Finding, Severity},
    run::Run,
    views::record::{self, facts::closure_line},
};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const ESCAPED_IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

impl Review<'_> {
    pub fn sarif(&self) -> Value {
        // Viewers close an alert when its result is no longer listed.
        let findings = self.decision.findings.iter().filter(|finding| self.status(finding) != Status::Fixed);
        let results = findings.map(|finding| (finding.lead().title.as_str(), self.result(finding)));
        let mut log = log(self.run, results.collect(), Some(self.extent(&self.coverage())));
        log["runs"][0]["properties"]["subject"] = json!(self.subject_report());
        log
    }

    fn result(&self, finding: &Finding) -> Value {
        let waiver = self.closing_lines(finding).pop().filter(|_| self.status(finding) == Status::Waived);
        let text = format!("{}\n{}", finding.lead().title, explanation(self, finding));
        let mut result = result(&finding.id, finding.severity(), text.trim_end(), waiver.map(|(_, why)| why));
        result["locations"] = json!([{ "physicalLocation": self.location(finding) }]);
        result["properties"] = json!({ "seats": finding.seats(), "raisedAs": finding.raised_as() });
        if self.run.header.plan.since.is_some() {
            result["baselineState"] = if finding.carried.is_some() { "unchanged" } else { "new" }.into();
        }
        result
    }

    /// GitHub refuses a result with no location, so one that has no file is put at the root.
    fn location(&self, finding: &Finding) -> Value {
        let anchor = self.anchor(finding);
        let path = anchor.as_ref().map_or(".", |anchor| anchor.path);
        let scheme = if path.starts_with('/') { "file://" } else { "" };
        let uri = format!("{scheme}{}", utf8_percent_encode(path, ESCAPED_IN_PATH));
        let mut location = json!({ "artifactLocation": { "uri": uri } });
        if let Some((first, last)) = anchor.and_then(|anchor| anchor.lines) {
            location["region"] = json!({ "startLine": first, "endLine": last });
            if let Some(place) = finding.check.place().filter(|place| place.removed_before.is_none()) {
                location["region"]["snippet"] = json!({ "text": place.quote });
            }
        }
        location
    }
}

/// Of any run. A council's conditions have no file, and so are at the root.
pub fn of(run: &Run) -> Value {
    if let Some(review) = Review::of(run) {
        return review.sarif();
    }
    let conditions = run.conditions();
    let results = conditions.iter().filter(|tracked| tracked.status != Status::Fixed).map(|tracked| {
        let Tracked { condition, closure, .. } = tracked;
        let mut result = result(
            &condition.id,
            condition.severity,
            &condition.title,
            closure.as_ref().map(|it| closure_line(it).1),
        );
        result["locations"] = json!([{ "physicalLocation": { "artifactLocation": { "uri": "." } } }]);
        result["properties"] = json!({ "seats": condition.seats });
        (condition.title.as_str(), result)
    });
    log(run, results.collect(), None)
}

/// Each result comes with its title and is a rule of its own, since viewers take an alert's title from its rule.
fn log(run: &Run, results: Vec<(&str, Value)>, extent: Option<String>) -> Value {
    let header = &run.header;
    let rules = results
        .iter()
        .map(|(title, result)| json!({ "id": result["ruleId"], "shortDescription": message(title) }));
    let driver = json!({ "name": "squad-mcp", "version": env!("CARGO_PKG_VERSION"), "rules": rules.collect::<Value>() });
    // All that keeps an empty list of results from meaning "read, and sound".
    let (label, why) = record::outcome(run);
    let failure = header.verdict.is_none().then(|| ("error", format!("{label} {why}")));
    let cautions = record::cautions(run).into_iter().map(|caution| ("warning", caution));
    let notifications = failure.into_iter().chain(cautions).chain(extent.map(|extent| ("note", extent)));
    let notifications: Value =
        notifications.map(|(level, text)| json!({ "level": level, "message": message(&text) })).collect();
    json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": driver },
            "invocations": [{ "executionSuccessful": header.verdict.is_some(), "toolExecutionNotifications": notifications }],
            "results": results.into_iter().map(|(_, result)| result).collect::<Value>(),
            "properties": { "runId": header.id, "verdict": header.verdict },
        }],
    })
}

/// `waiver` is the reason for one that is waived.
fn result(id: &str, severity: Severity, text: &str, waiver: Option<String>) -> Value {
    let level = match severity {
        // Not every viewer reads suppressions.
        _ if waiver.is_some() => "note",
        Severity::Blocker => "error",
        Severity::Condition => "warning",
        Severity::Note => "note",
    };
    let mut result = json!({ "ruleId": id, "level": level, "message": message(text), "partialFingerprints": { "squadFindingId/v1": id } });
    if let Some(why) = waiver {
        result["suppressions"] = json!([{ "kind": "external", "status": "accepted", "justification": why }]);
    }
    result
}

/// In a message, square brackets make a link and braces a placeholder.
fn message(text: &str) -> Value {
    let mut escaped = String::new();
    for character in text.chars() {
        match character {
            '[' | ']' | '\\' => escaped.push('\\'),
            '{' | '}' => escaped.push(character),
            _ => {}
        }
        escaped.push(character);
    }
    json!({ "text": escaped })
}
