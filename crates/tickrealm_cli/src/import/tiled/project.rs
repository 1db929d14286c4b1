//! Tiled's project file. It alone has the default properties of classes, which a map does not repeat.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use serde::Deserialize;
use serde_json::Value;

use super::{beside, document::Property};
use crate::{
    Result,
    import::{about, read_text},
};

/// Of classes that are members of classes.
const DEEPEST: usize = 8;
/// Of one thing's properties, with the members of its classes.
const MOST_BYTES: usize = 4 << 20;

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
    pub(super) fn complete(
        &self,
        properties: &mut Vec<Property>,
        class: &str,
        uses: &[&str],
    ) -> Result {
        let is_for = |all: &Vec<String>| all.iter().any(|it| uses.contains(&it.as_str()));
        let class = self.classes.get(class).filter(|it| it.use_as.as_ref().is_none_or(is_for));
        let (own, mut room) = (std::mem::take(properties), MOST_BYTES);
        for it in own.iter().chain(class.iter().flat_map(|it| &it.members)) {
            self.flatten((&it.name, &it.propertytype, &it.value), 0, &mut room, properties)?;
        }
        Ok(())
    }

    fn flatten(
        &self,
        (name, class, value): (&str, &str, &Value),
        depth: usize,
        room: &mut usize,
        flat: &mut Vec<Property>,
    ) -> Result {
        let plain = (!value.is_object()).then(|| Property::new(name.to_owned(), value.clone()));
        let bytes = plain.as_ref().map_or(size_of::<Property>(), Property::bytes);
        *room = room.checked_sub(bytes).ok_or_else(|| {
            format!(
                "the properties of one thing come to over the limit of {} MiB",
                MOST_BYTES >> 20
            )
        })?;
        flat.extend(plain);
        let Value::Object(given) = value else { return Ok(()) };
        if depth == DEEPEST {
            let limit = format!("the limit of {DEEPEST}");
            return Err(format!("its property `{name:.80}` has classes nested past {limit}").into());
        }
        let members = self.classes.get(class).map_or(&[][..], |it| &it.members);
        for (name, value) in given {
            let class = members.iter().find(|it| it.name == *name).map(|it| &*it.propertytype);
            self.flatten((name, class.unwrap_or_default(), value), depth + 1, room, flat)?;
        }
        for it in members.iter().filter(|it| !given.contains_key(&it.name)) {
            self.flatten((&it.name, &it.propertytype, &it.value), depth + 1, room, flat)?;
        }
        Ok(())
    }
}

fn read(path: &Path) -> Result<ProjectFile> {
    serde_json::from_str(&read_text(path)?)
        .map_err(|error| about(path, format!("is not a Tiled project: {error}")))
}

fn nearest(file: &Path) -> Option<PathBuf> {
    let file = file.canonicalize().ok()?;
    let leaves_out_file = |project: &PathBuf| {
        let folders = read(project).map(|it| it.folders).unwrap_or_default();
        let mut folders = folders.iter().flat_map(|it| beside(project, it).canonicalize());
        !folders.any(|it| file.starts_with(it))
    };
    file.ancestors().skip(1).find_map(|folder| {
        let paths = fs::read_dir(folder).ok()?.flatten().map(|it| it.path());
        let projects = paths.filter(|it| it.extension().is_some_and(|it| it == "tiled-project"));
        projects.min_by_key(|it| (leaves_out_file(it), it.clone()))
    })
}
