//! A request as words, searchable for whole keywords.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    ops::Range,
    rc::Rc,
};

use unicode_normalization::{UnicodeNormalization, char::decompose_compatible};

use super::inflection::{keywords_for, respell};

/// Dropped from requests and keywords alike, so that "sign release" finds "sign our releases".
const FILLER: &[&str] = &[
    "a", "an", "the", "our", "my", "your", "their", "its", "this", "that", "these", "those", "it", "them",
    "some",
];

/// A distinct word's place in [`Index::spellings`].
type WordId = u32;

/// It takes a few bytes for each word of the text, and the work of inflecting once for each distinct one.
#[derive(Clone)]
pub(crate) struct Words {
    index: Rc<Index>,
    /// Places that no keyword matches.
    blanked: HashSet<usize>,
}

#[derive(Default)]
struct Index {
    /// The word at each place; the empty one where punctuation parts two clauses.
    words: Vec<WordId>,
    opens_clause: Vec<bool>,
    spellings: HashMap<String, WordId>,
    /// By distinct word.
    places: Vec<Vec<u32>>,
    /// Each keyword word with a distinct word that is a form of it, sorted.
    forms: Vec<(Box<str>, WordId)>,
}

impl Index {
    fn push(&mut self, word: String, opens_clause: bool) {
        let next_id = self.places.len() as WordId;
        let id = *self.spellings.entry(word).or_insert_with_key(|word| {
            self.forms.extend(keywords_for(word).into_iter().map(|keyword| (keyword.into(), next_id)));
            self.places.push(Vec::new());
            next_id
        });
        self.places[id as usize].push(self.words.len() as u32);
        self.words.push(id);
        self.opens_clause.push(opens_clause);
    }

    fn forms_of(&self, keyword: &str) -> Vec<WordId> {
        let first = self.forms.partition_point(|(known, _)| &**known < keyword);
        self.forms[first..].iter().take_while(|(known, _)| &**known == keyword).map(|(_, id)| *id).collect()
    }
}

impl Words {
    pub(crate) fn of(text: &str) -> Self {
        let mut index = Index::default();
        let mut opens_clause = true;
        for token in tokens(&normalized(text)) {
            opens_clause = match token {
                // "The research team" opens with a noun, however much it looks like a verb.
                Token::Filler => false,
                Token::LineBreak => true,
                Token::Punctuation => {
                    index.push(String::new(), opens_clause);
                    true
                }
                Token::Word(word) => {
                    let is_conjunction = matches!(word.as_str(), "and" | "then" | "but");
                    index.push(word, opens_clause);
                    is_conjunction
                }
            };
        }
        index.forms.sort_unstable();
        index.forms.dedup();
        Self { index: Rc::new(index), blanked: HashSet::new() }
    }

    /// Those of `keywords` that occur, in their own order.
    pub(crate) fn hits<'k>(&self, keywords: impl IntoIterator<Item = &'k str>) -> Vec<&'k str> {
        // "metric" and "metrics" in one row are one hit, not two.
        let mut seen = Vec::new();
        let is_new = |keyword: &&str| {
            let first = self.find(keyword).min_by_key(|span| span.start);
            first.filter(|span| !seen.contains(span)).map(|span| seen.push(span)).is_some()
        };
        keywords.into_iter().filter(is_new).collect()
    }

    /// The same text with every occurrence of `phrases` blanked out.
    pub(crate) fn without<'k>(&self, phrases: impl IntoIterator<Item = &'k str>) -> Self {
        let mut rest = self.clone();
        rest.blanked.extend(phrases.into_iter().flat_map(|phrase| self.find(phrase)).flatten());
        rest
    }

    /// Whether a clause opens with one of `openers`, uninflected, after any run of `lead_ins`.
    pub(crate) fn has_clause_opening_with(&self, openers: &[&str], lead_ins: &[&str]) -> bool {
        let exactly = |phrases: &[&str]| -> BTreeSet<(usize, usize)> {
            let spans = phrases.iter().flat_map(|phrase| {
                let wanted: Option<Vec<WordId>> =
                    words_of(phrase).iter().map(|word| self.index.spellings.get(word).copied()).collect();
                self.find(phrase)
                    .filter(move |span| Some(&self.index.words[span.clone()]) == wanted.as_deref())
            });
            spans.map(|span| (span.start, span.end)).collect()
        };
        let mut after_lead_ins = HashSet::new();
        for (start, end) in exactly(lead_ins) {
            if self.index.opens_clause[start] || after_lead_ins.contains(&start) {
                after_lead_ins.insert(end);
            }
        }
        exactly(openers)
            .iter()
            .any(|(start, _)| self.index.opens_clause[*start] || after_lead_ins.contains(start))
    }

    /// Whether the text starts with one of `openers`, in any inflection.
    pub(crate) fn opens_with(&self, openers: &[&str]) -> bool {
        self.index.opens_clause.first() == Some(&true)
            && openers.iter().any(|opener| self.find(opener).any(|span| span.start == 0))
    }

    /// In no particular order.
    fn find(&self, keyword: &str) -> impl Iterator<Item = Range<usize>> + use<'_> {
        let wanted: Vec<Vec<WordId>> =
            words_of(keyword).iter().map(|word| self.index.forms_of(word)).collect();
        let can_occur = wanted.iter().all(|forms| !forms.is_empty());
        let first_words = wanted.first().filter(|_| can_occur).cloned().unwrap_or_default();
        let starts = first_words.into_iter().flat_map(|id| &self.index.places[id as usize]);
        starts.filter_map(move |&start| {
            let span = start as usize..start as usize + wanted.len();
            let follows = wanted
                .iter()
                .zip(self.index.words.get(span.clone())?)
                .all(|(forms, word)| forms.contains(word));
            (follows && !span.clone().any(|place| self.blanked.contains(&place))).then_some(span)
        })
    }
}

