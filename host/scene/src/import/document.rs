//! JSON and XML behind one interface, with the place of every value.
//!
//! Tiled's two formats use the same names, so one reader serves both. JSON is opened a level at a time, and its
//! values stay slices of the text: that gives their places, and tile data is never held as a tree.

use std::borrow::Cow;

use enginebay_text::{grouped, printable, shortened};

use super::{Read, limits};
use crate::detect::is_xml;
use crate::{Json, SceneError, json};

pub struct Document<'t> {
    origin: &'t str,
    text: &'t str,
    tree: Tree<'t>,
}

enum Tree<'t> {
    Json(Json<'t>),
    /// With the offset at which it starts.
    Xml(roxmltree::Document<'t>, usize),
}

/// A value that has not been looked into.
#[derive(Clone, Copy)]
pub struct Item<'d> {
    document: &'d Document<'d>,
    /// What messages call it.
    key: &'d str,
    offset: usize,
    content: Content<'d>,
}

#[derive(Clone, Copy)]
enum Content<'d> {
    Json(&'d str),
    Attribute(&'d str),
    Element(roxmltree::Node<'d, 'd>),
}

/// A JSON object or an XML element.
pub struct Node<'d> {
    pub item: Item<'d>,
    /// An object's members but for those that are `null`, or an element's attributes.
    fields: Vec<Item<'d>>,
}

impl<'t> Document<'t> {
    pub fn new(text: &'t str, origin: &'t str) -> Read<Document<'t>> {
        let tree = match is_xml(text) {
            true => xml(text).map_err(|(offset, problem)| SceneError::at(origin, text, offset, &problem))?,
            false => Tree::Json(Json::new(text, origin)?),
        };
        Ok(Document { origin, text, tree })
    }

    pub fn root(&self) -> Read<Node<'_>> {
        match &self.tree {
            Tree::Xml(tree, _) => self.element(tree.root_element()).open(),
            Tree::Json(json) => {
                self.json("", json.root()).open().map_err(|it| json.syntax_error().unwrap_or(it))
            }
        }
    }

    fn json<'d>(&'d self, key: &'d str, slice: &'d str) -> Item<'d> {
        let Tree::Json(json) = &self.tree else { unreachable!("XML holds no JSON") };
        Item { document: self, key, offset: json.span(slice).start, content: Content::Json(slice) }
    }

    fn element<'d>(&'d self, element: roxmltree::Node<'d, 'd>) -> Item<'d> {
        let Tree::Xml(_, start) = self.tree else { unreachable!("JSON holds no XML") };
        let (key, offset) = (element.tag_name().name(), start + element.range().start);
        Item { document: self, key, offset, content: Content::Element(element) }
    }
}

fn xml(text: &str) -> Result<Tree<'_>, (usize, String)> {
    if let Some(offset) = text.find("<!ENTITY") {
        return Err((offset, "declares an XML entity, which Tiled never does".into()));
    }
    // The parser takes room for every `<` and `=` before it starts.
    let (mut tags, mut attributes, mut signs) = (0, 0, 0);
    for (offset, byte) in text.bytes().enumerate().filter(|(_, byte)| matches!(byte, b'<' | b'=')) {
        if byte == b'<' {
            (tags, attributes) = (tags + 1, 0);
        } else {
            signs += 1;
            attributes += usize::from(text[offset + 1..].trim_ascii_start().starts_with(['"', '\'']));
        }
        let (what, limit) = match () {
            _ if tags > limits::XML_TAGS => ("tags", limits::XML_TAGS),
            _ if signs > 2 * limits::XML_TAGS => ("attributes", 2 * limits::XML_TAGS),
            _ if attributes > limits::XML_ATTRIBUTES => ("attributes in one tag", limits::XML_ATTRIBUTES),
            _ => continue,
        };
        return Err((offset, format!("has more {what} than the limit of {}", grouped(limit))));
    }
    // Maps from before 2015 have a DOCTYPE.
    let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
    let start = text.len() - text.trim_start().len();
    let tree = roxmltree::Document::parse_with_options(&text[start..], options).map_err(|error| {
        use roxmltree::Error::{UnclosedRootNode, UnexpectedEndOfStream};
        if matches!(error, UnclosedRootNode | UnexpectedEndOfStream) {
            return (text.len(), "not valid XML: the file ends too early".into());
        }
        let at = error.pos();
        let line: usize = text[start..].split_inclusive('\n').take(at.row as usize - 1).map(str::len).sum();
        let column: usize = text[start + line..].chars().take(at.col as usize - 1).map(char::len_utf8).sum();
        let message = error.to_string().replace(&format!(" at {at}"), "");
        (start + line + column, format!("not valid XML: {}", shortened(&message)))
    })?;
    Ok(Tree::Xml(tree, start))
}

