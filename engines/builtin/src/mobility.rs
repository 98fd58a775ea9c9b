//! How one body answers a blow, if it is loose or is *mounted*: joined only to what blows do not move.

use enginebay_api::Vec2;

use crate::direct::{Triple, dot};
use crate::linkage::measure_now;
use crate::table::BodyIx;
use crate::world::World;

/// A lock that leaves less than this share of a direction's mobility to take repeats the others.
const REDUNDANT: f64 = 1e-9;

/// The inverse of a mass matrix, less the directions that joints lock.
#[derive(Clone, Copy)]
pub struct Mobility([Triple; 3]);

impl Mobility {
    /// Whether that of a body can be told.
    pub fn is_known(body: BodyIx, World { bodies, joints, .. }: &World) -> bool {
        let is_mount = |other: BodyIx| !bodies.table[other].is_dynamic();
        !bodies.table[body].has_joints
            || bodies.details[body].joints.iter().all(|&joint| is_mount(joints.table[joint].other(body)))
    }

    /// With some inverse mass in place of its own. One that cannot be told counts as loose.
    pub fn of(body: BodyIx, inverse_mass: f32, world: &World) -> Mobility {
        let World { bodies, joints, .. } = world;
        let [linear, angular] = [inverse_mass, bodies.table[body].inverse_inertia].map(f64::from);
        let loose = Mobility([[linear, 0.0, 0.0], [0.0, linear, 0.0], [0.0, 0.0, angular]]);
        if !(bodies.table[body].has_joints && inverse_mass > 0.0 && Mobility::is_known(body, world)) {
            return loose;
        }
        let mut left = loose;
        for joint in bodies.details[body].joints.iter().map(|&joint| &joints.table[joint]) {
            let (lengths, has_angle) = joint.kind().locks();
            for lock in &measure_now(joint, bodies).locks[..lengths + usize::from(has_angle)] {
                let row = lock.jacobian.parts()[usize::from(joint.bodies[1] == body)];
                let answer = left.times(row);
                let compliance = dot(&row, &answer);
                if compliance > REDUNDANT * dot(&row, &loose.times(row)) {
                    for (line, share) in left.0.iter_mut().zip(answer) {
                        *line = std::array::from_fn(|axis| line[axis] - share * answer[axis] / compliance);
                    }
                }
            }
        }
        left
    }

    #[inline]
    fn times(&self, impulse: Triple) -> Triple {
        self.0.map(|line| dot(&line, &impulse))
    }

    /// The velocity and the spin that a unit impulse along an axis gives, at an arm.
    #[inline]
    pub fn answer(&self, axis: Vec2, arm: f32) -> (Vec2, f32) {
        let [x, y, spin] = self.times([axis.x, axis.y, arm].map(f64::from)).map(|it| it as f32);
        (Vec2::new(x, y), spin)
    }
}
