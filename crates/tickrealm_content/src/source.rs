use std::{
    collections::BTreeMap,
    ffi::OsStr,
    fs,
    io::{self, Read},
    path::{Component, Path, PathBuf},
    sync::{Arc, OnceLock},
};

use bevy::prelude::*;
use tickrealm_core::normalize_nfc;
use walkdir::WalkDir;

use crate::{
    Content, ContentError,
    encoding::clean_text,
    extending::{self, Bases},
    folder::{FileStamp, staged},
    media::{self, MAX_MEDIA_BYTES, MAX_TOTAL_MEDIA_BYTES, MediaFiles},
    schema::Schema,
    translation::CatalogFile,
};

const MAX_FILE_BYTES: usize = 16 << 20;

/// Where a game's content comes from: a folder, files held in memory, or both, merged.
///
/// Text files are UTF-8, or UTF-16 with a byte order mark, and hold at most 16 MiB each.
#[derive(Resource, Clone, Debug, Default)]
pub struct ContentSource {
    pub(crate) folder: Option<PathBuf>,
    pub(crate) is_watched: bool,
    pub(crate) files: Vec<(String, Arc<[u8]>)>,
    pub(crate) bases: Bases,
}

/// A decoded file.
pub(crate) struct File {
    pub(crate) path: String,
    pub(crate) text: String,
    pub(crate) file_type: FileType,
    line_starts: OnceLock<Vec<usize>>,
}

impl File {
    pub(crate) fn new(path: String, text: String, file_type: FileType) -> Self {
        Self { path, text, file_type, line_starts: OnceLock::new() }
    }

    /// The line that holds the byte `at`: its number from 1, where it starts, and its text.
    pub(crate) fn line_at(&self, at: usize) -> (usize, usize, &str) {
        let starts = self.line_starts.get_or_init(|| {
            let later = self.text.match_indices('\n').map(|(end, _)| end + 1);
            std::iter::once(0).chain(later).collect()
        });
        let number = starts.partition_point(|&start| start <= at);
        let start = starts[number - 1];
        let end = starts.get(number).map_or(self.text.len(), |next| next - 1);
        let line = &self.text[start..end];
        (number, start, line.strip_suffix('\r').unwrap_or(line))
    }
}

#[derive(Clone, PartialEq)]
pub(crate) enum FileType {
    /// The game's RON.
    Definitions,
    /// RON that the loader generated. Only such a file may list media.
    Generated,
    /// A plugin's RON, which the game's may replace.
    Standard,
    /// A [`TextFile`](crate::TextFile) of this kind, with its id.
    Text(&'static str, String),
    /// A [`Media`](crate::Media), with its id.
    Media(String),
    /// A gettext catalogue, with the tag of its language.
    Catalog(String),
}

/// A file of a game's folder.
pub(crate) struct DiskFile {
    file_type: FileType,
    pub(crate) path: PathBuf,
    /// Where its contents are. After a crash in the middle of a save, that may be elsewhere.
    real: PathBuf,
}

impl DiskFile {
    pub(crate) fn stamp(&self) -> FileStamp {
        self.real.metadata().and_then(|it| Ok((it.len(), it.modified()?))).ok()
    }
}

/// All that a source holds.
pub(crate) struct SourceFiles {
    pub(crate) files: Vec<File>,
    pub(crate) media: MediaFiles,
    pub(crate) catalogs: Vec<CatalogFile>,
}

impl ContentSource {
    /// Every `.ron` file, script, catalogue and media file in `folder` and below it. Names that start with `.` or `~$`
    /// are skipped.
    pub fn folder(folder: impl Into<PathBuf>) -> Self {
        Self { folder: Some(folder.into()), ..default() }
    }

    /// Makes a server [`reload`](crate::reload) whenever a file in the folder is saved, added or removed.
    #[must_use]
    pub fn watched(self) -> Self {
        Self { is_watched: self.folder.is_some(), ..self }
    }

    /// `path`, as errors give it, without the folder in front.
    pub(crate) fn relative(&self, path: &str) -> String {
        let inside = self.folder.as_ref().and_then(|it| Path::new(path).strip_prefix(it).ok());
        inside.map_or(path.to_owned(), id_of)
    }

