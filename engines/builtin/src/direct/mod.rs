//! The direct solver: solves a group of bodies exactly, whatever their masses, by a sparse factorisation.
//!
//! An iterative solver passes a force one link further in each pass, so its chains stretch, its towers buckle, and
//! its stacks store a blow and give it back. Here all of a group's contacts and joints are solved at once, in double
//! precision. The cost is linear in the size of a chain or a tree, and grows with the number of loops.
//!
//! | File | Job |
//! |---|---|
//! | `groups`, `build`, `problem`, `outcome` | what is solved, and how it is read from the world and written back |
//! | `intervals`, `bat`, `launch` | one step of one group, and where it is divided |
//! | `bounce`, `midpoint`, `projection` | the stages of an interval, each of which poses one problem to `lcp` |
//! | `joint`, `linkage` | the joints' rows |
//! | `row`, `lcp`, `active_set`, `interior` | which rows bear load |
//! | `ordering`, `ldl` | the linear system |

mod active_set;
mod bat;
mod bounce;
mod build;
mod groups;
mod interior;
mod intervals;
mod joint;
mod launch;
mod lcp;
mod ldl;
mod linkage;
mod midpoint;
mod ordering;
mod outcome;
mod problem;
mod projection;
mod row;

use groups::Groups;
pub use joint::{Arc, Measures, measure};
pub use ldl::{Matrix, Triple, dot};
pub use ordering::Ordering;
use outcome::Outcome;
use problem::Problem;
pub use row::Jacobian;

use crate::broad::SearchPool;
use crate::pool::{ChunkOutputs, Spares, ThreadPool};
use crate::solver::IterativeSolver;
use crate::table::BodyIx;
use crate::tolerance::Tolerances;
use crate::world::World;

/// The groups are cut into about this many chunks, so that threads can share them evenly.
const CHUNKS: usize = 64;

#[derive(Default)]
pub struct DirectSolver {
    groups: Groups,
    problems: Spares<Problem>,
    outcomes: ChunkOutputs<Outcome>,
    /// The groups that could not be solved, in order.
    failed: Vec<u32>,
}

impl DirectSolver {
    /// Replaces the iterative solver's result for each group that it has left outside its tolerance, or that has a body
    /// in the way of a bat.
    pub fn solve(
        &mut self,
        world: &World,
        (tolerances, batted): (&Tolerances, &[BodyIx]),
        iterative: &mut IterativeSolver,
        dt: f32,
        pool: &mut ThreadPool,
        searches: &SearchPool,
    ) {
        let DirectSolver { groups, problems, outcomes, failed } = self;
        groups.choose(world, tolerances, batted, iterative, dt);
        pool.ranges_into(groups.count(), groups.count() / CHUNKS + 1, outcomes, |range, outcome| {
            outcome.clear();
            let (mut problem, mut search) = (problems.take(), searches.take());
            for number in range {
                let is_built = problem.build(groups.get(number), world, dt.into());
                if is_built {
                    problem.step(world, dt.into(), &mut search);
                }
                outcome.factorisations += std::mem::take(&mut problem.lcp.factorisations);
                if is_built && problem.is_finite() {
                    outcome.add(&problem)
                } else {
                    outcome.failed.push(number as u32)
                }
            }
            problems.release(problem);
            searches.release(search);
        });
        failed.clear();
        outcomes.iter_mut().for_each(|outcome| failed.append(&mut outcome.failed));
        if failed.len() == groups.count() {
            return;
        }

        let is_solved =
            |group: Option<usize>| group.is_some_and(|it| failed.binary_search(&(it as u32)).is_err());
        iterative.give_up_contacts(|slots| is_solved(groups.of_contact(slots)));
        let solution = iterative.solution();
        solution.waypoints.all.retain(|point| !is_solved(groups.of(point.slot)));
        outcomes.iter().for_each(|outcome| solution.waypoints.all.extend(&outcome.waypoints));
        for body in outcomes.iter().flat_map(|outcome| &outcome.bodies) {
            solution.displacements[body.slot.index()] = body.displacement;
            solution.velocities[body.slot.index()] = body.velocity;
        }
    }

    /// Must come after the iterative solver has stored its own.
    pub fn store_forces(&self, world: &mut World, squeezed: &mut Vec<BodyIx>) {
        self.outcomes.iter().for_each(|outcome| outcome.store_forces(world, squeezed));
    }

    /// Once the forces have been reported.
    pub fn forget_blows(&self, world: &mut World) {
        self.outcomes.iter().for_each(|outcome| outcome.forget_blows(world));
    }

    /// Of the last step.
    pub fn body_count(&self) -> usize {
        self.outcomes.iter().map(|outcome| outcome.bodies.len()).sum()
    }

    pub fn factorisations(&self) -> usize {
        self.outcomes.iter().map(|outcome| outcome.factorisations).sum()
    }
}