impl<'d> Item<'d> {
    pub fn key(&self) -> &'d str {
        self.key
    }

    /// Its key, with any escapes read.
    pub fn name(&self) -> Cow<'d, str> {
        let is_escaped = self.key.contains('\\') && matches!(self.content, Content::Json(_));
        let read = is_escaped.then(|| serde_json::from_str(&format!("\"{}\"", self.key)).ok()).flatten();
        read.map_or(self.key.into(), Cow::Owned)
    }

    /// As it is written, if the file is JSON.
    pub fn as_json(&self) -> Option<&'d str> {
        if let Content::Json(text) = self.content { Some(text) } else { None }
    }

    pub fn origin(&self) -> &'d str {
        self.document.origin
    }

    /// Finding its line takes a pass over the text, so it is not for errors that are made often and dropped.
    pub fn error(&self, problem: impl AsRef<str>) -> SceneError {
        let Document { origin, text, .. } = self.document;
        let field = printable(&shortened(self.key));
        SceneError { field, ..SceneError::at(origin, text, self.offset, problem.as_ref()) }
    }

    /// The error for a value that is not what was `expected`.
    pub fn mismatch(&self, expected: &str) -> SceneError {
        let found = match self.content {
            _ if self.is_list() => "a list".into(),
            _ if self.is_object() => "an object".into(),
            _ => format!("\"{}\"", shortened(&self.text())),
        };
        self.error(format!("must be {expected}, but is {found}"))
    }

    pub fn is_list(&self) -> bool {
        matches!(self.content, Content::Json(text) if text.starts_with('['))
    }

    pub fn is_object(&self) -> bool {
        matches!(self.content, Content::Json(text) if text.starts_with('{'))
    }

    pub fn is_string(&self) -> bool {
        matches!(self.content, Content::Json(text) if text.starts_with('"'))
    }

    /// A string's or an element's text. Any other value is given as it is written.
    pub fn text(&self) -> Cow<'d, str> {
        match self.content {
            Content::Json(text) => json::string(text).unwrap_or(text.into()),
            Content::Attribute(text) => text.into(),
            Content::Element(element) => element.text().unwrap_or_default().into(),
        }
    }

    /// A finite number, with quotes or without.
    pub fn number(&self) -> Read<f64> {
        let number = self.text().trim().parse().ok().filter(|it: &f64| it.is_finite());
        number.ok_or_else(|| self.mismatch("a finite number"))
    }

    /// Holds a number that was read from here to what a world can take.
    pub fn bounded(&self, number: f64) -> Read<f64> {
        let is_within = number.abs() <= limits::MAGNITUDE;
        is_within.then_some(number).ok_or_else(|| self.error("is above the limit of ten million in size"))
    }

    /// A length or a coordinate in a map. What it may be in metres is checked once it has been placed.
    pub fn pixels(&self) -> Read<f64> {
        self.bounded_pixels(self.number()?)
    }

    pub fn bounded_pixels(&self, pixels: f64) -> Read<f64> {
        (pixels.abs() <= limits::PIXELS).then_some(pixels).ok_or_else(|| self.error(limits::TOO_FAR))
    }

    pub fn whole<T: TryFrom<i64>>(&self) -> Read<T> {
        let number = self.number().ok().filter(|it| it.fract() == 0.0);
        let number = number.ok_or_else(|| self.mismatch("a whole number"))?;
        T::try_from(number as i64)
            .map_err(|_| self.error(format!("is out of range: {}", shortened(&self.text()))))
    }

    pub fn as_flag(&self) -> Option<bool> {
        match &*self.text().trim().to_ascii_lowercase() {
            "true" | "1" => Some(true),
            "false" | "0" => Some(false),
            _ => None,
        }
    }

    /// The entries of a JSON list.
    pub fn entries(&self) -> Read<Vec<Item<'d>>> {
        if self.is_list() { self.members() } else { Err(self.mismatch("a list")) }
    }

    pub fn open(self) -> Read<Node<'d>> {
        let fields = match self.content {
            Content::Element(element) => {
                let start = self.offset - element.range().start;
                let field = |attribute: roxmltree::Attribute<'d, 'd>| Item {
                    key: attribute.name(),
                    offset: start + attribute.range().start,
                    content: Content::Attribute(attribute.value()),
                    ..self
                };
                element.attributes().map(field).collect()
            }
            _ if self.is_object() => self.members()?,
            _ => return Err(self.mismatch("an object")),
        };
        Ok(Node { item: self, fields })
    }

    fn members(&self) -> Read<Vec<Item<'d>>> {
        let Content::Json(text) = self.content else { return Ok(Vec::new()) };
        let mut members = Vec::new();
        let is_whole = json::members(text, |key, value| {
            if key.is_none() || value != "null" {
                members.push(self.document.json(key.map_or(self.key, |key| &key[1..key.len() - 1]), value));
            }
            members.len() <= limits::MEMBERS
        });
        // Only the root can be malformed, since opening it checks the syntax of all that is inside.
        let too_long = || self.error(format!("is longer than the limit of {}", grouped(limits::MEMBERS)));
        is_whole.then_some(members).ok_or_else(too_long)
    }
}

