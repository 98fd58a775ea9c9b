//! The kernels that bring contacts up to date: from their cache while a pair has barely moved, or else afresh.

use std::cell::Cell;

use super::class::ShapePairs;
use super::discs::Circles;
use super::manifold::{Manifold, Pairing};
use super::predict::{Path, predict};
use super::rolling::{HalfStep, LEAST_SPIN, MAX_TILT, is_tipped, roll, tilted};
use crate::body::{Bodies, Motion};
use crate::contact::{Class, Contact, TOUCH_GAPS};
use crate::math::Aabb;
use crate::shape::Shapes;
use crate::simd::{Frame, Indexed, Indices, Mask, Part, Real, Width, Xy};

/// A manifold is reused until the pair has shifted by this share of its two margins.
const REUSE_SHARE: f32 = 0.1;
/// The cosine of the angle past which a normal is a new one, whose old forces mean nothing.
const SAME_NORMAL: f32 = 0.8;
const ALL: u32 = u32::MAX;

/// What the narrow phase reads.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub shapes: &'a Shapes,
    pub bodies: &'a Bodies,
    /// Each shape's in the broad phase.
    pub fat_boxes: &'a [Aabb],
    /// How many seconds ahead to look: the step, or none.
    pub horizon: f32,
    /// Seconds.
    pub half_step: f32,
}

/// The lanes whose pairs must be collided afresh, those whose pairs are no longer near each other, and those that will
/// close by more than their margins.
#[derive(Clone, Copy, Default)]
pub struct Verdict {
    pub stale: u32,
    pub parted: u32,
    pub closing: u32,
}

/// A contact in each lane.
pub struct Lanes<'a, W: Width> {
    part: Part<W>,
    view: &'a View<'a>,
    contacts: Indexed<'a, W, Cell<Contact>>,
    shapes: [Indices; 2],
    margins: W::Real,
    /// That of shape `b`.
    swing: W::Real,
    radii: [W::Real; 2],
    /// From `a` to `b`, in the world.
    offset: Xy<W::Real>,
    rotations: [Xy<W::Real>; 2],
    /// That of `b`, less that of `a`.
    velocity: Xy<W::Real>,
    spins: [W::Real; 2],
}

impl<'a, W: Width> Lanes<'a, W> {
    #[inline(always)]
    pub fn load(part: Part<W>, view: &'a View, contacts: &'a [Cell<Contact>], which: &'a Indices) -> Self {
        let (contacts, mut ids) = (part.index(contacts, which), [Indices::default(); 4]);
        for (indices, bits) in ids.iter_mut().zip(contacts.get(Contact::IDS)) {
            part.set_indices(indices, bits);
        }
        let [margins, swing, radius_a, radius_b] = contacts.get(Contact::SIZES);
        let motions = view.bodies.motions.all();
        let (a, b) = (part.index(motions, &ids[2]), part.index(motions, &ids[3]));
        let (from, to) = (Frame::new(a.read(Motion::POSE)), Frame::new(b.read(Motion::POSE)));
        let offset = view.bodies.offsets(part, [&ids[2], &ids[3]], [from.position, to.position]);
        let rotations = [from.rotation, to.rotation];
        let (a, b) = (a.read(Motion::RATES), b.read(Motion::RATES));
        let (velocity, spins) = (Xy::new(b[0] - a[0], b[1] - a[1]), [a[2], b[2]]);
        let (shapes, radii) = ([ids[0], ids[1]], [radius_a, radius_b]);
        Lanes { part, view, contacts, shapes, margins, swing, radii, offset, rotations, velocity, spins }
    }

    /// Where body `b` is and how it will move, in the frame of body `a`.
    #[inline(always)]
    fn relative(&self) -> (Frame<W::Real>, Path<W::Real>) {
        let ([a, b], horizon) = (self.rotations, self.part.splat(self.view.horizon));
        let pose = Frame { position: self.offset.turned_back(a), rotation: b.turned_back(a) };
        let travel = self.relative_velocity(&pose) * horizon;
        let turn = ((self.spins[1] - self.spins[0]).magnitude() * horizon).at_most(horizon.like(1.0));
        (pose, Path { start: pose.position, travel, swing: turn * self.swing })
    }

    /// The velocity of body `b`, at a pose in the turning frame of body `a`.
    #[inline(always)]
    fn relative_velocity(&self, pose: &Frame<W::Real>) -> Xy<W::Real> {
        self.velocity.turned_back(self.rotations[0]) - pose.position.perp() * self.spins[0]
    }

