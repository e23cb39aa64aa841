//! The result of a run, in any outcome.

use serde_json::{Value, json};
use squad_catalog::Tool;
use squad_core::{
    Cast, Error,
    run::{Ending, HOLD_DAYS, Next, Outcome, Performer, Run, State, When},
    text::{comma_list, first_chars, shortened},
    views::{
        report::{self, Grounds, RunSummary, StepStatus, TrackedReport},
        review::Review,
    },
};

use super::{
    Cursor, DECLINED, INTERNAL_ERROR, Paging, Reply, enforced, handles, list_or_none, machine_readable,
    paging,
};

const COMMENT: &str = "<!-- hve-squad MCP (squad-guided / embedded)";
const ENFORCED_NOTE: &str =
    "The outputs come from the host's own model; this server keeps the order and counts the votes.";
/// Stands in for a cursor while the room for a page is measured.
const LONGEST_CURSOR: &str = "p000-000000000";

pub fn run(run: &Run, tool: Option<&Tool>, cast: &Cast, paging: Paging) -> Result<Reply, Error> {
    if let Some(review) = Review::of(run) {
        return super::review::review(&review, paging);
    }
    let is_first_page = !matches!(paging, Paging::Paged(Some(_)));
    let result = RunResult { run, routing: routing_bullets(run, tool, cast), is_first_page };
    // While a client is at work, what it needs is its next steps; the artifact so far is in their input.
    let (steps_text, due) = enforced::due_steps(run, cast)?;
    let (artifact, next) = if due.is_empty() {
        paging::page(run, paging, &result.text("", Some(LONGEST_CURSOR)))?
    } else {
        (steps_text, None)
    };
    let next = next.as_ref().map(Cursor::to_string);

    let mut structured = result.block(next.as_deref());
    structured["message"] =
        [headline(run)].into_iter().chain(next.as_deref().map(more)).collect::<Vec<_>>().join(" ").into();
    if let Some(findings) = TrackedReport::of_council(run).filter(|_| is_first_page) {
        structured["findings"] = json!(findings);
    }
    if !due.is_empty() {
        structured["dueSteps"] = due.into();
    } else if !artifact.is_empty() {
        structured["artifact"] = artifact.as_str().into();
    }
    if let Some(backlog) = run.progress().backlog().filter(|_| next.is_none()) {
        match (backlog.to_json(), structured.as_object_mut()) {
            // A tool whose whole result is a backlog gives its keys at the top.
            (Value::Object(keys), Some(top)) if run.header.plan.steps.len() == 1 => top.extend(keys),
            (backlog, _) => structured["backlog"] = backlog,
        }
    }
    Ok(Reply {
        text: result.text(&artifact, next.as_deref()),
        structured,
        is_error: run.header.outcome() == Outcome::Failed,
    })
}

