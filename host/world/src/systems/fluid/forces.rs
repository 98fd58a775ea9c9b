//! What the fluids around one body do to it in one tick.

use enginebay_api::{BodyProperties, Rotation, ShapeDef, ShapeKind, Vec2};

use super::immersion::Immersion;
use super::implicit::{Step, Triple, dot, each};
use crate::core::mass::{self, point};
use crate::polygon::{self, Point, cross};
use crate::{Body, Drag, FluidSpec, MinMax};

/// The damping ratio of bobbing and rolling, which stands for the waves that they would make. Quadratic drag
/// alone fades with the motion, and would leave a float bobbing for minutes.
const WAVE_DAMPING: f64 = 0.3;
/// A body that loses more than this share of its speed in a tick loses it at once, by an impulse. As a force, it
/// would go on after a wall or an engine's speed limit had stopped the body, and turn it back.
const SHARP_BRAKING: f64 = 0.25;
/// Buoyancy comes a tick late, which feeds the swaying of whatever rests on a float. The float's own damping outweighs
/// that while the square of the radians that it bobs through in a tick is below this.
const STIFFEST_BOBBING: f64 = 0.03;
/// As a multiple of a body's own.
const MAX_VIRTUAL_MASS: f32 = 1e6;
/// A load of less than this share of a float's weight is too light to sway it.
const LEAST_LOAD: f64 = 0.5;
/// A free body is at rest when the force on it is within this share of its weight, ...
const BALANCED_WEIGHT: f64 = 0.004;
/// ... and of what this share of its size would add to its buoyancy.
const BALANCED_DEPTH: f64 = 0.001;

/// A body's part in one fluid.
#[derive(Clone, Copy, Debug)]
pub(super) struct FluidContact {
    pub fluid: FluidSpec,
    pub immersion: Immersion,
    /// Of the body's area, from 0 to 1.
    pub share: f64,
}

/// What else acts on a body in the coming tick.
pub(super) struct Surroundings {
    pub dt: f64,
    /// With the body's own scale.
    pub gravity: Vec2,
    pub force: Triple,
    pub impulse: Triple,
    /// The velocity that the last tick was to end with, had no contact or joint acted.
    pub expected: Option<Triple>,
    /// Whether it has a spring, whose stiffness would follow its virtual mass.
    pub is_sprung: bool,
}

pub(super) struct Outcome {
    pub force: Triple,
    pub impulse: Option<Triple>,
    /// The velocity that this tick will end with, if no contact or joint acts.
    pub expected: Triple,
    /// Whether it is still rising, sinking or drifting, however slowly, and so must not sleep.
    pub must_stay_awake: bool,
    /// As a multiple of its own.
    pub virtual_mass: f32,
}

/// The shapes that displace fluid.
pub(super) fn hull(body: &Body) -> impl Iterator<Item = &ShapeDef> {
    body.shapes.iter().filter(|shape| !shape.sensor.is_on() && shape.kind != ShapeKind::SEGMENT)
}

pub(super) fn area(body: &Body) -> f64 {
    hull(body).map(|shape| mass::area_and_moment(shape).0).sum()
}

pub(super) fn up(gravity: Vec2) -> Point {
    point((-gravity).direction().unwrap_or_default())
}

