//! Terms: the names that formulas read, and that `Set` and `Add` write.

use std::sync::Arc;

use bevy::prelude::*;
use tickrealm_core::prelude::*;

use crate::prelude::*;

type Read = Arc<dyn Fn(&Scope, &str) -> FormulaValue + Send + Sync>;
type Write = fn(&mut Plan, &str, FormulaValue) -> Verdict;

/// What follows a term's name, after a dot.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Argument {
    None,
    Key,
    /// An id of this kind.
    Id(&'static str),
}

/// A name in formulas, such as `health` or `level.magic`. Declare it with
/// [`declare_term`](DeclareWord::declare_term).
#[derive(Clone)]
#[must_use]
pub struct Term {
    pub(super) argument: Argument,
    pub(super) read: Read,
    pub(super) write: Option<Write>,
    pub(super) label: Option<fn(&Content, &str) -> Option<Phrase>>,
}

impl Term {
    /// One that stands alone, as `health` does.
    pub fn new<V: Into<FormulaValue> + 'static>(read: fn(&Scope) -> V) -> Self {
        Self::reading(Argument::None, Arc::new(move |scope, _| read(scope).into()))
    }

    /// One that is followed by any name, as in `value.kills`.
    pub fn keyed<V: Into<FormulaValue> + 'static>(read: fn(&Scope, &str) -> V) -> Self {
        Self::reading(Argument::Key, Arc::new(move |scope, key| read(scope, key).into()))
    }

    /// One that is followed by an id of the kind `K`, as in `level.magic`.
    pub fn of<K: ContentKind, V: Into<FormulaValue> + 'static>(
        read: fn(&Scope, Id<K>) -> V,
    ) -> Self {
        let read = move |scope: &Scope, id: &str| scope.content().id(id).map(|id| read(scope, id));
        Self::reading(Argument::Id(K::NAME), Arc::new(move |scope, id| read(scope, id).into()))
    }

    /// Lets `Set`, `Add` and `Spend` change it. `write` gets the name or id that follows the term, and the new value.
    /// Keep that in a [draft](Plan::draft) which the term reads, so that later effects of the list see it.
    pub fn writable(self, write: Write) -> Self {
        Self { write: Some(write), ..self }
    }

    /// Says what players know it as, for when there is too little to `Spend`.
    pub fn labelled(self, label: fn(&Content, &str) -> Option<Phrase>) -> Self {
        Self { label: Some(label), ..self }
    }

    fn reading(argument: Argument, read: Read) -> Self {
        Self { argument, read, write: None, label: None }
    }
}

/// One of the entities that a list of effects involves.
#[derive(Clone, Copy, PartialEq, serde::Deserialize)]
pub(crate) enum Party {
    /// The subject: whom an effect changes, and whom a condition or a term is about.
    Me,
    /// Whoever caused the effects, and is credited with damage and healing. It is the list's first subject.
    Source,
    /// Whoever was aimed at, talked to, used or hit, or else what the first subject is attacking.
    Target,
    /// Whom the subject belongs to.
    Owner,
}

impl Party {
    pub(crate) const ALL: [Self; 4] = [Self::Me, Self::Source, Self::Target, Self::Owner];
    pub(super) const NAMES: [&str; 4] = ["me", "source", "target", "owner"];

    pub(crate) fn find<'a>(self, scope: &Scope<'a>) -> Option<EntityRef<'a>> {
        match self {
            Self::Me => Some(scope.subject()),
            Self::Source => scope.source(),
            Self::Target => scope.target(),
            Self::Owner => scope.owner(),
        }
    }
}

/// A use of a term: `[PARTY.]…TERM[.ARGUMENT]`.
#[derive(Clone)]
pub(crate) struct Path {
    parties: Vec<Party>,
    term: String,
    argument: Option<String>,
}

