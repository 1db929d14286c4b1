//! The texts that a game has to translate, and the `.pot` file that lists them.

use std::{collections::BTreeMap, fmt, sync::LazyLock};

use ferrocat_po::{Header, MsgStr, PoFile, PoItem, SerializeOptions, parse_po, stringify_po};
use tickrealm_core::{placeholders, prelude::*};

/// One use of a text that players read.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SourceText {
    /// The text.
    pub phrase: Phrase,
    /// The file that has it, and the line if that is known, as in `items/food.ron:12`.
    pub reference: String,
    /// A hint for translators, such as the definition that has it. It may be empty.
    pub comment: String,
}

impl SourceText {
    /// A text with no comment.
    pub fn new(phrase: Phrase, reference: String) -> Self {
        Self { phrase, reference, comment: String::new() }
    }
}

/// A list of source texts, in the order of their first use. It prints as a gettext template.
#[derive(Clone, Debug, Default)]
pub struct Template {
    items: Vec<PoItem>,
    /// Indices into `items`, by source text and then by context.
    index: BTreeMap<String, BTreeMap<String, usize>>,
}

impl Template {
    /// The texts in the engine's own code. A server has them all, even if it is built without the HUD.
    pub fn engine() -> &'static Self {
        static ENGINE: LazyLock<Template> = LazyLock::new(|| {
            let po = parse_po(include_str!("engine.pot")).expect("a test writes this file");
            let mut template = Template::default();
            po.items.into_iter().for_each(|item| _ = template.entry(item));
            template
        });
        &ENGINE
    }

    /// Adds a use of a text.
    pub fn add(&mut self, SourceText { phrase, reference, comment }: SourceText) {
        const MAX_NOTES: usize = 4;
        if !phrase.source().contains(char::is_alphabetic)
            && placeholders(phrase.source()).count() < 2
        {
            return;
        }
        let item = self.entry(PoItem {
            msgid: phrase.source().to_owned(),
            msgctxt: Some(phrase.context().to_owned()).filter(|it| !it.is_empty()),
            ..PoItem::new(2)
        });
        if phrase.context() == Phrase::VERB && item.extracted_comments.is_empty() {
            item.extracted_comments.push(
                "A menu shows this with a name. Put … where that goes, unless it is last.".into(),
            );
        }
        if let Some(plural) = phrase.plural() {
            item.msgid_plural = Some(plural.to_owned());
            item.msgstr = MsgStr::Plural(vec![String::new(); 2]);
        }
        // With this flag, gettext's tools compare the placeholders too.
        let texts = [phrase.source(), phrase.plural().unwrap_or_default()].concat();
        let named = placeholders(&texts).count();
        if item.flags.is_empty() && named > 0 && texts.matches(['{', '}']).count() == 2 * named {
            item.flags.push("python-brace-format".to_owned());
        }
        for (notes, note) in
            [(&mut item.references, reference), (&mut item.extracted_comments, comment)]
        {
            if !note.is_empty() && notes.len() < MAX_NOTES && !notes.contains(&note) {
                notes.push(printable(&note));
            }
        }
    }

    /// Each text, with its context and its plural.
    pub fn phrases(&self) -> impl ExactSizeIterator<Item = Phrase> {
        self.items.iter().map(|item| {
            let phrase = Phrase::new(item.msgid.clone())
                .with_context(item.msgctxt.clone().unwrap_or_default());
            item.msgid_plural.iter().fold(phrase, |phrase, it| phrase.with_plural(it.clone()))
        })
    }

    /// The source texts that are used in a file whose path contains `part`.
    pub fn used_in<'a>(&'a self, part: &'a str) -> impl Iterator<Item = &'a str> {
        let is_used = move |item: &&PoItem| item.references.iter().any(|it| it.contains(part));
        self.items.iter().filter(is_used).map(|item| item.msgid.as_str())
    }

    pub(super) fn has_source(&self, source: &str) -> bool {
        self.index.contains_key(source)
    }

    fn entry(&mut self, item: PoItem) -> &mut PoItem {
        let contexts = self.index.entry(item.msgid.clone()).or_default();
        let at =
            *contexts.entry(item.msgctxt.clone().unwrap_or_default()).or_insert(self.items.len());
        if at == self.items.len() {
            self.items.push(item);
        }
        &mut self.items[at]
    }
}

impl Extend<SourceText> for Template {
    fn extend<I: IntoIterator<Item = SourceText>>(&mut self, texts: I) {
        texts.into_iter().for_each(|text| self.add(text));
    }
}

impl fmt::Display for Template {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        // Translators' tools replace the values in capitals.
        let headers = [
            ("Project-Id-Version", "PACKAGE VERSION"),
            ("PO-Revision-Date", "YEAR-MO-DA HO:MI+ZONE"),
            ("Last-Translator", "FULL NAME <EMAIL@ADDRESS>"),
            ("Language-Team", "LANGUAGE <LL@li.org>"),
            ("Language", ""),
            ("MIME-Version", "1.0"),
            ("Content-Type", "text/plain; charset=UTF-8"),
            ("Content-Transfer-Encoding", "8bit"),
            ("Plural-Forms", "nplurals=INTEGER; plural=EXPRESSION;"),
        ];
        let headers = headers.map(|(key, value)| Header { key: key.into(), value: value.into() });
        let file =
            PoFile { headers: headers.into(), items: self.items.clone(), ..PoFile::default() };
        out.write_str(&stringify_po(&file, &SerializeOptions::default().with_fold_length(0)))
    }
}
