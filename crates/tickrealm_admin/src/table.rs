//! What an operation shows, in a form that a page, a terminal and a CSV file can all take.

use std::fmt::Display;

use tickrealm_core::prelude::printable;

/// Rows under a title. With no `head`, each row is a label and a value.
pub struct Table {
    pub(crate) title: String,
    pub(crate) head: &'static [&'static str],
    pub(crate) rows: Vec<Vec<Cell>>,
}

#[derive(Clone, Default)]
pub(crate) struct Cell {
    pub(crate) text: String,
    /// A page of the console.
    pub(crate) link: Option<String>,
    pub(crate) is_alarming: bool,
    /// Whether it is nothing but a link, and so shows only in the console.
    pub(crate) is_button: bool,
}

/// The address of a page of the console. Empty values are left out.
pub(crate) fn page_address(page: &str, query: &[(&str, &str)]) -> String {
    let query: Vec<_> = query.iter().filter(|it| !it.1.is_empty()).collect();
    format!("/admin/{page}?{}", serde_urlencoded::to_string(query).unwrap_or_default())
}

impl Cell {
    pub(crate) fn new(text: impl Display) -> Self {
        Self { text: printable(&text.to_string()), ..Self::default() }
    }

    pub(crate) fn maybe(text: Option<impl Display>) -> Self {
        text.map(Self::new).unwrap_or_default()
    }

    pub(crate) fn player(name: Option<&str>) -> Self {
        name.map(|it| Self::new(it).linked_to("player", &[("player", it)])).unwrap_or_default()
    }

    pub(crate) fn button(text: &str, page: &str, query: &[(&str, &str)]) -> Self {
        Self { is_button: true, ..Self::new(text).linked_to(page, query) }
    }

    pub(crate) fn linked_to(self, page: &str, query: &[(&str, &str)]) -> Self {
        Self { link: Some(page_address(page, query)), ..self }
    }

    pub(crate) fn alarming_if(self, is_alarming: bool) -> Self {
        Self { is_alarming, ..self }
    }
}

impl Table {
    pub(crate) fn new(
        title: impl Display,
        head: &'static [&'static str],
        rows: impl IntoIterator<Item = Vec<Cell>>,
    ) -> Self {
        Self { title: printable(&title.to_string()), head, rows: rows.into_iter().collect() }
    }

    /// Empty values are left out.
    pub(crate) fn facts<'a>(
        title: impl Display,
        facts: impl IntoIterator<Item = (&'a str, Cell)>,
    ) -> Self {
        let facts = facts.into_iter().filter(|it| !it.1.text.is_empty());
        Self::new(title, &[], facts.map(|(label, value)| vec![Cell::new(label), value]))
    }

    fn lines(&self) -> Vec<Vec<&str>> {
        let rows = self
            .rows
            .iter()
            .map(|row| row.iter().filter(|it| !it.is_button).map(|it| &*it.text).collect());
        Some(self.head.to_vec()).filter(|it| !it.is_empty()).into_iter().chain(rows).collect()
    }

    /// In columns, for a terminal.
    pub(crate) fn text(&self) -> String {
        let (lines, mut text) = (self.lines(), format!("{}\n", self.title));
        if self.rows.is_empty() {
            return text + if self.head.is_empty() { "" } else { "  None.\n" };
        }
        let width = |column: usize| {
            lines
                .iter()
                .filter_map(|it| Some(it.get(column)?.chars().count()))
                .max()
                .unwrap_or(0)
                .min(60)
        };
        let widths: Vec<_> = (0..lines[0].len()).map(width).collect();
        for line in &lines {
            let line: String =
                line.iter().zip(&widths).map(|(cell, width)| format!("  {cell:width$}")).collect();
            text += line.trim_end();
            text.push('\n');
        }
        text
    }

    pub(crate) fn csv(&self) -> String {
        // A spreadsheet would run such a text as a formula.
        let as_text = |cell: &str| match cell.trim_start().starts_with(['=', '+', '-', '@']) {
            true => format!("'{cell}"),
            false => cell.to_owned(),
        };
        // Quotes keep a cell whole where the separator is taken to be `;`.
        let mut csv = csv::WriterBuilder::new()
            .flexible(true)
            .quote_style(csv::QuoteStyle::NonNumeric)
            .from_writer(Vec::new());
        // Writing to memory cannot fail.
        self.lines()
            .into_iter()
            .for_each(|line| _ = csv.write_record(line.into_iter().map(as_text)));
        String::from_utf8_lossy(&csv.into_inner().unwrap_or_default()).into_owned()
    }
}