    /// Corrects each cached manifold for how its pair has shifted since, if that is little enough, and passes
    /// over a pair that cannot have closed its distance. Leaves the rest stale.
    #[inline(always)]
    pub fn reuse(&self) -> Verdict {
        let ((pose, path), margins) = (self.relative(), self.margins);
        let cached = Frame::new(self.contacts.get(Contact::CACHED_POSE));
        let [normal, gaps] = Xy::pair(self.contacts.get(Contact::CACHED));
        let (shift, turn) = (pose.position - cached.position, pose.rotation.turned_back(cached.rotation));
        let drift =
            shift.x.magnitude() + shift.y.magnitude() + (turn.y.magnitude() - turn.x + 1.0) * self.swing;
        let motion = path.travel.length() + path.swing;
        let is_settled = drift.below(margins * REUSE_SHARE) & motion.below(margins);

        let is_active = normal.dot(normal).positive();
        let mut reused = self.part.bits(is_active & is_settled);
        if reused != 0 {
            let ([_, first_arm, _, second_arm], closer) =
                (self.contacts.get(Contact::ARMS), normal.dot(shift));
            let Xy { x, y } = normal.turned(self.rotations[0]);
            let (first, second) =
                (gaps.x + closer + first_arm * turn.y, gaps.y + closer + second_arm * turn.y);
            let is_on_one = !(first_arm - second_arm).magnitude().positive() | is_tipped([first, second]);
            let turns = (self.spins[1] - self.spins[0]).magnitude().above(margins.like(LEAST_SPIN));
            reused &=
                !self.part.bits(is_on_one & turns & first.at_most(second).below(margins.like(TOUCH_GAPS[0])));
            self.contacts.set(Contact::GAPS, [x, y, first, second], reused);
        }
        let stays_apart =
            (gaps.x - drift - motion).above(margins) | (is_settled & gaps.x.below(margins * 0.5));
        let parted = self.parted(!is_active);
        Verdict { stale: self.part.bits(is_active | !stays_apart) & !reused & !parted, parted, closing: 0 }
    }

    // Each of these three collides its pairs afresh.

    #[inline(always)]
    pub fn collide_circles(&self) -> Verdict {
        let start = self.offset;
        let travel = self.velocity * self.part.splat(self.view.horizon);
        let path = Path { start, travel, swing: self.part.splat(0.0) };
        let (manifold, time) = predict(&Circles { radii: self.radii }, path, self.margins);
        let (Manifold { normal, points: [point, _], gaps: [gap, _], count, .. }, advance) =
            (manifold, travel * time);

        // As `take` would, but that there is one point and its arms are zero.
        let ([_, _, old_count, tag], active) = (self.contacts.get(Contact::TANGENT), count.positive());
        if W::Real::any(active | old_count.positive()) {
            let [old_normal, _] = Xy::pair(self.contacts.get(Contact::GAPS));
            let turned = self.part.bits(old_count.positive() & !continues(active, old_normal, normal));
            if turned != 0 {
                let ([.., friction], zero) = (self.contacts.get(Contact::FORCES), gap.like(0.0));
                self.contacts.set(Contact::FORCES, [zero, zero, zero, friction], turned);
            }
            let (gap, depth) = (gap - normal.dot(advance), point.dot(normal));
            self.contacts.set(Contact::GAPS, [normal.x.only(active), normal.y.only(active), gap, gap], ALL);
            self.contacts.set(
                Contact::TANGENT,
                [depth, depth - (start + advance).dot(normal), count, tag],
                ALL,
            );
        }
        self.judge(active, -normal.dot(travel))
    }

    #[inline(always)]
    pub fn collide_with_discs<const N: usize>(&self, class: Class) -> Verdict {
        let (pose, path) = self.relative();
        self.collide(&self.shape_pairs(class, &pose).with_disc::<N>(), &pose, path)
    }

    #[inline(always)]
    pub fn collide_hulls<const N: usize>(&self, class: Class) -> Verdict {
        let (pose, path) = self.relative();
        self.collide(&self.shape_pairs(class, &pose).hulls::<N>(), &pose, path)
    }

