//! Reading `.po` files.

use std::sync::Arc;

use tickrealm::{content::Languages, core::PluralRule};

use super::*;

fn read(name: &str, contents: impl AsRef<[u8]>) -> Arc<Languages> {
    let game = start(field("").with_file(format!("lang/{name}"), contents));
    game.server().resource::<Content>().languages().clone()
}

fn catalog(languages: &Languages, tag: &str) -> Catalog {
    languages.best([&tag.to_owned()]).catalog.clone()
}

#[test]
fn plural_rules_of_real_languages() {
    let russian = "nplurals=3; plural=(n%10==1 && n%100!=11 ? 0 : n%10>=2 && n%10<=4 && (n%100<10 || n%100>=20) ? 1 : 2);";
    let arabic = "nplurals=6; plural=n==0 ? 0 : n==1 ? 1 : n==2 ? 2 : n%100>=3 && n%100<=10 ? 3 : n%100>=11 ? 4 : 5;";
    for (header, forms) in [
        ("nplurals=1; plural=0;", [0, 0, 0, 0, 0, 0, 0, 0]),
        ("nplurals=2; plural=(n > 1);", [0, 0, 1, 1, 1, 1, 1, 1]),
        ("nplurals=2; plural=!(n == 3 - 1 - 1)", [1, 0, 1, 1, 1, 1, 1, 1]),
        (russian, [2, 0, 1, 2, 2, 0, 1, 2]),
        (arabic, [0, 1, 2, 3, 4, 4, 4, 5]),
    ] {
        let rule: PluralRule = header.parse().unwrap();
        assert_eq!([0, 1, 2, 5, 11, 21, 22, 100].map(|n| rule.form(n)), forms, "{header}");
    }
    let deep = format!("nplurals=2; plural={}n{}", "(".repeat(9_000), ")".repeat(9_000));
    for header in
        ["", "nplurals=0; plural=0", "nplurals=2; plural=n", "nplurals=2; plural=(n", &deep]
    {
        assert!(header.parse::<PluralRule>().is_err(), "{header}");
    }
}

#[test]
fn numbers_follow_the_language() {
    for (tag, written) in [
        ("en", "-1,234,567.5"),
        ("de", "-1.234.567,5"),
        ("pt-BR", "-1.234.567,5"),
        ("hi", "-12,34,567.5"),
        ("tlh", "-1,234,567.5"),
    ] {
        assert_eq!(Catalog::new(tag, default(), default()).number(-1_234_567.5), written);
    }
}

#[test]
fn a_catalogue_reads_the_same_however_it_is_saved() {
    let text = format!("{HEADER}msgid \"\"\n\"G\"\n\"em\"\nmsgstr \"Jóia\"\n");
    let utf16: Vec<_> =
        format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let others = [
        format!("\u{FEFF}{text}"),
        text.replace('\n', " \r\n"),
        text.replace('ó', "o\u{301}"),
        text.replace(HEADER, ""),
    ];
    for bytes in others.map(String::into_bytes).into_iter().chain([utf16]) {
        let languages = read("pt_BR.po", bytes);
        assert_eq!(languages.errors(), []);
        assert_eq!(catalog(&languages, "pt").tr("Gem"), "Jóia");
    }
}

#[test]
fn entries_that_are_empty_fuzzy_or_obsolete_fall_back_to_the_source() {
    let po = "msgid \"a\"\nmsgstr \"\"\n\n#, fuzzy\nmsgid \"b\"\nmsgstr \"B\"\n\n#~ msgid \"c\"\n#~ msgstr \"C\"\n\n\
        msgid \"d\"\nmsgstr \"noun\"\n\nmsgctxt \"verb\"\nmsgid \"d\"\nmsgstr \"verb\"\n";
    let german = catalog(&read("de.po", format!("{HEADER}{po}")), "de");
    assert_eq!(["a", "b", "c", "d"].map(|it| german.tr(it)), ["a", "b", "c", "noun"]);
    assert_eq!(
        [phrase!("verb" => "d"), phrase!("other" => "d")].map(|it| german.tr(it)),
        ["verb", "noun"]
    );
}

