//! Finds the texts in Rust source by the calls that they stand in, as `xgettext` does.

use std::{fs, path::Path};

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use tickrealm::{
    content::{SourceText, decode_text},
    prelude::*,
};
use walkdir::WalkDir;

use crate::commands::Result;

/// How a call ends, which of its arguments holds text, and the context of that text.
const CALLS: [(&str, usize, &str); 21] = [
    ("translatable", 0, ""),
    (".tr", 0, ""),
    (".tell", 1, ""),
    (".tell_everyone", 0, ""),
    (".declare_control", 1, ""),
    ("Refusal::new", 0, ""),
    ("Farewell::new", 0, ""),
    ("Farewell::stop", 0, ""),
    ("Farewell::retry", 0, ""),
    ("Panel::tab", 2, ""),
    ("Panel::settings", 2, ""),
    ("heading", 1, ""),
    ("caption", 1, ""),
    ("gauge", 1, ""),
    ("gauge_button", 1, ""),
    ("Choice::new", 0, Phrase::VERB),
    ("Choice::action", 0, Phrase::VERB),
    ("Choice::approach", 0, Phrase::VERB),
    ("Verb::new", 2, Phrase::VERB),
    ("ItemVerb::new", 2, Phrase::VERB),
    ("translatable_verb", 0, Phrase::VERB),
];

/// The texts of every `.rs` file in `folder` and below it, except in folders called `tests` or `target`.
pub(super) fn texts_under(folder: &Path) -> Result<Vec<SourceText>> {
    let walk = WalkDir::new(folder).sort_by_file_name().into_iter();
    let mut texts = Vec::new();
    for entry in walk.filter_entry(|it| {
        it.depth() == 0 || !["tests", "target"].map(Some).contains(&it.file_name().to_str())
    }) {
        let path = entry?.into_path();
        if path.extension().is_some_and(|it| it == "rs") {
            let read = || -> Result<TokenStream> {
                let tokens = decode_text(&fs::read(&path)?)?.replace("\r\n", "\n").parse();
                Ok(tokens.map_err(|_| "has a bracket, quote or comment that is not closed")?)
            };
            let mut found = Vec::new();
            scan(read().map_err(|error| format!("{}: {error}", path.display()))?, &mut found);
            let names = path
                .strip_prefix(folder.parent().unwrap_or(folder))?
                .iter()
                .map(|it| it.to_string_lossy());
            let reference = names.collect::<Vec<_>>().join("/");
            texts.extend(found.into_iter().map(|it| SourceText::new(it, reference.clone())));
        }
    }
    Ok(texts)
}

fn scan(tokens: TokenStream, found: &mut Vec<Phrase>) {
    let tokens: Vec<_> = tokens.into_iter().collect();
    for (at, token) in tokens.iter().enumerate() {
        let TokenTree::Group(group) = token else { continue };
        let follows = |call: &str| {
            let starts = at.saturating_sub(4)..at;
            let words = |start: usize| {
                tokens[start..at].iter().map(|it| {
                    if let TokenTree::Group(_) = it { " ".to_owned() } else { it.to_string() }
                })
            };
            starts.map(|start| words(start).collect::<String>()).any(|it| it == call)
        };
        let inside: Vec<_> = group.stream().into_iter().collect();
        if follows("phrase!") {
            found.extend(macro_phrase(&inside));
        } else if group.delimiter() == Delimiter::Parenthesis
            && let Some(&(_, index, context)) = CALLS.iter().find(|it| follows(it.0))
        {
            let argument = arguments(&inside).nth(index).unwrap_or_default();
            found.extend(
                strings(argument).into_iter().map(|it| Phrase::new(it).with_context(context)),
            );
        }
        scan(group.stream(), found);
    }
}

/// Splits at commas, except those between a closure's parameters.
fn arguments(tokens: &[TokenTree]) -> impl Iterator<Item = &[TokenTree]> {
    let (mut is_at_start, mut is_in_parameters) = (true, false);
    tokens.split(move |token| {
        if is_punct(token, '|') {
            is_in_parameters = is_at_start;
        }
        let ends = is_punct(token, ',') && !is_in_parameters;
        is_at_start = ends || matches!(token, TokenTree::Ident(it) if it == "move");
        ends
    })
}

/// Reads `"context" => "source" | "plural", …`, in which only the source is needed.
fn macro_phrase(tokens: &[TokenTree]) -> Option<Phrase> {
    match tokens {
        [context, equals, _, rest @ ..] if is_punct(equals, '=') => {
            Some(macro_phrase(rest)?.with_context(string(context)?))
        }
        [source, bar, plural, ..] if is_punct(bar, '|') => {
            Some(Phrase::new(string(source)?).with_plural(string(plural)?))
        }
        _ => Some(Phrase::new(string(tokens.first()?)?)),
    }
}

/// The string literals among `tokens`, as in both arms of an `if`. Those in macros are not texts by themselves.
fn strings(tokens: &[TokenTree]) -> Vec<String> {
    let within = |(at, token): (usize, &TokenTree)| match token {
        TokenTree::Group(_) if at > 0 && is_punct(&tokens[at - 1], '!') => Vec::new(),
        TokenTree::Group(group) => strings(&Vec::from_iter(group.stream())),
        _ => string(token).into_iter().collect(),
    };
    tokens.iter().enumerate().flat_map(within).collect()
}

fn string(token: &TokenTree) -> Option<String> {
    let TokenTree::Literal(literal) = token else { return None };
    let syn::Lit::Str(text) = syn::Lit::new(literal.clone()) else { return None };
    Some(text.value())
}

fn is_punct(token: &TokenTree, mark: char) -> bool {
    matches!(token, TokenTree::Punct(it) if it.as_char() == mark)
}

#[cfg(test)]
mod tests {
    use tickrealm::content::Template;

    use super::*;

    fn page_texts() -> Vec<SourceText> {
        let text = regex::Regex::new(r#"\btr\("([^"]+)"\)|data-tr(?: hidden)?>([^<]+)<"#).unwrap();
        let mut texts = Vec::new();
        for (name, source) in tickrealm_web::PAGE_FILES {
            for (_, [found]) in text.captures_iter(source).map(|it| it.extract()) {
                let reference = format!("crates/tickrealm_web/page/{name}");
                texts.push(SourceText::new(Phrase::new(found.to_owned()), reference));
            }
        }
        texts
    }

    #[test]
    fn the_engines_template_has_the_texts_of_its_source() {
        let crates = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
        let mut template = Template::default();
        let texts = texts_under(crates).unwrap().into_iter();
        template.extend(texts.filter(|it| !it.reference.contains("tickrealm_cli")));
        template.extend(page_texts());

        let path = crates.join("tickrealm_content/src/translation/engine.pot");
        if std::env::var_os("TICKREALM_WRITE_FIXTURES").is_some() {
            fs::write(&path, template.to_string()).unwrap();
        }
        let is_current = fs::read_to_string(path).unwrap() == template.to_string();
        assert!(is_current, "run `TICKREALM_WRITE_FIXTURES=1 scripts/test engines_template`");
    }
}
