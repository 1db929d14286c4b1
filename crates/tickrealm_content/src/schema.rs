use std::{
    any::{TypeId, type_name},
    collections::BTreeMap,
    sync::Arc,
};

use bevy::prelude::*;
use serde::de::DeserializeOwned;
use tickrealm_core::{LaunchError, prelude::*};

use crate::{
    Blueprint, Check, Content, KeyKind, Review,
    logic::LogicRegistry,
    optional::OptionalKeys,
    parse::{Parsed, Parser, parser},
    shape::{ProbeRoot, field_names, probe_root},
};

/// One plugin's part of a definition.
///
/// Mark it, and the structs inside it, `#[serde(deny_unknown_fields)]`, so that typos are reported.
pub trait Section: DeserializeOwned + Send + Sync + 'static {
    /// The kind of definition that has it.
    type Of: ContentKind;

    /// If true, the section is not sent to clients. Only a secret section's [`check`](Self::check) may read
    /// another secret section.
    const SECRET: bool = false;

    /// Validates what the types alone cannot. It runs after all content is parsed.
    fn check(&self, _check: &mut Check) {}

    /// For a section of a [`Blueprint`]: adds its components to a new entity on the server. When this
    /// section is edited, the blueprint's entities go through [`strip`](Self::strip) and then this again.
    fn spawn(&self, _entity: &mut EntityWorldMut, _content: &Content) {}

    /// Removes what [`spawn`](Self::spawn) added. It runs when this section has been added, edited or
    /// removed. To keep an entity's state through an edit, remove it only if [`Content::of_entity`] finds
    /// no section, and use `insert_if_new` in `spawn`.
    fn strip(_entity: &mut EntityWorldMut) {}
}

/// A resource that content may set under `settings`, replacing any value given in Rust.
///
/// Mark it `#[serde(default, deny_unknown_fields)]`.
pub trait Settings: Resource + Clone + Default + DeserializeOwned {
    /// Sends these settings, and the media that they name, to anyone who connects, before they log in. They must name
    /// no other definitions.
    const BEFORE_LOGIN: bool = false;

    /// Validates what the types alone cannot.
    fn check(&self, _check: &mut Check) {}
}

/// A kind of definition that is a whole file in a language of its own, such as a script. Its id is its path
/// under the game's folder, with `/` between names. Clients are not sent it.
pub trait TextFile: ContentKind + Sized + Send + Sync {
    /// The file extension, without the dot.
    const EXTENSION: &'static str;

    /// Parses the text of one file.
    fn parse(text: &str) -> Result<Self, TextFault>;

    /// Validates what parsing alone cannot. It runs after all content is parsed.
    fn check(&self, _check: &mut Check) {}
}

/// What is wrong in a [`TextFile`].
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct TextFault {
    /// The line and the column, both from 1.
    pub at: (usize, usize),
    /// What is wrong.
    pub message: String,
}

impl TextFault {
    /// `message`, at a line and a column.
    pub fn new(at: (usize, usize), message: impl Into<String>) -> Self {
        Self { at, message: message.into() }
    }
}

