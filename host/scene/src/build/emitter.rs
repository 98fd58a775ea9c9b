//! One entry of `emitters`.

use enginebay_text::grouped;
use enginebay_world::{
    BodySpec, EmitterSpec, Invalid, LiveBody, LiveSpawn, MotionChange, Overrides, Progress, Spread,
};

use super::Warnings;
use super::builder::Builder;
use super::counts::Counts;
use super::names::checked_name;
use super::plan::Plan;
use super::quantity::{amount, bounded, region, vector};
use crate::Units;
use crate::error::{Built, Fault, require};
use crate::format::{self, Bits, Object, Pair};

/// An emitter, read and counted but not yet made.
pub struct Emitter {
    /// All but what it spawns.
    spec: EmitterSpec,
    plan: Plan,
    units: Units,
    /// The name of its carrier.
    on: Option<String>,
    progress: Progress,
    live: Vec<LiveSpawn>,
}

impl Emitter {
    pub fn new(
        written: format::Emitter,
        file_units: Units,
        has_actions: bool,
        warnings: &mut Warnings,
    ) -> Built<Emitter> {
        let own_units = written.units.as_ref().map(|Object(it)| super::settings::units(it)).transpose()?;
        let units = own_units.map_or(file_units, |own| own.inside(file_units));
        let Object(body) = written.body;
        require(body.name.is_none(), "body.name", "belongs to the emitter, whose spawns all share it")?;
        require(
            body.scatter.is_none(),
            "body.scatter",
            "cannot be used in an emitter; `spread` varies its spawns",
        )?;
        for (key, span) in [("body.rope", &body.rope), ("body.bridge", &body.bridge)] {
            let is_attached = span.as_ref().is_some_and(|Object(span)| span.a.is_some() || span.b.is_some());
            require(!is_attached, key, "cannot have an `a` or a `b` in an emitter; an end can be `pinned`")?;
        }
        let plan = warnings.placed(|it| it.under("body"), |warnings| Plan::new(body, units, warnings))?;
        let body =
            BodySpec { name: written.name.as_deref().map(checked_name).transpose()?, ..BodySpec::default() };
        let is_unused =
            written.rate.is_none() && written.state.is_none() && !(has_actions && body.name.is_some());
        warnings.warn_if(
            is_unused,
            "",
            "spawns nothing: give it a `rate`, or a `name` and an action that spawns",
        );

        let usual = EmitterSpec::default();
        let spread = written.spread.map(|Object(spread)| spread).unwrap_or_default();
        let angle = |written: Option<f64>| units.unmirrored().angle_to_si(written.unwrap_or(0.0));
        let listed = written.overrides.iter().flat_map(|list| &list.0);
        let prewarm = written.prewarm.map_or(usual.prewarm, |count| count.0 as u32);
        let spec = EmitterSpec {
            body,
            rate: written.rate.unwrap_or(usual.rate),
            start: written.start.unwrap_or(usual.start),
            stop: written.stop,
            spread: Spread {
                position: units.unmirrored().vector_to_si(spread.position.unwrap_or_default().0),
                direction: angle(spread.direction),
                speed: units.length_to_si(spread.speed.unwrap_or(0.0)),
                angle: angle(spread.angle),
                spin: angle(spread.spin),
            },
            seed: written.seed.map_or(usual.seed, |seed| seed.0 as u64),
            overrides: warnings.each("overrides", listed, |Object(it), _| overrides(it, units))?,
            lifetime: written.lifetime,
            release_on_contact: written.release_on_contact.unwrap_or(usual.release_on_contact),
            region: region(&written.region, units, "region")?,
            prewarm,
            cap: written.cap.map_or(usual.cap.max(prewarm), |count| count.0 as u32),
            ..usual
        };
        let at_once = plan.copies().0;
        let problem =
            format!("must be at least {}, as the `body` spawns that many at once", grouped(at_once));
        require(at_once <= spec.cap.into(), "cap", &problem)?;
        let state = written.state.map(|Object(state)| state).unwrap_or_default();
        let progress = Progress {
            time: state.time.unwrap_or(0.0),
            emissions: state.emissions.map_or(0, |count| count.0 as u64),
            spawned: state.spawned.map_or(0, |count| count.0 as u64),
            ended: state.ended.unwrap_or(false),
        };
        require(
            !progress.ended || written.on.is_none(),
            "state.ended",
            "says that the carrier is gone; leave `on` out",
        )?;
        let live = state.live.map_or(Vec::new(), |list| list.0);
        let live = warnings.each("live", live, |Object(it), warnings| live_spawn(it, file_units, warnings));
        Ok(Emitter {
            spec,
            plan,
            units,
            on: written.on,
            progress,
            live: live.map_err(|fault| fault.under("state"))?,
        })
    }

