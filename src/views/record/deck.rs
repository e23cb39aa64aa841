//! The record as a few slides: the decision, what is open, how the seats voted, and what it rests on.
//!
//! Titles are our own words. A user's or a model's go only where the renderer reads no Markdown.

use serde_json::{Value, json};

use super::{Block, cautions, council, facts, outcome, request, title};
use crate::{
    council::Verdict,
    decision::{Status, Tracked},
    review::Severity,
    run::Run,
    text::{comma_list, counted, one_line, printable, shortened},
};

const LEFT: f64 = 0.92;
const WIDTH: f64 = 11.5;
const TOP: f64 = 1.65;
const ROWS: usize = 4;
const MOST_TABLES: usize = 3;
const INK: &str = "#1B2230";
const SOFT: &str = "#566073";
const RED: &str = "#B3261E";
const AMBER: &str = "#8A5A00";
const GREEN: &str = "#1A6B3C";

/// The content that [`DeckRenderer`](squad_ports::DeckRenderer) takes. JSON is YAML.
pub fn content(run: &Run) -> String {
    let mut conditions = run.conditions();
    conditions.sort_by_key(|tracked| !tracked.is_open());
    let mut slides = vec![decision(run, &conditions)];
    slides.extend(condition_slides(&conditions));
    slides.extend(vote_slides(run));
    slides.extend(backlog(run));
    slides.push(basis(run));
    let count = slides.len();
    for (slide, number) in slides.iter_mut().zip(1..) {
        let footer = format!(
            "Run {} · {} · {number} of {count}",
            facts::short_id(&run.id()),
            run.header.created_at.strftime("%Y-%m-%d")
        );
        if let Some(elements) = slide["elements"].as_array_mut() {
            elements.push(text_box(6.95, 0.35, vec![line(&footer, 11, SOFT)]));
        }
    }
    json!({ "slides": slides }).to_string()
}

/// `text` in about the room of so many Latin `letters`. A character of a script from Hangul on takes more than twice that.
fn fitted(text: &str, letters: usize) -> String {
    let line = one_line(text);
    let widths = line.chars().scan(0, |width, character| {
        *width += if character >= '\u{1100}' { 10 } else { 4 };
        Some(*width)
    });
    shortened(&line, widths.take_while(|width| *width <= 4 * letters).count().max(1))
}

fn slide(title: &str, elements: Vec<Value>) -> Value {
    json!({ "layout": "Title Only", "placeholders": { "0": title }, "elements": elements })
}

fn text_box(top: f64, height: f64, paragraphs: Vec<Value>) -> Value {
    json!({ "type": "textbox", "left": LEFT, "top": top, "width": WIDTH, "height": height, "margin_left": 0, "paragraphs": paragraphs })
}

fn line(text: &str, size: u32, colour: &str) -> Value {
    json!({ "runs": [{ "text": printable(&text.replace('`', "")), "size": size, "color": colour }], "space_after": 4 })
}

fn bold(mut line: Value) -> Value {
    line["runs"][0]["bold"] = true.into();
    line
}

fn cell(text: &str, size: u32, colour: &str) -> Value {
    json!({ "text": printable(&text.replace('`', "")), "font_size": size, "font_color": colour, "fill": "#F4F6F9" })
}

fn bold_cell(text: &str, colour: &str) -> Value {
    let mut cell = cell(text, 16, colour);
    cell["font_bold"] = true.into();
    cell
}

fn table(columns: &[(&str, f64)], rows: Vec<Vec<Value>>) -> Value {
    let head = columns
        .iter()
        .map(|(name, _)| json!({ "text": name, "font_size": 16, "font_bold": true, "fill": INK }));
    let rows = Vec::from_iter([head.collect()].into_iter().chain(rows));
    json!({
        "type": "table", "left": LEFT, "top": TOP, "width": WIDTH, "height": 0.7 * rows.len() as f64,
        "columns": Vec::from_iter(columns.iter().map(|(_, width)| json!({ "width": width }))), "rows": rows,
    })
}