impl<'d> Node<'d> {
    pub fn is_xml(&self) -> bool {
        matches!(self.item.content, Content::Element(_))
    }

    /// An element's name, or an object's `type`.
    pub fn kind(&self) -> Cow<'d, str> {
        if self.is_xml() { self.item.key.into() } else { self.text("type") }
    }

    pub fn fields(&self) -> &[Item<'d>] {
        &self.fields
    }

    /// An element's children.
    pub fn elements(&self) -> impl Iterator<Item = Item<'d>> + use<'d> {
        let document = self.item.document;
        let children = match self.item.content {
            Content::Element(element) => Some(element.children()),
            _ => None,
        };
        children.into_iter().flatten().filter(|it| it.is_element()).map(|it| document.element(it))
    }

    /// A member, an attribute or a child element, in any letter case.
    pub fn get(&self, key: &str) -> Option<Item<'d>> {
        let is_wanted = |item: &Item| item.key.eq_ignore_ascii_case(key);
        self.fields.iter().copied().rfind(is_wanted).or_else(|| self.elements().find(is_wanted))
    }

    pub fn has(&self, key: &str) -> bool {
        self.get(key).is_some()
    }

    pub fn require(&self, key: &str) -> Read<Item<'d>> {
        self.get(key).ok_or_else(|| self.item.error(format!("has no `{key}`")))
    }

    pub fn child(&self, key: &str) -> Read<Option<Node<'d>>> {
        self.get(key).map(Item::open).transpose()
    }

    /// The entries of a JSON list, which may be absent.
    pub fn list(&self, key: &str) -> Read<Vec<Item<'d>>> {
        self.get(key).map_or(Ok(Vec::new()), |list| list.entries())
    }

    /// The child elements with this name, or the entries of the JSON list that is called by its plural.
    pub fn all(&self, name: &str) -> Read<Vec<Item<'d>>> {
        match self.is_xml() {
            true => Ok(self.elements().filter(|it| it.key == name).collect()),
            false => self.list(&format!("{name}s")),
        }
    }

    /// Empty if it is absent.
    pub fn text(&self, key: &str) -> Cow<'d, str> {
        self.get(key).map(|item| item.text()).unwrap_or_default()
    }

    /// A number that a world can take.
    pub fn number(&self, key: &str) -> Read<Option<f64>> {
        self.get(key).map(|item| item.bounded(item.number()?)).transpose()
    }

    pub fn pixels(&self, key: &str) -> Read<Option<f64>> {
        self.get(key).map(|item| item.pixels()).transpose()
    }

    pub fn whole<T: TryFrom<i64>>(&self, key: &str) -> Read<Option<T>> {
        self.get(key).map(|item| item.whole()).transpose()
    }

    pub fn flag(&self, key: &str) -> Read<Option<bool>> {
        self.get(key).map(|item| item.as_flag().ok_or_else(|| item.mismatch("true or false"))).transpose()
    }
}
