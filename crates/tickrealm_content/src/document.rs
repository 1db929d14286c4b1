//! All of a game's files, merged and split into definitions that are not yet parsed.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use tickrealm_core::ContentKind;
use xxhash_rust::xxh3::xxh3_64;

use crate::{
    KeyKind, Media,
    error::{Fault, find_in},
    handles::Handles,
    media,
    names::Renames,
    outline::{self, Part},
    parse::find_repeated_keys,
    schema::{SETTINGS_GROUP, Schema},
    source::{File, FileType},
    tables::{Row, Tables},
    tokens,
    translation::strings_in,
};

/// The group in which a server sends its clients the handle of each id.
const HANDLES_GROUP: &str = "handles";

#[derive(Default)]
pub(crate) struct Document<'a> {
    /// By kind, then by id.
    pub(crate) definitions: BTreeMap<&'static str, BTreeMap<String, Definition<'a>>>,
    pub(crate) settings: BTreeMap<&'a str, Part<'a>>,
    handles: Option<&'a str>,
    /// The text of files and groups that could not be split into parts.
    unparsed: Vec<&'a str>,
}

pub(crate) struct Definition<'a> {
    group: &'static str,
    pub(crate) part: Part<'a>,
    /// `None` if the definition is not a struct.
    pub(crate) fields: Option<Vec<Part<'a>>>,
    is_standard: bool,
}

struct DocumentBuilder<'a, 'b> {
    schema: &'b Schema,
    files: &'a [File],
    faults: &'b mut Vec<Fault<'a>>,
    /// Whether the current file is a plugin's standard content, whose definitions never replace earlier ones.
    is_standard_file: bool,
    document: Document<'a>,
}

impl<'a> Document<'a> {
    pub(crate) fn from_files(
        schema: &Schema,
        files: &'a [File],
        faults: &mut Vec<Fault<'a>>,
    ) -> Self {
        let mut builder = DocumentBuilder {
            schema,
            files,
            faults,
            is_standard_file: false,
            document: Self::default(),
        };
        for File { text, file_type, .. } in files {
            if let FileType::Text(kind, id) = file_type {
                builder.add_text_file(kind, id, text);
            } else if !outline::is_blank(text) {
                builder.is_standard_file = matches!(file_type, FileType::Standard);
                for group in builder.split(text, outline::fields).unwrap_or_default() {
                    if group.key == media::GROUP && !matches!(file_type, FileType::Generated) {
                        let fault = Fault::new(
                            group.key,
                            "the group `media` cannot be written by hand",
                            "put the files in the game's folder, and name them by their paths",
                        );
                        builder.faults.push(fault);
                    } else if group.key == HANDLES_GROUP && matches!(file_type, FileType::Generated)
                    {
                        builder.document.handles = Some(group.value);
                    } else {
                        builder.add_group(group);
                    }
                }
            }
        }
        builder.document
    }

    /// Gives the definitions their handles.
    pub(crate) fn tables(&self, handles: &mut Handles) -> Tables {
        if let Some(lists) = self.handles.and_then(|text| ron::from_str(text).ok()) {
            *handles = Handles::from_lists(lists);
        }
        // Errors in the renames are ignored here, and reported with those of the other settings.
        let renames = self.settings.get(Renames::KEY).and_then(|it| ron::from_str(it.value).ok());
        let is_defined =
            |kind: &str, id: &str| self.definitions.get(kind).is_some_and(|it| it.contains_key(id));
        handles.rename(renames.unwrap_or_default(), is_defined);
        let row = |it: &Definition| {
            let text_hash = xxh3_64(it.part.value.as_bytes());
            let is_file = it.fields.is_none() || it.group == media::GROUP;
            Row {
                group: it.group,
                token_hash: if is_file { text_hash } else { tokens::token_hash(it.part.value) },
                text_hash,
                is_game_defined: !is_file && !it.is_standard,
            }
        };
        let tables = self.definitions.iter().map(|(&kind, definitions)| {
            (kind, handles.table(kind, definitions.iter().map(|(id, it)| (&**id, row(it)))))
        });
        Tables(tables.collect())
    }

    /// A hash of each field of each definition of a kind, by id.
    pub(crate) fn field_hashes(&self, kind: &str) -> BTreeMap<String, FieldHashes> {
        let hashes = |it: &Definition| {
            let fields = it.fields.iter().flatten();
            fields.map(|field| (field.key.to_owned(), tokens::token_hash(field.value))).collect()
        };
        let definitions = self.definitions.get(kind).into_iter().flatten();
        definitions.map(|(id, definition)| (id.clone(), hashes(definition))).collect()
    }