    /// Adds a file from memory. Errors call it `path`.
    #[must_use]
    pub fn with_file(mut self, path: impl Into<String>, contents: impl AsRef<[u8]>) -> Self {
        self.files.push((path.into(), contents.as_ref().into()));
        self
    }

    /// Lets a file say `extends: "NAME"`, to build on the game that `base` gives.
    #[must_use]
    pub fn with_base(mut self, name: &'static str, base: fn() -> Self) -> Self {
        self.bases.insert(name, base);
        self
    }

    /// The contents of the file whose id is `path`, if this source has it.
    pub fn media(&self, path: &str) -> Option<Vec<u8>> {
        let held = self.files.iter().find(|(name, _)| id_of(Path::new(name)) == path);
        // The path may come from an untrusted server, so it must not leave the folder.
        let stays_inside =
            Path::new(path).components().all(|it| matches!(it, Component::Normal(_)));
        let on_disk =
            || Some(self.folder.as_ref()?.join(path)).filter(|it| stays_inside && it.is_file());
        held.map(|(_, bytes)| bytes.to_vec())
            .or_else(|| read_bounded(&on_disk()?, MAX_MEDIA_BYTES).ok())
    }

    /// Every file that `content` is read from, with its path under the folder. Passing them to
    /// [`with_file`](Self::with_file) gives the same game, even where what it extends is not at hand.
    pub fn files(&self, content: &Content) -> io::Result<Vec<(String, Arc<[u8]>)>> {
        let mut errors = Vec::new();
        let SourceFiles { files, media, catalogs } = self.read(&content.schema, &mut errors);
        if let Some(error) = errors.first() {
            return Err(io::Error::other(error.one_line()));
        }
        let texts = files.into_iter().chain(catalogs.into_iter().filter_map(|it| it.file.ok()));
        let texts = texts.filter_map(|File { path, text, file_type, .. }| match file_type {
            FileType::Generated | FileType::Standard => None,
            FileType::Text(_, id) => Some((id, text.into_bytes().into())),
            _ => Some((self.relative(&path), text.into_bytes().into())),
        });
        Ok(texts.chain(media).collect())
    }

    /// The files of the folder that are content.
    pub(crate) fn on_disk(&self, schema: &Schema, errors: &mut Vec<ContentError>) -> Vec<DiskFile> {
        let Some(folder) = &self.folder else { return Vec::new() };
        let (mut paths, staged) = (find_files(folder, errors), staged::paths(folder));
        paths.extend(staged.iter().map(|it| folder.join(it)).filter(|it| !it.exists()));
        paths.sort();
        let classify = |path: PathBuf| {
            let inside = path.strip_prefix(folder).ok()?;
            let real = staged
                .iter()
                .find(|it| *it == inside)
                .and_then(|it| staged::replacement(folder, it));
            Some(DiskFile {
                file_type: file_type_of(inside, schema)?,
                real: real.unwrap_or_else(|| path.clone()),
                path,
            })
        };
        paths.into_iter().filter_map(classify).collect()
    }

    pub(crate) fn read(&self, schema: &Schema, errors: &mut Vec<ContentError>) -> SourceFiles {
        let mut all = self.read_own(schema, errors);
        extending::merge(&mut all, &self.bases, schema, errors);
        let list =
            File::new("the list of media".into(), media::list(&all.media), FileType::Generated);
        let standard = schema
            .standard
            .iter()
            .map(|(path, text)| File::new(path.clone(), text.clone(), FileType::Standard));
        all.files.extend([list].into_iter().chain(standard));
        all
    }

