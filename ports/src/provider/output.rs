use super::{CacheTokens, Prompt, Reply};
use crate::{Completion, Finish, Fragments, Tokens};

/// No answer as a whole averages more.
const MOST_BYTES_PER_TOKEN: usize = 8;

/// What so many bytes are charged as, where the provider gave no count.
pub fn uncounted_tokens(bytes: u64) -> u64 {
    bytes.div_ceil(3)
}

/// An answer as it arrives. It notices a server that ignores the output limit, so that the provider can hang up.
#[non_exhaustive]
pub struct Output<'a> {
    /// `None` until the provider says how the answer ended.
    pub finish: Option<Finish>,
    /// See [`Reply::completion`].
    pub tokens: Option<Tokens>,
    /// See [`Reply::cache`].
    pub cache: CacheTokens,
    /// See [`Reply::model`].
    pub model: Option<String>,
    /// See [`Reply::response_id`].
    pub response_id: Option<String>,
    has_begun: bool,
    text: String,
    reasoning_bytes: usize,
    floor: TokenFloor,
    limit: u32,
    fragments: &'a Fragments,
}

impl<'a> Output<'a> {
    /// For the answer to `prompt`.
    pub fn new(prompt: &Prompt, fragments: &'a Fragments) -> Self {
        Self {
            finish: None,
            tokens: None,
            cache: CacheTokens::default(),
            model: None,
            response_id: None,
            has_begun: false,
            text: String::new(),
            reasoning_bytes: 0,
            floor: TokenFloor::default(),
            limit: prompt.max_output_tokens,
            fragments,
        }
    }

    /// Says that the model has read the prompt.
    pub fn begin(&mut self) {
        self.has_begun = true;
        self.fragments.send("");
    }

    /// Keeps a piece of the answer, and passes it on.
    pub fn write(&mut self, text: &str) {
        if !text.is_empty() {
            self.fragments.send(text);
            self.floor.add(text);
            self.text.push_str(text);
        }
    }

    /// Counts a piece of reasoning, which is billed and is no part of the answer.
    pub fn reason(&mut self, text: &str) {
        if !text.is_empty() {
            self.begin();
            self.floor.add(text);
            self.reasoning_bytes += text.len();
        }
    }

    /// The answer so far.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Whether the model is known to have read the prompt, which is billed.
    pub fn has_begun(&self) -> bool {
        self.has_begun || !self.text.is_empty()
    }

    /// Whether any reasoning has been shown.
    pub fn has_reasoned(&self) -> bool {
        self.reasoning_bytes > 0
    }

    /// Whether the provider's own count is the whole output limit.
    pub fn has_used_limit(&self) -> bool {
        self.tokens.is_some_and(|tokens| tokens.output >= self.limit.into())
    }

    /// Whether more has come than the output limit allows, by any tokenizer.
    pub fn is_past_limit(&self) -> bool {
        let limit = self.limit as usize;
        self.floor.tokens() > limit || self.text.len() + self.reasoning_bytes > limit * MOST_BYTES_PER_TOKEN
    }

    /// For an answer that is not read to its end. It is charged the whole limit.
    pub fn cut_off(mut self) -> Reply {
        let tokens = self.tokens.get_or_insert_default();
        tokens.output = tokens.output.max(self.limit.into());
        self.finish = Some(Finish::Cut);
        self.into_reply()
    }

    /// For an answer that has ended. Where no count came, and the text alone would understate it, one is estimated.
    pub fn into_reply(mut self) -> Reply {
        let is_cut = self.finish == Some(Finish::Cut);
        if self.tokens.is_none_or(|tokens| tokens.output == 0) && (is_cut || self.has_reasoned()) {
            let written = uncounted_tokens((self.text.len() + self.reasoning_bytes) as u64);
            let limit = u64::from(self.limit);
            self.tokens.get_or_insert_default().output = if is_cut { limit } else { written.min(limit) };
        }
        let Self { finish, tokens, cache, model, response_id, text, .. } = self;
        let completion = Completion { text, finish: finish.unwrap_or(Finish::Complete), tokens };
        Reply { completion, cache, model, response_id }
    }
}

/// The fewest tokens that a text can take: no token spans two words, or more than a few signs of Chinese or Japanese.
#[derive(Debug, Clone, Copy, Default)]
pub struct TokenFloor {
    tokens: usize,
    /// What the last token can still hold.
    room: u8,
}

impl TokenFloor {
    const TOKEN: u8 = 24;

    /// Goes on from the text before.
    pub fn add(&mut self, text: &str) {
        for character in text.chars() {
            let width = match character {
                '0'..='9' | '\u{2e80}'.. if character.is_alphanumeric() => Self::TOKEN / 4,
                _ if character.is_alphanumeric() => 1,
                // These are often inside a token.
                '_' | '\'' | '’' | '-' => continue,
                _ if character.is_ascii() => {
                    self.room = 0;
                    continue;
                }
                _ => continue,
            };
            if self.room < width {
                self.tokens += 1;
                self.room = Self::TOKEN;
            }
            self.room -= width;
        }
    }

    /// Of all that was added.
    pub fn tokens(self) -> usize {
        self.tokens
    }
}
