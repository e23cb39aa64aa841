//! A rule adds seats where a path or a word calls for them.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::{Role, review::shown_path, routing::Words, text::first_chars};

/// Any one of its paths or words is enough.
#[derive(Debug, Clone)]
pub struct Rule {
    pub paths: PathPatterns,
    pub words: Vec<String>,
    pub seats: Vec<Role>,
    /// Such as `the rule at line 5 of squad.yml`.
    pub source: String,
}

/// Patterns as in `.gitignore`, in any case: one with no slash matches at any depth, and a folder stands for all in it.
#[derive(Debug, Clone, Default)]
pub struct PathPatterns {
    written: Vec<String>,
    /// Two for each that is written: the path itself, and what is below it.
    globs: GlobSet,
}

/// What rules are tried on.
#[derive(Default)]
pub struct Material<'a> {
    /// From the root of the repository, where there is one.
    pub paths: Vec<&'a str>,
    /// Each after what a reader calls it.
    pub texts: Vec<(&'a str, &'a str)>,
}

impl PathPatterns {
    /// The error says what is wrong with the first bad pattern.
    pub fn new(written: Vec<String>) -> Result<Self, String> {
        let mut globs = GlobSetBuilder::new();
        for pattern in &written {
            if pattern.starts_with('!') {
                return Err(format!(
                    "`{pattern}` leaves paths out, and a rule can only add; list the paths that count"
                ));
            }
            let slashed = pattern.replace('\\', "/");
            let bare = slashed.trim_end_matches('/');
            let anchored = if bare.contains('/') {
                bare.trim_start_matches("./").trim_start_matches('/').into()
            } else {
                format!("**/{bare}")
            };
            for glob in [format!("{anchored}/**"), anchored] {
                let glob = GlobBuilder::new(&glob).literal_separator(true).case_insensitive(true).build();
                globs.add(glob.map_err(|why| format!("`{pattern}` is no pattern: {}", why.kind()))?);
            }
        }
        Ok(Self { globs: globs.build().map_err(|why| why.to_string())?, written })
    }

    pub fn written(&self) -> &[String] {
        &self.written
    }

    /// The first of `paths` that matches, with its pattern.
    fn first_match<'p>(&self, paths: &[&'p str]) -> Option<(&'p str, &str)> {
        let path = paths.iter().find(|path| self.globs.is_match(path))?;
        Some((path, &self.written[self.globs.matches(path).first()? / 2]))
    }
}

impl Rule {
    /// Whether `word` has anything to look for. Punctuation and words such as "the" have not.
    pub fn can_match(word: &str) -> bool {
        !Words::of(word).hits([word]).is_empty()
    }
}

/// The rules that `material` calls on, each with why.
pub(super) fn called<'r>(rules: &'r [Rule], material: &Material<'_>) -> Vec<(&'r Rule, String)> {
    let by_path = |rule: &Rule| {
        let (path, pattern) = rule.paths.first_match(&material.paths)?;
        Some(format!("{} matches `{pattern}`", first_chars(&shown_path(path), 200)))
    };
    let mut causes: Vec<Option<String>> = rules.iter().map(by_path).collect();
    for (place, text) in &material.texts {
        let mut open: Vec<_> = rules
            .iter()
            .zip(&mut causes)
            .filter(|(rule, cause)| cause.is_none() && !rule.words.is_empty())
            .collect();
        if open.is_empty() {
            break;
        }
        for words in [text, with_names_split(text).as_str()].into_iter().map(Words::of) {
            for (rule, cause) in open.iter_mut().filter(|(_, cause)| cause.is_none()) {
                let hits = words.hits(rule.words.iter().map(String::as_str));
                **cause = hits
                    .first()
                    .map(|word| format!("\"{word}\" is in {}", first_chars(&shown_path(place), 200)));
            }
        }
    }
    let caused = rules.iter().zip(causes).filter_map(|(rule, cause)| Some((rule, cause?)));
    caused.map(|(rule, cause)| (rule, format!("{cause} ({})", rule.source))).collect()
}

/// So that `passport` is found in `passport_number` and `userPassport2`, and `ssn` in `SSNField`.
fn with_names_split(text: &str) -> String {
    const INVISIBLE: [char; 5] = ['\u{ad}', '\u{200b}', '\u{200c}', '\u{200d}', '\u{2060}'];
    let mut split = String::with_capacity(text.len());
    let mut characters = text.chars().filter(|character| !INVISIBLE.contains(character)).peekable();
    let mut previous = ' ';
    while let Some(character) = characters.next() {
        let precedes_lower_case = characters.peek().is_some_and(|next| next.is_lowercase());
        let starts_word = (character.is_uppercase() && (previous.is_lowercase() || precedes_lower_case))
            || character.is_numeric() != previous.is_numeric();
        split.extend((starts_word && previous.is_alphanumeric()).then_some(' '));
        split.push(if character == '_' { ' ' } else { character });
        previous = character;
    }
    split
}
