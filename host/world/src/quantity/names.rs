//! How a text names bodies and joints, and whether a world has them.

use std::fmt;
use std::ops::Range;

use enginebay_text::nearest;

use super::Mistake;
use super::parse::Source;
use super::selection::{Bodies, Joints};
use super::tokens::{Kind, is_keyword, tokens};
use super::words::shown;
use crate::{Body, Core, CounterName, Joint, World};

/// The most names that are searched for a suggestion, which keeps the refusal of a huge scene quick.
const COMPARED_NAMES: usize = 100_000;

#[derive(Clone, Debug, PartialEq)]
pub enum Name {
    /// Whatever is called this, or else all whose names go on from it after a dot.
    Plain(String),
    /// `ball*`: each one whose name starts so.
    Prefix(String),
    /// `#12`: by its common serial.
    Id(u64),
}

impl Name {
    /// From a word without quotes.
    pub fn of_word(word: &str) -> Name {
        match (word.strip_suffix('*'), word.strip_prefix('#').and_then(|digits| digits.parse().ok())) {
            (Some(start), _) => Name::Prefix(start.into()),
            (_, Some(id)) => Name::Id(id),
            _ => Name::Plain(word.into()),
        }
    }

    pub fn is_exactly(&self, name: Option<&str>) -> bool {
        matches!(self, Name::Plain(own) if name == Some(own))
    }

    /// Whether it stands for something with this name and id, provided that nothing has it exactly.
    pub fn covers(&self, name: Option<&str>, id: impl FnOnce() -> u64) -> bool {
        match self {
            Name::Plain(stem) => name
                .and_then(|it| it.strip_prefix(stem))
                .is_some_and(|it| it.is_empty() || it.starts_with('.')),
            Name::Prefix(start) => name.unwrap_or_default().starts_with(start),
            Name::Id(own) => *own == id(),
        }
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Name::Plain(name) => f.write_str(name),
            Name::Prefix(start) => write!(f, "{start}*"),
            Name::Id(id) => write!(f, "#{id}"),
        }
    }
}

/// What a name must stand for where it is written.
#[derive(Clone, Debug, PartialEq)]
pub enum Role {
    Body,
    /// Bodies whose contacts are measured.
    Solid,
    Joint,
    BodyOrJoint,
    /// Bodies that are measured from those of another name. One of the two must be a single body.
    Opposite(Name),
}

/// A name in a text.
#[derive(Clone, Debug)]
pub struct Reference {
    pub name: Name,
    pub role: Role,
    pub span: Range<usize>,
}

/// A name as it must be written: in quotes, if it could be taken for anything else.
pub fn quoted(name: &str) -> String {
    let is_one_word = tokens(name).is_ok_and(
        |tokens| matches!(&tokens[..], [token] if token.kind == Kind::Word && token.span.len() == name.len()),
    );
    let is_plain = is_one_word && !is_keyword(name) && matches!(Name::of_word(name), Name::Plain(_));
    if is_plain { name.into() } else { format!("'{}'", name.replace('\'', "''")) }
}

/// An expectation in which `old`, and every name that goes on from it after a dot, has become `new`. `None` if it
/// has no such name, or is no expectation.
pub fn renamed(line: &str, old: &str, new: &str) -> Option<String> {
    let (_, source) = super::parse::condition(line).ok()?;
    let replaced = |name: &str| {
        name.strip_prefix(old)
            .filter(|it| it.is_empty() || it.starts_with('.'))
            .map(|it| format!("{new}{it}"))
    };
    let mut changed = None;
    for Reference { name, span, .. } in source.references.into_iter().rev() {
        let written = match &name {
            Name::Plain(name) => replaced(name).map(|name| quoted(&name)),
            // Quotes would make the star a letter, and the stem alone stands for the same bodies.
            Name::Prefix(start) => replaced(start).map(|start| match quoted(&start) == start {
                true => format!("{start}*"),
                false => quoted(start.trim_end_matches('.')),
            }),
            Name::Id(_) => None,
        };
        if let Some(written) = written {
            changed.get_or_insert_with(|| line.to_owned()).replace_range(span, &written);
        }
    }
    changed
}

