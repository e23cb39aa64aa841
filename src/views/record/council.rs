//! The record of a run that is no review: its council's verdict if one sat, and otherwise how it ended.

use super::{Block, facts, finding_heading, heading, item, paragraph, request, title};
use crate::{
    council::{Seat, Verdict},
    decision::Tracked,
    reasoning::after_reasoning,
    review::Severity,
    run::{Duty, Ending, Next, Output, Reading, Run, State},
    text::{comma_list, counted, one_line, shortened},
    views::report::{failure_message, team_verdicts},
};

const REASON_CHARS: usize = 400;
const ANSWER_CHARS: usize = 900;
/// A longer condition has its first words for a heading.
const HEADING_CHARS: usize = 240;
const FIRST_WORDS_CHARS: usize = 60;

pub(super) fn record(run: &Run) -> Vec<Block> {
    let progress = run.progress();
    let (label, text) = outcome(run);
    let mut blocks =
        vec![Block::Title(title(run)), Block::Outcome { verdict: run.trusted_verdict(), label, text }];
    blocks.extend(cautions(run).iter().filter_map(|caution| paragraph("Caution:", caution)));
    blocks.extend(request(run).and_then(|request| paragraph("Request:", &request)));
    blocks.extend(run.conditions().iter().flat_map(condition));
    match progress.tally() {
        Some(tally) => {
            blocks.push(heading("Votes"));
            let teams = team_verdicts(run).into_iter().flatten();
            blocks.extend(
                teams.map(|(team, verdict)| item(&format!("The team {team}:"), format!("{verdict}."))),
            );
            blocks.extend(tally.seats.iter().map(|seat| {
                item(&format!("{}:", seat.casting.role), format!("{}. {}", seat.verdict(), reason(seat)))
            }));
        }
        None => {
            blocks.extend(main_answer(run).and_then(|(role, text)| paragraph(format!("From {role}:"), &text)))
        }
    }
    blocks.push(heading("Record"));
    let worked = progress.outputs().into_iter().filter_map(|output| match output {
        Output::Answer { step, .. } => Some(&step.casting.role),
        _ => None,
    });
    let mut roles = Vec::new();
    worked.for_each(|role| roles.extend((!roles.contains(&role)).then_some(role)));
    blocks.extend((!roles.is_empty()).then(|| item("Worked on by:", comma_list(roles))));
    blocks.extend(progress.backlog().map(|backlog| {
        item(
            "Backlog:",
            format!(
                "{} in {}",
                counted(backlog.work_items().len(), "work item"),
                counted(backlog.epics.len(), "epic")
            ),
        )
    }));
    blocks.extend(facts::of(run));
    blocks
}

pub(super) fn outcome(run: &Run) -> (String, String) {
    let header = &run.header;
    let why_none = match (&header.state, header.verdict) {
        (_, Some(verdict)) => return (super::verdict_label(run, verdict), tally(run, verdict)),
        (State::Failed(_), None) => failure_message(run).unwrap_or_default(),
        (State::Completed, None) if *run.progress().next() == Next::End(Ending::NotReady) => {
            "The request was not ready to be worked on".into()
        }
        (State::Completed, None) => "No council sat, so this is advice, and neither a Go nor a Stop".into(),
        (State::Held(_), None) => "The run waits for an operator's approval".into(),
        (State::Running(_) | State::Paused, None) => "The run is not finished".into(),
        (_, None) => format!("The run was {}", header.outcome()),
    };
    ("No verdict.".into(), format!("{}.", one_line(&why_none)))
}

fn tally(run: &Run, verdict: Verdict) -> String {
    let conditions = run.conditions();
    let count = |severity| conditions.iter().filter(|tracked| tracked.condition.severity == severity).count();
    let counts = [Severity::Blocker, Severity::Condition].map(|severity| (count(severity), severity.name()));
    let raised =
        comma_list(counts.iter().filter(|(count, _)| *count > 0).map(|(count, name)| counted(*count, name)));
    let seats = counted(run.progress().tally().map_or(0, |tally| tally.seats.len()), "seat");
    match conditions.iter().filter(|tracked| !tracked.is_open()).count() {
        _ if verdict == Verdict::Go => format!("No blockers or conditions, from {seats}."),
        0 => format!("{raised}, from {seats}."),
        closed => format!("{raised}, from {seats}; {closed} closed since."),
    }
}

pub(super) fn cautions(run: &Run) -> Vec<String> {
    let header = &run.header;
    let unfinished = (header.verdict.is_some() && header.state != State::Completed)
        .then(|| format!("The council gave its verdict, but the run is {}.", header.outcome()));
    let seats = run.progress().tally().map(|tally| tally.seats).unwrap_or_default();
    let gaps = seats
        .iter()
        .flat_map(|seat| seat.gaps.iter().map(|gap| format!("{} voted without {gap}.", seat.casting.role)));
    run.signature
        .caution()
        .into_iter()
        .chain(unfinished)
        .chain(header.plan.notes.clone())
        .chain(gaps)
        .collect()
}

fn condition(Tracked { condition, status, closure, .. }: &Tracked) -> Vec<Block> {
    let is_long = condition.title.chars().nth(HEADING_CHARS).is_some();
    let short = shortened(&condition.title, if is_long { FIRST_WORDS_CHARS } else { HEADING_CHARS });
    let mut blocks = vec![
        finding_heading(condition.severity, *status, &short),
        Block::Byline { place: None, facts: format!("{} · {}", comma_list(&condition.seats), condition.id) },
    ];
    blocks.extend(paragraph("In full:", &condition.title).filter(|_| is_long));
    blocks.extend(closure.as_ref().and_then(facts::closure_paragraph));
    blocks
}

/// Why the seat voted as it did, in short.
pub(super) fn reason(seat: &Seat) -> String {
    match &seat.ballot {
        Ok(ballot) => shortened(&ballot.rationale, REASON_CHARS),
        Err(why) => format!("It gave no readable ballot: {why}."),
    }
}

/// The start of the plan if there is one, and otherwise of the first answer, without its headings.
pub(super) fn main_answer(run: &Run) -> Option<(String, String)> {
    let answers = run.progress().outputs().into_iter().filter_map(|output| match output {
        Output::Answer { step, answer } if answer.reading == Reading::Prose => Some((step, answer)),
        _ => None,
    });
    let answers = Vec::from_iter(answers);
    let (step, answer) = answers
        .iter()
        .rfind(|(step, _)| matches!(step.duty, Duty::Plan | Duty::Revision))
        .or(answers.first())?;
    let lines = Vec::from_iter(after_reasoning(&answer.text).lines().filter(|line| !line.starts_with('#')));
    Some((step.casting.role.to_string(), shortened(&lines.join(" ").replace("**", ""), ANSWER_CHARS)))
}
