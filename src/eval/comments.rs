//! Finds the comments of a source file, well enough to take out those that a fix added.
//!
//! It knows marks and strings, and no grammar. A string that runs over several lines is known only in triple quotes or
//! backticks.

use std::{collections::HashSet, ops::Range};

#[derive(Clone, Copy)]
struct Syntax {
    line: &'static [&'static str],
    block: &'static [(&'static str, &'static str)],
    has_docstrings: bool,
    has_lifetimes: bool,
}

const C_BLOCK: (&str, &str) = ("/*", "*/");
const MARKUP_BLOCK: (&str, &str) = ("<!--", "-->");
const DOCSTRINGS: [(&str, &str); 3] = [("\"\"\"", "\"\"\""), ("r\"\"\"", "\"\"\""), ("'''", "'''")];
const LONG_QUOTES: [&str; 3] = ["\"\"\"", "'''", "`"];

impl Syntax {
    fn of(path: &str) -> Self {
        let name = path.rsplit('/').next().unwrap_or(path).to_lowercase();
        let kind =
            if name.starts_with("dockerfile") { "sh" } else { name.rsplit('.').next().unwrap_or_default() };
        let (line, block): (&[&str], &[(&str, &str)]) =
            match kind {
                "c" | "cc" | "cjs" | "cpp" | "cs" | "cxx" | "dart" | "go" | "gradle" | "groovy" | "h"
                | "hpp" | "java" | "js" | "jsonc" | "jsx" | "kt" | "kts" | "less" | "m" | "mjs" | "mm"
                | "mts" | "proto" | "rs" | "scala" | "scss" | "sol" | "swift" | "ts" | "tsx" | "zig"
                | "bicep" => (&["//"], &[C_BLOCK]),
                "hcl" | "php" | "tf" => (&["//", "#"], &[C_BLOCK]),
                "bash" | "cfg" | "cmake" | "conf" | "env" | "ex" | "exs" | "jl" | "makefile" | "mk"
                | "nix" | "pl" | "ps1" | "py" | "pyi" | "r" | "properties" | "sh" | "toml" | "yaml"
                | "yml" | "zsh" => (&["#"], &[]),
                "rb" => (&["#"], &[("=begin", "\n=end")]),
                "elm" | "hs" | "lua" | "sql" => (&["--"], &[C_BLOCK, ("{-", "-}")]),
                "clj" | "el" | "ini" | "lisp" => (&[";"], &[]),
                "erl" | "tex" => (&["%"], &[]),
                "css" => (&[], &[C_BLOCK]),
                "html" | "svelte" | "vue" => (&["//"], &[C_BLOCK, MARKUP_BLOCK]),
                "md" | "xml" => (&[], &[MARKUP_BLOCK]),
                // Most likely a script.
                _ if !name.contains('.') => (&["#"], &[]),
                _ => (&[], &[]),
            };
        Self { line, block, has_docstrings: ["py", "pyi"].contains(&kind), has_lifetimes: kind == "rs" }
    }

    /// Where each comment is in `text`.
    fn comments(self, text: &str) -> Vec<Range<usize>> {
        let mut comments = Vec::new();
        let mut last_of_code = None;
        let mut at = 0;
        while let Some(next) = text[at..].chars().next() {
            let (before, rest) = text.split_at(at);
            if let Some(length) = self.comment(before, rest, last_of_code) {
                comments.push(at..at + length);
                at += length;
            } else {
                last_of_code = if next.is_whitespace() { last_of_code } else { Some(next) };
                at += self.string(before, rest).unwrap_or(next.len_utf8());
            }
        }
        comments
    }

    /// The length of the one that `rest` starts with.
    fn comment(self, before: &str, rest: &str, last_of_code: Option<char>) -> Option<usize> {
        // The `#` of `$#`, the `//` of an address and the `/*` of a pattern open nothing.
        before
            .chars()
            .next_back()
            .is_none_or(|last| last.is_whitespace() || ";,(){}>".contains(last))
            .then_some(())?;
        if self.line.iter().any(|mark| rest.starts_with(mark)) {
            let is_directive = ["#!", "#[", "//go:"].iter().any(|code| rest.starts_with(code));
            return (!is_directive).then(|| rest.find('\n').unwrap_or(rest.len()));
        }
        let may_be_docstring = self.has_docstrings
            && matches!(last_of_code, None | Some(':'))
            && !rest.starts_with(char::is_whitespace)
            && before.trim_end_matches([' ', '\t']).chars().next_back().is_none_or(|last| last == '\n');
        let marks = self.block.iter().chain(DOCSTRINGS.iter().filter(|_| may_be_docstring));
        marks.into_iter().find_map(|(open, close)| enclosed(rest, open, close))
    }

