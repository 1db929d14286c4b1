//! Tiled's project file. It alone has the default properties of classes, which a map does not repeat.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use serde::Deserialize;
use serde_json::Value;

use super::{document::Property, resolve_relative};
use crate::commands::{
    Result,
    import::{file_error, read_text},
};

/// The limit on classes nested as members of other classes.
const MAX_DEPTH: usize = 8;
/// The limit on the properties of one object, layer or tile, including the members of its classes.
const MAX_BYTES: usize = 4 << 20;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ProjectFile {
    folders: Vec<PathBuf>,
    property_types: Vec<Class>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Class {
    name: String,
    use_as: Option<Vec<String>>,
    members: Vec<Property>,
}

#[derive(Default)]
pub(crate) struct Project {
    /// `None` if there is no project.
    pub(crate) path: Option<PathBuf>,
    classes: BTreeMap<String, Class>,
}

impl Project {
    /// The `given` one, or else the nearest in the folder of `file` or above it.
    pub(crate) fn find(given: Option<&Path>, file: &Path) -> Result<Self> {
        let Some(path) = given.map(Path::to_owned).or_else(|| nearest(file)) else {
            return Ok(Self::default());
        };
        let classes = read(&path)?.property_types.into_iter().map(|it| (it.name.clone(), it));
        Ok(Self { classes: classes.collect(), path: Some(path) })
    }

    /// Adds the defaults of `class`, if that is for one of these `uses`, and replaces each property
    /// that is itself a class by its members. The first property of a name is the one that counts.
    pub(super) fn add_class_defaults(
        &self,
        properties: &mut Vec<Property>,
        class: &str,
        uses: &[&str],
    ) -> Result {
        let is_for = |all: &Vec<String>| all.iter().any(|it| uses.contains(&it.as_str()));
        let class = self.classes.get(class).filter(|it| it.use_as.as_ref().is_none_or(is_for));
        let (own, mut bytes_left) = (std::mem::take(properties), MAX_BYTES);
        for it in own.iter().chain(class.iter().flat_map(|it| &it.members)) {
            self.flatten((&it.name, &it.propertytype, &it.value), 0, &mut bytes_left, properties)?;
        }
        Ok(())
    }

    fn flatten(
        &self,
        (name, class, value): (&str, &str, &Value),
        depth: usize,
        bytes_left: &mut usize,
        flat: &mut Vec<Property>,
    ) -> Result {
        let plain = (!value.is_object()).then(|| Property::new(name.to_owned(), value.clone()));
        let bytes = plain.as_ref().map_or(size_of::<Property>(), Property::bytes);
        *bytes_left = bytes_left.checked_sub(bytes).ok_or_else(|| {
            format!("the properties of one thing come to over the limit of {} MiB", MAX_BYTES >> 20)
        })?;
        flat.extend(plain);
        let Value::Object(given) = value else { return Ok(()) };
        if depth == MAX_DEPTH {
            let limit = format!("the limit of {MAX_DEPTH}");
            return Err(format!("its property `{name:.80}` has classes nested past {limit}").into());
        }
        let members = self.classes.get(class).map_or(&[][..], |it| &it.members);
        for (name, value) in given {
            let class = members.iter().find(|it| it.name == *name).map(|it| &*it.propertytype);
            self.flatten((name, class.unwrap_or_default(), value), depth + 1, bytes_left, flat)?;
        }
        for it in members.iter().filter(|it| !given.contains_key(&it.name)) {
            self.flatten((&it.name, &it.propertytype, &it.value), depth + 1, bytes_left, flat)?;
        }
        Ok(())
    }
}

fn read(path: &Path) -> Result<ProjectFile> {
    serde_json::from_str(&read_text(path)?)
        .map_err(|error| file_error(path, format!("is not a Tiled project: {error}")))
}

fn nearest(file: &Path) -> Option<PathBuf> {
    let file = file.canonicalize().ok()?;
    let leaves_out_file = |project: &PathBuf| {
        let folders = read(project).map(|it| it.folders).unwrap_or_default();
        let mut folders =
            folders.iter().flat_map(|it| resolve_relative(project, it).canonicalize());
        !folders.any(|it| file.starts_with(it))
    };
    file.ancestors().skip(1).find_map(|folder| {
        let paths = fs::read_dir(folder).ok()?.flatten().map(|it| it.path());
        let projects = paths.filter(|it| it.extension().is_some_and(|it| it == "tiled-project"));
        projects.min_by_key(|it| (leaves_out_file(it), it.clone()))
    })
}
