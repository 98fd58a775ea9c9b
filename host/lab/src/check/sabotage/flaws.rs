//! Mistakes that adapters make with the header's sentences, each with a case that must show it in a measurement.

use enginebay_api::{
    Area, BatchBuffer, BodyId, Description, Flag, JointDef, JointSupplement, Output, Push, SettingRange,
    ShapeKind, Statistic, StatisticUnit, Support, SurfaceSupplement, Vec2, wrap_angle,
};

use super::wrapper::{Known, Message, Saboteur};

pub struct Flaw {
    pub name: &'static str,
    pub case: &'static str,
    /// The fields of the header that only this kind of test spoils, with spaces between them.
    pub fields: &'static str,
    spoil: Spoil,
}

enum Spoil {
    Batch(fn(&mut BatchBuffer, &Known)),
    Joint(fn(&mut JointDef)),
    Surface(fn(&mut SurfaceSupplement)),
    Supplement(fn(&mut JointSupplement)),
    Output(fn(&mut Output)),
    Description(fn(&mut Description)),
    Statistic(fn(&mut Statistic)),
    Any(fn(Message, &Known, &mut Memory)),
}

/// What a flaw keeps, for all the engines of a case.
#[derive(Default)]
struct Memory {
    engines: u32,
    pushes: Vec<Push>,
}

const fn flaw(name: &'static str, case: &'static str, spoil: Spoil) -> Flaw {
    Flaw { name, case, fields: "", spoil }
}

impl Flaw {
    const fn of(self, fields: &'static str) -> Flaw {
        Flaw { fields, ..self }
    }
}

fn sleeps(known: &Known, id: BodyId) -> bool {
    known.bodies.get(&id).is_some_and(|it| it.0.asleep.is_on())
}

/// Whether the batch leaves a joint's bodies asleep, unless the joint wakes them.
fn stays_asleep(batch: &BatchBuffer, known: &Known, joint: &JointDef) -> bool {
    batch.changed_bodies.is_empty() && (sleeps(known, joint.a) || sleeps(known, joint.b))
}

fn cap_speeds(batch: &mut BatchBuffer) {
    batch
        .added_bodies
        .iter_mut()
        .for_each(|it| it.state.velocity *= (120.0 / it.state.velocity.length()).min(1.0));
}

use Spoil::{Any, Batch, Joint, Supplement, Surface};

