//! Small operations on text that several rules share.

/// At most `limit` bytes of `text`, with a mark where something was left out.
pub fn abridge(text: &str, limit: usize) -> String {
    const MARK: &str = "\n[… cut to fit the size budget]";
    if text.len() <= limit {
        return text.to_owned();
    }
    let kept = &text[..text.floor_char_boundary(limit.saturating_sub(MARK.len()))];
    format!("{kept}{MARK}")
}

/// At most `limit` characters of `text`, trimmed.
pub fn first_chars(text: &str, limit: usize) -> String {
    text.trim().chars().take(limit).collect()
}

/// `text` on one line of at most `limit` characters, cut after a word and marked where it is longer.
pub fn shortened(text: &str, limit: usize) -> String {
    let line = one_line(text);
    if line.chars().nth(limit).is_none() {
        return line;
    }
    let start = first_chars(&line, limit - 1);
    let words = start.rsplit_once(' ').map(|(words, _)| words).filter(|words| words.len() > start.len() / 2);
    format!("{}…", words.unwrap_or(&start))
}

/// `text` as the content of an HTML element, or of an attribute in double quotes.
pub fn html_escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// `text` on one line, so that it cannot start a heading or a list item of its own.
pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// `text` as the content of a Markdown table cell.
pub fn table_cell(text: &str) -> String {
    one_line(text).replace('\\', "\\\\").replace('|', "\\|")
}

/// `text` with every line marked as quoted.
pub fn block_quote(text: &str) -> String {
    let lines = text.lines().flat_map(|line| line.split('\r'));
    lines.map(|line| format!("> {line}")).collect::<Vec<_>>().join("\n")
}

/// The items, separated by commas.
pub fn comma_list<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// The first `most` of `items`, and how many more there are.
pub fn first_few<T: ToString>(items: impl IntoIterator<Item = T>, most: usize) -> String {
    let mut items = items.into_iter();
    let shown = comma_list(items.by_ref().take(most));
    match items.count() {
        0 => shown,
        more => format!("{shown}, and {more} more"),
    }
}

/// Such as `1 file` or `3 files`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `text` with a mark for each character that could drive a terminal or reorder what a reader sees.
pub fn printable(text: &str) -> String {
    let reorders_text = |c: char| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.replace("\r\n", "\n")
        .replace(|c: char| (c.is_control() && c != '\n' && c != '\t') || reorders_text(c), "\u{fffd}")
}

/// Also as `50.0` or `1e+06`, which is how tools that hold every number as a float print one.
pub fn whole_number(text: &str) -> Option<u64> {
    const LARGEST_EXACT: f64 = (1_u64 << 53) as f64;
    let text = text.trim();
    // `25.000` is twenty-five thousand in much of the world.
    let is_grouped = text.split_once('.').is_some_and(|(_, rest)| rest == "000");
    let number = text.parse::<f64>().ok().filter(|_| !is_grouped)?;
    (number.fract() == 0.0 && (0.0..=LARGEST_EXACT).contains(&number)).then_some(number as u64)
}

/// The one of `valid` that is most like `given`.
pub fn nearest<'a>(given: &str, valid: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let given = first_chars(given, 200).to_lowercase();
    let likeness = |name: &str| {
        let name = name.to_lowercase();
        strsim::normalized_damerau_levenshtein(&given, &name) + strsim::jaro_winkler(&given, &name)
    };
    valid
        .into_iter()
        .map(|name| (name, likeness(name)))
        .min_by(|a, b| b.1.total_cmp(&a.1))
        .map(|(name, _)| name)
}

/// The remedy for a name that is not among `valid`: the nearest one, and all of them if they are few.
pub fn choices<'a>(given: &str, valid: impl IntoIterator<Item = &'a str>) -> String {
    const MOST_LISTED: usize = 60;
    let valid: Vec<&str> = valid.into_iter().collect();
    match nearest(given, valid.iter().copied()) {
        Some(nearest) if valid.len() > MOST_LISTED => {
            format!("the nearest of {} is `{nearest}`", valid.len())
        }
        Some(nearest) => format!("the nearest is `{nearest}`, among: {}", comma_list(valid)),
        None => "there is none to choose from".into(),
    }
}

/// A time with its zone, or a day at `time_of_day` in UTC.
pub(crate) fn day_or_time(
    what: &str,
    text: &str,
    time_of_day: &str,
) -> Result<squad_ports::Timestamp, crate::Error> {
    let text = text.trim();
    text.parse().or_else(|_| format!("{text}T{time_of_day}Z").parse()).map_err(|_| {
        crate::Error::Invalid(format!(
            "{what} is a day such as 2027-03-31, or a time with its zone such as 2027-03-31T18:00:00Z"
        ))
    })
}

/// The one of `all` that `text` names, in any case.
pub(crate) fn one_of<T: Copy + std::fmt::Display, const N: usize>(
    what: &str,
    all: [T; N],
    text: &str,
) -> Result<T, crate::Error> {
    let found = all.into_iter().find(|value| value.to_string().eq_ignore_ascii_case(text.trim()));
    found.ok_or_else(|| crate::Error::Invalid(format!("`{what}` must be one of: {}", comma_list(all))))
}
