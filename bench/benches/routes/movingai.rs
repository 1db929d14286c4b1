//! The `.map` and `.scen` files of the Moving AI Lab's benchmarks.

use std::{fs, path::Path};

use tickrealm::prelude::*;

use crate::map::{Map, Request};

/// Each `NAME.map` in `folder`, with those requests of its `NAME.map.scen` that are in range.
pub(crate) fn maps(folder: &Path) -> Vec<Map> {
    // Cargo runs benchmarks in their crate's folder, but people name paths from the workspace's.
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(folder);
    let entries = fs::read_dir(&folder).unwrap_or_else(|why| panic!("{}: {why}", folder.display()));
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|it| it == "map"));
    paths.sort();
    assert!(!paths.is_empty(), "{} holds no .map file", folder.display());
    paths.iter().map(|path| load(path)).collect()
}

fn load(path: &Path) -> Map {
    let text = read(path);
    let rows = text.lines().skip_while(|&line| line != "map").skip(1);
    let ground: Vec<_> =
        rows.map(|row| row.chars().map(|it| ".GS".contains(it)).collect()).collect();
    assert!(!ground.is_empty(), "{} has no rows after a line `map`", path.display());
    let mut map = Map::new(path.file_stem().unwrap().to_string_lossy(), ground);

    let path = path.with_extension("map.scen");
    let scenarios = read(&path);
    let lines = scenarios.lines().skip(1).filter(|line| !line.trim().is_empty());
    let parse = |line| {
        request(line).unwrap_or_else(|| panic!("{}: `{line}` is no scenario", path.display()))
    };
    map.requests = lines.map(parse).filter(Request::is_in_range).collect();
    map
}

/// The columns are a bucket, a map, its width and height, the start, the goal and a length.
fn request(line: &str) -> Option<Request> {
    let mut numbers = line.split_whitespace().skip(4).map(str::parse);
    let mut tile = || Some(Tile::new(numbers.next()?.ok()?, numbers.next()?.ok()?));
    Some(Request { start: tile()?, goal: tile()? })
}

fn read(path: &Path) -> String {
    fs::read_to_string(path).unwrap_or_else(|why| panic!("{}: {why}", path.display()))
}
