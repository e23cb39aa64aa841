//! Writing XML. Every caller's text goes through [`Text`].

use std::fmt::{self, Display, Write};

pub(crate) const DECLARATION: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\" standalone=\"yes\"?>\n";
pub(crate) const SCHEMAS: &str = "http://schemas.openxmlformats.org";
pub(crate) const NAMESPACES: &str = "xmlns:a=\"http://schemas.openxmlformats.org/drawingml/2006/main\" \
    xmlns:r=\"http://schemas.openxmlformats.org/officeDocument/2006/relationships\" \
    xmlns:p=\"http://schemas.openxmlformats.org/presentationml/2006/main\"";
/// How every shape tree begins.
pub(crate) const TREE_START: &str =
    "<p:spTree><p:nvGrpSpPr><p:cNvPr id=\"1\" name=\"\"/><p:cNvGrpSpPr/><p:nvPr/></p:nvGrpSpPr><p:grpSpPr/>";

/// Text that stays text, in an element or an attribute. What XML cannot hold is left out.
pub(crate) struct Text<'a>(pub &'a str);

impl Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|c| match c {
            '&' => f.write_str("&amp;"),
            '<' => f.write_str("&lt;"),
            '>' => f.write_str("&gt;"),
            '"' => f.write_str("&quot;"),
            '\0'..='\u{8}' | '\u{b}'..='\u{1f}' | '\u{fffe}' | '\u{ffff}' => Ok(()),
            _ => f.write_char(c),
        })
    }
}

/// ` name="value"`, or nothing. The value is ours, never a caller's text.
pub(crate) fn attribute(name: &str, value: Option<impl Display>) -> String {
    value.map(|value| format!(" {name}=\"{value}\"")).unwrap_or_default()
}

/// The paragraphs of a text: it splits at line breaks and vertical tabs.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.strip_suffix('\n').unwrap_or(text).split(['\n', '\u{b}']).map(|line| line.trim_end_matches('\r'))
}

pub(crate) fn plain_paragraph(text: &str) -> String {
    format!("<a:p><a:r><a:t>{}</a:t></a:r></a:p>", Text(text))
}

/// A place and size in EMU, of which an inch has 914,400.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Rect {
    pub x: i64,
    pub y: i64,
    pub width: i64,
    pub height: i64,
}

pub(crate) fn inches(length: f64) -> i64 {
    (length * 914_400.0).round() as i64
}

pub(crate) fn points(length: f64) -> i64 {
    (length * 12_700.0).round() as i64
}

impl Rect {
    pub(crate) fn union(self, other: Self) -> Self {
        let (x, y) = (self.x.min(other.x), self.y.min(other.y));
        Self {
            x,
            y,
            width: (self.x + self.width).max(other.x + other.width) - x,
            height: (self.y + self.height).max(other.y + other.height) - y,
        }
    }
}

impl Display for Rect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "<a:off x=\"{}\" y=\"{}\"/><a:ext cx=\"{}\" cy=\"{}\"/>",
            self.x,
            self.y,
            self.width.max(0),
            self.height.max(0)
        )
    }
}
