//! The result of a review, in any outcome. It is kept short, since it lands in the client's main conversation.

use serde_json::{Value, json};
use squad_core::{
    Error,
    run::{Outcome, Performer},
    views::{
        report::{Grounds, RunSummary},
        review::Review,
    },
};

use super::{
    Cursor, Paging, Reply,
    embedded::{headline, more},
    handles, paging,
};

/// Of each list of paths in a paged result. Its count is beside it.
const MOST_PATHS: usize = 50;

pub(super) fn review(review: &Review<'_>, paging: Paging) -> Result<Reply, Error> {
    let run = review.run;
    let header = &run.header;
    let is_hosted = header.performer == Performer::Client;
    let headline = headline(run);
    let (record, next) = paging::page(run, paging, &headline)?;
    let next = next.as_ref().map(Cursor::to_string);
    let is_later_page = matches!(paging, Paging::Paged(Some(_)));

    let summary = RunSummary::of(run);
    let Grounds { conditions, blocking_issues } = Grounds::of(run);
    let message = [Some(headline.clone()), next.as_deref().map(more)]
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join(" ");
    let entries = [
        ("mode", json!(if is_hosted { "delegated" } else { "embedded" })),
        ("performer", json!(is_hosted.then_some(header.performer))),
        ("runId", json!(header.id)),
        ("outcome", json!(summary.outcome)),
        ("reason", json!(summary.reason)),
        ("verdict", json!(header.verdict)),
        ("message", json!(message)),
        ("blockingIssues", json!(header.verdict.map(|_| blocking_issues))),
        ("conditions", json!(header.verdict.map(|_| conditions))),
        ("project", json!(header.options.project)),
        ("recalled", json!(run.brief.recalled().map(|recalled| &recalled.runs))),
        ("signature", json!(summary.signature)),
        ("cast", json!(header.plan.cast)),
        ("board", json!(header.plan.board_label())),
        ("boardDigest", json!(header.plan.board_digest())),
        ("backendId", json!(header.backend_id)),
        ("usage", json!((!is_hosted).then_some(summary.usage))),
        ("worstCaseUsd", json!(header.held_until().and(summary.worst_case_usd))),
        ("expectedUsd", json!(header.held_until().and(summary.expected_usd))),
        ("warnings", json!((!summary.warnings.is_empty()).then_some(&summary.warnings))),
        ("dueSteps", json!(header.waits_for_client().then(|| handles::due_steps(run)))),
        ("nextCursor", json!(next)),
        // The findings say all that the record's first page does.
        (
            "artifact",
            json!(Some(&record).filter(|record| !record.is_empty() && (!is_hosted || is_later_page))),
        ),
    ];
    let mut structured: serde_json::Map<String, Value> = entries
        .into_iter()
        .filter(|(_, value)| !value.is_null())
        .map(|(key, value)| (key.into(), value))
        .collect();
    if summary.outcome.is_over() && !is_later_page {
        structured.extend(rmcp::model::object(report(review, paging)));
    } else if !is_hosted {
        structured.extend([
            ("subject".into(), json!(review.subject_report())),
            ("seats".into(), json!(review.seats())),
        ]);
    }

    // The record opens with the verdict, and names the run.
    let opening = (header.verdict.is_none() || next.is_some()).then_some(headline);
    let blocks = [opening, Some(record), next.as_deref().map(more)];
    Ok(Reply {
        text: blocks.into_iter().flatten().filter(|block| !block.is_empty()).collect::<Vec<_>>().join("\n\n"),
        structured: structured.into(),
        is_error: summary.outcome == Outcome::Failed,
    })
}

fn report(review: &Review<'_>, paging: Paging) -> Value {
    let mut report = json!(review.report());
    for name in ["read", "skipped", "unread"].into_iter().filter(|_| matches!(paging, Paging::Paged(_))) {
        let coverage = &mut report["coverage"];
        if let Some(paths) =
            coverage.get_mut(name).and_then(Value::as_array_mut).filter(|paths| paths.len() > MOST_PATHS)
        {
            let count = paths.len();
            paths.truncate(MOST_PATHS);
            coverage[format!("{name}Count")] = count.into();
        }
    }
    report
}
