//! One plot against simulated time: lines, or bands stacked on each other. The work of drawing it grows with its
//! width and not with its samples.

use std::ops::RangeInclusive;

use egui::{Align2, Color32, Mesh, Pos2, Rect, Sense, Stroke, Ui, pos2, vec2};
use enginebay_lab::live::Sample;

use crate::window::theme::*;
use crate::window::widgets::{INSET, in_unit, line, put, rounded, with_prefix};

/// Of the title and the figures above the curves, and of the times below them.
const HEAD_HEIGHT: f32 = 28.0;
const FOOT_HEIGHT: f32 = 17.0;
const AXIS_WIDTH: f32 = 54.0;
/// Of the names beside stacked bands.
const LEGEND_WIDTH: f32 = 96.0;
/// A curve has about one corner in this many points.
const GRAIN: f32 = 2.5;
/// Half the width of a curve, over which it fades out.
const HALF_WIDTH: f32 = 1.5;
/// A plot's height stands for at least this much, so that rounding errors lie flat.
const LEAST_RANGE: f64 = 1e-5;
/// The same for a quantity, whose figures have no prefix.
const LEAST_QUANTITY_RANGE: f64 = 0.01;

pub struct Series {
    name: String,
    color: Color32,
    /// Times and values.
    points: Vec<(f64, f64)>,
}

impl Series {
    pub fn new(
        name: &str,
        color: Color32,
        samples: &[Sample],
        value: impl Fn(&Sample) -> Option<f64>,
    ) -> Series {
        Series::of_points(name, color, samples.iter().filter_map(|it| Some((it.time, value(it)?))))
    }

    pub fn of_points(name: &str, color: Color32, points: impl Iterator<Item = (f64, f64)>) -> Series {
        Series { name: name.into(), color, points: points.filter(|point| point.1.is_finite()).collect() }
    }

    pub fn is_empty(&self) -> bool {
        self.points.is_empty()
    }

    /// Twice the value that nine in ten of its points stay under.
    fn usual_top(&self) -> f64 {
        let mut values: Vec<_> = self.points.iter().map(|point| point.1).collect();
        values.sort_by(f64::total_cmp);
        values.get(values.len() * 9 / 10).map_or(0.0, |value| 2.0 * value)
    }

    fn value_at(&self, time: f64) -> Option<f64> {
        self.points[..self.points.partition_point(|point| point.0 <= time)].last().map(|point| point.1)
    }

    /// Keeps a point or two of each stretch of `seconds`, so that no spike is lost.
    fn thin(&mut self, seconds: f64, style: Style) {
        let stretches = self.points.chunk_by(|a, b| (a.0 / seconds) as u64 == (b.0 / seconds) as u64);
        let kept = |points: &[(f64, f64)]| {
            let (end, by_value) =
                (points[points.len() - 1].0, |a: &(f64, f64), b: &(f64, f64)| a.1.total_cmp(&b.1));
            let (low, high) =
                (points.iter().copied().min_by(by_value), points.iter().copied().max_by(by_value));
            match style {
                Style::Bands => {
                    [Some((end, points.iter().map(|it| it.1).sum::<f64>() / points.len() as f64)), None]
                }
                Style::Quantity if low < high => [low, high],
                Style::Quantity => [high, low],
                _ => [high.map(|high| (end, high.1)), None],
            }
        };
        self.points = stretches.flat_map(kept).flatten().collect();
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    /// Lines of times. A few spikes may run off the top, rather than flatten all else.
    Durations,
    /// Times stacked on each other, whose series have their points at the same moments.
    Bands,
    /// Lines in an SI unit, which takes a prefix.
    Figures { from_zero: bool },
    /// Lines that swing either way, in the scene's own units.
    Quantity,
}

pub struct Chart<'a> {
    pub title: &'a str,
    pub unit: &'a str,
    pub times: RangeInclusive<f64>,
    /// The moment that the viewport shows.
    pub now: f64,
    pub series: Vec<Series>,
    pub style: Style,
}

