//! A subject with its right answer. The answer is in the case's label, which no seat is shown.

use std::{fmt, ops::RangeInclusive};

use serde::Deserialize;
use serde_json::json;
use serde_saphyr::Spanned;
use squad_ports::workspace::{Commit, Revisions};

use crate::{
    Error,
    review::{Place, Subject, find_quote, shown_path},
    text::{choices, first_chars},
    yaml,
};

/// A quote that is longer than the flaw by more lines than this points at nothing in particular.
const SPARE_LINES: u32 = 10;

#[derive(Debug, Clone)]
pub struct Case {
    pub name: String,
    pub subject: Subject,
    /// What the author said that it does. The seats are shown this.
    pub request: Option<String>,
    pub answer: Answer,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Answer {
    Clean,
    /// A finding on any of them has caught the flaw. Never empty.
    Flawed(Vec<Spot>),
}

/// Lines of a file as it stands after the change, counted from one.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Spot {
    pub path: String,
    pub lines: RangeInclusive<u32>,
}

impl Spot {
    pub(super) fn is_hit_by(&self, path: &str, place: &Place) -> bool {
        let quoted = lines_of(place);
        let length = |lines: &RangeInclusive<u32>| lines.end() - lines.start();
        path == self.path
            && quoted.start() <= self.lines.end()
            && self.lines.start() <= quoted.end()
            && length(&quoted) <= length(&self.lines).saturating_add(SPARE_LINES)
    }

    fn written_lines(&self) -> String {
        let (first, last) = (self.lines.start(), self.lines.end());
        if first == last { first.to_string() } else { format!("{first}-{last}") }
    }
}

impl fmt::Display for Spot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", shown_path(&self.path), self.written_lines())
    }
}

/// Lines that were removed have no number any more, so they count as the two around their gap.
pub(super) fn around_gap(next: u32) -> RangeInclusive<u32> {
    next.saturating_sub(1).max(1)..=next.max(1)
}

fn lines_of(place: &Place) -> RangeInclusive<u32> {
    place.removed_before.map_or(place.line..=place.end_line, around_gap)
}

/// The text of a `case.yml`.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Label {
    /// For people.
    #[serde(rename = "about")]
    _about: Option<String>,
    request: Option<String>,
    clean: Option<bool>,
    flaw: Option<Vec<Spanned<WrittenSpot>>>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenSpot {
    path: String,
    lines: Option<String>,
    /// In place of `lines`, as for a PDF, whose lines nobody can count.
    quote: Option<String>,
}

impl Label {
    pub const FILE: &str = "case.yml";

    pub fn parse(text: &str) -> Result<Self, Error> {
        serde_saphyr::from_str::<Option<Self>>(text).map(Option::unwrap_or_default).map_err(|error| {
            let (line, why) = yaml::explain(&error, text);
            let written = text.lines().nth(line.saturating_sub(1) as usize).unwrap_or_default();
            let has_list_of_lines = written.split_once("lines:").is_some_and(|(_, lines)| {
                lines
                    .split(',')
                    .nth(1)
                    .is_some_and(|next| next.trim_start().starts_with(|c: char| c.is_ascii_digit()))
            });
            let why = if has_list_of_lines {
                "`lines` takes no list; write 12-14, or give each place an entry"
            } else {
                &why
            };
            invalid(format!("line {line}: {why}"))
        })
    }

    pub fn write(about: &str, answer: &Answer) -> String {
        let answer = match answer {
            Answer::Clean => "clean: true\n".into(),
            Answer::Flawed(spots) => {
                let line = |spot: &Spot| {
                    format!("  - {{ path: {}, lines: {} }}\n", json!(spot.path), spot.written_lines())
                };
                format!("flaw:\n{}", String::from_iter(spots.iter().map(line)))
            }
        };
        format!("about: {}\n{answer}", json!(about))
    }

    /// `base` is the folder that look-ups are served from, and `base_lines` counts the lines of a file in it.
    pub fn into_case(
        self,
        name: &str,
        mut subject: Subject,
        base: Option<Commit>,
        base_lines: impl Fn(&str) -> Option<usize>,
    ) -> Result<Case, Error> {
        let answer = match (self.clean.unwrap_or(false), self.flaw.unwrap_or_default()) {
            (true, spots) if spots.is_empty() => Answer::Clean,
            (false, spots) if !spots.is_empty() => {
                let placed = spots.iter().map(|spot| {
                    let line = spot.referenced.line();
                    spot.value
                        .place_in(&subject, &base_lines)
                        .map_err(|why| invalid(format!("line {line}: {why}")))
                });
                Answer::Flawed(placed.collect::<Result<_, _>>()?)
            }
            _ => {
                return Err(invalid(
                    "it needs either `clean: true` or the places of its `flaw`, and not both".into(),
                ));
            }
        };
        subject.name = format!("the case {name}");
        subject.revisions = base.map(|base| {
            let mut revisions = Revisions::default();
            revisions.base = Some(base);
            revisions
        });
        Ok(Case { name: name.into(), subject, request: self.request, answer })
    }
}

impl WrittenSpot {
    /// A wrong answer would count as a miss of every board, so it is refused.
    fn place_in(
        &self,
        subject: &Subject,
        base_lines: impl Fn(&str) -> Option<usize>,
    ) -> Result<Spot, String> {
        let path = yaml::unquoted(&self.path).replace('\\', "/").trim_start_matches("./").to_owned();
        let file = subject.named_files().find(|file| file.path == path);
        let known_lines = match file {
            Some(file) if file.form.is_diff() => {
                let count = |mark| file.text.matches(mark).count();
                let before = base_lines(file.renamed_from.as_ref().unwrap_or(&path));
                before.map(|before| (before + count("\n+")).saturating_sub(count("\n-")))
            }
            Some(file) => Some(file.text.lines().count()),
            None => Some(base_lines(&path).ok_or_else(|| {
                let paths = subject.named_files().map(|file| file.path.as_str());
                format!("the case has no file `{}`; {}", shown_path(&path), choices(&path, paths))
            })?),
        };
        let lines = match (&self.lines, &self.quote) {
            (Some(lines), None) => parse_lines(lines)?,
            (None, Some(quote)) => {
                let found = file.and_then(|file| Some((file, find_quote(file, quote)?.1)));
                let (file, place) = found.ok_or(
                    "its `quote` is not in what the seats are shown of that file; copy it from there",
                )?;
                if file.text.matches(&place.quote).nth(1).is_some() {
                    return Err(
                        "its `quote` is in that file more than once; quote more, or give `lines`".into()
                    );
                }
                lines_of(&place)
            }
            _ => return Err("give either `lines` or `quote`".into()),
        };
        match known_lines {
            Some(count) if *lines.end() as usize > count + 1 => Err(format!(
                "{} has only {count} lines; count them as the file is after the change",
                shown_path(&path)
            )),
            _ => Ok(Spot { path, lines }),
        }
    }
}

fn parse_lines(text: &str) -> Result<RangeInclusive<u32>, String> {
    let text = yaml::unquoted(text);
    let (first, last) = text.split_once(['-', '–']).unwrap_or((text, text));
    match (first.trim().parse(), last.trim().parse()) {
        (Ok(first @ 1..), Ok(last)) if first <= last => Ok(first..=last),
        _ => Err(format!(
            "`lines` is {:?}, but must be a line such as 12, or lines such as 12-14",
            first_chars(text, 40)
        )),
    }
}

fn invalid(why: String) -> Error {
    Error::refused("case_invalid", why)
}
