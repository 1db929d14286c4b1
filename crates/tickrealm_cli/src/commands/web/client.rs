//! Writes the folder of a web client.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

use bevy::prelude::Deref;
use brotli::enc::BrotliEncoderParams;
use flate2::{Compression, write::GzEncoder};
use tickrealm::online::ClientFolder;
use tickrealm_web::PAGE_FILES;
use wasm_bindgen_cli_support::Bindgen;
use xxhash_rust::xxh3::Xxh3;

use super::at;
use crate::commands::{Result, print_stderr};

const PROGRAM: &str = "program_bg.wasm";

#[derive(Deref)]
pub(super) struct Client(ClientFolder);

/// Refuses a folder in which writing a client could destroy something.
pub(super) fn check_replaceable(folder: &Path) -> Result {
    if !folder.try_exists().map_err(at(folder))? || Client::open(folder).is_ok() {
        return Ok(());
    }
    for entry in fs::read_dir(folder).map_err(at(folder))? {
        let name = entry?.file_name();
        // A build that was interrupted leaves `client` behind.
        if name != "client" && !name.as_encoded_bytes().starts_with(b".") {
            return Err(format!(
                "{} has {} already; name a new folder",
                folder.display(),
                name.display()
            )
            .into());
        }
    }
    Ok(())
}

impl Client {
    pub(super) fn open(folder: &Path) -> Result<Self> {
        let found = ClientFolder::open(folder).map(Self);
        Ok(found.ok_or_else(|| format!("{} holds no web client", folder.display()))?)
    }

    /// Puts the compiled `program` together with the page. A server that is running has the old client or the new one
    /// at every moment.
    pub(super) fn write(folder: PathBuf, program: &Path, is_dev: bool) -> Result<Self> {
        let (program, mut hash) = (fs::read(program).map_err(at(program))?, Xxh3::new());
        hash.update(&program);
        PAGE_FILES.iter().for_each(|(_, text)| hash.update(text.as_bytes()));
        let client =
            Self(ClientFolder { path: folder, version: format!("client/{:016x}", hash.digest()) });
        client.fill_version(|draft| {
            print_stderr("Joining the program to the page…");
            let mut bindgen = Bindgen::new();
            bindgen
                .input_bytes("program", program)
                .web(true)?
                .typescript(false)
                .omit_default_module_path(true);
            bindgen.remove_name_section(true).remove_producers_section(true).generate(draft)?;
            for (name, text) in PAGE_FILES.iter().filter(|it| it.0 != "index.html") {
                fs::write(draft.join(name), text)?;
            }
            if !is_dev {
                print_stderr("Compressing…");
                let files: Vec<_> = fs::read_dir(draft)?.collect::<io::Result<_>>()?;
                files
                    .iter()
                    .filter(|it| it.path().is_file())
                    .try_for_each(|it| compress(&it.path()))?;
            }
            Ok(())
        })?;

        let bytes = client.version_folder().join(PROGRAM).metadata()?.len();
        let (_, page) =
            PAGE_FILES.iter().find(|it| it.0 == "index.html").ok_or("the page is missing")?;
        client.publish(
            &page.replace("$CLIENT", &client.version).replace("$PROGRAM_BYTES", &bytes.to_string()),
        )?;
        Ok(client)
    }

    /// Copies it for a file host, which compresses by itself or not at all.
    pub(super) fn copy_to(&self, folder: PathBuf) -> Result {
        let copy = Self(ClientFolder { path: folder, version: self.version.clone() });
        copy.fill_version(|draft| {
            for entry in fs::read_dir(self.version_folder())? {
                let (path, name) = entry.map(|it| (it.path(), it.file_name()))?;
                if !path.extension().is_some_and(|it| it == "br" || it == "gz") {
                    fs::copy(&path, draft.join(name)).map_err(at(&path))?;
                }
            }
            Ok(())
        })?;
        copy.publish(&fs::read_to_string(self.path.join("index.html"))?)
    }

    fn version_folder(&self) -> PathBuf {
        self.path.join(&self.version)
    }

    /// Makes the version's folder, whole or not at all, unless it is there already.
    fn fill_version(&self, fill: impl FnOnce(&Path) -> Result) -> Result {
        let folder = self.version_folder();
        if !folder.is_dir() {
            let draft = folder.with_extension("new");
            fs::create_dir_all(&draft).map_err(at(&draft))?;
            fill(&draft).map_err(|error| format!("{}: {error:#}", draft.display()))?;
            fs::rename(&draft, &folder).map_err(at(&folder))?;
        }
        Ok(())
    }

    /// Replaces `index.html`, and deletes the other versions.
    fn publish(&self, page: &str) -> Result {
        let (draft, version) = (self.path.join(".index.html"), self.version_folder());
        fs::write(&draft, page).map_err(at(&draft))?;
        fs::rename(&draft, self.path.join("index.html")).map_err(at(&draft))?;
        fs::copy(version.join("icon.svg"), self.path.join("icon.svg")).map_err(at(&self.path))?;
        for entry in fs::read_dir(self.path.join("client"))? {
            let path = entry?.path();
            if path != version
                && path.file_stem().and_then(|it| it.to_str()).is_some_and(ClientFolder::is_hash)
            {
                fs::remove_dir_all(&path).map_err(at(&path))?;
            }
        }
        Ok(())
    }

    pub(super) fn describe_size(&self) -> Result<String> {
        let (mut plain, mut brotli, mut gzip) = (0.0, 0.0, 0.0);
        for entry in fs::read_dir(self.version_folder())? {
            let path = entry?.path();
            *match path.extension().and_then(|it| it.to_str()) {
                Some("br") => &mut brotli,
                Some("gz") => &mut gzip,
                _ => &mut plain,
            } += path.metadata()?.len() as f64 / 1e6;
        }
        Ok(match brotli > 0.0 {
            true => format!(
                "A first visit downloads {brotli:.2} MB with Brotli, or {gzip:.2} MB with gzip, of {plain:.2} MB."
            ),
            false => format!("It has {plain:.0} MB. Build it without --dev before you share it."),
        })
    }
}

/// Writes `NAME.br` and `NAME.gz`.
fn compress(path: &Path) -> io::Result<()> {
    let bytes = fs::read(path)?;
    let mut gzip =
        GzEncoder::new(File::create(path.with_added_extension("gz"))?, Compression::best());
    gzip.write_all(&bytes)?;
    gzip.finish()?;
    // The largest window that browsers take.
    let settings = BrotliEncoderParams { quality: 11, lgwin: 24, ..Default::default() };
    brotli::BrotliCompress(
        &mut &bytes[..],
        &mut File::create(path.with_added_extension("br"))?,
        &settings,
    )
    .map(drop)
}
