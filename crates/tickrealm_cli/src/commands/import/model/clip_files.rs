//! Collects the extra glTF files that hold animation clips for a model.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use tickrealm_art::{GltfFile, GltfMapping};
use walkdir::WalkDir;

use super::file::{MAX_BYTES_IN_ALL, ModelFile};
use crate::commands::{
    Result,
    import::{
        file_error, id_of,
        remarks::{Remarks, format_names},
    },
};

pub(super) struct ClipFile {
    /// Where it and the files it refers to are copied, relative to the model's folder. It ends in `/`.
    pub(super) folder: String,
    pub(super) file: ModelFile,
    /// Whether it is in the game already, from an earlier import.
    pub(super) is_present: bool,
}

/// Reads the `given` files and folders, and the clip files that earlier imports left in `model_folder`.
pub(super) fn gather(
    given: &[PathBuf],
    (source, figure): (&Path, &ModelFile),
    model_folder: &Path,
    remarks: &mut Remarks,
) -> Result<Vec<ClipFile>> {
    let mut sources = BTreeMap::new();
    for path in given {
        let mut found = if path.is_dir() { models_in(path, 1) } else { vec![path.clone()] };
        // An asset pack may keep the model itself in the same folder as its clips.
        found.retain(|it| !is_same(it, source));
        if path.is_dir() {
            let is_bare =
                |it: &mut PathBuf| ModelFile::read(it).is_ok_and(|it| it.clips.is_empty());
            let bare: Vec<_> =
                found.extract_if(.., is_bare).map(|it| it.display().to_string()).collect();
            remarks
                .ignored
                .extend(format_names(&bare).map(|names| format!("{names}, with no clips")));
            if models_in(path, 2).len() > models_in(path, 1).len() {
                let path = path.display();
                remarks.ignored.push(format!("the folders in {path}: name each with --clips"));
            }
        }
        if found.is_empty() {
            return Err(file_error(path, "is no other .glb or .gltf file, and holds none"));
        }
        for file in found {
            let folder = format!(
                "clips/{}/",
                Some(id_of(&file)).filter(|it| !it.is_empty()).unwrap_or("_".into())
            );
            if let Some((other, _)) = sources.insert(folder, (file.clone(), false))
                && !is_same(&other, &file)
            {
                return Err(file_error(
                    &file,
                    format!("has the same name as {}; rename one", other.display()),
                ));
            }
        }
    }
    for copy in models_in(&model_folder.join("clips"), usize::MAX) {
        let name =
            copy.strip_prefix(model_folder)?.iter().nth(1).unwrap_or_default().to_string_lossy();
        if !is_same(&copy, &model_folder.join(&figure.path))
            && model_folder.join("clips").join(&*name).is_dir()
        {
            sources.entry(format!("clips/{name}/")).or_insert((copy.clone(), true));
        }
    }
    if sources.len() > GltfMapping::MAX_CLIP_FILES {
        let limit = GltfMapping::MAX_CLIP_FILES;
        return Err(file_error(source, format!("has more than the limit of {limit} clip files")));
    }

    let (bones, mut bytes, mut all) = (figure.gltf.bone_keys(), figure.bytes(), Vec::new());
    for (folder, (path, is_present)) in sources {
        let file = ModelFile::read(&path)?;
        bytes += file.bytes();
        if bytes > MAX_BYTES_IN_ALL {
            let limit = MAX_BYTES_IN_ALL >> 20;
            return Err(file_error(
                source,
                format!("with its clip files, is over the limit of {limit} MiB"),
            ));
        }
        let moved: BTreeSet<_> = file.clips.iter().flat_map(|it| &it.1).collect();
        let (shared, unknown): (Vec<_>, Vec<_>) =
            moved.into_iter().partition(|it| bones.contains(&GltfFile::bone_key(it)));
        match (format_names(unknown), shared.is_empty()) {
            (None, true) => return Err(file_error(&path, "has no clips")),
            (Some(names), true) => {
                let figure = source.display();
                return Err(file_error(
                    &path,
                    format!("is for another skeleton: {figure} has none of its bones {names}"),
                ));
            }
            (names, false) => remarks.ignored.extend(names.map(|names| {
                format!("how {} moves {names}, which the figure does not have", path.display())
            })),
        }
        all.push(ClipFile { folder, file, is_present });
    }
    Ok(all)
}

fn is_same(one: &Path, other: &Path) -> bool {
    one.canonicalize().is_ok_and(|one| other.canonicalize().is_ok_and(|other| one == other))
}

/// The glTF files in a folder, down to `depth`.
fn models_in(folder: &Path, depth: usize) -> Vec<PathBuf> {
    let walk = WalkDir::new(folder).max_depth(depth).sort_by_file_name().into_iter().flatten();
    let is_model = |path: &PathBuf| {
        let extension = path.extension().unwrap_or_default();
        path.is_file() && ["glb", "gltf"].iter().any(|it| extension.eq_ignore_ascii_case(it))
    };
    walk.map(walkdir::DirEntry::into_path).filter(is_model).collect()
}
