//! A Word document's text as Markdown, a line for each paragraph, with tracked changes accepted.

use std::{
    collections::HashMap,
    io::{Cursor, Read},
};

use roxmltree::{Document, Node};
use zip::ZipArchive;

use super::Extracted;
use crate::content::MAX_SOURCE_BYTES;

const BODY: &str = "word/document.xml";
/// The parts besides the body, by how their names begin.
const ANNEXES: [(&str, &str); 5] = [
    ("word/footnotes", "Footnotes"),
    ("word/endnotes", "Endnotes"),
    ("word/comments", "Comments"),
    ("word/header", "Page header"),
    ("word/footer", "Page footer"),
];
/// The XML reader goes down the stack for each level.
const MAX_DEPTH: usize = 200;

pub(super) fn extract(bytes: &[u8]) -> Result<Extracted, String> {
    let archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let mut package = Package { archive, room: MAX_SOURCE_BYTES };
    let body = package.part(BODY)?.ok_or("it is not a Word document; save it as DOCX or PDF")?;
    let styles = package.part("word/styles.xml")?;
    let levels = styles.as_deref().map(heading_levels).transpose()?.unwrap_or_default();
    let mut writer = Writer { levels, pictures: 0 };
    let body = parse(&body)?;
    if body.descendants().any(|node| name(node) == "altChunk") {
        return Err("some of its text is embedded in another format; open it and save it again".into());
    }
    let mut text = writer.blocks(body.root()).join("\n\n");

    let mut names: Vec<String> = package.archive.file_names().flatten().map(Into::into).collect();
    names.sort();
    for (start, heading) in ANNEXES {
        for name in names.iter().filter(|name| name.starts_with(start) && name.ends_with(".xml")) {
            let blocks = writer.blocks(parse(&package.part(name)?.unwrap_or_default())?.root());
            if !blocks.is_empty() {
                text += &format!("\n\n# {heading}\n\n{}", blocks.join("\n\n"));
            }
        }
    }
    if !text.contains(char::is_alphanumeric) && writer.pictures > 0 {
        return Err("it holds pictures and no text; add the text, with OCR if they are scans".into());
    }
    let left_out = match writer.pictures {
        0 => None,
        1 => Some("its picture".into()),
        count => Some(format!("its {count} pictures")),
    };
    Ok(Extracted { text: text + "\n", left_out })
}

fn damaged(why: impl std::fmt::Display) -> String {
    format!("the DOCX is damaged ({why}); open it and save it again")
}

struct Package<'a> {
    archive: ZipArchive<Cursor<&'a [u8]>>,
    /// How many more bytes may be unpacked.
    room: usize,
}

impl Package<'_> {
    fn part(&mut self, name: &str) -> Result<Option<String>, String> {
        let Ok(part) = self.archive.by_name(name) else { return Ok(None) };
        let mut bytes = Vec::new();
        part.take(self.room as u64 + 1).read_to_end(&mut bytes).map_err(damaged)?;
        let too_large = || format!("the DOCX unpacks to more than {} MiB; split it", MAX_SOURCE_BYTES >> 20);
        self.room = self.room.checked_sub(bytes.len()).ok_or_else(too_large)?;
        Ok(Some(encoding_rs::UTF_8.decode(&bytes).0.into()))
    }
}

fn parse(xml: &str) -> Result<Document<'_>, String> {
    let mut depth = 0_usize;
    for tag in xml.split('<').skip(1).filter_map(|rest| Some(rest.split_once('>')?.0)) {
        if tag.starts_with('/') {
            depth = depth.saturating_sub(1);
        } else if !tag.ends_with('/') && !tag.starts_with(['?', '!']) {
            depth += 1;
        }
        if depth > MAX_DEPTH {
            return Err(damaged(format!("it nests more than {MAX_DEPTH} levels deep")));
        }
    }
    Document::parse(xml).map_err(damaged)
}

