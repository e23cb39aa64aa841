//! The messages of a review's steps. Whatever the answers, each fits the window for which its part was cut.

use std::borrow::Cow;

use squad_ports::provider::Prompt;

use super::{
    DATA_RULE, DataBlock, Staged, brief_parts, data_block, findings, follow_up, review_rules as rules,
    standards,
};
use crate::{
    Brief, Cast, Persona, Uncast,
    board::Standard,
    budget::tokens::{MOST_BYTES_PER_TOKEN, abridge, room_for},
    eval::Arm,
    review::{self, Check, Finding, Kind, Part, Pinned, Raised, SeatAnswer, Since, docket, shown_path},
    run::{Duty, Reading, Run, StepId},
    text::one_line,
};

/// The challenger gets the files that have findings, and this much of the rest of their part.
const OTHER_FILES_BYTES: usize = 16_000;
/// For labels, delimiters and a chat template.
const ENVELOPE_TOKENS: usize = 100;

/// What differs between the turns of a step.
#[derive(Default)]
struct Turn {
    subject: String,
    served: String,
    findings: String,
    /// Our instructions for this turn alone.
    rules: Vec<&'static str>,
}

/// The room that a call takes apart from its subject, look-ups and findings.
pub(crate) fn frame_tokens(
    persona: &Persona,
    standards: &[&Standard],
    brief: &Brief,
    since: Option<&Since>,
    kind: Kind,
) -> usize {
    let rules = [Duty::Findings, Duty::Challenge]
        .map(|duty| room_for(&rules::task(duty, kind)) + room_for(&rules::of_any_turn(duty).concat()));
    let datasources = findings::block(&persona.sources, None);
    let datasource_rule = if datasources.is_empty() { "" } else { findings::RULE };
    let texts = [
        DATA_RULE,
        &persona.prompt,
        &datasources,
        datasource_rule,
        &standards::block(standards, Duty::Findings),
    ];
    let brief: usize = brief_parts(brief).iter().map(|(_, text)| room_for(text)).sum();
    ENVELOPE_TOKENS
        + brief
        + rules[0].max(rules[1])
        + since.map_or(0, follow_up::tokens)
        + texts.map(room_for).iter().sum::<usize>()
}

pub(super) struct Prompter<'a> {
    run: &'a Run,
    pinned: &'a Pinned,
    step: StepId,
    persona: Cow<'a, Persona>,
    standards: Vec<&'a Standard>,
    datasources: Option<&'a [squad_ports::Finding]>,
    max_output_tokens: u32,
}

impl<'a> Prompter<'a> {
    /// `None` if `run` is no review.
    pub(super) fn of(
        run: &'a Run,
        step: StepId,
        cast: &'a Cast,
        datasources: Option<&'a [squad_ports::Finding]>,
        max_output_tokens: u32,
    ) -> Result<Option<Self>, Uncast> {
        let Some(pinned) = run.pinned() else { return Ok(None) };
        let persona = run.persona(step, cast)?;
        let standards = run.standards(run.step(step), cast);
        Ok(Some(Self { run, pinned, step, persona, standards, datasources, max_output_tokens }))
    }

    pub(super) fn next_call(&self) -> Prompt {
        self.assemble(&self.next_turn())
    }

    pub(super) fn staged(&self) -> Staged {
        let Turn { subject, served, findings, rules } = self.next_turn();
        let news = data_block([("lookups", &*served), ("your_findings", &findings)]);
        Staged {
            prompt: self.assemble(&Turn { subject, ..Turn::default() }),
            since: Some(format!("{news}\n\n{}", rules.join("\n\n"))),
        }
    }

    fn next_turn(&self) -> Turn {
        let mut turn = if self.duty() == Duty::Challenge { self.challenge() } else { self.reading() };
        let is_unreadable = |reading: &Reading| match reading {
            Reading::Findings(answer) => answer.flaw.is_some(),
            other => !other.is_final(),
        };
        if self.run.journal.answers(self.step).last().is_some_and(|answer| is_unreadable(&answer.reading)) {
            turn.rules.push(rules::SECOND_TRY);
        }
        turn
    }

