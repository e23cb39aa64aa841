//! A model that follows a script.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use serde_json::json;
use squad_ports::{
    Completion, Finish, Fragments, ModelBackend, ModelCall, ModelError, ModelName, Tier, Tokens, async_trait,
};

use super::BUILTIN;

pub const TOKENS: Tokens = Tokens { input: 1_000, output: 250 };
/// What `TOKENS` cost at the default prices.
pub const CALL_USD: f64 = 0.01;
pub const LATENCY: Duration = Duration::from_secs(1);

pub type Answered = Result<Completion, ModelError>;

#[derive(Debug, Clone)]
pub struct Asked {
    /// The built-in role whose persona was used, with the name of its schema, such as `:ballot`, if it has one.
    pub step: String,
    pub call: ModelCall,
}

type Script = dyn Fn(&Asked) -> Option<Answered> + Send + Sync;

#[derive(Clone)]
pub struct ScriptedModel {
    pub name: &'static str,
    pub latency: Duration,
    script: Arc<Script>,
    asked: Arc<Mutex<Vec<Asked>>>,
}

impl ScriptedModel {
    /// Where `script` gives `None`, the step gets its usual answer.
    pub fn new(script: impl Fn(&Asked) -> Option<Answered> + Send + Sync + 'static) -> Self {
        Self { name: "scripted", latency: LATENCY, script: Arc::new(script), asked: Arc::default() }
    }

    pub fn agreeable() -> Self {
        Self::new(|_| None)
    }

    /// Gives `step` each of `answers` in turn, and then its usual one.
    pub fn with(step: &'static str, answers: impl IntoIterator<Item = Answered>) -> Self {
        let answers = Mutex::new(answers.into_iter().collect::<Vec<_>>().into_iter());
        Self::new(move |asked| (asked.step == step).then(|| answers.lock().unwrap().next()).flatten())
    }

    pub fn asked(&self) -> Vec<Asked> {
        self.asked.lock().unwrap().clone()
    }

    pub fn steps(&self) -> Vec<String> {
        self.asked().into_iter().map(|asked| asked.step).collect()
    }

    pub fn last_call(&self, step: &str) -> ModelCall {
        self.asked().into_iter().rfind(|asked| asked.step == step).unwrap().call
    }
}

#[async_trait]
impl ModelBackend for ScriptedModel {
    fn id(&self) -> &'static str {
        "scripted"
    }

    fn model(&self, _: Tier) -> ModelName {
        ModelName { name: self.name.into(), location: "memory".into() }
    }

    async fn complete(&self, call: ModelCall, fragments: Fragments) -> Answered {
        let asked =
            Asked { step: step_name(&call.system, call.schema.as_ref().map(|schema| schema.name)), call };
        self.asked.lock().unwrap().push(asked.clone());
        let answered = (self.script)(&asked).unwrap_or_else(|| says(&usual_answer(&asked.step)));
        tokio::time::sleep(self.latency).await;
        answered
            .inspect(|completion| completion.text.split_inclusive(' ').for_each(|word| fragments.send(word)))
    }
}

pub fn step_name(system: &str, schema: Option<&str>) -> String {
    let member =
        BUILTIN.roster.iter().find(|member| system.starts_with(&BUILTIN.personas[&member.agent].prompt));
    let role = member
        .map_or(if schema == Some("triage") { "triage" } else { "other" }, |member| member.role.as_str());
    schema.map_or(role.into(), |schema| format!("{role}:{schema}"))
}

pub fn usual_answer(step: &str) -> String {
    match step.split_once(':') {
        Some((_, "ballot")) => ballot("Approve", &[]),
        Some((_, "findings")) => json!({ "summary": "Sound.", "findings": [], "lookups": [] }).to_string(),
        Some((_, "triage")) => json!({ "roles": [], "council": false, "why": "" }).to_string(),
        Some((_, "challenge")) => json!({ "rulings": [] }).to_string(),
        Some(_) => {
            let story = json!({ "title": "Rehearse the cutover", "estimate": "M", "tasks": [{ "title": "Copy the data" }] });
            json!({ "summary": "Move the payments.", "epics": [{ "title": "Migration", "stories": [story] }] }).to_string()
        }
        None => format!("Findings of {step}."),
    }
}

pub fn ballot(verdict: &str, conditions: &[&str]) -> String {
    json!({ "verdict": verdict, "risk": "Low", "blockingIssues": [], "conditions": conditions, "followUps": [], "rationale": "As planned." }).to_string()
}

pub fn says(text: &str) -> Answered {
    ends(text, Finish::Complete)
}

pub fn ends(text: &str, finish: Finish) -> Answered {
    Ok(Completion { text: text.into(), finish, tokens: Some(TOKENS) })
}
