//! How much error the iterative solver may leave, before the direct solver takes over.
//!
//! The direct solver's cost for each body grows with an island's loops, and with the collisions in it, which change
//! the set of contacts that bear load. The tolerance grows smoothly with both, and not with the number of bodies. So
//! a chain or a tower of any length is held tightly, and a churning heap is left to the iterative solver.

use bytemuck::NoUninit;

use crate::body::Body;
use crate::islands::Island;
use crate::mechanisms::Mechanism;
use crate::pool::ThreadPool;
use crate::simd::{Indices, Part, Real, Width, field};
use crate::table::IslandIx;
use crate::world::World;

/// The overlap that an island without loops may have: a share of a body's inner radius, within bounds in metres.
/// A column of soft contacts buckles at no less than this.
const OVERLAP: (f32, [f32; 2]) = (0.006, [LEAST_OVERLAP, 0.0025]);
pub const LEAST_OVERLAP: f32 = 0.0005;
/// The gap that a joint of a mechanism without loops may have, as a share of its smaller body's reach.
const JOINT_GAP: f32 = 0.002;
/// An island's tolerance is doubled by this many loops, if its masses are alike. It grows with their square.
const CONTACT_LOOPS: f32 = 20.0;
/// The same for the compression of one step. A blow is soon over, so it may cost more. A wider island takes
/// it as a shock, in the iterative solver.
const BLOW_LOOPS: f32 = 400.0;
/// The same for the gaps of a mechanism's joints.
const JOINT_LOOPS: f32 = 30.0;
/// Toward this many loops, every tolerance grows without bound: one step could take a second.
const MAX_LOOPS: f32 = 2000.0;
/// Soft contacts give way in proportion to an island's ratio of masses, so that offsets its loops, up to this.
const MAX_RATIO: f32 = 500.0;
/// This many recent collisions double the tolerance too.
const COLLISIONS: f32 = 4.0;
/// So does this product of loops and collisions, whatever the masses: each collision then costs wide factorisations.
const CHURN: f32 = 1000.0;
/// An island whose bodies have all [tumbled](crate::islands::History::tumbling) is *rubble*, and its tolerance is this much
/// wider. No error adds up from body to body there as it does in a stack, and every step would be a hard one. It falls with the fourth
/// power of the share that have, so a tower with debris at its foot is still held tightly.
const RUBBLE: f32 = 2500.0;
/// That is halved at this ratio of masses, and falls with its fourth power: soft contacts cannot bear much more.
const RUBBLE_RATIO: f32 = 20.0;
/// It falls no further than this, at which a heavy body that bears on light ones is noticed and one beside them is not.
const LEAST_RUBBLE: f32 = 100.0;
/// So many that tumble count for nothing beside a body that does not, as a ball does on a plunger or a crate on a stack.
const STRAYS: f32 = 2.0;
/// The share of that by which the tolerance widens for the joints of a mechanism that hangs from nothing.
const RUBBLE_JOINTS: f32 = 0.25;
/// With this many recent collisions for each body of its depth, a wide island takes shocks only if it is landing.
const CALM: f32 = 0.5;
/// In bodies: a pile that is deeper gets no more passes for a shock, which keeps the cost linear.
const MAX_DEPTH: f32 = 150.0;
/// The iterative solver is all but exact for one or two bodies of like mass, whose tolerance is this much wider.
/// That for a blow through one to the other is wider by the square root.
const FEW_BODIES: f32 = 24.0;
/// A few compounds that meet in many contacts share a blow among those, and one pass leaves much of it as a rebound. Their
/// tolerance for a blow is tighter by this many times their loops, over the cube of their number.
const SHARED_BLOW: f32 = 32.0;
/// An island whose tolerance is within this factor of the tightest is solved whole with any mechanism in it.
const WHOLE_ISLAND: f32 = 30.0;
/// A mechanism with no more loops than this is solved directly whenever it should keep its energy.
const NARROW_LOOPS: u32 = 64;

/// A body's tolerances are this much tighter, for this many steps, once it has been solved directly. The two solvers
/// rest at different overlaps, and taking turns would shake it.
pub const HYSTERESIS: (f32, u8) = (6.0, 4);

/// What of an island's tolerance is read for each body. Strictnesses are shares of the greatest.
#[repr(C)]
#[derive(Clone, Copy, NoUninit)]
struct Shares {
    contacts: f32,
    blows: f32,
    /// The same for a ball.
    ball_blows: f32,
    /// -1 if the island is wide or loose, and is not a heap that goes on churning; or else 1.
    shocks: f32,
}

#[repr(C)]
#[derive(Clone, Copy, NoUninit)]
struct IslandTolerance {
    shares: Shares,
    root: IslandIx,
    /// As a share of the greatest, for a mechanism that is loose.
    joint_strictness: f32,
    is_cheap: bool,
    follows_bats: bool,
    /// Whether it is landing layer by layer.
    is_loose: bool,
    affords_whole_shock: bool,
    loops: u32,
    thrift: f32,
    usual_mass: f32,
    depth: f32,
}