/// Declares what content files may hold.
pub trait DeclareContent {
    /// Lets files define things of kind `K` under the key `group`.
    fn declare_content<K: ContentKind>(&mut self, group: &'static str) -> &mut Self;

    /// Lets files define [`Blueprint`]s under the key `group`. Their entities get the marker `M`.
    fn declare_blueprints<M: Component + Default>(&mut self, group: &'static str) -> &mut Self;

    /// Lets a definition have an `S` under `key`.
    fn declare_section<S: Section>(&mut self, key: &'static str) -> &mut Self;

    /// Gives every definition an `S`, a struct whose fields are written directly in the definition, not under a key.
    fn declare_fields<S: Section>(&mut self) -> &mut Self;

    /// Makes each file that ends in the extension of `F` a definition, for [`Content::file`].
    fn declare_text_files<F: TextFile>(&mut self) -> &mut Self;

    /// Makes each file that ends in one of `extensions` a [`Media`](crate::Media), which any client may fetch.
    fn declare_media(&mut self, extensions: &[&'static str]) -> &mut Self;

    /// Adds the definitions in `ron` to every game. A game's own replace those that have the same id.
    fn declare_standard_content(&mut self, path: &'static str, ron: &'static str) -> &mut Self;

    /// Adds the resource `S`, and lets content set it under `key` in `settings`.
    fn declare_settings<S: Settings>(&mut self, key: &'static str) -> &mut Self;

    /// Adds a lint: `tickrealm check` calls `find`. Use it for problems that should not keep a game from starting.
    fn declare_review(&mut self, name: &'static str, find: fn(&mut Review)) -> &mut Self;

    /// Lists the `keys` of a plugin that a game may leave out. Content that uses one without the plugin gets an error
    /// with `help`.
    fn declare_optional_keys(
        &mut self,
        help: &'static str,
        keys: &[(KeyKind, &[&'static str])],
    ) -> &mut Self;
}

pub(crate) const SETTINGS_GROUP: &str = "settings";

#[derive(Resource, Clone, Default)]
pub(crate) struct Schema {
    kinds: BTreeMap<&'static str, TypeId>,
    pub(crate) groups: BTreeMap<&'static str, Group>,
    /// Sorted by kind and keys, whatever the order of plugins.
    pub(crate) sections: Vec<SectionSchema>,
    pub(crate) settings: BTreeMap<&'static str, SettingsSchema>,
    pub(crate) text_files: BTreeMap<&'static str, TextFileSchema>,
    pub(crate) media: Vec<&'static str>,
    pub(crate) standard: BTreeMap<String, String>,
    pub(crate) logic: LogicRegistry,
    pub(crate) optional: OptionalKeys,
    pub(crate) reviews: BTreeMap<&'static str, fn(&mut Review)>,
}

#[derive(Clone, Copy)]
pub(crate) struct TextFileSchema {
    pub(crate) kind: &'static str,
    pub(crate) type_id: TypeId,
    pub(crate) parse: fn(&str) -> Result<Parsed, TextFault>,
    pub(crate) check: fn(&Parsed, &mut Check),
}

#[derive(Clone, Copy)]
pub(crate) struct Group {
    pub(crate) kind: &'static str,
    pub(crate) insert_marker: Option<fn(&mut EntityWorldMut)>,
}

#[derive(Clone)]
pub(crate) struct SectionSchema {
    pub(crate) kind: &'static str,
    pub(crate) type_id: TypeId,
    /// The keys of a definition that it claims: its fields if `inline`, otherwise its one key.
    pub(crate) keys: Vec<&'static str>,
    pub(crate) inline: bool,
    pub(crate) secret: bool,
    pub(crate) probe: ProbeRoot,
    pub(crate) parser: Parser,
    pub(crate) check: fn(&Parsed, &mut Check),
    pub(crate) spawn: fn(&Parsed, &mut EntityWorldMut, &Content),
    pub(crate) strip: fn(&mut EntityWorldMut),
}

impl SectionSchema {
    fn of<S: Section>(keys: Vec<&'static str>, inline: bool) -> Self {
        Self {
            kind: S::Of::NAME,
            type_id: TypeId::of::<S>(),
            keys,
            inline,
            secret: S::SECRET,
            probe: probe_root::<S>(),
            parser: parser::<S>(),
            check: |parsed, check| typed::<S>(parsed).check(check),
            spawn: |parsed, entity, content| typed::<S>(parsed).spawn(entity, content),
            strip: S::strip,
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct SettingsSchema {
    pub(crate) is_before_login: bool,
    pub(crate) probe: ProbeRoot,
    pub(crate) parser: Parser,
    pub(crate) check: fn(&Parsed, &mut Check),
    pub(crate) apply: fn(&Parsed, &mut World),
    pub(crate) current: fn(&World) -> Parsed,
}

impl Schema {
    /// Whether `kind` is defined in a RON group. Clients are sent the ids of such kinds, but not those of text files.
    pub(crate) fn has_group_of(&self, kind: &str) -> bool {
        self.groups.values().any(|group| group.kind == kind)
    }

    pub(crate) fn sections_of(&self, kind: &str) -> impl Iterator<Item = &SectionSchema> {
        self.sections.iter().filter(move |it| it.kind == kind)
    }
}

#[derive(Debug, thiserror::Error)]
enum SchemaError {
    #[error("the content key `{key}` is declared twice for {within}")]
    DuplicateKey { key: &'static str, within: String },
    #[error("`{0}` must be a struct with named fields to be declared with `declare_fields`")]
    NoFields(&'static str),
    #[error("two kinds of content are named `{0}`")]
    SharedKindName(&'static str),
}

impl DeclareContent for App {
    fn declare_content<K: ContentKind>(&mut self, group: &'static str) -> &mut Self {
        add_kind(self, K::NAME, TypeId::of::<K>());
        add_group(self, group, Group { kind: K::NAME, insert_marker: None })
    }

    fn declare_blueprints<M: Component + Default>(&mut self, group: &'static str) -> &mut Self {
        let insert_marker = |entity: &mut EntityWorldMut| _ = entity.insert(M::default());
        add_kind(self, Blueprint::NAME, TypeId::of::<Blueprint>());
        add_group(self, group, Group { kind: Blueprint::NAME, insert_marker: Some(insert_marker) })
    }

    fn declare_section<S: Section>(&mut self, key: &'static str) -> &mut Self {
        add_section(self, SectionSchema::of::<S>(vec![key], false))
    }

    fn declare_fields<S: Section>(&mut self) -> &mut Self {
        let fields = field_names::<S>();
        if fields.is_empty() {
            LaunchError::raise(self.world_mut(), SchemaError::NoFields(type_name::<S>()));
        }
        add_section(self, SectionSchema::of::<S>(fields.to_vec(), true))
    }

    fn declare_text_files<F: TextFile>(&mut self) -> &mut Self {
        add_kind(self, F::NAME, TypeId::of::<F>());
        let files = TextFileSchema {
            kind: F::NAME,
            type_id: TypeId::of::<F>(),
            parse: |text| Ok(Arc::new(F::parse(text)?)),
            check: |parsed, check| typed::<F>(parsed).check(check),
        };
        if schema(self).text_files.insert(F::EXTENSION, files).is_some() {
            report_duplicate_key(self, F::EXTENSION, "extensions".to_owned());
        }
        self
    }

    fn declare_media(&mut self, extensions: &[&'static str]) -> &mut Self {
        schema(self).media.extend(extensions);
        self
    }

    fn declare_standard_content(&mut self, path: &'static str, ron: &'static str) -> &mut Self {
        if schema(self).standard.insert(path.to_owned(), ron.to_owned()).is_some() {
            report_duplicate_key(self, path, "standard content".to_owned());
        }
        self
    }

    fn declare_settings<S: Settings>(&mut self, key: &'static str) -> &mut Self {
        let settings = SettingsSchema {
            is_before_login: S::BEFORE_LOGIN,
            probe: probe_root::<S>(),
            parser: parser::<S>(),
            check: |parsed, check| typed::<S>(parsed).check(check),
            apply: |parsed, world| world.insert_resource(typed::<S>(parsed).clone()),
            current: |world| Arc::new(world.get_resource::<S>().cloned().unwrap_or_default()),
        };
        add_settings(self, key, settings);
        self.init_resource::<S>()
    }

    fn declare_review(&mut self, name: &'static str, find: fn(&mut Review)) -> &mut Self {
        if schema(self).reviews.insert(name, find).is_some() {
            report_duplicate_key(self, name, "reviews".to_owned());
        }
        self
    }

    fn declare_optional_keys(
        &mut self,
        help: &'static str,
        keys: &[(KeyKind, &[&'static str])],
    ) -> &mut Self {
        for &(kind, keys) in keys {
            schema(self)
                .optional
                .0
                .entry(kind)
                .or_default()
                .extend(keys.iter().map(|&key| (key, help)));
        }
        self
    }
}

pub(crate) fn schema(app: &mut App) -> &mut Schema {
    app.world_mut().get_resource_or_init::<Schema>().into_inner()
}

pub(crate) fn report_duplicate_key(app: &mut App, key: &'static str, within: String) {
    LaunchError::raise(app.world_mut(), SchemaError::DuplicateKey { key, within });
}

fn typed<T: 'static>(parsed: &Parsed) -> &T {
    parsed.downcast_ref().expect("its own parser made it")
}

/// Two kinds of one name would share their ids.
fn add_kind(app: &mut App, name: &'static str, own: TypeId) {
    if schema(app).kinds.insert(name, own).is_some_and(|other| other != own) {
        LaunchError::raise(app.world_mut(), SchemaError::SharedKindName(name));
    }
}

fn add_group<'a>(app: &'a mut App, key: &'static str, group: Group) -> &'a mut App {
    if schema(app).groups.insert(key, group).is_some() || key == SETTINGS_GROUP {
        report_duplicate_key(app, key, "files".to_owned());
    }
    app
}

fn add_section(app: &mut App, section: SectionSchema) -> &mut App {
    let kind = section.kind;
    let clash = schema(app)
        .sections_of(kind)
        .find_map(|other| other.keys.iter().copied().find(|key| section.keys.contains(key)));
    if let Some(key) = clash {
        report_duplicate_key(app, key, format!("the kind `{kind}`"));
    }
    let sections = &mut schema(app).sections;
    sections.push(section);
    sections.sort_by(|a, b| (a.kind, &a.keys).cmp(&(b.kind, &b.keys)));
    app
}

fn add_settings(app: &mut App, key: &'static str, settings: SettingsSchema) {
    if schema(app).settings.insert(key, settings).is_some() {
        report_duplicate_key(app, key, SETTINGS_GROUP.to_owned());
    }
}
