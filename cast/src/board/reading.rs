//! From what is written to a board in which every role, model and path is known to exist.

use std::collections::{BTreeMap, BTreeSet};

use serde_saphyr::Spanned;
use squad_core::{
    Cast, ModelChoice, Role,
    board::{Board, PathPatterns, Rule, Standard, Waiver},
    text::{first_chars, nearest, one_line},
};

use super::{
    BoardFile,
    folder::Named,
    problems::Problems,
    written::{
        OneOrMany, PathOr, Text, Texts, Written, WrittenRule, WrittenStandard, WrittenWaiver, line_of,
    },
};
use crate::{Finding, files::CastFile, overlay, persona};

const MOST_RULES: usize = 500;
const MOST_WAIVERS: usize = 500;
const WHY_CHARS: usize = 500;
/// Of all standards together, and again of all agent files.
const MOST_TEXT_BYTES: usize = 16 << 20;
/// A folder of standards may hold these beside its text.
const NO_RULES: [&str; 9] =
    ["/thumbs.db", "/desktop.ini", ".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".ico"];

const NOT_PLAIN: &str = "it is not plain text; save it as Markdown, in UTF-8";

pub(super) struct Reading<'a> {
    pub file: &'a BoardFile<'a>,
    pub cast: Cast,
    pub problems: Problems,
    pub findings: &'a mut Vec<Finding>,
}

