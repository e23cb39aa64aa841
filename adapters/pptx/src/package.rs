//! An Office file: parts in a zip, with their content types and the relationships between them.

use std::{
    collections::BTreeMap,
    io::{Cursor, Write},
};

use zip::{CompressionMethod, DateTime, ZipWriter, write::SimpleFileOptions};

use crate::xml::{DECLARATION, SCHEMAS, Text};

/// The content type of an Office part of this kind, such as `presentationml.slide`.
pub(crate) fn office_type(kind: &str) -> String {
    format!("application/vnd.openxmlformats-officedocument.{kind}+xml")
}

#[derive(Debug, Clone)]
pub(crate) struct Relationship {
    pub id: String,
    pub kind: String,
    pub target: String,
    pub is_external: bool,
}

impl Relationship {
    pub(crate) fn number(&self) -> u64 {
        self.id.strip_prefix("rId").and_then(|number| number.parse().ok()).unwrap_or(0)
    }

    pub(crate) fn is(&self, kind: &str) -> bool {
        self.kind.rsplit('/').next() == Some(kind)
    }
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Relationships(pub Vec<Relationship>);

impl Relationships {
    /// Returns the new relationship's id. Only a `hyperlink` leaves the package.
    pub(crate) fn add(&mut self, kind: &str, target: impl ToString) -> String {
        // One past the last keeps clear of a template's ids, which are sorted by number when they are read.
        let id = format!("rId{}", self.0.last().map_or(0, Relationship::number) + 1);
        let family = if kind == "metadata/core-properties" { "package" } else { "officeDocument" };
        let full_kind = format!("{SCHEMAS}/{family}/2006/relationships/{kind}");
        self.0.push(Relationship {
            id: id.clone(),
            kind: full_kind,
            target: target.to_string(),
            is_external: kind == "hyperlink",
        });
        id
    }

    pub(crate) fn of(kind: &str, target: impl ToString) -> Self {
        let mut relationships = Self::default();
        relationships.add(kind, target);
        relationships
    }

    fn to_xml(&self) -> String {
        let entries = self.0.iter().map(|Relationship { id, kind, target, is_external }| {
            let mode = if *is_external { " TargetMode=\"External\"" } else { "" };
            format!(
                "<Relationship Id=\"{}\" Type=\"{}\" Target=\"{}\"{mode}/>",
                Text(id),
                Text(kind),
                Text(target)
            )
        });
        format!(
            "{DECLARATION}<Relationships xmlns=\"{SCHEMAS}/package/2006/relationships\">{}</Relationships>",
            entries.collect::<String>()
        )
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Part {
    pub content_type: String,
    pub bytes: Vec<u8>,
    pub relationships: Relationships,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Package {
    pub parts: BTreeMap<String, Part>,
    pub relationships: Relationships,
    pub bytes_added: usize,
}

pub(crate) fn relationships_path(part: &str) -> String {
    let (folder, name) =
        part.rsplit_once('/').map_or((String::new(), part), |(folder, name)| (format!("{folder}/"), name));
    format!("{folder}_rels/{name}.rels")
}

impl Package {
    pub(crate) fn add_xml(&mut self, path: &str, kind: &str, xml: &str, relationships: Relationships) {
        self.add(
            path,
            Part {
                content_type: office_type(kind),
                bytes: [DECLARATION, xml].concat().into(),
                relationships,
            },
        );
    }

    pub(crate) fn add(&mut self, path: &str, part: Part) {
        self.bytes_added += part.bytes.len();
        self.parts.insert(path.into(), part);
    }

    /// A path of the form `{stem}{number}.xml` that no part has yet.
    pub(crate) fn free_path(&self, stem: &str) -> String {
        (self.parts.len()..)
            .map(|number| format!("{stem}{number}.xml"))
            .find(|path| !self.parts.contains_key(path))
            .unwrap_or_default()
    }

    /// No time or other accident gets in, so the same parts give the same bytes.
    pub(crate) fn to_zip(&self, compression: CompressionMethod) -> Vec<u8> {
        let types: String = self
            .parts
            .iter()
            .map(|(path, part)| {
                format!(
                    "<Override PartName=\"/{}\" ContentType=\"{}\"/>",
                    Text(path),
                    Text(&part.content_type)
                )
            })
            .collect();
        let types = format!(
            "{DECLARATION}<Types xmlns=\"{SCHEMAS}/package/2006/content-types\"><Default Extension=\"xml\" ContentType=\"application/xml\"/>\
             <Default Extension=\"rels\" ContentType=\"application/vnd.openxmlformats-package.relationships+xml\"/>{types}</Types>"
        );
        let write = || -> zip::result::ZipResult<Vec<u8>> {
            let options = SimpleFileOptions::default()
                .compression_method(compression)
                .last_modified_time(DateTime::default());
            let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
            let mut add = |path: &str, bytes: &[u8]| {
                zip.start_file(path, options).and_then(|()| Ok(zip.write_all(bytes)?))
            };
            add("[Content_Types].xml", types.as_bytes())?;
            add(&relationships_path(""), self.relationships.to_xml().as_bytes())?;
            for (path, part) in &self.parts {
                add(path, &part.bytes)?;
                if !part.relationships.0.is_empty() {
                    add(&relationships_path(path), part.relationships.to_xml().as_bytes())?;
                }
            }
            Ok(zip.finish()?.into_inner())
        };
        write().expect("parts with distinct paths can be zipped in memory")
    }
}
