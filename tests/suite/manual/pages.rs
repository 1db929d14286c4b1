//! Writes the pages of the reference.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use regex::Regex;
use tickrealm::content::{ContentGroup, Field, Form, Shape, content_groups, setting_groups};

use super::source::{Described, Source};
use crate::support::*;

const MADE_BY: &str = "<!-- Made from the source by `TICKREALM_WRITE_FIXTURES=1 scripts/test the_reference`. Do not edit. -->";
const FIELDS: &str = "| Field | Type | Default | Meaning |\n|---|---|---|---|\n";

pub(super) struct Reference<'a> {
    world: &'a World,
    source: &'a Source,
    groups: Vec<ContentGroup>,
    /// The heading of each struct and enum that a page links to.
    titles: BTreeMap<&'static str, String>,
    unwritten: VecDeque<(&'static str, Shape)>,
    /// What has no comment, or a comment for something that is gone.
    pub(super) faults: BTreeSet<String>,
    rust_link: Regex,
    stated_default: Regex,
}

impl<'a> Reference<'a> {
    pub(super) fn new(world: &'a World, source: &'a Source) -> Self {
        Self {
            world,
            source,
            groups: content_groups(world),
            titles: default(),
            unwritten: default(),
            faults: default(),
            rust_link: Regex::new(r"\[([^\[\]]+)\]\([\w:]+\)|\[(`[\w:]+`)\]").unwrap(),
            stated_default: Regex::new(r" Default \S+\.$").unwrap(),
        }
    }

    /// Each with the name of its file.
    pub(super) fn pages(&mut self) -> Vec<(&'static str, String)> {
        let content = self.world.resource::<Content>();
        let terms = content.term_names().map(|it| (it.0.to_owned(), String::new())).collect();
        let events = content
            .event_names()
            .map(|it| (it.to_owned(), code_list(content.event_values(it))))
            .collect();
        let in_scripts = |is_hook| {
            let names =
                self.source.script_names.iter().filter(|it| it.starts_with("on_") == is_hook);
            names.map(|it| (it.clone(), String::new())).collect()
        };
        let (hooks, functions) = (in_scripts(true), in_scripts(false));
        let scripts = format!(
            "## Hooks\n\n{}\n## Functions\n\n{}",
            self.notes("Hook", hooks),
            self.notes("Function", functions)
        );
        let pages = [
            (
                "definitions.md",
                "Definitions",
                "A content file holds these groups. Each maps ids to definitions, as in `items: {\"bread\": (name: \"Bread\")}`. [Content](../content.md) explains the notation.",
                self.definitions(),
            ),
            (
                "settings.md",
                "Settings",
                "A content file sets these under `settings`, as in `settings: (day: (ticks: 6000))`. Each may be left out.",
                self.settings(),
            ),
            (
                "conditions.md",
                "Conditions",
                "A condition tests its subject, as in `when: [HasItem(item: \"coins\", count: 5)]`. A list of them holds when all of them do.",
                self.words("when"),
            ),
            (
                "effects.md",
                "Effects",
                "An effect changes something for its subject, as in `then: [Heal(5)]`. A list of them happens whole, or not at all if one refuses.",
                self.words("then"),
            ),
            (
                "terms.md",
                "Terms",
                "A term is a name in a [formula](../content/formulas.md), as in `Is(\"health < 5\")`. It is about the subject, unless it says otherwise.",
                self.notes("Term", terms),
            ),
            (
                "events.md",
                "Events",
                "Triggers and quests wait for an [event](../content/events.md) with `on: Event(\"hurt\")`. Formulas read its values, as in `event.damage`.",
                self.notes("Event", events),
            ),
            (
                "scripts.md",
                "Scripts",
                "A [script](../scripting.md) defines hooks, and calls functions. It can also call each [term](terms.md), [condition](conditions.md) and [effect](effects.md) as a method of an entity.",
                scripts,
            ),
            (
                "types.md",
                "Types",
                "These are parts of definitions, settings, conditions and effects.",
                self.types(),
            ),
        ];
        let page = |(file, title, opening, body): (_, _, _, String)| {
            (file, format!("{MADE_BY}\n\n# {title}\n\n{opening}\n\n{}\n", body.trim_end()))
        };
        pages.map(page).into()
    }

    fn definitions(&mut self) -> String {
        let mut page = String::new();
        for group in self.groups.clone() {
            let first = self.groups.iter().find(|it| it.kind == group.kind).unwrap().name;
            let body = match first == group.name {
                true => self.fields(group.shape.fields(), None),
                false => format!(
                    "These have the fields of [`{first}`](#{first}), and share their ids.\n"
                ),
            };
            page += &format!("## `{}`\n\n{body}\n", group.name);
        }
        page
    }