enum Token {
    Word(String),
    Filler,
    Punctuation,
    LineBreak,
}

fn words_of(keyword: &str) -> Vec<String> {
    let word = |token| match token {
        Token::Word(word) => Some(word),
        Token::Filler | Token::Punctuation | Token::LineBreak => None,
    };
    tokens(&normalized(keyword)).filter_map(word).collect()
}

/// In lower case and NFKC. A sign that stands for a whole phrase becomes a space, so the text can grow only so far.
fn normalized(text: &str) -> String {
    const MOST_CHARS_FOR_ONE: usize = 4;
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let bounded = text.chars().map(|c| {
        let mut length = 0;
        decompose_compatible(c, |_| length += 1);
        if length > MOST_CHARS_FOR_ONE { ' ' } else { c }
    });
    bounded.nfkc().collect::<String>().to_lowercase()
}

fn tokens(mut rest: &str) -> impl Iterator<Item = Token> {
    std::iter::from_fn(move || {
        loop {
            let first = rest.chars().next()?;
            let token;
            (token, rest) = rest.split_at(word_length(rest).unwrap_or(first.len_utf8()));
            if first == '\n' {
                return Some(Token::LineBreak);
            } else if FILLER.contains(&token) {
                return Some(Token::Filler);
            } else if token == ".net" || first.is_alphanumeric() {
                return Some(Token::Word(respell(token.to_owned())));
            } else if ".,;:?!".contains(first) && !rest.starts_with(char::is_alphanumeric) {
                return Some(Token::Punctuation);
            }
        }
    })
}

/// The length of the word that `text` starts with, if it starts with one.
fn word_length(text: &str) -> Option<usize> {
    // Scripts from here on are written without spaces, so each character counts as a word.
    const UNSPACED: char = '\u{2e80}';
    let continues = |c: char| (c.is_alphanumeric() && c < UNSPACED) || c == '_';
    let special = [".net", "c++", "c#", "f#"]
        .into_iter()
        .find(|name| text.strip_prefix(name).is_some_and(|after| !after.starts_with(char::is_alphabetic)));
    special.map(str::len).or_else(|| {
        // Looking ahead from each of many underscores would cost their square.
        text.starts_with(|c: char| c.is_alphanumeric() && continues(c))
            .then(|| text[..text.find(|c| !continues(c)).unwrap_or(text.len())].trim_end_matches('_').len())
    })
}

#[cfg(test)]
mod tests {
    use super::Words;

    fn finds(keyword: &str, text: &str) -> bool {
        !Words::of(text).hits([keyword]).is_empty()
    }

    #[test]
    fn ordinary_forms_match() {
        for (keyword, text) in [
            ("threat", "THREATS"),
            ("migrate", "we are migrating"),
            ("ship", "shipped it"),
            ("vulnerability", "two vulnerabilities"),
            ("slides", "one slide"),
            ("sign release", "sign our releases"),
            ("go/no-go", "a Go / No Go call"),
            ("modernize", "modernising"),
            ("break down", "broken down"),
            (".net", "ASP.NET Core"),
            ("c#", "C#, mostly"),
            ("security", "请检查security问题"),
            ("security", "_security_"),
            ("sécurité", "se\u{301}curite\u{301}"),
            ("screen reader", "a screen\r\nreader"),
        ] {
            assert!(finds(keyword, text), "{keyword:?} in {text:?}");
        }
    }

    #[test]
    fn parts_of_words_and_derived_forms_do_not() {
        for (keyword, text) in [
            ("rai", "raise the raid"),
            ("harm", "harmony"),
            ("product", "production"),
            ("plan", "planet planes planing"),
            ("review", "preview"),
            ("slides", "sliding window"),
            ("accessibility", "access"),
            ("cost", "cost_center"),
            ("design review", "finish the design. Review nothing"),
            ("", "anything"),
        ] {
            assert!(!finds(keyword, text), "{keyword:?} in {text:?}");
        }
    }
}
