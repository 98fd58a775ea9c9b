//! The figures of the running scene: the host's, and the engine's own.

use egui::{Align2, Color32, FontId, Rect, Ui, vec2};
use enginebay_api::StatisticUnit;
use enginebay_lab::live::{Active, Snapshot};

use super::plot::History;
use crate::window::theme::*;
use crate::window::widgets::{
    INSET, count, heading, in_milliseconds, line, milliseconds, put, put_pair, strip, subheading,
};

const ROW_HEIGHT: f32 = 18.0;
/// Pixels between two columns of figures.
const GUTTER: f32 = 18.0;

pub fn show(ui: &mut Ui, snapshot: &Snapshot, active: &Active, history: &History) {
    let statistics = &snapshot.lanes[0].statistics;
    let threads = if active.threads == 1 { "1 thread".into() } else { format!("{} threads", active.threads) };
    heading(ui, "Statistics", &threads);

    let step = history.latest(&active.label).map_or("–".into(), milliseconds);
    let (pace, color) = match snapshot.real_time_factor {
        _ if snapshot.paused => ("paused".into(), WEAK),
        factor if factor < 1.0 => (format!("{:.0}%", 100.0 * factor), WARN),
        _ => ("100%".into(), BRIGHT),
    };
    let (row, _) = strip(ui, 50.0);
    let (left, right) = row.expand2(vec2(INSET, 0.0)).split_left_right_at_fraction(0.5);
    tile(ui, left.with_max_x(left.right() - 3.0), "Step time", &step, BRIGHT);
    tile(ui, right.with_min_x(right.left() + 3.0), "Of real time", &pace, color);
    ui.add_space(6.0);

    let number = |name, number: usize| (name, count(number as u64));
    table(
        ui,
        &[
            number("Bodies", statistics.bodies),
            number("Awake", statistics.awake),
            number("Joints", statistics.joints),
            number("Touching", statistics.touches),
        ],
    );

    if let Some(pools) = statistics.pools {
        subheading(ui, "Body pools", FAINT);
        let mut figures =
            vec![number("In use", pools.live), number("Idle", pools.idle), number("Cap", pools.cap)];
        figures.push(("Spawned", count(pools.spawned)));
        figures.extend((pools.skipped > 0).then(|| ("Skipped", count(pools.skipped))));
        table(ui, &figures);
    }
    if let Some(chunks) = statistics.chunks {
        subheading(ui, "Chunks", FAINT);
        table(ui, &[number("Active", chunks.active_chunks), number("Frozen", chunks.frozen_bodies)]);
    }

    subheading(ui, "Collision events", FAINT);
    let events = statistics.events;
    let mut figures = vec![("Began", count(events.contact_begin)), ("Ended", count(events.contact_end))];
    if events.sensor_begin > 0 {
        figures.extend([
            ("Into sensors", count(events.sensor_begin)),
            ("Out of them", count(events.sensor_end)),
        ]);
    }
    table(ui, &figures);

    let own = |ui: &mut Ui, title, unit, written: fn(f64) -> String| {
        let figures = statistics.engine.iter().filter(|figure| figure.unit == unit);
        let figures: Vec<_> = figures.map(|figure| (&*figure.name, written(figure.value))).collect();
        if !figures.is_empty() {
            subheading(ui, title, FAINT);
            table(ui, &figures);
        }
    };
    own(ui, "The engine's counts", StatisticUnit::Count, |value| count(value as u64));
    own(ui, "Its last step, ms", StatisticUnit::Seconds, in_milliseconds);
}

fn tile(ui: &Ui, rect: Rect, name: &str, value: &str, color: Color32) {
    ui.painter().rect_filled(rect, ROUNDING, RAISED);
    let inside = rect.shrink2(vec2(INSET, 5.0));
    put(ui, inside.left_top(), Align2::LEFT_TOP, line(ui, name, SMALL, WEAK, inside.width()));
    let value = line(ui, value, FontId::proportional(20.0), color, inside.width());
    put(ui, inside.left_bottom(), Align2::LEFT_BOTTOM, value);
}

/// Names and values, two to a row.
fn table(ui: &mut Ui, figures: &[(&str, String)]) {
    for pair in figures.chunks(2) {
        let (row, response) = strip(ui, ROW_HEIGHT);
        let width = 0.5 * (row.width() - GUTTER);
        let cells = [row.with_max_x(row.left() + width), row.with_min_x(row.right() - width)];
        for (cell, (name, value)) in cells.into_iter().zip(pair) {
            if put_pair(ui, cell, (name, SMALL, WEAK), (value, SMALL, TEXT)) {
                response.clone().on_hover_text(*name);
            }
        }
    }
}
