//! Reads a glTF file, with the files that it refers to.

use std::{
    borrow::Cow,
    collections::{BTreeMap, BTreeSet},
    path::{Component, Path},
};

use tickrealm_art::{GltfFile, GltfMapping};

use crate::commands::{
    Result,
    import::{file_error, read_bytes},
};

/// The same limit as for all of a game's media.
pub(super) const MAX_BYTES_IN_ALL: usize = 256 << 20;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

pub(super) struct ModelFile {
    pub(super) gltf: GltfFile,
    /// Each clip's name, with the names of the nodes that it animates.
    pub(super) clips: Vec<(String, BTreeSet<String>)>,
    pub(super) buffers: Vec<Vec<u8>>,
    /// The key of the model itself in `files`.
    pub(super) path: String,
    /// The model and the files it refers to, keyed by their paths from a folder that holds them all.
    pub(super) files: BTreeMap<String, Vec<u8>>,
}

impl ModelFile {
    pub(super) fn read(path: &Path) -> Result<Self> {
        let bytes = read_bytes(path)?;
        Self::gather(path, bytes).map_err(|error| file_error(path, error))
    }

    /// Its name, with no folder or extension.
    pub(super) fn stem(&self) -> &str {
        Path::new(&self.path).file_stem().and_then(|it| it.to_str()).unwrap_or_default()
    }

    /// The total size of the model and the files it refers to.
    pub(super) fn bytes(&self) -> usize {
        self.files.values().map(Vec::len).sum()
    }

    fn gather(source: &Path, mut bytes: Vec<u8>) -> Result<Self> {
        // Some editors put this mark before text, and a client would refuse the file for it.
        if bytes.starts_with(BYTE_ORDER_MARK) {
            bytes.drain(..BYTE_ORDER_MARK.len());
        }
        let parsed = GltfFile::parse(&bytes)?;
        // The copy is nested one folder deep for each `..` in its references, so that those need no change.
        let climbs = parsed.references().map(|it| it.split('/').filter(|&it| it == "..").count());
        let name = source.with_extension(if bytes.starts_with(b"glTF") { "glb" } else { "gltf" });
        let name = name.file_name().unwrap_or_default().to_string_lossy();
        let path = format!("{}{name}", folders_above(source, climbs.max().unwrap_or(0))?);

        let (mut files, mut total) = (BTreeMap::new(), bytes.len());
        for relative in parsed.references() {
            let contents = read_bytes(&source.with_file_name(relative));
            let contents = contents.map_err(|error| format!("needs {error}"))?;
            total += contents.len();
            if total > MAX_BYTES_IN_ALL {
                let limit = MAX_BYTES_IN_ALL >> 20;
                return Err(format!("its files come to over the limit of {limit} MiB").into());
            }
            files.insert(GltfMapping::resolve(&path, relative), contents);
        }

        let buffers = parsed.check_data_and_pixels(|relative| {
            files.get(&GltfMapping::resolve(&path, relative)).map(Vec::as_slice)
        })?;
        let buffers: Vec<_> = buffers.into_iter().map(Cow::into_owned).collect();

        files.insert(path.clone(), bytes);
        if let Some(hidden) = files.keys().find(|it| it.starts_with('.') || it.contains("/.")) {
            return Err(format!("a game skips `{hidden}`, for the dot that starts a name").into());
        }
        Ok(Self { clips: parsed.clips(), gltf: parsed, buffers, path, files })
    }
}

/// The last `count` folders on the way to `file`, each with a `/` after it.
fn folders_above(file: &Path, count: usize) -> Result<String> {
    let absolute = file.canonicalize()?;
    let names = absolute.components().rev().skip(1).filter_map(|it| match it {
        Component::Normal(name) => Some(format!("{}/", name.to_string_lossy())),
        _ => None,
    });
    let mut folders: Vec<_> = names.take(count).collect();
    if folders.len() < count {
        return Err("it refers to a file above the root folder".into());
    }
    folders.reverse();
    Ok(folders.concat())
}
