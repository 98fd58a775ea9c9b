//! The recent step times, each engine in its own colour, so that a swap shows as a step in the curve.

use std::collections::VecDeque;
use std::time::Duration;

use egui::{Align2, Color32, Mesh, Pos2, Rect, Stroke, Ui, pos2, vec2};
use enginebay_lab::live::Snapshot;

use crate::window::theme::*;
use crate::window::widgets::{INSET, heading, line, milliseconds, put};

/// How many samples are shown. The simulation gives four a second.
const SAMPLES: usize = 120;
/// Pixels for the figures on the axis.
const AXIS_WIDTH: f32 = 34.0;

struct Sample {
    /// Its place in the history's list of engines.
    engine: usize,
    seconds: f64,
}

/// The step times of one scene.
#[derive(Default)]
pub struct History {
    engines: Vec<String>,
    samples: VecDeque<Sample>,
    last_seen: Duration,
}

impl History {
    /// Takes the snapshot's step time, unless it is the one that was seen before.
    pub fn record(&mut self, snapshot: &Snapshot) {
        let time = snapshot.lanes[0].statistics.step_time;
        let is_new = std::mem::replace(&mut self.last_seen, time) != time && !time.is_zero();
        let Some(active) = snapshot.lanes[0].active.as_ref().filter(|_| is_new) else { return };
        let engine = self.engines.iter().position(|label| *label == active.label).unwrap_or_else(|| {
            self.engines.push(active.label.clone());
            self.engines.len() - 1
        });
        if self.samples.len() == SAMPLES {
            self.samples.pop_front();
        }
        self.samples.push_back(Sample { engine, seconds: time.as_secs_f64() });
    }

    /// Seconds, if that engine took the last step.
    pub fn latest(&self, label: &str) -> Option<f64> {
        self.samples.back().filter(|sample| self.engines[sample.engine] == label).map(|sample| sample.seconds)
    }

    pub fn show(&self, ui: &mut Ui) {
        let all = ui.available_rect_before_wrap();
        heading(ui, "Step time, ms", "");
        self.legend(ui, all.with_min_x(all.left() + 110.0).with_max_y(all.top() + 26.0));
        let well = ui.available_rect_before_wrap();
        let area =
            Rect::from_min_max(well.min + vec2(AXIS_WIDTH + INSET, 10.0), well.max - vec2(INSET, 10.0));
        if !area.is_positive() {
            return;
        }
        ui.painter().rect_filled(well, ROUNDING, WELL);

        let top = round_up(self.samples.iter().map(|sample| sample.seconds * 1e3).fold(0.02, f64::max));
        for share in [0.0, 0.5, 1.0] {
            let y = area.bottom() - share as f32 * area.height();
            ui.painter().hline(area.x_range(), y, Stroke::new(1.0, RAISED));
            let figure = line(ui, &((share * top) as f32).to_string(), SMALL, FAINT, AXIS_WIDTH + INSET);
            put(ui, pos2(area.left() - 6.0, y), Align2::RIGHT_CENTER, figure);
        }

        let points = self.samples.iter().enumerate().map(|(i, sample)| {
            let shares = vec2(i as f32 / (SAMPLES - 1) as f32, 1.0 - (sample.seconds * 1e3 / top) as f32);
            (sample.engine, area.lerp_inside(shares))
        });
        for run in points.collect::<Vec<_>>().chunk_by(|a, b| a.0 == b.0) {
            curve(ui, run.iter().map(|&(_, point)| point).collect(), area.bottom(), color_of(run[0].0));
        }
    }

    /// Each engine in the plot with its median, from the right for as many as fit.
    fn legend(&self, ui: &Ui, row: Rect) {
        let mut right = row.right() - INSET;
        for (engine, label) in self.engines.iter().enumerate().rev() {
            let own = self.samples.iter().filter(|sample| sample.engine == engine);
            let mut times: Vec<_> = own.map(|sample| sample.seconds).collect();
            times.sort_by(f64::total_cmp);
            let Some(&median) = times.get(times.len() / 2) else { continue };
            let text = line(ui, &format!("{label}  {}", milliseconds(median)), SMALL, TEXT, f32::INFINITY);
            if right - text.size().x < row.left() {
                return;
            }
            let left = put(ui, pos2(right, row.center().y), Align2::RIGHT_CENTER, text).left();
            ui.painter().circle_filled(pos2(left - 9.0, row.center().y + 0.5), 3.5, color_of(engine));
            right = left - 28.0;
        }
    }
}

fn curve(ui: &Ui, points: Vec<Pos2>, floor: f32, color: Color32) {
    let mut under = Mesh::default();
    for &point in &points {
        under.colored_vertex(point, color.gamma_multiply(0.14));
        under.colored_vertex(pos2(point.x, floor), color.gamma_multiply(0.14));
    }
    (2..under.vertices.len() as u32).for_each(|i| under.add_triangle(i - 2, i - 1, i));
    ui.painter().add(under);
    ui.painter().circle_filled(points[points.len() - 1], 2.2, color);
    for piece in points.windows(2) {
        ui.painter().line_segment([piece[0], piece[1]], Stroke::new(1.5, color));
    }
}

fn color_of(engine: usize) -> Color32 {
    SERIES[engine % SERIES.len()]
}

/// The least round number that is not below `value`, and whose half is round too.
fn round_up(value: f64) -> f64 {
    let decade = 10f64.powf(value.log10().floor());
    decade
        * [1.0, 1.5, 2.0, 3.0, 4.0, 6.0, 8.0].into_iter().find(|step| step * decade >= value).unwrap_or(10.0)
}
