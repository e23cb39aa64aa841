//! What slides stand on: masters, layouts and a theme, from the operator's file or our own.

mod layout;
pub(crate) mod plain;
mod unpack;

pub(crate) use layout::{Layout, Placeholder};
use roxmltree::{Document, Node};

use crate::package::{Package, Part};

/// Medium Style 2, Accent 1.
pub(crate) const TABLE_STYLE: &str = "{5C22544A-7EE6-4342-B048-85BDC9FD1C3A}";
pub(crate) const PRESENTATION: &str = "ppt/presentation.xml";

pub(crate) struct Template {
    /// With no slides.
    pub package: Package,
    /// Every master's, in order.
    pub layouts: Vec<Layout>,
    pub size: (i64, i64),
    /// The presentation's start tag, with the namespaces that it declares.
    pub root_tag: String,
    pub master_list: String,
    /// What follows the slide size, without anything that names a slide.
    pub settings: String,
}

impl Template {
    pub(crate) fn from_file(bytes: &[u8]) -> Result<Self, String> {
        Self::new(unpack::without_slides(bytes)?)
    }

    pub(crate) fn new(package: Package) -> Result<Self, String> {
        let presentation = package.parts.get(PRESENTATION).ok_or("it holds no presentation")?;
        let document = parse(&presentation.bytes)?;
        let (root, text) = (document.root_element(), document.input_text());
        let masters = child(root, "sldMasterIdLst").ok_or("it has no slide master")?;

        let mut layouts = Vec::new();
        for (master_path, master) in listed(&package, PRESENTATION, masters) {
            let master = parse(&master.bytes)?;
            for (path, layout) in child(master.root_element(), "sldLayoutIdLst")
                .into_iter()
                .flat_map(|list| listed(&package, &master_path, list))
            {
                layouts.push(Layout::read(path, &parse(&layout.bytes)?, &master));
            }
        }
        let size = child(root, "sldSz").and_then(|size| {
            Some((size.attribute("cx")?.parse().ok()?, size.attribute("cy")?.parse().ok()?))
        });
        let kept = root.children().filter(|node| {
            matches!(node.tag_name().name(), "embeddedFontLst" | "kinsoku" | "defaultTextStyle")
        });
        let root_tag = &text
            [root.range().start..root.first_child().map_or(root.range().end, |first| first.range().start)];
        if layouts.is_empty() || !root_tag.starts_with("<p:presentation") {
            return Err("it has no slide layout, or was not saved as an ordinary PowerPoint file".into());
        }
        let (root_tag, master_list, settings) =
            (root_tag.into(), text[masters.range()].into(), kept.map(|node| &text[node.range()]).collect());
        Ok(Self {
            layouts,
            size: size.unwrap_or(plain::WIDESCREEN),
            root_tag,
            master_list,
            settings,
            package,
        })
    }

    pub(crate) fn blank_layout(&self) -> &Layout {
        let is_blank = |layout: &&Layout| {
            layout.kind == "blank" || ["blank", "blank slide"].contains(&layout.name.to_lowercase().as_str())
        };
        let emptiest = || self.layouts.iter().rev().min_by_key(|layout| layout.placeholders.len());
        self.layouts.iter().find(is_blank).or_else(emptiest).unwrap_or(&self.layouts[0])
    }
}

fn parse(bytes: &[u8]) -> Result<Document<'_>, String> {
    let text = str::from_utf8(bytes).map_err(|_| "a part of it is not UTF-8")?;
    Document::parse(text).map_err(|error| format!("a part of it is not XML: {error}"))
}

fn child<'a, 'i>(parent: Node<'a, 'i>, name: &str) -> Option<Node<'a, 'i>> {
    parent.children().find(|node| node.tag_name().name() == name)
}

/// The parts that the entries of `list`, in the part at `owner`, point to.
fn listed<'p>(package: &'p Package, owner: &str, list: Node<'_, '_>) -> Vec<(String, &'p Part)> {
    let parts = list.children().filter_map(|entry| {
        let id = entry
            .attributes()
            .find(|attribute| attribute.name() == "id" && attribute.namespace().is_some())?
            .value();
        let path = resolve(
            owner,
            &package
                .parts
                .get(owner)?
                .relationships
                .0
                .iter()
                .find(|relationship| relationship.id == id)?
                .target,
        );
        package.parts.get(&path).map(|part| (path, part))
    });
    parts.collect()
}

/// The path in the package that `target` means to the part at `from`.
pub(crate) fn resolve(from: &str, target: &str) -> String {
    let mut path: Vec<&str> = if target.starts_with('/') { Vec::new() } else { from.split('/').collect() };
    path.pop();
    for segment in target.split('/').filter(|segment| !matches!(*segment, "" | ".")) {
        if segment == ".." { path.truncate(path.len().saturating_sub(1)) } else { path.push(segment) }
    }
    path.join("/")
}
