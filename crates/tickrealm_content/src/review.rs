//! Lints for content that loads but is probably a mistake. `tickrealm check` runs them; a launch does not.

use std::{cell::RefCell, collections::BTreeMap};

use bevy::prelude::*;
use tickrealm_core::prelude::*;

use crate::{
    Content, ContentError, ContentSource,
    document::Document,
    error::{Fault, MAX_COMPARISONS, locate},
    mention::{self, Mention},
    outline::{self, Part},
    span::word_at,
};

/// The context of a lint: a launched server, the text of its content, and the problems found so far. A
/// *place* is a slice of that text, which tells where a problem is.
pub struct Review<'a> {
    world: &'a World,
    document: &'a Document<'a>,
    faults: Vec<Fault<'a>>,
    /// Problems that are already located.
    pub(crate) errors: Vec<ContentError>,
    comparisons: usize,
    /// A cache for `place`: the parts of each text that it has split, keyed by the text's address and length.
    parts_cache: RefCell<BTreeMap<(usize, usize), BTreeMap<String, Part<'a>>>>,
}

/// Runs each [declared review](crate::DeclareContent::declare_review), and returns the problems by review
/// name. `world` is a server that has launched, and not yet ticked.
pub fn review(world: &World) -> BTreeMap<&'static str, Vec<ContentError>> {
    let schema = &world.resource::<Content>().schema;
    let files = world.resource::<ContentSource>().read(schema, &mut Vec::new()).files;
    let document = Document::from_files(schema, &files, &mut Vec::new());
    let run = |find: fn(&mut Review)| {
        let mut review = Review {
            world,
            document: &document,
            faults: Vec::new(),
            errors: Vec::new(),
            comparisons: 0,
            parts_cache: default(),
        };
        find(&mut review);
        let mut found = locate(review.faults, &files);
        found.extend(review.errors);
        found.sort();
        found.dedup();
        found
    };
    schema.reviews.iter().map(|(&name, &find)| (name, run(find))).collect()
}

impl<'a> Review<'a> {
    /// The server's world, with the entities of its map spawned.
    pub fn world(&self) -> &'a World {
        self.world
    }

    /// All content. None of it is faulty.
    pub fn content(&self) -> &'a Content {
        self.world.resource()
    }

    /// Every definition of kind `K`.
    pub fn ids<K: ContentKind>(&self) -> impl Iterator<Item = Id<K>> + use<'a, K> {
        self.content().tables.defined()
    }

    /// The text of the part of a definition at `path`, or of the deepest part along `path` that exists. Each step is a
    /// field, a map key, or a list index from 0. The text of a field or a map entry includes its key.
    pub fn place<K: ContentKind>(&self, id: Id<K>, path: &[&str]) -> &'a str {
        let Some(mut part) = self.definition(id) else { return "" };
        for &step in path {
            let mut parts_cache = self.parts_cache.borrow_mut();
            let inner = parts_cache
                .entry((part.value.as_ptr().addr(), part.value.len()))
                .or_insert_with(|| {
                    let parts = outline::parts(part.value).into_iter().enumerate().rev();
                    let step = |index: usize, it: &Part| match it.key {
                        "" => index.to_string(),
                        key => key.trim_matches('"').to_owned(),
                    };
                    parts.map(|(index, it)| (step(index, &it), it)).collect()
                });
            match inner.get(step) {
                Some(&inner) => part = inner,
                None => break,
            }
        }
        part.whole
    }

    /// The word at a line and a column, both from 1, of a [`TextFile`](crate::TextFile).
    pub fn place_in_file<K: ContentKind>(&self, id: Id<K>, at: (usize, usize)) -> &'a str {
        self.definition(id).map_or("", |file| word_at(file.value, at))
    }

    /// Wherever a definition or a script writes `word(…)` or `word: …`.
    pub fn mentions(&self, word: &str) -> Vec<Mention<'a>> {
        let mut found = Vec::new();
        for (&kind, definitions) in &self.document.definitions {
            for (id, definition) in definitions {
                if let Some(index) = self.content().tables.index(kind, id) {
                    mention::find(word, definition.part.value, (kind, index), &mut found);
                }
            }
        }
        found
    }

    /// The text of each [`TextFile`](crate::TextFile), such as a script.
    pub(crate) fn text_files(&self) -> impl Iterator<Item = &'a str> {
        let definitions = self.document.definitions.values().flat_map(BTreeMap::values);
        definitions.filter(|it| it.fields.is_none()).map(|it| it.part.value)
    }

    /// The text of each definition that is written in RON.
    pub(crate) fn definitions(&self) -> impl Iterator<Item = &'a str> {
        let definitions = self.document.definitions.values().flat_map(BTreeMap::values);
        definitions.filter(|it| it.fields.is_some()).map(|it| it.part.value)
    }

    /// Reports a problem at `place`, and how to fix it.
    pub fn report(&mut self, place: &'a str, message: impl Into<String>, help: impl Into<String>) {
        self.faults.push(Fault::new(place, message, help));
    }

    /// Reports a problem with a whole file, such as a picture. `message` follows its path, as in "is empty".
    pub fn report_file(&mut self, path: &str, message: impl Into<String>) {
        self.errors.push(ContentError::about_file(path.to_owned(), message.into()));
    }

    /// Reports `name`, with a suggestion, if it is not in `known`. `sort` says what it should name, such as `"item"`.
    pub fn one_of(&mut self, place: &'a str, sort: &str, name: &str, known: &[&str]) {
        if !known.contains(&name) {
            self.faults.push(Fault::unknown(place, sort, name, known));
        }
    }

    /// Help text that suggests the name in `known` that `name` is likely a typo of, or else `otherwise`.
    pub fn suggestion(&mut self, name: &str, known: &[&str], otherwise: &str) -> String {
        self.comparisons += known.len();
        let meant = (self.comparisons <= MAX_COMPARISONS)
            .then(|| tickrealm_core::closest_name(name, known))
            .flatten();
        meant.map_or_else(|| otherwise.to_owned(), |it| format!("did you mean `{it}`?"))
    }

    fn definition<K: ContentKind>(&self, id: Id<K>) -> Option<Part<'a>> {
        Some(self.document.definitions.get(K::NAME)?.get(self.content().id_text(id))?.part)
    }
}
