//! Turns files into [`Content`]: splits them into definitions, assigns handles, parses each section, then checks each.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use bevy::{platform::collections::HashMap, prelude::*};
use tickrealm_core::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use crate::{
    Blueprint, Check, Content, ContentError, ContentSource, KeyKind, Languages, SourceText,
    content::Column,
    document::{Definition, Document},
    error::{Fault, MAX_COMPARISONS, find_in, locate},
    handles::SharedHandles,
    parse::{Findings, ParseJob, Parsed, Parser, UnknownId},
    schema::{Schema, SectionSchema, TextFileSchema},
    source::{File, FileType, SourceFiles},
    span::{range_in, word_at},
    tables::Tables,
};

/// Replaces a client's content with the [public text](Content::public_text) of a server's.
pub fn load_public(world: &mut World, text: String) -> Result<(), Vec<ContentError>> {
    let content = load_as_client(world.resource(), text)?;
    install(world, content);
    Ok(())
}

fn load_as_client(schema: &Schema, text: String) -> Result<Content, Vec<ContentError>> {
    let mut schema = schema.clone();
    schema.sections.retain(|section| !section.secret);
    let files = vec![File::new("the server's content".to_owned(), text, FileType::Generated)];
    let source = SourceFiles { files, media: default(), catalogs: Vec::new() };
    load(Role::Client, Arc::new(schema), default(), source, Vec::new(), None)
}

/// Loads the public part of `content` as a client would. Each error points at the definition that causes it.
fn errors_on_clients(content: &Content, document: &Document, files: &[File]) -> Vec<ContentError> {
    /// The largest network frame that a client accepts, minus room for the rest of the welcome message.
    const MAX_PUBLIC_BYTES: usize = (64 << 20) - 1_024;
    const MAX_REPORTED: usize = 20;

    let text = &content.public_text;
    let about_game = |why: String| ContentError::about_file("the game:".into(), why);
    if text.len() > MAX_PUBLIC_BYTES {
        return vec![about_game("what clients are sent is over the limit of 64 MiB".to_owned())];
    }
    let errors = load_as_client(&content.schema, text.to_string()).err().unwrap_or_default();
    let at_origin = |error: ContentError| {
        let message = format!("no client could load this: {}", error.message);
        let help = "clients are not sent secret fields, so the others must not depend on them";
        match document.origin_of(text, error.line) {
            Some(origin) => locate(vec![Fault::new(origin, message, help)], files),
            None => vec![about_game(message)],
        }
    };
    errors.into_iter().take(MAX_REPORTED).flat_map(at_origin).collect()
}

/// Reads all of `source`, adding to `handles` only if there is no error.
pub(crate) fn load_source(
    source: &ContentSource,
    schema: Arc<Schema>,
    handles: SharedHandles,
) -> Result<Content, Vec<ContentError>> {
    let mut errors = Vec::new();
    let files = source.read(&schema, &mut errors);
    load(Role::Server, schema, handles, files, errors, None)
}

/// Every text in a launched server's content that is [marked](Check::translatable) as one that players read.
pub fn source_texts(world: &World) -> Vec<SourceText> {
    let (source, schema) =
        (world.resource::<ContentSource>(), world.resource::<Content>().schema.clone());
    let (files, mut texts) = (source.read(&schema, &mut Vec::new()), Vec::new());
    _ = load(Role::Server, schema, default(), files, Vec::new(), Some(&mut texts));
    texts.iter_mut().for_each(|text| text.reference = source.relative(&text.reference));
    texts
}

/// The original values, as set in Rust, of the settings that content has replaced.
#[derive(Resource, Default)]
struct Overridden(BTreeMap<&'static str, Parsed>);

/// Inserts `content` and applies its settings. Settings that it no longer has go back to their values from Rust.
pub(crate) fn install(world: &mut World, content: Content) {
    let Overridden(mut overridden) = world.remove_resource().unwrap_or_default();
    for (&key, declared) in &content.schema.settings {
        if let Some(value) = content.settings.get(key) {
            overridden.entry(key).or_insert_with(|| (declared.current)(world));
            (declared.apply)(value, world);
        } else if let Some(value) = overridden.remove(key) {
            (declared.apply)(&value, world);
        }
    }
    world.insert_resource(Overridden(overridden));
    world.insert_resource(content);
}

/// A section, settings, condition or effect that parsed without fault, and has yet to be checked.
struct Unchecked<'a> {
    check: Box<dyn Fn(&mut Check)>,
    owner: Option<(&'static str, u32)>,
    text: &'a str,
}

struct Loader<'a> {
    schema: &'a Schema,
    tables: Arc<Tables>,
    findings: Findings<'a>,
    unchecked: Vec<Unchecked<'a>>,
}