/// By the id of the style. Word translates the ids, but not the names.
fn heading_levels(styles: &str) -> Result<HashMap<String, usize>, String> {
    let styles = parse(styles)?;
    let levels = styles.descendants().filter(|node| name(*node) == "style").filter_map(|style| {
        let level = match attribute(child(style, "name")?, "val")?.to_lowercase().as_str() {
            "title" => 1,
            other => other.strip_prefix("heading ")?.parse::<usize>().ok()?.clamp(1, 6),
        };
        Some((attribute(style, "styleId")?.to_owned(), level))
    });
    Ok(levels.collect())
}

struct Writer {
    levels: HashMap<String, usize>,
    pictures: usize,
}

impl Writer {
    /// The paragraphs and tables under `parent`.
    fn blocks(&mut self, parent: Node<'_, '_>) -> Vec<String> {
        let mut blocks = Vec::new();
        for node in parent.children().filter(is_shown) {
            match name(node) {
                "p" => blocks.extend(self.paragraph(node)),
                "tbl" => blocks.push(self.table(node)),
                "footnote" | "endnote" => {
                    let note = self.blocks(node).join(" ");
                    blocks.extend((!note.is_empty()).then(|| format!("{}: {note}", note_mark(node))));
                }
                _ => blocks.extend(self.blocks(node)),
            }
        }
        blocks
    }

    fn paragraph(&mut self, paragraph: Node<'_, '_>) -> Option<String> {
        let mut text = String::new();
        self.words(paragraph, &mut text);
        let property = |wanted| child(child(paragraph, "pPr")?, wanted);
        let level = property("pStyle").and_then(|style| self.levels.get(attribute(style, "val")?));
        let mark = match (level, property("numPr")) {
            (Some(level), _) => "#".repeat(*level) + " ",
            (None, Some(_)) => "- ".into(),
            (None, None) => String::new(),
        };
        (!text.trim().is_empty()).then(|| mark + text.trim())
    }

    fn words(&mut self, parent: Node<'_, '_>, text: &mut String) {
        for node in parent.children().filter(is_shown) {
            match name(node) {
                "t" => *text += node.text().unwrap_or_default(),
                "tab" => text.push('\t'),
                "br" | "cr" => text.push('\n'),
                "noBreakHyphen" => text.push('-'),
                "footnoteReference" | "endnoteReference" => *text += &note_mark(node),
                "txbxContent" => *text += &format!("\n{}\n", self.blocks(node).join("\n")),
                "blip" | "imagedata" | "chart" | "relIds" => self.pictures += 1,
                _ => self.words(node, text),
            }
        }
    }

    fn table(&mut self, table: Node<'_, '_>) -> String {
        let mut lines = Vec::new();
        for row in nearest(table, "tr") {
            let cells =
                nearest(row, "tc").into_iter().map(|cell| self.blocks(cell).join(" ").replace('\n', " "));
            lines.push(format!("| {} |", cells.collect::<Vec<_>>().join(" | ")));
        }
        lines.join("\n")
    }
}

/// Those below `parent` that are not inside another, since rows and cells may be wrapped in content controls.
fn nearest<'a, 'x>(parent: Node<'a, 'x>, wanted: &str) -> Vec<Node<'a, 'x>> {
    let each = |node| if name(node) == wanted { vec![node] } else { nearest(node, wanted) };
    parent.children().filter(is_shown).flat_map(each).collect()
}

/// A `Fallback` repeats its neighbour for older programs.
fn is_shown(node: &Node<'_, '_>) -> bool {
    node.is_element() && !matches!(name(*node), "del" | "moveFrom" | "Fallback" | "pPr")
}

fn note_mark(node: Node<'_, '_>) -> String {
    format!("[^{}]", attribute(node, "id").unwrap_or_default())
}

/// Strict and transitional documents differ in their namespaces alone.
fn name<'a>(node: Node<'a, '_>) -> &'a str {
    node.tag_name().name()
}

fn child<'a, 'x>(parent: Node<'a, 'x>, wanted: &str) -> Option<Node<'a, 'x>> {
    parent.children().find(|node| name(*node) == wanted)
}

fn attribute<'a>(node: Node<'a, '_>, wanted: &str) -> Option<&'a str> {
    node.attributes().find(|attribute| attribute.name() == wanted).map(|attribute| attribute.value())
}