/// Where the run stands and what to do next, in a sentence or two.
pub fn headline(run: &Run) -> String {
    let header = &run.header;
    let (done, expected) = report::steps_done(run);
    let done = format!("{done} of {expected} steps");
    let standing = match &header.state {
        State::Held(hold) => {
            let quote = header.gate.as_ref().map(|gate| &gate.quote);
            let expected = quote
                .and_then(|quote| quote.expected)
                .map(|cost| format!(", and is expected to cost {cost}"));
            let warnings =
                quote.iter().flat_map(|quote| &quote.warnings).map(|warning| format!(" {warning}"));
            format!(
                "is held, at a worst-case cost of {}{}.{} {}. An operator must approve it, outside this conversation, before it \
                 goes on; nothing that you send can. Then call squad_status with its runId.",
                quote.map(|quote| quote.worst_case).unwrap_or_default(),
                expected.unwrap_or_default(),
                warnings.collect::<String>(),
                hold.reason,
            )
        }
        State::Running(_) => {
            format!("is running, with {done} done. Call squad_status with its runId for the rest.")
        }
        State::Paused if handles::goes_by_handles(run) => handles::instructions(run),
        State::Paused if header.performer == Performer::Client => format!(
            "waits for you, with {done} done. Have a subagent do each due step ({}) from its persona and input, and hand in each answer \
             unchanged with squad_continue, as `step` and `output`.",
            comma_list(run.due_steps().into_iter().map(|step| run.step_name(step)))
        ),
        State::Paused => {
            format!("is paused after {done}. Call squad_continue, with any feedback, or squad_cancel.")
        }
        State::Completed => match run.progress().next() {
            Next::End(Ending::Stopped) => "ended when the council said Stop.".into(),
            Next::End(Ending::NotReady) => {
                "ended at intake: the request is Not-Ready, and no council sat.".into()
            }
            _ => "is complete.".into(),
        },
        State::Failed(_) => {
            let missing = comma_list(run.progress().missing_seats());
            let no_verdict = if run.pinned().is_some() {
                " There is no verdict.".into()
            } else if missing.is_empty() {
                missing
            } else {
                format!(" There is no verdict: no ballot came from {missing}.")
            };
            format!(
                "failed: {}.{no_verdict} It keeps {done}, and an operator can retry it from there.",
                report::failure_message(run).unwrap_or_default()
            )
        }
        State::Rejected => {
            let comment = header.gate.as_ref().and_then(|gate| gate.decision.as_ref()?.comment.as_ref());
            format!(
                "was rejected by an operator{}",
                comment.map_or(".".into(), |comment| format!(", who said: {comment:?}"))
            )
        }
        State::Cancelled { expired: true } => {
            format!("expired: nobody decided on it within {HOLD_DAYS} days.")
        }
        State::Cancelled { expired: false } => format!("was cancelled after {done}."),
    };
    let verdict = header.verdict.map(|verdict| format!("Verdict: {verdict}."));
    run.signature
        .caution()
        .into_iter()
        .chain(verdict)
        .chain([format!("Run {} {standing}", header.id)])
        .chain(
            (header.performer == Performer::Client && run.pinned().is_none()).then(|| ENFORCED_NOTE.into()),
        )
        .chain(header.plan.notes.clone())
        .collect::<Vec<_>>()
        .join(" ")
}

pub(super) fn more(cursor: &str) -> String {
    format!("The result goes on: call squad_status with this runId and the cursor \"{cursor}\".")
}

struct RunResult<'a> {
    run: &'a Run,
    routing: String,
    is_first_page: bool,
}

