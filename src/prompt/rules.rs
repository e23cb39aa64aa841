//! Our own part of a prompt.

use crate::run::Duty;

/// Personas written for an editor expect tools and a conversation, so this says that there are none.
pub(crate) const SETTING: &str = "You are one step of an advisory squad. You have no tools and cannot ask questions: \
    answer in one message from the text that you are given, and say what you had to assume. Never claim to have run, \
    read, changed or deployed anything. Write in the language of the request.";

pub(crate) const SECOND_TRY: &str = "Your first reply could not be read. Reply with the JSON object alone, and keep it short enough to finish.";

/// What a step is to do, and the form of its answer.
pub(crate) fn task(duty: Duty) -> &'static str {
    match duty {
        Duty::Intake => {
            "Judge whether the request can be worked on. Open with one line: `Verdict: Ready`, `Verdict: Ready-With-Gaps` \
             or `Verdict: Not-Ready`. Then list what is missing. Not-Ready ends the run."
        }
        Duty::Research => {
            "Research the request: what is known, the options, and what is still open. Answer in Markdown."
        }
        Duty::Advice => {
            "Advise on the request from your own field only. Others cover the rest. Answer in Markdown."
        }
        Duty::Plan => {
            "Write the plan for the request, building on the research and advice. Answer in Markdown."
        }
        Duty::Revision => {
            "The council set conditions on your plan. Write the whole plan again so that it meets them, and say how each is met."
        }
        Duty::Ballot => {
            "You sit on the council. Judge the request and the work so far from your own field, and vote alone. Reply with one \
             JSON object and nothing else, with these keys:\n\
             - verdict: Approve; Concern (go on, with a worry noted); Conditional (go on once your conditions are met); or Block\n\
             - risk: Low, Medium or High, once your conditions are met\n\
             - blockingIssues: a list of what must stop the work; empty if nothing does\n\
             - conditions: a list of checkable things that must be done; empty if there are none\n\
             - followUps: a list of what can wait\n\
             - rationale: your reasons, in a few sentences\n\
             Block, High or any blocking issue stops the run."
        }
        Duty::Deliverable => {
            "Write your deliverable for the request, true to the plan and to any conditions of the council. Answer in Markdown."
        }
        Duty::Review => {
            "Review the plan and any deliverables against the request and any conditions of the council. Put the most \
             serious finding first. Answer in Markdown."
        }
        Duty::Backlog => {
            "Turn the request, and any plan, into a backlog. Reply with one JSON object and nothing else: `summary`, and \
             `epics`, each with `title`, `description`, `acceptanceCriteria` (a list) and `stories`. A story has `title` (as a \
             user story), `description`, `acceptanceCriteria` (Given, When, Then), `estimate` (XS, S, M, L or XL) and `tasks`. \
             A task has `title` and `description`. Leave out the council's conditions: they are added for you."
        }
        // These have instructions of their own.
        Duty::Findings | Duty::Challenge | Duty::Triage => "",
        Duty::Answer => "Answer the request in Markdown.",
        Duty::BusinessPlan => {
            "Write a business plan in plain language, and mark every assumption as one. Use these `##` sections, in this \
             order: Summary; Problem and Customer; Proposed Solution; Value and Success Measures; Scope; Go-to-Market; Cost and \
             Effort Outline; Risks and Dependencies; Milestones; Open Questions."
        }
    }
}
