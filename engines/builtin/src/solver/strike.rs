//! The kernel of a bounce: when in the substep each contact of a bundle strikes, and the blow that it then takes.

use std::cell::Cell;

use bytemuck::Zeroable;

use super::contact::{Contacts, solve_friction, solve_normals};
use super::row::Moved;
use super::state::State;
use crate::math::UNBOUNDED;
use crate::simd::{Column, Part, Real, Record, Width};

/// Metres: a gap that will all but close counts as closing, lest rounding turn its bounce into a thud.
const ROUNDING: f32 = 1e-4;

/// What the blows of a substep read and write. Times are shares of the substep.
pub struct Round<'a> {
    pub state: &'a State<'a>,
    /// By slot: a body's velocity less its mean velocity over the substep, and last the time of its latest blow.
    pub lags: &'a [Cell<Record>],
    /// Metres a second: a slower approach does not bounce.
    pub threshold: f32,
}

/// The bounces of a bundle.
#[derive(Zeroable)]
pub struct Strikes {
    /// The lanes that have bounced, and those that will later in the substep.
    pub struck: u32,
    pub coming: u32,
    /// Of both.
    pub time: Column,
    /// The speed at which each point parts, and the impulses.
    pub parting: [Column; 2],
    pub normals: [Column; 2],
    pub tangent: Column,
}

/// Bounces the contacts with a point that closes faster than the threshold, if it does so by the time `until` or by
/// that of the latest blow on either body.
#[inline(always)]
pub fn strike<W: Width, const P: usize>(
    bundle: &mut Contacts<P>,
    part: Part<W>,
    until: f32,
    &Round { state, lags: all_lags, threshold }: &Round,
    strikes: &mut Strikes,
) {
    let (rows, zero) = (bundle.normal_rows(part), part.splat(0.0));
    let mut velocities = bundle.ends.gather(part, state.bodies.velocities);
    let (mut rates, mut fast) = ([zero; P], [0; P]);
    for i in 0..P {
        rates[i] = velocities.along(&rows[i]);
        fast[i] = part.bits(rates[i].below(zero - threshold)) & bundle.bouncy;
    }
    if fast == [0; P] {
        return;
    }

    // The mean rates, less what would just close the gaps in this substep.
    let mut lags = bundle.ends.gather(part, all_lags);
    let (mut slack, mut time, mut closing) = ([zero; P], part.splat(1.0), 0);
    for i in 0..P {
        let gap = part.get(&bundle.points[i].gap).positive_part() - ROUNDING;
        let room = gap * (1.0 / state.substep.duration) - lags.along(&rows[i]);
        slack[i] = rates[i] + room;
        let lanes = part.bits(!slack[i].positive()) & fast[i];
        time = (room * (-rates[i]).inverse_or_zero()).at_most(time).when(part.mask(lanes), time);
        closing |= lanes;
    }
    let (latest, time) = (lags.greater_last(), time.at_least(lags.greater_last()));
    let lanes = closing & !part.bits(time.above(latest.at_least(part.splat(until))));
    part.set(&mut strikes.time, time);
    (strikes.struck, strikes.coming) = (strikes.struck | lanes, strikes.coming | closing & !lanes);
    if lanes == 0 {
        return;
    }

    // The velocities are those of the middle of the substep. Reflecting them as they are at the time of the blow is
    // what lets a perfect ball return to its height for ever.
    let velocity_gains = bundle.ends.gather(part, state.bodies.velocity_gains);
    let mut coasting = bundle.ends.gather(part, state.bodies.unconstrained);
    let (masses, mut errors, mut stiffness) = (bundle.ends.masses(part), [zero; P], [zero; P]);
    for i in 0..P {
        // A point that is not closing takes no part. If this blow closes it, it bounces in the next round.
        let closes = !slack[i].positive() & part.mask(lanes);
        // A support that presses the pair together must not add to the blow: it seldom lasts, and a heap would boil.
        let (pull, support) = (velocity_gains.along(&rows[i]), rates[i] - coasting.along(&rows[i]));
        let gain = (pull + support.positive_part()) * time - (pull + support) * 0.5;
        let parting = (-gain - part.get(&bundle.restitution) * (rates[i] + gain)).positive_part();
        part.set(&mut strikes.parting[i], parting.only(closes));
        errors[i] = (rates[i] - parting).when(closes, zero + UNBOUNDED);
        stiffness[i] = masses.parallel_coupling(&rows[i], &rows[i]);
    }
    let impulses = solve_normals(&rows, &masses, [zero; P], errors, stiffness, &mut velocities);
    let (mut blow, mut load) = (rows[0].times(zero), zero);
    for i in 0..P {
        (blow, load) = (blow.plus(rows[i].times(impulses[i])), load + impulses[i]);
        part.set(&mut strikes.normals[i], impulses[i]);
    }
    let peak = part.get(&bundle.peak);
    part.set(&mut bundle.peak, load.at_least(peak).when(part.mask(lanes), peak));
    if bundle.surfaced != 0 {
        blow = blow.plus(bundle.resist_rolling_once((part, state), load, &mut velocities));
    }
    let (tangent, grip) = (bundle.tangent_row(part), part.get(&bundle.friction) * load);
    let friction = solve_friction(
        &tangent,
        &masses,
        zero,
        [grip, bundle.belt_speed(part, state.surfaces)],
        &mut velocities,
    );
    part.set(&mut strikes.tangent, friction);
    let (blow, moved) = (blow.plus(tangent.times(friction)), Moved(bundle.moved.0.map(|end| end & lanes)));
    bundle.ends.scatter(part, moved, &velocities, state.bodies.velocities);

    // A blow is over at once: it must not count as support, to be applied again in the next substep.
    coasting.push(&blow, &masses);
    bundle.ends.scatter(part, moved, &coasting, state.bodies.unconstrained);
    lags.push(&blow.times(time), &masses);
    (lags.a[3], lags.b[3]) = (time, time);
    bundle.ends.scatter(part, moved, &lags, all_lags);
}
