//! Labelled fields in Markdown, such as `**Verdict:** Approve`, whatever their dress.

use super::values::plain;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Label {
    Verdict,
    Risk,
    BlockingIssues,
    Conditions,
    FollowUps,
    Rationale,
}

impl Label {
    pub(crate) fn named(name: &str) -> Option<Self> {
        const QUALIFIERS: &[&str] =
            &["final", "my", "overall", "residual", "council", "intake", "readiness", "level", "rating"];
        let name = plain(Some(name).filter(|name| name.len() <= 60)?);
        let words = name.split(' ').filter(|word| !QUALIFIERS.contains(word) && word.parse::<u8>().is_err());
        Some(match words.collect::<String>().as_str() {
            "verdict" => Self::Verdict,
            "risk" | "risklevel" => Self::Risk,
            "blockingissues" | "blockingissue" | "blockers" | "blocker" | "blocking" => Self::BlockingIssues,
            "conditions" | "condition" | "conditionsforapproval" | "conditionsofapproval" => Self::Conditions,
            "followups" | "followup" => Self::FollowUps,
            "rationale" | "reasoning" | "reasons" | "reason" => Self::Rationale,
            _ => return None,
        })
    }

    fn takes_a_list(self) -> bool {
        !matches!(self, Self::Verdict | Self::Risk)
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Field {
    pub label: Label,
    pub value: String,
    /// It stands inside prose, where it may be a quotation. It can make a ballot stricter, never carry one.
    pub in_prose: bool,
}

/// Every labelled field of `text`, a list giving one field per item. Block quotes are skipped.
pub(crate) fn fields(text: &str) -> Vec<Field> {
    let lines: Vec<Line<'_>> = text.lines().map(Line::parse).collect();
    let mut found = Vec::new();
    for (at, line) in lines.iter().enumerate() {
        let below = &lines[at + 1..];
        match line.form {
            Form::Quote | Form::Blank => {}
            Form::TableRow => found.extend(table_fields(line.text, below)),
            Form::Heading | Form::Item | Form::Paragraph => {
                let mut own = line_fields(line.text);
                if let Some(last) = own.pop() {
                    found.append(&mut own);
                    found.extend(with_lines_below(last, line, below));
                }
            }
        }
    }
    found
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Blank,
    Quote,
    Heading,
    Item,
    TableRow,
    Paragraph,
}

struct Line<'a> {
    form: Form,
    indent: usize,
    /// Without its bullet or hashes.
    text: &'a str,
}

impl<'a> Line<'a> {
    fn parse(raw: &'a str) -> Self {
        let body = raw.trim();
        let after_bullet = body.split_once(char::is_whitespace).filter(|(mark, _)| {
            matches!(*mark, "-" | "*" | "+" | "•")
                || mark.strip_suffix(['.', ')']).is_some_and(|n| n.parse::<u8>().is_ok())
        });
        let text = after_bullet.map_or(body, |(_, text)| text.trim_start());
        let form = match text.chars().next() {
            Some('>') => Form::Quote,
            _ if text.starts_with("```") || !text.contains(char::is_alphanumeric) => Form::Blank,
            _ if after_bullet.is_some() => Form::Item,
            Some('#') => Form::Heading,
            Some('|') => Form::TableRow,
            _ => Form::Paragraph,
        };
        Self {
            form,
            indent: raw.len() - raw.trim_start().len(),
            text: text.trim_start_matches('#').trim_start(),
        }
    }

