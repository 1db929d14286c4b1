//! Tiled's `.world` file, which lays maps out beside each other.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use bevy::math::DVec2;
use regex::Regex;
use serde::Deserialize;

use super::resolve_relative;
use crate::commands::{
    Result,
    import::{file_error, read_text, remarks::Remarks},
};

const MAX_MAPS: usize = 1024;
const MAX_PATTERNS: usize = 64;
const MAP_EXTENSIONS: [&str; 4] = ["tmx", "tmj", "json", "xml"];

#[derive(Default, Deserialize)]
#[serde(default)]
struct World {
    maps: Vec<Listed>,
    patterns: Vec<Pattern>,
}

#[derive(Deserialize)]
struct Listed {
    #[serde(rename = "fileName")]
    file_name: PathBuf,
    #[serde(default)]
    x: f64,
    #[serde(default)]
    y: f64,
}

/// Places each file in the world's folder by two numbers in its name.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Pattern {
    regexp: String,
    multiplier_x: Option<f64>,
    multiplier_y: Option<f64>,
    offset_x: f64,
    offset_y: f64,
}

/// The file of each map of a world, with its offset in pixels.
pub(crate) fn read_world(path: &Path, remarks: &mut Remarks) -> Result<Vec<(PathBuf, DVec2)>> {
    let World { maps, patterns } = serde_json::from_str(&read_text(path)?)
        .map_err(|error| file_error(path, format!("is not a Tiled world: {error}")))?;
    if patterns.len() > MAX_PATTERNS {
        return Err(file_error(
            path,
            format!("has more than the limit of {MAX_PATTERNS} patterns"),
        ));
    }
    let listed =
        maps.iter().map(|it| (resolve_relative(path, &it.file_name), DVec2::new(it.x, it.y)));
    let mut maps: Vec<_> = listed.collect();
    for pattern in &patterns {
        let about_it = |problem| format!("the pattern `{:.200}`{problem}", pattern.regexp);
        let found =
            pattern.maps(path).map_err(|it| file_error(path, about_it(format!(" {it}"))))?;
        if found.is_empty() {
            remarks.ignored.push(about_it(", which no map's name matches".to_owned()));
        }
        maps.extend(found);
    }
    if maps.is_empty() {
        return Err(file_error(path, "lists no map, and no pattern of it matches one"));
    } else if maps.len() > MAX_MAPS {
        return Err(file_error(path, format!("has more than the limit of {MAX_MAPS} maps")));
    }
    let mut seen = BTreeSet::new();
    maps.retain(|(file, _)| {
        let is_first = seen.insert(file.canonicalize().unwrap_or_else(|_| file.clone()));
        remarks
            .ignored
            .extend((!is_first).then(|| format!("a second place for {}", file.display())));
        is_first
    });
    Ok(maps)
}

impl Pattern {
    fn maps(&self, world: &Path) -> Result<Vec<(PathBuf, DVec2)>> {
        let regex = Regex::new(&self.regexp).map_err(|error| format!("cannot be read: {error}"))?;
        if regex.captures_len() != 3 {
            return Err("must have two groups in brackets, for x and y".into());
        }
        let folder = fs::read_dir(resolve_relative(world, Path::new(".")))?;
        let names: BTreeSet<_> =
            folder.flatten().filter_map(|it| it.file_name().into_string().ok()).collect();
        let step = DVec2::new(self.multiplier_x.unwrap_or(1.0), self.multiplier_y.unwrap_or(1.0));
        let place = |name: &String| {
            // A pattern need not match a whole name, so it would also find backups and pictures.
            let extension = name.rsplit_once('.')?.1.to_lowercase();
            let groups = regex.captures(name).filter(|_| MAP_EXTENSIONS.contains(&&*extension))?;
            let number = |group| groups.get(group)?.as_str().parse::<i32>().ok().map(f64::from);
            let at = DVec2::new(number(1)?, number(2)?) * step;
            Some((world.with_file_name(name), at + DVec2::new(self.offset_x, self.offset_y)))
        };
        Ok(names.iter().filter_map(place).collect())
    }
}
