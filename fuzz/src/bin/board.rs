//! A `squad.yml`, beside an agent and a standard that it may name.

#![no_main]

use std::{io, sync::LazyLock};

use squad_cast::board::{BoardFile, Entry, Folder};
use squad_core::Cast;

static BUILTIN: LazyLock<Cast> = LazyLock::new(|| squad_cast::load(None).unwrap().cast);

struct Project<'a>([(&'a str, &'a str); 3]);

impl Folder for Project<'_> {
    fn entries(&self, path: &str) -> io::Result<Vec<Entry>> {
        let entry = |(file, _): &(&str, &str)| {
            let below = if path.is_empty() { *file } else { file.strip_prefix(path)?.strip_prefix('/')? };
            Some(Entry { name: below.split('/').next()?.into(), is_folder: below.contains('/') })
        };
        Ok(self.0.iter().filter_map(entry).collect())
    }

    fn has(&self, path: &str) -> io::Result<bool> {
        Ok(self.read(path).is_ok() || !self.entries(path)?.is_empty())
    }

    fn read(&self, path: &str) -> io::Result<String> {
        let file = self.0.iter().find(|(file, _)| *file == path);
        Ok(file.ok_or(io::ErrorKind::NotFound)?.1.into())
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let project = Project([
        ("squad.yml", text),
        ("agents/legal.md", "Check the licences."),
        ("rules/all.md", "Log no key."),
    ]);
    let file = BoardFile { folder: &project, file: "squad.yml".into(), name: "squad.yml".into() };
    if let Ok(cast) = file.lay_over(BUILTIN.clone(), &mut Vec::new()) {
        assert!(cast.board.digest().is_some());
    }
});
