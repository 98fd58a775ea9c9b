//! The direct solver: solves a group of bodies exactly, whatever their masses, by a sparse factorisation.
//!
//! An iterative solver passes a force one link further in each pass, so its chains stretch, its towers buckle, and
//! its stacks store a blow and give it back. Here all of a group's contacts and joints are solved at once, in double
//! precision. The cost is linear in the size of a chain or a tree, and grows with the number of loops.
//!
//! | File | Job |
//! |---|---|
//! | `groups`, `build`, `problem`, `outcome` | what is solved, and how it is read from the world and written back |
//! | `intervals` | one step of one group |
//! | `bounce`, `midpoint`, `projection` | the stages of an interval, each of which poses one problem to `lcp` |
//! | `joint` | the joints' rows |
//! | `lcp`, `interior` | which rows bear load |
//! | `ordering`, `ldl` | the linear system |

mod bounce;
mod build;
mod groups;
mod interior;
mod intervals;
mod joint;
mod lcp;
mod ldl;
mod midpoint;
mod ordering;
mod outcome;
mod problem;
mod projection;

use groups::Groups;
use outcome::Outcome;
use problem::Problem;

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
    failed: Vec<usize>,
    bodies: usize,
    factorisations: usize,
}

impl DirectSolver {
    /// Replaces the iterative solver's result for each group that it has left outside its tolerance.
    pub fn solve(
        &mut self,
        world: &World,
        tolerances: &Tolerances,
        iterative: &mut IterativeSolver,
        dt: f32,
        pool: &mut ThreadPool,
        searches: &SearchPool,
    ) {
        let DirectSolver { groups, problems, outcomes, failed, .. } = self;
        groups.choose(world, tolerances, iterative);
        pool.ranges_into(groups.count(), groups.count() / CHUNKS + 1, outcomes, |range, outcome| {
            let (mut problem, mut search) = (problems.take(), searches.take());
            outcome.clear();
            for number in range {
                let (waypoints, is_built) =
                    (outcome.waypoints.len(), problem.build(&groups.get(number), world, dt.into()));
                if is_built {
                    problem.step(world, dt.into(), &mut search, &mut outcome.waypoints);
                }
                if is_built && problem.is_finite() {
                    outcome.add(&problem);
                } else {
                    outcome.waypoints.truncate(waypoints);
                    outcome.failed.push(number);
                }
            }
            outcome.factorisations = std::mem::take(&mut problem.lcp.factorisations);
            problems.release(problem);
            searches.release(search);
        });

        self.bodies = outcomes.iter_mut().map(|outcome| outcome.bodies.len()).sum();
        self.factorisations = outcomes.iter_mut().map(|outcome| outcome.factorisations).sum();
        if self.bodies == 0 {
            return;
        }
        failed.clear();
        outcomes.iter_mut().for_each(|outcome| failed.extend(&outcome.failed));
        let is_solved =
            |group: Option<usize>| group.is_some_and(|group| failed.binary_search(&group).is_err());
        iterative.give_up_contacts(|slots| is_solved(groups.of_contact(slots)));
        let solution = iterative.solution();
        solution.waypoints.retain(|point| !is_solved(groups.of(point.slot)));
        for outcome in outcomes.iter_mut() {
            solution.waypoints.extend(&outcome.waypoints);
            for body in &outcome.bodies {
                solution.displacements[body.slot.index()] = body.displacement;
                solution.velocities[body.slot.index()] = body.velocity;
            }
        }
    }

    /// Must come after the iterative solver has stored its own.
    pub fn store_forces(&mut self, world: &mut World, squeezed: &mut Vec<BodyIx>) {
        self.outcomes.iter_mut().for_each(|outcome| outcome.store_forces(world, squeezed));
    }

    /// Of the last step.
    pub fn body_count(&self) -> usize {
        self.bodies
    }

    pub fn factorisations(&self) -> usize {
        self.factorisations
    }
}