fn load(
    role: Role,
    schema: Arc<Schema>,
    shared: SharedHandles,
    SourceFiles { files, media, catalogs }: SourceFiles,
    mut errors: Vec<ContentError>,
    texts: Option<&mut Vec<SourceText>>,
) -> Result<Content, Vec<ContentError>> {
    let files = &files[..];
    let _logic_guard = schema.logic.enter();
    let mut findings = Findings::default();
    let document = Document::from_files(&schema, files, &mut findings.faults);
    let mut committed = shared.lock();
    let mut handles = committed.clone();
    let tables = Arc::new(document.tables(&mut handles));
    let mut loader =
        Loader { schema: &schema, tables: tables.clone(), findings, unchecked: Vec::new() };

    let mut sections = HashMap::<_, Column>::new();
    for (&kind, definitions) in &document.definitions {
        let table = &tables.0[kind];
        for (&index, definition) in table.defined.iter().zip(definitions.values()) {
            let mut keep = |section, value: Option<_>| {
                let Column { values, present } = sections.entry(section).or_default();
                values.resize(table.ids.len(), None);
                present
                    .extend((value.is_some() && present.last() != Some(&index)).then_some(index));
                values[index as usize] = value;
            };
            let not_required = loader.report_unknown_fields(kind, definition);
            for section in schema.sections_of(kind) {
                let job = job_for(section, definition, &not_required);
                let owner = Some((kind, index));
                let value =
                    job.and_then(|job| loader.parse(job, section.parser, section.check, owner));
                keep(section.type_id, value);
            }
            for files in schema.text_files.values().filter(|files| files.kind == kind) {
                let value = loader.parse_file(files, index, definition.part.value);
                keep(files.type_id, value);
            }
        }
    }
    let mut settings = BTreeMap::new();
    for (key, part) in &document.settings {
        let Some((&key, declared)) = schema.settings.get_key_value(*key) else { continue };
        let value =
            loader.parse(ParseJob::whole(part.value), declared.parser, declared.check, None);
        settings.extend(value.map(|value| (key, value)));
    }

    if role == Role::Client {
        // An effect may name a script, which only the server runs.
        loader.findings.unknown_ids.retain(|it| schema.has_group_of(it.kind));
    }

    let (public_text, login_text) =
        (document.public_text(&schema, &tables), document.login_text(&schema));
    let all_files = files.iter().chain(catalogs.iter().filter_map(|it| it.file.as_ref().ok()));
    let content = Content {
        field_hashes: Arc::new(document.field_hashes(Blueprint::NAME)),
        languages: Arc::new(Languages::new(&catalogs, &public_text, &login_text)),
        public_text: public_text.into(),
        login_text: login_text.into(),
        fingerprint: all_files.map(|it| xxh3_64(it.text.as_bytes())).fold(0, u64::wrapping_add),
        media: Arc::new(media),
        schema: schema.clone(),
        tables,
        handles: shared.clone(),
        settings: Arc::new(settings),
        sections: Arc::new(sections),
    };
    if let Some(texts) = texts {
        *texts = loader.texts(&content, files);
        return Ok(content);
    }
    let faults = loader.finish(&content, &document);
    errors.extend(locate(faults, files));
    if errors.is_empty() && role == Role::Server {
        errors = errors_on_clients(&content, &document, files);
    }
    if !errors.is_empty() {
        errors.sort();
        errors.dedup();
        return Err(errors);
    }
    *committed = handles;
    Ok(content)
}

fn job_for<'a>(
    section: &SectionSchema,
    definition: &Definition<'a>,
    not_required: &BTreeSet<String>,
) -> Option<ParseJob<'a>> {
    let fields = definition.fields.as_ref()?;
    let (own, other_sections): (Vec<_>, Vec<_>) =
        fields.iter().copied().partition(|field| section.keys.contains(&field.key));
    if !section.inline {
        return Some(ParseJob::whole(own.first()?.value));
    }
    Some(ParseJob {
        text: definition.part.value,
        other_sections: other_sections.iter().map(|field| field.whole).collect(),
        not_required: not_required.clone(),
    })
}