pub(super) fn act(
    body: &Body,
    rotation: Rotation,
    contacts: &[FluidContact],
    around: &Surroundings,
) -> Outcome {
    let (dt, gravity, g, up) =
        (around.dt, point(around.gravity), f64::from(around.gravity.length()), up(around.gravity));
    let weighed = |part: &dyn Fn(&Immersion) -> f64| -> f64 {
        contacts.iter().map(|it| f64::from(it.fluid.density) * part(&it.immersion)).sum()
    };
    let waterline = [0, 1, 2].map(|i| g * weighed(&|it| it.waterline[i]));
    let state = [body.state.velocity.x, body.state.velocity.y, body.state.spin].map(f64::from);
    let speed = |velocity: Triple| polygon::length([velocity[0], velocity[1]]);
    let masses_with = |multiple: f32| {
        let BodyProperties { mass, inertia, .. } = body.properties_in_fluid(multiple);
        [mass, mass, inertia].map(f64::from)
    };

    // What contacts and joints have done to it in the last tick.
    let (own, before) = (masses_with(1.0), masses_with(body.virtual_mass));
    let error = around.expected.map_or([0.0; 3], |expected| each(|i| state[i] - expected[i]));
    let load = each(|i| -error[i] * before[i] / dt);
    let is_loaded = polygon::dot([load[0], load[1]], up) > LEAST_LOAD * own[0] * g;
    let bobbing = (waterline[0] / own[0]).at_least(waterline[2] / own[2]) * dt * dt;
    let virtual_mass =
        if around.is_sprung { 1.0 } else { virtual_mass(body.virtual_mass, bobbing, is_loaded) };

    let (masses, BodyProperties { linear_damping, angular_damping, .. }) =
        (masses_with(virtual_mass), body.properties);
    let turns = !body.properties.fixed_rotation.is_on();
    let inverse_mass = each(|i| if i < 2 || turns { 1.0 / masses[i] } else { 0.0 });
    let dampings = [linear_damping, linear_damping, angular_damping].map(f64::from);
    let kept = dampings.map(|damping| if damping > 0.0 { libm::exp(-damping * dt) } else { 1.0 });
    let now = each(|i| (state[i] + around.impulse[i] * inverse_mass[i]) * kept[i]);

    let (displaced, moment) = (weighed(&|it| it.area), [0, 1].map(|i| weighed(&|it| it.moment[i])));
    let buoyancy = [-displaced * gravity[0], -displaced * gravity[1], -cross(moment, gravity)];
    let weight = [own[0] * gravity[0], own[1] * gravity[1], 0.0];
    let steady = each(|i| buoyancy[i] + weight[i] + around.force[i]);

    // The load that contacts and joints supported in the last tick will not move the body, and so meets no drag. Without this a
    // light raft would lose much of its lift to the drag of a rise that its load prevents.
    let supported = each(|i| load[i].clamp(steady[i].at_most(0.0), steady[i].at_least(0.0)));
    let mut step =
        Step::new(dt, inverse_mass, each(|i| now[i] + (steady[i] - supported[i]) * inverse_mass[i] * dt));

    float(&mut step, dt, up, waterline, g * polygon::dot(moment, up), (displaced / masses[0]).at_least(1.0));
    contacts.iter().for_each(|contact| drag(&mut step, body, rotation, contact, now));

    let resistance = each(|i| (step.velocity[i] - step.undamped[i]) * masses[i]);
    let brakes = [
        speed(step.velocity) < (1.0 - SHARP_BRAKING) * speed(now),
        step.velocity[2].abs() < (1.0 - SHARP_BRAKING) * now[2].abs(),
    ];
    let sudden = |i: usize| {
        let change = (step.velocity[i] - now[i]) * masses[i];
        if brakes[i / 2] {
            change.clamp(resistance[i].at_most(0.0), resistance[i].at_least(0.0))
        } else {
            0.0
        }
    };
    let impulse = each(sudden);

    let slack = BALANCED_WEIGHT * speed(weight) + BALANCED_DEPTH * f64::from(body.reach) * waterline[0].abs();
    let is_free = around.expected.is_some_and(|expected| speed(error) < 0.5 * speed(expected));
    let is_driven = speed(steady) > slack || contacts.iter().any(|it| it.fluid.current != Vec2::ZERO);
    Outcome {
        force: each(|i| buoyancy[i] + (resistance[i] - impulse[i]) / dt),
        impulse: (impulse != [0.0; 3]).then_some(impulse),
        expected: each(|i| step.velocity[i] + supported[i] * inverse_mass[i] * dt),
        must_stay_awake: is_free && is_driven,
        virtual_mass,
    }
}

