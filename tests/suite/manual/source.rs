//! Reads the comments, defaults and ranges of the engine's types.

use std::{collections::BTreeMap, fs, path::Path};

use regex::Regex;
use syn::{Attribute, Expr, Fields, ImplItem, Item, Lit, Member, Meta, visit::Visit};
use walkdir::WalkDir;

use super::values::{Constants, last_expression, last_name, range, written, zero_of};

/// A struct, an enum, or one of their fields or variants.
#[derive(Default)]
pub(super) struct Described {
    pub(super) comment: String,
    pub(super) default: Option<String>,
    pub(super) range: Option<String>,
    pub(super) parts: BTreeMap<String, Described>,
}

/// A comment such as "// Term `health`: …", for what is declared by a call and so can have no doc comment.
pub(super) struct Note {
    pub(super) sort: String,
    pub(super) written: String,
    pub(super) meaning: String,
}

#[derive(Default)]
pub(super) struct Source {
    /// By the paths that `type_name` gives.
    types: BTreeMap<String, Described>,
    pub(super) notes: Vec<Note>,
    /// The names of the functions and hooks of scripts.
    pub(super) script_names: Vec<String>,
}

impl Source {
    pub(super) fn read(root: &Path) -> Self {
        let note =
            Regex::new(r"// (Term|Event|Function|Hook) (`.+?`): (.*(?:\n *//   .*)*)").unwrap();
        let script_name = Regex::new(r#"register_fn\(\s*"(\w+)"|"(on_[a-z]+)""#).unwrap();
        let mut source = Self::default();
        let files = ["src", "crates"]
            .into_iter()
            .flat_map(|it| WalkDir::new(root.join(it)).sort_by_file_name());
        for path in files
            .map(|it| it.unwrap().into_path())
            .filter(|it| it.extension().is_some_and(|it| it == "rs"))
        {
            let name = path.strip_prefix(root).unwrap().with_extension("");
            let names = name
                .iter()
                .map(|it| it.to_str().unwrap())
                .filter(|it| !["crates", "src", "mod", "lib"].contains(it));
            let module = name
                .starts_with("src")
                .then_some("tickrealm")
                .into_iter()
                .chain(names)
                .collect::<Vec<_>>()
                .join("::");
            let text = fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
            source.notes.extend(note.captures_iter(&text).map(|it| Note {
                sort: it[1].to_owned(),
                written: it[2].to_owned(),
                meaning:
                    it[3].split_whitespace().filter(|&it| it != "//").collect::<Vec<_>>().join(" "),
            }));
            if module.starts_with("tickrealm_behavior::script") {
                let names =
                    script_name.captures_iter(&text).filter_map(|it| it.get(1).or(it.get(2)));
                source.script_names.extend(names.map(|it| it.as_str().to_owned()));
            }
            if text.contains("Deserialize") {
                source.add_items(&module, &syn::parse_file(&text).unwrap().items);
            }
        }
        source
    }

    pub(super) fn get(&self, rust_type: &str) -> Option<&Described> {
        self.types.get(rust_type.split('<').next()?)
    }

    fn add_items(&mut self, module: &str, items: &[Item]) {
        let constants = constants_of(items);
        for item in items {
            let (name, described) = match item {
                Item::Struct(it) => (&it.ident, describe(&it.attrs, &it.fields, &constants)),
                Item::Enum(it) => {
                    let variants = it.variants.iter().map(|it| {
                        (it.ident.to_string(), describe(&it.attrs, &it.fields, &constants))
                    });
                    (
                        &it.ident,
                        Described {
                            comment: comment(&it.attrs),
                            parts: variants.collect(),
                            ..Described::default()
                        },
                    )
                }
                _ => continue,
            };
            self.types.insert(format!("{module}::{name}"), described);
        }
        for item in items {
            if let Item::Impl(block) = item
                && let syn::Type::Path(name) = &*block.self_ty
                && let Some(described) =
                    self.types.get_mut(&format!("{module}::{}", last_name(&name.path)))
            {
                let is_default = block.trait_.as_ref().is_some_and(|it| it.1.is_ident("Default"));
                ImplReader { described, constants: &constants, is_default }.visit_item_impl(block);
            }
        }
    }
}

fn constants_of(items: &[Item]) -> Constants {
    let mut all = Constants::new();
    for item in items {
        match item {
            Item::Const(it) => all.extend([(it.ident.to_string(), *it.expr.clone())]),
            Item::Fn(it) if it.sig.inputs.is_empty() => {
                all.extend(
                    last_expression(&it.block)
                        .map(|value| (it.sig.ident.to_string(), value.clone())),
                );
            }
            Item::Impl(block) => all.extend(block.items.iter().filter_map(|it| match it {
                ImplItem::Const(it) => Some((it.ident.to_string(), it.expr.clone())),
                _ => None,
            })),
            _ => {}
        }
    }
    all
}

fn comment(attributes: &[Attribute]) -> String {
    let lines = attributes.iter().filter_map(|it| match &it.meta {
        Meta::NameValue(it) if it.path.is_ident("doc") => text_of(&it.value),
        _ => None,
    });
    // What follows the first paragraph is for Rust programmers.
    lines
        .map(|it| it.trim().to_owned())
        .take_while(|it| !it.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}

fn text_of(value: &Expr) -> Option<String> {
    if let Expr::Lit(syn::ExprLit { lit: Lit::Str(text), .. }) = value {
        Some(text.value())
    } else {
        None
    }
}

/// What an attribute such as `#[serde(default = "once")]` gives for `key`. It is empty if the key stands alone.
fn option(attributes: &[Attribute], attribute: &str, key: &str) -> Option<String> {
    let lists = attributes
        .iter()
        .filter(|it| it.path().is_ident(attribute))
        .filter_map(|it| it.meta.require_list().ok());
    lists
        .flat_map(|it| it.tokens.to_string().split(',').map(str::to_owned).collect::<Vec<_>>())
        .find_map(|entry| {
            let (name, value) = entry.split_once('=').unwrap_or((&entry, ""));
            (name.trim() == key).then(|| value.trim().trim_matches('"').to_owned())
        })
}

fn describe(attributes: &[Attribute], fields: &Fields, constants: &Constants) -> Described {
    let is_zeroed = option(attributes, "serde", "default")
        .and(option(attributes, "derive", "Default"))
        .is_some();
    let parts = fields.iter().filter_map(|field| {
        let name =
            option(&field.attrs, "serde", "rename").or(Some(field.ident.as_ref()?.to_string()))?;
        let default = match option(&field.attrs, "serde", "default") {
            Some(function) if !function.is_empty() => {
                constants.get(&function).and_then(|it| written(it, constants))
            }
            own => zero_of(&field.ty).filter(|_| own.is_some() || is_zeroed),
        };
        Some((
            name.trim_start_matches("r#").to_owned(),
            Described { comment: comment(&field.attrs), default, ..Described::default() },
        ))
    });
    Described { comment: comment(attributes), parts: parts.collect(), ..Described::default() }
}

/// Finds the values in an `impl Default`, and the calls of `Check::within` and `Check::at_least`.
struct ImplReader<'a> {
    described: &'a mut Described,
    constants: &'a Constants,
    is_default: bool,
}

impl Visit<'_> for ImplReader<'_> {
    fn visit_expr_struct(&mut self, value: &syn::ExprStruct) {
        for field in value.fields.iter().filter(|_| self.is_default && value.path.is_ident("Self"))
        {
            if let Member::Named(name) = &field.member
                && let Some(part) = self.described.parts.get_mut(&name.to_string())
            {
                part.default = part.default.take().or(written(&field.expr, self.constants));
            }
        }
    }

    fn visit_expr_method_call(&mut self, call: &syn::ExprMethodCall) {
        syn::visit::visit_expr_method_call(self, call);
        // Only a check of the field itself counts, and not one of its length or of a part of it.
        let [name, Expr::Field(field), limit] = &call.args.iter().collect::<Vec<_>>()[..] else {
            return;
        };
        let is_own = matches!(&*field.base, Expr::Path(it) if it.path.is_ident("self"));
        let name = text_of(name)
            .filter(|name| is_own && matches!(&field.member, Member::Named(it) if it == name));
        let Some(part) = name.and_then(|it| self.described.parts.get_mut(&it)) else { return };
        if call.method == "within" {
            part.range = range(limit, self.constants);
        } else if call.method == "at_least" {
            part.range = written(limit, self.constants).map(|it| format!("At least {it}."));
        }
    }
}