    /// With its pool full.
    pub fn counts(&self) -> Counts {
        let full = self.plan.copies().1.times(self.spec.cap.into());
        Counts { pooled: full.shapes.max(full.bodies), ..full }
    }

    /// The collision groups that are written in it.
    pub fn groups(&self) -> impl Iterator<Item = u32> {
        let live = self.live.iter().flat_map(|spawn| &spawn.bodies).map(|body| &body.overrides);
        self.plan
            .groups()
            .chain(self.spec.overrides.iter().chain(live).filter_map(|overrides| overrides.group))
    }

    pub fn add_to(self, builder: &mut Builder) -> Built {
        let Emitter { spec, plan, units, on, progress, live } = self;
        builder.units = units;
        let mut spec = plan.into_emitter(spec, builder).map_err(|fault| fault.under("body"))?;
        spec.on =
            on.map(|name| builder.bodies.find(&name, "on", "").map(|id| builder.serial(id))).transpose()?;
        // An event may name either, so the two share one set of names.
        let is_free = spec.body.name.as_ref().is_none_or(|name| builder.bodies.get(name).is_none());
        require(is_free, "name", "duplicate name: a body has it too")?;
        let id = builder.world.add_emitter(&spec).map_err(locate_fault)?;
        for (index, spawn) in live.iter().enumerate() {
            let added = builder.world.add_live_spawn(id, spawn);
            added.map_err(|invalid| Fault::from(invalid).within("live", index).under("state"))?;
        }
        builder.world.resume_emitter(id, progress).map_err(|invalid| Fault::from(invalid).under("state"))?;
        builder.emitters.claim(spec.body.name.as_deref(), (id, spec.cap))
    }
}

/// The world names a field without saying whether it is the emitter's or its body's.
fn locate_fault(invalid: Invalid) -> Fault {
    let own = ["rate", "start", "stop", "spread", "lifetime", "prewarm", "cap"];
    let is_own = own.iter().any(|field| invalid.field.starts_with(field));
    if is_own { invalid.into() } else { Fault::from(invalid).under("body") }
}

fn live_spawn(written: format::LiveSpawn, units: Units, warnings: &mut Warnings) -> Built<LiveSpawn> {
    let body = |Object(mut it): Object<format::LiveBody>, _: &mut Warnings| {
        let (overrides, asleep) = (overrides(&it.take_overrides(), units)?, it.asleep == Some(true));
        Ok(LiveBody { overrides, asleep, counters: it.counters.map(|it| it.0).unwrap_or_default() })
    };
    Ok(LiveSpawn {
        lifetime: written.lifetime,
        position: units.vector_to_si(written.position.unwrap_or_default().0),
        angle: units.angle_to_si(written.angle.unwrap_or(0.0)),
        bodies: warnings.each("bodies", written.bodies.map_or(Vec::new(), |list| list.0), body)?,
        broken: written.broken.iter().flat_map(|list| &list.0).map(|place| place.0 as u32).collect(),
    })
}

pub fn overrides(written: &format::Overrides, units: Units) -> Built<Overrides> {
    let some_amount =
        |written: Option<f64>, field| written.map(|it| amount(Some(it), 0.0, field)).transpose();
    let bits = |written: Option<Bits>| written.map(|bits| bits.0 as u32);
    let mass = written.mass.map(|mass| mass as f32);
    require(mass.is_none_or(|it| it.is_normal() && it > 0.0), "mass", "must be a finite number above zero")?;
    Ok(Overrides {
        motion: motion([written.position, written.velocity], [written.angle, written.spin], units)?,
        color: written.color.map(|color| color.0),
        mass,
        gravity_scale: written.gravity_scale.map(|it| bounded(it as f32, "gravity_scale")).transpose()?,
        friction: some_amount(written.friction, "friction")?,
        restitution: some_amount(written.restitution, "restitution")?,
        group: bits(written.group),
        category: bits(written.category),
        mask: bits(written.mask),
    })
}

pub fn motion(
    [position, velocity]: [Option<Pair>; 2],
    [angle, spin]: [Option<f64>; 2],
    units: Units,
) -> Built<MotionChange> {
    Ok(MotionChange {
        position: position.map(|it| vector(it, units, "position")).transpose()?,
        velocity: velocity.map(|it| vector(it, units, "velocity")).transpose()?,
        angle: angle.map(|it| bounded(units.angle_to_si(it), "angle")).transpose()?,
        spin: spin.map(|it| bounded(units.angle_to_si(it), "spin")).transpose()?,
    })
}
