//! Keeping a model's Markdown within its own section.

/// Keeps a model's text inside its section: it can neither pose as one of the
/// server's own headings nor leave a code fence open over what follows.
pub(crate) fn contain(text: &str) -> String {
    match disarm(text) {
        (text, Some(open_fence)) => format!("{text}\n{open_fence}"),
        (text, None) => text,
    }
}

/// `text` with no heading that poses as ours, and the fence that it leaves open.
pub(crate) fn disarm(text: &str) -> (String, Option<&str>) {
    const RESERVED: &[&str] =
        &["council verdict", "implementation gate", "machine-readable", "matchedrouting", "human gate"];
    let mut open_fence: Option<&str> = None;
    let mut lines = Vec::new();
    for line in text.lines() {
        let start = line.trim_start();
        let mark = ['`', '~']
            .into_iter()
            .map(|c| &start[..start.len() - start.trim_start_matches(c).len()])
            .find(|mark| mark.len() >= 3);
        match (open_fence, mark) {
            (None, Some(mark)) if !start[mark.len()..].contains('`') => open_fence = Some(mark),
            (Some(open), Some(mark)) if mark.starts_with(open) && start.trim_end() == mark => {
                open_fence = None
            }
            _ => {}
        }
        let title = start.trim_start_matches(['#', ' ', '*']);
        let poses =
            start.starts_with('#') && RESERVED.iter().any(|name| title.to_lowercase().starts_with(name));
        lines.push(if poses { format!("(In this specialist's own words) {title}") } else { line.to_owned() });
    }
    (lines.join("\n"), open_fence)
}
