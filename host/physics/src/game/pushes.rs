//! Forces, impulses, explosions and the pointer's grab.

use enginebay_api::{self as api, Flag, Grab, Push, Rotation, Vec2};
use enginebay_world::{self as inner, Edit, Explosion, MAX_MAGNITUDE, MinMax, Serial};

use super::error::{finite, require};
use super::{BodyId, Result, Scale, State, World};

/// What a body is given before every tick of the next step or advance.
#[derive(Clone, Copy, Debug)]
pub(super) enum Held {
    Force { body: Serial, linear: Vec2, angular: f32 },
    Walk(Serial, f32),
}

/// The forces on a body in frames that took no tick, each weighted by its frame's share of a tick.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tap {
    body: Serial,
    linear: Vec2,
    angular: f32,
}

/// # Pushing
///
/// Impulses are in N s and forces in N, also in a world in pixels: an impulse changes a body's velocity by
/// `impulse / mass` metres a second. They wake a dynamic body, and do nothing to any other.
///
/// An impulse acts once, at the start of the next tick. A force acts throughout the next [`step`](World::step) or
/// [`advance`](World::advance), however many ticks that takes, and then ends. So a force that is applied once a frame
/// has the same effect at any frame rate.
///
/// ```
/// # use enginebay_physics::{Body, Shape, World};
/// let mut world = World::new();
/// let drone = world.add_body(Body::dynamic(Shape::circle(0.5)).mass(2.0))?;
/// for _frame in 0..144 {
///     world.apply_force(drone, [0.0, 2.0 * 9.81])?;
///     world.advance(1.0 / 144.0)?;
/// }
/// assert!(world.body(drone)?.position().y.abs() < 0.001);
/// # Ok::<(), enginebay_physics::Error>(())
/// ```
impl World {
    /// An impulse at its centre of mass.
    pub fn apply_impulse(&mut self, body: BodyId, impulse: impl Into<Vec2>) -> Result {
        self.add_impulse(body, "impulse", impulse.into(), 0.0)
    }

    /// An impulse at a point of the world, which also turns it.
    pub fn apply_impulse_at(
        &mut self,
        body: BodyId,
        impulse: impl Into<Vec2>,
        point: impl Into<Vec2>,
    ) -> Result {
        let impulse = impulse.into();
        self.add_impulse(body, "impulse", impulse, self.arm(body, point.into())?.cross(impulse))
    }

    /// An impulse that only turns it, in N m s.
    pub fn apply_angular_impulse(&mut self, body: BodyId, impulse: f32) -> Result {
        self.add_impulse(body, "impulse", Vec2::ZERO, impulse)
    }

    /// A force at its centre of mass.
    pub fn apply_force(&mut self, body: BodyId, force: impl Into<Vec2>) -> Result {
        self.hold_force(body, "force", force.into(), 0.0)
    }

    /// A force at a point of the world, which also turns it.
    pub fn apply_force_at(&mut self, body: BodyId, force: impl Into<Vec2>, point: impl Into<Vec2>) -> Result {
        let force = force.into();
        self.hold_force(body, "force", force, self.arm(body, point.into())?.cross(force))
    }

    /// A torque, in N m.
    pub fn apply_torque(&mut self, body: BodyId, torque: f32) -> Result {
        self.hold_force(body, "torque", Vec2::ZERO, torque)
    }

    /// Gives each dynamic body within the radius an impulse away from the centre. It is `impulse` there, and falls evenly
    /// to zero at the radius. A negative one pulls. Walls give no shelter.
    pub fn explode(&mut self, center: impl Into<Vec2>, radius: f32, impulse: f32) -> Result {
        let units = self.state.units;
        self.apply(Edit::Explode(Explosion {
            position: units.to_si(center),
            radius: units.metres(radius),
            impulse,
        }))
    }

    /// Takes hold of a dynamic body at a point of the world, as a pointer does, in place of any other.
    #[doc(alias = "mouse")]
    pub fn grab(&mut self, body: BodyId, point: impl Into<Vec2>) -> Result {
        let point = point.into();
        let (arm, target) = (self.arm(body, point)?, self.state.units.to_si(point));
        let body = self.fetch_body(body)?;
        require(body.properties().kind == api::BodyKind::DYNAMIC, "body", "must be dynamic to be grabbed")?;
        let grab = Grab { body: body.id(), anchor: Rotation::new(body.state().angle).undo(arm), target };
        self.apply(Edit::Grab(grab))
    }

