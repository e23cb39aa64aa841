//! The decision record, as blocks that Markdown and a terminal each draw in their own way.
//!
//! Its first screen is enough: what was judged, the verdict, and each blocker and condition once.

use super::{Review, cited_rule, markdown, place, report::Coverage, waiver_line, why_lowered};
use crate::{
    council::Verdict,
    review::{Challenge, Check, Finding, Kind, Place, Severity, shown_path},
    run::{Performer, Reading},
    text::{comma_list, counted, first_few, one_line},
};

const EXCERPT_LINES: usize = 12;
/// The JSON has every path.
const MOST_PATHS: usize = 10;

/// Every text in one is plain, whoever wrote it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Block {
    Title(String),
    Outcome {
        verdict: Option<Verdict>,
        label: String,
        text: String,
    },
    Heading {
        severity: Option<Severity>,
        text: String,
    },
    /// Where a finding is, and what else identifies it.
    Byline {
        place: Option<String>,
        facts: String,
    },
    /// `first_line` is `None` where lines cannot be counted.
    Excerpt {
        first_line: Option<u32>,
        lines: Vec<String>,
    },
    Paragraph {
        label: String,
        text: String,
    },
    Item {
        label: String,
        text: String,
    },
}

fn paragraph(label: impl Into<String>, text: &str) -> Option<Block> {
    (!text.trim().is_empty()).then(|| Block::Paragraph { label: label.into(), text: one_line(text) })
}

fn item(label: &str, text: impl AsRef<str>) -> Block {
    Block::Item { label: label.into(), text: one_line(text.as_ref()) }
}

fn heading(text: &str) -> Block {
    Block::Heading { severity: None, text: text.into() }
}