    /// Without the game that it extends, and without what plugins add.
    pub(crate) fn read_own(&self, schema: &Schema, errors: &mut Vec<ContentError>) -> SourceFiles {
        let limit_of = |file_type: &FileType| {
            if let FileType::Media(_) = file_type { MAX_MEDIA_BYTES } else { MAX_FILE_BYTES }
        };
        let read =
            self.on_disk(schema, errors).into_iter().map(|DiskFile { file_type, path, real }| {
                (path.display().to_string(), read_bounded(&real, limit_of(&file_type)), file_type)
            });
        let held = self.files.iter().map(|(path, bytes)| {
            (
                path.clone(),
                Ok(bytes.to_vec()),
                file_type_of(Path::new(path), schema).unwrap_or(FileType::Definitions),
            )
        });

        let (mut files, mut media, mut media_bytes) = (Vec::new(), MediaFiles::new(), 0);
        let (mut spellings, mut catalogs) = (BTreeMap::new(), Vec::new());
        for (path, bytes, file_type) in read.chain(held) {
            let limit = limit_of(&file_type);
            let same_name = spellings.insert(normalize_nfc(&path).into_owned(), path.clone());
            let is_accent_variant = same_name.is_some_and(|it| it != path);
            let bytes = bytes.map_err(unreadable).and_then(|bytes| match bytes.len() > limit {
                true => Err(format!("is larger than the limit of {} MiB", limit >> 20)),
                false => Ok(bytes),
            });
            // A broken catalogue does not stop the game, so its error is kept apart.
            if let FileType::Catalog(tag) = &file_type {
                let (tag, text) = (tag.clone(), bytes.and_then(|it| clean_text(&it)));
                let file = text.map(|text| File::new(path.clone(), text, file_type));
                catalogs.push(CatalogFile { tag, path, file });
                continue;
            }
            let taken = bytes.and_then(|bytes| match file_type {
                FileType::Media(_) if media_bytes + bytes.len() > MAX_TOTAL_MEDIA_BYTES => {
                    Err(format!(
                        "takes the game's media past the limit of {} MiB",
                        MAX_TOTAL_MEDIA_BYTES >> 20
                    ))
                }
                FileType::Media(_) if is_accent_variant => {
                    Err("is named as another file is, but for how its accents are stored".into())
                }
                FileType::Media(id) => {
                    media_bytes += bytes.len();
                    media.insert(id, bytes.into());
                    Ok(())
                }
                file_type => clean_text(&bytes)
                    .map(|text| files.push(File::new(path.clone(), text, file_type))),
            });
            errors.extend(taken.err().map(|message| ContentError::about_file(path, message)));
        }
        SourceFiles { files, media, catalogs }
    }
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case(extension))
}

fn id_of(path: &Path) -> String {
    normalize_nfc(&path.iter().map(OsStr::to_string_lossy).collect::<Vec<_>>().join("/"))
        .into_owned()
}

/// `None` for a file that is not content.
fn file_type_of(path: &Path, schema: &Schema) -> Option<FileType> {
    if has_extension(path, "ron") {
        return Some(FileType::Definitions);
    } else if has_extension(path, "po") && path.iter().any(|it| it == "lang") {
        return Some(FileType::Catalog(path.file_stem()?.to_string_lossy().replace('_', "-")));
    } else if schema.media.iter().any(|extension| has_extension(path, extension)) {
        return Some(FileType::Media(id_of(path)));
    }
    let (_, files) =
        schema.text_files.iter().find(|(extension, _)| has_extension(path, extension))?;
    Some(FileType::Text(files.kind, id_of(path)))
}

fn unreadable(error: impl ToString) -> String {
    format!("cannot be read: {}", error.to_string())
}

fn find_files(folder: &Path, errors: &mut Vec<ContentError>) -> Vec<PathBuf> {
    // Office programs lock a file with one whose name starts with `~$`.
    let is_hidden = |name: &OsStr| matches!(name.as_encoded_bytes(), [b'.', ..] | [b'~', b'$', ..]);
    let mut paths = Vec::new();
    let mut failures = Vec::new();
    let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name();
    for entry in
        walk.into_iter().filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry.file_name()))
    {
        match entry {
            Ok(entry) if entry.file_type().is_file() => {
                paths.push(entry.into_path());
            }
            Ok(_) => {}
            // Some editors lock a file with a hidden link that leads nowhere.
            Err(error)
                if error.depth() > 0
                    && error.path().and_then(Path::file_name).is_some_and(is_hidden) => {}
            Err(error) => {
                let path = error.path().unwrap_or(folder).display().to_string();
                let message = error.io_error().map_or(unreadable(&error), unreadable);
                failures.push(ContentError::about_file(path, message));
            }
        }
    }
    if !paths.iter().any(|path| has_extension(path, "ron")) && failures.is_empty() {
        let folder = folder.display().to_string();
        failures.push(ContentError::about_file(folder, "holds no `.ron` files".into()));
    }
    errors.append(&mut failures);
    paths
}

/// Stops one byte past the limit, so that a huge file is refused quickly.
pub(crate) fn read_bounded(path: &Path, limit: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    fs::File::open(path)?.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}
