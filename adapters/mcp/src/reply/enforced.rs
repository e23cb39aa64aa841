//! What the client must do next in an enforced run.

use std::collections::HashMap;

use serde_json::{Value, json};
use squad_core::{
    Cast, Error,
    prompt::{DATA_RULE, answer_format, call_for, standards},
    run::Run,
    views::charter::persona_uri,
};

use super::handles;

/// Past these sizes a text is pointed to, not repeated, so that a wave stays within clients' limits.
const INLINE_PERSONA_BYTES: usize = 8_000;
const REPEATED_INPUT_BYTES: usize = 2_000;

/// The due steps as Markdown, and as data.
pub(super) fn due_steps(run: &Run, cast: &Cast) -> Result<(String, Vec<Value>), Error> {
    if handles::goes_by_handles(run) {
        return Ok((String::new(), handles::due_steps(run)));
    }
    let mut sections = Vec::new();
    let mut steps = Vec::new();
    let mut first_given = HashMap::new();
    let due = run.due_steps();
    for &id in &due {
        let name = run.step_name(id);
        let step = run.step(id);
        let uri = persona_uri(&step.casting, cast);
        let prompt = &cast.persona(&step.casting)?.prompt;
        let persona = if prompt.len() <= INLINE_PERSONA_BYTES {
            prompt.clone()
        } else {
            format!("Read it from this server's resource {uri}")
        };
        let input = format!("{DATA_RULE}\n\n{}", call_for(run, id, cast, 0, Some(&[]))?.data);
        let input = if id == due[0] || input.len() <= REPEATED_INPUT_BYTES {
            input
        } else {
            format!("The same as the input of step {}.", run.step_name(due[0]))
        };
        let standards = standards::block(&run.standards(step, cast), step.duty);
        let standards = match first_given.get(&standards) {
            Some(first) if !standards.is_empty() => {
                format!("Give this seat the same standards as step {first}.")
            }
            _ => {
                first_given.insert(standards.clone(), name.clone());
                standards
            }
        };
        let format = format!("{}\n\n{standards}", answer_format(run, id)).trim_end().to_owned();
        let agent = &step.casting.agent;
        sections.push(format!("## Step {name}: {agent}\n\n### Persona\n\n{persona}\n\n### Input\n\n{input}\n\n### Answer format\n\n{format}"));
        steps.push(json!({
            "step": name, "role": step.casting.role, "agent": agent, "duty": step.duty,
            "persona": persona, "personaUri": uri, "input": input, "answerFormat": format,
        }));
    }
    Ok((sections.join("\n\n"), steps))
}
