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
}

const C_BLOCK: (&str, &str) = ("/*", "*/");
const MARKUP_BLOCK: (&str, &str) = ("<!--", "-->");
const LONG_QUOTES: [&str; 3] = ["\"\"\"", "'''", "`"];

impl Syntax {
    fn of(path: &str) -> Self {
        let name = path.rsplit('/').next().unwrap_or(path).to_lowercase();
        let kind = name.rsplit('.').next().unwrap_or_default();
        let (line, block): (&[&str], &[(&str, &str)]) = match kind {
            "c" | "cc" | "cjs" | "cpp" | "cs" | "cxx" | "dart" | "go" | "gradle" | "groovy" | "h" | "hpp"
            | "java" | "js" | "jsonc" | "jsx" | "kt" | "kts" | "less" | "m" | "mjs" | "mm" | "mts"
            | "proto" | "rs" | "scala" | "scss" | "sol" | "swift" | "ts" | "tsx" | "zig" | "bicep" => {
                (&["//"], &[C_BLOCK])
            }
            "hcl" | "php" | "tf" => (&["//", "#"], &[C_BLOCK]),
            "bash" | "cfg" | "cmake" | "conf" | "containerfile" | "dockerfile" | "ex" | "exs" | "jl"
            | "makefile" | "mk" | "nix" | "pl" | "ps1" | "py" | "pyi" | "r" | "rb" | "sh" | "toml"
            | "yaml" | "yml" | "zsh" => (&["#"], &[]),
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
        Self { line, block, has_docstrings: ["py", "pyi"].contains(&kind) }
    }

    /// Where each comment is in `text`.
    fn comments(self, text: &str) -> Vec<Range<usize>> {
        let mut comments = Vec::new();
        let mut last_of_code = None;
        let mut at = 0;
        while let Some(next) = text[at..].chars().next() {
            let (before, rest) = text.split_at(at);
            let up_to = |open: &str, close: &str| {
                rest[open.len()..].find(close).map(|end| open.len() + end + close.len())
            };
            // The `#` of `$#` and the `//` of an address open nothing.
            let stands_apart = before.ends_with(|last: char| last.is_whitespace() || ";,){}".contains(last));
            let is_line_comment = (at == 0 || stands_apart)
                && self.line.iter().any(|mark| rest.starts_with(mark))
                && !["#!", "#["].iter().any(|code| rest.starts_with(code));
            let long_quote = LONG_QUOTES.iter().find(|mark| rest.starts_with(**mark));
            let (length, is_comment) = if is_line_comment {
                (Some(rest.find('\n').unwrap_or(rest.len())), true)
            } else if let Some((open, close)) = self.block.iter().find(|(open, _)| rest.starts_with(open)) {
                (up_to(open, close), true)
            } else if let Some(mark) = long_quote {
                let opens_line = before.trim_end_matches([' ', '\t']).ends_with('\n') || at == 0;
                (
                    up_to(mark, mark),
                    self.has_docstrings && opens_line && matches!(last_of_code, None | Some(':')),
                )
            } else {
                (short_string(rest), false)
            };
            match length {
                Some(length) if is_comment => comments.push(at..at + length),
                _ if next.is_whitespace() => {}
                _ => last_of_code = Some(next),
            }
            at += length.unwrap_or(next.len_utf8());
        }
        comments
    }
}

/// The length of the string that `text` starts with, if it ends on its line. A lone `'` may be a lifetime.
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
            ("a.txt", "# A heading\n", "# A heading\n"),
        ];
        for (path, fixed, expected) in cases {
            assert_eq!(without_new_comments(path, fixed, "// old\n"), expected, "{path}");
        }
    }
}
