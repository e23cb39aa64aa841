//! When the council sits, and with whom.

use super::{
    vocabulary::{DOMAINS, section},
    words::Words,
};
use crate::{Cast, Role, text::comma_list};

/// The signs in a request that bear on the council.
pub(super) struct Signs<'a> {
    words: Words,
    cast: &'a Cast,
}

impl<'a> Signs<'a> {
    pub(super) fn read(words: &Words, cast: &'a Cast) -> Self {
        Self { words: words.without(section("ignored").iter().copied()), cast }
    }

    /// Why the council counts as asked for, if it does.
    pub(super) fn asked(&self, by_input: bool) -> Option<String> {
        if by_input {
            return Some("the input `council` is true".into());
        }
        let (council_rows, other_rows): (Vec<_>, Vec<_>) =
            self.cast.routing.iter().partition(|row| row.is_council());
        // Some casts list a word such as "validate" both for the council and for one role.
        let the_councils_alone = council_rows
            .iter()
            .flat_map(|row| &row.keywords)
            .filter(|keyword| !other_rows.iter().any(|row| row.keywords.contains(keyword)));
        let asks = section("asks-for-council").iter().copied().chain(the_councils_alone.map(String::as_str));
        self.words.hits(asks).first().map(|ask| format!("the request asks for one (\"{ask}\")"))
    }

    /// Why the stakes call for the council unasked, if they do.
    pub(super) fn warranted(&self) -> Option<String> {
        if let (Some(shipping), Some(risk)) = (self.first("shipping"), self.first("risk")) {
            return Some(format!("the request joins shipping (\"{shipping}\") to risk (\"{risk}\")"));
        }
        let spanned: Vec<String> = DOMAINS
            .iter()
            .filter_map(|domain| Some(format!("{domain} (\"{}\")", self.first(domain)?)))
            .collect();
        (spanned.len() >= 2).then(|| format!("the request spans {}", comma_list(spanned)))
    }

    pub(super) fn seats(&self) -> Vec<Role> {
        let ai_in_scope = self.first("ai").or(self.first("responsible-ai")).is_some();
        Role::COUNCIL.into_iter().chain(ai_in_scope.then_some(Role::RAI)).collect()
    }

    fn first(&self, name: &'static str) -> Option<&'static str> {
        self.words.hits(section(name).iter().copied()).first().copied()
    }
}