    fn is_labelled(&self) -> bool {
        let text =
            if self.form == Form::TableRow { cells(self.text).next().unwrap_or("") } else { self.text };
        line_fields(text).first().is_some_and(|field| !field.in_prose)
    }
}

/// The fields on one line, as in `Verdict: Go. Risk: Low`.
fn line_fields(line: &str) -> Vec<Field> {
    let mut found: Vec<Field> = Vec::new();
    let (mut in_prose, mut after_list) = (false, false);
    for part in line.split_inclusive(['.', ';', ',', '|', '(', '·']) {
        match (labelled(part), found.last_mut()) {
            (Some((label, value)), _) => {
                let in_prose = in_prose || (label == Label::Verdict && after_list);
                after_list |= label.takes_a_list();
                found.push(Field { label, value: value.into(), in_prose });
            }
            (None, Some(open)) => open.value.push_str(part),
            (None, None) => in_prose = !part.trim_matches(|c: char| !c.is_alphabetic()).is_empty(),
        }
    }
    if found.is_empty() {
        found.extend(Label::named(line).filter(|_| !line.ends_with('.')).map(|label| Field {
            label,
            value: String::new(),
            in_prose: false,
        }));
    }
    // Labels parted by nothing that marks a boundary, as in `Verdict: Go - Risk: High`.
    let trailing = line.match_indices(':').filter_map(|(colon, _)| {
        let before =
            line[line.ceil_char_boundary(colon.saturating_sub(24))..colon].trim_end_matches(['*', '_', '`']);
        let label = [2, 1].into_iter().find_map(|count| {
            let words: Vec<&str> = before.rsplit(' ').take(count).collect();
            Label::named(&words.into_iter().rev().collect::<Vec<_>>().join(" "))
        })?;
        let is_new = label != Label::Verdict && found.iter().all(|field| field.label != label);
        let follows_verdict = found.first().is_some_and(|field| field.label == Label::Verdict);
        (is_new && follows_verdict).then(|| Field { label, value: line[colon + 1..].into(), in_prose: true })
    });
    found.extend(trailing.take(4).collect::<Vec<_>>());
    found.iter_mut().for_each(|field| field.value = undress(&field.value));
    found
}

fn labelled(part: &str) -> Option<(Label, &str)> {
    let (name, value) =
        part.split_once([':', '：', '=']).or(part.split_once(" - ")).or(part.split_once(['—', '–']))?;
    let is_quotation = name.contains(['"', '“']) && name.matches(['"', '“', '”']).count() % 2 == 1;
    Label::named(name).filter(|_| !is_quotation).map(|label| (label, value))
}

fn undress(value: &str) -> String {
    let value = value.replace("**", "").replace("__", "");
    let value =
        value.trim().trim_start_matches(['*', '_']).trim_end_matches([',', ';', '|', '(', '·']).trim();
    value.strip_prefix("[ ]").unwrap_or(value).trim().to_owned()
}

/// A field whose value may go on, or begin, on the lines below its label.
fn with_lines_below(field: Field, line: &Line<'_>, below: &[Line<'_>]) -> Vec<Field> {
    let mut values: Vec<String> =
        Some(field.value.clone()).filter(|value| !value.is_empty()).into_iter().collect();
    let (mut after_blank, mut in_list) = (false, false);
    for next in below {
        let is_sibling =
            line.form == Form::Item && next.indent <= line.indent && !values.is_empty() && !in_list;
        let is_wanted = values.is_empty() || (field.label.takes_a_list() && !is_sibling);
        match next.form {
            Form::Blank => after_blank = true,
            Form::Quote => break,
            _ if next.is_labelled() => break,
            Form::Heading if values.is_empty() && !field.label.takes_a_list() => {
                values.push(undress(next.text))
            }
            Form::Heading => break,
            // Under a bare `Verdict:`, several bullets are alternatives.
            Form::Item | Form::TableRow if is_wanted || in_list => {
                values.push(undress(next.text));
                in_list = true;
            }
            Form::Paragraph if values.is_empty() => values.push(undress(next.text)),
            Form::Paragraph if is_wanted && !after_blank && next.indent > line.indent => {
                if let Some(last) = values.last_mut() {
                    last.extend([" ", &undress(next.text)]);
                }
            }
            Form::Item | Form::TableRow | Form::Paragraph => break,
        }
        after_blank &= next.form == Form::Blank;
    }
    if !field.label.takes_a_list() {
        values = vec![values.join(", ")];
    }
    values.into_iter().map(|value| Field { value, label: field.label, in_prose: field.in_prose }).collect()
}

fn cells(row: &str) -> impl Iterator<Item = &str> {
    row.trim_matches('|').split('|').map(str::trim)
}

fn heads_a_ballot(row: &str) -> bool {
    let labels: Vec<Label> = cells(row).filter_map(Label::named).collect();
    labels.len() >= 2 && labels.contains(&Label::Verdict)
}

/// A row `| Verdict | Go |`, or a header of labels over rows of values.
fn table_fields(row: &str, below: &[Line<'_>]) -> Vec<Field> {
    let field = |label, value: &str| Field { label, value: undress(value), in_prose: false };
    let header: Vec<Option<Label>> = cells(row).map(Label::named).collect();
    let is_header = below.first().is_some_and(|line| line.form == Form::Blank && line.text.contains('|'));
    if !heads_a_ballot(row) {
        let pair =
            header[0].zip(cells(row).nth(1)).filter(|(label, _)| !is_header || *label == Label::Verdict);
        return pair
            .into_iter()
            .flat_map(|(label, value)| value.split("<br>").map(move |item| field(label, item)))
            .collect();
    }
    // Rows under a later header are that header's, or a model stuck in a loop would cost the square of its lines.
    let rows = below[usize::from(is_header)..]
        .iter()
        .take_while(|line| line.form == Form::TableRow && !heads_a_ballot(line.text));
    rows.flat_map(|row| {
        header.iter().zip(cells(row.text)).filter_map(|(label, value)| Some(field((*label)?, value)))
    })
    .collect()
}
