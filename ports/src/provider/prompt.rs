use crate::{AnswerSchema, ModelCall, Tier};

/// One prompt, in the order in which it is sent. What calls share comes first, so that a provider's cache finds it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Prompt {
    /// The system message. Never caller text.
    pub rules: String,
    /// The request and the earlier work, in a block that they cannot close.
    pub data: String,
    /// Rising offsets in `data`. Up to each, another call will send the same text.
    pub cache_points: Vec<usize>,
    /// The persona and the task. Never caller text.
    pub instructions: String,
    /// The JSON shape wanted. A provider that cannot enforce it asks without it.
    pub schema: Option<AnswerSchema>,
    /// The reservation counts on it, so it must be passed on to the model.
    pub max_output_tokens: u32,
}

impl Prompt {
    /// With no schema and nothing to cache.
    pub fn new(rules: String, data: String, instructions: String, max_output_tokens: u32) -> Self {
        Self { rules, data, instructions, max_output_tokens, ..Self::default() }
    }

    /// Its rules, data and instructions.
    pub fn texts(&self) -> [&str; 3] {
        [&self.rules, &self.data, &self.instructions]
    }

    /// The data and then the instructions.
    pub fn user_message(&self) -> String {
        paragraphs(&self.data, &self.instructions)
    }

    /// The user message in pieces: those that end at a cache point, and the rest.
    pub fn split_at_cache_points(&self) -> (Vec<&str>, String) {
        let mut start = 0;
        let mut shared = Vec::new();
        for &end in &self.cache_points {
            if let Some(piece) = self.data.get(start..end).filter(|piece| !piece.is_empty()) {
                shared.push(piece);
                start = end;
            }
        }
        (shared, paragraphs(&self.data[start..], &self.instructions))
    }

    /// With all that is not data in the system message, as a [`ModelBackend`](crate::ModelBackend) is promised.
    pub fn to_call(&self, tier: Tier) -> ModelCall {
        ModelCall {
            system: paragraphs(&self.instructions, &self.rules),
            user: self.data.clone(),
            schema: self.schema.clone(),
            tier,
            max_output_tokens: self.max_output_tokens,
        }
    }
}

fn paragraphs(first: &str, second: &str) -> String {
    let gap = if first.is_empty() || second.is_empty() { "" } else { "\n\n" };
    [first, gap, second].concat()
}
