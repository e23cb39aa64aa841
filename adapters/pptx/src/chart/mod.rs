//! Native charts, each with the workbook in which PowerPoint edits it.

mod data;
mod plot;
mod workbook;

use data::Data;
use plot::{KINDS, Kind};

use crate::{
    Result,
    draw::{Canvas, check_size, paint::Color},
    input::Field,
    package::{Part, Relationships},
    xml::{NAMESPACES, Rect, Text},
};

const CHART_NAMESPACE: &str = "xmlns:c=\"http://schemas.openxmlformats.org/drawingml/2006/chart\"";

pub(crate) fn chart(canvas: &mut Canvas<'_>, element: &Field<'_>) -> Result<Rect> {
    let kind =
        element.get("chart_type").choice(KINDS)?.unwrap_or(Kind::Bar { direction: "col", stacked: false });
    let data = Data::read(element, kind)?;
    let ink = canvas.ink().unwrap_or(Color::theme("tx1")).solid();
    let title = element.get("title").text()?.map_or("<c:autoTitleDeleted val=\"1\"/>".into(), |title| {
        format!(
            "<c:title><c:tx><c:rich><a:bodyPr/><a:p><a:r><a:rPr sz=\"1600\" b=\"1\">{ink}</a:rPr><a:t>{}</a:t></a:r></a:p></c:rich></c:tx>\
             <c:overlay val=\"0\"/></c:title><c:autoTitleDeleted val=\"0\"/>",
            Text(title)
        )
    });
    let has_legend = element.get("has_legend").flag()?.unwrap_or(data.series.len() > 1 || kind.is_round());
    let legend =
        if has_legend { "<c:legend><c:legendPos val=\"b\"/><c:overlay val=\"0\"/></c:legend>" } else { "" };

    let name = format!("chartS{}", canvas.package.parts.len());
    let mut relationships = Relationships::default();
    let workbook = relationships.add("package", format!("../embeddings/{name}.xlsx"));
    let xml = format!(
        "<c:chartSpace {CHART_NAMESPACE} {NAMESPACES}><c:roundedCorners val=\"0\"/><c:chart>{title}<c:plotArea><c:layout/>{}<c:spPr><a:noFill/></c:spPr></c:plotArea>\
         {legend}<c:plotVisOnly val=\"1\"/><c:dispBlanksAs val=\"gap\"/></c:chart><c:spPr><a:noFill/><a:ln><a:noFill/></a:ln></c:spPr>\
         <c:txPr><a:bodyPr/><a:p><a:pPr><a:defRPr sz=\"1200\">{ink}</a:defRPr></a:pPr></a:p></c:txPr>\
         <c:externalData r:id=\"{workbook}\"><c:autoUpdate val=\"0\"/></c:externalData></c:chartSpace>",
        plot::plot(kind, &data)
    );
    check_size(&xml, element)?;
    canvas.package.add_xml(&format!("ppt/charts/{name}.xml"), "drawingml.chart", &xml, relationships);
    let content_type = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet".into();
    let sheet =
        Part { content_type, bytes: workbook::workbook(&data), relationships: Relationships::default() };
    canvas.package.add(&format!("ppt/embeddings/{name}.xlsx"), sheet);

    let id = canvas.relationships.add("chart", format!("../charts/{name}.xml"));
    canvas.graphic(element, "Chart", &format!("<c:chart {CHART_NAMESPACE} r:id=\"{id}\"/>"))
}
