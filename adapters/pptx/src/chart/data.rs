//! A chart's data as the columns of a sheet, which both the plot and the workbook are written from.

use super::plot::Kind;
use crate::{Result, draw::paint::Color, input::Field, xml::Text};

const MAX_SERIES: usize = 255;
const MAX_POINTS: usize = 50_000;

pub(crate) enum Cells {
    Labels(Vec<String>),
    /// A gap is `None`.
    Numbers(Vec<Option<f64>>),
}

pub(crate) struct Column {
    pub heading: String,
    pub cells: Cells,
}

/// The columns of one series, by their place in the sheet.
pub(crate) struct Series {
    pub x: usize,
    pub y: usize,
    pub sizes: Option<usize>,
    pub color: Option<Color>,
}

#[derive(Default)]
pub(crate) struct Data {
    pub columns: Vec<Column>,
    pub series: Vec<Series>,
}

impl Data {
    pub(crate) fn read(element: &Field<'_>, kind: Kind) -> Result<Self> {
        let (mut data, list, mut points) = (Self::default(), element.get("series"), 0);
        let is_xy = matches!(kind, Kind::Scatter { .. } | Kind::Bubble);
        if !is_xy {
            let categories = element.get("categories").required()?;
            let labels = categories
                .at_most(MAX_POINTS)?
                .into_iter()
                .map(|label| Ok(label.text()?.unwrap_or_default().to_owned()));
            data.add("", Cells::Labels(labels.collect::<Result<_>>()?));
        }
        for (series, number) in list.at_most(MAX_SERIES)?.iter().zip(1..) {
            let name =
                series.mapping()?.get("name").text()?.map_or(format!("Series {number}"), str::to_owned);
            let keys: &[&str] = match kind {
                Kind::Bubble => &["x_values", "y_values", "sizes"],
                _ if is_xy => &["x_values", "y_values"],
                _ => &["values"],
            };
            let mut lists =
                keys.iter().map(|key| numbers(&series.get(key).required()?)).collect::<Result<Vec<_>>>()?;
            let lengths: Vec<usize> =
                lists.iter().map(Vec::len).chain((!is_xy).then(|| data.columns[0].len())).collect();
            let shortest = lengths.iter().copied().min().unwrap_or(0);
            if lengths.iter().any(|length| *length != shortest) {
                series.warn(&format!(
                    "has lists of uneven length, so only its first {shortest} points are drawn"
                ));
            }
            lists.iter_mut().for_each(|values| values.truncate(shortest));
            points += lengths.iter().max().unwrap_or(&0);
            if points > MAX_POINTS {
                return Err(list.error(&format!("is over the limit of {MAX_POINTS} points")));
            }
            let headings = if is_xy { ["X", &name, "Size"] } else { [&*name; 3] };
            let places: Vec<usize> = lists
                .into_iter()
                .zip(headings)
                .map(|(values, heading)| data.add(heading, Cells::Numbers(values)))
                .collect();
            let (x, y) = if is_xy { (places[0], places[1]) } else { (0, places[0]) };
            data.series.push(Series {
                x,
                y,
                sizes: places.get(2).copied(),
                color: Color::read(&series.get("color"))?,
            });
        }
        if data.series.is_empty() || data.columns[0].len() == 0 {
            return Err(list.error("needs at least one series, with at least one point"));
        }
        // Each series repeats the categories in the chart's XML.
        if data.reference(0).len() * data.series.len() > crate::draw::MAX_SLIDE_BYTES && !is_xy {
            return Err(list.error("has too many series for categories this long"));
        }
        Ok(data)
    }

    fn add(&mut self, heading: &str, cells: Cells) -> usize {
        self.columns.push(Column { heading: heading.into(), cells });
        self.columns.len() - 1
    }

    /// Where a column's heading is, with a copy of it.
    pub(crate) fn heading_reference(&self, column: usize) -> String {
        let (letters, heading) = (letters(column), Text(&self.columns[column].heading));
        format!(
            "<c:strRef><c:f>Sheet1!${letters}$1</c:f><c:strCache><c:ptCount val=\"1\"/><c:pt idx=\"0\"><c:v>{heading}</c:v></c:pt></c:strCache></c:strRef>"
        )
    }

    /// Where a column's cells are, with a copy of them.
    pub(crate) fn reference(&self, column: usize) -> String {
        let point = |index: usize, value: &dyn std::fmt::Display| {
            format!("<c:pt idx=\"{index}\"><c:v>{value}</c:v></c:pt>")
        };
        let (kind, format, points): (_, _, String) = match &self.columns[column].cells {
            Cells::Labels(labels) => (
                "str",
                "",
                labels.iter().enumerate().map(|(index, label)| point(index, &Text(label))).collect(),
            ),
            Cells::Numbers(values) => {
                let points = values
                    .iter()
                    .enumerate()
                    .filter_map(|(index, value)| Some(point(index, &format_args!("{:?}", (*value)?))));
                ("num", "<c:formatCode>General</c:formatCode>", points.collect())
            }
        };
        let (letters, count) = (letters(column), self.columns[column].len());
        format!(
            "<c:{kind}Ref><c:f>Sheet1!${letters}$2:${letters}${}</c:f><c:{kind}Cache>{format}<c:ptCount val=\"{count}\"/>{points}</c:{kind}Cache></c:{kind}Ref>",
            count.max(1) + 1
        )
    }
}

impl Column {
    pub(crate) fn len(&self) -> usize {
        match &self.cells {
            Cells::Labels(labels) => labels.len(),
            Cells::Numbers(values) => values.len(),
        }
    }
}

fn numbers(list: &Field<'_>) -> Result<Vec<Option<f64>>> {
    list.at_most(MAX_POINTS)?.iter().map(|value| value.number(f64::MIN..=f64::MAX)).collect()
}

/// A, B, … Z, AA, AB, …
pub(crate) fn letters(column: usize) -> String {
    let last = char::from(b'A' + (column % 26) as u8);
    if column < 26 { last.into() } else { format!("{}{last}", letters(column / 26 - 1)) }
}
