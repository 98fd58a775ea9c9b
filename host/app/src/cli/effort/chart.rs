//! Error against cost in SVG: a panel for each scene and kind of error, with a curve for each engine.

use std::ops::Range;

use plotters::prelude::*;

use super::{Curve, Point};
use crate::cli::figures::{LengthUnit, lengths};
use crate::cli::markup::axis_number;
use crate::cli::panels::{self, Area, MOST_COLUMNS, builder, fitted, font, series_color};

/// In the order of [`lengths`].
const ERRORS: [&str; 4] = ["mean overlap", "worst overlap", "joint gap", "sinking"];
/// Of the unit that tables show errors in. Less is drawn as this much, since the scale has no zero.
const LEAST_ERROR: f64 = 1e-3;
/// Milliseconds, likewise.
const LEAST_TIME: f64 = 1e-5;
/// Pixels, of a letter in a label.
const LETTER: (i32, i32) = (7, 12);

pub struct Scene<'a> {
    pub name: &'a str,
    pub unit: LengthUnit,
    pub curves: &'a [Curve],
}

pub fn draw(scenes: &[Scene], conditions: &str) -> anyhow::Result<String> {
    let each = scenes.iter().flat_map(|scene| (0..ERRORS.len()).map(move |error| (scene, error)));
    let shown: Vec<_> = each.filter(|&(scene, error)| scene.places(error).next().is_some()).collect();
    let titles: Vec<_> =
        shown.iter().map(|&(scene, error)| format!("{}: {}", scene.name, ERRORS[error])).collect();
    let key = match shown.is_empty() {
        true => "No run had a contact or a joint, so there is no error to draw.",
        false => "Labels are levels of effort, and a ring marks an engine's own settings.",
    };
    let header = ["Error against cost: lower left is better", key, conditions];
    panels::draw(&header, &titles, shown.len().clamp(1, MOST_COLUMNS), |place, area| {
        let (scene, error) = shown[place];
        scene.panel(area, error)
    })
}

impl Scene<'_> {
    /// A level's time and the size of its error.
    fn place(&self, point: &Point, error: usize) -> Option<(f64, f64)> {
        let figures = point.figures.as_ref()?;
        let size = lengths(&figures.errors)[error].1.filter(|it| it.is_finite())?.abs() * self.unit.fine().1;
        Some((figures.step_ms.mean.max(LEAST_TIME), size.clamp(LEAST_ERROR, 1e30)))
    }

    fn places(&self, error: usize) -> impl Iterator<Item = (f64, f64)> + Clone {
        self.curves.iter().flat_map(|curve| &curve.levels).filter_map(move |point| self.place(point, error))
    }

    fn panel(&self, area: &Area, error: usize) -> anyhow::Result<()> {
        let area =
            panels::legend(area, self.curves.iter().map(|curve| (curve.place, curve.engine.as_str())))?;
        let (times, sizes) =
            (around(self.places(error).map(|it| it.0)), around(self.places(error).map(|it| it.1)));
        let [across, up] = [times, sizes].map(|span| span.clone().log_scale().with_key_points(ticks(span)));
        let mut chart = builder(&area).build_cartesian_2d(across, up)?;
        panels::mesh(&mut chart)
            .x_desc("ms a step")
            .y_desc(self.unit.fine().0)
            .x_label_formatter(&|&time| axis_number(time))
            .y_label_formatter(&|&size| axis_number(size))
            .draw()?;
        let marks = self.places(error).map(|at| chart.backend_coord(&at));
        let mut taken: Vec<_> = marks.map(|(x, y)| [x - 4..x + 4, y - 4..y + 4]).collect();
        // The first engine is drawn last, on top.
        for curve in self.curves.iter().rev() {
            let color = series_color(curve.place);
            let points = curve.levels.iter().filter_map(|point| Some((point, self.place(point, error)?)));
            chart.draw_series(LineSeries::new(points.clone().map(|(_, at)| at), color.stroke_width(2)))?;
            for (point, at) in points {
                let ring = if point.factor == 1.0 { color.stroke_width(2) } else { TRANSPARENT.into() };
                let mark = EmptyElement::at(at) + Circle::new((0, 0), 3, color.filled());
                chart.plotting_area().draw(&(mark + Circle::new((0, 0), 7, ring)))?;
                let label = fitted(&point.label(), 8);
                if let Some(offset) = place_label(chart.backend_coord(&at), label.chars().count(), &mut taken)
                {
                    let text = Text::new(label, offset, font(14, color));
                    chart.plotting_area().draw(&(EmptyElement::at(at) + text))?;
                }
            }
        }
        Ok(())
    }
}

/// Where a label goes, from its mark: the first corner at which it covers nothing that is `taken`, if there is one.
fn place_label((x, y): (i32, i32), letters: usize, taken: &mut Vec<[Range<i32>; 2]>) -> Option<(i32, i32)> {
    let (width, height) = (LETTER.0 * letters as i32, LETTER.1);
    let covered = |(dx, dy): (i32, i32)| [x + dx..x + dx + width, y + dy..y + dy + height];
    let overlap = |one: &[Range<i32>; 2], other: &[Range<i32>; 2]| {
        one.iter().zip(other).all(|(one, other)| one.start < other.end && other.start < one.end)
    };
    let corners = [(7, -6 - height), (7, 6), (-7 - width, 6), (-7 - width, -6 - height)];
    let free = corners.into_iter().find(|&it| !taken.iter().any(|other| overlap(&covered(it), other)))?;
    taken.push(covered(free));
    Some(free)
}

/// With room at both ends, on a logarithmic scale.
fn around(values: impl Iterator<Item = f64>) -> Range<f64> {
    let (low, high) = values.fold((f64::MAX, 0.0), |(low, high), it| (it.min(low), it.max(high)));
    let room = (high / low).powf(0.06).max(1.2).max((3.0 * low / high).sqrt());
    low / room..high * room
}

/// Round values within a span: 1, 2 and 5 in each decade, or fewer if it has many decades.
fn ticks(span: Range<f64>) -> Vec<f64> {
    let (first, last) = (span.start.log10().floor() as i32, span.end.log10().ceil() as i32);
    let digits: &[f64] = if span.end / span.start < 2e3 { &[1.0, 2.0, 5.0] } else { &[1.0] };
    let decades = (first..=last).step_by(1 + (last - first) as usize / 12);
    let all = decades.flat_map(|decade| digits.iter().map(move |digit| digit * 10f64.powi(decade)));
    all.filter(|tick| span.contains(tick)).collect()
}
