//! An enforced run by handles: the main conversation sees only the names of steps, and a subagent fetches each.

use serde_json::{Value, json};
use squad_core::{
    Cast, Error,
    prompt::{Staged, staged},
    run::{Run, StepId},
    text::{comma_list, counted},
};

use super::{Cursor, Reply, paging};

/// More come as these are done. No client has more subagents at once.
const MOST_DUE: usize = 24;
/// The cursor of a seat that has read the subject already.
const WHAT_IS_NEW: &str = "new";

pub(super) fn goes_by_handles(run: &Run) -> bool {
    run.header.waits_for_client() && (run.header.options.handles || run.pinned().is_some())
}

pub(super) fn due_steps(run: &Run) -> Vec<Value> {
    let due = run.due_steps().into_iter().take(MOST_DUE);
    due.map(|step| json!({ "step": run.step_name(step), "role": run.step(step).casting.role })).collect()
}

/// What the main conversation is to do, following the run's id.
pub(super) fn instructions(run: &Run) -> String {
    let names = comma_list(run.due_steps().into_iter().take(MOST_DUE).map(|step| run.step_name(step)));
    format!(
        "has steps due: {names}. Give each to its own subagent, saying only to call squad_step with this runId and that \
         step, and to do as it says. With no subagents, do so yourself. Then call squad_status."
    )
}

/// One page of the whole prompt of a due step.
pub fn step(run: &Run, step: StepId, cast: &Cast, cursor: Option<&str>) -> Result<Reply, Error> {
    let Staged { prompt, since } = staged(run, step, cast)?;
    let call = prompt.to_call(squad_ports::Tier::Default);
    let (id, name) = (run.id(), run.step_name(step));
    let mut prompt = format!("## Instructions\n\n{}\n\n## Input\n\n{}\n\n", call.system, call.user);
    let start_of_news = if since.is_some() { prompt.len() } else { 0 };
    prompt.extend(since.map(|since| format!("## Since your last answer\n\n{since}\n\n")));
    prompt += &format!(
        "## Handing in\n\nCall squad_continue with the runId {id}, the step {name}, and your whole answer as the text of \
         `output`. Its result says whether you are done."
    );
    let turns = run.journal.answers(step).count();
    let cursor = match cursor {
        Some(WHAT_IS_NEW) => Cursor::in_prompt(turns, start_of_news),
        Some(cursor) => cursor.parse()?,
        None => Cursor::in_prompt(turns, 0),
    };
    let (page, next) = paging::page_of_prompt(&prompt, turns, cursor)?;
    let mut structured =
        json!({ "runId": id, "step": name, "role": run.step(step).casting.role, "prompt": page });
    let Some(next) = next else { return Ok(Reply { text: page.into(), structured, is_error: false }) };
    let more = format!(
        "You have read {}%. Before you answer, call squad_step again with the same runId and step, and the cursor \"{next}\".",
        next.percent_of(&prompt)
    );
    structured["nextCursor"] = next.to_string().into();
    structured["message"] = more.as_str().into();
    Ok(Reply { text: format!("{page}\n[{more}]"), structured, is_error: false })
}

/// For the subagent whose answer has just been recorded, unless that ended the run.
pub fn receipt(run: &Run) -> Option<Reply> {
    let answer = run.journal.all_answers().last().filter(|_| goes_by_handles(run))?;
    let name = run.step_name(answer.step);
    let why_again = match answer.reading.as_findings() {
        _ if run.progress().final_answer(answer.step).is_some() => None,
        Some(seat) if seat.flaw.is_none() && seat.served.is_empty() => Some("a quote was not found".into()),
        Some(seat) => Some(seat.flaw.map_or("its look-ups are ready".into(), |flaw| flaw.to_string())),
        None => Some("the answer could not be read".to_owned()),
    };
    let taken = answer.reading.as_findings().filter(|seat| !seat.findings.is_empty()).map(|seat| {
        let findings = counted(seat.findings.len(), "finding");
        match seat.findings.iter().filter(|finding| finding.check.is_not_found()).count() {
            0 => format!("Recorded {findings}. "),
            unfound => format!("Recorded {findings}, with {} not found. ", counted(unfound, "quote")),
        }
    });
    let next = match why_again {
        Some(why) => format!(
            "Step {name} is due again, since {why}. Call squad_step for it with the cursor \"{WHAT_IS_NEW}\" for what you have not seen."
        ),
        None => format!(
            "Step {name} is done. A subagent stops here, and reports only that; the main conversation goes on with squad_status."
        ),
    };
    let message = taken.unwrap_or_default() + &next;
    let structured = json!({
        "mode": "delegated", "runId": run.id(), "outcome": run.outcome(), "message": message, "dueSteps": due_steps(run),
    });
    Some(Reply { text: message, structured, is_error: false })
}
