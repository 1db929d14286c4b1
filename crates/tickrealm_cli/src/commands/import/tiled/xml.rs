//! A tree of XML, of bounded size and depth.

use std::str::{FromStr, from_utf8};

use quick_xml::{
    Reader,
    escape::unescape,
    events::{BytesStart, Event},
};

use crate::commands::Result;

const MAX_DEPTH: usize = 64;
const MAX_ELEMENTS: usize = 500_000;
const MAX_ATTRIBUTES: usize = 64;

#[derive(Default)]
pub(super) struct Element {
    pub(super) name: String,
    attributes: Vec<(String, String)>,
    pub(super) children: Vec<Element>,
    pub(super) text: String,
}

impl Element {
    pub(super) fn parse(text: &str, root: &str) -> Result<Self> {
        let mut reader = Reader::from_str(text);
        reader.config_mut().expand_empty_elements = true;
        let element = Self::read(&mut reader).map_err(|error| {
            let before = text.bytes().take(reader.buffer_position() as usize);
            format!("line {}: {error}", 1 + before.filter(|&it| it == b'\n').count())
        })?;
        if element.name != root {
            return Err(format!("is not a Tiled {root}: it holds a <{}>", element.name).into());
        }
        Ok(element)
    }

    fn read(reader: &mut Reader<&[u8]>) -> Result<Self> {
        let (mut open, mut count) = (Vec::<Self>::new(), 0);
        loop {
            let text = match reader.read_event()? {
                Event::Start(_) if open.len() == MAX_DEPTH => {
                    return Err(format!("is nested deeper than the limit of {MAX_DEPTH}").into());
                }
                Event::Start(_) if count == MAX_ELEMENTS => {
                    return Err(format!("is past the limit of {MAX_ELEMENTS} elements").into());
                }
                Event::Start(start) => {
                    open.push(Self::opened(&start)?);
                    continue;
                }
                Event::End(_) => {
                    let closed = open.pop().ok_or("an element ends that never began")?;
                    let Some(parent) = open.last_mut() else { return Ok(closed) };
                    // The oldest encoding has an element for each cell.
                    if closed.name == "tile" && matches!(&*parent.name, "data" | "chunk") {
                        format!("{},", closed.get::<u32>("gid")?.unwrap_or(0))
                    } else {
                        parent.children.push(closed);
                        count += 1;
                        continue;
                    }
                }
                Event::Text(text) => from_utf8(&text)?.to_owned(),
                Event::CData(text) => from_utf8(&text)?.to_owned(),
                Event::GeneralRef(name) => unescape(&format!("&{};", from_utf8(&name)?))?.into(),
                Event::Eof => return Err("the file ends too soon".into()),
                _ => continue,
            };
            if let Some(element) = open.last_mut() {
                element.text.push_str(&text);
            }
        }
    }

    fn opened(start: &BytesStart) -> Result<Self> {
        let mut attributes = Vec::new();
        for attribute in start.attributes().take(MAX_ATTRIBUTES) {
            let attribute = attribute?;
            let value = unescape(from_utf8(&attribute.value)?)?.into_owned();
            attributes.push((from_utf8(attribute.key.as_ref())?.to_owned(), value));
        }
        let name = from_utf8(start.name().as_ref())?.to_owned();
        Ok(Self { name, attributes, ..Self::default() })
    }

    pub(super) fn get<T: FromStr>(&self, key: &str) -> Result<Option<T>> {
        let Some((_, value)) = self.attributes.iter().find(|it| it.0 == key) else {
            return Ok(None);
        };
        let wrong = |_| format!("`{key}` of a <{}> cannot be `{value:.40}`", self.name).into();
        value.parse().map(Some).map_err(wrong)
    }

    pub(super) fn or_default<T: FromStr + Default>(&self, key: &str) -> Result<T> {
        Ok(self.get(key)?.unwrap_or_default())
    }

    pub(super) fn child(&self, name: &str) -> Option<&Self> {
        self.children.iter().find(|it| it.name == name)
    }

    /// Reads each child that is called `name`.
    pub(super) fn each<T>(&self, name: &str, read: fn(&Self) -> Result<T>) -> Result<Vec<T>> {
        self.children.iter().filter(|it| it.name == name).map(read).collect()
    }
}
