use base64::{Engine, prelude::BASE64_STANDARD};

use super::{layers::packed, *};

#[test]
fn a_bad_or_huge_map_is_refused_by_its_cause_and_nothing_is_written() {
    let data =
        |data: &str| tmx(&format!(r#"<layer width="4" height="3"><data {data}</data></layer>"#));
    let zlib = |text: &str| data(&format!(r#"encoding="base64" compression="zlib">{text}"#));
    // It asks for a window of 1 TiB, and each four bytes after that stand for 128 KiB.
    let zstd = [vec![0x28_u8, 0xB5, 0x2F, 0xFD, 0, 0xF0], [2_u8, 0, 0x10, 0].repeat(100)].concat();
    let zstd = format!(r#"encoding="base64" compression="zstd">{}"#, BASE64_STANDARD.encode(zstd));
    let wordy = r#"<object template="wordy.tx"/>"#.repeat(200);
    let cases = [
        (tmx("").replace("orthogonal", "isometric"), "its grid is isometric"),
        (tmx("").replace("orthogonal", "staggered"), "its grid is staggered"),
        (r#"{"orientation": "hexagonal"}"#.to_owned(), "its grid is hexagonal"),
        (String::new(), "is not a Tiled map"),
        ("{}".to_owned(), "is not a Tiled map"),
        ("<tileset/>".to_owned(), "it holds a <tileset>"),
        (tmx("").replace("</map>", ""), "line 7"),
        (tmx("").replace(r#"tilewidth="16""#, r#"tilewidth="wide""#), "`tilewidth` of a <map>"),
        (tmx("").replacen(r#"width="4""#, r#"width="4000000000""#, 1), "the limit is 2048"),
        (tmx(r#"<layer width="99999" height="99999"><data/></layer>"#), "16777216 cells"),
        (tmx(&"<group>".repeat(100_000)), "nested deeper"),
        (r#"{"layers":["#.repeat(100_000), "recursion limit"),
        (tmx(r#"<tileset firstgid="9" source="lost.tsx"/>"#), "lost.tsx"),
        (tmx(&layer(r#"name="Short""#, "1,1")), "layer `Short`: has 2 of its 12 cells"),
        (tmx(&layer("", "1,x")), "`x` is no tile"),
        (zlib(&packed(&[0; 10_000], "zlib")), "more than its 12 cells"),
        (data(&zstd), "more than its cells"),
        (tmx(&format!("<objectgroup>{wordy}</objectgroup>")), "limit of 128 MiB"),
        (zlib("AAAAAAAA"), "cannot be unpacked"),
        (zlib("!"), "Base64"),
        (data(r#"encoding="base64" compression="rar">"#), "`rar`"),
        (tmx(&layer(r#"name="Collision""#, &["1"; 12].join(","))), "no open tile"),
    ];
    let home = Home::new();
    let name = "a".repeat(1 << 20);
    home.put("wordy.tx", format!(r#"<template><object name="{name}"/></template>"#));
    let refuses = |file: &str, cause: &str| {
        let complaint = home.fail(&["import", "map", file, "game"]);
        assert!(complaint.starts_with(&format!("error: {file}: ")), "{complaint}");
        assert!(complaint.contains(cause), "{cause}: {complaint}");
        assert!(!home.at("game").exists());
    };
    for (text, cause) in cases {
        home.put("bad.tmx", text);
        refuses("bad.tmx", cause);
    }
    fs::File::create(home.at("huge.tmx")).unwrap().set_len(33 << 20).unwrap();
    refuses("huge.tmx", "limit of 32 MiB");
    fs::create_dir(home.at("folder.tmx")).unwrap();
    refuses("folder.tmx", "is not a file");
}
