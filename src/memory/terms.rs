//! The words by which a run is found, each as a number, so that ten thousand runs are compared in a moment.

use sha2::{Digest, Sha256};
use unicode_normalization::UnicodeNormalization;

use crate::{Brief, review::Subject};

/// Of each text, only the start is read.
const READ_CHARS: usize = 4_000;
const COMMON: &[&str] = &[
    "a", "about", "all", "an", "and", "any", "are", "as", "at", "be", "but", "by", "can", "did", "do",
    "does", "for", "from", "has", "have", "how", "i", "if", "in", "is", "it", "its", "my", "of", "on", "or",
    "our", "should", "so", "that", "the", "their", "this", "to", "us", "was", "we", "what", "when", "which",
    "will", "with", "you",
];

/// Without repeats, the most telling first. They are stored, so how a word becomes a number never changes.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Terms(pub Vec<u32>);

impl Terms {
    /// So many fit the bits of [`Matcher::matches`].
    pub(crate) const MOST_ASKED: usize = 64;

    /// Adds the words of `text` until there are `most` in all.
    pub(crate) fn add(&mut self, text: &str, most: usize) {
        let text = text.chars().take(READ_CHARS).nfkc().collect::<String>().to_lowercase();
        for word in words(&text) {
            if self.0.len() >= most {
                return;
            }
            let hash = Sha256::digest(word);
            let term = u32::from_be_bytes([hash[0], hash[1], hash[2], hash[3]]);
            self.0.extend((!self.0.contains(&term)).then_some(term));
        }
    }

    pub(crate) fn of_text(text: &str) -> Self {
        let mut terms = Self::default();
        terms.add(text, Self::MOST_ASKED);
        terms
    }

    /// The request, then the paths of its subject, then the context.
    pub(crate) fn of_brief(brief: &Brief, subject: Option<&Subject>, most: usize) -> Self {
        let mut terms = Self::default();
        terms.add(brief.request(), most);
        subject.into_iter().flat_map(Subject::paths).take(most).for_each(|path| terms.add(path, most));
        terms.add(brief.context().unwrap_or_default(), most);
        terms
    }
}

/// Scripts from Thai on are mostly written without spaces, so there each pair of characters counts as a word.
fn words(text: &str) -> Vec<&str> {
    let is_unspaced = |c: char| c.is_alphanumeric() && matches!(c, '\u{e00}'..='\u{1dff}' | '\u{2e80}'..);
    let spaced = text.split(|c: char| !c.is_alphanumeric() || is_unspaced(c));
    let mut words =
        Vec::from_iter(spaced.filter(|word| !word.is_empty() && !COMMON.contains(word)).map(stem));
    for run in text.split(|c| !is_unspaced(c)).filter(|run| !run.is_empty()) {
        let edges = Vec::from_iter(run.char_indices().map(|(at, _)| at).chain([run.len()]));
        words.extend(edges.windows(edges.len().min(3)).map(|pair| &run[pair[0]..pair[pair.len() - 1]]));
    }
    words
}

/// So that `stores`, `stored` and `storing` meet.
fn stem(word: &str) -> &str {
    const SHORTEST: usize = 3;
    let without = |word, endings: &[&str]| {
        let stems = endings.iter().filter_map(|ending| str::strip_suffix(word, ending));
        stems.into_iter().find(|stem| stem.len() >= SHORTEST).unwrap_or(word)
    };
    let singular = if word.ends_with("ss") { word } else { without(word, &["s"]) };
    without(singular, &["ing", "ion", "ied", "ed", "ie", "e", "y"])
}

/// The terms of a question, ready to be looked for in many runs.
pub(super) struct Matcher {
    asked: Terms,
    /// Has a bit for each of them, by which nearly every other term is turned away at once.
    sieve: [u64; 64],
}

impl Matcher {
    pub(super) fn new(mut asked: Terms) -> Self {
        asked.0.truncate(Terms::MOST_ASKED);
        let mut sieve = [0; 64];
        asked.0.iter().for_each(|term| sieve[*term as usize / 64 % 64] |= 1 << (term % 64));
        Self { asked, sieve }
    }

    pub(super) fn len(&self) -> u32 {
        self.asked.0.len() as u32
    }

    /// A bit for each term that was asked and is among `terms`.
    pub(super) fn matches(&self, terms: &Terms) -> u64 {
        let likely =
            terms.0.iter().filter(|term| self.sieve[**term as usize / 64 % 64] >> (*term % 64) & 1 == 1);
        let places = likely.filter_map(|term| self.asked.0.iter().position(|asked| asked == term));
        places.fold(0, |bits, place| bits | 1 << place)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn forms_of_a_word_meet() {
        for (one, other) in [
            ("Stores passports", "storing the passport"),
            ("policies", "policy"),
            ("encryption", "encrypt"),
            ("addresses", "address"),
        ] {
            assert_eq!(Terms::of_text(one), Terms::of_text(other), "{one}");
        }
        assert_eq!(Terms::of_text("Café"), Terms::of_text("cafe\u{301}"));
    }

    #[test]
    fn a_word_is_found_in_a_text_without_spaces() {
        let matcher = Matcher::new(Terms::of_text("旅券"));
        assert_eq!(matcher.matches(&Terms::of_text("顧客の旅券番号を保存する")), 1);
        assert_eq!(matcher.matches(&Terms::of_text("顧客の電話番号を保存する")), 0);
    }

    #[test]
    fn a_words_number_never_changes() {
        assert_eq!(Terms::of_text("abc").0, [0xba78_16bf]);
    }
}