    pub(super) fn largest_call(&self) -> Prompt {
        let filler = |tokens: usize| "x".repeat(tokens * MOST_BYTES_PER_TOKEN + 1);
        self.assemble(&Turn {
            subject: self.overview() + &self.part().text(&self.pinned.subject),
            served: filler(self.pinned.room.follow_up),
            findings: filler(2 * ENVELOPE_TOKENS),
            rules: rules::of_any_turn(self.duty()),
        })
    }

    fn duty(&self) -> Duty {
        self.run.step(self.step).duty
    }

    fn is_baseline(&self) -> bool {
        Arm::of(&self.run.header) == Some(Arm::Baseline)
    }

    fn part_number(&self) -> usize {
        self.run.step(self.step).part.unwrap_or_default()
    }

    fn part(&self) -> &Part {
        &self.pinned.parts[self.part_number()]
    }

    fn assemble(&self, turn: &Turn) -> Prompt {
        let datasources = findings::block(&self.persona.sources, self.datasources);
        let is_baseline = self.is_baseline();
        let task = if is_baseline {
            rules::BASELINE.into()
        } else {
            rules::task(self.duty(), self.pinned.subject.kind)
        };
        let standards = standards::block(&self.standards, Duty::Findings);
        let earlier = self.earlier_findings();
        let earlier_rule = if earlier.is_empty() { "" } else { follow_up::RULE };
        let fixed = [&self.persona.prompt, "---", &task, earlier_rule, &standards]
            .into_iter()
            .filter(|text| !text.is_empty());
        let instructions = fixed.chain(turn.rules.iter().copied());
        let instructions =
            Vec::from_iter(instructions.chain((!datasources.is_empty()).then_some(findings::RULE)));
        let is_challenge = self.duty() == Duty::Challenge;

        let mut data = DataBlock::open();
        data.add(brief_parts(&self.run.brief));
        let end_of_subject = data.add([("subject", turn.subject.as_str()), ("earlier_findings", &earlier)]);
        data.add([
            ("datasources", datasources.as_str()),
            ("lookups", &turn.served),
            (if is_challenge { "findings" } else { "your_findings" }, &turn.findings),
        ]);

        let mut prompt =
            Prompt::new(DATA_RULE.into(), data.close(), instructions.join("\n\n"), self.max_output_tokens);
        let is_shared = self.run.header.plan.sharing_prompt_with(self.step).next().is_some();
        prompt.cache_points.extend(is_shared.then_some(end_of_subject));
        prompt.schema = Some(if is_challenge {
            review::challenge_schema()
        } else if is_baseline {
            review::baseline_schema()
        } else {
            review::findings_schema(!self.standards.is_empty(), !earlier.is_empty())
        });
        prompt
    }

    fn earlier_findings(&self) -> String {
        let Pinned { subject, parts, .. } = self.pinned;
        let since = self.run.header.plan.since.iter().filter(|_| self.duty() == Duty::Findings);
        let findings = since.flat_map(|since| &since.findings);
        follow_up::block(findings.filter(|earlier| earlier.is_asked_in(subject, parts, self.part_number())))
    }

    fn reading(&self) -> Turn {
        let turns = self.run.journal.seat_answers(self.step);
        let mut standing = SeatAnswer::standing(&turns);
        standing.sort_by_key(|finding| !finding.check.is_not_found());
        let served: Vec<&str> =
            turns.iter().flat_map(|turn| &turn.served).map(|served| served.0.as_str()).collect();
        let served = served.join("\n");
        let rules = [
            (self.pinned.parts.len() > 1 && !self.is_baseline()).then_some(rules::ONE_PART),
            (!served.is_empty()).then_some(rules::SERVED),
            (!standing.is_empty()).then_some(rules::ALREADY_RAISED),
            standing.iter().any(|finding| finding.check.is_not_found()).then_some(rules::QUOTE_AGAIN),
            (SeatAnswer::lookup_turns_left(&turns) == 0).then_some(rules::NO_MORE_LOOKUPS),
        ];
        let recap: Vec<String> = standing.iter().map(recap).collect();
        Turn {
            subject: self.overview() + &self.part().text(&self.pinned.subject),
            findings: abridge(
                &recap.join("\n"),
                self.pinned.room.follow_up.saturating_sub(room_for(&served)),
            ),
            served,
            rules: rules.into_iter().flatten().collect(),
        }
    }

