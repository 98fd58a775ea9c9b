//! Values whose text is the author's own: `data`, and `counters` with their names.
//!
//! serde_json's `Value` sorts keys and rounds long numbers, and an editor puts keys in lower case. So wherever a scene
//! is held as values, each of these is one marked string of its JSON, which the printer writes as it is.

use enginebay_world::Data;
use serde_json::Value;

use crate::error::Step;
use crate::json;

/// No other string of a scene starts so: see [`read`].
const MARK: char = '\0';

/// Whether the value of this key is kept verbatim.
pub(crate) fn is_key(key: &str) -> bool {
    ["data", "counters"].iter().any(|it| it.eq_ignore_ascii_case(key))
}

/// The value that stands for this valid JSON. `null` stays itself.
pub fn verbatim(json: &str) -> Value {
    match json.parse::<Data>() {
        Ok(data) if data.json() == "null" => Value::Null,
        Ok(data) => of(&data),
        Err(_) => format!("{MARK}{json}").into(),
    }
}

pub(crate) fn of(data: &Data) -> Value {
    format!("{MARK}{data}").into()
}

/// The JSON that a [`verbatim`] value stands for.
pub fn verbatim_text(value: &Value) -> Option<&str> {
    value.as_str()?.strip_prefix(MARK)
}

/// The JSON of any value that is to be kept.
pub(crate) fn text(value: &Value) -> String {
    verbatim_text(value).map_or_else(|| value.to_string(), str::to_owned)
}

/// Standard JSON, with each value that is to be kept as [`verbatim`].
pub(crate) fn read(standard: &str) -> Value {
    let has =
        |part: &[u8]| standard.as_bytes().windows(part.len()).any(|window| window.eq_ignore_ascii_case(part));
    if !(has(b"\\u") || has(b"\"data\"") || has(b"\"counters\"")) {
        return serde_json::from_str(standard).unwrap_or_default();
    }
    let members = members(standard).into_iter();
    match standard.as_bytes()[0] {
        b'{' => members.map(|(key, value)| (key.clone(), read_member(&key, value))).collect(),
        b'[' => members.map(|(_, value)| read(value)).collect(),
        _ if json::string(standard).is_some_and(|it| it.starts_with(MARK)) => verbatim(standard),
        _ => serde_json::from_str(standard).unwrap_or_default(),
    }
}

/// The same for the value of a key.
pub(crate) fn read_member(key: &str, standard: &str) -> Value {
    if is_key(key) { verbatim(standard) } else { read(standard) }
}

/// The keys and the texts of an object's members in their order, or a list's items with empty keys.
pub fn members(json: &str) -> Vec<(String, &str)> {
    let mut all = Vec::new();
    json::members(json, |key, value| {
        all.push((key.and_then(json::string).unwrap_or_default().into_owned(), value));
        true
    });
    all
}

/// The place of a member. A number also finds a list's item.
fn place(json: &str, members: &[(String, &str)], step: &Step, ignores_case: bool) -> Option<usize> {
    match step {
        Step::Key(key) if json.starts_with('[') => key.parse().ok(),
        Step::Key(key) => {
            members.iter().rposition(|(it, _)| it == key || (ignores_case && it.eq_ignore_ascii_case(key)))
        }
        Step::Index(index) => Some(*index),
    }
}

pub(crate) fn get<'j>(json: &'j str, steps: &[Step], ignores_case: bool) -> Option<&'j str> {
    steps.iter().try_fold(json, |json, step| {
        let members = members(json);
        Some(members.get(place(json, &members, step, ignores_case)?)?.1)
    })
}

/// The JSON with another value at a path, where `null` removes it. All the rest keeps its text and its order.
pub(crate) fn with(json: &str, steps: &[Step], new: &str, ignores_case: bool) -> Result<String, String> {
    let Some((step, deeper)) = steps.split_first() else { return Ok(new.into()) };
    let (is_list, mut members) = (json.starts_with('['), members(json));
    if !is_list && !json.starts_with('{') && json != "null" {
        return Err("lies inside a value that has no such part".into());
    }
    let place = match (place(json, &members, step, ignores_case), step) {
        (Some(place), _) if place < members.len() => place,
        _ if new == "null" => return Ok(json.into()),
        (None, Step::Key(key)) if !is_list => {
            members.push((key.clone(), "null"));
            members.len() - 1
        }
        _ => return Err(format!("is no item of its list, which has {}", members.len())),
    };
    let changed = with(members[place].1, deeper, new, ignores_case)?;
    members[place].1 = &changed;
    if changed == "null" {
        members.remove(place);
    }
    let written = |(key, value): &(String, &str)| match is_list {
        true => (*value).to_owned(),
        false => format!("{}:{value}", Value::from(key.as_str())),
    };
    let inside = Vec::from_iter(members.iter().map(written)).join(",");
    Ok(if is_list { format!("[{inside}]") } else { format!("{{{inside}}}") })
}
