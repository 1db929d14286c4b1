//! Learns the shapes of content's types from what they ask of a deserializer, so that tools need no list of them.

mod fields;
mod probe;

use std::sync::{Arc, OnceLock};

use bevy::prelude::*;
use ron::error::Error;

use self::probe::{Outcome, Step};
pub(crate) use self::{
    fields::{field_names, has_fields},
    probe::{Asked, ProbeRoot, hint, probe_root},
};
use crate::{KeyKind, logic::take_uses, media, schema::Schema};

/// An example of a type that holds itself ends at this depth.
const MAX_EXAMPLE_DEPTH: usize = 6;
const GREY: &str = "\"#909090\"";

/// The type of a value in content. It is examined a level at a time, since a type may hold itself.
#[derive(Clone)]
pub struct Shape(Arc<Place>);

struct Place {
    schema: Arc<Schema>,
    root: ProbeRoot,
    path: Vec<Step>,
    form: OnceLock<Form>,
}

/// How a value is written. An `Option` or a newtype has the form of what it holds.
#[non_exhaustive]
pub enum Form {
    /// `()`, or nothing after a variant's name.
    Unit,
    /// `true` or `false`.
    Bool,
    /// A whole number.
    Integer,
    /// Any number.
    Float,
    /// One character, in single quotes.
    Char,
    /// A string, with an example in RON.
    Text(&'static str),
    /// `"#rrggbb"`.
    Color,
    /// The id of a definition of this kind.
    Reference(&'static str),
    /// A number or a string, as a [`Formula`](crate::Formula) is.
    NumberOrText,
    /// `[…]`.
    List(Shape),
    /// `{key: value}`.
    Map(Shape, Shape),
    /// `(a, b)`, with the name of its type, if that has one.
    Tuple(&'static str, Vec<Shape>),
    /// `(name: value)`.
    Struct(Vec<Field>),
    /// One of these names, followed by what it holds: a variant, a condition or an effect.
    Choice(Vec<(&'static str, Shape)>),
    /// The type does not tell.
    Unknown,
}

/// A field of a [`Form::Struct`].
#[derive(Clone)]
#[non_exhaustive]
pub struct Field {
    /// As it is written.
    pub name: &'static str,
    /// Its type.
    pub shape: Shape,
    /// Whether it must be written.
    pub is_required: bool,
    /// The path of the Rust type that has it. A section under a key of its own has none.
    pub owner: Option<&'static str>,
}

/// A group in which files may define things, such as `items`.
#[derive(Clone)]
#[non_exhaustive]
pub struct ContentGroup {
    /// Its key in files.
    pub name: &'static str,
    /// The [name](tickrealm_core::ContentKind::NAME) of its kind. Groups of one kind share their ids.
    pub kind: &'static str,
    /// The type of a definition, with the fields of all plugins.
    pub shape: Shape,
}

/// The groups that the plugins of `world` have declared, in the order of their names.
pub fn content_groups(world: &World) -> Vec<ContentGroup> {
    let schema = Arc::new(world.resource::<Schema>().clone());
    let groups = schema.groups.iter().filter(|it| *it.0 != media::GROUP);
    let group = |(&name, group): (&&'static str, &crate::schema::Group)| {
        let fields = schema.sections_of(group.kind).flat_map(|section| {
            let shape = Shape::new(&schema, section.probe);
            if !section.inline {
                return vec![Field {
                    name: section.keys[0],
                    shape,
                    is_required: false,
                    owner: None,
                }];
            }
            shape.fields().to_vec()
        });
        ContentGroup {
            name,
            kind: group.kind,
            shape: Shape::known(&schema, Form::Struct(fields.collect())),
        }
    };
    groups.map(group).collect()
}

/// The groups of settings that the plugins of `world` have declared, in the order of their keys.
pub fn setting_groups(world: &World) -> Vec<(&'static str, Shape)> {
    let schema = Arc::new(world.resource::<Schema>().clone());
    schema.settings.iter().map(|(&key, it)| (key, Shape::new(&schema, it.probe))).collect()
}

impl Shape {
    fn new(schema: &Arc<Schema>, root: ProbeRoot) -> Self {
        Self(Arc::new(Place {
            schema: schema.clone(),
            root,
            path: Vec::new(),
            form: OnceLock::new(),
        }))
    }

    fn known(schema: &Arc<Schema>, form: Form) -> Self {
        let shape = Self::new(schema, probe_root::<()>());
        shape.0.form.get_or_init(|| form);
        shape
    }

    fn child(&self, step: Step) -> Self {
        let Place { schema, root, path, .. } = &*self.0;
        let path = path.iter().cloned().chain([step]).collect();
        Self(Arc::new(Place { schema: schema.clone(), root: *root, path, form: OnceLock::new() }))
    }

    /// How it is written.
    pub fn form(&self) -> &Form {
        self.0.form.get_or_init(|| self.examine())
    }

    /// The path of the Rust type that was declared, if this is a whole section, setting, condition or effect.
    pub fn declared_type(&self) -> Option<&'static str> {
        self.0.path.is_empty().then_some(self.0.root.rust_type)
    }

    /// The path of the Rust struct or enum that has its fields or variants.
    pub fn rust_type(&self) -> Option<&'static str> {
        match self.run(None)? {
            Outcome::Asked(Asked::Struct(name, _) | Asked::Enum(name, _)) => Some(name),
            _ => None,
        }
    }

    /// Its fields, if it is a struct.
    pub fn fields(&self) -> &[Field] {
        if let Form::Struct(fields) = self.form() { fields } else { &[] }
    }

    /// The shape of `(value)`, as which a variant holds anything but a struct or a tuple.
    #[must_use]
    pub fn in_brackets(&self) -> Self {
        Self::known(&self.0.schema, Form::Tuple("", vec![self.clone()]))
    }

    /// The least that can be written for it, in RON. References in it are empty, so it may not load.
    pub fn example(&self) -> String {
        self.example_within(MAX_EXAMPLE_DEPTH)
    }

    /// An [example](Self::example) of a variant that has this shape.
    pub fn example_as(&self, name: &str) -> String {
        self.variant_within(name, MAX_EXAMPLE_DEPTH)
    }

    fn variant_within(&self, name: &str, depth: usize) -> String {
        match self.form() {
            Form::Unit => name.to_owned(),
            Form::Struct(_) | Form::Tuple(..) => format!("{name}{}", self.example_within(depth)),
            _ => format!("{name}({})", self.example_within(depth)),
        }
    }

    fn example_within(&self, depth: usize) -> String {
        let Some(depth) = depth.checked_sub(1) else { return "()".to_owned() };
        let bracketed = |parts: Vec<String>| format!("({})", parts.join(", "));
        let text = match self.form() {
            Form::Unit | Form::Unknown => "()",
            Form::Bool => "true",
            Form::Integer | Form::Float | Form::NumberOrText => "1",
            Form::Char => "'a'",
            Form::Text(example) => example,
            Form::Color => GREY,
            Form::Reference(_) => "\"\"",
            Form::List(_) => "[]",
            Form::Map(..) => "{}",
            Form::Tuple("Tile", _) => "(0, 0)",
            Form::Tuple(_, parts) => {
                &bracketed(parts.iter().map(|it| it.example_within(depth)).collect())
            }
            Form::Struct(fields) => {
                let required = fields.iter().filter(|it| it.is_required);
                &bracketed(
                    required
                        .map(|it| format!("{}: {}", it.name, it.shape.example_within(depth)))
                        .collect(),
                )
            }
            Form::Choice(choices) => {
                let simplest =
                    choices.iter().find(|it| matches!(it.1.form(), Form::Unit)).or(choices.first());
                &simplest
                    .map_or_else(String::new, |(name, shape)| shape.variant_within(name, depth))
            }
        };
        text.to_owned()
    }

    fn run(&self, text: Option<&str>) -> Option<Outcome> {
        let _logic_guard = self.0.schema.logic.enter();
        let outcome = probe::run(self.0.root, &self.0.path, text);
        take_uses();
        outcome
    }

    fn accepts(&self, text: &str) -> bool {
        matches!(self.run(Some(text)), Some(Outcome::Parsed(Ok(()))))
    }

    fn examine(&self) -> Form {
        let Some(Outcome::Asked(asked)) = self.run(None) else { return Form::Unknown };
        let (schema, named) =
            (&self.0.schema, |&name: &&'static str| (name, self.child(Step::Named(name))));
        let words = |kind| {
            let probes = schema.logic.probes(kind).into_iter();
            Form::Choice(probes.map(|(name, root)| (name, Self::new(schema, root))).collect())
        };
        match asked {
            Asked::Unit => Form::Unit,
            Asked::Bool => Form::Bool,
            Asked::Integer => Form::Integer,
            Asked::Float => Form::Float,
            Asked::Char => Form::Char,
            Asked::Text if !self.accepts("\"\"") && self.accepts(GREY) => Form::Color,
            Asked::Text => Form::Text("\"\""),
            Asked::TextLike(example) => Form::Text(example),
            Asked::Reference(kind) => Form::Reference(kind),
            Asked::List => Form::List(self.child(Step::After(Vec::new()))),
            Asked::Map => {
                let key = self.child(Step::After(Vec::new()));
                let value = self.child(Step::After(vec![key.example()]));
                Form::Map(key, value)
            }
            Asked::Tuple(name, length) => {
                let mut parts = Vec::<Self>::new();
                for _ in 0..length {
                    parts.push(self.child(Step::After(parts.iter().map(Self::example).collect())));
                }
                Form::Tuple(name, parts)
            }
            Asked::Struct(owner, names) => {
                Form::Struct(self.find_required(owner, names.iter().map(named)))
            }
            Asked::Enum(_, names) => Form::Choice(names.iter().map(named).collect()),
            Asked::Condition => words(KeyKind::Condition),
            Asked::Effect => words(KeyKind::Effect),
            Asked::Effects => Form::List(Self::known(schema, words(KeyKind::Effect))),
            Asked::Any if self.accepts("1") => Form::NumberOrText,
            Asked::Any if self.accepts("\"\"") => Form::Text("\"\""),
            Asked::Any => Form::Unknown,
        }
    }

    /// Writes one more field each time that the type says it is missing.
    fn find_required(
        &self,
        owner: &'static str,
        fields: impl Iterator<Item = (&'static str, Self)>,
    ) -> Vec<Field> {
        let mut fields: Vec<_> = fields
            .map(|(name, shape)| Field { name, shape, is_required: false, owner: Some(owner) })
            .collect();
        let mut written = String::new();
        while let Some(Outcome::Parsed(Err(Error::MissingStructField { field, .. }))) =
            self.run(Some(&format!("({written})")))
            && let Some(field) = fields.iter_mut().find(|it| it.name == field && !it.is_required)
        {
            field.is_required = true;
            // Each level of a type that must hold itself would ask for the next.
            if self.0.path.len() > 4 * MAX_EXAMPLE_DEPTH {
                break;
            }
            written += &format!("{}: {},", field.name, field.shape.example());
        }
        fields
    }
}
