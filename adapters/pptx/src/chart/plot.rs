//! The plot and its axes. The schema fixes the order of every element here.

use super::data::{Data, Series};
use crate::draw::paint::{Color, NO_LINE};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Bar { direction: &'static str, stacked: bool },
    Line { markers: bool },
    Pie,
    Doughnut,
    Area,
    Radar,
    Scatter { lines: bool, smooth: bool },
    Bubble,
}

pub(crate) const KINDS: &[(&str, Kind)] = &[
    ("column_clustered", Kind::Bar { direction: "col", stacked: false }),
    ("column_stacked", Kind::Bar { direction: "col", stacked: true }),
    ("bar_clustered", Kind::Bar { direction: "bar", stacked: false }),
    ("bar_stacked", Kind::Bar { direction: "bar", stacked: true }),
    ("line", Kind::Line { markers: false }),
    ("line_markers", Kind::Line { markers: true }),
    ("pie", Kind::Pie),
    ("doughnut", Kind::Doughnut),
    ("area", Kind::Area),
    ("radar", Kind::Radar),
    ("scatter", Kind::Scatter { lines: false, smooth: false }),
    ("scatter_lines", Kind::Scatter { lines: true, smooth: false }),
    ("scatter_smooth", Kind::Scatter { lines: true, smooth: true }),
    ("bubble", Kind::Bubble),
];

const SHARES: &str = "<c:dLbls><c:showLegendKey val=\"0\"/><c:showVal val=\"0\"/><c:showCatName val=\"0\"/><c:showSerName val=\"0\"/>\
    <c:showPercent val=\"1\"/><c:showBubbleSize val=\"0\"/></c:dLbls>";
const AXIS_IDS: &str = "<c:axId val=\"1\"/><c:axId val=\"2\"/>";
/// Faint on light and dark slides alike.
const RULE: &str = "<c:spPr><a:ln w=\"6350\"><a:solidFill><a:srgbClr val=\"8C8C8C\"><a:alpha val=\"45000\"/></a:srgbClr></a:solidFill></a:ln></c:spPr>";

impl Kind {
    pub(crate) fn is_round(self) -> bool {
        matches!(self, Self::Pie | Self::Doughnut)
    }
}

fn setting(name: &str, value: impl std::fmt::Display) -> String {
    format!("<c:{name} val=\"{value}\"/>")
}

/// The theme's accents in turn, then the same again darker and lighter.
fn nth_color(index: usize) -> Color {
    let name = ["accent1", "accent2", "accent3", "accent4", "accent5", "accent6"][index % 6];
    Color::Theme { name, brightness: [0.0, -0.4, 0.4][index / 6 % 3] }
}

pub(crate) fn plot(kind: Kind, data: &Data) -> String {
    let (tag, before, after) = match kind {
        Kind::Bar { direction, stacked } => (
            "bar",
            setting("barDir", direction)
                + &setting("grouping", if stacked { "stacked" } else { "clustered" }),
            setting("gapWidth", 80) + &setting("overlap", if stacked { 100 } else { 0 }),
        ),
        Kind::Line { .. } => ("line", setting("grouping", "standard"), setting("marker", 1)),
        Kind::Pie => ("pie", String::new(), setting("firstSliceAng", 0)),
        Kind::Doughnut => ("doughnut", String::new(), setting("firstSliceAng", 0) + &setting("holeSize", 55)),
        Kind::Area => ("area", setting("grouping", "standard"), String::new()),
        Kind::Radar => ("radar", setting("radarStyle", "marker"), String::new()),
        Kind::Scatter { smooth, .. } => (
            "scatter",
            setting("scatterStyle", if smooth { "smoothMarker" } else { "lineMarker" }),
            String::new(),
        ),
        Kind::Bubble => ("bubble", String::new(), setting("bubbleScale", 100)),
    };
    let all_series: String =
        data.series.iter().enumerate().map(|(index, one)| series(kind, data, index, one)).collect();
    let (axis_ids, axes) = if kind.is_round() { ("", String::new()) } else { (AXIS_IDS, axes(kind)) };
    format!(
        "<c:{tag}Chart>{before}{}{all_series}{after}{axis_ids}</c:{tag}Chart>{axes}",
        setting("varyColors", u8::from(kind.is_round()))
    )
}

