//! Whether a request speaks to a member. A member may be called Control or Flight, so their name alone is no sign.

use super::{vocabulary::section, words::Words};

const BEFORE: &[&str] = &["ask", "tell", "have", "let", "hey", "hi", "hello", "ping", "consult", "cc"];
const AFTER: &[&str] = &["please", "pls", "can", "could", "would", "will", "should", "what", "why", "how"];
/// A long text that is full of a name is not addressed to its bearer.
const MOST_MENTIONS: usize = 50;

/// Where `request` first addresses `name`.
pub(super) fn addresses(request: &str, name: &str) -> Option<usize> {
    let is_at = |at: &usize| request.get(*at..at + name.len()).is_some_and(|found| same(found, name));
    let mut previous = ' ';
    let word_starts = request.char_indices().filter_map(|(at, character)| {
        let before = std::mem::replace(&mut previous, character);
        (!continues_word(before) && character.is_alphanumeric()).then_some(at)
    });
    word_starts.filter(is_at).take(MOST_MENTIONS).find(|at| {
        let (before, rest) = request.split_at(*at);
        let (written, after) = rest.split_at(name.len());
        !after.starts_with(continues_word) && is_address(before, written == name, name, after)
    })
}

fn same(a: &str, b: &str) -> bool {
    a.chars().flat_map(char::to_lowercase).eq(b.chars().flat_map(char::to_lowercase))
}

/// Scripts from U+2E80 on are written without spaces.
fn continues_word(character: char) -> bool {
    (character.is_alphanumeric() && character < '\u{2e80}') || character == '-' || character == '_'
}

fn is_address(before: &str, is_exact: bool, name: &str, after: &str) -> bool {
    let lead = before.trim_end_matches([' ', '\t', '*']);
    let rest = after.trim_start_matches([' ', '\t', '*']);
    let opens_sentence = lead.is_empty() || lead.ends_with(['.', '!', '?', '\n']);
    let ends_sentence = rest.is_empty() || rest.starts_with(['.', '!', '?', '\n']);
    let last_word = lead.split_whitespace().rfind(|word| *word != "the").unwrap_or_default();
    let next_word = rest.split_whitespace().next().unwrap_or_default();
    let is_among = |word: &str, words: &[&str]| words.iter().any(|known| known.eq_ignore_ascii_case(word));
    if before.ends_with('@') || is_among(last_word, BEFORE) {
        return true;
    }
    if opens_sentence {
        let verbs = [section("action"), section("research")].concat();
        let start = &rest[..rest.floor_char_boundary(40)];
        return ends_sentence
            || rest.starts_with([',', ':', '—', '–', '-', '、', '，', '：'])
            || is_among(next_word, AFTER)
            || Words::of(start.lines().next().unwrap_or_default()).opens_with(&verbs);
    }
    // Inside a sentence a capital marks a name, unless the words around it have one too.
    let is_capital = |word: &str| word.starts_with(char::is_uppercase);
    let is_in_title = is_capital(next_word) || (is_capital(last_word) && lead.trim() != last_word);
    (lead.ends_with(',') && ends_sentence) || (is_exact && is_capital(name) && !is_in_title)
}
