//! The outlines of shapes' cores. Shapes that are alike share one, which keeps it in the cache.

use std::hash::BuildHasher;

use bytemuck::{Pod, Zeroable, bytes_of};
use enginebay_api::{Geometry, MAX_VERTICES, ShapeDef, Vec2};
use rustc_hash::FxBuildHasher;

use crate::simd::{Field, Indices, Part, Width, field};
use crate::table::{ShapeIx, Table};

/// How many of the hulls that were added lately are remembered, to be shared.
const REMEMBERED: usize = 256;

/// A vertex, and the normal of the face that runs from it to the next.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Corner {
    pub vertex: Vec2,
    pub normal: Vec2,
}

/// A core in the body's frame; one of two vertices has a face on each side. Unused places repeat the first
/// corner, which closes the outline and lets loops run past its end.
#[repr(C, align(64))]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Hull([Corner; MAX_VERTICES]);

impl Hull {
    pub fn new(core: &[Vec2]) -> Hull {
        Hull(std::array::from_fn(|place| {
            let i = if place < core.len() { place } else { 0 };
            let along = (core[(i + 1) % core.len()] - core[i]).direction().unwrap_or(Vec2::X);
            Corner { vertex: core[i], normal: -along.perp() }
        }))
    }

    #[inline(always)]
    pub const fn corner(place: usize) -> Field<Hull> {
        Field::at(place * size_of::<Corner>())
    }

    pub fn corners(&self) -> &[Corner] {
        &self.0
    }
}

/// For a link of a chain: the direction in which the chain goes on from each end, or zero.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct Link([Vec2; 2]);

impl Link {
    pub const ONWARD: Field<Link> = field!(Link, 0);

    pub fn new(def: &ShapeDef) -> Link {
        let Geometry::Segment { a, b, previous, next } = def.geometry() else { return Link::default() };
        let onward = |end: Vec2, beyond: Option<Vec2>| beyond.and_then(|point| (point - end).direction());
        Link([onward(a, previous), onward(b, next)].map(Option::unwrap_or_default))
    }
}

#[derive(Clone, Default)]
pub struct Hulls {
    /// These three are by place.
    pub all: Vec<Hull>,
    pub links: Vec<Link>,
    users: Vec<u32>,
    /// That of each shape.
    places: Table<ShapeIx, u32>,
    unused: Vec<u32>,
    /// Places, by a hash of their hulls.
    recent: Vec<u32>,
}

impl Hulls {
    pub fn put(&mut self, shape: ShapeIx, hull: &Hull, link: Link) {
        self.recent.resize(REMEMBERED, u32::MAX);
        let recent = &mut self.recent[FxBuildHasher.hash_one(bytes_of(hull)) as usize % REMEMBERED];
        let place = *recent as usize;
        let is_same = self.users.get(place).is_some_and(|&users| users > 0)
            && bytes_of(&self.all[place]) == bytes_of(hull)
            && bytes_of(&self.links[place]) == bytes_of(&link);
        if !is_same {
            *recent = self.unused.pop().unwrap_or(self.users.len() as u32);
            if *recent as usize == self.users.len() {
                self.all.push(*hull);
                self.links.push(link);
                self.users.push(0);
            }
            (self.all[*recent as usize], self.links[*recent as usize]) = (*hull, link);
        }
        self.users[*recent as usize] += 1;
        self.places.put(shape, *recent);
    }

    pub fn remove(&mut self, shape: ShapeIx) {
        let place = self.places[shape];
        self.users[place as usize] -= 1;
        self.unused.extend((self.users[place as usize] == 0).then_some(place));
    }

    #[inline]
    pub fn of(&self, shape: ShapeIx) -> &Hull {
        &self.all[self.places[shape] as usize]
    }

    /// The places of the hulls of a part's shapes.
    #[inline(always)]
    pub fn places<W: Width>(&self, part: Part<W>, shapes: &Indices) -> Indices {
        let mut places = Indices::default();
        part.index(self.places.all(), shapes).copy_to(&mut places);
        places
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_shape_keeps_its_hull_while_others_come_and_go() {
        let (mut random, mut hulls, mut own) = (fastrand::Rng::with_seed(3), Hulls::default(), [None; 50]);
        for _ in 0..5000 {
            let (index, x) = (random.usize(..own.len()), random.u32(..20) as f32);
            if own[index].replace(x).is_some() {
                hulls.remove(ShapeIx(index as u32));
            }
            hulls.put(ShapeIx(index as u32), &Hull::new(&[Vec2::new(x, 0.0)]), Link::default());
            for (shape, x) in (0..).map(ShapeIx).zip(own) {
                assert!(x.is_none_or(|x| hulls.of(shape).corners()[0].vertex.x == x));
            }
        }
        assert!(hulls.all.len() < 30, "{} hulls for 20 outlines", hulls.all.len());
    }
}
