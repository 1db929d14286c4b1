//! A game's languages: one gettext catalogue for each, in the folder `lang`.

mod po;
mod tag;
mod template;
mod text;

use std::collections::BTreeSet;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_core::{CatalogEntries, PluralRule, normalize_nfc, prelude::*};

pub(crate) use self::po::CatalogFile;
use self::{
    po::Entry,
    tag::{MAX_TAG_BYTES, is_language_tag, is_traditional, primary},
};
pub use self::{
    template::{SourceText, Template},
    text::ContentText,
};
use crate::{ContentError, prelude::*, tokens::tokens};

/// How a player's language is chosen.
#[derive(Resource, Clone, Debug, Deserialize, Reflect)]
#[reflect(Resource)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct TranslationSettings {
    /// The language of players for whom the game has none of their own. Default `"en"`.
    pub default_language: String,
}

impl Default for TranslationSettings {
    fn default() -> Self {
        Self { default_language: Catalog::SOURCE_LANGUAGE.to_owned() }
    }
}

impl TranslationSettings {
    /// How many of a client's languages count.
    pub const MAX_WANTED: usize = 8;
    /// Longer language tags are ignored.
    pub const MAX_TAG_BYTES: usize = MAX_TAG_BYTES;

    /// The language for a client that asks for `wanted`, which has its first choice first.
    pub fn choose<'a>(&self, languages: &'a Languages, wanted: &[String]) -> &'a Language {
        languages.best(wanted.iter().take(Self::MAX_WANTED).chain([&self.default_language]))
    }
}

impl Settings for TranslationSettings {
    fn check(&self, check: &mut Check) {
        if !is_language_tag(&self.default_language) {
            check.fail(
                "default_language",
                "`default_language` must be a tag such as `de` or `pt-BR`",
            );
        }
    }
}

/// How a language is offered to players.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[non_exhaustive]
pub struct LanguageName {
    /// Its tag, such as `de` or `pt-BR`.
    pub tag: String,
    /// What it calls itself, such as "Deutsch".
    pub name: String,
}

/// One language of a game.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Language {
    /// Its tag and name.
    pub name: LanguageName,
    /// Every translation. It holds secrets such as dialogue, so it stays on the server.
    pub catalog: Catalog,
    /// The translations of texts that clients have anyway: those in code and in public content.
    pub public: Catalog,
    /// The translations that anyone may have before they log in.
    pub before_login: Catalog,
}

/// A game's languages, and what is wrong with their files.
#[derive(Debug)]
pub struct Languages {
    /// The source language comes first.
    all: Vec<Language>,
    errors: Vec<ContentError>,
}

impl Default for Languages {
    fn default() -> Self {
        let name =
            LanguageName { tag: Catalog::SOURCE_LANGUAGE.into(), name: own_name().untranslated() };
        let source =
            Language { name, catalog: default(), public: default(), before_login: default() };
        Self { all: vec![source], errors: Vec::new() }
    }
}

fn own_name() -> Phrase {
    phrase!("the name of your language, in that language" => "English")
}

impl Languages {
    /// Reads the catalogues of `source` alone. A client does this to have them before it reaches a server.
    pub fn read(source: &ContentSource) -> Self {
        Self::new(&source.read(&default(), &mut Vec::new()).catalogs, "", "")
    }

