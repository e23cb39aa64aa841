use super::{Canvas, paint};
use crate::{
    Result,
    input::Field,
    xml::{Rect, attribute},
};

pub(crate) fn connector(canvas: &mut Canvas<'_>, element: &Field<'_>) -> Result<Rect> {
    let at = |key| element.get(key).position();
    let (begin_x, begin_y, end_x, end_y) = (at("begin_x")?, at("begin_y")?, at("end_x")?, at("end_y")?);
    let rect = Rect {
        x: begin_x.min(end_x),
        y: begin_y.min(end_y),
        width: (end_x - begin_x).abs(),
        height: (end_y - begin_y).abs(),
    };
    let flips = attribute("flipH", (end_x < begin_x).then_some(1))
        + &attribute("flipV", (end_y < begin_y).then_some(1));
    let routes = [("straight", "line"), ("elbow", "bentConnector3"), ("curve", "curvedConnector3")];
    let preset = element.get("connector_type").choice(&routes)?.unwrap_or("line");

    let tips = ["none", "triangle", "arrow", "stealth", "diamond", "oval"].map(|tip| (tip, tip));
    let end = |tag, key| {
        Ok(element
            .get(key)
            .choice(&tips)?
            .map(|tip| format!("<a:{tag} type=\"{tip}\"/>"))
            .unwrap_or_default())
    };
    let line = paint::line(element, &(end("headEnd", "head_end")? + &end("tailEnd", "tail_end")?))?;
    if line == paint::NO_LINE {
        element.warn("cannot be seen, because it has no `line_color`");
    }
    let identity = canvas.identity(element.get("name").text()?, "Connector");
    canvas.xml += &format!(
        "<p:cxnSp><p:nvCxnSpPr>{identity}<p:cNvCxnSpPr/><p:nvPr/></p:nvCxnSpPr><p:spPr><a:xfrm{flips}>{rect}</a:xfrm>\
         <a:prstGeom prst=\"{preset}\"><a:avLst/></a:prstGeom>{line}</p:spPr></p:cxnSp>"
    );
    Ok(rect)
}
