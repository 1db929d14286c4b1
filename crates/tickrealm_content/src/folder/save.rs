//! Replaces several files at once. They are written aside, committed by one rename, and then moved into place.

use std::{
    fs::{self, File},
    io::{self, ErrorKind, Write},
    path::{Component, Path, PathBuf},
    sync::Arc,
};

use super::{ContentFolder, staged};

/// New contents for one file.
#[derive(Clone, Debug)]
pub struct FileChange {
    /// From the game's folder.
    pub path: String,
    /// What it must hold now. No bytes stand for no file.
    pub before: Arc<[u8]>,
    /// What it will hold. No bytes remove it.
    pub after: Arc<[u8]>,
}

/// Why nothing was saved.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SaveError {
    /// The file does not hold what it was expected to.
    #[error("{0} has been changed by someone else")]
    Changed(String),
    /// The path, or a link on it, leads out of the folder.
    #[error("{0} lies outside the game's folder")]
    Outside(String),
    /// The file is marked as read-only.
    #[error("{0} is read-only")]
    ReadOnly(String),
    /// The disk has failed, or is full.
    #[error("the game's folder cannot be written: {0}")]
    Disk(#[from] io::Error),
}

impl ContentFolder {
    /// Makes all of `changes`, or none. After a crash the game loads with all or none too.
    pub fn save(&self, changes: &[FileChange]) -> Result<(), SaveError> {
        save(&self.root, changes, &mut || Ok(()))
    }

    /// Makes the folder [`WORK`](Self::WORK), which git ignores, and returns its path.
    pub fn make_work_folder(&self) -> io::Result<PathBuf> {
        make_work_folder(&self.root)
    }

    /// Completes a save that a crash has cut short, if there is one.
    pub fn finish_save(&self) -> Result<(), SaveError> {
        if staged::committed_folder(&self.root).exists() { self.save(&[]) } else { Ok(()) }
    }
}

/// It is called before each step. Tests make it fail.
type Checkpoint<'a> = &'a mut dyn FnMut() -> io::Result<()>;

fn make_work_folder(root: &Path) -> io::Result<PathBuf> {
    let work = root.join(ContentFolder::WORK);
    fs::create_dir_all(&work)?;
    if !work.join(".gitignore").exists() {
        fs::write(work.join(".gitignore"), "*\n")?;
    }
    Ok(work)
}

fn save(root: &Path, changes: &[FileChange], checkpoint: Checkpoint) -> Result<(), SaveError> {
    let work = make_work_folder(root)?;
    // Several worlds may share the folder.
    let lock = File::create(work.join("save.lock"))?;
    lock.lock()?;
    move_into_place(root, checkpoint)?;

    let staging = work.join("staging");
    _ = fs::remove_dir_all(&staging);
    let committed = stage(root, &staging, changes, checkpoint).and_then(|()| {
        checkpoint()?;
        Ok(fs::rename(&staging, staged::committed_folder(root))?)
    });
    committed.inspect_err(|_| _ = fs::remove_dir_all(&staging))?;
    sync_folder(&work);
    if let Err(error) = move_into_place(root, checkpoint) {
        bevy::log::warn!(%error, "the save is complete, but some files wait in {}", work.display());
    }
    Ok(())
}

fn stage(
    root: &Path,
    staging: &Path,
    changes: &[FileChange],
    checkpoint: Checkpoint,
) -> Result<(), SaveError> {
    fs::create_dir(staging)?;
    for FileChange { path, after, .. } in changes {
        let (target, staged) = (resolve(root, Path::new(path))?, staging.join(path));
        let permissions = target.metadata().map(|it| it.permissions()).ok();
        if permissions.as_ref().is_some_and(fs::Permissions::readonly) {
            return Err(SaveError::ReadOnly(path.clone()));
        }
        checkpoint()?;
        let folder = staged.parent().unwrap_or(staging);
        fs::create_dir_all(folder)?;
        let mut file = File::create(&staged)?;
        file.write_all(after)?;
        permissions.map(|it| file.set_permissions(it)).transpose()?;
        // A file from a machine whose clock is ahead must not pass for one that was changed after the save.
        let ahead = target
            .metadata()
            .and_then(|it| it.modified())
            .ok()
            .filter(|&it| it > std::time::SystemTime::now());
        ahead.map(|time| file.set_modified(time)).transpose()?;
        file.sync_all()?;
        sync_folder(folder);
    }
    // This comes last, so that as little time as possible passes between it and the commit.
    for FileChange { path, before, .. } in changes {
        let held = match fs::read(root.join(path)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            other => other?,
        };
        if *held != **before {
            return Err(SaveError::Changed(path.clone()));
        }
    }
    Ok(())
}

fn move_into_place(root: &Path, checkpoint: Checkpoint) -> Result<(), SaveError> {
    for path in staged::paths(root) {
        checkpoint()?;
        let Some(staged) = staged::replacement(root, &path) else { continue };
        let target = resolve(root, &path)?;
        let folder = target.parent().unwrap_or(root);
        fs::create_dir_all(folder)?;
        let is_removal = staged.metadata()?.len() == 0;
        fs::rename(staged, &target)?;
        if is_removal {
            fs::remove_file(&target)?;
        }
        sync_folder(folder);
    }
    match fs::remove_dir_all(staged::committed_folder(root)) {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(error.into()),
        _ => Ok(()),
    }
}

