//! The header's rules for the extensions `statistics/1` and `broadphase/1`. An engine that lacks them breaks none.

use std::time::Duration;

use enginebay_api::{Area, Engine, MAX_CELLS, Result, StatisticUnit, Vec2};
use enginebay_world::{Bounds, World};

use super::audit::Breaches;

/// Seconds: the longest tick of an engine's clock. Each phase may be too long by one tick.
const COARSEST_TICK: f64 = 1e-3;
/// How much faster than the host's an engine's clock may run, as one that counts cycles does.
const CLOCK_RATE: f64 = 1.1;
/// Metres by which a cell may miss what it is to overlap.
const CELL_TOLERANCE: f32 = 0.01;
/// Metres beyond its own reach within which a body has a cell. A loose grid files a shape by one corner of a wider box.
const NEAR_MARGIN: f32 = 1.0;
/// Metres around the world that the widest view takes in.
const WIDE_MARGIN: f32 = 100.0;

/// `step` is how long the last step took inside the engine, with its batch.
pub fn inspect(engine: &mut dyn Engine, world: &World, step: Duration, found: &mut Breaches) -> Result {
    let (statistics, mut phases) = (engine.statistics()?, Vec::new());
    for (place, figure) in statistics.iter().enumerate() {
        found.note(figure.name.trim().is_empty(), "statistics with no name");
        let is_repeated =
            statistics[..place].iter().any(|it| (&it.name, it.unit) == (&figure.name, figure.unit));
        found.note(is_repeated, "statistics that share a name");
        found.note(figure.value < 0.0, "negative statistics");
        match figure.unit {
            StatisticUnit::Count => {
                found.note(figure.value.fract() != 0.0, "counts that are not whole numbers")
            }
            StatisticUnit::Seconds => phases.extend(Some(figure.value).filter(|&it| it > 0.0)),
        }
    }
    // No clock shows a time that is shorter than its tick.
    let tick = phases.iter().copied().fold(COARSEST_TICK, f64::min);
    let least: f64 = phases.iter().map(|phase| phase - tick).sum();
    found.note(least > step.as_secs_f64() * CLOCK_RATE, "steps that were shorter than their phases");

    let Some(everything) = world.bounds() else { return Ok(()) };
    let all = cells(engine, everything.grown(WIDE_MARGIN), found)?;
    let solid =
        world.bodies().filter(|body| body.is_movable() && body.shapes().iter().any(|it| !it.sensor.is_on()));
    for view in solid.filter(|_| !all.is_empty()).map(|body| body.bounds().grown(body.reach() + NEAR_MARGIN))
    {
        let near = cells(engine, view, found)?;
        found.note(near.is_empty(), "bodies in no cell of the broad phase");
        let [least, most] = [-CELL_TOLERANCE, CELL_TOLERANCE]
            .map(|margin| all.iter().filter(|cell| cell.overlaps(view.grown(margin))).count());
        let lacks_some = least > near.len() || (most < near.len() && all.len() < MAX_CELLS);
        found.note(lacks_some, "views that lack some of their cells");
    }
    Ok(())
}

fn cells(engine: &mut dyn Engine, view: Bounds, found: &mut Breaches) -> Result<Vec<Bounds>> {
    let cells = engine.broad_phase(Area { min: view.min, max: view.max })?;
    let cells: Vec<_> = cells.into_iter().map(|Area { min, max }| Bounds { min, max }).collect();
    for cell in &cells {
        found.note(
            (cell.max - cell.min).min(Vec2::ZERO) != Vec2::ZERO,
            "cells whose `min` is above their `max`",
        );
        found.note(!cell.overlaps(view.grown(CELL_TOLERANCE)), "cells outside the view");
    }
    Ok(cells)
}
