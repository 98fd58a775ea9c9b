//! Giving names, and finding things by them.

use enginebay_text::{nearest, printable, shortened};
use enginebay_world::{self as inner, MAX_NAME_LENGTH};

use super::error::require;
use super::{BodyId, EmitterId, Error, ErrorKind, FluidId, JointId, Result, World};

/// The most names that a search for a likely one looks at, so that a miss in a huge world stays cheap.
const MOST_COMPARED: usize = 1000;

/// Refuses a name that a scene could not hold, or that `is_taken`.
pub(super) fn check_name(name: Option<&str>, is_taken: impl Fn(&str) -> bool) -> Result {
    let Some(name) = name else { return Ok(()) };
    require(!name.is_empty(), "name", "is empty; leave it out instead")?;
    require(
        name.chars().nth(MAX_NAME_LENGTH).is_none(),
        "name",
        "is longer than the limit of 100 characters",
    )?;
    require(printable(name) == name, "name", "must hold no control characters")?;
    require(!is_taken(name), "name", "is taken already; `user_data` can mark several bodies alike")
}

/// "cannot add the body", with its name if it has one.
pub(super) fn adding(what: &str, name: Option<&str>) -> String {
    match name {
        Some(name) => format!("cannot add the {what} \"{}\"", printable(&shortened(name))),
        None => format!("cannot add the {what}"),
    }
}

pub(super) fn unknown<'k>(what: &str, name: &str, known: impl Iterator<Item = &'k str>) -> Error {
    let near = nearest(name, known.take(MOST_COMPARED));
    let advice = near.map_or(String::new(), |near| format!("; did you mean \"{near}\"?"));
    Error::new(ErrorKind::NotFound, format!("no {what} is named \"{}\"{advice}", printable(&shortened(name))))
}

/// # Finding by name
impl World {
    /// The body of that name. A part of a ragdoll or of another generator has a name such as `"doll.head"`.
    ///
    /// Spawns share their emitter's name, and are not found. [`bodies`](World::bodies) lists them.
    ///
    /// ```
    /// # use enginebay_physics::{Body, Shape, World};
    /// let mut world = World::new();
    /// let ball = world.add_body(Body::dynamic(Shape::circle(0.5)).name("ball"))?;
    /// assert_eq!(world.find_body("ball")?, ball);
    /// let error = world.find_body("bal").unwrap_err();
    /// assert_eq!(error.to_string(), r#"no body is named "bal"; did you mean "ball"?"#);
    /// # Ok::<(), enginebay_physics::Error>(())
    /// ```
    pub fn find_body(&self, name: &str) -> Result<BodyId> {
        let world = self.inner();
        match world.body_named(name).and_then(|serial| world.body_numbered(serial)) {
            Some((body, _)) => Ok(self.handle_of(body)),
            None if self.emitter_named(name).is_some() => {
                let message =
                    format!("\"{name}\" is an emitter, whose spawns all share that name; use `find_emitter`");
                Err(Error::new(ErrorKind::NotFound, message))
            }
            None => Err(unknown(
                "body",
                name,
                world.all_bodies().filter(|it| !it.is_spawn()).filter_map(inner::Body::name),
            )),
        }
    }

    /// The joint of that name.
    pub fn find_joint(&self, name: &str) -> Result<JointId> {
        let world = self.inner();
        let found = world.joint_named(name).and_then(|serial| world.joint_numbered(serial));
        let found = found.map(|(link, _)| self.state.tag.joint(link.joint.serial(), link.joint.stamp()));
        found.ok_or_else(|| unknown("joint", name, world.all_joints().filter_map(inner::Joint::name)))
    }

    /// The emitter of that name, which is that of the body that it spawns.
    pub fn find_emitter(&self, name: &str) -> Result<EmitterId> {
        let known = self.inner().emitter_specs().filter_map(|(_, spec)| spec.body.name.as_deref());
        let found = self.emitter_named(name).map(|id| self.state.tag.emitter(id));
        found.ok_or_else(|| unknown("emitter", name, known))
    }

    /// The fluid of that name.
    pub fn find_fluid(&self, name: &str) -> Result<FluidId> {
        let all = || self.inner().fluid_names();
        let found = all().find(|it| it.1 == Some(name)).map(|(index, _)| self.state.tag.fluid(index));
        found.ok_or_else(|| unknown("fluid", name, all().filter_map(|it| it.1)))
    }

    /// Bodies and emitters share one set of names.
    pub(super) fn check_body_name(&self, name: Option<&str>) -> Result {
        check_name(name, |name| self.inner().body_named(name).is_some() || self.emitter_named(name).is_some())
    }

    fn emitter_named(&self, name: &str) -> Option<inner::EmitterId> {
        self.inner().emitter_specs().find(|(_, spec)| spec.body.name.as_deref() == Some(name)).map(|it| it.0)
    }
}