    fn challenge(&self) -> Turn {
        let Pinned { subject, room, .. } = self.pinned;
        let docket = docket(&self.run.header.plan, &self.run.journal, self.part_number(), *room);
        let share = room.follow_up / docket.len().max(1);
        let findings: Vec<String> =
            docket.iter().map(|finding| abridge(&case(finding), share.saturating_sub(2))).collect();
        let findings = findings.join("\n\n");

        let pieces = &self.part().pieces;
        let is_about = |finding: &Finding, file: usize| finding.path == subject.files[file].path;
        let is_on_whole =
            docket.iter().any(|finding| !pieces.iter().any(|piece| is_about(finding, piece.file)));
        let mut spare_bytes = OTHER_FILES_BYTES;
        let shown = pieces.iter().filter(|piece| {
            is_on_whole
                || docket.iter().any(|finding| is_about(finding, piece.file))
                || spare_bytes.checked_sub(piece.end - piece.start).map(|left| spare_bytes = left).is_some()
        });
        Turn {
            subject: shown.map(|piece| piece.text(subject)).collect(),
            served: abridge(&self.served_to_seats(), room.follow_up.saturating_sub(room_for(&findings))),
            findings,
            rules: Vec::new(),
        }
    }

    /// A finding may rest on what its seat looked up.
    fn served_to_seats(&self) -> String {
        let mut texts: Vec<&str> = Vec::new();
        for answer in self.run.journal.all_answers() {
            let is_of_part = self.run.step(answer.step).part == Some(self.part_number());
            if let (Reading::Findings(seat), true) = (&answer.reading, is_of_part) {
                for served in &seat.served {
                    texts.extend((!texts.contains(&served.0.as_str())).then_some(served.0.as_str()));
                }
            }
        }
        texts.join("\n")
    }

    /// What the subject holds that this part does not show.
    fn overview(&self) -> String {
        let Pinned { subject, parts, room, .. } = self.pinned;
        let pieces = &self.part().pieces;
        let whole =
            pieces.iter().filter(|piece| piece.end - piece.start == subject.files[piece.file].text.len());
        let whole: std::collections::HashSet<usize> = whole.map(|piece| piece.file).collect();
        let elsewhere = subject.files.iter().enumerate().filter(|(index, _)| !whole.contains(index));
        let elsewhere = elsewhere.map(|(_, file)| format!("In other parts: {}\n", shown_path(&file.path)));
        let skipped = subject
            .skipped
            .iter()
            .map(|file| format!("Not read: {} ({})\n", shown_path(&file.path), file.why));
        let number =
            (parts.len() > 1).then(|| format!("Part {} of {}.\n", self.part_number() + 1, parts.len()));
        // No line takes less than a token.
        let lines: String = number.into_iter().chain(skipped).chain(elsewhere).take(room.overview).collect();
        if lines.is_empty() { lines } else { abridge(&lines, room.overview.saturating_sub(1)) + "\n" }
    }
}

fn recap(finding: &Raised) -> String {
    let Raised { severity, title, path, .. } = finding;
    match &finding.check {
        Check::NotFound(quote) => {
            format!("- QUOTE NOT FOUND in {path:?}: {severity}: {title}\n  you quoted: {quote:?}")
        }
        _ => format!("- {severity}: {title}"),
    }
}

/// With no seat's name, so that the challenger weighs the claim and not its maker.
fn case(finding: &Finding) -> String {
    let path = shown_path(&finding.path);
    let (place, quote) = match &finding.check {
        Check::Quoted(place) if place.removed_before.is_some() => {
            (format!("lines removed from {path}"), &*place.quote)
        }
        Check::Quoted(place) => (format!("{path}, line {}", place.line), &*place.quote),
        Check::Omission => {
            (format!("something missing from {}", if path.is_empty() { "the subject" } else { &path }), "")
        }
        Check::NotFound(_) => (format!("{path}, where its quote was not found"), ""),
    };
    let claims =
        finding.statements.iter().map(|said| format!("\nclaim: {}: {}", said.title, one_line(&said.why)));
    let quote = if quote.is_empty() { String::new() } else { format!("\nquote: {quote}") };
    let rule = finding.standard().map(|rule| {
        format!("\nthe owner's rule, which it says is broken: {}", one_line(&rule.place.excerpt))
    });
    let rule = rule.unwrap_or_default();
    format!(
        "id: {}\n{} on {place}{quote}{rule}{}",
        finding.id,
        finding.raised_as(),
        claims.collect::<String>()
    )
}
