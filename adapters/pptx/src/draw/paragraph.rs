//! How a paragraph is set: alignment, spacing and bullets.

use super::{paint::Color, run::font_name};
use crate::{
    Result,
    input::Field,
    xml::{Text, attribute},
};

const HANGING_INDENT: i64 = 228_600;
const FARTHEST_INDENT: i64 = 51_206_400;
pub(crate) const DEEPEST_LEVEL: i64 = 8;

#[derive(Clone)]
enum Bullet {
    None,
    Character(String),
    Number { scheme: &'static str, start: Option<i64> },
}

#[derive(Clone, Default)]
pub(crate) struct ParagraphStyle {
    pub alignment: Option<&'static str>,
    level: Option<i64>,
    spacing: String,
    bullet: Option<Bullet>,
    bullet_look: String,
    margin: Option<i64>,
    indent: Option<i64>,
}

impl ParagraphStyle {
    pub(crate) fn aligned(alignment: Option<&'static str>) -> Self {
        Self { alignment, ..Self::default() }
    }

    pub(crate) fn read(source: &Field<'_>, inherited_alignment: Option<&'static str>) -> Result<Self> {
        let alignments =
            [("left", "l"), ("center", "ctr"), ("centre", "ctr"), ("right", "r"), ("justify", "just")];
        Ok(Self {
            alignment: source.get("alignment").choice(&alignments)?.or(inherited_alignment),
            level: source.get("level").whole(0..=DEEPEST_LEVEL)?,
            spacing: spacing(source)?,
            bullet: bullet(source)?,
            bullet_look: bullet_look(source)?,
            margin: source.get("bullet_margin_left").whole(0..=FARTHEST_INDENT)?,
            indent: source.get("bullet_indent").whole(-FARTHEST_INDENT..=FARTHEST_INDENT)?,
        })
    }

    pub(crate) fn paragraph(&self, runs: &str) -> String {
        let bullet = match &self.bullet {
            None => String::new(),
            Some(Bullet::None) => "<a:buNone/>".into(),
            Some(Bullet::Character(mark)) => {
                format!("{}<a:buChar char=\"{}\"/>", self.bullet_look, Text(mark))
            }
            Some(Bullet::Number { scheme, start }) => format!(
                "{}<a:buAutoNum type=\"{scheme}\"{}/>",
                self.bullet_look,
                attribute("startAt", *start)
            ),
        };
        let hangs = matches!(self.bullet, Some(Bullet::Character(_) | Bullet::Number { .. }));
        let hang = if matches!(self.bullet, Some(Bullet::Number { .. })) {
            HANGING_INDENT * 3 / 2
        } else {
            HANGING_INDENT
        };
        let attributes = [
            attribute("marL", self.margin.or(hangs.then(|| hang + HANGING_INDENT * self.level.unwrap_or(0)))),
            attribute("lvl", self.level),
            attribute("indent", self.indent.or(hangs.then_some(-hang))),
            attribute("algn", self.alignment),
        ];
        format!("<a:p><a:pPr{}>{}{bullet}</a:pPr>{runs}</a:p>", attributes.concat(), self.spacing)
    }
}

/// Recognises the list lines of a flat text, in order.
#[derive(Default)]
pub(crate) struct ListReader {
    /// For each level, the number at which its list started and the last one seen.
    counts: [Option<(i64, i64)>; DEEPEST_LEVEL as usize + 1],
}

impl ListReader {
    /// The style of `line` and its text, if it is an item.
    pub(crate) fn item<'t>(
        &mut self,
        line: &'t str,
        base: &ParagraphStyle,
    ) -> Option<(ParagraphStyle, &'t str)> {
        let mut counts = std::mem::take(&mut self.counts);
        let (level, mark, text) = split_item(line)?;
        counts[level + 1..].fill(None);
        let bullet = match mark.strip_suffix(['.', ')']).and_then(|digits| digits.parse::<i64>().ok()) {
            // PowerPoint counts on only while the items agree on where their list started.
            Some(number) => {
                let start = counts[level]
                    .filter(|(start, last)| number == last + 1 || number == *start)
                    .map_or(number, |(start, _)| start);
                counts[level] = Some((start, number));
                Bullet::Number {
                    scheme: if mark.ends_with('.') { "arabicPeriod" } else { "arabicParenR" },
                    start: Some(start).filter(|start| *start > 1),
                }
            }
            None => {
                counts[level] = None;
                base.bullet
                    .clone()
                    .filter(|own| matches!(own, Bullet::Character(_)))
                    .unwrap_or(Bullet::Character("•".into()))
            }
        };
        self.counts = counts;
        Some((ParagraphStyle { level: Some(level as i64), bullet: Some(bullet), ..base.clone() }, text))
    }
}