fn series(kind: Kind, data: &Data, index: usize, series: &Series) -> String {
    let fill = series.color.unwrap_or(nth_color(index)).solid();
    let filled = format!("<c:spPr>{fill}{NO_LINE}</c:spPr>");
    let stroked = format!("<c:spPr>{fill}<a:ln w=\"28575\" cap=\"rnd\">{fill}</a:ln></c:spPr>");
    let dots = format!("<c:marker>{}{}{filled}</c:marker>", setting("symbol", "circle"), setting("size", 8));
    let no_dots = format!("<c:marker>{}</c:marker>", setting("symbol", "none"));
    let slice = |point| {
        format!(
            "<c:dPt>{}<c:spPr>{}{NO_LINE}</c:spPr></c:dPt>",
            setting("idx", point),
            nth_color(point).solid()
        )
    };
    let (look, ending) = match kind {
        Kind::Bar { .. } => (filled + &setting("invertIfNegative", 0), String::new()),
        Kind::Line { markers } => (stroked + if markers { &dots } else { &no_dots }, setting("smooth", 0)),
        Kind::Pie | Kind::Doughnut => (
            filled + &(0..data.columns[series.y].len()).map(slice).collect::<String>() + SHARES,
            String::new(),
        ),
        Kind::Area if data.series.len() > 1 => {
            let see_through = series.color.unwrap_or(nth_color(index)).with_alpha("<a:alpha val=\"60000\"/>");
            (format!("<c:spPr><a:solidFill>{see_through}</a:solidFill></c:spPr>"), String::new())
        }
        Kind::Area => (filled, String::new()),
        Kind::Radar => (stroked + &no_dots, String::new()),
        Kind::Scatter { lines, smooth } => {
            (if lines { stroked } else { filled } + &dots, setting("smooth", u8::from(smooth)))
        }
        Kind::Bubble => (filled + &setting("invertIfNegative", 0), setting("bubble3D", 0)),
    };
    let tags = if matches!(kind, Kind::Scatter { .. } | Kind::Bubble) {
        ["xVal", "yVal", "bubbleSize"]
    } else {
        ["cat", "val", ""]
    };
    let columns = tags.into_iter().zip([series.x, series.y].into_iter().chain(series.sizes));
    let values: String =
        columns.map(|(tag, column)| format!("<c:{tag}>{}</c:{tag}>", data.reference(column))).collect();
    format!(
        "<c:ser>{}{}<c:tx>{}</c:tx>{look}{values}{ending}</c:ser>",
        setting("idx", index),
        setting("order", index),
        data.heading_reference(series.y)
    )
}

fn axes(kind: Kind) -> String {
    let is_sideways = matches!(kind, Kind::Bar { direction: "bar", .. });
    let is_xy = matches!(kind, Kind::Scatter { .. } | Kind::Bubble);
    let between = setting("crossBetween", if is_xy || kind == Kind::Area { "midCat" } else { "between" });
    let axis = |id: u8, is_numeric: bool, position: &str, has_grid: bool| {
        let (tag, between) = if is_numeric { ("valAx", between.as_str()) } else { ("catAx", "") };
        let grid =
            if has_grid { format!("<c:majorGridlines>{RULE}</c:majorGridlines>") } else { String::new() };
        format!(
            "<c:{tag}><c:axId val=\"{id}\"/><c:scaling><c:orientation val=\"minMax\"/></c:scaling><c:delete val=\"0\"/><c:axPos val=\"{position}\"/>{grid}\
             <c:numFmt formatCode=\"General\" sourceLinked=\"0\"/><c:majorTickMark val=\"none\"/><c:minorTickMark val=\"none\"/><c:tickLblPos val=\"{}\"/>{RULE}\
             <c:crossAx val=\"{}\"/><c:crosses val=\"autoZero\"/>{between}</c:{tag}>",
            if kind == Kind::Radar { "nextTo" } else { "low" },
            3 - id,
        )
    };
    axis(1, is_xy, if is_sideways { "l" } else { "b" }, kind == Kind::Radar)
        + &axis(2, true, if is_sideways { "b" } else { "l" }, true)
}
