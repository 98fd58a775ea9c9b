//! Custom properties in all the forms that Tiled has written them in.

use std::borrow::Cow;

use crate::import::document::{Item, Node};
use crate::import::properties::{object, string};
use crate::import::{Read, limits};

pub struct Property<'d> {
    pub name: Cow<'d, str>,
    pub value: Item<'d>,
}

/// A thing's properties.
#[derive(Default)]
pub struct Listed<'d> {
    /// Those that hold no others. The members of one that has a class count as the thing's own.
    pub plain: Vec<Property<'d>>,
    /// Each name with the JSON of its value.
    pub members: Vec<(String, String)>,
    /// The names of those that have a class or another custom type, each with that of the type.
    pub classes: Vec<(String, String)>,
}

pub fn of<'d>(node: &Node<'d>) -> Read<Listed<'d>> {
    node.get("properties").map_or(Ok(Listed::default()), listed)
}

/// The same, given the list or the object that holds them.
pub fn listed(holder: Item) -> Read<Listed> {
    let (mut plain, mut classes) = (Vec::new(), Vec::new());
    let members = members(holder, 0, &mut plain)?;
    for entry in if holder.is_object() { Vec::new() } else { entries(holder)? } {
        let entry = entry.open()?;
        classes
            .extend(entry.get("propertytype").map(|class| (entry.text("name").into(), class.text().into())));
    }
    Ok(Listed { plain, members, classes })
}

fn entries(holder: Item) -> Read<Vec<Item>> {
    if holder.is_list() { holder.entries() } else { holder.open()?.all("property") }
}

/// Each name with the JSON of its value.
fn members<'d>(holder: Item<'d>, depth: usize, plain: &mut Vec<Property<'d>>) -> Read<Vec<(String, String)>> {
    check_depth(holder, depth)?;
    // Before Tiled 1.2, JSON had them as an object, which is still how it gives the members of a class.
    if holder.is_object() {
        let member =
            |&value: &Item<'d>| Ok((value.name().into_owned(), json(value.name(), value, "", depth, plain)?));
        return holder.open()?.fields().iter().map(member).collect();
    }
    let mut members = Vec::new();
    for entry in entries(holder)? {
        let entry = entry.open()?;
        let name = entry.text("name");
        members.extend(typed(name.clone(), &entry, depth, plain)?.map(|json| (name.into_owned(), json)));
    }
    Ok(members)
}

/// The value of a property, or of a list's item.
fn typed<'d>(
    name: Cow<'d, str>,
    entry: &Node<'d>,
    depth: usize,
    plain: &mut Vec<Property<'d>>,
) -> Read<Option<String>> {
    let kind = entry.text("type").to_ascii_lowercase();
    if let Some(inner) = entry.get("properties") {
        return Ok(Some(object(members(inner, depth + 1, plain)?)));
    }
    if kind == "list" {
        check_depth(entry.item, depth + 1)?;
        let mut items = Vec::new();
        for item in if entry.is_xml() { entry.all("item")? } else { entry.list("value")? } {
            items.extend(typed("".into(), &item.open()?, depth + 1, &mut Vec::new())?);
        }
        return Ok(Some(format!("[{}]", items.join(","))));
    }
    // A text of several lines is the element's content.
    let value = entry.get("value").or(entry.is_xml().then_some(entry.item));
    value.map(|value| json(name, value, &kind, depth, plain)).transpose()
}

fn json<'d>(
    name: Cow<'d, str>,
    value: Item<'d>,
    kind: &str,
    depth: usize,
    plain: &mut Vec<Property<'d>>,
) -> Read<String> {
    if value.is_object() {
        return Ok(object(members(value, depth + 1, plain)?));
    }
    // One with no members of its own is an empty element.
    if kind == "class" {
        return Ok("{}".into());
    }
    plain.push(Property { name, value });
    if let Some(json) = value.as_json() {
        return Ok(json.into());
    }
    let text = value.text();
    let converted = match kind {
        "bool" => value.as_flag().map(|it| it.to_string()),
        // A number keeps its digits, unless JSON spells it another way.
        "int" | "float" | "object" => match text.trim().parse::<serde_json::Number>() {
            Ok(_) => Some(text.trim().into()),
            Err(_) => text.trim().parse::<f64>().ok().filter(|it| it.is_finite()).map(|it| it.to_string()),
        },
        _ => None,
    };
    Ok(converted.unwrap_or_else(|| string(&text)))
}

fn check_depth(item: Item, depth: usize) -> Read {
    match depth < limits::NESTING {
        true => Ok(()),
        false => Err(item.error(format!("is nested deeper than the limit of {depth}"))),
    }
}
