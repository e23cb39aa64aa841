//! A review as SARIF 2.1.0.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{Review, explanation};
use crate::review::{Finding, Severity};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const ESCAPED_IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

impl Review<'_> {
    /// Each finding is a rule of its own, since viewers take an alert's title from its rule.
    pub fn sarif(&self) -> Value {
        let header = &self.run.header;
        let findings = &self.decision.findings;
        let rules = findings
            .iter()
            .map(|finding| json!({ "id": finding.id, "shortDescription": message(&finding.lead().title) }));
        let invocation = json!({
            "executionSuccessful": header.verdict.is_some(), "toolExecutionNotifications": self.notifications(),
        });
        let driver = json!({ "name": "squad-mcp", "version": env!("CARGO_PKG_VERSION"), "rules": rules.collect::<Value>() });
        let properties =
            json!({ "runId": header.id, "verdict": header.verdict, "subject": self.subject_report() });
        json!({
            "$schema": SCHEMA,
            "version": "2.1.0",
            "runs": [{
                "tool": { "driver": driver },
                "invocations": [invocation],
                "results": findings.iter().map(|finding| self.result(finding)).collect::<Value>(),
                "properties": properties,
            }],
        })
    }

    /// All that keeps an empty list of results from meaning "read, and sound".
    fn notifications(&self) -> Value {
        let (label, why) = self.outcome();
        let failure = self.run.header.verdict.is_none().then(|| ("error", format!("{label} {why}")));
        let cautions = self.cautions().into_iter().map(|caution| ("warning", caution));
        let extent = ("note", self.extent(&self.coverage()));
        let all = failure.into_iter().chain(cautions).chain([extent]);
        all.map(|(level, text)| json!({ "level": level, "message": message(&text) })).collect()
    }

    fn result(&self, finding: &Finding) -> Value {
        let mut result = json!({
            "ruleId": finding.id,
            "level": match finding.severity() {
                // Not every viewer reads suppressions.
                _ if finding.waiver().is_some() => "note",
                Severity::Blocker => "error",
                Severity::Condition => "warning",
                Severity::Note => "note",
            },
            "message": message(format!("{}\n{}", finding.lead().title, explanation(finding)).trim_end()),
            "locations": [{ "physicalLocation": self.location(finding) }],
            "partialFingerprints": { "squadFindingId/v1": finding.id },
            "properties": { "seats": finding.seats(), "raisedAs": finding.raised_as() },
        });
        if let Some(waiver) = finding.waiver() {
            result["suppressions"] =
                json!([{ "kind": "external", "status": "accepted", "justification": waiver.why }]);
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