impl IslandTolerance {
    /// That of a body that has met no other lately, as most in a sparse world have not.
    const LONE: IslandTolerance = IslandTolerance {
        root: IslandIx(0),
        // Friction at a corner changes the speed along the normal, which one pass leaves as a hop. At a ball it does not.
        shares: Shares { contacts: 1.0 / (1.0 + FEW_BODIES), blows: 1.0, ball_blows: 0.0, shocks: 1.0 },
        joint_strictness: 1.0,
        is_cheap: true,
        follows_bats: true,
        is_loose: false,
        affords_whole_shock: true,
        loops: 0,
        thrift: 0.0,
        usual_mass: 0.0,
        depth: 2.0,
    };
}

#[derive(Default)]
pub struct Tolerances {
    by_island: Vec<IslandTolerance>,
    by_mechanism: Vec<MechanismTolerance>,
}

/// What the iterative solver is told of a body in each lane.
pub struct Strictness<R> {
    /// The reciprocals of the overlap and of the compression in one step that it may have.
    pub contacts: R,
    pub blows: R,
    /// Negative if its island takes shocks.
    pub shocks: R,
}

/// What it is told besides of a body in a mechanism.
#[derive(Clone, Copy)]
pub struct MechanismTolerance {
    /// Of its other strictnesses.
    pub share: f32,
    /// The reciprocal of the gap that a joint may have, as a share of a body's size.
    joints: f32,
    /// Whether it would be solved directly without the rest of its island.
    pub is_embedded: bool,
}

impl MechanismTolerance {
    /// The reciprocal of the gap that a body's joints may have.
    #[inline]
    pub fn joints(&self, body: &Body) -> f32 {
        self.joints * if body.direct_steps > 0 { HYSTERESIS.0 } else { 1.0 } / body.size()
    }
}

impl Tolerances {
    pub fn update(
        &mut self,
        World { islands, bodies, mechanisms, settings, .. }: &World,
        pool: &mut ThreadPool,
    ) {
        let gravity = settings.gravity;
        islands.map_into(&mut self.by_island, IslandTolerance::LONE, pool, |root, island| {
            if island.bodies == 1 && island.history.collisions == 0.0 {
                return IslandTolerance { root, ..IslandTolerance::LONE };
            }
            let (ratio, bodies, collisions) =
                (island.mass_ratio(), island.bodies as f32, island.history.collisions);
            // Towers side by side have many loops, but are narrow to factorise, and buckle as one alone does.
            let loops = island.loops() as f32 * square(island.aspect(gravity));
            let churn = square(island.loops() as f32 * collisions / CHURN);
            let rubble = rubble(island, ratio);
            let weigh = |loops: f32| (1.0 + loops) * (1.0 + collisions / COLLISIONS) + churn;
            let cost = weigh(square(loops / CONTACT_LOOPS) / ratio.at_most(MAX_RATIO));
            let depth = (2.0 * (bodies + ratio)).sqrt().at_most(MAX_DEPTH);
            // Where collisions have loosened the direct solver's tolerance, shocks stand in for it while they can.
            let is_loose = island.is_landing(0.0) && collisions > COLLISIONS;
            let is_calm = loops > BLOW_LOOPS && collisions < CALM * depth;
            let is_wide = is_calm || (loops > BLOW_LOOPS && island.is_landing(0.0));
            let affords_whole_shock =
                is_calm || island.is_landing(shock_passes(depth) * (bodies + island.loops() as f32));
            let few = 1.0 + FEW_BODIES / (ratio * square(bodies));
            let sharing = 1.0 + SHARED_BLOW * island.loops() as f32 / (bodies * square(bodies));
            let few_for_blows = if island.bodies > 1 { few.sqrt() / sharing } else { 1.0 };
            let blows = affordability(loops) / (few_for_blows * weigh(square(loops / BLOW_LOOPS)) * rubble);
            IslandTolerance {
                root,
                shares: Shares {
                    contacts: affordability(loops) / (few * cost * rubble),
                    blows,
                    ball_blows: if island.bodies == 1 { 0.0 } else { blows },
                    shocks: if is_wide || is_loose { -1.0 } else { 1.0 },
                },
                is_cheap: cost * rubble <= WHOLE_ISLAND,
                follows_bats: cost <= WHOLE_ISLAND,
                is_loose,
                affords_whole_shock,
                loops: island.loops(),
                thrift: island.thrift(),
                joint_strictness: 1.0 / (1.0 + (rubble - 1.0) * RUBBLE_JOINTS),
                usual_mass: island.usual_mass(),
                depth,
            }
        });
        self.by_mechanism.clear();
        self.by_mechanism.extend(mechanisms.all.iter().map(|mechanism| {
            let island = &self.by_island[bodies.table[mechanisms.bodies(mechanism)[0]].island.index()];
            let (loops, share) = (mechanism.loops as f32, mesh_strictness(mechanism));
            let loose = if mechanism.is_loose() { island.joint_strictness } else { 1.0 };
            let joints =
                share * loose * affordability(loops) / (JOINT_GAP * (1.0 + square(loops / JOINT_LOOPS)));
            MechanismTolerance { share, joints, is_embedded: !island.is_cheap && is_narrow(mechanism) }
        }));
    }

