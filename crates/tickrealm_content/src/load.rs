//! Turns files into [`Content`]: splits them into definitions, assigns handles, parses each section, then checks each.

use std::{
    collections::{BTreeMap, BTreeSet},
    panic::resume_unwind,
    sync::Arc,
    thread,
};

use bevy::{platform::collections::HashMap, prelude::*};
use tickrealm_core::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use crate::{
    Blueprint, Check, Content, ContentError, ContentSource,
    document::{Definition, Document},
    error::{Fault, MAX_COMPARISONS, closest, locate},
    handles::SharedHandles,
    media::MediaFiles,
    parse::{Findings, ParseJob, Parsed, Parser, UnknownId},
    schema::{Schema, SectionSchema, TextFileSchema},
    source::{File, FileType},
    span::word_at,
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
    let files = [File::new("the server's content".to_owned(), text, FileType::Generated)];
    load(Role::Client, Arc::new(schema), default(), &files, default(), Vec::new())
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
    let (files, media) = source.read(&schema, &mut errors);
    // Conditions and effects may record things in thread-locals while parsing, such as the quests they
    // mention. Each load gets its own thread, so that a failed load leaves no such records behind.
    thread::scope(|scope| {
        scope.spawn(|| load(Role::Server, schema, handles, &files, media, errors)).join()
    })
    .unwrap_or_else(|panic| resume_unwind(panic))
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

/// A section or settings that parsed without fault, and has yet to be checked.
struct Unchecked<'a> {
    value: Parsed,
    check: fn(&Parsed, &mut Check),
    owner: Option<(&'static str, u32)>,
    text: &'a str,
}

struct Loader<'a> {
    tables: Arc<Tables>,
    findings: Findings<'a>,
    unchecked: Vec<Unchecked<'a>>,
}

fn load(
    role: Role,
    schema: Arc<Schema>,
    shared: SharedHandles,
    files: &[File],
    media: MediaFiles,
    mut errors: Vec<ContentError>,
) -> Result<Content, Vec<ContentError>> {
    let _logic_guard = schema.logic.enter();
    let mut findings = Findings::default();
    let document = Document::from_files(&schema, files, &mut findings.faults);
    let mut committed = shared.lock();
    let mut handles = committed.clone();
    let tables = Arc::new(document.tables(&mut handles));
    let mut loader = Loader { tables: tables.clone(), findings, unchecked: Vec::new() };

    let mut sections = HashMap::<_, Vec<_>>::new();
    for (&kind, definitions) in &document.definitions {
        let table = &tables.0[kind];
        for (&index, definition) in table.defined.iter().zip(definitions.values()) {
            let mut keep = |section, value| {
                let column = sections.entry(section).or_insert_with(|| vec![None; table.ids.len()]);
                column[index as usize] = value;
            };
            let not_required = loader.report_unknown_fields(&schema, kind, definition);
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

    let content = Content {
        field_hashes: Arc::new(document.field_hashes(Blueprint::NAME)),
        public_text: document.public_text(&schema, &tables).into(),
        fingerprint: files.iter().map(|it| xxh3_64(it.text.as_bytes())).fold(0, u64::wrapping_add),
        media: Arc::new(media),
        schema: schema.clone(),
        tables,
        handles: shared.clone(),
        settings: Arc::new(settings),
        sections: Arc::new(sections),
    };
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
        schema: &Schema,
        kind: &str,
        definition: &Definition<'a>,
    ) -> BTreeSet<String> {
        let known: Vec<_> = schema.sections_of(kind).flat_map(|it| it.keys.clone()).collect();
        let mut meant = BTreeSet::new();
        let mut seen = BTreeSet::new();
        for key in definition.fields.iter().flatten().map(|field| field.key) {
            if !known.contains(&key) {
                self.findings.faults.push(Fault::unknown(key, "field", key, &known));
                meant.extend(closest(key, &known).map(str::to_owned));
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
        let (value, whole) = job.run(parser, &self.tables, &mut self.findings)?;
        if whole {
            self.unchecked.push(Unchecked { value: value.clone(), check, owner, text });
        }
        Some(value)
    }

    fn parse_file(&mut self, files: &TextFileSchema, index: u32, text: &'a str) -> Option<Parsed> {
        let parsed = (files.parse)(text).map_err(|fault| {
            let help = "check the brackets, quotes and semicolons up to here";
            self.findings.faults.push(Fault::syntax(word_at(text, fault.at), fault.message, help));
        });
        let (value, owner) = (parsed.ok()?, Some((files.kind, index)));
        self.unchecked.push(Unchecked { value: value.clone(), check: files.check, owner, text });
        Some(value)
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
            let mut check =
                Check { content, owner: section.owner, text: section.text, faults, searches: 0 };
            (section.check)(&section.value, &mut check);
            faults = check.faults;
        }
        faults
    }
}