impl RunResult<'_> {
    fn text(&self, artifact: &str, next: Option<&str>) -> String {
        let is_enforced = self.run.header.performer == Performer::Client;
        let enforced = || "<!-- squad-mcp enforced run: the host wrote the outputs. -->".into();
        let (opening, heading) = match &self.run.header.state {
            State::Completed if is_enforced => (enforced(), "Result (enforced, written by the host)"),
            State::Paused if is_enforced => (enforced(), "Steps due"),
            State::Cancelled { .. } if is_enforced => (enforced(), "Run cancelled"),
            State::Completed => (
                format!("{COMMENT}. Advisory: nothing was run or deployed. -->"),
                "Result (squad-guided / embedded)",
            ),
            State::Held(_) => {
                (format!("{COMMENT}: held for approval. -->"), "Human Gate — approval required")
            }
            State::Running(_) => (format!("{COMMENT}: not finished. -->"), "Run in progress"),
            State::Paused => (format!("{COMMENT}: not finished. -->"), "Run paused"),
            State::Rejected => (format!("{COMMENT}: ended early. -->"), "Run rejected"),
            State::Cancelled { .. } => (format!("{COMMENT}: ended early. -->"), "Run cancelled"),
            State::Failed(failure) if failure.code.is_limit() => {
                (format!("{DECLINED} ({}).", failure.code), "Run failed")
            }
            State::Failed(failure) => (format!("{INTERNAL_ERROR} ({}).", failure.code), "Run failed"),
        };
        let blocks = [
            opening,
            format!("## {heading}"),
            headline(self.run),
            artifact.trim_end().into(),
            next.map(more).unwrap_or_default(),
            format!("## matchedRouting\n\n{}", self.routing),
            machine_readable(&self.block(next)),
        ];
        blocks.into_iter().filter(|block| !block.is_empty()).collect::<Vec<_>>().join("\n\n")
    }

    /// What is not known is left out, never null.
    fn block(&self, next: Option<&str>) -> Value {
        let run = self.run;
        let header = &run.header;
        let progress = run.progress();
        let summary = RunSummary::of(run);
        // Their whole words are in `conditions` and `blockingIssues`, and this block takes its room from the page.
        let findings = TrackedReport::of_council(run).filter(|_| self.is_first_page).map(|findings| {
            Vec::from_iter(
                findings
                    .iter()
                    .map(|it| json!({ "id": it.id, "status": it.status, "title": shortened(&it.title, 60) })),
            )
        });
        let queued =
            header.activity().filter(|activity| activity.lease.is_none()).map(|_| "queued".to_owned());
        let Grounds { conditions, blocking_issues } = Grounds::of(run);
        let lines = |all: Vec<String>| {
            header.verdict.map(|_| Vec::from_iter(all.iter().map(|line| first_chars(line, 500))))
        };
        let steps = report::steps(run)
            .into_iter()
            .filter(|step| step.when == When::Always || step.status != StepStatus::Skipped);
        let steps = steps.map(|step| json!({ "role": step.role, "duty": step.duty, "status": step.status }));
        let gaps: Vec<&String> = (0..header.plan.steps.len())
            .filter_map(|step| progress.final_answer(step))
            .flat_map(|answer| &answer.gaps)
            .collect();
        let entries = [
            ("mode", json!(if header.performer == Performer::Client { "delegated" } else { "embedded" })),
            ("performer", json!((header.performer == Performer::Client).then_some(header.performer))),
            ("outcome", json!(summary.outcome)),
            ("reason", json!(summary.reason.or(queued))),
            ("backendId", json!(header.backend_id)),
            ("runId", json!(header.id)),
            ("usage", json!(header.backend_id.as_ref().map(|_| summary.usage))),
            ("worstCaseUsd", json!(header.held_until().and(summary.worst_case_usd))),
            ("expectedUsd", json!(header.held_until().and(summary.expected_usd))),
            ("warnings", json!((!summary.warnings.is_empty()).then_some(&summary.warnings))),
            ("verdict", json!(header.verdict)),
            ("conditions", json!(lines(conditions))),
            ("blockingIssues", json!(lines(blocking_issues).filter(|issues| !issues.is_empty()))),
            ("findings", json!(findings)),
            ("teams", json!(report::team_verdicts(run))),
            ("project", json!(header.options.project)),
            ("recalled", json!(run.brief.recalled().map(|recalled| &recalled.runs))),
            ("signature", json!(summary.signature)),
            ("cast", json!(header.plan.cast)),
            ("board", json!(header.plan.board_label())),
            ("boardDigest", json!(header.plan.board_digest())),
            ("triage", json!(report::triage(run))),
            ("gaps", json!(Some(gaps).filter(|gaps| !gaps.is_empty()))),
            ("steps", json!(self.is_first_page.then(|| steps.collect::<Value>()))),
            ("nextCursor", json!(next)),
        ];
        entries.into_iter().filter(|(_, value)| !value.is_null()).collect()
    }
}

fn routing_bullets(run: &Run, tool: Option<&Tool>, cast: &Cast) -> String {
    let plan = &run.header.plan;
    let routing = tool.and_then(|tool| tool.routing.as_ref());
    let (intent, role) = match routing {
        Some(routing) if routing.catch_all => ("full classify-and-dispatch pipeline", routing.agent(cast)),
        _ => (
            routing.map_or(&*run.header.tool, |routing| &routing.routing_intent),
            plan.steps[0].casting.agent.clone(),
        ),
    };
    let council: Vec<String> = plan.council().iter().map(|seat| seat.agent.clone()).collect();
    let tier = routing.map_or("auto", |routing| &routing.tier);
    format!("- intent: {intent}\n- role: {role}\n- tier: {tier}\n- council: {}", list_or_none(&council))
}