impl Reading<'_> {
    pub(super) fn read(&mut self, written: &Written) {
        let mut sources = vec![self.file.file.clone()];
        let agents = self.agents(written, &mut sources);
        let rules = self.at_most(MOST_RULES, "rules", &written.rules);
        let waivers = self.at_most(MOST_WAIVERS, "waivers", &written.waivers);
        let board = Board {
            origin: None,
            reviewers: self.seats(&written.reviewers),
            council: self.seats(&written.council),
            rules: rules.iter().filter_map(|rule| self.rule(rule)).collect(),
            standards: self.standards(written, &mut sources),
            models: self.models(written),
            model_lines: Vec::from_iter(written.models.iter().flatten().map(|(_, name)| {
                let name = Text::of(name);
                (name.line, ModelChoice::of(&name.text))
            })),
            waivers: waivers.iter().filter_map(|waiver| self.waiver(waiver)).collect(),
            skips_challenge: written.challenge == Some(false),
            sources,
            place: String::new(),
            fault: None,
        };
        let by_rules = board.rules.iter().flat_map(|rule| &rule.seats);
        let seats: BTreeSet<&Role> = board.reviewers.iter().chain(&board.council).chain(by_rules).collect();
        if let Some(standards) = written.standards.as_ref().filter(|_| !seats.contains(&Role::CHALLENGER))
            && board.standards.iter().any(|standard| standard.seats.contains(&Role::CHALLENGER))
        {
            let why = "the challenger has no seat and gets no standards, only the rules that are cited; name a seat";
            self.problems.add(line_of(standards), why);
        }
        if seats.len() > Board::MAX_SEATS {
            let why =
                format!("it seats {} roles, and the limit is {}; merge some", seats.len(), Board::MAX_SEATS);
            self.problems.add(1, why);
        }
        let personas = agents.iter().filter_map(|agent| Some((&agent.role, self.cast.persona(agent).ok()?)));
        self.cast.board = board.named(&self.file.name, personas);
    }

    fn at_most<'w, T>(
        &mut self,
        most: usize,
        what: &str,
        list: &'w Option<Vec<Spanned<T>>>,
    ) -> &'w [Spanned<T>] {
        let list = list.as_deref().unwrap_or_default();
        if let Some(extra) = list.get(most) {
            self.problems.add(
                line_of(extra),
                format!("there are more {what} than the limit of {most}; merge or remove some"),
            );
        }
        &list[..list.len().min(most)]
    }

    /// The files that `path` names, which becomes one of the board's `sources`.
    fn files(&mut self, path: &Text, sources: &mut Vec<String>) -> Option<Vec<String>> {
        let named = self.problems.take(path.line, Named::find(self.file.folder, &path.text))?;
        sources.push(named.path.clone());
        self.problems.take(path.line, named.files(self.file.folder))
    }

    /// An agent file that cannot be used is an error, since the cast's own persona might sit in its place unnoticed.
    fn agents(&mut self, written: &Written, sources: &mut Vec<String>) -> Vec<squad_core::Casting> {
        let mut personas = Vec::new();
        let mut bytes = 0;
        for named in written.agents.items() {
            let mut paths = self.files(&named, sources).unwrap_or_default();
            paths.retain(|path| persona::is_agent_file(path, || self.file.folder.read(path).ok()));
            if paths.is_empty() {
                self.findings.push(Finding::warning(&named.text, "it holds no agent file"));
            }
            for path in paths {
                let text = self.text(&path, &mut bytes);
                let persona =
                    text.and_then(|text| persona::parse(&CastFile { path: path.clone(), text: text.into() }));
                personas.extend(
                    self.problems
                        .take(named.line, persona.map_err(|why| format!("`{path}` cannot be used: {why}"))),
                );
            }
        }
        let rules = written.rules.iter().flatten().map(|rule| &rule.value.seats);
        let seats = [&written.reviewers, &written.council].into_iter().chain(rules).flat_map(Texts::items);
        overlay::lay_over(
            &mut self.cast,
            personas,
            &seats.map(|seat| Role::new(&seat.text)).collect(),
            self.findings,
        )
    }

    /// `bytes` counts what has been read.
    fn text(&self, path: &str, bytes: &mut usize) -> Result<String, String> {
        if *bytes > MOST_TEXT_BYTES {
            return Err(format!(
                "those before it are over the limit of {} MiB together",
                MOST_TEXT_BYTES >> 20
            ));
        }
        self.file.folder.read(path).inspect(|text| *bytes += text.len()).map_err(|why| why.to_string())
    }

    fn role(&mut self, name: &Text) -> Option<Role> {
        let key = Role::new(&name.text);
        let is_key = key.as_str() == name.text.to_lowercase();
        let by_whole_name = self
            .cast
            .personas
            .values()
            .find(|persona| !is_key && persona.name.eq_ignore_ascii_case(&name.text));
        let found = by_whole_name
            .map(|persona| self.cast.casting_of(persona, None))
            .or_else(|| self.cast.find(&key, None));
        let found = found.ok_or_else(|| {
            let near = nearest(key.as_str(), self.cast.playable_roles().iter().map(|role| role.as_str()));
            format!(
                "there is no role `{}`; the nearest is `{}`. Add its file under `agents`, or see `squad-mcp cast list`",
                first_chars(&name.text, 64),
                near.unwrap_or_default()
            )
        });
        let casting = self.problems.take(name.line, found)?;
        Some(overlay::put_on_roster(&mut self.cast, casting))
    }

    fn seats(&mut self, names: &Texts) -> Vec<Role> {
        if let Some(line) = names.empty_at() {
            self.problems.add(line, "this list of seats is empty; name a role, or leave the key out");
        }
        let mut roles = Vec::new();
        for role in names.items().iter().filter_map(|name| self.role(name)) {
            roles.extend((!roles.contains(&role)).then_some(role));
        }
        roles
    }

    fn rule(&mut self, rule: &Spanned<WrittenRule>) -> Option<Rule> {
        let line = line_of(rule);
        let WrittenRule { paths, words, seats } = &rule.value;
        let (paths, words) = (paths.items(), words.items());
        if paths.is_empty() && words.is_empty() {
            self.problems.add(line, "this rule can never apply; give it `paths` or `words`");
        }
        if seats.items().is_empty() && seats.empty_at().is_none() {
            self.problems.add(line, "this rule seats nobody; give it `seats`");
        }
        for word in &words {
            self.problems.take(word.line, Rule::check_word(&word.text));
        }
        let seats = self.seats(seats);
        let texts = |items: Vec<Text>| items.into_iter().map(|item| item.text).collect();
        let paths = self.problems.take(line, PathPatterns::new(texts(paths)))?;
        Some(Rule {
            paths,
            words: texts(words),
            seats,
            source: format!("the rule at line {line} of {}", self.file.file),
        })
    }

    fn standards(&mut self, written: &Written, sources: &mut Vec<String>) -> Vec<Standard> {
        let mut standards: Vec<Standard> = Vec::new();
        let mut bytes = 0;
        for (named, seats) in self.standards_named(written) {
            let Some(mut paths) = self.files(&named, sources) else { continue };
            paths.retain(|path| !NO_RULES.iter().any(|ending| path.to_lowercase().ends_with(ending)));
            let mut is_blank = true;
            for path in paths {
                let text = self
                    .text(&path, &mut bytes)
                    .and_then(require_plain_text)
                    .map_err(|why| if is_office_file(&path) { NOT_PLAIN.into() } else { why });
                let text = self.problems.take(
                    named.line,
                    text.map_err(|why| format!("the standard `{path}` cannot be read: {why}")),
                );
                is_blank &= text.as_ref().is_some_and(|text| text.trim().is_empty());
                let Some(text) = text.filter(|text| !text.trim().is_empty()) else { continue };
                match standards.iter_mut().find(|known| known.path == path) {
                    Some(known) if known.seats.is_empty() || seats.is_empty() => known.seats.clear(),
                    Some(known) => known.seats.extend_from_slice(&seats),
                    None => standards.push(Standard { path, text: text.into(), seats: seats.clone() }),
                }
            }
            if is_blank {
                self.problems.add(
                    named.line,
                    format!("`{}` holds no text; write its rules, or take it off the board", named.text),
                );
            }
        }
        standards
    }

    fn standards_named(&mut self, written: &Written) -> Vec<(Text, Vec<Role>)> {
        let Some(standards) = &written.standards else { return Vec::new() };
        let entries = match &standards.value {
            OneOrMany::One(path) => return vec![(Text::new(line_of(standards), path), Vec::new())],
            OneOrMany::Many(entries) => entries,
        };
        let named = entries.iter().map(|entry| match &entry.value {
            PathOr::Path(path) => (Text::new(line_of(entry), path), Vec::new()),
            PathOr::Mapping(WrittenStandard { path, seats }) => {
                (Text::new(line_of(entry), path), self.seats(seats))
            }
        });
        named.collect()
    }

    fn models(&mut self, written: &Written) -> BTreeMap<Role, ModelChoice> {
        let chosen = written.models.iter().flatten().filter_map(|(role, name)| {
            let name = Text::of(name);
            Some((self.role(&Text::new(name.line, role))?, ModelChoice::of(&name.text)))
        });
        chosen.collect()
    }

    fn waiver(&mut self, waiver: &Spanned<WrittenWaiver>) -> Option<Waiver> {
        let WrittenWaiver { id, why, until } = &waiver.value;
        let (id, until) = (Text::of(id), Text::of(until));
        let digits = id.text.strip_prefix(['F', 'f']).and_then(|rest| rest.strip_prefix('-'));
        let digits =
            digits.filter(|digits| digits.len() == 12 && digits.bytes().all(|byte| byte.is_ascii_hexdigit()));
        let wrong_id = || {
            format!(
                "`{}` is no finding's id; copy it from the review: F- and 12 hex digits",
                first_chars(&id.text, 64)
            )
        };
        let digits = self.problems.take(id.line, digits.ok_or_else(wrong_id));
        let wrong_day = |_| {
            format!(
                "`{}` is no date; write the waiver's last day as YYYY-MM-DD",
                first_chars(&until.text, 64)
            )
        };
        let until = self.problems.take(until.line, until.text.replace('/', "-").parse().map_err(wrong_day));
        let why = one_line(why);
        if why.is_empty() || why.chars().count() > WHY_CHARS {
            self.problems.add(
                line_of(waiver),
                format!("`why` must give the reason, in at most {WHY_CHARS} characters"),
            );
        }
        Some(Waiver { id: format!("F-{}", digits?.to_lowercase()), why, until: until? })
    }
}

fn is_office_file(path: &str) -> bool {
    [".pdf", ".doc", ".docx", ".odt", ".xlsx", ".pptx"]
        .iter()
        .any(|ending| path.to_lowercase().ends_with(ending))
}

/// These are valid text, and hold none of what they stand for.
fn require_plain_text(text: String) -> Result<String, String> {
    if text.starts_with("version https://git-lfs.github.com/spec/") {
        Err("it is a Git LFS pointer; commit the text itself".into())
    } else if text.starts_with("%PDF-") || text.contains('\0') {
        Err(NOT_PLAIN.into())
    } else {
        Ok(text)
    }
}