impl Path {
    /// `names` are what stands between the dots.
    pub(crate) fn new(names: &[&str]) -> Result<Self, String> {
        let party = |name: &&str| Some(Party::ALL[Party::NAMES.iter().position(|it| it == name)?]);
        let parties: Vec<_> = names.iter().map_while(party).collect();
        let (term, argument) = match names[parties.len()..] {
            [term] => (term, None),
            [term, argument] => (term, Some(argument.to_owned())),
            [] => return Err(format!("`{0}` needs a term, as in `{0}.health`", names.join("."))),
            [first, ..] => {
                let help = tickrealm_core::closest_name(first, &Party::NAMES)
                    .map(|meant| format!("; did you mean `{meant}`?"));
                return Err(format!(
                    "`{}` has too many dots{}",
                    names.join("."),
                    help.unwrap_or_default()
                ));
            }
        };
        Ok(Self { parties, term: term.to_owned(), argument })
    }

    /// Whether it starts with a party or a term, or with a likely slip for one.
    pub(crate) fn is_meant_as_one(&self, content: &Content) -> bool {
        let is_near = || tickrealm_core::closest_name(&self.term, &known_names(content)).is_some();
        !self.parties.is_empty()
            || match (self.definition(content), &self.argument) {
                (Some(term), None) => term.argument == Argument::None,
                (Some(_), Some(_)) => true,
                (None, argument) => argument.is_some() && is_near(),
            }
    }

    pub(super) fn definition<'a>(&self, content: &'a Content) -> Option<&'a Term> {
        content.schema.logic.terms.get(self.term.as_str())
    }

    pub(super) fn argument(&self) -> &str {
        self.argument.as_deref().unwrap_or_default()
    }

    pub(crate) fn subject<'a>(&self, scope: &Scope<'a>) -> Option<EntityRef<'a>> {
        self.parties.iter().try_fold(scope.subject(), |it, party| party.find(&scope.about(it)))
    }

    pub(crate) fn read(&self, scope: &Scope) -> FormulaValue {
        let found = self.definition(scope.content()).zip(self.subject(scope));
        found.map(|(term, subject)| (term.read)(&scope.about(subject), self.argument())).into()
    }

    pub(crate) fn check(&self, check: &mut Check) {
        let (content, term) = (check.content(), self.term.as_str());
        let Some(definition) = self.definition(content) else {
            return check.unknown_word("term", term, &known_names(content));
        };
        match (definition.argument, self.argument.as_deref()) {
            (Argument::None, None) | (Argument::Key, Some(_)) => {}
            (Argument::Id(kind), Some(id)) if content.tables.index(kind, id).is_some() => {}
            (Argument::Id(kind), Some(id)) => {
                check.unknown_word(kind, id, &content.tables.ids(kind))
            }
            (Argument::None, Some(argument)) => {
                check.fail(argument, format!("nothing can follow `{term}`"));
                check.suggest(format!("write just `{term}`"));
            }
            (argument, None) => {
                let what = if let Argument::Id(kind) = argument { kind } else { "name" };
                check.fail(term, format!("`{term}` must be followed by a dot and the {what}"));
                check.suggest(format!("write `{term}.NAME`"));
            }
        }
    }
}

fn known_names(content: &Content) -> Vec<&'static str> {
    content.term_names().map(|it| it.0).chain(Party::NAMES).collect()
}

impl Content {
    /// The name of each term that plugins have declared, and whether a name or an id follows it.
    pub fn term_names(&self) -> impl Iterator<Item = (&'static str, bool)> {
        self.schema.logic.terms.iter().map(|(&name, it)| (name, it.argument != Argument::None))
    }

    /// Why `argument` cannot follow the term `name`, if it is an id that is not defined.
    pub fn check_term(&self, name: &str, argument: &str) -> Result<(), String> {
        match self.schema.logic.terms.get(name).map(|it| it.argument) {
            Some(Argument::Id(kind)) if self.tables.index(kind, argument).is_none() => {
                let help = tickrealm_core::closest_name(argument, &self.tables.ids(kind))
                    .map(|meant| format!("; did you mean `{meant}`?"));
                Err(format!("unknown {kind} `{argument}`{}", help.unwrap_or_default()))
            }
            _ => Ok(()),
        }
    }
}

impl Scope<'_> {
    /// What the term `name` gives for the subject. `argument` is the name or id that follows it, if any does.
    pub fn term(&self, name: &str, argument: &str) -> FormulaValue {
        self.content().schema.logic.terms.get(name).map(|it| (it.read)(self, argument)).into()
    }
}