    #[inline(always)]
    fn shape_pairs(&self, class: Class, pose: &Frame<W::Real>) -> ShapePairs<'_, W> {
        let Lanes { part, margins, radii, .. } = *self;
        ShapePairs {
            part,
            class,
            shapes: self.view.shapes,
            pairs: &self.shapes,
            radii,
            margins,
            rotation: pose.rotation,
        }
    }

    #[inline(always)]
    fn collide(
        &self,
        pairing: &impl Pairing<W::Real>,
        pose: &Frame<W::Real>,
        path: Path<W::Real>,
    ) -> Verdict {
        let (mut manifold, time) = predict(pairing, path, self.margins);
        let Manifold { normal, gaps, separation, count, .. } = manifold;
        // What was found further along the path says nothing of the present.
        let x = time.like(Contact::NOT_CACHED).when(time.positive(), pose.position.x);
        self.contacts.set(Contact::CACHED_POSE, [x, pose.position.y, pose.rotation.x, pose.rotation.y], ALL);
        let active = count.positive();
        let (first, second) = (gaps[0].when(active, separation), gaps[1].when(active, separation));
        self.contacts.set(
            Contact::CACHED,
            [normal.x.only(active), normal.y.only(active), first, second],
            ALL,
        );
        let (mut in_world, mut position) = (normal.turned(self.rotations[0]), pose.position);
        let rests = active
            & (!manifold.has_two_points() | is_tipped(gaps))
            & gaps[0].at_most(gaps[1]).below(time.like(TOUCH_GAPS[0]))
            & !time.positive();
        if W::Real::any(rests) {
            let (half, [first, second, ..]) =
                (self.part.splat(self.view.half_step), self.contacts.get(Contact::FORCES));
            let is_loaded = (first + second).positive();
            let (travel, turn) =
                (self.relative_velocity(pose) * half, (self.spins[1] - self.spins[0]) * half);
            let (tilt, rolls) = roll(
                &mut manifold,
                self.radii,
                HalfStep { start: position, travel, turn },
                rests & is_loaded & (self.spins[0] * half).magnitude().below(half.like(MAX_TILT)),
            );
            in_world = tilted(in_world, tilt + self.spins[0] * half).when(rolls, in_world);
            position = (position + travel).when(rolls, position);
        }
        self.take(&manifold, in_world, position, path.travel * time);
        self.judge(manifold.count.positive(), path.swing - normal.dot(path.travel))
    }

    /// Takes a manifold that was found with body `b` at `advance` from its `position`.
    #[inline(always)]
    fn take(
        &self,
        manifold: &Manifold<W::Real>,
        in_world: Xy<W::Real>,
        position: Xy<W::Real>,
        advance: Xy<W::Real>,
    ) {
        let (&Manifold { normal, points, gaps, count, .. }, position) = (manifold, position + advance);
        let ([_, _, old_count, tag], active) = (self.contacts.get(Contact::TANGENT), count.positive());
        if W::Real::any(active | old_count.positive()) {
            let (offset, lead) = (position.cross(normal), normal.dot(advance));
            let (arms, depth) = (
                [points[0].cross(normal), points[1].cross(normal)],
                (points[0] + points[1]).dot(normal) * 0.5,
            );
            self.carry_forces(manifold, in_world, arms, old_count);
            let (x, y) = (in_world.x.only(active), in_world.y.only(active));
            self.contacts.set(Contact::GAPS, [x, y, gaps[0] - lead, gaps[1] - lead], ALL);
            self.contacts.set(Contact::ARMS, [arms[0], arms[0] - offset, arms[1], arms[1] - offset], ALL);
            // A path is followed until it dips in, which must not shorten a ball's arm of friction.
            let dip = (gaps[0] * -0.5).positive_part().only(lead.negative() & !manifold.has_two_points());
            let tangent_arms = [depth + dip, depth - dip - position.dot(normal)];
            self.contacts.set(Contact::TANGENT, [tangent_arms[0], tangent_arms[1], count, tag], ALL);
        }
    }

    /// Of pairs that have been collided, and that close by some metres.
    #[inline(always)]
    fn judge(&self, active: Mask<W::Real>, closing: W::Real) -> Verdict {
        let closing = self.part.bits(active & closing.above(self.margins));
        Verdict { stale: 0, parted: self.parted(!active), closing }
    }

    /// Those of the `idle` lanes whose fat boxes no longer overlap.
    #[inline(always)]
    fn parted(&self, idle: Mask<W::Real>) -> u32 {
        if !W::Real::any(idle) {
            return 0;
        }
        let a = self.part.index(self.view.fat_boxes, &self.shapes[0]).read(Aabb::CORNERS);
        let b = self.part.index(self.view.fat_boxes, &self.shapes[1]).read(Aabb::CORNERS);
        self.part.bits(idle & Aabb::are_apart(a, b))
    }

    /// Points keep their order, so old forces find their new points without naming any features.
    #[inline(always)]
    fn carry_forces(
        &self,
        manifold: &Manifold<W::Real>,
        normal: Xy<W::Real>,
        arms: [W::Real; 2],
        old_count: W::Real,
    ) {
        let ([old_normal, _], [old_arm, ..]) =
            (Xy::pair(self.contacts.get(Contact::GAPS)), self.contacts.get(Contact::ARMS));
        let [first, second, tangent, friction] = self.contacts.get(Contact::FORCES);
        let (has_two, had_two) = (manifold.has_two_points(), old_count.above(old_count.like(1.0)));
        let moves_up =
            has_two & !had_two & (arms[1] - old_arm).magnitude().below((arms[0] - old_arm).magnitude());
        let (first, second) =
            (first.only(!moves_up).when(has_two, first + second), first.when(moves_up, second).only(has_two));
        let continues = continues(manifold.count.positive(), old_normal, normal);
        let forces = [first.only(continues), second.only(continues), tangent.only(continues), friction];
        self.contacts.set(Contact::FORCES, forces, ALL);
    }
}

/// Whether a contact's old forces still mean something.
#[inline(always)]
fn continues<R: Real>(is_active: Mask<R>, old_normal: Xy<R>, normal: Xy<R>) -> Mask<R> {
    is_active & old_normal.dot(normal).above(normal.x.like(SAME_NORMAL))
}
