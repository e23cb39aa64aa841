//! A rule adds seats where a path or a word calls for them.

use std::collections::HashSet;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::{Brief, Role, review::shown_path, routing::Words, text::first_chars};

const GLOBS_EACH: usize = 4;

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

impl<'a> Material<'a> {
    /// Its paths are those of any diff that was pasted in.
    pub(crate) fn of_brief(brief: &'a Brief) -> Self {
        let texts = brief.texts();
        let lines = texts.into_iter().flat_map(|(_, text)| text.lines());
        let named = lines.filter_map(|line| line.strip_prefix("+++ ").or(line.strip_prefix("--- ")));
        let paths =
            named.filter_map(|rest| rest.split('\t').next()).map(|path| path.trim().trim_matches('"'));
        let paths = paths.map(|path| path.strip_prefix("a/").or(path.strip_prefix("b/")).unwrap_or(path));
        Self { paths: paths.filter(|path| *path != "/dev/null").collect(), texts: texts.into() }
    }
}

impl PathPatterns {
    /// The error says what is wrong with the first bad pattern.
    pub fn new(written: Vec<String>) -> Result<Self, String> {
        let mut globs = GlobSetBuilder::new();
        for pattern in &written {
            for glob in globs_of(pattern)? {
                let glob = GlobBuilder::new(&glob)
                    .literal_separator(true)
                    .backslash_escape(true)
                    .case_insensitive(true)
                    .build();
                globs.add(glob.map_err(|why| format!("`{pattern}` is no pattern: {}", why.kind()))?);
            }
        }
        Ok(Self { globs: globs.build().map_err(|why| why.to_string())?, written })
    }

    pub fn written(&self) -> &[String] {
        &self.written
    }

    /// Those that match none of `paths`.
    pub fn unmatched(&self, paths: &[String]) -> Vec<&String> {
        let matched: HashSet<usize> =
            paths.iter().flat_map(|path| self.globs.matches(path)).map(|glob| glob / GLOBS_EACH).collect();
        self.written
            .iter()
            .enumerate()
            .filter(|(place, _)| !matched.contains(place))
            .map(|(_, pattern)| pattern)
            .collect()
    }

    /// The first of `paths` that matches, with its pattern.
    fn first_match<'p>(&self, paths: &[&'p str]) -> Option<(&'p str, &str)> {
        let path = paths.iter().find(|path| self.globs.is_match(path))?;
        Some((path, &self.written[self.globs.matches(path).first()? / GLOBS_EACH]))
    }
}

/// For the path itself and for what is below it; and both again with brackets as themselves, as in `app/[id]`.
fn globs_of(pattern: &str) -> Result<[String; GLOBS_EACH], String> {
    let slashed = pattern.replace("\\[", "[").replace("\\]", "]").replace('\\', "/");
    let bare = slashed.trim_end_matches('/');
    if bare.starts_with('!') {
        return Err(format!(
            "`{pattern}` leaves paths out, and a rule can only add; list the paths that count"
        ));
    }
    if bare.split_whitespace().filter(|word| word.contains('*')).count() > 1 || bare.contains(" - ") {
        return Err(format!("`{pattern}` holds several patterns; write them as a list, such as [one, two]"));
    }
    if matches!(bare, "" | ".") || bare.split('/').any(|name| name == "..") {
        return Err(format!(
            "`{pattern}` names no path below the board's folder; \"**\" stands for every file"
        ));
    }
    let anchored = if bare.contains('/') {
        bare.trim_start_matches("./").trim_start_matches('/').into()
    } else {
        format!("**/{bare}")
    };
    let literal = anchored.replace('[', "\\[").replace(']', "\\]");
    Ok([format!("{anchored}/**"), anchored, format!("{literal}/**"), literal])
}

impl Rule {
    /// The error says why `word` would never match.
    pub fn check_word(word: &str) -> Result<(), String> {
        let why = if word.contains('*') {
            "is a pattern, and words match whole; list each form"
        } else if word.contains(" - ") {
            "holds several items; line their dashes up"
        } else if Words::of(word).hits([word]).is_empty() {
            "is too common or has no letters, so it would never match; use a longer phrase"
        } else {
            return Ok(());
        };
        Err(format!("`{word}` {why}"))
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
        for spell in SPELLINGS {
            let words = Words::of(&spell(text));
            for (rule, cause) in open.iter_mut().filter(|(_, cause)| cause.is_none()) {
                let hit =
                    rule.words.iter().find(|word| !words.hits([word.as_str(), &spell(word)]).is_empty());
                **cause =
                    hit.map(|word| format!("\"{word}\" is in {}", first_chars(&shown_path(place), 200)));
            }
        }
    }
    let caused = rules.iter().zip(causes).filter_map(|(rule, cause)| Some((rule, cause?)));
    caused.map(|(rule, cause)| (rule, format!("{cause} ({})", rule.source))).collect()
}

/// A text as it is, and with the names in it split into words. So `ssn` is found in `user_ssn`, `getSSNs` and
/// `SSNField`, and `oauth` in `OAuth2Client`.
const SPELLINGS: [fn(&str) -> String; 3] = [
    str::to_owned,
    |text| split_names(text, |previous, _| previous.is_lowercase()),
    |text| split_names(text, |previous, next| previous.is_lowercase() || next.is_lowercase()),
];

/// `capital_starts_word` gets the characters on either side of a capital.
fn split_names(text: &str, capital_starts_word: fn(char, char) -> bool) -> String {
    const INVISIBLE: [char; 5] = ['\u{ad}', '\u{200b}', '\u{200c}', '\u{200d}', '\u{2060}'];
    let mut split = String::with_capacity(text.len());
    let mut characters = text.chars().filter(|character| !INVISIBLE.contains(character)).peekable();
    let mut previous = ' ';
    while let Some(character) = characters.next() {
        let next = characters.peek().copied().unwrap_or(' ');
        let starts_word = (character.is_uppercase() && capital_starts_word(previous, next))
            || character.is_numeric() != previous.is_numeric();
        split.extend((starts_word && previous.is_alphanumeric()).then_some(' '));
        split.push(if character == '_' { ' ' } else { character });
        previous = character;
    }
    split
}
