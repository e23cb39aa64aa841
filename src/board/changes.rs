//! Which of a change's files would alter its own judges.

use super::Board;

/// What a board's file may be called.
pub const FILE_NAMES: [&str; 2] = ["squad.yml", "squad.yaml"];
/// Where casts and agents are kept, whether or not this board reads them.
const USUAL_FOLDERS: [&str; 3] = [".github/agents", ".github/instructions/squad", ".claude/agents"];

impl Board {
    /// Those of `paths` that are a board, an agent or one of this board's standards.
    pub fn sources_among<'p>(&self, paths: impl IntoIterator<Item = &'p str>) -> Vec<String> {
        let own = self.sources.iter().map(String::as_str);
        let sources: Vec<String> =
            own.chain(FILE_NAMES).chain(USUAL_FOLDERS).map(|source| format!("{source}/")).collect();
        let is_source = |path: &&str| {
            let mut spellings = [*path].into_iter().chain(self.own_path(path)).map(|path| format!("{path}/"));
            spellings.any(|path| sources.iter().any(|source| path.starts_with(source)))
        };
        let mut found: Vec<String> = paths.into_iter().filter(is_source).map(str::to_owned).collect();
        found.sort();
        found.dedup();
        found
    }
}