#[test]
fn an_entry_with_other_placeholders_is_reported_at_its_line_and_left_out() {
    let po = "msgid \"Hi {name}\"\nmsgstr \"Hallo {Name}\"\n\nmsgid \"{a} {b}\"\nmsgstr \"{b}\"\n\n\
        msgid \"one\"\nmsgid_plural \"many\"\nmsgstr[0] \"eins\"\nmsgstr[1] \"\"\n\nmsgid \"Gem\"\nmsgstr \"Juwel\"\n";
    let languages = read("de.po", format!("{HEADER}{po}"));
    let mut said: Vec<_> =
        languages.errors().iter().map(|it| (&*it.file, it.line, &*it.message)).collect();
    said.sort_unstable();
    assert_eq!(
        said,
        [
            ("lang/de.po", 4, "the translation has `{Name}`, which the source lacks"),
            ("lang/de.po", 7, "the translation lacks `{a}`"),
            ("lang/de.po", 10, "this language has 2 plural forms, and the translation does not"),
        ]
    );
    let german = catalog(&languages, "de");
    assert_eq!(
        [phrase!("Hi {name}", name = "Ada"), phrase!("Gem")].map(|it| german.tr(it)),
        ["Hi Ada", "Juwel"]
    );
}

#[test]
fn a_broken_catalogue_is_named_and_the_game_goes_on() {
    for (name, contents, cause) in [
        ("de.po", &b"msgid \"Gem\"\nmsgstr \"Edelstein\n"[..], "not in quotes"),
        ("de.po", b"msgid \"Gem\"\nmsgstr \"Gr\xFCn\"\n", "save it as UTF-8"),
        ("de.po", b"<<<<<<< HEAD\n", "unrecognized"),
        ("de.po", b"msgid \"a\"\nmsgstr[99999999999] \"b\"\n", "from 0 to 9"),
        (
            "de.po",
            b"msgid \"\"\nmsgstr \"Plural-Forms: nplurals=2; plural=n+;\"\n",
            "`plural` must be",
        ),
        ("de (copy).po", b"", "not named after a language"),
    ] {
        let languages = read(name, contents);
        let [error] = languages.errors() else { panic!("{cause}: {:?}", languages.errors()) };
        assert!(error.file.ends_with(name) && error.message.contains(cause), "{error}");
        assert_eq!(languages.iter().len(), 1);
    }
}

#[test]
fn a_value_is_never_read_as_a_placeholder_and_nesting_is_bounded() {
    assert_eq!(phrase!("{a} {b} {c}", a = "{b}", b = 1).untranslated(), "{b} 1 {c}");
    let doubled = (0..40).fold(phrase!("x"), |inner, _| phrase!("{a}{a}", a = inner));
    assert!(doubled.untranslated().len() < 1 << 20);
}

#[test]
fn chinese_is_matched_by_its_script() {
    for (simplified, traditional) in [("zh-Hans", "zh-Hant"), ("zh", "zh-TW"), ("zh-CN", "zh-HK")] {
        let files = [simplified, traditional].map(|it| format!("lang/{it}.po"));
        let game = start(files.into_iter().fold(field(""), |content, path| {
            content.with_file(path, "msgid \"English\"\nmsgstr \"中文\"\n")
        }));
        let languages = game.server().resource::<Content>().languages();
        let best = ["zh-CN", "zh-Hans-HK", "zh_TW.UTF-8", "zh-Hant-MO"]
            .map(|it| languages.best([&it.to_owned()]).name.tag.as_str());
        assert_eq!(best, [simplified, simplified, traditional, traditional]);
    }
}

#[test]
fn a_catalogue_that_no_system_would_ask_for_is_reported() {
    for name in ["french.po", "fr/LC_MESSAGES/game.po"] {
        let errors = read(name, "").errors().iter().map(|it| it.to_string()).collect::<String>();
        assert!(errors.contains("is not named after a language"), "{name}: {errors}");
    }
}
