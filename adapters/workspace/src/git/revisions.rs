//! From the names of branches to the two ends of a change.

use squad_ports::workspace::{Commit, Revisions, Span, Unavailable};

use super::{Git, text};

/// In order of preference. A remote's branch comes first, since the local one is often behind it.
const DEFAULT_BRANCHES: [&str; 7] = [
    "refs/remotes/origin/HEAD",
    "refs/remotes/origin/main",
    "refs/remotes/origin/master",
    "refs/heads/main",
    "refs/heads/master",
    "refs/remotes/origin/trunk",
    "refs/heads/trunk",
];
const DEEPEN: &str = "fetch its history with `git fetch --unshallow`, or check out with `fetch-depth: 0` on GitHub or \
    `GIT_DEPTH: 0` on GitLab";

impl Git {
    /// It leaves `uncommitted` unset.
    pub(crate) fn revisions(&self, span: &Span) -> Result<Revisions, Unavailable> {
        let (named, head) = match span {
            Span::Committed { base, head } => (base.as_deref(), Some(self.named_commit("head", head)?)),
            Span::Working { base } => (base.as_deref(), self.commit("HEAD")?),
            Span::Staged => {
                let head = self.commit("HEAD")?;
                (head.is_some().then_some("HEAD"), head)
            }
            _ => return Err(Unavailable::new("this kind of change cannot be read from git")),
        };
        let mut revisions = Revisions::default();
        revisions.target = (named.is_some() || head.is_some()).then(|| self.target(named)).transpose()?;
        revisions.base = match (&revisions.target, &head) {
            (Some(target), Some(head)) => {
                Some(Commit::new(&target.repository, self.merge_base(named, &target.id, head)?))
            }
            (target, _) => target.clone(),
        };
        revisions.head = head;
        revisions.branch =
            self.branch(if let Span::Committed { head, .. } = span { head } else { "HEAD" })?;
        Ok(revisions)
    }

    fn branch(&self, name: &str) -> Result<Option<String>, Unavailable> {
        let full = self.line(&[
            "rev-parse",
            "--verify",
            "--quiet",
            "--symbolic-full-name",
            "--end-of-options",
            name,
        ])?;
        Ok(full.and_then(|full| Some(full.strip_prefix("refs/heads/")?.to_owned())))
    }

    /// The commit that `base` names, or else the default branch's last.
    pub(crate) fn target(&self, base: Option<&str>) -> Result<Commit, Unavailable> {
        let id = base.map_or_else(|| self.default_branch(), |name| self.named_commit("base", name))?;
        Ok(Commit::new(self.root.to_string_lossy(), id))
    }

    fn merge_base(&self, base: Option<&str>, tip: &str, head: &str) -> Result<String, Unavailable> {
        self.line(&["merge-base", tip, head])?.ok_or_else(|| {
            let base = base.map_or("the default branch".into(), |name| format!("the base {name:?}"));
            Unavailable::new(if self.is_shallow() {
                format!(
                    "this clone is shallow, and lacks the commit at which the change left {base}; {DEEPEN}"
                )
            } else {
                format!("the change has no commit in common with {base}; name another base")
            })
        })
    }

    fn default_branch(&self) -> Result<String, Unavailable> {
        for name in DEFAULT_BRANCHES {
            if let Some(id) = self.commit(name)? {
                return Ok(id);
            }
        }
        Err(Unavailable::new(format!(
            "this repository has no origin/HEAD, main, master or trunk to compare with; name a base, such as `--base \
             develop`, or `--base HEAD` for uncommitted work alone{}",
            self.if_shallow()
        )))
    }

    /// A CI job often has a branch only as the remote's.
    pub(crate) fn named_commit(&self, what: &str, name: &str) -> Result<String, Unavailable> {
        for spelling in [name.to_owned(), format!("refs/remotes/origin/{name}")] {
            if let Some(id) = self.commit(&spelling)? {
                return Ok(id);
            }
        }
        Err(Unavailable::new(format!(
            "the {what} {name:?} is no branch, tag or commit of this repository; check its spelling, or get it with `git \
             fetch`{}",
            self.if_shallow()
        )))
    }

    pub(super) fn commit(&self, name: &str) -> Result<Option<String>, Unavailable> {
        let found = self.line(&[
            "rev-parse",
            "--verify",
            "--quiet",
            "--end-of-options",
            &format!("{name}^{{commit}}"),
        ])?;
        // `^main` is valid too, and gives an id with that mark before it.
        Ok(found.filter(|id| id.bytes().all(|byte| byte.is_ascii_hexdigit())))
    }

    pub(super) fn empty_tree(&self) -> Result<String, Unavailable> {
        Ok(self.line(&["hash-object", "-t", "tree", "--stdin"])?.unwrap_or_default())
    }

    pub(super) fn if_shallow(&self) -> String {
        if self.is_shallow() { format!(". This clone is shallow: {DEEPEN}") } else { String::new() }
    }

    pub(super) fn is_shallow(&self) -> bool {
        self.line(&["rev-parse", "--is-shallow-repository"]).is_ok_and(|said| said.as_deref() == Some("true"))
    }

    pub(super) fn line(&self, arguments: &[&str]) -> Result<Option<String>, Unavailable> {
        Ok(self.attempt(arguments)?.map(|output| text(&output).trim().to_owned()))
    }
}
