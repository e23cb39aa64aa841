use serde_json::{Value, json};
use squad_catalog::Tool;
use squad_core::{
    Cast, Error, Job, Order,
    run::Plan,
    views::charter::{Charter, CharterOptions, persona_uri},
};

use super::{Reply, list_or_none, machine_readable};

const WARNING: &str =
    "<!-- hve-squad MCP delegated charter. This is not the answer: nothing has run yet. -->";
const NEXT_ACTION: &str = "Do not answer the request yourself. Adopt the system prompt, then hand each step of the route to a \
    subagent (`runSubagent` or `task`) with its persona and the framed request.";

/// Tells the client how to carry out the `plan` of `order`.
pub fn charter(
    tool: &Tool,
    order: &Order,
    plan: &Plan,
    options: &CharterOptions,
    cast: &Cast,
) -> Result<Reply, Error> {
    let routing =
        tool.routing.as_ref().ok_or_else(|| Error::Invalid(format!("{} starts no work", tool.id)))?;
    let Charter { system_prompt, framed_request, state_context } = Charter::new(order, plan, options, cast);
    let role =
        if order.job == Job::Pipeline { routing.agent(cast) } else { plan.steps[0].casting.agent.clone() };
    let seated: Vec<String> = plan.council().iter().map(|seat| seat.agent.clone()).collect();
    let council = if seated.is_empty() { routing.council_agents(cast) } else { seated };

    let yes_no = |flag| if flag { "yes" } else { "no" };
    let bullets = [
        ("intent", routing.routing_intent.as_str()),
        ("role", &role),
        ("tier", &routing.tier),
        ("parallel-eligible", yes_no(routing.parallel_eligible)),
        ("council", &list_or_none(&council)),
        ("catch-all pipeline", yes_no(routing.catch_all)),
        ("gates", yes_no(routing.gates)),
    ]
    .map(|(name, value)| format!("- {name}: {value}"));
    let mut structured = json!({
        "mode": "delegated",
        "matchedRouting": {
            "routingIntent": routing.routing_intent,
            "role": role,
            "tier": routing.tier,
            "parallelEligible": routing.parallel_eligible,
            "council": council,
            "catchAll": routing.catch_all,
            "gates": routing.gates,
        },
        "framedRequest": framed_request,
        "stateContext": state_context,
        "cast": plan.cast,
        "board": plan.board_label(),
    });
    let text = [
        WARNING.into(),
        format!("## systemPrompt (adopt this persona now)\n\n{system_prompt}"),
        format!("## matchedRouting\n\n{}", bullets.join("\n")),
        format!("## framedRequest\n\n{framed_request}"),
        format!("## stateContext\n\n{state_context}"),
        machine_readable(&structured),
        format!("## REQUIRED NEXT ACTION\n\n{NEXT_ACTION}"),
    ]
    .join("\n\n");

    let steps = plan.certain_steps().map(|step| {
        let casting = &step.casting;
        json!({ "role": casting.role, "agent": casting.agent, "duty": step.duty, "persona": persona_uri(casting, cast) })
    });
    structured["systemPrompt"] = system_prompt.into();
    structured["route"] = steps.collect::<Value>();
    structured["nextAction"] = NEXT_ACTION.into();
    Ok(Reply { text, structured, is_error: false })
}