    pub fn island_count(&self) -> usize {
        self.by_island.len()
    }

    #[inline]
    pub fn root(&self, island: IslandIx) -> IslandIx {
        self.by_island[island.index()].root
    }

    pub fn is_cheap(&self, island: IslandIx) -> bool {
        self.by_island[island.index()].is_cheap
    }

    /// Whether it is solved directly when a bat strikes it.
    pub fn follows_bats(&self, island: IslandIx) -> bool {
        self.by_island[island.index()].follows_bats
    }

    /// Whether it has too many loops to be solved directly for the sake of one mechanism.
    pub fn is_tangled(&self, island: IslandIx) -> bool {
        is_tangled(self.by_island[island.index()].loops)
    }

    pub fn is_rubble(&self, island: IslandIx) -> bool {
        self.by_island[island.index()].joint_strictness < 1.0 / WHOLE_ISLAND
    }

    /// Kilograms.
    pub fn usual_mass(&self, island: IslandIx) -> f32 {
        self.by_island[island.index()].usual_mass
    }

    pub fn is_loose(&self, island: IslandIx) -> bool {
        self.by_island[island.index()].is_loose
    }

    /// Whether a shock may go through all of an island, and not only the front of its landing.
    pub fn affords_whole_shock(&self, island: IslandIx) -> bool {
        self.by_island[island.index()].affords_whole_shock
    }

    /// The first of two values for a landing with budget to spare, and the second for one without.
    pub fn by_budget(&self, island: IslandIx, [ample, scarce]: [f32; 2]) -> f32 {
        ample + (scarce - ample) * self.by_island[island.index()].thrift
    }

    /// About how many bodies deep it is, with its heaviest counted as several.
    pub fn depth(&self, island: IslandIx) -> f32 {
        self.by_island[island.index()].depth
    }

    /// Whether any island is not cheap.
    pub fn has_heap(&self) -> bool {
        self.by_island.iter().any(|island| !island.is_cheap)
    }

    /// Of awake bodies, from their [sizes](Body::SIZES).
    #[inline(always)]
    pub fn of<W: Width>(
        &self,
        part: Part<W>,
        [reach, thickness, island, flags]: [W::Real; 4],
    ) -> Strictness<W::Real> {
        let (mut islands, (share, [least, most]), one) = (Indices::default(), OVERLAP, part.splat(1.0));
        part.set_indices(&mut islands, island);
        let [contacts, blows, ball_blows, shocks] =
            part.index(&self.by_island, &islands).read(field!(IslandTolerance, shares));
        let strictest = one / (thickness * share).at_least(one * least).at_most(one * most);
        Strictness {
            contacts: strictest
                * (one * HYSTERESIS.0).when(flags.has_flags(Body::WAS_DIRECT), one)
                * contacts,
            blows: strictest * reach.if_above(thickness, blows, ball_blows),
            shocks,
        }
    }

    #[inline]
    pub fn of_mechanism(&self, place: usize) -> &MechanismTolerance {
        &self.by_mechanism[place]
    }
}

/// The factor by which tumbling widens an island's tolerance. A lone body is cheap, and gets none.
#[inline]
fn rubble(island: &Island, ratio: f32) -> f32 {
    let (bodies, tumbling) = (island.bodies as f32, island.history.tumbling);
    let share = (tumbling - STRAYS * (bodies - tumbling).at_most(1.0)).at_least(0.0) * (bodies - 1.0)
        / square(bodies);
    1.0 + square(square(share))
        * (RUBBLE / (1.0 + square(square(ratio / RUBBLE_RATIO)))).at_least(LEAST_RUBBLE)
}

#[inline]
fn affordability(loops: f32) -> f32 {
    (1.0 - square(square(loops / MAX_LOOPS))).at_least(0.0)
}

/// As a share, for every error of a mechanism's bodies. A wide mesh stands for cloth, which must give a little: held
/// rigidly, it locks in its folds.
#[inline]
fn mesh_strictness(mechanism: &Mechanism) -> f32 {
    square(square(NARROW_LOOPS as f32 / mechanism.loops.max(NARROW_LOOPS) as f32))
}

#[inline]
fn square(x: f32) -> f32 {
    x * x
}

/// How many passes let the slowest vibration of a pile die out.
pub fn shock_passes(depth: f32) -> f32 {
    4.0 * depth
}

pub fn is_narrow(mechanism: &Mechanism) -> bool {
    mechanism.loops <= NARROW_LOOPS
}

/// Of bodies or of embedded mechanisms, whose contacts with each other make so many loops.
pub fn is_tangled(loops: u32) -> bool {
    1.0 + square(loops as f32 / CONTACT_LOOPS) > WHOLE_ISLAND
}

/// The iterative solver gains or loses energy wherever a joint turns under load, however small its gap is.
pub fn is_always_direct(mechanism: &Mechanism) -> bool {
    mechanism.is_delicate && is_narrow(mechanism)
}