#[rustfmt::skip]
pub const FLAWS: &[Flaw] = &[
    flaw("swaps a joint's bodies", "revolute-motor-recoil", Joint(|it| (it.a, it.b, it.frame_a, it.frame_b) = (it.b, it.a, it.frame_b, it.frame_a))),
    flaw("swaps a joint's anchors", "revolute-frames", Joint(|it| (it.frame_a.anchor, it.frame_b.anchor) = (it.frame_b.anchor, it.frame_a.anchor))),
    flaw("mirrors limits", "prismatic-limit-change", Joint(|it| (it.limit.low, it.limit.high) = (-it.limit.high, -it.limit.low))),
    flaw("has twice the stiffness", "wheel-spring-response", Joint(|it| it.spring.hz *= 2f32.sqrt())),
    flaw("has half the stiffness", "weld-spring-response", Joint(|it| it.spring.hz /= 2f32.sqrt())),
    flaw("has half the damping", "distance-spring-response", Joint(|it| it.spring.damping /= 2.0)),
    flaw("takes a motor's force for an impulse", "prismatic-motor-recoil", Joint(|it| it.motor.max_force *= 60.0)),
    flaw("wraps a joint's frames", "weld-many-turns", Joint(|it| it.frame_a.angle = wrap_angle(it.frame_a.angle))),
    flaw("wraps a body's angle", "revolute.limit-many-turns", Batch(|it, _| it.added_bodies.iter_mut().for_each(|it| it.state.angle = wrap_angle(it.state.angle)))),
    flaw("gives impulses as forces", "impulse", Batch(|it, _| it.forces.append(&mut it.impulses))),
    flaw("gives forces as impulses", "force-lasts-one-step", Batch(|it, _| it.impulses.append(&mut it.forces))),
    flaw("keeps only the last force", "force-lasts-one-step", Batch(|it, _| it.forces = Vec::from_iter(it.forces.pop()))),
    flaw("pushes before it sets the state", "set-state", Batch(|it, _| it.impulses.retain(|_| it.changed_bodies.is_empty()))),
    flaw("pushes before it adds bodies", "pushes-on-a-new-body", Batch(|it, known| it.impulses.retain(|it| known.bodies.contains_key(&it.body)))),
    flaw("removes joints after it adds them", "body-returns", Batch(|it, _| it.added_joints.retain(|joint| !it.removed_joints.contains(&joint.id)))),
    flaw("gives only the pushes that wake", "pushes-that-wake-nothing", Batch(|it, _| it.forces.retain(|it| it.wake.is_on()))),
    flaw("takes shapes in the order of the bodies", "bodies-in-any-order", Batch(|it, _| {
        it.added_bodies.iter_mut().fold(0, |first, body| { body.first_shape = first; first + body.shape_count });
    })),
    flaw("takes a capsule for a circle", "capsule-outline", Batch(|it, _| it.shapes.iter_mut().for_each(|it| (it.kind, it.vertex_count) = (ShapeKind::CIRCLE, 1)))),
    flaw("compares flags with 1", "odd-flags", Joint(|it| it.collide = (it.collide == Flag::ON).into())),
    flaw("wakes nothing when a joint goes", "weld-cut-wakes", Batch(|it, known| {
        it.removed_joints = it.removed_joints.iter().copied().filter(|id| !stays_asleep(it, known, &known.joints[id])).collect();
    })),
    flaw("wakes nothing when a joint changes", "wheel.spring-change-wakes", Batch(|it, known| {
        it.changed_joints = it.changed_joints.iter().copied().filter(|joint| !stays_asleep(it, known, joint)).collect();
    })),
    flaw("wakes nothing when a surface changes", "new-surface-wakes", Batch(|it, known| it.changed_shapes.retain(|it| !sleeps(known, known.shapes[&it.id].1)))),
    flaw("wakes nothing when a property changes", "new-mass-wakes", Batch(|it, _| it.changed_bodies.retain(|it| it.state_changed.is_on()))),
    flaw("wakes the bodies of a new joint", "revolute-added-asleep", Batch(|it, _| {
        it.impulses.extend(it.added_joints.iter().map(|joint| Push { body: joint.b, wake: Flag::ON, ..Push::default() }));
    })),
    flaw("keeps forces", "force-lasts-one-step", Any(|call, _, memory| if let Message::Batch(it, _) = call {
        memory.pushes.extend(&it.forces);
        it.forces.clone_from(&memory.pushes);
    })),
    flaw("keeps only the last batch's forces", "two-batches", Any(|call, _, memory| match call {
        Message::Batch(it, _) => {
            let earlier = std::mem::replace(&mut memory.pushes, it.forces.clone());
            it.forces.extend(earlier.into_iter().map(|it| Push { linear: -it.linear, ..it }));
        }
        Message::Output(_) => memory.pushes.clear(),
        _ => {}
    })).of("PluginTable.apply"),
    flaw("varies", "determinism", Any(|call, _, memory| match call {
        Message::Config(_) => memory.engines += 1,
        Message::Batch(it, _) => it.world.gravity.x += memory.engines as f32 * 1e-5,
        _ => {}
    })),
    flaw("shares its gravity between engines", "two-engines", Any(|call, known, memory| if let Message::Batch(it, _) = call {
        memory.pushes.extend(known.first_world.is_none().then_some(Push { linear: it.world.gravity, ..Push::default() }));
        it.world.gravity = memory.pushes[memory.pushes.len() - 1].linear;
    })).of("PluginTable.create"),
    flaw("ignores its settings", "settings", Any(|call, _, _| match call {
        Message::Description(it) => *it = it.clone().concept("effort", "substeps"),
        Message::Config(it) => it.set("substeps", 4.0),
        _ => {}
    })).of("Config.settings"),
    flaw("never finishes its set-up", "setup", Any(|call, _, _| if let Message::PendingSetup(it) = call { *it = Some("a download".into()) }))
        .of("SetupTable.pending SetupTable.set_up"),
    flaw("never lets go", "grab", Any(|call, known, _| if let Message::Grab(it) = call { *it = it.or(known.grab) })),
    flaw("keeps its first target", "grab", Any(|call, known, _| if let Message::Grab(Some(it)) = call {
        *it = known.grab.filter(|old| old.body == it.body).unwrap_or(*it);
    })),

    flaw("reports bodies twice", "churn", Spoil::Output(|it| it.bodies.extend_from_within(..))),
    flaw("reports no sleepers", "sleep", Spoil::Output(|it| it.bodies.retain(|it| !it.asleep.is_on()))),
    flaw("leaves a sleeper a velocity", "events-across-sleep", Spoil::Output(|it| it.bodies.iter_mut().for_each(|it| it.spin += 1e-4))),
    flaw("reports no ends", "contact-events", Spoil::Output(|it| it.touches.retain(|it| it.begins.is_on()))),
    flaw("reverses normals", "static-polygon-touches", Spoil::Output(|it| it.contacts.iter_mut().for_each(|it| it.normal = -it.normal))),
    flaw("gives a depth for a separation", "contact-separation", Spoil::Output(|it| it.contacts.iter_mut().for_each(|it| it.separation *= -1.0))),
    flaw("gives a contact's impulse for its force", "contact-points", Spoil::Output(|it| it.contacts.iter_mut().for_each(|it| it.force /= 60.0))),
    flaw("gives a joint's impulse for its torque", "weld-reaction", Spoil::Output(|it| it.reactions.iter_mut().for_each(|it| it.torque /= 60.0))),
    flaw("names a body's first shape in all its points", "compound-touches", Spoil::Output(|it| {
        let first = it.contacts.first().copied().unwrap_or_default();
        it.contacts.iter_mut().for_each(|it| (it.a, it.b) = (first.a, first.b));
    })),
    flaw("always has a notice", "no-idle-notice", Spoil::Output(|it| it.notify("a speed was capped"))),
    flaw("caps speeds silently", "speed-or-notice", Batch(|it, _| cap_speeds(it))).of("Output.notice"),
    flaw("caps speeds, with a notice about something else", "speed-or-notice", Any(|call, _, _| match call {
        Message::Batch(it, _) => cap_speeds(it),
        Message::Output(it) => it.notify("all is well"),
        _ => {}
    })),

    flaw("has no version", "description", Spoil::Description(|it| it.version.clear())).of("PluginTable.describe Description.version"),
    flaw("has no terms", "description", Spoil::Description(|it| it.claims[0].term.clear())).of("Description.claims Claim.feature Claim.term"),
    flaw("explains no approximation", "description", Spoil::Description(|it| it.claims[0].support = Support::Approximated)).of("Claim.support Claim.note"),
    flaw("has a nameless concept", "description", Spoil::Description(|it| it.concepts[0].name.clear())).of("Description.concepts Concept.name"),
    flaw("has a concept with no term", "description", Spoil::Description(|it| it.concepts[0].term.clear())).of("Concept.term"),
    flaw("has a key in capitals", "description", Spoil::Description(|it| it.settings[0].name.make_ascii_uppercase())).of("Description.settings Setting.name"),
    flaw("has no help", "description", Spoil::Description(|it| it.settings[0].help.clear())).of("Setting.help"),
    flaw("has an empty choice", "description", Spoil::Description(|it| it.settings[1].range = SettingRange::Choice(vec![String::new()]))).of("Setting.choices"),

    flaw("has nameless statistics", "inspection", Spoil::Statistic(|it| it.name = "".into())).of("StatisticsTable.statistics Statistic.name"),
    flaw("gives phases as counts", "inspection", Spoil::Statistic(|it| it.unit = StatisticUnit::Count)).of("Statistic.unit"),
    flaw("gives counts as phases", "inspection", Spoil::Statistic(|it| it.unit = StatisticUnit::Seconds)),
    flaw("gives phases in milliseconds", "inspection", Spoil::Statistic(|it| it.value *= 1e3)).of("Statistic.value"),
    flaw("counts its phases three times", "inspection-of-a-pile", Spoil::Statistic(|it| it.value *= 3.0)),
    flaw("gives only its first cells", "inspection-of-a-pile", Any(|call, _, _| if let Message::Cells(it) = call { it.truncate(2) })),
    flaw("ignores the view's least corner", "inspection", Any(|call, _, _| if let Message::View(it) = call { it.min = Vec2::new(-1e3, -1e3) }))
        .of("BroadPhaseTable.cells Area.min"),
    flaw("ignores the view's greatest corner", "inspection", Any(|call, _, _| if let Message::View(it) = call { it.max = Vec2::new(1e3, 1e3) })).of("Area.max"),
    flaw("swaps the corners of cells", "inspection", Any(|call, _, _| if let Message::Cells(it) = call {
        it.iter_mut().for_each(|it| *it = Area { min: it.max, max: it.min });
    })),
    flaw("scales its cells", "inspection", Any(|call, _, _| if let Message::Cells(it) = call {
        it.iter_mut().for_each(|it| *it = Area { min: it.min * 2.0, max: it.max * 2.0 });
    })),

    flaw("reverses one-way shapes", "one-way", Surface(|it| it.one_way = -it.one_way)).of("SupplementTable.supplement"),
    flaw("mirrors one-way shapes", "one-way-turned", Surface(|it| it.one_way.x = -it.one_way.x)),
    flaw("reverses belts", "belt", Surface(|it| it.surface_speed = -it.surface_speed)),
    flaw("swaps geared joints", "gear", Supplement(|it| (it.first, it.second) = (it.second, it.first))),
    flaw("ignores a gear's ratio", "gear", Supplement(|it| it.ratio = 1.0)),
    flaw("reverses gears", "gear", Supplement(|it| it.ratio = -it.ratio)),
    flaw("drops a ratio's sign", "gear-negative-ratio", Supplement(|it| it.ratio = it.ratio.abs())),
    flaw("reverses a gear's error", "gear-error", Supplement(|it| it.error = -it.error)),
    flaw("wraps a gear's error", "gear-error", Supplement(|it| it.error = wrap_angle(it.error))),
    flaw("inverts a pulley's ratio", "pulley-ratio", Supplement(|it| it.ratio = it.ratio.recip())),
    flaw("takes the rope as placed", "pulley-slack", Supplement(|it| it.rope = 10.0)),
    flaw("swaps ground points", "pulley", Supplement(|it| (it.ground_a, it.ground_b) = (it.ground_b, it.ground_a))),
    flaw("reverses a target's position", "motor-joint-target", Supplement(|it| it.target.anchor = -it.target.anchor)),
    flaw("reverses a target's angle", "motor-joint-target", Supplement(|it| it.target.angle = -it.target.angle)),
];

