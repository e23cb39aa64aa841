//! The quote checker, and what a challenger can do to a verdict.

use std::sync::Arc;

use proptest::prelude::*;
use serde_json::json;
use squad_core::review::{Place, Subject, find_quote};
use squad_mcp::{ReviewSubject, SquadAgent, Verdict};
use squad_ports::workspace::{Form, SubjectFile};

use super::support::*;
use crate::harness::{
    model::{ScriptedModel, says},
    seeded,
};

fn place(form: Form, text: &str, quote: &str) -> Option<Place> {
    find_quote(&SubjectFile::new("a.py", form, text), quote).map(|(_, place)| place)
}

fn lines(form: Form, text: &str, quote: &str) -> Option<(u32, u32)> {
    place(form, text, quote).map(|place| (place.line, place.end_line))
}

/// Lines of words, each with a number of its own, among the marks that code has.
fn source() -> impl Strategy<Value = Vec<Vec<String>>> {
    let word = ("[-+(\"]?", "[a-zA-Zé設_]{1,6}", "[.,);=]{0,2}");
    prop::collection::vec(prop::collection::vec(word, 0..5), 1..12).prop_map(|lines| {
        let mut numbers = 0..;
        let mut word = |(before, name, after)| format!("{before}{name}{}{after}", numbers.next().unwrap());
        lines.into_iter().map(|words| words.into_iter().map(&mut word).collect()).collect()
    })
}

/// Each word with the number of its line.
fn words_of(source: &[Vec<String>]) -> Vec<(u32, &str)> {
    source
        .iter()
        .zip(1..)
        .flat_map(|(words, line)| words.iter().map(move |word| (line, word.as_str())))
        .collect()
}

fn text_of(source: &[Vec<String>], mark: &str) -> String {
    source
        .iter()
        .enumerate()
        .map(|(line, words)| format!("{mark}{}{}\n", "\t".repeat(line % 3), words.join(" ")))
        .collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 500, ..seeded() })]

    #[test]
    fn any_real_span_is_found_at_its_lines_however_it_is_indented_or_wrapped(
        source in source(),
        ends in any::<[prop::sample::Index; 2]>(),
        spaces in prop::collection::vec("( |\n|\r\n|\t|\u{a0}){1,4}", 60),
    ) {
        let words = words_of(&source);
        prop_assume!(!words.is_empty());
        let [a, b] = ends.map(|end| end.index(words.len()));
        let span = &words[a.min(b)..=a.max(b)];
        let quote: String = span.iter().zip(&spaces).flat_map(|((_, word), space)| [space, *word]).collect();
        let expected = (span[0].0, span[span.len() - 1].0);

        let text = text_of(&source, "");
        let found = place(Form::Text, &text, &quote).unwrap();
        prop_assert_eq!((found.line, found.end_line), expected);
        prop_assert!(text.contains(&found.quote) && found.quote.split_whitespace().eq(quote.split_whitespace()));

        let diff = format!("@@ -0,0 +41,{} @@\n{}", source.len(), text_of(&source, "+"));
        let with_marks = text_of(&source[expected.0 as usize - 1..expected.1 as usize], "+");
        for quote in [quote, with_marks] {
            prop_assert_eq!(lines(Form::Added, &diff, &quote), Some((expected.0 + 40, expected.1 + 40)));
        }
    }

    #[test]
    fn altered_words_are_never_found(source in source(), which in any::<prop::sample::Index>(), how in 0..5) {
        let mut words: Vec<String> = words_of(&source).into_iter().map(|(_, word)| word.into()).collect();
        prop_assume!(words.len() >= 3);
        let at = 1 + which.index(words.len() - 2);
        match how {
            0 => words[at] = "other".into(),
            1 => words[at].insert(0, 'x'),
            2 => drop(words.remove(at)),
            3 => words.swap(at, at + 1),
            _ => words.insert(at, "not".into()),
        }
        prop_assert_eq!(place(Form::Text, &text_of(&source, ""), &words.join(" ")), None);
    }

    #[test]
    fn a_quote_that_occurs_twice_prefers_the_changed_lines(copies in 2..9_u32, changed in any::<prop::sample::Index>()) {
        let changed = changed.index(copies as usize) as u32;
        let body: String = (0..copies).map(|copy| format!(" f{copy}()\n{}save(user)\n", if copy == changed { '+' } else { ' ' })).collect();
        let diff = format!("@@ -1,{} +1,{} @@\n{body}", 2 * copies - 1, 2 * copies);
        prop_assert_eq!(lines(Form::Changed, &diff, "save(user)"), Some((2 * changed + 2, 2 * changed + 2)));
    }

    #[test]
    fn no_diff_or_quote_makes_a_panic_and_a_place_has_the_files_own_words(
        text in r"(diff --git a/é b/é\n|--- a/é\n\+\+\+ b/é\n|--- \n|@@ -[0-9]{1,10},[0-3] \+[0-9]{1,10} @@\n|@@\n|[-+ \\]?(é|a| |’|\r|-){0,3}\n){1,14}",
        quote in "(é|a| |'|-|\\+|\n){1,5}",
    ) {
        for file in Subject::of_text("change", &text).iter().flat_map(|subject| &subject.files) {
            if let Some((_, place)) = find_quote(file, &quote) {
                prop_assert!(place.line <= place.end_line && place.quote.split('\n').all(|line| file.text.contains(line)));
            }
        }
    }
}