fn colour(verdict: Option<Verdict>) -> &'static str {
    match verdict {
        Some(Verdict::Stop) => RED,
        Some(Verdict::GoWithConditions) => AMBER,
        Some(Verdict::Go) => GREEN,
        None => SOFT,
    }
}

fn decision(run: &Run, conditions: &[Tracked]) -> Value {
    let verdict = run.trusted_verdict();
    let open = conditions.iter().filter(|tracked| tracked.is_open()).count();
    let meaning = match (verdict, open) {
        (None, _) if run.signature.differs() => String::new(),
        (None, _) => council::main_answer(run)
            .map(|(role, text)| format!("From {role}: {}", fitted(&text, 420)))
            .unwrap_or_default(),
        (Some(Verdict::Go), _) => "Nothing that was found stands in the way.".into(),
        (Some(_), 0) => {
            "Every blocker and condition has since been fixed or waived. The verdict stays as it was given."
                .into()
        }
        (Some(Verdict::Stop), open) => {
            format!("It should not go ahead as it is. Still open: {}.", counted(open, "item"))
        }
        (Some(Verdict::GoWithConditions), open) => {
            format!("It can go ahead once its conditions are met. Still open: {}.", counted(open, "item"))
        }
    };
    let (label, tally) = outcome(run);
    let banner = json!({
        "type": "shape", "left": LEFT, "top": 2.85, "width": WIDTH, "height": 1.6, "fill": colour(verdict),
        "vertical_anchor": "middle", "margin_left": 0.35, "alignment": "left",
        "paragraphs": [bold(line(label.trim_end_matches('.'), 36, "#FFFFFF")), line(&fitted(&tally, 180), 18, "#FFFFFF")],
    });
    let cautions = cautions(run)
        .into_iter()
        .take(2)
        .map(|caution| line(&format!("Caution: {}", fitted(&caution, 240)), 14, AMBER));
    let below = [line(&meaning, if verdict.is_some() { 20 } else { 16 }, INK)].into_iter().chain(cautions);
    let request =
        request(run).filter(|_| run.pinned().is_some()).map(|request| line(&fitted(&request, 110), 18, SOFT));
    let title = line(&fitted(&title(run), if request.is_some() { 75 } else { 130 }), 24, INK);
    let subject = text_box(TOP, 1.1, [title].into_iter().chain(request).collect());
    slide("The decision", vec![subject, banner, text_box(4.7, 2.2, below.collect())])
}

/// At most [`MOST_TABLES`] slides of `rows`. The last says how many more the record has.
fn paged(title: &str, columns: &[(&str, f64)], rows: &[Vec<Value>]) -> Vec<Value> {
    let pages = rows.len().div_ceil(ROWS).min(MOST_TABLES);
    let left_out = rows.len().saturating_sub(ROWS * MOST_TABLES);
    let page = |(rows, number): (&[Vec<Value>], usize)| {
        let title = match (pages, left_out) {
            (1, _) => title.into(),
            (_, more) if more > 0 && number == pages => format!("{title} ({more} more are in the record)"),
            _ => format!("{title} ({number} of {pages})"),
        };
        slide(&title, vec![table(columns, rows.to_vec())])
    };
    rows.chunks(ROWS).zip(1..=pages).map(page).collect()
}

