//! Asking what is where.

use std::mem::MaybeUninit;

use enginebay_physics::{BodyId, Filter, Hit};

use crate::body::{EbpBodyKind, body_kind};
use crate::call::{lend, list};
use crate::pointer::{Lent, Text, Texts};
use crate::shape::EbpShape;
use crate::status::{EbpStatus, Result, required};
use crate::value::{EbpBodyId, EbpVec2, Optional};
use crate::world::EbpWorld;

/// Which shapes a query may find. Start from `ebp_filter`. A null filter finds every shape but sensors.
#[repr(C)]
pub struct EbpFilter {
    /// A body to leave out, such as the one that looks or shoots, or zero.
    ignored: EbpBodyId,
    /// Finds only shapes whose category has one of these bits. The default is all.
    mask: u32,
    /// Unless it is 0, finds only bodies of this kind.
    only: EbpBodyKind,
    /// Finds sensors too.
    sensors: bool,
}

/// Where a cast first touches a body.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct EbpHit {
    /// If it is false, nothing was hit, and the rest is zero.
    found: bool,
    body: EbpBodyId,
    /// Of that body.
    user_data: u64,
    /// On its surface.
    point: EbpVec2,
    /// A unit vector out of that surface.
    normal: EbpVec2,
    /// How far the cast had gone.
    distance: f32,
    /// The same as a share of the whole way, from 0 to 1.
    fraction: f32,
    /// The name of the shape that was hit.
    shape_name: Text,
    /// The `data` of that shape, or the properties of that tile, as JSON.
    shape_data: Text,
}

fn chosen(filter: Option<&EbpFilter>) -> Result<Filter> {
    let Some(&EbpFilter { ignored, mask, only, sensors }) = filter else { return Ok(Filter::ALL) };
    Ok(Filter::ALL
        .when(ignored.bits != 0, |filter| filter.except(ignored.get()))
        .mask(mask)
        .with((only != 0).then(|| body_kind(only)).transpose()?, Filter::only)
        .when(sensors, Filter::sensors))
}

fn converted(hit: Hit, texts: &mut Texts) -> EbpHit {
    EbpHit {
        found: true,
        body: hit.body.into(),
        user_data: hit.user_data,
        point: hit.point.into(),
        normal: hit.normal.into(),
        distance: hit.distance,
        fraction: hit.fraction,
        shape_name: texts.keep(hit.shape_name()),
        shape_data: texts.keep(hit.shape_data()),
    }
}

fn first(loan: &mut Lent<EbpHit>, hit: Option<Hit>) -> Result<EbpHit> {
    Ok(loan.fill(hit, converted).first().copied().unwrap_or_default())
}

fn ids(loan: &mut Lent<EbpBodyId>, bodies: Vec<BodyId>) -> Result<&[EbpBodyId]> {
    Ok(loan.fill(bodies, |body, _| body.into()))
}

/// A filter that finds every shape but sensors.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_filter() -> EbpFilter {
    EbpFilter { ignored: EbpBodyId::default(), mask: u32::MAX, only: 0, sensors: false }
}

/// The first body on the line between two points. A ray that starts inside a shape hits it at a distance of 0. Like all
/// queries, it holds before the first step and right after a change, and gives the same answer on every engine.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_cast_ray(
    world: Option<&mut EbpWorld>,
    from: EbpVec2,
    to: EbpVec2,
    filter: Option<&EbpFilter>,
    hit: Option<&mut MaybeUninit<EbpHit>>,
) -> EbpStatus {
    lend(world, hit, |world, loans| first(&mut loans.cast_ray, world.cast_ray(from, to, chosen(filter)?)?))
}

/// Where that line first meets each body, the nearest first.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_cast_ray_all(
    world: Option<&mut EbpWorld>,
    from: EbpVec2,
    to: EbpVec2,
    filter: Option<&EbpFilter>,
    hits: Option<&mut MaybeUninit<*const EbpHit>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> EbpStatus {
    list(world, hits, count, |world, loans| {
        Ok(loans.cast_ray_all.fill(world.cast_ray_all(from, to, chosen(filter)?)?, converted))
    })
}

/// The first body that a shape touches as its origin moves between two points. What it touches at the start counts only if
/// the move leads into that, so a box can slide along the floor. Only the shape's outline is used.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_cast_shape(
    world: Option<&mut EbpWorld>,
    shape: Option<&EbpShape>,
    from: EbpVec2,
    to: EbpVec2,
    filter: Option<&EbpFilter>,
    hit: Option<&mut MaybeUninit<EbpHit>>,
) -> EbpStatus {
    lend(world, hit, |world, loans| {
        let shape = required(shape, "shape")?.get()?;
        first(&mut loans.cast_shape, world.cast_shape(&shape, from, to, chosen(filter)?)?)
    })
}

/// The bodies that hold a point, such as those under the pointer, in the order of adding.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_overlap_point(
    world: Option<&mut EbpWorld>,
    point: EbpVec2,
    filter: Option<&EbpFilter>,
    bodies: Option<&mut MaybeUninit<*const EbpBodyId>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> EbpStatus {
    list(world, bodies, count, |world, loans| {
        ids(&mut loans.overlap_point, world.overlap_point(point, chosen(filter)?)?)
    })
}

/// The bodies that overlap or touch a shape whose origin is at a point.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_overlap_shape(
    world: Option<&mut EbpWorld>,
    shape: Option<&EbpShape>,
    at: EbpVec2,
    filter: Option<&EbpFilter>,
    bodies: Option<&mut MaybeUninit<*const EbpBodyId>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> EbpStatus {
    list(world, bodies, count, |world, loans| {
        let shape = required(shape, "shape")?.get()?;
        ids(&mut loans.overlap_shape, world.overlap_shape(&shape, at, chosen(filter)?)?)
    })
}

/// The bodies that a body touches now, within 5 mm, and those that are in its sensors.
#[unsafe(no_mangle)]
pub extern "C" fn ebp_touching(
    world: Option<&mut EbpWorld>,
    body: EbpBodyId,
    bodies: Option<&mut MaybeUninit<*const EbpBodyId>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> EbpStatus {
    list(world, bodies, count, |world, loans| ids(&mut loans.touching, world.touching(body.get())?))
}
