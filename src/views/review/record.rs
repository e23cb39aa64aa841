//! The record of a review. Its first screen is enough: what was judged, the verdict, and each blocker and condition once.

use super::{Review, cited_rule, follow_up, place, report::Coverage, why_lowered};
use crate::{
    review::{Carried, Challenge, Check, Finding, FollowUp, Kind, Place, shown_path},
    run::Reading,
    text::{comma_list, counted},
    views::record::{
        self, Block,
        facts::{self, first_paths},
        finding_heading, heading, item, markdown, paragraph,
    },
};

const EXCERPT_LINES: usize = 12;

impl Review<'_> {
    pub fn markdown(&self) -> String {
        markdown::draw(&self.record())
    }

    pub fn record(&self) -> Vec<Block> {
        let coverage = self.coverage();
        let (label, text) = self.outcome();
        let mut blocks = vec![
            Block::Title(record::title(self.run)),
            Block::Outcome {
                verdict: self.run.trusted_verdict(),
                label,
                text: format!("{text} {}", self.extent(&coverage)),
            },
        ];
        blocks.extend(
            self.since_report().map(|since| since.line()).and_then(|(label, text)| paragraph(label, &text)),
        );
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

    pub(in crate::views) fn cautions(&self) -> Vec<String> {
        let mut cautions = Vec::from_iter(
            self.run.signature.caution().into_iter().chain(self.run.header.plan.notes.clone()),
        );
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
        let lead = finding.lead();
        let mut blocks = vec![
            finding_heading(finding.severity(), self.status(finding), &lead.title),
            Block::Byline { place: place(finding), facts: self.facts_of(finding) },
        ];
        let follow_up = follow_up::line(finding).and_then(|(label, text)| paragraph(label, &text));
        if let Some(Carried { follow_up: FollowUp::Fixed { evidence, .. }, .. }) = &finding.carried {
            blocks.extend(follow_up);
            blocks.extend(evidence.iter().map(|(_, place)| excerpt(place)));
            return blocks;
        }
        blocks.extend(finding.check.place().map(excerpt));
        blocks.extend(paragraph("Why:", &lead.why));
        blocks.extend(cited_rule(finding).and_then(|rule| paragraph("Standard:", &rule)));
        blocks.extend(paragraph("Fix:", &lead.fix));
        blocks.extend(follow_up);
        blocks.extend(
            self.closing_lines(finding).into_iter().filter_map(|(label, why)| paragraph(label, &why)),
        );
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
        if let Some(why) = why_lowered(finding) {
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
            _ if finding.is_fixed() => None,
            Check::Omission => Some("an omission"),
            Check::NotFound(_) if finding.carried.is_some() => Some("its earlier quote is no longer found"),
            Check::NotFound(_) => Some("quote not found"),
        };
        let challenge = match finding.ruling.as_ref().map(|ruling| &ruling.challenge) {
            Some(Challenge::Upheld) if !finding.check.is_not_found() => Some("upheld"),
            Some(Challenge::Unproven) => Some("disputed without evidence"),
            _ => None,
        };
        let seats = comma_list(finding.seats());
        let is_new = self.run.header.plan.since.is_some() && finding.carried.is_none();
        [is_new.then_some("new"), check, Some(&seats), challenge, Some(&finding.id)]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join(" · ")
    }

    fn facts(&self) -> Vec<Block> {
        let parts = self.pinned.parts.len();
        let parts = if parts > 1 { format!(", in {parts} parts") } else { String::new() };
        let seats = item("Seats:", comma_list(self.seats()) + &parts);
        let branch = self.subject().revisions.as_ref().and_then(|revisions| revisions.branch.clone());
        let asked = [("Request:", record::request(self.run)), ("Branch:", branch)];
        let asked = asked.into_iter().filter_map(|(label, text)| Some(item(label, text?))).collect();
        [asked, vec![seats], facts::of(self.run), vec![item("Subject:", &self.subject().digest)]].concat()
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