impl Chart<'_> {
    fn is_stacked(&self) -> bool {
        self.style == Style::Bands
    }

    /// Returns the time that the user has clicked on.
    pub fn show(mut self, ui: &mut Ui, rect: Rect) -> Option<f64> {
        let right = if self.is_stacked() { LEGEND_WIDTH } else { INSET };
        let area =
            Rect::from_min_max(rect.min + vec2(AXIS_WIDTH, HEAD_HEIGHT), rect.max - vec2(right, FOOT_HEIGHT));
        if !area.is_positive() {
            return None;
        }
        ui.painter().rect_filled(rect, ROUNDING, WELL);
        let head = rect.shrink2(vec2(INSET, 0.0)).with_max_y(rect.top() + HEAD_HEIGHT - 4.0);
        let title =
            put(ui, head.left_center(), Align2::LEFT_CENTER, line(ui, self.title, SMALL, WEAK, head.width()));
        if self.series.iter().all(Series::is_empty) {
            return None;
        }

        let (start, seconds) = (*self.times.start(), self.times.end() - self.times.start());
        let x_of = |time: f64| area.left() + area.width() * ((time - start) / seconds) as f32;
        let response = ui.interact(area, ui.scope_id().with("chart"), Sense::CLICK);
        let pointed =
            response.hover_pos().map(|at| start + seconds * f64::from((at.x - area.left()) / area.width()));
        let moment = pointed.unwrap_or(self.now);
        self.figures(ui, head.with_min_x(title.right() + INSET), moment);
        if self.is_stacked() {
            self.legend(ui, rect.with_min_x(area.right() + INSET).with_min_y(head.bottom() - 2.0));
        }

        // A power of two, so that the stretches hold still as the plot scrolls and widens.
        let grain = 2f64.powf((seconds * f64::from(GRAIN / area.width())).log2().round());
        self.series.iter_mut().for_each(|series| series.thin(grain, self.style));
        if self.is_stacked() {
            self.stack();
        }
        let values = self.series.iter().flat_map(|series| &series.points).map(|point| point.1);
        let (low, high) = values.fold((f64::MAX, f64::MIN), |(low, high), it| (low.min(it), high.max(it)));
        let high = if matches!(self.style, Style::Durations | Style::Bands) {
            high.min(self.series.iter().map(Series::usual_top).fold(0.0, f64::max))
        } else {
            high
        };
        let high = if self.style == Style::Quantity { high.max(low + LEAST_QUANTITY_RANGE) } else { high };
        let from_zero = !matches!(self.style, Style::Quantity | Style::Figures { from_zero: false });
        let (low, high) = round_range(if from_zero { 0.0 } else { low }, high);
        let y_of =
            |value: f64| area.bottom() - area.height() * ((value - low) / (high - low)).min(1.0) as f32;
        self.axes(ui, area, [low, high], x_of);

        let mut mesh = Mesh::default();
        for series in self.series.iter().rev() {
            let corners: Vec<_> =
                series.points.iter().map(|&(time, value)| pos2(x_of(time), y_of(value))).collect();
            if self.is_stacked() {
                add_band(&mut mesh, &corners, area.bottom(), series.color);
            } else {
                add_curve(&mut mesh, &corners, series.color);
            }
        }
        ui.painter().add(mesh);
        if self.times.contains(&moment) {
            ui.painter().vline(x_of(moment), area.y_range(), Stroke::new(1.0, FAINT));
        }
        pointed.filter(|_| response.clicked())
    }

    /// Each line's value at a moment, or the sum of the bands, from the right for as many as fit.
    fn figures(&self, ui: &Ui, row: Rect, moment: f64) {
        let values = self.series.iter().filter_map(|series| Some((series.value_at(moment)?, series.color)));
        let figures = match self.is_stacked() {
            true => vec![(values.map(|(value, _)| value).sum(), TEXT)],
            false => values.collect(),
        };
        let width = (row.width() / figures.len() as f32).min(66.0);
        for (place, (value, color)) in figures.into_iter().rev().enumerate() {
            let text = line(ui, &self.written(value), SMALL, color, width);
            put(ui, row.right_center() - vec2(width * place as f32, 0.0), Align2::RIGHT_CENTER, text);
        }
    }

    /// The bands' names, in the order in which they lie.
    fn legend(&self, ui: &Ui, place: Rect) {
        let pitch = (place.height() / self.series.len() as f32).clamp(11.0, 16.0);
        for (row, series) in
            self.series.iter().rev().enumerate().take((place.height() / pitch + 0.1) as usize)
        {
            let name = line(ui, &series.name, TINY, series.color, place.width() - 4.0);
            put(ui, place.min + vec2(0.0, pitch * row as f32), Align2::LEFT_TOP, name);
        }
    }

    fn stack(&mut self) {
        let mut sums = vec![0.0; self.series[0].points.len()];
        for series in &mut self.series {
            for (point, sum) in series.points.iter_mut().zip(&mut sums) {
                *sum += point.1;
                point.1 = *sum;
            }
        }
    }

    fn axes(&self, ui: &Ui, area: Rect, [low, high]: [f64; 2], x_of: impl Fn(f64) -> f32) {
        let shares: &[f32] = if area.height() >= 48.0 { &[0.0, 0.5, 1.0] } else { &[0.0, 1.0] };
        for &share in shares {
            let y = (area.bottom() - share * area.height()).round();
            ui.painter().rect_filled(Rect::from_x_y_ranges(area.x_range(), y..=y + 1.0), 0.0, RAISED);
            let value = low + f64::from(share) * (high - low);
            // A quantity's unit is in the figures above, and would not fit beside thousands of pixels.
            let text =
                if self.style == Style::Quantity { in_unit(value, "", 4) } else { self.written(value) };
            let figure = line(ui, &text, TINY, FAINT, AXIS_WIDTH);
            put(ui, pos2(area.left() - 5.0, y), Align2::RIGHT_CENTER, figure);
        }
        let (start, end) = (*self.times.start(), *self.times.end());
        let pitch = round_up((end - start) * f64::from(56.0 / area.width()));
        let times = ((start / pitch).ceil() as u64..=(end / pitch) as u64).map(|count| count as f64 * pitch);
        for time in times.filter(|&time| (area.left() + 8.0..area.right() - 6.0).contains(&x_of(time))) {
            let figure = line(ui, &format!("{} s", rounded(time, 7)), TINY, FAINT, f32::INFINITY);
            put(ui, pos2(x_of(time), area.bottom() + 2.0), Align2::CENTER_TOP, figure);
        }
    }

    /// Times are all in milliseconds, so that they compare at a glance.
    fn written(&self, value: f64) -> String {
        match self.style {
            Style::Quantity => in_unit(value, self.unit, 3),
            Style::Durations | Style::Bands if value != 0.0 => format!("{} ms", rounded(1e3 * value, 2)),
            _ => with_prefix(value, self.unit),
        }
    }
}

