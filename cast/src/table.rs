//! Markdown tables, outside code fences.

use squad_core::text::one_line;

pub(crate) struct Table<'a> {
    /// In lower case.
    headers: Vec<String>,
    rows: Vec<&'a str>,
}

pub(crate) fn tables(text: &str) -> Vec<Table<'_>> {
    let mut in_fence = false;
    let outside_fences = text.lines().map(str::trim).map(|line| {
        in_fence ^= line.starts_with("```") || line.starts_with("~~~");
        if in_fence { "" } else { line }
    });
    let lines: Vec<&str> = outside_fences.collect();
    let is_separator =
        |line: &str| line.contains('-') && line.chars().all(|c| "|:-".contains(c) || c.is_whitespace());
    let tables = lines.split(|line| !line.contains('|')).filter_map(|block| {
        let separator = block.iter().position(|line| is_separator(line))?;
        let headers =
            cells(block[separator.checked_sub(1)?]).iter().map(|header| header.to_lowercase()).collect();
        Some(Table { headers, rows: block[separator + 1..].to_vec() })
    });
    tables.collect()
}

impl Table<'_> {
    /// The first column whose header holds `words`.
    pub(crate) fn column(&self, words: &str) -> Option<usize> {
        self.headers.iter().position(|header| header.contains(words))
    }

    /// Each row's cells, as many as there are headers.
    pub(crate) fn rows(&self) -> impl Iterator<Item = Vec<String>> {
        self.rows.iter().map(|row| {
            let mut cells = cells(row);
            cells.resize(self.headers.len(), String::new());
            cells
        })
    }
}

fn cells(row: &str) -> Vec<String> {
    let row = row.strip_prefix('|').unwrap_or(row);
    let cells = row.strip_suffix('|').unwrap_or(row).split('|');
    cells.map(plain).collect()
}

/// Without its marks, and with single spaces.
fn plain(cell: &str) -> String {
    let text = cell.replace('`', "").replace("**", "");
    let text = text.trim();
    // Splitting the long cells of keywords into words would be a fifth of stdio's start.
    if text.is_ascii() && !text.contains("  ") && !text.contains('\t') { text.into() } else { one_line(text) }
}

/// The items of a cell that holds a list. A lone dash is an empty one.
pub(crate) fn items(cell: &str) -> impl Iterator<Item = &str> {
    cell.split([',', ';']).map(str::trim).filter(|item| item.contains(char::is_alphanumeric))
}