    fn settings(&mut self) -> String {
        let groups = setting_groups(self.world);
        let section = |(key, shape): (_, Shape)| {
            let about = self.meaning(
                shape.declared_type().and_then(|it| self.source.get(it)),
                shape.declared_type().unwrap(),
            );
            let body = match shape.form() {
                Form::Struct(fields) => self.fields(fields, None),
                _ => format!("Its type is: {}.\n", self.type_of(&shape)),
            };
            format!("## `{key}`\n\n{about}\n\n{body}\n")
        };
        groups.into_iter().map(section).collect()
    }

    /// Those that the field of a trigger with this name may hold.
    fn words(&mut self, field: &str) -> String {
        let trigger = self.groups.iter().find(|it| it.name == "triggers").unwrap().shape.clone();
        let Form::List(word) =
            trigger.fields().iter().find(|it| it.name == field).unwrap().shape.form()
        else {
            unreachable!()
        };
        let Form::Choice(words) = word.form() else { unreachable!() };
        let section = |(name, shape): &(&str, Shape)| {
            let declared = shape.declared_type().unwrap();
            let about =
                self.meaning(self.source.get(declared), &format!("{declared}, for `{name}`"));
            let body = match shape.form() {
                Form::Unit => String::new(),
                Form::Struct(fields) if shape.rust_type() == Some(declared) => {
                    self.fields(fields, None) + "\n"
                }
                Form::Tuple(..) => format!("It takes {}.\n\n", self.type_of(shape)),
                _ => format!("It takes ({}).\n\n", self.type_of(shape)),
            };
            format!("## `{name}`\n\n{about}\n\n{body}")
        };
        words.iter().map(section).collect()
    }

    fn types(&mut self) -> String {
        let mut sections = BTreeMap::new();
        while let Some((rust_type, shape)) = self.unwritten.pop_front() {
            let described = self.source.get(rust_type);
            let about = self.meaning(described, rust_type);
            let body = match shape.form() {
                Form::Choice(variants) => self.variants(rust_type, described, variants),
                _ => self.fields(shape.fields(), None),
            };
            sections.insert(self.titles[rust_type].clone(), format!("{about}\n\n{body}"));
        }
        sections.into_iter().map(|(title, body)| format!("## {title}\n\n{body}\n")).collect()
    }

    fn variants(
        &mut self,
        rust_type: &str,
        described: Option<&Described>,
        variants: &[(&str, Shape)],
    ) -> String {
        let (mut table, mut details) =
            ("| Name | It takes | Meaning |\n|---|---|---|\n".to_owned(), String::new());
        for (name, shape) in variants {
            let variant = described.and_then(|it| it.parts.get(*name));
            let takes = match shape.form() {
                Form::Unit => String::new(),
                Form::Struct(fields) if shape.rust_type() == Some(rust_type) => {
                    details += &format!(
                        "\n`{name}` has these fields:\n\n{}",
                        self.fields(fields, variant)
                    );
                    "The fields below".to_owned()
                }
                _ => self.type_of(shape),
            };
            table += &format!(
                "| `{name}` | {takes} | {} |\n",
                self.meaning(variant, &format!("{rust_type}::{name}"))
            );
        }
        table + &details
    }

    /// Those of a variant are described by `variant`.
    fn fields(&mut self, fields: &[Field], variant: Option<&Described>) -> String {
        let mut fields = fields.to_vec();
        fields.sort_by_key(|it| !it.is_required);
        let row = |Field { name, shape, is_required, owner, .. }: &Field| {
            let (described, path) = match owner {
                Some(owner) => (
                    variant.or(self.source.get(owner)).and_then(|it| it.parts.get(*name)),
                    format!("{owner}.{name}"),
                ),
                None => (
                    self.source.get(shape.declared_type().unwrap()),
                    format!("{}, for `{name}`", shape.declared_type().unwrap()),
                ),
            };
            let default = described.and_then(|it| it.default.as_ref()).map(|it| format!("`{it}`"));
            let mut meaning = self.meaning(described, &path);
            if default.is_some() {
                meaning = self.stated_default.replace(&meaning, "").into();
            }
            meaning.extend(described.and_then(|it| it.range.as_ref()).map(|it| format!(" {it}")));
            let default =
                if *is_required { "required".to_owned() } else { default.unwrap_or_default() };
            format!("| `{name}` | {} | {default} | {meaning} |\n", self.type_of(shape))
        };
        FIELDS.to_owned() + &fields.iter().map(row).collect::<String>()
    }

