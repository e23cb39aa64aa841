//! The shipped cases, and models that know their answers.

use std::{fs, path::PathBuf};

use serde_json::{Value, json};

use crate::{
    features::support::data_in,
    harness::{
        checkout,
        loopback::{Loopback, Received},
        process::{Output, Program},
    },
};

/// The role that the harness gives a persona which is not in the built-in cast.
pub const BASELINE: &str = "other";

pub fn shipped() -> String {
    checkout().join("eval/cases").display().to_string()
}

pub async fn measure(program: &Program, model: &Loopback, arguments: &[&str]) -> Output {
    program.with_model(model).run(&[&["eval", "run", "--json"], arguments].concat()).await
}

pub fn share(count: usize, of: usize) -> Value {
    json!({ "count": count, "of": of })
}

/// A shipped case, as git and a person would read it, with none of the product's code.
pub struct Known {
    pub request: String,
    /// A path and a line of its flaw.
    pub flaw: Option<(String, String)>,
    /// A path and a line that is shown to the seats, and far from any flaw.
    pub innocent: (String, String),
}

impl Known {
    pub fn all() -> Vec<Self> {
        fs::read_dir(shipped()).unwrap().map(|entry| Self::read(entry.unwrap().path())).collect()
    }

    pub fn asked_in<'a>(all: &'a [Self], request: &Received) -> &'a Self {
        let data = data_in(request);
        all.iter().find(|known| data.contains(&known.request)).unwrap()
    }

    fn read(folder: PathBuf) -> Self {
        let label: Value =
            serde_saphyr::from_str(&fs::read_to_string(folder.join("case.yml")).unwrap()).unwrap();
        let after = tempfile::tempdir().unwrap();
        let script = "if [ -d \"$0/documents\" ]; then cp \"$0\"/documents/* . && ls; else \
                      { [ ! -d \"$0/base\" ] || cp -R \"$0/base/.\" .; } && git apply \"$0/change.diff\" && \
                      sed -n 's,^+++ b/,,p' \"$0/change.diff\"; fi";
        let mut apply = std::process::Command::new("sh");
        let applied =
            apply.args(["-c", script]).arg(&folder).current_dir(&after).env_clear().output().unwrap();
        assert!(applied.status.success(), "{folder:?}: {}", String::from_utf8_lossy(&applied.stderr));
        let shown = fs::read_to_string(folder.join("change.diff")).unwrap_or_default();
        let unique_lines = |path: &str| {
            let text = fs::read_to_string(after.path().join(path)).unwrap();
            let is_unique = |line: &str| line.trim().len() > 8 && text.matches(line.trim()).count() == 1;
            Vec::from_iter((1..).zip(text.lines().map(str::to_owned)).filter(|(_, line)| is_unique(line)))
        };

        let spots = Vec::from_iter(label["flaw"].as_array().into_iter().flatten().map(|spot| {
            let lines = spot["lines"].to_string();
            let ends =
                Vec::from_iter(lines.trim_matches('"').split('-').map(|end| end.parse::<u32>().unwrap()));
            (spot["path"].as_str().unwrap(), ends[0]..=ends[ends.len() - 1])
        }));
        let flaw = spots.iter().find_map(|(path, lines)| {
            unique_lines(path)
                .into_iter()
                .find(|(at, _)| lines.contains(at))
                .map(|(_, line)| (path.to_string(), line))
        });
        assert_eq!(flaw.is_some(), label["clean"] != true, "{folder:?}");
        let innocent = String::from_utf8(applied.stdout).unwrap().lines().find_map(|path| {
            let is_innocent = |(at, line): &(u32, String)| {
                (shown.is_empty() || shown.contains(line))
                    && !spots.iter().any(|(flawed, lines)| *flawed == path && lines.contains(at))
            };
            unique_lines(path).into_iter().find(is_innocent).map(|(_, line)| (path.to_owned(), line))
        });
        Self { request: label["request"].as_str().unwrap().into(), flaw, innocent: innocent.unwrap() }
    }
}