    /// The definition that the [public text](Self::public_text) has at `line`, which counts from 1.
    pub(crate) fn origin_of(&self, public_text: &str, line: usize) -> Option<&'a str> {
        let above: Vec<_> = public_text.lines().take(line).collect();
        above.into_iter().rev().find_map(|line| {
            let key = line.split_once(":(")?.0.rsplit('{').next()?;
            let mut definitions = self.definitions.values().flat_map(BTreeMap::values);
            definitions.find(|it| it.part.key == key).map(|it| it.part.key)
        })
    }

    /// Strings in the unparsed text that may be ids, with their quotes. References to them are not
    /// reported, so that one syntax error does not cause an error at every use of that file's ids.
    pub(crate) fn keys_in_unparsed_text(&self) -> BTreeSet<&'a str> {
        let mut keys = BTreeSet::new();
        for &text in &self.unparsed {
            for (end, _) in text.match_indices("\":") {
                keys.extend(text[..end].rfind('"').map(|start| &text[start..=end]));
            }
        }
        keys
    }

    pub(crate) fn public_text(&self, schema: &Schema, tables: &Tables) -> String {
        let mut groups = BTreeMap::<_, String>::new();
        for (kind, definitions) in &self.definitions {
            let is_public = |field: &&Part| {
                let mut sections = schema.sections_of(kind);
                sections.any(|section| !section.secret && section.keys.contains(&field.key))
            };
            for definition in definitions.values().filter(|it| it.fields.is_some()) {
                let fields = join(definition.fields.iter().flatten().filter(is_public));
                *groups.entry(definition.group).or_default() +=
                    &format!("{}:({fields}),\n", definition.part.key);
            }
        }
        // Renames are for saves, and may be of scripts, which clients know nothing of.
        let settings = join(self.settings.values().filter(|it| it.key != Renames::KEY));
        let groups: String = groups.iter().map(|(key, all)| format!("{key}:{{{all}}},")).collect();
        let public = tables.0.iter().filter(|&(&kind, _)| schema.has_group_of(kind));
        let lists: BTreeMap<_, _> = public.map(|(kind, table)| (kind, &table.ids)).collect();
        let lists = ron::to_string(&lists).unwrap_or_default();
        format!("({groups}{HANDLES_GROUP}:{lists},{SETTINGS_GROUP}:({settings}))")
    }

    /// The settings that clients get before they log in, and the media that those name, as RON.
    pub(crate) fn login_text(&self, schema: &Schema) -> String {
        let is_wanted =
            |it: &&Part| schema.settings.get(it.key).is_some_and(|it| it.is_before_login);
        let settings = join(self.settings.values().filter(is_wanted));
        let files = self.definitions.get(Media::NAME);
        let named =
            strings_in(&settings).into_iter().filter_map(|path| Some(&files?.get(&path)?.part));
        format!("({}:{{{}}},{SETTINGS_GROUP}:({settings}))", media::GROUP, join(named))
    }
}

pub(crate) type FieldHashes = BTreeMap<String, u64>;

fn join<'a>(parts: impl Iterator<Item = &'a Part<'a>>) -> String {
    parts.map(|part| format!("{}:{},", part.key, part.value)).collect()
}

impl<'a> DocumentBuilder<'a, '_> {
    fn split(
        &mut self,
        text: &'a str,
        split: fn(&'a str) -> Result<Vec<Part<'a>>, Fault<'a>>,
    ) -> Option<Vec<Part<'a>>> {
        let parts = split(text).map_err(|fault| {
            self.faults.push(fault);
            self.document.unparsed.push(text);
        });
        parts.ok()
    }

    fn add_group(&mut self, group: Part<'a>) {
        if group.key == SETTINGS_GROUP {
            for settings in self.split(group.value, outline::fields).unwrap_or_default() {
                self.add_settings(settings);
            }
        } else if let Some((&key, declared)) = self.schema.groups.get_key_value(group.key) {
            for entry in self.split(group.value, outline::entries).unwrap_or_default() {
                self.add_definition(key, declared.kind, entry);
            }
        } else {
            let groups = self.schema.groups.keys().copied().filter(|&key| key != media::GROUP);
            let known: Vec<_> = groups.chain([SETTINGS_GROUP]).collect();
            self.faults.push(self.schema.optional.unknown(KeyKind::Group, group.key, &known));
            self.document.unparsed.push(group.value);
        }
    }

    fn add_settings(&mut self, part: Part<'a>) {
        find_repeated_keys(part.value, self.faults);
        if !self.schema.settings.contains_key(part.key) {
            let known: Vec<_> = self.schema.settings.keys().copied().collect();
            self.faults.push(self.schema.optional.unknown(KeyKind::Settings, part.key, &known));
        } else if let Some(first) = self.document.settings.insert(part.key, part) {
            self.repeated(part.key, first.key, format!("settings `{}`", part.key));
        }
    }

    fn add_definition(&mut self, group: &'static str, kind: &'static str, part: Part<'a>) {
        let id = outline::read(part.key, |parser| String::deserialize(parser)).unwrap_or_default();
        let is_path = group == media::GROUP;
        if id.is_empty() || id.contains(|c: char| c.is_control() || (c.is_whitespace() && !is_path))
        {
            let message = "an id is a word in quotes, with no spaces";
            self.faults.push(Fault::new(part.key, message, "write it like `\"bronze_sword\"`"));
            return;
        }
        find_repeated_keys(part.value, self.faults);
        let fields = self.split(part.value, outline::fields);
        let what = format!("{kind} `{id}`");
        let definitions = self.document.definitions.entry(kind).or_default();
        if self.is_standard_file && definitions.contains_key(&id) {
            return;
        }
        if let Some(first) = definitions
            .insert(id, Definition { group, part, fields, is_standard: self.is_standard_file })
        {
            self.repeated(part.key, first.part.key, what);
        }
    }

    fn add_text_file(&mut self, kind: &'static str, id: &str, text: &'a str) {
        let part = Part { key: &text[..0], value: text, whole: text };
        let definition = Definition { group: kind, part, fields: None, is_standard: false };
        let definitions = self.document.definitions.entry(kind).or_default();
        if let Some(first) = definitions.insert(id.to_owned(), definition) {
            self.repeated(part.key, first.part.key, format!("{kind} `{id}`"));
        }
    }

    fn repeated(&mut self, at: &'a str, first: &'a str, what: String) {
        let help = find_in(self.files, first).map(|(file, range)| {
            format!("also at {}:{}", file.path.escape_debug(), file.line_at(range.start).0)
        });
        let help = help.unwrap_or_default();
        self.faults.push(Fault::new(at, format!("{what} is defined twice"), help));
    }
}