    /// The same, for a string.
    fn string(self, before: &str, rest: &str) -> Option<usize> {
        let is_in_pattern = before.ends_with(['/', '[', '\\', '^', '|']);
        let is_lifetime =
            self.has_lifetimes && rest.starts_with('\'') && !rest.chars().skip(2).take(2).any(|c| c == '\'');
        match LONG_QUOTES.iter().find(|mark| rest.starts_with(**mark)) {
            Some(&"`") if is_in_pattern => None,
            Some(mark) => enclosed(rest, mark, mark),
            None => short_string(rest).filter(|_| !is_lifetime),
        }
    }
}

fn enclosed(text: &str, open: &str, close: &str) -> Option<usize> {
    text.strip_prefix(open)?.find(close).map(|inside| open.len() + inside + close.len())
}

/// The length of the string that `text` starts with, if it ends on its line.
fn short_string(text: &str) -> Option<usize> {
    const MOST_BYTES: usize = 2_000;
    let mut bytes = text.bytes().enumerate().take(MOST_BYTES).take_while(|(_, byte)| *byte != b'\n');
    let (_, quote) = bytes.next().filter(|(_, first)| b"\"'".contains(first))?;
    while let Some((at, byte)) = bytes.next() {
        if byte == quote {
            return Some(at + 1);
        } else if byte == b'\\' {
            bytes.next();
        }
    }
    None
}

/// `text` without the comments that `earlier` lacks. A line that held nothing else goes too.
pub(super) fn without_new_comments(path: &str, text: &str, earlier: &str) -> String {
    let syntax = Syntax::of(path);
    let known: HashSet<&str> = syntax.comments(earlier).into_iter().map(|at| earlier[at].trim()).collect();
    let mut kept = String::new();
    let mut from = 0;
    for comment in syntax.comments(text).into_iter().filter(|at| !known.contains(text[at.clone()].trim())) {
        kept += &text[from..comment.start];
        from = comment.end;
        if let Some(next_line) = text[from..].trim_start_matches([' ', '\t']).strip_prefix('\n') {
            kept.truncate(kept.trim_end_matches([' ', '\t']).len());
            if kept.is_empty() || kept.ends_with('\n') {
                from = text.len() - next_line.len();
            }
        }
    }
    kept + &text[from..]
}

/// The numbers of the lines that hold more than comments and white space.
pub(super) fn lines_of_code(path: &str, text: &str) -> HashSet<u32> {
    let mut bytes = text.as_bytes().to_vec();
    for comment in Syntax::of(path).comments(text) {
        bytes[comment].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
    }
    let lines = bytes.split(|byte| *byte == b'\n').zip(1..);
    lines.filter(|(line, _)| !line.trim_ascii().is_empty()).map(|(_, number)| number).collect()
}

#[cfg(test)]
mod tests {
    use super::without_new_comments;

    #[test]
    fn only_new_comments_go() {
        let cases = [
            ("a.rs", "// old\n    // new\nf::<'a>(); // new\n", "// old\nf::<'a>();\n"),
            (
                "a.js",
                "/**\n * new\n */\nget('http://x // y', `\n// z`);\n",
                "get('http://x // y', `\n// z`);\n",
            ),
            ("a.c", "f(a, /* new */ b); // old\n", "f(a,  b); // old\n"),
            ("a.py", "def f():\n    \"\"\"New.\n    \"\"\"\n    g('#')  # new\n", "def f():\n    g('#')\n"),
            ("a.py", "run(\n    \"\"\"SELECT 1 # n\"\"\"\n)\n", "run(\n    \"\"\"SELECT 1 # n\"\"\"\n)\n"),
            ("bin/run", "#!/bin/sh\n# new\necho $# \"é # b\"\n", "#!/bin/sh\necho $# \"é # b\"\n"),
            ("a.sql", "SELECT '--'; -- new\n", "SELECT '--';\n"),
            (
                "a.js",
                "p.replace(/\\/*$/, /`/);\nf(2); // new\n/** new `x` */\n",
                "p.replace(/\\/*$/, /`/);\nf(2);\n",
            ),
            ("a.rs", "fn g(x: &'static str, '\"') { // don't \"\n", "fn g(x: &'static str, '\"') {\n"),
            ("a.py", "def f():\n    r\"\"\"New.\"\"\"\n    g()\n", "def f():\n    g()\n"),
            ("a.rb", "=begin\nnew\n=end\nf\n", "f\n"),
            ("a.go", "//go:build linux\n", "//go:build linux\n"),
            ("Dockerfile.prod", "# new\nUSER app\n", "USER app\n"),
            ("a.txt", "# A heading\n", "# A heading\n"),
        ];
        for (path, fixed, expected) in cases {
            assert_eq!(without_new_comments(path, fixed, "// old\n"), expected, "{path}");
        }
    }
}
