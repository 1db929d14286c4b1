//! Explains errors in content that is written for a plugin which the game leaves out.

use std::collections::BTreeMap;

use bevy::prelude::*;

use tickrealm_core::ContentKind;

use crate::{Blueprint, error::Fault, schema::Schema};

/// What a key in a content file names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum KeyKind {
    /// A group of definitions.
    Group,
    /// A field of a definition.
    Field,
    /// A part of `settings`.
    Settings,
    /// A condition.
    Condition,
    /// An effect.
    Effect,
}

impl KeyKind {
    pub(crate) fn noun(self) -> &'static str {
        ["group", "field", "settings", "condition", "effect"][self as usize]
    }
}

/// What to tell someone who writes a key that no plugin of this game has declared.
#[derive(Clone, Default)]
pub(crate) struct OptionalKeys(pub(crate) BTreeMap<KeyKind, BTreeMap<&'static str, &'static str>>);

impl OptionalKeys {
    /// The error for the undeclared key `at`, if an optional plugin has it.
    pub(crate) fn explain<'a>(&self, kind: KeyKind, at: &'a str) -> Option<Fault<'a>> {
        let help = self.0.get(&kind)?.get(at)?;
        Some(Fault::new(at, format!("unknown {} `{at}`", kind.noun()), *help))
    }

    /// The error for the undeclared key `at`.
    pub(crate) fn unknown<'a>(&self, kind: KeyKind, at: &'a str, known: &[&str]) -> Fault<'a> {
        self.explain(kind, at).unwrap_or_else(|| Fault::unknown(at, kind.noun(), at, known))
    }
}

/// The groups, settings, conditions, effects and fields of blueprints that the plugins of `world` have declared.
pub fn declared_keys(world: &World) -> Vec<(KeyKind, &'static str)> {
    let Some(schema) = world.get_resource::<Schema>() else { return Vec::new() };
    let groups = schema.groups.keys().map(|&key| (KeyKind::Group, key));
    let fields = schema
        .sections_of(Blueprint::NAME)
        .flat_map(|it| &it.keys)
        .map(|&key| (KeyKind::Field, key));
    let settings = schema.settings.keys().map(|&key| (KeyKind::Settings, key));
    groups.chain(fields).chain(settings).chain(schema.logic.names()).collect()
}
