//! How many tokens a text takes, with no tokenizer at hand.

/// No text counts as fewer tokens than its bytes over this, so a number of tokens also bounds a cost.
pub(crate) const MOST_BYTES_PER_TOKEN: usize = 3;

/// A likely count, as the tokenizers of today's large models give it.
pub fn estimate(text: &str) -> usize {
    let mut previous = ' ';
    let hundredths =
        text.chars().map(|character| match (std::mem::replace(&mut previous, character), character) {
            ('a'..='z', 'a'..='z') => 6,
            (before, after) if before == after && after.is_ascii() && !after.is_ascii_alphanumeric() => 3,
            (_, ' ' | '\t') => 5,
            ('A'..='Z', 'a'..='z') => 20,
            ('A'..='Z', 'A'..='Z') => 30,
            (' ', 'a'..='z' | 'A'..='Z') => 80,
            ('0'..='9', '0'..='9') => 25,
            (before, '\n') if before.is_ascii_punctuation() => 10,
            (before, after) if before.is_ascii_punctuation() && after.is_ascii_punctuation() => 25,
            (before, 'a'..='z' | 'A'..='Z') if before.is_ascii_punctuation() => 55,
            (_, '\0'..='\u{7f}') => 100,
            (_, '\u{80}'..='\u{7ff}') => 27,
            (_, '\u{800}'..='\u{ffff}') => 76,
            _ => 200,
        });
    hundredths.sum::<usize>().div_ceil(100)
}

/// The room to leave for `text` in a window. It errs on the high side, for the smaller vocabularies of local models.
pub fn room_for(text: &str) -> usize {
    with_margin(tenths(text).map(|(_, tenths)| tenths).sum(), text.len())
}

/// The longest start of `text` that needs no more room than `tokens`.
pub(crate) fn prefix_within(text: &str, tokens: usize) -> &str {
    let mut total = 0;
    let mut end = 0;
    for (next_end, tenths) in tenths(text) {
        total += tenths;
        if with_margin(total, next_end) > tokens {
            break;
        }
        end = next_end;
    }
    &text[..end]
}

/// `text` within `tokens`, with a mark where something was left out.
pub(crate) fn abridge(text: &str, tokens: usize) -> String {
    const MARK: &str = "\n[… cut to fit]";
    if prefix_within(text, tokens).len() == text.len() {
        return text.to_owned();
    }
    match tokens.checked_sub(room_for(MARK)) {
        Some(rest) => format!("{}{MARK}", prefix_within(text, rest)),
        None => String::new(),
    }
}

fn with_margin(tenths: usize, bytes: usize) -> usize {
    (tenths * 12).div_ceil(100).max(bytes.div_ceil(MOST_BYTES_PER_TOKEN))
}

/// Where each character ends, and the tenths of a token that it adds. A word is about one token however long it is,
/// while hashes and base64, which keep changing case and kind, take nearly one for each character.
fn tenths(text: &str) -> impl Iterator<Item = (usize, usize)> {
    let mut previous = ' ';
    text.char_indices().map(move |(at, character)| {
        let tenths = match (std::mem::replace(&mut previous, character), character) {
            ('a'..='z', 'a'..='z') | (_, ' ' | '\t') => 1,
            ('A'..='Z', 'a'..='z' | 'A'..='Z') => 4,
            (' ', 'a'..='z' | 'A'..='Z') => 7,
            (before, after) if before.is_ascii_punctuation() && after.is_ascii_punctuation() => 5,
            (_, '\0'..='\u{7f}') => 10,
            (_, '\u{80}'..='\u{7ff}') => 7,
            (_, '\u{800}'..='\u{ffff}') => 13,
            _ => 25,
        };
        (at + character.len_utf8(), tenths)
    })
}
