use zip::CompressionMethod;

use super::data::{Cells, Column, Data, letters};
use crate::{
    package::{Package, Relationships},
    xml::{SCHEMAS, Text},
};

/// Text is written as an inline string, which Excel never takes for a formula.
pub(crate) fn workbook(data: &Data) -> Vec<u8> {
    let mut rows = vec![String::new(); 1 + data.columns.iter().map(Column::len).max().unwrap_or(0)];
    for (place, column) in data.columns.iter().enumerate() {
        let letters = letters(place);
        let text = |row: usize, text: &str| {
            format!(
                "<c r=\"{letters}{}\" t=\"inlineStr\"><is><t xml:space=\"preserve\">{}</t></is></c>",
                row + 1,
                Text(text)
            )
        };
        rows[0] += &text(0, &column.heading);
        for (row, cells) in rows.iter_mut().enumerate().skip(1).take(column.len()) {
            cells.extend(match &column.cells {
                Cells::Labels(labels) => Some(text(row, &labels[row - 1])),
                Cells::Numbers(values) => {
                    values[row - 1].map(|value| format!("<c r=\"{letters}{}\"><v>{value:?}</v></c>", row + 1))
                }
            });
        }
    }
    let rows: String =
        rows.iter().zip(1..).map(|(cells, number)| format!("<row r=\"{number}\">{cells}</row>")).collect();
    let namespaces = format!(
        "xmlns=\"{SCHEMAS}/spreadsheetml/2006/main\" xmlns:r=\"{SCHEMAS}/officeDocument/2006/relationships\""
    );

    let (mut package, mut sheets) = (Package::default(), Relationships::default());
    let sheet = sheets.add("worksheet", "worksheets/sheet1.xml");
    let book = format!(
        "<workbook {namespaces}><sheets><sheet name=\"Sheet1\" sheetId=\"1\" r:id=\"{sheet}\"/></sheets></workbook>"
    );
    package.relationships.add("officeDocument", "xl/workbook.xml");
    package.add_xml("xl/workbook.xml", "spreadsheetml.sheet.main", &book, sheets);
    let sheet = format!("<worksheet {namespaces}><sheetData>{rows}</sheetData></worksheet>");
    package.add_xml("xl/worksheets/sheet1.xml", "spreadsheetml.worksheet", &sheet, Relationships::default());
    // The deck's own zip compresses it.
    package.to_zip(CompressionMethod::Stored)
}
