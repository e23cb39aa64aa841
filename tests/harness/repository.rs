//! A real git repository, with none of this machine's settings.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

pub struct Repository {
    pub root: PathBuf,
}

impl Repository {
    /// On the branch `main`, with no commit.
    pub fn init(root: &Path) -> Self {
        fs::create_dir_all(root).unwrap();
        let repository = Self { root: root.into() };
        repository.git(&["init", "--quiet", "--initial-branch=main"]);
        repository
    }

    /// With `files` committed on `main`, and the branch `feature` checked out.
    pub fn branched(root: &Path, files: &[(&str, &str)]) -> Self {
        let repository = Self::init(root);
        repository.commit(files);
        repository.git(&["checkout", "--quiet", "-b", "feature"]);
        repository
    }

    #[track_caller]
    pub fn git(&self, arguments: &[&str]) -> String {
        let settings = ["user.name=Tests", "user.email=tests@example.com", "protocol.file.allow=always"];
        let output = Command::new("git")
            .args(settings.iter().flat_map(|setting| ["-c", setting]))
            .args(arguments)
            .current_dir(&self.root)
            .env_clear()
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .output()
            .unwrap();
        assert!(output.status.success(), "git {arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).into()
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    /// Writes `files` and commits all that there is.
    pub fn commit(&self, files: &[(&str, &str)]) -> String {
        files.iter().for_each(|(path, text)| self.write(path, text));
        self.git(&["add", "--all"]);
        self.git(&["commit", "--quiet", "--allow-empty", "--message", "Work"]);
        self.id("HEAD")
    }

    pub fn id(&self, name: &str) -> String {
        self.git(&["rev-parse", name]).trim().into()
    }
}