    /// The texts are the RON that clients are sent after they log in, and before.
    pub(crate) fn new(files: &[CatalogFile], public_text: &str, login_text: &str) -> Self {
        let mut languages = Self::default();
        if files.is_empty() {
            return languages;
        }
        let engine = Template::engine();
        let (public, before_login) = (strings_in(public_text), strings_in(login_text));
        // Only what is known to be public is sent. An outdated entry may be an earlier wording of a secret.
        let is_in_code = |it: &Entry| it.is_from_rust || engine.has_source(&it.source);

        for file in files {
            let Some((plurals, entries)) = file.parse(&mut languages.errors) else { continue };
            let select = |keep: &dyn Fn(&Entry) -> bool| {
                catalog(&file.tag, &plurals, entries.iter().filter(|it| keep(it)))
            };
            let catalog = select(&|_| true);
            let is_named = entries.iter().any(|it| it.source == own_name().source());
            let is_source = file.tag == Catalog::SOURCE_LANGUAGE;
            let name =
                if is_named || is_source { catalog.tr(own_name()) } else { file.tag.clone() };
            let language = Language {
                name: LanguageName { tag: file.tag.clone(), name },
                catalog,
                public: select(&|it| is_in_code(it) || public.contains(&it.source)),
                before_login: select(&|it| is_in_code(it) || before_login.contains(&it.source)),
            };
            match languages.all.iter().position(|it| it.name.tag.eq_ignore_ascii_case(&file.tag)) {
                None => languages.all.push(language),
                Some(at) if languages.all[at].catalog.is_empty() => languages.all[at] = language,
                Some(_) => languages.errors.push(
                    file.error(format!("is a second catalogue for `{}`; merge the two", file.tag)),
                ),
            }
        }
        languages
    }

    /// Each language, starting with that of the source texts.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Language> {
        self.all.iter()
    }

    /// What each language is called, for a player to choose from.
    pub fn names(&self) -> Vec<LanguageName> {
        self.iter().map(|it| it.name.clone()).collect()
    }

    /// The language for someone who reads `wanted`, which has their first choice first. A tag such as `de-AT` matches
    /// `de-AT`, then `de`, then any other German. With no match it is the source language.
    pub fn best<'a>(&self, wanted: impl IntoIterator<Item = &'a String>) -> &Language {
        let matching = |wanted: &String| {
            let tag = wanted.split('.').next().unwrap_or_default().replace('_', "-");
            let ends = tag.rmatch_indices(['-', '@']).map(|(at, _)| at);
            let exact = |end| self.iter().find(|it| it.name.tag.eq_ignore_ascii_case(&tag[..end]));
            let related = || {
                let same = self.iter().filter(|it| primary(&it.name.tag) == primary(&tag));
                same.min_by_key(|it| is_traditional(&it.name.tag) != is_traditional(&tag))
            };
            let is_same_script =
                |it: &&Language| is_traditional(&it.name.tag) == is_traditional(&tag);
            [tag.len()]
                .into_iter()
                .chain(ends)
                .filter_map(exact)
                .find(is_same_script)
                .or_else(related)
        };
        wanted
            .into_iter()
            .filter(|it| it.len() <= MAX_TAG_BYTES)
            .find_map(matching)
            .unwrap_or(&self.all[0])
    }

    /// What is wrong in the catalogues. A broken file or entry is left out, and does not stop the game.
    pub fn errors(&self) -> &[ContentError] {
        &self.errors
    }
}

fn catalog<'a>(
    tag: &str,
    plurals: &PluralRule,
    entries: impl Iterator<Item = &'a Entry>,
) -> Catalog {
    let mut by_context = CatalogEntries::new();
    for Entry { context, source, forms, .. } in entries {
        by_context.entry(context.clone()).or_default().insert(source.clone(), forms.clone());
    }
    Catalog::new(tag, plurals.clone(), by_context)
}

/// Every string in `ron`.
pub(crate) fn strings_in(ron: &str) -> BTreeSet<String> {
    let strings = tokens(ron).filter(|it| it.starts_with('"'));
    strings
        .filter_map(|it| Some(normalize_nfc(&ron::from_str::<String>(it).ok()?).into_owned()))
        .collect()
}

pub(crate) fn plugin(app: &mut App) {
    let spec = SystemSpec::once(
        "content.report_catalogs",
        "Logs what is wrong in the game's translations.",
    );
    app.declare_settings::<TranslationSettings>("translation")
        .declare_review("translations", |review| {
            review.errors.extend_from_slice(review.content().languages().errors());
        })
        .declare_system(
            spec.in_stage(LaunchStage::Setup).and_on_reload().only_on(Role::Server),
            report_errors,
        );
}

fn report_errors(world: &mut World) {
    const MAX_REPORTED: usize = 20;
    let content = world.resource::<Content>().clone();
    for error in content.languages().errors().iter().take(MAX_REPORTED) {
        let line = format!("{}. The game goes on without it.", error.one_line());
        error!("{line}");
        tickrealm_core::tell_operators(world, line);
    }
}
