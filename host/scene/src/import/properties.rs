//! The custom properties of another program's file, on their way to a scene's `data`.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use serde_json::Value;

/// Names, each with the JSON of its value. Inheriting copies nothing, so a layer's are not copied for each object
/// that is then left out.
#[derive(Clone, Debug, Default)]
pub struct Properties(Option<Rc<Source>>);

#[derive(Debug)]
enum Source {
    Own(Vec<(String, String)>),
    /// The second replace the first.
    Both(Properties, Properties),
}

impl Properties {
    pub fn new(own: Vec<(String, String)>) -> Properties {
        Properties((!own.is_empty()).then(|| Rc::new(Source::Own(own))))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// These, and those of `under` that have other names.
    pub fn over(&self, under: &Properties) -> Properties {
        match (self.is_empty(), under.is_empty()) {
            (true, _) => under.clone(),
            (_, true) => self.clone(),
            _ => Properties(Some(Rc::new(Source::Both(under.clone(), self.clone())))),
        }
    }

    /// Each name once, in the order in which they first come.
    pub fn members(&self) -> Vec<(&str, &str)> {
        let (mut members, mut places) = (Vec::new(), FxHashMap::default());
        self.visit(&mut |name, json| {
            let place = *places.entry(name).or_insert(members.len());
            if place == members.len() { members.push((name, json)) } else { members[place].1 = json }
        });
        members
    }

    /// An object. `None` if there are none.
    pub fn json(&self) -> Option<Rc<str>> {
        (!self.is_empty()).then(|| object(self.members()).into())
    }

    fn visit<'p>(&'p self, visit: &mut dyn FnMut(&'p str, &'p str)) {
        match self.0.as_deref() {
            Some(Source::Own(own)) => own.iter().for_each(|(name, json)| visit(name, json)),
            Some(Source::Both(under, over)) => [under, over].into_iter().for_each(|it| it.visit(visit)),
            None => {}
        }
    }
}

/// The JSON of an object, given that of its values.
pub fn object(members: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>) -> String {
    let members =
        members.into_iter().map(|(name, json)| format!("{}:{}", string(name.as_ref()), json.as_ref()));
    format!("{{{}}}", Vec::from_iter(members).join(","))
}

/// An object with the members of another that it lacks, and likewise in objects up to `depth` inside it.
pub fn with_defaults(json: &str, defaults: &str, depth: usize) -> String {
    if depth == 0 || !json.starts_with('{') || !defaults.starts_with('{') {
        return json.into();
    }
    let [own, defaults] = [json, defaults].map(crate::verbatim::members);
    let known = FxHashMap::from_iter(defaults.iter().map(|(name, json)| (name, *json)));
    let filled = |(name, json): &(String, &str)| {
        (
            name.clone(),
            known.get(name).map_or((*json).into(), |defaults| with_defaults(json, defaults, depth - 1)),
        )
    };
    let all =
        defaults.iter().map(|(name, json)| (name.clone(), (*json).to_owned())).chain(own.iter().map(filled));
    object(Properties::new(all.collect()).members())
}

/// The JSON of a text.
pub fn string(text: &str) -> String {
    Value::from(text).to_string()
}
