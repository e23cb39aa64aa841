//! A change, file by file.

use std::{collections::HashSet, fs};

use squad_ports::workspace::{Contents, Form, Span, SubjectFile, Unavailable};

use super::{
    Git,
    blobs::Blobs,
    entries::{Attributes, Entry, LINK, SUBMODULE, Side},
    hunks::hunks,
    text, to_path,
};
use crate::{
    content::{Content, Gathered, cannot_read, read_file},
    documents::{PDF_START, ZIP_START, is_office_or_pdf},
};

impl Git {
    pub(crate) fn change(&self, span: &Span) -> Result<Contents, Unavailable> {
        let mut revisions = self.revisions(span)?;
        let uncommitted =
            if matches!(span, Span::Working { .. }) { self.uncommitted()? } else { HashSet::new() };
        revisions.uncommitted = *span == Span::Staged || !uncommitted.is_empty();
        let entries = self.entries(span, &revisions)?;
        // A working file may be listed only because its time has changed, so those are counted as they are read.
        let certain = entries.iter().filter(|entry| entry.sides().all(|side| side.blob.is_some()));
        squad_ports::workspace::check_file_count(certain.count())?;
        let attributes = match &revisions.base {
            Some(base) if !entries.is_empty() => self.attributes(&base.id, &entries)?,
            _ => Attributes::default(),
        };

        let mut reader = Reader {
            git: self,
            blobs: Blobs::of(self)?,
            attributes,
            uncommitted,
            subject: Gathered::default(),
        };
        for entry in &entries {
            reader.add(entry)?;
        }
        let mut contents = reader.subject.contents;
        contents.revisions = Some(revisions);
        Ok(contents)
    }
}

struct Reader<'a> {
    git: &'a Git,
    blobs: Blobs,
    attributes: Attributes,
    uncommitted: HashSet<Vec<u8>>,
    subject: Gathered,
}

impl Reader<'_> {
    fn add(&mut self, entry: &Entry) -> Result<(), Unavailable> {
        let path = text(entry.path());
        if entry.sides().next().is_some_and(|side| side.mode == SUBMODULE) {
            return self.subject.skip(&path, "a submodule; its files are in another repository");
        }
        let old = self.bytes(entry.old.as_ref(), &path)?;
        let new = self.bytes(entry.new.as_ref(), &path)?;
        let may_be_untouched = matches!((&entry.old, &entry.new), (Some(old), Some(new))
            if new.blob.is_none() && old.path == new.path && old.mode == new.mode);
        if may_be_untouched && old == new {
            return Ok(());
        }
        // A file that is moved among generated ones was written by someone.
        if entry.sides().all(|side| self.attributes.generated.contains(&side.path)) {
            return self.subject.skip(&path, "the base marks it as generated");
        }
        if is_office_or_pdf(&path) && (new.starts_with(PDF_START) || new.starts_with(ZIP_START)) {
            return self.subject.skip(&path, "binary; name it to review it as a document");
        }
        let old_text = Content::of(&old).into_text(&path)?;
        let is_working = entry.new.as_ref().is_some_and(|new| new.blob.is_none());
        let filter = self.attributes.filters.get(entry.path()).filter(|_| is_working);
        // What git keeps only in cipher is a secret, and the working file is its plain text.
        if filter.is_some_and(|name| old_text.is_none() || name.contains("crypt")) {
            return self.subject.skip(&path, "a git filter stores it in another form, such as encrypted");
        }
        let new_text = Content::of(&new).into_text(&path)?;
        let Some(new_text) = new_text.filter(|_| old_text.is_some() || entry.new.is_some()) else {
            let was_text = old_text.is_some_and(|text| !text.is_empty());
            return self
                .subject
                .skip(&path, if was_text { "binary now, though it was text" } else { "binary" });
        };
        let hunks = hunks(old_text.as_deref().unwrap_or_default(), &new_text);
        if may_be_untouched && hunks.is_empty() && !self.uncommitted.contains(entry.path()) {
            // Git gives a working file the line ends of its machine.
            return Ok(());
        }
        let has_unseen_change = hunks.is_empty() && old != new;
        self.subject.add(described(entry, path, hunks, has_unseen_change))
    }

    /// Of a link, they are the name of its target.
    fn bytes(&mut self, side: Option<&Side>, name: &str) -> Result<Vec<u8>, Unavailable> {
        let Some(side) = side.filter(|side| side.mode != SUBMODULE) else { return Ok(Vec::new()) };
        if let Some(id) = &side.blob {
            return self.blobs.get(id, name);
        }
        let file = self.git.root.join(to_path(&side.path));
        match fs::symlink_metadata(&file).map_err(|why| cannot_read(name, why))?.file_type() {
            kind if kind.is_file() => read_file(&file, name),
            kind if kind.is_symlink() => {
                let target = fs::read_link(&file).map_err(|why| cannot_read(name, why))?;
                Ok(target.into_os_string().into_encoded_bytes())
            }
            _ => Err(cannot_read(name, "it is not a regular file")),
        }
    }
}

fn described(entry: &Entry, path: String, hunks: String, has_unseen_change: bool) -> SubjectFile {
    let mut remarks = Vec::new();
    let mut renamed_from = None;
    let form = match (&entry.old, &entry.new) {
        (Some(old), Some(new)) => {
            renamed_from = (old.path != new.path).then(|| text(&old.path));
            remarks.extend((old.mode != new.mode).then(|| format!("mode {} to {}", old.mode, new.mode)));
            Form::Changed
        }
        (Some(_), None) => Form::Deleted,
        (None, _) => Form::Added,
    };
    if entry.sides().next().is_some_and(|side| side.mode == LINK) {
        remarks.push("a symbolic link, shown as the name of its target".into());
    }
    if has_unseen_change {
        remarks.push("only its line ends or its encoding differ".into());
    }
    let mut file = SubjectFile::new(path, form, hunks);
    file.renamed_from = renamed_from;
    file.remark = (!remarks.is_empty()).then(|| remarks.join("; "));
    file
}
