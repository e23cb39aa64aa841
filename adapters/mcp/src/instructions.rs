//! What `initialize` tells a client's model: a few sentences for each tool set on offer.

use crate::Server;

const DELEGATED: &str = "A squad of specialists, and a review board. For a checked verdict on a change or documents, call \
    squad_review with `folder`, `base`, `paths` or `subject`. Otherwise each squad tool returns a charter, not an answer: \
    follow it with your own subagents, and read the personas that it names from this server's resources or prompts.";
const PERSONA_TOOL: &str = "If you cannot read those, call squad_persona.";
const EMBEDDED: &str = "A squad of specialists that answers with its own model. It is advisory: it writes text and runs nothing.";
const RUNS: &str = "A held run needs an operator's approval; follow any run with squad_status.";
const MEMORY: &str = "Give each call the same `project`, and it is shown what was decided before.";
const WORKFLOW: &str = "For a coding request, call start_workflow, do each task yourself, and follow the `nextAction` of \
    each result. For an error or a trace, call diagnose_error before you edit.";
const TEAM: &str = "Team rooms let agents work together. Find your team with team_list, and assign work by an @mention in \
    room_post_message. Nothing is pushed: call inbox_peek between tasks, and inbox_ack what you have dealt with.";
const CONVERSATION: &str =
    "query_agent_squad puts a question to the specialist whom it suits; keep `session_id` for follow-ups.";

impl Server {
    pub(crate) fn instructions(&self) -> String {
        let has_model = self.squad.runs().has_model();
        let by_tool = [
            ("squad_review", if has_model { EMBEDDED } else { DELEGATED }),
            ("squad_persona", PERSONA_TOOL),
            ("squad_status", if has_model { RUNS } else { "" }),
            ("squad_runs", MEMORY),
            ("start_workflow", WORKFLOW),
            ("team_list", TEAM),
            ("query_agent_squad", CONVERSATION),
        ];
        let fitting =
            by_tool.into_iter().filter(|(tool, text)| self.scope_of(tool).is_some() && !text.is_empty());
        fitting.map(|(_, text)| text).collect::<Vec<_>>().join(" ")
    }
}
