//! Reads and checks one `.po` file.

use std::collections::BTreeSet;

use ferrocat_po::{PoItem, parse_po};
use tickrealm_core::{PluralRule, placeholders};

use super::tag::is_language_tag;
use crate::{
    ContentError,
    error::{Fault, locate},
    source::File,
};

pub(crate) struct CatalogFile {
    /// From the file's name.
    pub(crate) tag: String,
    pub(crate) path: String,
    /// Or why it cannot be read.
    pub(crate) file: Result<File, String>,
}

/// A usable translation.
pub(super) struct Entry {
    pub(super) context: String,
    pub(super) source: String,
    pub(super) forms: Vec<String>,
    /// Whether its references say that the source text stands in Rust code.
    pub(super) is_from_rust: bool,
}

impl CatalogFile {
    pub(super) fn error(&self, message: String) -> ContentError {
        ContentError::about_file(self.path.clone(), message)
    }

    /// `None` if the whole file is unusable. Faulty entries are left out.
    pub(super) fn parse(&self, errors: &mut Vec<ContentError>) -> Option<(PluralRule, Vec<Entry>)> {
        if !is_language_tag(&self.tag) {
            let message = "is not named after a language; call it `de.po`, `pt_BR.po` or the like";
            errors.push(self.error(message.to_owned()));
            return None;
        }
        let file = self.file.as_ref().map_err(|it| errors.push(self.error(it.clone()))).ok()?;
        let mut faults = Vec::new();
        let parsed = parse(&file.text, &mut faults).map_err(|fault| faults.push(fault));
        errors.extend(locate(faults, std::slice::from_ref(file)));
        parsed.ok()
    }
}

fn parse<'a>(
    text: &'a str,
    faults: &mut Vec<Fault<'a>>,
) -> Result<(PluralRule, Vec<Entry>), Fault<'a>> {
    let lines = || text.lines().map(str::trim);
    lines().try_for_each(check_line)?;
    let po = parse_po(text).map_err(|error| {
        let line = error.position().and_then(|it| lines().nth(it.line().checked_sub(1)?));
        let help = "check this line's keyword, quotes and backslashes";
        Fault::syntax(line.unwrap_or(&text[..0]), error.message().to_owned(), help)
    })?;

    // A template has placeholders in this header, until a translator's tool fills them in.
    let header =
        po.headers.iter().find(|it| it.key == "Plural-Forms" && !it.value.contains("INTEGER"));
    let plurals = header.map(|it| it.value.parse()).transpose().map_err(|message: String| {
        let line = lines().find(|it| it.contains("Plural-Forms")).unwrap_or(&text[..0]);
        Fault::new(line, message, "write it like `nplurals=2; plural=(n != 1);`")
    })?;
    let plurals: PluralRule = plurals.unwrap_or_default();

    // The parser keeps no line numbers. Counting from the end skips the header, which is no item.
    let starts = lines().rev().filter(|it| it.starts_with("msgid") && !it.starts_with("msgid_"));
    let items = po.items.iter().rev().filter(|it| !it.obsolete);
    let (mut entries, mut seen) = (Vec::new(), BTreeSet::new());
    for (item, line) in items.zip(starts) {
        if !seen.insert((&item.msgctxt, &item.msgid)) {
            faults.push(Fault::twice(line, "this `msgid`"));
        } else if item.msgstr.iter().all(str::is_empty) || item.flags.iter().any(|it| it == "fuzzy")
        {
            continue;
        } else if let Some((message, help)) = mismatch(item, plurals.forms()) {
            faults.push(Fault::new(line, message, help));
        } else {
            let is_rust = |it: &String| it.split(':').any(|part| part.ends_with(".rs"));
            entries.push(Entry {
                context: item.msgctxt.clone().unwrap_or_default(),
                source: item.msgid.clone(),
                forms: item.msgstr.iter().map(str::to_owned).collect(),
                is_from_rust: item.references.iter().any(is_rust),
            });
        }
    }
    Ok((plurals, entries))
}

/// The parser reads an unclosed string as an empty one, and allocates for whatever plural index it is given.
fn check_line(line: &str) -> Result<(), Fault<'_>> {
    if !line.starts_with("msg") && !line.starts_with(['"', '#']) {
        return Ok(());
    }
    let index = line.trim_start_matches(['#', '~', ' ', '\t']).strip_prefix("msgstr[");
    if index.is_some_and(|it| !matches!(it.as_bytes(), [b'0'..=b'9', b']', ..])) {
        return Err(Fault::new(line, "a plural form's number must be from 0 to 9", "count from 0"));
    }
    let inside = line.split_once('"').and_then(|it| it.1.strip_suffix('"'));
    let is_closed = inside.is_some_and(|it| (it.len() - it.trim_end_matches('\\').len()) % 2 == 0);
    match is_closed || line.starts_with('#') {
        true => Ok(()),
        false => {
            Err(Fault::syntax(line, "this text is not in quotes".into(), "put it between two `\"`"))
        }
    }
}

/// What is wrong with a translation, and how to mend it.
fn mismatch(item: &PoItem, forms: usize) -> Option<(String, String)> {
    let names = |text| placeholders(text).map(|it| it.1).collect::<BTreeSet<_>>();
    let is_plural = item.msgid_plural.is_some();
    if is_plural && (item.msgstr.len() != forms || item.msgstr.iter().any(str::is_empty)) {
        let message =
            format!("this language has {forms} plural forms, and the translation does not");
        return Some((message, format!("fill in `msgstr[0]` to `msgstr[{}]`", forms - 1)));
    }
    let mut source = names(&item.msgid);
    source.extend(item.msgid_plural.iter().flat_map(|it| names(it)));
    item.msgstr.iter().map(names).find_map(|used| {
        // A form such as "one apple" may spell its count out.
        let missing = source.difference(&used).find(|&&it| !is_plural || it != "count");
        let message = match (used.difference(&source).next(), missing) {
            (Some(extra), _) => {
                format!("the translation has `{{{extra}}}`, which the source lacks")
            }
            (None, missing) => format!("the translation lacks `{{{}}}`", missing?),
        };
        Some((message, "copy each placeholder as it is, without translating it".to_owned()))
    })
}