/// Where `path` really is, after links. The file and its folders need not exist.
fn resolve(root: &Path, path: &Path) -> Result<PathBuf, SaveError> {
    let outside = || SaveError::Outside(path.display().to_string());
    if !path.components().all(|it| matches!(it, Component::Normal(_))) {
        return Err(outside());
    }
    let (root, full) = (root.canonicalize()?, root.canonicalize()?.join(path));
    let existing = full.ancestors().find(|it| it.symlink_metadata().is_ok()).ok_or_else(outside)?;
    let mut real =
        existing.canonicalize().ok().filter(|it| it.starts_with(&root)).ok_or_else(outside)?;
    real.extend(full.strip_prefix(existing).map_err(|_| outside())?);
    Ok(real)
}

/// Makes a rename last through a power cut. Windows cannot open a folder, and needs no such step.
fn sync_folder(folder: &Path) {
    _ = File::open(folder).and_then(|it| it.sync_all());
}

#[cfg(test)]
mod tests {
    use std::panic::{AssertUnwindSafe, catch_unwind};

    use super::*;
    use crate::{ContentSource, schema::Schema};

    const OLD: [(&str, &str); 3] = [("a.ron", "old a"), ("b/c.ron", "old c"), ("gone.ron", "old")];
    const NEW: [(&str, &str); 3] = [("a.ron", "new a"), ("b/c.ron", "new c"), ("d/new.ron", "new")];

    fn game() -> (tempfile::TempDir, Vec<FileChange>) {
        let root = tempfile::tempdir().unwrap();
        fs::create_dir(root.path().join("b")).unwrap();
        OLD.iter().for_each(|(path, text)| fs::write(root.path().join(path), text).unwrap());
        let text = |all: [(&str, &str); 3], path| {
            all.iter().find(|it| it.0 == path).map_or("", |it| it.1).as_bytes().into()
        };
        let changes = ["a.ron", "b/c.ron", "d/new.ron", "gone.ron"].map(|path| FileChange {
            path: path.to_owned(),
            before: text(OLD, path),
            after: text(NEW, path),
        });
        (root, changes.to_vec())
    }

    /// What the loader would read.
    fn loads(root: &Path, expected: [(&str, &str); 3]) -> bool {
        let source = ContentSource::folder(root);
        let files = source.read_own(&Schema::default(), &mut Vec::new()).files;
        let found: Vec<_> = files
            .iter()
            .filter(|it| !it.text.is_empty())
            .map(|it| (source.relative(&it.path), &*it.text))
            .collect();
        found == expected.map(|(path, text)| (path.to_owned(), text))
    }

    fn fail_at(step: usize, crashes: bool) -> impl FnMut() -> io::Result<()> {
        let mut steps = 0..;
        move || match steps.next() == Some(step) {
            true if crashes => std::panic::resume_unwind(Box::new(())),
            true => Err(ErrorKind::StorageFull.into()),
            false => Ok(()),
        }
    }

    #[test]
    fn an_editors_save_that_crashes_or_fills_the_disk_at_any_step_leaves_the_old_files_or_the_new()
    {
        for crashes in [false, true] {
            let mut outcomes = Vec::new();
            for step in 0..10 {
                let (root, changes) = game();
                let attempt = || save(root.path(), &changes, &mut fail_at(step, crashes));
                let reported = catch_unwind(AssertUnwindSafe(attempt)).ok().map(|it| it.is_ok());
                let is_new = loads(root.path(), NEW);
                assert!(is_new || loads(root.path(), OLD), "a mix after step {step}");
                assert!(reported.is_none_or(|it| it == is_new), "the wrong answer at step {step}");

                save(root.path(), &[], &mut || Ok(())).unwrap();
                assert!(
                    staged::paths(root.path()).is_empty()
                        && loads(root.path(), if is_new { NEW } else { OLD })
                );
                assert_eq!(root.path().join("gone.ron").exists(), !is_new);
                outcomes.push(is_new);
            }
            assert_eq!(outcomes, [[false; 5], [true; 5]].concat());
        }
    }

    #[test]
    fn a_text_editors_change_after_a_crashed_save_is_kept() {
        let (root, changes) = game();
        _ = catch_unwind(AssertUnwindSafe(|| save(root.path(), &changes, &mut fail_at(5, true))));
        let mut file = File::create(root.path().join("a.ron")).unwrap();
        file.write_all(b"by hand").unwrap();
        file.set_modified(std::time::SystemTime::now() + std::time::Duration::from_secs(5))
            .unwrap();

        save(root.path(), &[], &mut || Ok(())).unwrap();
        assert!(loads(root.path(), [("a.ron", "by hand"), NEW[1], NEW[2]]));
    }

    #[test]
    #[cfg(unix)]
    fn an_editors_save_refuses_changed_files_and_paths_that_leave_the_folder() {
        let ((root, mut changes), elsewhere) = (game(), tempfile::tempdir().unwrap());
        std::os::unix::fs::symlink(elsewhere.path(), root.path().join("link")).unwrap();
        let absolute = elsewhere.path().join("x.ron").display().to_string();
        for path in ["../x.ron", "b/../../x.ron", "link/x.ron", "link/deeper/x.ron", &absolute] {
            path.clone_into(&mut changes[2].path);
            assert!(
                matches!(save(root.path(), &changes, &mut || Ok(())), Err(SaveError::Outside(_))),
                "{path}"
            );
        }
        assert_eq!(fs::read_dir(elsewhere.path()).unwrap().count(), 0);

        changes[1].before = b"something else".as_slice().into();
        assert!(matches!(
            save(root.path(), &changes[..2], &mut || Ok(())),
            Err(SaveError::Changed(_))
        ));
        assert!(loads(root.path(), OLD));
    }
}
