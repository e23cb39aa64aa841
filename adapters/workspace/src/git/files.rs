//! One commit's files and folders, for a reader that must have a file whole or know why not.

use std::{
    cell::RefCell,
    collections::{BTreeMap, HashMap},
    io,
};

use squad_ports::workspace::Commit;

use super::{Git, blobs::Blobs, entries::LINK, fields, text};

const FOLDER: &str = "040000";

/// The mode and the object of each name in a folder.
type Listing = BTreeMap<String, (String, String)>;

/// Its calls wait for git.
pub struct CommitFiles {
    git: Git,
    commit: String,
    /// By folder.
    listings: RefCell<HashMap<String, Listing>>,
    blobs: RefCell<Option<Blobs>>,
}

impl CommitFiles {
    pub fn of(commit: &Commit) -> Self {
        let git = Git::at(commit.repository.clone().into());
        Self { git, commit: commit.id.clone(), listings: RefCell::default(), blobs: RefCell::default() }
    }

    /// The names in `folder`, which is empty for the top, each with whether it is a folder.
    pub fn entries(&self, folder: &str) -> io::Result<Vec<(String, bool)>> {
        self.in_listing(folder, |names| {
            names.iter().map(|(name, (mode, _))| (name.clone(), mode == FOLDER)).collect()
        })
    }

    pub fn has(&self, path: &str) -> io::Result<bool> {
        Ok(self.entry(path)?.is_some())
    }

    pub fn bytes(&self, path: &str) -> io::Result<Vec<u8>> {
        let (mode, object) = self.entry(path)?.ok_or(io::ErrorKind::NotFound)?;
        if mode == LINK {
            return Err(io::Error::other(
                "it is a link, which is not followed in a commit; name what it leads to",
            ));
        }
        if !mode.starts_with("100") {
            return Err(io::Error::other(
                "it is a submodule or a folder, whose files this commit does not hold",
            ));
        }
        let mut blobs = self.blobs.borrow_mut();
        let blobs = match &mut *blobs {
            Some(blobs) => blobs,
            none => none.insert(Blobs::of(&self.git).map_err(io::Error::other)?),
        };
        blobs.get(&object, path).map_err(io::Error::other)
    }

    fn entry(&self, path: &str) -> io::Result<Option<(String, String)>> {
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
        self.in_listing(folder, |names| names.get(name).cloned())
    }

    fn in_listing<T>(&self, folder: &str, look: impl FnOnce(&Listing) -> T) -> io::Result<T> {
        let mut listings = self.listings.borrow_mut();
        if !listings.contains_key(folder) {
            let inside = format!("{folder}/");
            let mut arguments = vec!["ls-tree", "-z", "--full-tree", "--end-of-options", &self.commit];
            arguments.extend((!folder.is_empty()).then_some(inside.as_str()));
            let listing = self.git.output(&arguments).map_err(io::Error::other)?;
            let names = fields(&listing).filter_map(|record| {
                let record = text(record);
                let (facts, path) = record.split_once('\t')?;
                let (mode, object) = (facts.split(' ').next()?, facts.rsplit(' ').next()?);
                Some((path.rsplit('/').next()?.to_owned(), (mode.to_owned(), object.to_owned())))
            });
            listings.insert(folder.into(), names.collect());
        }
        Ok(look(&listings[folder]))
    }
}
