//! Bodies that walk and jump.

use enginebay_api::Vec2;
use enginebay_world::{self as inner, Edit, Property, Units};

use super::error::require;
use super::pushes::Held;
use super::{BodyId, Result, Scale, World};

/// How a body walks and jumps, for [`Body::character`](super::Body::character).
///
/// A character climbs slopes and steps, rides platforms and belts, and pushes loose bodies. It catches on no seam, and
/// moves alike on every engine. Up is against its gravity.
///
/// ```
/// use enginebay_physics::{Body, Character, Shape, World};
///
/// let mut world = World::new();
/// world.add_body(Body::fixed(Shape::segment([-20.0, 0.0], [20.0, 0.0])))?;
/// let figure = Shape::capsule([0.0, 0.4], [0.0, 1.4], 0.4);
/// let hero = world.add_body(Body::dynamic(figure).character(Character::new(5.0, 1.5)))?;
/// for _frame in 0..60 {
///     world.walk(hero, 1.0)?;
///     world.advance(1.0 / 60.0)?;
/// }
/// assert!(world.body(hero)?.position().x > 4.5 && world.body(hero)?.ground().is_some());
/// # Ok::<(), enginebay_physics::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Character(inner::Character);

impl Character {
    /// One that walks at `speed`, and whose jump from level ground rises by `jump_height`.
    pub fn new(speed: f32, jump_height: f32) -> Character {
        Character(inner::Character { speed, jump_height, ..inner::Character::default() })
    }

    /// The steepest ground that it stands and walks on. The default is 0.87, which is 50 degrees.
    pub fn max_slope(mut self, radians: f32) -> Self {
        self.0.max_slope = radians;
        self
    }

    /// The highest step that it walks up or down. The default is a quarter of its height.
    pub fn step_height(mut self, height: f32) -> Self {
        self.0.step_height = Some(height);
        self
    }

    pub(super) fn to_si(self, units: Units) -> Result<inner::Character> {
        let inner::Character { speed, jump_height, max_slope, step_height } = self.0;
        let problem = "is in radians, and must be from 0 to 1.55, which is 89 degrees";
        require((0.0..=89f32.to_radians()).contains(&max_slope), "max_slope", problem)?;
        let (speed, jump_height) = (units.metres(speed), units.metres(jump_height));
        Ok(inner::Character {
            speed,
            jump_height,
            max_slope,
            step_height: step_height.map(|it| units.metres(it)),
        })
    }
}

/// Where a character stands, from [`BodyRef::ground`](super::BodyRef::ground).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ground {
    /// What it stands on.
    pub body: BodyId,
    /// Where it touches that.
    pub point: Vec2,
    /// A unit vector out of the ground.
    pub normal: Vec2,
}

/// # Characters
impl World {
    /// Has a [`Character`] walk throughout the next [`step`](World::step) or [`advance`](World::advance), at a share of its
    /// speed: from -1 to 1, where 1 is toward +x. Call it in every frame in which it is to walk. Several calls add up.
    pub fn walk(&mut self, character: BodyId, direction: f32) -> Result {
        let (body, _) = self.look_up_body(character)?;
        check_is_character(body)?;
        Edit::Walk(body.id(), direction).check()?;
        let serial = body.serial();
        self.state.held.push(Held::Walk(serial, direction));
        Ok(())
    }

    /// Has it jump in the next tick, if it is then on the ground.
    pub fn jump(&mut self, character: BodyId) -> Result {
        let body = self.fetch_body(character)?;
        let edit = check_is_character(body).map(|()| Edit::Jump(body.id()))?;
        self.apply(edit)
    }

    /// Has it drop through the [one-way](super::Shape::one_way) shape that it stands on, if it does.
    pub fn drop_through(&mut self, character: BodyId) -> Result {
        let body = self.fetch_body(character)?;
        let edit = check_is_character(body).map(|()| Edit::Drop(body.id()))?;
        self.apply(edit)
    }

    /// Changes how a body that is a character already walks and jumps.
    pub fn set_character(&mut self, body: BodyId, character: Character) -> Result {
        check_is_character(self.look_up_body(body)?.0)?;
        self.set_property(body, Property::Character(character.to_si(self.state.units)?))
    }
}

fn check_is_character(body: &inner::Body) -> Result {
    let is_character =
        require(body.character().is_some(), "body", "is not a character; make it with `Body::character`");
    is_character.map_err(|error| error.within(body.label()))
}
