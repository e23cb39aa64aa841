//! The document's properties, from the style's `metadata`.

use jiff::{Timestamp, civil::DateTime, tz::TimeZone};

use crate::{
    Result,
    input::Field,
    package::{Package, Part, Relationships},
    xml::{DECLARATION, SCHEMAS, Text},
};

const LONGEST_TEXT: usize = 255;
const TEXTS: [(&str, &str); 11] = [
    ("title", "dc:title"),
    ("author", "dc:creator"),
    ("subject", "dc:subject"),
    ("keywords", "cp:keywords"),
    ("category", "cp:category"),
    ("comments", "dc:description"),
    ("language", "dc:language"),
    ("last_modified_by", "cp:lastModifiedBy"),
    ("identifier", "dc:identifier"),
    ("version", "cp:version"),
    ("content_status", "cp:contentStatus"),
];
const TIMES: [(&str, &str); 3] =
    [("created", "dcterms:created"), ("modified", "dcterms:modified"), ("last_printed", "cp:lastPrinted")];

pub(crate) fn add(package: &mut Package, metadata: &Field<'_>) -> Result<()> {
    let mut xml = String::new();
    for (key, tag) in TEXTS {
        let field = metadata.get(key);
        let parts = if field.is_list() { field.items()? } else { vec![field] };
        let text =
            parts.iter().filter_map(|part| part.text().transpose()).collect::<Result<Vec<_>>>()?.join(", ");
        if text.chars().count() > LONGEST_TEXT {
            return Err(field.error(&format!("is over the limit of {LONGEST_TEXT} characters")));
        }
        xml.extend((!text.is_empty()).then(|| format!("<{tag}>{}</{tag}>", Text(&text))));
    }
    xml.extend(
        metadata
            .get("revision")
            .whole(1..=1_000_000)?
            .map(|revision| format!("<cp:revision>{revision}</cp:revision>")),
    );
    for (key, tag) in TIMES {
        let kind = if tag.starts_with("dcterms") { " xsi:type=\"dcterms:W3CDTF\"" } else { "" };
        xml.extend(moment(&metadata.get(key))?.map(|moment| format!("<{tag}{kind}>{moment:.0}</{tag}>")));
    }
    let xml = format!(
        "{DECLARATION}<cp:coreProperties xmlns:cp=\"{SCHEMAS}/package/2006/metadata/core-properties\" xmlns:dc=\"http://purl.org/dc/elements/1.1/\" \
         xmlns:dcterms=\"http://purl.org/dc/terms/\" xmlns:xsi=\"http://www.w3.org/2001/XMLSchema-instance\">{xml}</cp:coreProperties>"
    );
    let content_type = "application/vnd.openxmlformats-package.core-properties+xml".into();
    package.add(
        "docProps/core.xml",
        Part { content_type, bytes: xml.into(), relationships: Relationships::default() },
    );
    package.relationships.add("metadata/core-properties", "docProps/core.xml");
    Ok(())
}

/// A time with no offset is in UTC.
fn moment(field: &Field<'_>) -> Result<Option<Timestamp>> {
    let read = |text: &str| {
        text.parse().ok().or_else(|| TimeZone::UTC.to_timestamp(text.parse::<DateTime>().ok()?).ok())
    };
    field
        .text()?
        .map(|text| {
            read(text).ok_or_else(|| field.error("must be a date such as 2026-03-31, with or without a time"))
        })
        .transpose()
}
