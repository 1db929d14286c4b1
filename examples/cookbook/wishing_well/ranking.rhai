// `entries` with `entry` in its place, greatest `key` first, and cut to `most`.
fn with_entry(entries, entry, key, most) {
    let at = 0;
    while at < entries.len() && entries[at][key] >= entry[key] {
        at += 1;
    }
    entries.insert(at, entry);
    entries.truncate(most);
    entries
}
