//! Lets a game build on another, with `extends: "starter"` at the top of one of its files.
//!
//! The two are merged as text, before anything is parsed. A definition that both have stays in the game's own file, and
//! gains there the fields that it does not give itself.

use std::{collections::BTreeMap, ops::Range};

use serde::Deserialize;

use crate::{
    ContentError, ContentSource,
    error::{Fault, locate},
    outline::{self, Part},
    schema::{SETTINGS_GROUP, Schema},
    source::{File, FileType, SourceFiles},
    span::range_in,
    tokens::tokens,
};

const KEY: &str = "extends";

/// The games that content may extend, by name.
pub(crate) type Bases = BTreeMap<&'static str, fn() -> ContentSource>;

/// A change of a file's text: the number of the file, what is replaced, and by what.
type Edit = (usize, Range<usize>, String);

/// Adds to `own` the game that it extends, if it extends one.
pub(crate) fn merge(
    own: &mut SourceFiles,
    bases: &Bases,
    schema: &Schema,
    errors: &mut Vec<ContentError>,
) {
    let Some((name, source)) = take_base(&mut own.files, bases, errors) else { return };
    let mut base = source().read_own(schema, errors);
    let (mut own_edits, mut base_edits) = (Vec::new(), Vec::new());
    let replacing: BTreeMap<_, _> = definitions(&own.files, schema).into_iter().collect();
    for (key, (file, part)) in definitions(&base.files, schema) {
        if let Some(&(own_file, own_part)) = replacing.get(&key) {
            own_edits.extend(inheritance(&own.files, own_file, own_part, part));
            base_edits.extend(removal(&base.files, file, part));
        }
    }
    apply(&mut own.files, own_edits);
    apply(&mut base.files, base_edits);

    for mut file in base.files {
        if !own
            .files
            .iter()
            .any(|it| matches!(it.file_type, FileType::Text(..)) && it.file_type == file.file_type)
        {
            file.path = format!("{name}/{}", file.path);
            own.files.push(file);
        }
    }
    base.catalogs.retain(|it| own.catalogs.iter().all(|own| own.tag != it.tag));
    own.catalogs.extend(base.catalogs);
    base.media.into_iter().for_each(|(id, bytes)| _ = own.media.entry(id).or_insert(bytes));
}

/// Takes `extends` out of the files, and finds the game that it names.
pub(crate) fn take_base(
    files: &mut [File],
    bases: &Bases,
    errors: &mut Vec<ContentError>,
) -> Option<(&'static str, fn() -> ContentSource)> {
    let (mut found, mut edits, mut faults) = (None, Vec::new(), Vec::new());
    for (file, part) in groups(files, |text| text.contains(KEY)).filter(|it| it.1.key == KEY) {
        let name =
            outline::read(part.value, |parser| String::deserialize(parser)).unwrap_or_default();
        match bases.get_key_value(name.as_str()) {
            Some((&name, &source)) if found.is_none_or(|(first, _)| first == name) => {
                found = Some((name, source))
            }
            Some(_) => faults.push(Fault::new(
                part.value,
                "a game extends only one other",
                "take this out",
            )),
            None => faults.push(Fault::unknown(
                part.value,
                "game to extend",
                &name,
                &Vec::from_iter(bases.keys().copied()),
            )),
        }
        edits.extend(removal(files, file, part));
    }
    errors.extend(locate(faults, files));
    apply(files, edits);
    found
}

/// The top-level parts of the RON files that `is_wanted` accepts. A file with a syntax error has none, and is reported
/// when it is loaded.
fn groups(files: &[File], is_wanted: fn(&str) -> bool) -> impl Iterator<Item = (usize, Part<'_>)> {
    let ron = files
        .iter()
        .enumerate()
        .filter(move |(_, it)| it.file_type == FileType::Definitions && is_wanted(&it.text));
    ron.flat_map(|(number, file)| {
        outline::fields(&file.text).unwrap_or_default().into_iter().map(move |it| (number, it))
    })
}

/// Each definition and each group of settings, by its kind and its key.
fn definitions<'a>(
    files: &'a [File],
    schema: &Schema,
) -> Vec<((&'static str, &'a str), (usize, Part<'a>))> {
    let kind = |group| {
        if group == SETTINGS_GROUP {
            Some(SETTINGS_GROUP)
        } else {
            Some(schema.groups.get(group)?.kind)
        }
    };
    let known =
        groups(files, |_| true).filter_map(|(file, group)| Some((file, kind(group.key)?, group)));
    known
        .flat_map(|(file, kind, group)| {
            outline::parts(group.value).into_iter().map(move |it| ((kind, it.key), (file, it)))
        })
        .collect()
}

/// Adds the fields of `base` that `own` lacks. They go on its last line, so that no line of the file moves.
fn inheritance(files: &[File], file: usize, own: Part, base: Part) -> Option<Edit> {
    let own_fields = outline::fields(own.value).ok()?;
    let missing = outline::fields(base.value)
        .ok()?
        .into_iter()
        .filter(|it| own_fields.iter().all(|own| own.key != it.key));
    let added: String = missing
        .map(|it| format!("{}: {},", it.key, tokens(it.value).collect::<String>()))
        .collect();
    let needs_comma = !matches!(tokens(own.value).collect::<Vec<_>>()[..], [.., "," | "(", _]);
    let end = range_in(&files[file].text, own.value)?.end - 1;
    Some((file, end..end, format!("{}{added}", if needs_comma { "," } else { "" })))
}

/// Blanks out `part` and the comma after it, and keeps its line breaks.
fn removal(files: &[File], file: usize, part: Part) -> Option<Edit> {
    let text = &files[file].text;
    let Range { start, end } = range_in(text, part.whole)?;
    let end = outline::skip_blank(&text[end..])
        .strip_prefix(',')
        .map_or(end, |rest| text.len() - rest.len());
    Some((file, start..end, text[start..end].replace(|it| it != '\n', " ")))
}

fn apply(files: &mut [File], mut edits: Vec<Edit>) {
    edits.sort_by_key(|it| std::cmp::Reverse(it.1.start));
    for (file, range, new) in edits {
        let File { path, text, file_type, .. } = &mut files[file];
        text.replace_range(range, &new);
        files[file] = File::new(std::mem::take(path), std::mem::take(text), file_type.clone());
    }
}