fn condition_slides(conditions: &[Tracked]) -> Vec<Value> {
    let has_fixes = conditions.iter().any(|tracked| !tracked.condition.fix.is_empty());
    let row = |tracked @ Tracked { condition, status, closure, .. }: &Tracked| {
        let tone = match (status, condition.severity) {
            (Status::Open, Severity::Blocker) => RED,
            (Status::Open, _) => AMBER,
            _ => SOFT,
        };
        let kind = if condition.severity == Severity::Blocker { "Blocker" } else { "Condition" };
        let closing =
            closure.as_ref().map(facts::closure_line).map(|(label, text)| format!("{label} {text}"));
        let (words, below) = match has_fixes {
            true => (fitted(&condition.title, 110), tracked.place_shown().map(|place| fitted(&place, 40))),
            false => (fitted(&condition.title, 250), closing.as_ref().map(|closing| fitted(closing, 90))),
        };
        let words = words + &below.map(|below| format!("\n{below}")).unwrap_or_default();
        let remark = closing.unwrap_or(condition.fix.clone());
        let cells = [
            Some(bold_cell(&format!("{kind}\n{status}"), tone)),
            Some(cell(&words, 16, INK)),
            has_fixes.then(|| cell(&fitted(&remark, 140), 15, INK)),
            Some(cell(&format!("{}\n{}", fitted(&comma_list(&condition.seats), 40), condition.id), 12, SOFT)),
        ];
        cells.into_iter().flatten().collect()
    };
    let title = if conditions.iter().any(Tracked::is_open) {
        "What must be done"
    } else {
        "What was raised, and is closed"
    };
    let columns: &[_] = match has_fixes {
        true => &[("Status", 1.3), ("What", 4.3), ("Fix or outcome", 4.0), ("Raised by", 1.9)],
        false => &[("Status", 1.3), ("What", 8.3), ("Raised by", 1.9)],
    };
    paged(title, columns, &Vec::from_iter(conditions.iter().map(row)))
}

fn vote_slides(run: &Run) -> Vec<Value> {
    let mut seats = run.progress().tally().map(|tally| tally.seats).unwrap_or_default();
    seats.sort_by_key(|seat| std::cmp::Reverse(seat.verdict()));
    let rows = seats.iter().map(|seat| {
        vec![
            cell(&fitted(seat.casting.role.as_str(), 48), 16, INK),
            bold_cell(&seat.verdict().to_string(), colour(Some(seat.verdict()))),
            cell(&fitted(&council::reason(seat), 230), 15, INK),
        ]
    });
    paged("How the council voted", &[("Seat", 2.1), ("Vote", 2.2), ("Why", 7.2)], &Vec::from_iter(rows))
}

fn backlog(run: &Run) -> Option<Value> {
    let epics = run.progress().backlog()?.epics;
    let rows = epics.iter().take(ROWS).map(|epic| {
        let stories = if epic.stories.len() == 1 {
            "1 story".into()
        } else {
            format!("{} stories", epic.stories.len())
        };
        vec![
            cell(&fitted(&epic.title, 110), 16, INK),
            cell(&fitted(&epic.description, 190), 15, INK),
            cell(&stories, 16, INK),
        ]
    });
    let title = if epics.len() > ROWS {
        format!("The work ahead ({ROWS} of {} epics)", epics.len())
    } else {
        "The work ahead".into()
    };
    Some(slide(&title, vec![table(&[("Epic", 4.2), ("What it is for", 5.8), ("Size", 1.5)], rows.collect())]))
}

fn basis(run: &Run) -> Value {
    let blocks = super::of(run);
    let last_heading =
        blocks.iter().rposition(|block| matches!(block, Block::Heading { .. })).unwrap_or_default();
    let facts = blocks[last_heading..].iter().filter_map(|block| match block {
        Block::Item { label, text } => Some((label.trim_end_matches(':'), fitted(text, 90))),
        _ => None,
    });
    let facts = Vec::from_iter(facts);
    let (size, row_height) = if facts.len() > 13 { (10, 0.28) } else { (14, 0.39) };
    let rows =
        Vec::from_iter(facts.iter().map(|(label, text)| [cell(label, size, SOFT), cell(text, size, INK)]));
    let height = row_height * rows.len() as f64;
    let table = json!({
        "type": "table", "left": LEFT, "top": TOP, "width": WIDTH, "height": height, "first_row": false,
        "columns": [{ "width": 2.5 }, { "width": 9.0 }], "rows": rows,
    });
    slide("What it rests on", vec![table])
}