#[test]
fn an_accent_is_the_same_whether_it_is_saved_with_its_letter_or_apart() {
    let (together, apart) = ("un caf\u{e9} \u{d55c}", "un cafe\u{301} \u{1112}\u{1161}\u{11ab}");
    for (text, quote) in [(together, apart), (apart, together)] {
        assert_eq!(place(Form::Text, &format!("Oui,\n{text}.\n"), quote).unwrap().quote, text);
        assert_eq!(lines(Form::Text, text, "un cafe"), None);
    }
}

#[test]
fn words_are_whole_and_lines_that_are_far_apart_are_no_span() {
    let text = "if unsafe(path):\n    limit = 1000\n設計書を読む。It’s “fine”.\n";
    for (quote, found) in [
        ("safe(path)", None),
        ("limit = 100", None),
        ("Limit = 1000", None),
        ("if unsafe(path): ... 1000", None),
        (" \n ", None),
        ("unsafe( path )", Some((1, 1))),
        ("`limit=1000`", Some((2, 2))),
        ("```python\nlimit = 1000\n```", Some((2, 2))),
        ("計書を\n読", Some((3, 3))),
        ("It's \"fine\".", Some((3, 3))),
    ] {
        assert_eq!(lines(Form::Text, text, quote), found, "{quote}");
    }
    let diff = "@@ -1,2 +1,2 @@\n keep()\n-old()\n+new()\n@@ -50,1 +50,2 @@\n far()\n+- item\n";
    for (quote, found) in
        [("new() far()", None), (" keep()\n-old()\n+new()", Some((1, 2))), ("+- item", Some((51, 51)))]
    {
        assert_eq!(lines(Form::Changed, diff, quote), found, "{quote}");
    }
}

#[test]
fn a_line_that_was_moved_is_placed_on_the_side_that_its_mark_names() {
    let diff = "@@ -1,2 +1,2 @@\n-check()\n send()\n+check()\n";
    assert_eq!(
        ["-check()", "+check()", "check()"].map(|quote| lines(Form::Changed, diff, quote).unwrap().0),
        [1, 2, 2]
    );
}

#[test]
fn lines_that_repeat_have_ids_of_their_own() {
    let file = SubjectFile::new("a.py", Form::Text, "save(user)\nfirst()\nsave(user)\nsecond()\n");
    let id = |quote| find_quote(&file, quote).unwrap().0;
    assert_eq!(id("save(user) first()"), id("user"));
    assert_ne!(id("save(user) first()"), id("save(user) second()"));
    // Other tools keep ids, so the hash must never change.
    assert_eq!(id("first()"), "F-9ffe1a85da0d");
}

const QUOTES: [&str; 6] = [HOLE, "log(name)", "def download():", "invented()", "also_invented()", ""];

/// The verdict when a seat raises each of `severities` on the quote of the same place, and the challenger rules so.
fn verdict_after(
    severities: Vec<&'static str>,
    rulings: Vec<(usize, &'static str, usize, usize)>,
) -> Verdict {
    let model = ScriptedModel::new(move |asked| {
        let ids = ids_in(&asked.call.user);
        let answer = if ids.is_empty() {
            let raised = severities
                .iter()
                .zip(QUOTES)
                .map(|(severity, quote)| titled(&format!("On {quote}"), finding(severity, APP, quote)));
            raises(&raised.collect::<Vec<_>>())
        } else {
            let id = |place: usize| &ids[place % ids.len()];
            let ruling = |&(on, ruling, of, quote): &(usize, &str, usize, usize)| json!({ "id": id(on), "ruling": ruling, "of": id(of), "path": APP, "quote": QUOTES[quote], "severity": "note" });
            json!({ "verdict": "Go", "rulings": Vec::from_iter(rulings.iter().map(ruling)) })
        };
        Some(says(&answer.to_string()))
    });
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build().unwrap();
    runtime.block_on(async {
        let squad = SquadAgent::builtin().model_backend(Arc::new(model)).build().unwrap();
        squad.review(ReviewSubject::text(APP, UNSAFE).seat("security")).await.unwrap().verdict
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, ..seeded() })]

    #[test]
    fn nothing_that_a_challenger_says_turns_a_blocker_into_a_go(
        mut severities in prop::collection::vec(prop::sample::select(vec!["note", "condition"]), QUOTES.len()),
        blocker in 0..QUOTES.len(),
        rulings in prop::collection::vec((0..6_usize, prop::sample::select(vec!["refuted", "duplicate", "duplicate", "upheld", "waived"]), 0..6_usize, 0..6_usize), 0..9),
    ) {
        severities[blocker] = "blocker";
        let has_evidence = rulings.iter().any(|(_, ruling, _, quote)| *ruling == "refuted" && *quote < 3);
        let is_invented = QUOTES[blocker].contains("invented");
        let least = if has_evidence || is_invented { Verdict::GoWithConditions } else { Verdict::Stop };
        prop_assert!(verdict_after(severities, rulings) >= least);
    }
}