/// The level, the mark and the text of a line such as `  - text` or `2. text`.
pub(crate) fn split_item(line: &str) -> Option<(usize, &str, &str)> {
    let body = line.trim_start_matches([' ', '\t']);
    let (mark, text) = body.split_once(' ')?;
    let is_number = mark
        .strip_suffix(['.', ')'])
        .is_some_and(|digits| (1..=3).contains(&digits.len()) && digits.bytes().all(|b| b.is_ascii_digit()));
    let spaces: usize = line[..line.len() - body.len()].bytes().map(|b| if b == b'\t' { 4 } else { 1 }).sum();
    (is_number || matches!(mark, "-" | "+" | "*" | "•"))
        .then(|| ((spaces / 2).min(DEEPEST_LEVEL as usize), mark, text.trim_start()))
}

fn spacing(source: &Field<'_>) -> Result<String> {
    let in_points = |points: f64| format!("<a:spcPts val=\"{}\"/>", (points * 100.0).round());
    let line = source.get("line_spacing");
    // One or two points between lines is never meant, so a small whole number is a multiple too.
    let is_multiple = |value: f64| {
        value < 4.0
            || (value < 10.0 && line.text().is_ok_and(|text| text.is_some_and(|text| text.contains('.'))))
    };
    let between_lines = line.number(0.0..=1_584.0)?.map(|value| {
        if is_multiple(value) {
            format!("<a:spcPct val=\"{}\"/>", (value * 100_000.0).round())
        } else {
            in_points(value)
        }
    });
    let around = |key| Ok(source.get(key).number(0.0..=1_584.0)?.map(in_points));
    let parts =
        [("lnSpc", between_lines), ("spcBef", around("space_before")?), ("spcAft", around("space_after")?)];
    Ok(parts.into_iter().filter_map(|(tag, value)| Some(format!("<a:{tag}>{}</a:{tag}>", value?))).collect())
}

fn bullet(source: &Field<'_>) -> Result<Option<Bullet>> {
    const SCHEMES: &str = "arabicPeriod arabicParenR arabicParenBoth arabicPlain alphaLcPeriod alphaLcParenR alphaLcParenBoth alphaUcPeriod \
        alphaUcParenR alphaUcParenBoth romanLcPeriod romanLcParenR romanLcParenBoth romanUcPeriod romanUcParenR romanUcParenBoth circleNumDbPlain";
    let numbering = source.get("bullet_auto_number");
    let schemes = || SCHEMES.split_whitespace().map(|scheme| (scheme, scheme)).collect::<Vec<_>>();
    Ok(if source.get("bullet_none").flag()? == Some(true) {
        Some(Bullet::None)
    } else if numbering.is_present() {
        Some(Bullet::Number {
            scheme: numbering.choice(&schemes())?.unwrap_or("arabicPeriod"),
            start: source.get("bullet_start_at").whole(1..=32_767)?,
        })
    } else {
        source
            .get("bullet_char")
            .text()?
            .and_then(|text| text.chars().next())
            .map(|mark| Bullet::Character(mark.into()))
    })
}

fn bullet_look(source: &Field<'_>) -> Result<String> {
    let parts = [
        Color::read(&source.get("bullet_color"))?
            .map(|color| color.solid().replace("a:solidFill", "a:buClr")),
        source
            .get("bullet_size_pct")
            .whole(25_000..=400_000)?
            .map(|size| format!("<a:buSzPct val=\"{size}\"/>")),
        font_name(&source.get("bullet_font"))?
            .map(|font| format!("<a:buFont typeface=\"{}\"/>", Text(&font))),
    ];
    Ok(parts.into_iter().flatten().collect())
}