/// Each segment is a strip that fades to both sides, which costs a third of a stroked line.
fn add_curve(mesh: &mut Mesh, corners: &[Pos2], color: Color32) {
    for piece in corners.windows(2) {
        let (side, first) =
            (HALF_WIDTH * (piece[1] - piece[0]).normalized().rot90(), mesh.vertices.len() as u32);
        for &end in piece {
            mesh.colored_vertex(end - side, Color32::TRANSPARENT);
            mesh.colored_vertex(end, color);
            mesh.colored_vertex(end + side, Color32::TRANSPARENT);
        }
        mesh.indices.extend([0, 1, 3, 1, 3, 4, 1, 2, 4, 2, 4, 5].map(|corner| first + corner));
    }
}

fn add_band(mesh: &mut Mesh, corners: &[Pos2], floor: f32, color: Color32) {
    let first = mesh.vertices.len() as u32;
    for &corner in corners {
        mesh.colored_vertex(corner, color);
        mesh.colored_vertex(pos2(corner.x, floor), color);
    }
    (first + 2..mesh.vertices.len() as u32).for_each(|last| mesh.add_triangle(last - 2, last - 1, last));
}

/// The least of 1, 2 and 5 times a power of ten that is not below `value`.
fn round_up(value: f64) -> f64 {
    let decade = 10f64.powf(value.log10().floor());
    decade * [1.0, 2.0, 5.0].into_iter().find(|step| step * decade >= value).unwrap_or(10.0)
}

/// Round ends that hold both values, have a round middle, and differ within three figures.
fn round_range(low: f64, high: f64) -> (f64, f64) {
    let pitch = round_up((0.2 * (high - low).max(LEAST_RANGE)).max(0.005 * low.abs()));
    let low = (low / pitch).floor() * pitch;
    (low, low + 2.0 * pitch * ((high - low) / (2.0 * pitch)).ceil().max(1.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_axis_holds_its_values_between_round_ends() {
        assert_eq!(round_range(0.0, 7.3), (0.0, 8.0));
        assert_eq!(round_range(-130.0, 420.0), (-200.0, 600.0));
        assert_eq!(round_range(4100.0, 4100.0), (4100.0, 4200.0));
        assert!(round_range(0.0, 0.0).1 > 0.0);
    }

    #[test]
    fn thinning_keeps_a_spike() {
        let points = (0..100).map(|i| (f64::from(i), if i == 41 { 9.0 } else { 1.0 })).collect();
        let mut series = Series { name: String::new(), color: TEXT, points };
        series.thin(10.0, Style::Durations);
        assert_eq!((series.points.len(), series.value_at(49.0)), (10, Some(9.0)));

        let swings = (0..10).map(|i| (f64::from(i), [0.0, 5.0, -7.0][i as usize % 3]));
        let mut series = Series::of_points("", TEXT, swings);
        series.thin(10.0, Style::Quantity);
        assert_eq!(series.points, [(2.0, -7.0), (7.0, 5.0)]);
    }
}
