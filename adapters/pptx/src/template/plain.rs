//! The template for when the operator has none: white, Calibri, and Office's eleven usual layouts.

use super::{PRESENTATION, TABLE_STYLE};
use crate::{
    package::{Package, Relationships},
    xml::{NAMESPACES, Rect, TREE_START, attribute},
};

pub(crate) const WIDESCREEN: (i64, i64) = (12_191_695, 6_858_000);
pub(crate) const THEME: &str = include_str!("theme.xml");
pub(crate) const COLOR_MAP: &str = "<p:clrMap bg1=\"lt1\" tx1=\"dk1\" bg2=\"lt2\" tx2=\"dk2\" accent1=\"accent1\" accent2=\"accent2\" accent3=\"accent3\" \
    accent4=\"accent4\" accent5=\"accent5\" accent6=\"accent6\" hlink=\"hlink\" folHlink=\"folHlink\"/>";
const FIRST_MASTER_ID: u32 = 1 << 31;

/// A placeholder: its kind, then left, top, width and height in percent of the slide, then how its text differs from the master's.
type Slot = (&'static str, [i64; 4], Setting);

#[derive(Clone, Copy, PartialEq)]
enum Setting {
    Usual,
    /// Large, and resting on the line below it.
    Display,
    Unbulleted,
    Vertical,
}

const TITLE: Slot = ("title", [6, 5, 88, 16], Setting::Usual);
const CONTENT: [i64; 4] = [6, 24, 88, 68];

/// A slot's place in its layout is its index.
const LAYOUTS: [(&str, &str, &[Slot]); 11] = [
    (
        "Title Slide",
        "title",
        &[
            ("ctrTitle", [9, 20, 82, 34], Setting::Display),
            ("subTitle", [9, 56, 82, 28], Setting::Unbulleted),
        ],
    ),
    ("Title and Content", "obj", &[TITLE, ("", CONTENT, Setting::Usual)]),
    (
        "Section Header",
        "secHead",
        &[("title", [9, 24, 82, 32], Setting::Display), ("body", [9, 58, 82, 22], Setting::Unbulleted)],
    ),
    (
        "Two Content",
        "twoObj",
        &[TITLE, ("", [6, 24, 43, 68], Setting::Usual), ("", [51, 24, 43, 68], Setting::Usual)],
    ),
    (
        "Comparison",
        "twoTxTwoObj",
        &[
            TITLE,
            ("body", [6, 23, 43, 9], Setting::Unbulleted),
            ("", [6, 33, 43, 59], Setting::Usual),
            ("body", [51, 23, 43, 9], Setting::Unbulleted),
            ("", [51, 33, 43, 59], Setting::Usual),
        ],
    ),
    ("Title Only", "titleOnly", &[TITLE]),
    ("Blank", "blank", &[]),
    (
        "Content with Caption",
        "objTx",
        &[
            ("title", [6, 7, 33, 23], Setting::Usual),
            ("", [43, 12, 51, 78], Setting::Usual),
            ("body", [6, 32, 33, 58], Setting::Unbulleted),
        ],
    ),
    (
        "Picture with Caption",
        "picTx",
        &[
            ("title", [6, 7, 33, 23], Setting::Usual),
            ("pic", [43, 12, 51, 78], Setting::Unbulleted),
            ("body", [6, 32, 33, 58], Setting::Unbulleted),
        ],
    ),
    ("Title and Vertical Text", "vertTx", &[TITLE, ("body", CONTENT, Setting::Vertical)]),
    (
        "Vertical Title and Text",
        "vertTitleAndTx",
        &[("title", [76, 6, 18, 86], Setting::Vertical), ("body", [6, 6, 68, 86], Setting::Vertical)],
    ),
];

pub(crate) fn package(size: (i64, i64)) -> Package {
    let (mut package, mut of_master, mut layout_list) =
        (Package::default(), Relationships::default(), String::new());
    for ((name, kind, slots), number) in LAYOUTS.into_iter().zip(1..) {
        let layout = format!(
            "<p:sldLayout {NAMESPACES} type=\"{kind}\" preserve=\"1\"><p:cSld name=\"{name}\">{}</p:cSld><p:clrMapOvr><a:masterClrMapping/></p:clrMapOvr></p:sldLayout>",
            shapes(slots, size)
        );
        let path = format!("slideLayouts/slideLayout{number}.xml");
        package.add_xml(
            &format!("ppt/{path}"),
            "presentationml.slideLayout",
            &layout,
            Relationships::of("slideMaster", "../slideMasters/slideMaster1.xml"),
        );
        layout_list += &format!(
            "<p:sldLayoutId id=\"{}\" r:id=\"{}\"/>",
            FIRST_MASTER_ID + number,
            of_master.add("slideLayout", format!("../{path}"))
        );
    }
    of_master.add("theme", "../theme/theme1.xml");
    let master = format!(
        "<p:sldMaster {NAMESPACES}><p:cSld><p:bg><p:bgRef idx=\"1001\"><a:schemeClr val=\"bg1\"/></p:bgRef></p:bg>{}</p:cSld>{COLOR_MAP}\
         <p:sldLayoutIdLst>{layout_list}</p:sldLayoutIdLst>{}</p:sldMaster>",
        shapes(&[TITLE, ("body", CONTENT, Setting::Usual)], size),
        text_styles(),
    );
    package.add_xml("ppt/slideMasters/slideMaster1.xml", "presentationml.slideMaster", &master, of_master);
    package.add_xml("ppt/theme/theme1.xml", "theme", THEME, Relationships::default());
    package.add_xml(
        "ppt/presProps.xml",
        "presentationml.presProps",
        &format!("<p:presentationPr {NAMESPACES}/>"),
        Relationships::default(),
    );
    let table_styles = format!("<a:tblStyleLst {NAMESPACES} def=\"{TABLE_STYLE}\"/>");
    package.add_xml(
        "ppt/tableStyles.xml",
        "presentationml.tableStyles",
        &table_styles,
        Relationships::default(),
    );

    let mut links = Relationships::default();
    let master_id = links.add("slideMaster", "slideMasters/slideMaster1.xml");
    for (kind, target) in
        [("theme", "theme/theme1.xml"), ("presProps", "presProps.xml"), ("tableStyles", "tableStyles.xml")]
    {
        links.add(kind, target);
    }
    let presentation = format!(
        "<p:presentation {NAMESPACES}><p:sldMasterIdLst><p:sldMasterId id=\"{FIRST_MASTER_ID}\" r:id=\"{master_id}\"/></p:sldMasterIdLst>\
         <p:defaultTextStyle>{}</p:defaultTextStyle></p:presentation>",
        (1..=9)
            .map(|level| text_level(
                level,
                &format!(" marL=\"{}\"", (level - 1) * 457_200),
                "",
                "sz=\"1800\"",
                "tx1",
                "mn"
            ))
            .collect::<String>()
    );
    package.add_xml(PRESENTATION, "presentationml.presentation.main", &presentation, links);
    package
}

fn shapes(slots: &[Slot], (width, height): (i64, i64)) -> String {
    let shapes = slots.iter().zip(0..).map(|((kind, [x, y, w, h], setting), index)| {
        let rect = Rect { x: width * x / 100, y: height * y / 100, width: width * w / 100, height: height * h / 100 };
        let (frame, style) = match setting {
            Setting::Usual if index == 0 => (" anchor=\"ctr\"", ""),
            Setting::Usual => ("", ""),
            Setting::Display => (" anchor=\"b\"", "<a:lvl1pPr><a:defRPr sz=\"4800\"/></a:lvl1pPr>"),
            Setting::Unbulleted => ("", "<a:lvl1pPr marL=\"0\" indent=\"0\"><a:buNone/></a:lvl1pPr>"),
            Setting::Vertical => (" vert=\"eaVert\"", ""),
        };
        format!(
            "<p:sp><p:nvSpPr><p:cNvPr id=\"{}\" name=\"Placeholder {index}\"/><p:cNvSpPr><a:spLocks noGrp=\"1\"/></p:cNvSpPr><p:nvPr><p:ph{}{}/></p:nvPr></p:nvSpPr>\
             <p:spPr><a:xfrm>{rect}</a:xfrm><a:prstGeom prst=\"rect\"><a:avLst/></a:prstGeom></p:spPr>\
             <p:txBody><a:bodyPr{frame}><a:normAutofit/></a:bodyPr><a:lstStyle>{style}</a:lstStyle><a:p><a:r><a:t>Click to add text</a:t></a:r></a:p></p:txBody></p:sp>",
            index + 2,
            attribute("type", Some(kind).filter(|kind| !kind.is_empty())),
            attribute("idx", (index > 0).then_some(index)),
        )
    });
    format!("{TREE_START}{}</p:spTree>", shapes.collect::<String>())
}

fn text_styles() -> String {
    let title = text_level(
        1,
        " algn=\"l\"",
        "<a:lnSpc><a:spcPct val=\"90000\"/></a:lnSpc><a:buNone/>",
        "sz=\"3600\" b=\"1\"",
        "tx2",
        "mj",
    );
    let body = (1..=9).map(|level| {
        let (size, gap, mark) = [(2_400, 1_200, '•'), (2_000, 500, '–')].get(level as usize - 1).copied().unwrap_or((1_800, 400, '•'));
        let bullet = format!("<a:spcBef><a:spcPts val=\"{gap}\"/></a:spcBef><a:buClr><a:schemeClr val=\"accent1\"/></a:buClr><a:buFont typeface=\"Arial\"/><a:buChar char=\"{mark}\"/>");
        text_level(level, &format!(" marL=\"{}\" indent=\"-285750\"", level * 400_050 - 114_300), &bullet, &format!("sz=\"{size}\""), "tx1", "mn")
    });
    format!(
        "<p:txStyles><p:titleStyle>{title}</p:titleStyle><p:bodyStyle>{}</p:bodyStyle><p:otherStyle>{}</p:otherStyle></p:txStyles>",
        body.collect::<String>(),
        text_level(1, "", "", "sz=\"1800\"", "tx1", "mn")
    )
}

fn text_level(level: i64, placement: &str, bullet: &str, size: &str, color: &str, font: &str) -> String {
    format!(
        "<a:lvl{level}pPr{placement}>{bullet}<a:defRPr {size}><a:solidFill><a:schemeClr val=\"{color}\"/></a:solidFill>\
         <a:latin typeface=\"+{font}-lt\"/><a:ea typeface=\"+{font}-ea\"/><a:cs typeface=\"+{font}-cs\"/></a:defRPr></a:lvl{level}pPr>"
    )
}