    fn meaning(&mut self, described: Option<&Described>, path: &str) -> String {
        let comment = described.map_or("", |it| &it.comment);
        if comment.is_empty() {
            self.faults.insert(path.to_owned());
        }
        let comment = ["Effect: ", "Condition: "]
            .iter()
            .find_map(|it| comment.strip_prefix(it))
            .unwrap_or(comment);
        capitalised(&self.rust_link.replace_all(comment, "$1$2")).replace('|', "\\|")
    }

    fn type_of(&mut self, shape: &Shape) -> String {
        match shape.form() {
            Form::Unit => "`()`".to_owned(),
            Form::Bool => "`true` or `false`".to_owned(),
            Form::Integer => "whole number".to_owned(),
            Form::Float => "number".to_owned(),
            Form::Char => "character".to_owned(),
            Form::Text(_) => "text".to_owned(),
            Form::Color => "colour".to_owned(),
            Form::NumberOrText => "number or text".to_owned(),
            Form::Reference(kind) => match self.groups.iter().find(|it| it.kind == *kind) {
                Some(group) => format!("[{kind}](definitions.md#{}) id", group.name),
                None => "path of a file".to_owned(),
            },
            Form::List(item) => format!("list of {}", self.type_of(item)),
            Form::Map(key, value) => {
                format!("map from {} to {}", self.type_of(key), self.type_of(value))
            }
            Form::Tuple("Tile", _) => "tile".to_owned(),
            Form::Tuple(_, parts) => format!(
                "({})",
                parts.iter().map(|it| self.type_of(it)).collect::<Vec<_>>().join(", ")
            ),
            Form::Choice(words) if shape.rust_type().is_none() => {
                let is_condition =
                    self.world.resource::<Content>().condition_names().any(|it| it == words[0].0);
                if is_condition { "[condition](conditions.md)" } else { "[effect](effects.md)" }
                    .to_owned()
            }
            Form::Struct(fields) if fields.is_empty() => "`()`".to_owned(),
            Form::Struct(_) | Form::Choice(_) => self.link_to(shape),
            _ => "value".to_owned(),
        }
    }

    /// `QuestGoal` gets the heading "Quest goal". A second type of one name is told apart by its module.
    fn link_to(&mut self, shape: &Shape) -> String {
        let rust_type = shape.rust_type().unwrap();
        if !self.titles.contains_key(rust_type) {
            let mut path = rust_type.split('<').next().unwrap().rsplit("::");
            let spaced = |letter: char| {
                if letter.is_uppercase() {
                    format!(" {}", letter.to_lowercase())
                } else {
                    letter.into()
                }
            };
            let mut title =
                path.next().unwrap().chars().map(spaced).collect::<String>().trim().to_owned();
            while self.titles.values().any(|it| it.eq_ignore_ascii_case(&title)) {
                title = format!("{} {title}", path.next().unwrap().replace('_', " "));
            }
            self.titles.insert(rust_type, capitalised(&title));
            self.unwritten.push_back((rust_type, shape.clone()));
        }
        let title = self.titles[rust_type].to_lowercase();
        format!("[{title}](types.md#{})", title.replace(' ', "-"))
    }

    /// A table of the source's notes of one `sort`. Each of `names` must have one, and may have a list of values.
    fn notes(&mut self, sort: &str, names: BTreeMap<String, String>) -> String {
        let has_values = names.values().any(|it| !it.is_empty());
        let mentions = |written: &str, name: &str| {
            written.split(|it: char| !it.is_alphanumeric() && it != '_').any(|it| it == name)
        };
        let mut notes: Vec<_> = self.source.notes.iter().filter(|it| it.sort == sort).collect();
        notes.sort_by_key(|it| &it.written);
        let unnoted =
            names.keys().filter(|name| !notes.iter().any(|it| mentions(&it.written, name)));
        self.faults.extend(unnoted.map(|name| format!("// {sort} `{name}`: …")));

        let mut table = format!(
            "| {sort} | Meaning |{}\n|---|---|{}\n",
            if has_values { " Values |" } else { "" },
            if has_values { "---|" } else { "" }
        );
        for note in notes {
            let values = names.iter().find(|it| mentions(&note.written, it.0)).map(|it| it.1);
            // An indexer has no name.
            if values.is_none() && !note.written.contains('[') {
                self.faults.insert(format!("// {sort} {} is about nothing", note.written));
            }
            let values =
                values.filter(|_| has_values).map(|it| format!(" {it} |")).unwrap_or_default();
            table += &format!("| {} | {} |{values}\n", note.written, capitalised(&note.meaning));
        }
        table
    }
}

fn code_list(names: &[&str]) -> String {
    names.iter().map(|it| format!("`{it}`")).collect::<Vec<_>>().join(", ")
}

fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