impl<'a> Loader<'a> {
    /// Returns the fields that the unknown ones were likely meant to be.
    fn report_unknown_fields(
        &mut self,
        kind: &str,
        definition: &Definition<'a>,
    ) -> BTreeSet<String> {
        let known: Vec<_> = self.schema.sections_of(kind).flat_map(|it| it.keys.clone()).collect();
        let mut meant = BTreeSet::new();
        let mut seen = BTreeSet::new();
        for key in definition.fields.iter().flatten().map(|field| field.key) {
            if !known.contains(&key) {
                self.findings.faults.push(self.schema.optional.unknown(
                    KeyKind::Field,
                    key,
                    &known,
                ));
                meant.extend(tickrealm_core::closest_name(key, &known).map(str::to_owned));
            } else if !seen.insert(key) {
                self.findings.faults.push(Fault::twice(key, &format!("`{key}`")));
            }
        }
        meant
    }

    fn parse(
        &mut self,
        job: ParseJob<'a>,
        parser: Parser,
        check: fn(&Parsed, &mut Check),
        owner: Option<(&'static str, u32)>,
    ) -> Option<Parsed> {
        let text = job.text;
        let (value, whole) =
            job.run(parser, &self.tables, &self.schema.optional, &mut self.findings)?;
        if whole {
            self.check_later(value.clone(), check, owner, text);
        }
        for (logic, text) in self.findings.logic.drain(..) {
            self.unchecked.extend(logic.check.map(|check| Unchecked { check, owner, text }));
        }
        Some(value)
    }

    fn parse_file(&mut self, files: &TextFileSchema, index: u32, text: &'a str) -> Option<Parsed> {
        let parsed = (files.parse)(text).map_err(|fault| {
            let help = "check the brackets, quotes and semicolons up to here";
            self.findings.faults.push(Fault::syntax(word_at(text, fault.at), fault.message, help));
        });
        let (value, owner) = (parsed.ok()?, Some((files.kind, index)));
        self.check_later(value.clone(), files.check, owner, text);
        Some(value)
    }

    fn check_later(
        &mut self,
        value: Parsed,
        check: fn(&Parsed, &mut Check),
        owner: Option<(&'static str, u32)>,
        text: &'a str,
    ) {
        self.unchecked.push(Unchecked {
            check: Box::new(move |it| check(&value, it)),
            owner,
            text,
        });
    }

    /// In the order of files and lines.
    fn texts(self, content: &'a Content, files: &[File]) -> Vec<SourceText> {
        let mut found = Vec::new();
        for Unchecked { check: run, owner, text } in self.unchecked {
            let (faults, texts) = (Vec::new(), Some(Vec::new()));
            let mut check = Check { content, owner, text, faults, searches: 0, texts };
            run(&mut check);
            let texts = check.texts.unwrap_or_default();
            let Some((file, start)) = texts.first().and_then(|_| find_in(files, text)) else {
                continue;
            };
            let id =
                owner.and_then(|(kind, index)| Some((kind, self.tables.id(kind, index as usize)?)));
            for (phrase, at) in texts {
                let line = file.line_at(range_in(&file.text, at).unwrap_or(start.clone()).start).0;
                let comment = id.map(|(kind, id)| format!("{kind} {id}")).unwrap_or_default();
                let reference = format!("{}:{line}", file.path);
                found.push(((&file.path, line), SourceText { phrase, reference, comment }));
            }
        }
        found.sort_by_key(|it| it.0);
        found.into_iter().map(|it| it.1).collect()
    }

    fn finish(self, content: &'a Content, document: &Document) -> Vec<Fault<'a>> {
        let mut faults = self.findings.faults;
        let (unparsed, mut comparisons) = (document.keys_in_unparsed_text(), 0);
        for UnknownId { at, kind, name } in self.findings.unknown_ids {
            if unparsed.contains(format!("{name:?}").as_str()) {
                continue;
            }
            faults.push(if comparisons < MAX_COMPARISONS {
                let known = self.tables.ids(kind);
                comparisons += known.len();
                Fault::unknown(at, kind, &name, &known)
            } else {
                Fault::unknown_without_suggestion(at, kind, &name)
            });
        }
        for section in self.unchecked {
            let mut check = Check {
                content,
                owner: section.owner,
                text: section.text,
                faults,
                searches: 0,
                texts: None,
            };
            (section.check)(&mut check);
            faults = check.faults;
        }
        faults
    }
}
