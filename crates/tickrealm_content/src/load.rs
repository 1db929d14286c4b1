//! From files to [`Content`]: outline, number the ids, parse each section, then check each.

use std::{collections::BTreeSet, sync::Arc};

use bevy::{platform::collections::HashMap, prelude::*};

use crate::{
    Check, Content, ContentError, ContentSource,
    content::Tables,
    document::{Definition, Document},
    error::{Fault, closest},
    media::MediaFiles,
    parse::{Findings, Job, Parsed, Parser, UnknownId},
    schema::{Schema, SectionSchema, TextFileSchema},
    source::{File, FileSort},
    span::word_at,
};

/// Replaces a client's content with the [public text](Content::public_text) of a server's.
pub fn load_public(world: &mut World, text: String) -> Result<(), Vec<ContentError>> {
    let path = "the server's content".to_owned();
    let mut schema = world.resource::<Schema>().clone();
    schema.sections.retain(|section| !section.secret);
    load(world, schema, &[File { path, text, sort: FileSort::Made }], default(), Vec::new())
}

pub(crate) fn load_source(
    world: &mut World,
    source: &ContentSource,
) -> Result<(), Vec<ContentError>> {
    let mut errors = Vec::new();
    let schema = world.resource::<Schema>().clone();
    let (files, media) = source.read(&schema, &mut errors);
    load(world, schema, &files, media, errors)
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

/// The world changes only if there is no error.
fn load(
    world: &mut World,
    schema: Schema,
    files: &[File],
    media: MediaFiles,
    mut errors: Vec<ContentError>,
) -> Result<(), Vec<ContentError>> {
    let _words = schema.vocabulary.enter();
    let mut findings = Findings::default();
    let document = Document::gather(&schema, files, &mut findings.faults);
    let mut loader =
        Loader { tables: Arc::new(document.tables()), findings, unchecked: Vec::new() };

    let mut sections = HashMap::<_, Vec<_>>::new();
    for (&kind, definitions) in &document.definitions {
        for (index, definition) in (0..).zip(definitions.values()) {
            let excused = loader.report_unknown_fields(&schema, kind, definition);
            for section in schema.sections_of(kind) {
                let job = job_for(section, definition, &excused);
                let owner = Some((kind, index));
                let value =
                    job.and_then(|job| loader.parse(job, section.parser, section.check, owner));
                sections.entry(section.type_id).or_default().push(value);
            }
            for files in schema.text_files.values().filter(|files| files.kind == kind) {
                let value = loader.parse_file(files, index, definition.part.value);
                sections.entry(files.type_id).or_default().push(value);
            }
        }
    }
    let mut settings = Vec::new();
    for (key, part) in &document.settings {
        let declared = schema.settings[key];
        let value = loader.parse(Job::whole(part.value), declared.parser, declared.check, None);
        settings.extend(value.map(|value| (declared.apply, value)));
    }

    let content = Content {
        public_text: document.public_text(&schema).into(),
        media: Arc::new(media),
        schema: Arc::new(schema),
        tables: loader.tables.clone(),
        sections: Arc::new(sections),
    };
    let faults = loader.finish(&content, &document);
    errors.extend(faults.into_iter().map(|fault| fault.locate(files)));
    if !errors.is_empty() {
        errors.sort();
        errors.dedup();
        return Err(errors);
    }
    for (apply, value) in settings {
        apply(&value, world);
    }
    world.insert_resource(content);
    Ok(())
}

fn job_for<'a>(
    section: &SectionSchema,
    definition: &Definition<'a>,
    excused: &BTreeSet<String>,
) -> Option<Job<'a>> {
    let fields = definition.fields.as_ref()?;
    let (own, foreign): (Vec<_>, Vec<_>) =
        fields.iter().copied().partition(|field| section.keys.contains(&field.key));
    if !section.inline {
        return Some(Job::whole(own.first()?.value));
    }
    Some(Job {
        text: definition.part.value,
        foreign: foreign.iter().map(|field| field.whole).collect(),
        excused: excused.clone(),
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
                self.findings.faults.push(Fault::new(key, format!("`{key}` is given twice")));
            }
        }
        meant
    }

    fn parse(
        &mut self,
        job: Job<'a>,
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
            self.findings.faults.push(Fault::new(word_at(text, fault.at), fault.message));
        });
        let (value, owner) = (parsed.ok()?, Some((files.kind, index)));
        self.unchecked.push(Unchecked { value: value.clone(), check: files.check, owner, text });
        Some(value)
    }

    fn finish(self, content: &'a Content, document: &Document) -> Vec<Fault<'a>> {
        let mut faults = self.findings.faults;
        for UnknownId { at, kind, name } in self.findings.unknown_ids {
            if !document.may_be_defined_in_unread_text(&name) {
                let known: Vec<_> = self.tables.rows(kind).iter().map(|row| &*row.id).collect();
                faults.push(Fault::unknown(at, kind, &name, &known));
            }
        }
        for section in self.unchecked {
            let mut check = Check { content, owner: section.owner, text: section.text, faults };
            (section.check)(&section.value, &mut check);
            faults = check.faults;
        }
        faults
    }
}