/// A real float moves about as much water as it could displace, so it never bobs too fast for a tick. Only a very light
/// one under a load needs any of that mass. It keeps it until it leaves the surface, as each change wakes it.
fn virtual_mass(present: f32, bobbing: f64, is_loaded: bool) -> f32 {
    let needed = (bobbing / STIFFEST_BOBBING) as f32;
    match is_loaded && needed > present {
        true => (1.5 * needed).at_most(MAX_VIRTUAL_MASS),
        false if bobbing > 0.0 => present,
        false => 1.0,
    }
}

/// Buoyancy is a spring, and a very stiff one for a light body. This adds how it will change over the tick, with
/// the damping of waves. `waterline` and `righting` are stiffnesses: the second is that of buoyancy acting above
/// the centre of mass. `laden` is how many times its own mass the body carries, going by what it displaces.
fn float(step: &mut Step, dt: f64, up: Point, [heave, first, second]: Triple, righting: f64, laden: f64) {
    step.damp([0.0, 0.0, 1.0], righting * dt, 0.0);
    if heave > 0.0 {
        let lever = first / heave;
        for (axis, stiffness) in [([up[0], up[1], lever], heave), ([0.0, 0.0, 1.0], second - first * lever)] {
            let waves = 2.0 * WAVE_DAMPING * (stiffness.at_least(0.0) * laden / step.mobility(axis)).sqrt();
            step.damp(axis, stiffness * dt + waves, 0.0);
        }
    }
}

fn drag(step: &mut Step, body: &Body, rotation: Rotation, contact: &FluidContact, now: Triple) {
    let Drag { k, cd, forward, lateral, angular, point: place } = body.drag();
    let (share, current) = (contact.share, point(contact.fluid.current));
    let arm = place.map_or([0.0; 2], |place| point(rotation.apply(place - body.center)));
    // The body's two axes, acting at the drag point, and the fluid's speed along each.
    let directions = [Vec2::X, Vec2::Y].map(|axis| point(rotation.apply(axis)));
    let axes = directions.map(|direction| [direction[0], direction[1], cross(arm, direction)]);
    let flows = directions.map(|direction| polygon::dot(direction, current));
    let through = |velocity: Triple| [0, 1].map(|i| dot(axes[i], velocity) - flows[i]);
    let (present, undamped) = (through(now), through(step.undamped));
    let mobilities = axes.map(|axis| step.mobility(axis));

    let pressure = 0.5 * f64::from(contact.fluid.density) * f64::from(cd);
    let [speed, reached] = [present, undamped].map(polygon::length);
    let width = if pressure > 0.0 && reached > 0.0 {
        frontal_width(body, Vec2::new((undamped[0] / reached) as f32, (undamped[1] / reached) as f32))
    } else {
        0.0
    };
    let blunt = share * (f64::from(k) + pressure * width);
    let blunt = step.quadratic(blunt, mobilities[0].at_most(mobilities[1]), speed, reached);
    for (i, k) in [forward, lateral].into_iter().enumerate() {
        let own = step.quadratic(share * f64::from(k), mobilities[i], present[i].abs(), undamped[i].abs());
        step.damp(axes[i], blunt + own, flows[i]);
    }

    // By default, that of a plate as long as the body, turning about its middle.
    let reach_squared = f64::from(body.reach) * f64::from(body.reach);
    let angular = angular.map_or(pressure * (reach_squared * reach_squared) / 2.0, f64::from);
    let spin = [0.0, 0.0, 1.0];
    let strength = step.quadratic(share * angular, step.mobility(spin), now[2].abs(), step.undamped[2].abs());
    step.damp(spin, strength, 0.0);
}

/// How wide the body is to a flow along a unit vector in its own frame.
fn frontal_width(body: &Body, flow: Vec2) -> f64 {
    let (mut low, mut high) = (f32::INFINITY, f32::NEG_INFINITY);
    for shape in body.shapes.iter().filter(|shape| !shape.sensor.is_on()) {
        for across in shape.core().iter().map(|&vertex| flow.cross(vertex)) {
            (low, high) = (low.at_most(across - shape.radius), high.at_least(across + shape.radius));
        }
    }
    (high - low).at_least(0.0).into()
}
