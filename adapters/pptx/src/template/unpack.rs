//! Reading the operator's file. Only what its masters need is kept, so nothing of its slides can leak into a deck.

use std::io::{Cursor, Read};

use zip::ZipArchive;

use super::{PRESENTATION, parse, resolve};
use crate::package::{Package, Part, Relationship, Relationships, relationships_path};

const MAX_PART_BYTES: u64 = 64 << 20;
const LEFT_OUT: &[&str] = &[
    "slide",
    "notesSlide",
    "handoutMaster",
    "viewProps",
    "commentAuthors",
    "authors",
    "changesInfo",
    "revisionInfo",
    "vbaProject",
    "customXml",
];

type Archive<'a> = ZipArchive<Cursor<&'a [u8]>>;

pub(crate) fn without_slides(bytes: &[u8]) -> Result<Package, String> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(|_| "it is not a .pptx or .potx file")?;
    let types = read(&mut archive, "[Content_Types].xml").ok_or("it is not an Office file")?;
    let types = parse(&types)?;
    let content_type = |path: &str| {
        let by = |name, wanted: &str| {
            types
                .descendants()
                .find(|node| node.attribute(name).is_some_and(|value| value.eq_ignore_ascii_case(wanted)))
        };
        by("PartName", &format!("/{path}"))
            .or_else(|| by("Extension", path.rsplit('.').next()?))?
            .attribute("ContentType")
    };

    let (mut package, mut wanted) = (Package::default(), vec![PRESENTATION.to_owned()]);
    while let Some(path) = wanted.pop() {
        if !package.parts.contains_key(&path) {
            let bytes = read(&mut archive, &path)
                .ok_or_else(|| format!("its part {path} is missing or over {MAX_PART_BYTES} bytes"))?;
            let (relationships, dropped) = relationships(&mut archive, &path)?;
            let bytes = if dropped.is_empty() || path == PRESENTATION {
                bytes
            } else {
                without_references(&bytes, &dropped)?
            };
            wanted.extend(
                relationships
                    .0
                    .iter()
                    .filter(|link| !link.is_external)
                    .map(|link| resolve(&path, &link.target)),
            );
            package.add(
                &path,
                Part {
                    content_type: content_type(&path).unwrap_or("application/xml").into(),
                    bytes,
                    relationships,
                },
            );
        }
    }
    Ok(package)
}

/// Those that are kept, and those that are not.
fn relationships(
    archive: &mut Archive<'_>,
    part: &str,
) -> Result<(Relationships, Vec<Relationship>), String> {
    let Some(bytes) = read(archive, &relationships_path(part)) else { return Ok(Default::default()) };
    let document = parse(&bytes)?;
    let all = document.descendants().filter_map(|node| {
        let text = |name| node.attribute(name).map(str::to_owned);
        Some(Relationship {
            id: text("Id")?,
            kind: text("Type")?,
            target: text("Target")?,
            is_external: node.attribute("TargetMode") == Some("External"),
        })
    });
    let (dropped, mut kept): (Vec<_>, Vec<_>) =
        all.partition(|link| LEFT_OUT.iter().any(|kind| link.is(kind)));
    kept.sort_by_key(Relationship::number);
    Ok((Relationships(kept), dropped))
}

/// A part without the elements that point to what was left out, such as a layout's link to a slide.
fn without_references(bytes: &[u8], dropped: &[Relationship]) -> Result<Vec<u8>, String> {
    let document = parse(bytes)?;
    let is_dangling = |attribute: roxmltree::Attribute<'_, '_>| {
        attribute.namespace().is_some() && dropped.iter().any(|link| link.id == attribute.value())
    };
    let (mut kept, mut from) = (Vec::new(), 0);
    for range in
        document.descendants().filter(|node| node.attributes().any(is_dangling)).map(|node| node.range())
    {
        kept.extend(bytes.get(from..range.start).unwrap_or_default());
        from = from.max(range.end);
    }
    Ok([&kept, &bytes[from..]].concat())
}

fn read(archive: &mut Archive<'_>, path: &str) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    archive.by_name(path).ok()?.take(MAX_PART_BYTES + 1).read_to_end(&mut bytes).ok()?;
    (bytes.len() as u64 <= MAX_PART_BYTES).then_some(bytes)
}
