//! Personas as resources, prompts and a tool, for a client that has no cast installed.

use rmcp::{
    ErrorData,
    model::{
        GetPromptRequestParams, GetPromptResult, Prompt, PromptArgument, PromptMessage, ReadResourceResult,
        Resource, ResourceContents, Role as Speaker,
    },
};
use squad_core::{
    Cast, Casts, Error, Persona, Role,
    prompt::{data_block, standards},
    run::Duty,
    text::comma_list,
    views::charter::{PERSONA_URI, persona_key},
};

use crate::reply::Reply;

const MARKDOWN: &str = "text/markdown";

/// Everyone whom a route can name, each under the key by which a charter names them.
fn playable(casts: &Casts) -> Vec<(String, &Persona)> {
    casts.all().flat_map(playable_in).collect()
}

fn playable_in(cast: &Cast) -> Vec<(String, &Persona)> {
    let members =
        cast.roster.iter().filter_map(|member| cast.resolve(&member.role, Some(&member.agent)).ok());
    let routed = cast
        .routing
        .iter()
        .flat_map(|row| &row.targets)
        .filter_map(|target| cast.resolve_target(target, None).ok());
    let mut playable: Vec<(String, &Persona)> = Vec::new();
    for casting in members.chain(routed) {
        let key = persona_key(&casting, cast);
        if playable.iter().all(|(known, _)| *known != key) {
            playable.extend(cast.persona(&casting).map(|persona| (key, persona)));
        }
    }
    playable
}

pub(crate) fn find<'a>(casts: &'a Casts, key: &str) -> Option<&'a Persona> {
    playable(casts).into_iter().find(|(known, _)| known.as_str() == key).map(|(_, persona)| persona)
}

/// `role` may be the address that a charter gives, or the persona's own name.
pub(crate) fn reply(casts: &Casts, role: &str) -> Result<Reply, Error> {
    let role = role.trim().trim_start_matches(PERSONA_URI);
    let all = playable(casts);
    let is_meant = |(key, persona): &&(String, &Persona)| {
        key == role || key == Role::new(role).as_str() || persona.name.eq_ignore_ascii_case(role)
    };
    let (key, persona) = all.iter().find(is_meant).ok_or_else(|| {
        Error::Invalid(format!("`role` must be one of: {}", comma_list(all.iter().map(|(key, _)| key))))
    })?;
    let mut structured = serde_json::json!({ "role": key, "agent": persona.name, "persona": persona.prompt });
    let mut text = persona.prompt.clone();
    if let Some(standards) = standards_of(casts, key) {
        text += &format!("\n\n## When you sit on the council\n\n{standards}");
        structured["standards"] = standards.into();
    }
    Ok(Reply { text, structured, is_error: false })
}

fn standards_of(casts: &Casts, key: &str) -> Option<String> {
    let (cast, name) = match key.split_once('.') {
        Some((team, name)) => (casts.named.get(team)?, name),
        None => (&casts.default, key),
    };
    let seat = cast.find(&Role::new(name), None)?.role;
    let given = Vec::from_iter(cast.board.standards.iter().filter(|standard| standard.is_for(&seat)));
    (!given.is_empty()).then(|| standards::block(&given, Duty::Ballot))
}

pub(crate) fn resources(casts: &Casts) -> Vec<Resource> {
    let resources = playable(casts).into_iter().map(|(key, persona)| {
        Resource::new(format!("{PERSONA_URI}{key}"), key.as_str())
            .with_title(&persona.name)
            .with_description(&persona.description)
            .with_mime_type(MARKDOWN)
    });
    resources.collect()
}

pub(crate) fn read(casts: &Casts, uri: &str) -> Result<ReadResourceResult, ErrorData> {
    let persona = uri.strip_prefix(PERSONA_URI).and_then(|key| find(casts, key));
    let persona = persona.ok_or_else(|| {
        ErrorData::resource_not_found("no such persona; resources/list gives their addresses", None)
    })?;
    Ok(ReadResourceResult::new(vec![ResourceContents::text(&persona.prompt, uri).with_mime_type(MARKDOWN)]))
}

pub(crate) fn prompts(casts: &Casts) -> Vec<Prompt> {
    let request = PromptArgument::new("request")
        .with_description("What the specialist should work on")
        .with_required(false);
    let prompts = playable(casts).into_iter().map(|(key, persona)| {
        Prompt::new(key.as_str(), Some(&persona.description), Some(vec![request.clone()]))
            .with_title(&persona.name)
    });
    prompts.collect()
}

pub(crate) fn prompt(casts: &Casts, asked: &GetPromptRequestParams) -> Result<GetPromptResult, ErrorData> {
    let persona = find(casts, &asked.name)
        .ok_or_else(|| ErrorData::invalid_params("no such persona; prompts/list gives their names", None))?;
    let request = asked
        .arguments
        .as_ref()
        .and_then(|arguments| arguments.get("request")?.as_str())
        .filter(|text| !text.trim().is_empty());
    let texts = [Some(persona.prompt.clone()), request.map(|request| data_block([("request", request)]))];
    let messages = texts.into_iter().flatten().map(|text| PromptMessage::new_text(Speaker::User, text));
    Ok(GetPromptResult::new(messages.collect()).with_description(&persona.description))
}
