//! A review as GitHub Actions shows it: workflow commands that become annotations, and a summary.

use super::{Review, explanation};
use crate::{decision::Status, review::Severity, text::printable, views::record::markdown};

const NO_VERDICT: &str = "No verdict";

impl Review<'_> {
    /// GitHub shows the first ten of each level, so the summary is the whole record.
    pub fn annotations(&self) -> String {
        let (label, text) = self.outcome();
        let mut lines = vec![match self.run.header.verdict {
            Some(_) => format!("{label} {text} {}", self.extent(&self.coverage())),
            None => error(&text),
        }];
        lines.extend(
            self.since_report().map(|since| since.line()).map(|(label, text)| format!("{label} {text}")),
        );
        let caution = |text: &String| command("warning", &[("title", "Caution".into())], text);
        lines.extend(self.cautions().iter().map(caution));
        for finding in self.decision.findings.iter().filter(|finding| self.status(finding) != Status::Fixed) {
            let level = match finding.severity() {
                _ if self.status(finding) == Status::Waived => "notice",
                Severity::Blocker => "error",
                Severity::Condition => "warning",
                Severity::Note => "notice",
            };
            let anchor = self.anchor(finding).filter(|_| !finding.check.is_not_found());
            let mut properties = Vec::from_iter(anchor.iter().map(|anchor| ("file", anchor.path.to_owned())));
            if let Some((first, last)) = anchor.and_then(|anchor| anchor.lines) {
                properties.extend([("line", first.to_string()), ("endLine", last.to_string())]);
            }
            properties.push(("title", finding.lead().title.clone()));
            lines.push(command(
                level,
                &properties,
                format!("{}\n{}", explanation(self, finding), finding.id).trim_start(),
            ));
        }
        lines.join("\n")
    }
}

/// The annotation of a review that has no verdict.
pub fn error(why: &str) -> String {
    command("error", &[("title", NO_VERDICT.into())], why)
}

/// The summary of a review that could not start.
pub fn summary_of_error(why: &str) -> String {
    printable(&format!("# Review\n\n**{NO_VERDICT}.** {}", markdown::text(why)))
}

fn command(level: &str, properties: &[(&str, String)], message: &str) -> String {
    let escaped = |text: &str| printable(text).replace('%', "%25").replace('\n', "%0A");
    let property = |(name, value): &(&str, String)| {
        format!("{name}={}", escaped(value).replace(':', "%3A").replace(',', "%2C"))
    };
    format!(
        "::{level} {}::{}",
        properties.iter().map(property).collect::<Vec<_>>().join(","),
        escaped(message)
    )
}