impl Review<'_> {
    pub fn markdown(&self) -> String {
        markdown::draw(&self.record())
    }

    pub fn record(&self) -> Vec<Block> {
        let header = &self.run.header;
        let coverage = self.coverage();
        let (label, text) = self.outcome();
        let mut blocks = vec![
            Block::Title(format!("Review of {}", self.subject().title())),
            Block::Outcome {
                verdict: header.verdict,
                label,
                text: format!("{text} {}", self.extent(&coverage)),
            },
        ];
        blocks.extend(self.cautions().iter().filter_map(|caution| paragraph("Caution:", caution)));
        for finding in &self.decision.findings {
            blocks.extend(self.finding(finding));
        }
        blocks.push(heading("Record"));
        blocks.extend(coverage_items(&coverage));
        blocks.extend(self.facts());
        blocks
    }

    pub(super) fn extent(&self, coverage: &Coverage) -> String {
        let mut text = format!("{} read", counted(coverage.read.len(), "file"));
        if self.subject().kind == Kind::Change && coverage.unread.is_empty() {
            let (added, removed) = self.subject().changed_lines();
            text += &format!(" (+{added} -{removed})");
        }
        for (count, what) in [(coverage.unread.len(), "not read"), (coverage.skipped.len(), "skipped")] {
            text.extend((count > 0).then(|| format!(", {count} {what}")));
        }
        text + "."
    }

    pub(super) fn cautions(&self) -> Vec<String> {
        let mut cautions = self.run.header.plan.notes.clone();
        let progress = self.run.progress();
        for (id, step) in self.run.header.plan.steps.iter().enumerate() {
            let Some(answer) = progress.final_answer(id) else { continue };
            let gaps = answer.gaps.iter().map(|gap| format!("{} read it without {gap}.", step.casting.role));
            let silence = (answer.reading == Reading::Rulings(None)).then(|| {
                "The challenger's answer could not be read, so the findings before it stand.".to_owned()
            });
            for caution in gaps.chain(silence) {
                cautions.extend((!cautions.contains(&caution)).then_some(caution));
            }
        }
        cautions
    }

    fn finding(&self, finding: &Finding) -> Vec<Block> {
        let severity = finding.severity();
        let lead = finding.lead();
        let label = match severity {
            Severity::Blocker => "Blocker",
            Severity::Condition => "Condition",
            Severity::Note => "Note",
        };
        let heading = match finding.waiver() {
            Some(_) => heading(&format!("Waived {severity}: {}", lead.title)),
            None => Block::Heading { severity: Some(severity), text: format!("{label}: {}", lead.title) },
        };
        let mut blocks =
            vec![heading, Block::Byline { place: place(finding), facts: self.facts_of(finding) }];
        blocks.extend(finding.check.place().map(excerpt));
        blocks.extend(paragraph("Why:", &lead.why));
        blocks.extend(cited_rule(finding).and_then(|rule| paragraph("Standard:", &rule)));
        blocks.extend(paragraph("Fix:", &lead.fix));
        blocks.extend(waiver_line(finding).and_then(|(label, why)| paragraph(label, why)));
        for said in
            finding.statements[1..].iter().filter(|said| (&said.title, &said.why) != (&lead.title, &lead.why))
        {
            let fix = if said.fix.is_empty() || said.fix == lead.fix {
                String::new()
            } else {
                format!("Fix: {}", said.fix)
            };
            let text = format!("{}. {} {fix}", said.title.trim_end_matches('.'), said.why);
            blocks.extend(paragraph(format!("Also, from {}:", said.seat), &text));
        }
        if let Some(why) = why_lowered(finding).filter(|_| severity < finding.raised_as()) {
            blocks.extend(paragraph(format!("Raised as a {}.", finding.raised_as()), &why));
        }
        match finding.ruling.as_ref().map(|ruling| &ruling.challenge) {
            Some(Challenge::Refuted { place, .. }) if !finding.check.is_not_found() => {
                blocks.push(excerpt(place))
            }
            _ => {}
        }
        blocks
    }

    fn facts_of(&self, finding: &Finding) -> String {
        let check = match &finding.check {
            Check::Quoted(place) => place.removed_before.map(|_| "removed by the change"),
            Check::Omission => Some("an omission"),
            Check::NotFound(_) => Some("quote not found"),
        };
        let challenge = match finding.ruling.as_ref().map(|ruling| &ruling.challenge) {
            Some(Challenge::Upheld) if !finding.check.is_not_found() => Some("upheld"),
            Some(Challenge::Unproven) => Some("disputed without evidence"),
            _ => None,
        };
        let seats = comma_list(finding.seats());
        [check, Some(&seats), challenge, Some(&finding.id)]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join(" · ")
    }

    fn facts(&self) -> Vec<Block> {
        let header = &self.run.header;
        let usage = header.usage;
        let parts = self.pinned.parts.len();
        let parts = if parts > 1 { format!(", in {parts} parts") } else { String::new() };
        let cost = format!("{} ({} tokens in, {} out)", usage.cost, usage.tokens.input, usage.tokens.output);
        let is_hosted = header.performer == Performer::Client;
        let approver = header.gate.as_ref().and_then(|gate| gate.decision.as_ref());
        let digest = header.plan.board_digest().map(|digest| format!(" ({digest})"));
        let standards =
            header.plan.board.as_ref().map(|board| &board.standards[..]).filter(|paths| !paths.is_empty());
        let facts = [
            ("Seats:", Some(comma_list(self.seats()) + &parts)),
            ("Cast:", header.plan.cast.clone()),
            ("Board:", Some(format!("{}{}", header.plan.board_label(), digest.unwrap_or_default()))),
            ("Standards:", standards.map(first_paths)),
            (
                "Model:",
                crate::views::report::models(self.run)
                    .or(is_hosted.then(|| "the client's own; this server checked its quotes".into())),
            ),
            ("Decided at the gate by:", approver.map(|by| by.by_name.clone().unwrap_or(by.by.clone()))),
            ("Cost:", (!is_hosted).then_some(cost)),
            ("Run:", Some(header.id.to_string())),
            ("Subject:", Some(self.subject().digest.clone())),
        ];
        facts.into_iter().filter_map(|(label, text)| Some(item(label, text?))).collect()
    }
}

fn coverage_items(coverage: &Coverage) -> Vec<Block> {
    let paths = |paths: &[String]| paths.iter().map(|path| shown_path(path).into_owned()).collect();
    let skipped = coverage.skipped.iter().map(|file| format!("{} ({})", shown_path(&file.path), file.why));
    let lists: [(_, Vec<String>); 3] = [
        ("Read:", paths(&coverage.read)),
        ("Not read:", paths(&coverage.unread)),
        ("Skipped:", skipped.collect()),
    ];
    lists
        .iter()
        .filter(|(_, names)| !names.is_empty())
        .map(|(label, names)| item(label, first_paths(names)))
        .collect()
}

fn first_paths(paths: &[String]) -> String {
    first_few(paths, MOST_PATHS)
}

/// Without the indentation that its lines share.
fn excerpt(place: &Place) -> Block {
    let all: Vec<&str> = place.excerpt.split('\n').collect();
    let shown = &all[..all.len().min(EXCERPT_LINES)];
    let indent = |line: &&str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let shared = shown.iter().filter(|line| !line.trim().is_empty()).map(indent).min().unwrap_or_default();
    let lines = shown.iter().map(|line| line.get(shared..).unwrap_or_default().trim_end().to_owned());
    Block::Excerpt {
        first_line: place.section.is_none().then_some(place.line),
        lines: lines.chain((all.len() > shown.len()).then(|| "…".into())).collect(),
    }
}
