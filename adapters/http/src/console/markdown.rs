//! A model's Markdown as HTML that is safe to show.

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd, html};
use url::Url;

/// Markup in the text stays text, an image becomes its description, and a link must be http, https or mailto.
pub(crate) fn to_html(markdown: &str) -> String {
    let is_safe = |address: &str| {
        Url::parse(address).is_ok_and(|url| matches!(url.scheme(), "http" | "https" | "mailto"))
    };
    let mut links_kept = Vec::new();
    let events = Parser::new_ext(markdown, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH)
        .filter_map(|event| match event {
            Event::Html(text) | Event::InlineHtml(text) => Some(Event::Text(text)),
            Event::Start(Tag::HtmlBlock) => Some(Event::Start(Tag::Paragraph)),
            Event::End(TagEnd::HtmlBlock) => Some(Event::End(TagEnd::Paragraph)),
            Event::Start(Tag::Image { .. }) | Event::End(TagEnd::Image) => None,
            Event::Start(Tag::Link { ref dest_url, .. }) => {
                links_kept.push(is_safe(dest_url));
                is_safe(dest_url).then_some(event)
            }
            Event::End(TagEnd::Link) => links_kept.pop().is_some_and(|kept| kept).then_some(event),
            // An alignment would become an inline style, and a language a class of the writer's choosing.
            Event::Start(Tag::Table(columns)) => {
                Some(Event::Start(Tag::Table(vec![pulldown_cmark::Alignment::None; columns.len()])))
            }
            Event::Start(Tag::CodeBlock(_)) => Some(Event::Start(Tag::CodeBlock(CodeBlockKind::Indented))),
            event => Some(event),
        });
    let mut rendered = String::new();
    html::push_html(&mut rendered, events);
    rendered
}