pub struct Flawed {
    flaw: &'static Flaw,
    memory: Memory,
}

impl Flawed {
    pub fn new(flaw: &'static Flaw) -> Flawed {
        Flawed { flaw, memory: Memory::default() }
    }
}

impl Saboteur for Flawed {
    fn call(&mut self, call: Message, known: &Known) {
        match (&self.flaw.spoil, call) {
            (Any(spoil), call) => spoil(call, known, &mut self.memory),
            (Batch(spoil), Message::Batch(batch, _)) => spoil(batch, known),
            (Joint(spoil), Message::Batch(batch, _)) => {
                batch.added_joints.iter_mut().chain(&mut batch.changed_joints).for_each(spoil)
            }
            (Surface(spoil), Message::Batch(_, supplement)) => supplement.surfaces.iter_mut().for_each(spoil),
            (Supplement(spoil), Message::Batch(_, supplement)) => {
                supplement.joints.iter_mut().for_each(spoil)
            }
            (Spoil::Output(spoil), Message::Output(output)) => spoil(output),
            (Spoil::Description(spoil), Message::Description(description)) => spoil(description),
            (Spoil::Statistic(spoil), Message::Statistics(statistics)) => {
                statistics.iter_mut().for_each(spoil)
            }
            _ => {}
        }
    }
}
