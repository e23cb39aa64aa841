use roxmltree::{Document, Node};

use super::child;

pub(crate) struct Layout {
    pub path: String,
    pub name: String,
    /// Such as `title`, `obj` or `blank`; empty for a custom layout.
    pub kind: String,
    pub placeholders: Vec<Placeholder>,
}

pub(crate) struct Placeholder {
    pub index: u32,
    /// Such as `title` or `body`; empty for one that takes any content.
    pub kind: String,
    /// Width and height in EMU.
    pub size: Option<(i64, i64)>,
    /// Of its first level, in points.
    pub font_size: Option<f64>,
}

impl Placeholder {
    pub(crate) fn is_title(&self) -> bool {
        matches!(self.kind.as_str(), "title" | "ctrTitle")
    }

    pub(crate) fn is_body(&self) -> bool {
        matches!(self.kind.as_str(), "" | "obj" | "body" | "subTitle")
    }
}

impl Layout {
    pub(super) fn read(path: String, layout: &Document<'_>, master: &Document<'_>) -> Self {
        let (root, inherited) = (layout.root_element(), placeholders(master));
        let mut placeholders = placeholders(layout);
        for own in placeholders.iter_mut().filter(|own| own.size.is_none()) {
            own.size = inherited
                .iter()
                .find(|other| (other.is_title(), other.is_body()) == (own.is_title(), own.is_body()))
                .and_then(|other| other.size);
        }
        for own in placeholders.iter_mut().filter(|own| own.font_size.is_none()) {
            let style = if own.is_title() { "titleStyle" } else { "bodyStyle" };
            own.font_size = child(master.root_element(), "txStyles")
                .and_then(|styles| first_level_size(child(styles, style)?));
        }
        let name = child(root, "cSld").and_then(|common| common.attribute("name")).unwrap_or_default().into();
        Self { path, name, kind: root.attribute("type").unwrap_or_default().into(), placeholders }
    }
}

fn placeholders(document: &Document<'_>) -> Vec<Placeholder> {
    let size = |shape: Node<'_, '_>| {
        let extent = child(child(child(shape, "spPr")?, "xfrm")?, "ext")?;
        Some((extent.attribute("cx")?.parse().ok()?, extent.attribute("cy")?.parse().ok()?))
    };
    let marks = document.descendants().filter(|node| node.tag_name().name() == "ph");
    let placeholders = marks.map(|mark| Placeholder {
        index: mark.attribute("idx").and_then(|index| index.parse().ok()).unwrap_or(0),
        kind: mark.attribute("type").unwrap_or_default().into(),
        size: mark.ancestors().nth(3).and_then(size),
        font_size: mark
            .ancestors()
            .nth(3)
            .and_then(|shape| first_level_size(child(child(shape, "txBody")?, "lstStyle")?)),
    });
    placeholders.collect()
}

fn first_level_size(style: Node<'_, '_>) -> Option<f64> {
    Some(child(child(style, "lvl1pPr")?, "defRPr")?.attribute("sz")?.parse::<f64>().ok()? / 100.0)
}
