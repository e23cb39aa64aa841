//! Speaker notes, and the master that their pages need.

use crate::{
    Result,
    draw::check_size,
    input::Field,
    package::{Package, Relationships},
    template::{
        PRESENTATION,
        plain::{COLOR_MAP, THEME},
        resolve,
    },
    xml::{NAMESPACES, Rect, TREE_START, lines, plain_paragraph},
};

pub(crate) const PAGE_SIZE: &str = "<p:notesSz cx=\"6858000\" cy=\"9144000\"/>";

/// The id by which the presentation knows its notes master, and that part's path. One is added if the template has none.
pub(crate) fn ensure_master(package: &mut Package, of_presentation: &mut Relationships) -> (String, String) {
    if let Some(link) = of_presentation.0.iter().find(|link| link.is("notesMaster")) {
        return (link.id.clone(), resolve(PRESENTATION, &link.target));
    }
    let (theme, path) = (package.free_path("ppt/theme/theme"), "ppt/notesMasters/notesMaster1.xml");
    package.add_xml(&theme, "theme", THEME, Relationships::default());
    let place = |y, height| {
        format!(
            "<a:xfrm>{}</a:xfrm><a:prstGeom prst=\"rect\"><a:avLst/></a:prstGeom>",
            Rect { x: 685_800, y, width: 5_486_400, height }
        )
    };
    let tree = page(&place(800_000, 3_086_100), &place(4_200_000, 4_100_000), "<a:p/>");
    let master = format!(
        "<p:notesMaster {NAMESPACES}>{tree}{COLOR_MAP}<p:notesStyle><a:lvl1pPr><a:defRPr sz=\"1200\"/></a:lvl1pPr></p:notesStyle></p:notesMaster>"
    );
    package.add_xml(
        path,
        "presentationml.notesMaster",
        &master,
        Relationships::of("theme", format!("/{theme}")),
    );
    (of_presentation.add("notesMaster", format!("/{path}")), path.into())
}

/// Returns the page's path from its slide.
pub(crate) fn add_page(
    package: &mut Package,
    notes: &Field<'_>,
    number: usize,
    master: &str,
) -> Result<String> {
    let mut paragraphs = String::new();
    for part in if notes.is_list() { notes.items()? } else { vec![*notes] } {
        for line in lines(part.text()?.unwrap_or_default()) {
            paragraphs += &plain_paragraph(line);
            check_size(&paragraphs, notes)?;
        }
    }
    let mut relationships = Relationships::of("notesMaster", format!("/{master}"));
    relationships.add("slide", format!("../slides/slide{number}.xml"));
    let (path, tree) = (
        format!("notesSlides/notesSlide{number}.xml"),
        page("", "", if paragraphs.is_empty() { "<a:p/>" } else { &paragraphs }),
    );
    package.add_xml(
        &format!("ppt/{path}"),
        "presentationml.notesSlide",
        &format!("<p:notes {NAMESPACES}>{tree}</p:notes>"),
        relationships,
    );
    Ok(format!("../{path}"))
}

fn page(picture_place: &str, text_place: &str, paragraphs: &str) -> String {
    format!(
        "<p:cSld>{TREE_START}\
         <p:sp><p:nvSpPr><p:cNvPr id=\"2\" name=\"Slide Image\"/><p:cNvSpPr/><p:nvPr><p:ph type=\"sldImg\"/></p:nvPr></p:nvSpPr><p:spPr>{picture_place}</p:spPr></p:sp>\
         <p:sp><p:nvSpPr><p:cNvPr id=\"3\" name=\"Notes\"/><p:cNvSpPr/><p:nvPr><p:ph type=\"body\" idx=\"1\"/></p:nvPr></p:nvSpPr><p:spPr>{text_place}</p:spPr>\
         <p:txBody><a:bodyPr/><a:lstStyle/>{paragraphs}</p:txBody></p:sp></p:spTree></p:cSld>"
    )
}
