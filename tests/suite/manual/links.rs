//! The manual's links and its table of contents.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use regex::Regex;
use walkdir::WalkDir;

fn pages() -> Vec<PathBuf> {
    let files = WalkDir::new("docs").into_iter().map(|it| it.unwrap().into_path());
    let pages = files.filter(|it| it.extension().is_some_and(|it| it == "md"));
    pages.chain(["README.md", "CHANGELOG.md"].map(PathBuf::from)).collect()
}

/// The text of a page, without its blocks of code.
fn prose(page: &Path) -> String {
    fs::read_to_string(page).unwrap().split("```").step_by(2).collect()
}

fn has_anchor(page: &Path, anchor: &str) -> bool {
    let slug = |heading: &str| {
        let kept = heading.trim().chars().filter(|&it| it.is_alphanumeric() || " -_".contains(it));
        kept.collect::<String>().to_lowercase().replace(' ', "-")
    };
    prose(page).lines().any(|it| it.starts_with('#') && slug(it.trim_start_matches('#')) == anchor)
}

/// Each link's file and anchor.
fn links_of(page: &Path) -> Vec<(PathBuf, String)> {
    let link = Regex::new(r"`[^`\n]*`|\]\(([^)#:]*)(?:#([^)]+))?\)").unwrap();
    let target = |found: regex::Captures| {
        let file = found.get(1)?.as_str();
        let path = if file.is_empty() { page.to_owned() } else { page.with_file_name(file) };
        Some((path, found.get(2).map_or("", |it| it.as_str()).to_owned()))
    };
    link.captures_iter(&prose(page)).filter_map(target).collect()
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let mut broken = Vec::new();
    for page in pages() {
        for (file, anchor) in links_of(&page) {
            if !file.exists() || (!anchor.is_empty() && !has_anchor(&file, &anchor)) {
                broken.push(format!("{}: {}#{anchor}", page.display(), file.display()));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
}

#[test]
fn every_page_is_in_the_table_of_contents() {
    let summary = PathBuf::from("docs/SUMMARY.md");
    let listed = links_of(&summary).into_iter().map(|it| it.0).chain([summary.clone()]);
    let whole = |it: PathBuf| it.canonicalize().unwrap();
    assert_eq!(BTreeSet::from_iter(listed.map(whole)), pages().into_iter().map(whole).collect());
}