    /// Pulls what is grabbed toward a point, on a stiff spring. It does nothing if nothing is grabbed.
    pub fn drag(&mut self, point: impl Into<Vec2>) -> Result {
        self.apply(Edit::Drag(self.state.units.to_si(point)))
    }

    /// Lets go of what is grabbed.
    pub fn release(&mut self) {
        // It is never refused.
        let _ = self.apply(Edit::Release);
    }

    /// Metres from the point about which a body turns.
    fn arm(&self, body: BodyId, point: Vec2) -> Result<Vec2> {
        finite("point", [point.x, point.y])?;
        Ok(self.state.units.to_si(point) - self.look_up_body(body)?.0.state().position)
    }

    fn add_impulse(&mut self, body: BodyId, field: &'static str, linear: Vec2, angular: f32) -> Result {
        check_push(self.look_up_body(body)?.0, field, linear, angular)?;
        let body = self.fetch_body(body)?.id();
        self.apply(Edit::Impulse(Push { body, linear, angular, wake: Flag::ON }))
    }

    fn hold_force(&mut self, body: BodyId, field: &'static str, linear: Vec2, angular: f32) -> Result {
        let ((body, _), dt) = (self.look_up_body(body)?, self.hz().recip());
        check_push(body, field, linear * dt, angular * dt)?;
        let body = body.serial();
        self.state.held.push(Held::Force { body, linear, angular });
        Ok(())
    }

    /// Before a tick. What has been removed or stored since gets nothing.
    pub(super) fn apply_held(&mut self) -> Result {
        for place in 0..self.state.held.len() {
            let held @ (Held::Force { body, .. } | Held::Walk(body, _)) = self.state.held[place];
            let Some((body, false)) = self.inner().body_numbered(body) else { continue };
            self.apply(match held {
                Held::Force { linear, angular, .. } => {
                    Edit::Force(Push { body: body.id(), linear, angular, wake: Flag::ON })
                }
                Held::Walk(_, direction) => Edit::Walk(body.id(), direction),
            })?;
        }
        Ok(())
    }

    /// After a frame that took no tick, and lasted this share of one.
    pub(super) fn keep_taps(&mut self, share: f32) {
        let State { held, taps, .. } = &mut self.state;
        for &held in held.iter() {
            let Held::Force { body, linear, angular } = held else { continue };
            let place = taps.binary_search_by_key(&body, |tap| tap.body).unwrap_or_else(|place| {
                taps.insert(place, Tap { body, linear: Vec2::ZERO, angular: 0.0 });
                place
            });
            taps[place].linear += linear * share;
            taps[place].angular += angular * share;
        }
    }

    /// A force that is held in this frame acts for whole ticks, and so stands for the taps before it.
    pub(super) fn apply_taps(&mut self) -> Result {
        let State { held, taps, .. } = &mut self.state;
        for held in held.iter() {
            if let Held::Force { body, .. } = held
                && let Ok(place) = taps.binary_search_by_key(body, |tap| tap.body)
            {
                (taps[place].linear, taps[place].angular) = (Vec2::ZERO, 0.0);
            }
        }
        while let Some(Tap { body, linear, angular }) = self.state.taps.pop() {
            if let Some((body, false)) = self.inner().body_numbered(body)
                && (linear, angular) != (Vec2::ZERO, 0.0)
            {
                self.apply(Edit::Force(Push { body: body.id(), linear, angular, wake: Flag::ON }))?;
            }
        }
        Ok(())
    }
}

/// Refuses an impulse that would give a body a speed or a spin that no body may have.
fn check_push(body: &inner::Body, field: &'static str, linear: Vec2, angular: f32) -> Result {
    finite(field, [linear.x, linear.y, angular])?;
    let api::BodyProperties { kind, mass, inertia, .. } = *body.properties();
    let most = (linear.x.abs().at_least(linear.y.abs()) / mass).at_least(angular.abs() / inertia);
    let problem = "is too large for this body: it would change its speed or spin by over ten million";
    require(kind != api::BodyKind::DYNAMIC || most <= MAX_MAGNITUDE, field, problem)
}
