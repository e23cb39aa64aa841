//! A PDF's text, under a heading for each page.

use std::panic::{AssertUnwindSafe, catch_unwind};

use pdf_extract::{Document, PlainTextOutput, output_doc_page};
use unicode_normalization::UnicodeNormalization;

use super::Extracted;

const MAX_PAGES: usize = 2_000;
const EXPORT_AGAIN: &str = "export it again, or review the document that it was made from";

pub(super) fn extract(bytes: &[u8]) -> Result<Extracted, String> {
    let damaged = || format!("the PDF is damaged; {EXPORT_AGAIN}");
    let mut document = unless_it_panics(|| Document::load_mem(bytes).ok()).ok_or_else(damaged)?;
    if document.is_encrypted() && document.decrypt("").is_err() {
        return Err("the PDF needs a password; save a copy without one".into());
    }
    let pages = document.get_pages();
    match pages.len() {
        0 => return Err(damaged()),
        count if count > MAX_PAGES => {
            return Err(format!("the PDF has {count} pages, and the limit is {MAX_PAGES}; split it"));
        }
        _ => {}
    }

    let page_count = pages.len();
    let mut text = String::new();
    let mut blank = Vec::new();
    for number in pages.into_keys() {
        // The library's own loop ends in silence at the first page that it cannot read.
        let page = unless_it_panics(|| page_text(&document, number)).ok_or_else(|| {
            format!("the text of page {number} of the PDF cannot be extracted; {EXPORT_AGAIN}")
        })?;
        if page.contains(char::is_alphanumeric) {
            text += &format!("# Page {number}\n\n{}\n\n", tidied(&page));
        } else {
            blank.push(number.to_string());
        }
    }
    if blank.len() * 2 > page_count {
        let which = if text.is_empty() {
            "the PDF has".into()
        } else {
            format!("{} of the PDF's {page_count} pages have", blank.len())
        };
        return Err(format!(
            "{which} no text, so it is probably scanned; add text to it with OCR, such as `ocrmypdf`"
        ));
    }
    let left_out = match &blank[..] {
        [] => None,
        [page] => Some(format!("page {page} has no text; it may be scanned")),
        pages => Some(format!("pages {} have no text; they may be scanned", pages.join(", "))),
    };
    Ok(Extracted { text, left_out })
}

fn page_text(document: &Document, number: u32) -> Option<String> {
    let mut text = String::new();
    output_doc_page(document, &mut PlainTextOutput::new(&mut text), number).ok()?;
    Some(text)
}

/// The library panics on what it does not support.
fn unless_it_panics<T>(work: impl FnOnce() -> Option<T>) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).ok().flatten()
}

/// With ligatures as their letters, since that is how a seat quotes them.
fn tidied(page: &str) -> String {
    let mut text = String::with_capacity(page.len());
    for character in page.trim().chars() {
        match character {
            '\u{fb00}'..='\u{fb06}' => text.extend([character].into_iter().nfkc()),
            '\r' | '\0' => {}
            _ => text.push(character),
        }
    }
    text
}
