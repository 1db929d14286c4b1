//! Language tags, such as `de` and `pt-BR`.

pub(super) const MAX_TAG_BYTES: usize = 35;

const SEPARATORS: [char; 3] = ['-', '_', '@'];

pub(super) fn is_language_tag(tag: &str) -> bool {
    tag.len() <= MAX_TAG_BYTES
        && (2..=3).contains(&primary(tag).len())
        && tag.chars().all(|it| it.is_ascii_alphanumeric() || SEPARATORS.contains(&it))
}

/// The language without its script or region.
pub(super) fn primary(tag: &str) -> String {
    tag.split(SEPARATORS).next().unwrap_or_default().to_lowercase()
}

/// Whether it is Chinese in traditional characters. Systems often name only the region, and translators the script.
pub(super) fn is_traditional(tag: &str) -> bool {
    matches!(
        tag.to_lowercase().split(SEPARATORS).collect::<Vec<_>>()[..],
        ["zh", "hant" | "tw" | "hk" | "mo", ..]
    )
}