/// A name that `is_given` stands for whatever body the caller will say.
pub fn check(source: &Source, world: &World, is_given: impl Fn(&Name) -> bool) -> Result<(), Mistake> {
    let is_spawned = |name: &Name| world.spawn_names().any(|it| name.covers(Some(it), || u64::MAX));
    let bodies = |name: &Name| match is_spawned(name) {
        true => usize::MAX,
        false => Bodies::new(name.clone()).members(world).len(),
    };
    let is_joint = |name: &Name| !Joints::new(name.clone()).members(world).is_empty();
    for Reference { name, role, .. } in source.references.iter().filter(|it| !is_given(&it.name)) {
        let (count, written) = (bodies(name), shown(&name.to_string()));
        let problem = match role {
            Role::Joint | Role::BodyOrJoint if is_joint(name) => continue,
            Role::Joint if count > 0 => format!("\"{written}\" is a body, and a joint is needed here"),
            Role::Opposite(other) if count > 1 && bodies(other) > 1 => {
                let other = shown(&other.to_string());
                format!(
                    "\"{other}\" and \"{written}\" both stand for several bodies; one must be a single body"
                )
            }
            _ if count > 0 => continue,
            _ if is_joint(name) => format!("\"{written}\" is a joint, and a body is needed here"),
            _ => unknown(&written, role, world),
        };
        return Err(Mistake(problem));
    }
    source.counters.iter().try_for_each(|(counter, name)| {
        let is_meant = |body: &Body| {
            name.as_ref().is_some_and(|it| {
                is_given(it) || it.covers(body.name(), || world.common_serial(body.serial()).0)
            })
        };
        world.check_counter(*counter, name.is_some().then_some(&is_meant)).map_err(Mistake)
    })
}

/// Whether the scene or any body has it.
pub fn is_counter(name: CounterName, world: &World) -> bool {
    world.check_counter(name, None).is_ok() || world.check_counter(name, Some(&|_| true)).is_ok()
}

impl World {
    /// Whether the scene has a counter, or else one of the chosen bodies or of the spawns to come. If not, this says
    /// what was probably meant.
    pub fn check_counter(
        &self,
        name: CounterName,
        chosen: Option<&dyn Fn(&Body) -> bool>,
    ) -> Result<(), String> {
        let bodies = || self.spawn_models().map(|(_, body)| body).chain(self.all_bodies());
        let has_it = |body: &Body| body.counters().get(name).is_some();
        let (in_scene, written) = (self.counters().get(name).is_some(), shown(name.as_str()));
        let (owner, known): (_, Vec<_>) = match chosen {
            None if in_scene => return Ok(()),
            None if bodies().any(has_it) => {
                return Err(format!(
                    "\"{written}\" is a counter of bodies, and not of the scene; name a body too"
                ));
            }
            None => ("the scene has no counter", self.counters().iter().collect()),
            Some(chosen) if bodies().any(|body| has_it(body) && chosen(body)) => return Ok(()),
            Some(_) if in_scene => {
                return Err(format!("\"{written}\" is a counter of the scene; name no body"));
            }
            Some(chosen) => {
                let known = bodies().filter(|body| chosen(body)).flat_map(|body| body.counters().iter());
                ("no such body has a counter", known.take(COMPARED_NAMES).collect())
            }
        };
        let advice = match nearest(name.as_str(), known.iter().map(|it| it.name.as_str())) {
            Some(meant) => format!("did you mean `{}`?", shown(meant)),
            None => "give it one in `counters`".into(),
        };
        Err(format!("{owner} called \"{written}\"; {advice}"))
    }
}

/// A sensor has no contacts, so whatever counts them stays at zero.
pub fn warning(references: &[Reference], world: &Core) -> Option<String> {
    let is_sensor = |body: &Body| body.shapes().iter().all(|shape| shape.sensor.is_on());
    let sensor = references.iter().filter(|it| it.role == Role::Solid).find(|it| {
        let mut bodies = Bodies::new(it.name.clone());
        let members = bodies.members(world);
        !members.is_empty() && members.iter().filter_map(|member| member.body(world)).all(is_sensor)
    });
    let name = shown(&sensor?.name.to_string());
    Some(format!(
        "\"{name}\" is a sensor, which nothing touches; `entries`, `exits` and `inside` measure those"
    ))
}

fn unknown(name: &str, role: &Role, world: &World) -> String {
    let (noun, of_bodies, of_joints) = match role {
        Role::Joint => ("joint", false, true),
        Role::BodyOrJoint => ("body or joint", true, true),
        Role::Body | Role::Solid | Role::Opposite(_) => ("body", true, false),
    };
    let bodies = world.spawn_names().chain(world.all_bodies().filter_map(Body::name)).filter(|_| of_bodies);
    let joints = world.all_joints().filter_map(Joint::name).filter(|_| of_joints);
    let known = bodies.chain(joints).take(COMPARED_NAMES);
    let known = known.flat_map(|name| name.rsplit_once('.').map(|it| it.0).into_iter().chain([name]));
    let advice =
        nearest(name, known).map_or(String::new(), |meant| format!("; did you mean `{}`?", quoted(meant)));
    format!("no {noun} is called \"{name}\"{advice}")
}
