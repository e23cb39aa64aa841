//! A whole deck, from its two documents.

use squad_ports::{Deck, RejectedDeck};
use zip::CompressionMethod;

use crate::{
    Result,
    input::{Field, Warnings, parse},
    notes, properties, slide,
    template::{PRESENTATION, Template, plain},
    xml::inches,
};

const MAX_SLIDES: usize = 2_000;
const FIRST_SLIDE_ID: usize = 256;

pub(crate) fn render(content_yaml: &str, style_yaml: &str, brand: Option<&Template>) -> Result<Deck> {
    let (content, style, warnings) =
        (parse("the content", content_yaml)?, parse("the style", style_yaml)?, Warnings::default());
    let (content, style) = (
        Field::root("the content", &content, &warnings),
        Field::root("the style", &style, &warnings).mapping()?,
    );
    let list = content.get("slides");
    let slides = list.at_most(MAX_SLIDES)?;
    if slides.is_empty() {
        return Err(content.error("needs a top-level `slides` list with at least one slide"));
    }
    let (width, height) =
        size(&style.get("dimensions").mapping()?, brand.map_or(plain::WIDESCREEN, |brand| brand.size))?;
    let template = match brand {
        Some(brand) => brand,
        None => &Template::new(plain::package((width, height))).map_err(RejectedDeck)?,
    };

    let mut package = template.package.clone();
    let mut links = package.parts[PRESENTATION].relationships.clone();
    package.bytes_added = 0;
    let (notes_id, notes_master) = notes::ensure_master(&mut package, &mut links);
    let setting = slide::Setting { template, aliases: style.get("layouts").mapping()?, notes_master };
    let mut slide_list = String::new();
    for (place, slide) in slides.iter().enumerate() {
        let id = links.add("slide", slide::add(&mut package, slide, place + 1, &setting)?);
        slide_list += &format!("<p:sldId id=\"{}\" r:id=\"{id}\"/>", FIRST_SLIDE_ID + place);
    }

    let Template { root_tag, master_list, settings, .. } = template;
    let presentation = format!(
        "{root_tag}{master_list}<p:notesMasterIdLst><p:notesMasterId r:id=\"{notes_id}\"/></p:notesMasterIdLst><p:sldIdLst>{slide_list}</p:sldIdLst>\
         <p:sldSz cx=\"{width}\" cy=\"{height}\"/>{}{settings}</p:presentation>",
        notes::PAGE_SIZE
    );
    package.add_xml(PRESENTATION, "presentationml.presentation.main", &presentation, links);
    package.relationships.add("officeDocument", PRESENTATION);
    properties::add(&mut package, &style.get("metadata").mapping()?)?;
    Ok(Deck {
        bytes: package.to_zip(CompressionMethod::Deflated),
        slides: slides.len(),
        branded: brand.is_some(),
        warnings: warnings.take(),
    })
}

fn size(dimensions: &Field<'_>, (width, height): (i64, i64)) -> Result<(i64, i64)> {
    let side = |key, default| Ok(dimensions.get(key).number(1.0..=56.0)?.map_or(default, inches));
    Ok((side("width_inches", width)?, side("height_inches", height)?))
}
