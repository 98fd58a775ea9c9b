//! A sweep in SVG. One varied value gives a panel for each measure, with a curve for each engine. Two give a heat map
//! for each measure and engine.

use std::ops::Range;

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::Best;
use super::grid::Axis;
use super::report::Results;
use crate::cli::markup::{WEAK, axis_number, to_digits};
use crate::cli::panels::{
    self, AXIS_HEIGHT, Area, MOST_COLUMNS, TOP_MARGIN, builder, fitted, font, series_color,
};
use crate::cli::terminal::figure;
use crate::wording::counted;

// Pixels.
const SCALE_WIDTH: u32 = 110;
/// The size of the smallest cell that shows its value.
const LABELLED_CELL: (u32, u32) = (38, 18);

/// More points than this on a curve would hide it.
const MOST_MARKED: usize = 60;
/// Values that differ by less than this share are drawn as equal, and not as rounding noise blown up.
const LEAST_SPAN: f64 = 1e-3;

const FAILED: RGBColor = RGBColor(0xff, 0x80, 0x80);
/// From the lowest value to the highest. It gets lighter all the way, so it can be read without its hues.
const HEAT: [[u8; 3]; 5] =
    [[0x33, 0x22, 0x6b], [0x2a, 0x5c, 0x9e], [0x1f, 0x9a, 0x98], [0x7c, 0xcb, 0x62], [0xf6, 0xe8, 0x5a]];

pub fn draw(results: &Results) -> anyhow::Result<String> {
    let is_heat_map = results.grid.axes.len() == 2;
    let per_measure = if is_heat_map { results.engines.len() } else { 1 };
    let titles = (0..results.measures.len() * per_measure).map(|panel| {
        let on = if per_measure > 1 {
            format!(" on {}", results.engines[panel % per_measure])
        } else {
            String::new()
        };
        format!("{}{on}", results.heading(panel / per_measure))
    });
    let titles: Vec<_> = titles.collect();
    let columns = if per_measure > 1 { per_measure } else { titles.len().min(MOST_COLUMNS) };
    let [title, key] = header(results, is_heat_map);
    panels::draw(&[&title, &key], &titles, columns, |panel, area| {
        let (measure, engine) = (panel / per_measure, panel % per_measure);
        if is_heat_map { heat_map(area, results, measure, engine) } else { curves(area, results, measure) }
    })
}

fn header(results: &Results, is_heat_map: bool) -> [String; 2] {
    let mut title = format!("{}: {}", results.scene, counted(results.outcomes.len(), "run", "runs"));
    title
        .extend(results.engines.first().filter(|_| results.engines.len() == 1).map(|it| format!(" on {it}")));
    let end = if results.best == Best::Lowest { "lowest" } else { "highest" };
    let mark = if is_heat_map { "outline" } else { "ring" };
    let mut key = format!("The {mark} marks the run with the {end} first measure.");
    if results.outcomes.iter().any(|it| it.measures.iter().any(|value| !value.is_finite())) {
        key += " A cross is a run with no value, and a red one failed.";
    }
    [title, key]
}

fn curves(area: &Area, results: &Results, measure: usize) -> anyhow::Result<()> {
    let (axis, values) = (&results.grid.axes[0], span(results, measure, 0.05));
    let numbers = axis.numbers();
    let places = numbers.clone().unwrap_or_else(|| (0..axis.values.len()).map(|it| it as f64).collect());
    let across = if numbers.is_some() {
        padded(places.iter().copied(), 0.03)
    } else {
        -0.5..places.len() as f64 - 0.5
    };
    let named = if results.engines.len() > 1 { &results.engines[..] } else { &[] };
    let area = panels::legend(area, named.iter().map(String::as_str).enumerate())?;
    let mut chart = builder(&area).build_cartesian_2d(across, values.clone())?;
    let label = |&place: &f64| if numbers.is_some() { axis_number(place) } else { value_label(axis, place) };
    panels::mesh(&mut chart)
        .x_desc(fitted(&axis.path, 60))
        .x_labels(if numbers.is_some() { 9 } else { (places.len() + 1).min(7) })
        .x_label_formatter(&label)
        .y_labels(8)
        .y_label_formatter(&|&value| axis_number(value))
        .draw()?;

    let point = |place: usize| {
        let outcome = &results.outcomes[place];
        (places[results.grid.place(outcome.run, 0)], f64::from(outcome.measures[measure]))
    };
    // The first engine is drawn last, on top.
    for engine in (0..results.engines.len()).rev() {
        let color = series_color(engine);
        let mut own: Vec<_> = of_engine(results, engine).collect();
        own.sort_by(|&a, &b| point(a).0.total_cmp(&point(b).0));
        for stretch in own.split(|&place| !point(place).1.is_finite()) {
            let points = stretch.iter().map(|&place| point(place));
            if numbers.is_some() && stretch.len() > 1 {
                chart.draw_series(LineSeries::new(points.clone(), color.stroke_width(2)))?;
            }
            if own.len() <= MOST_MARKED || stretch.len() == 1 || numbers.is_none() {
                chart.draw_series(points.map(|point| Circle::new(point, 3, color.filled())))?;
            }
        }
        chart.draw_series(own.iter().filter(|&&place| !point(place).1.is_finite()).map(|&place| {
            let color = if results.outcomes[place].has_failed() { FAILED } else { color };
            EmptyElement::at((point(place).0, values.start))
                + Cross::new((0, -8 - 10 * engine as i32), 4, color)
        }))?;
    }
    let best = best(results).map(point).filter(|point| point.1.is_finite());
    chart.draw_series(best.map(|point| Circle::new(point, 8, WHITE.stroke_width(2))))?;
    Ok(())
}

/// The first varied value runs across, and the second up. Each gets a cell of the same size, however they are spaced.
fn heat_map(area: &Area, results: &Results, measure: usize, engine: usize) -> anyhow::Result<()> {
    let (axes, values) = (results.grid.axes, span(results, measure, 0.0));
    let (area, scale) = area.split_horizontally(area.dim_in_pixel().0 - SCALE_WIDTH);
    let [columns, rows] = [0, 1].map(|axis| axes[axis].values.len());
    let mut chart = builder(&area).build_cartesian_2d(-0.5..columns as f64 - 0.5, -0.5..rows as f64 - 0.5)?;
    let widest = axes[0].values.iter().map(|it| value_text(it).chars().count()).max().unwrap_or(1);
    panels::mesh(&mut chart)
        .disable_mesh()
        .set_all_tick_mark_size(3)
        .x_desc(fitted(&axes[0].path, 60))
        .y_desc(fitted(&axes[1].path, 40))
        .x_labels((columns + 1).min(64 / (widest + 1)))
        .x_label_formatter(&|&place| value_label(&axes[0], place))
        .y_labels((rows + 1).min(16))
        .y_label_formatter(&|&place| value_label(&axes[1], place))
        .draw()?;

    let (width, height) = chart.plotting_area().dim_in_pixel();
    let cell = (width / columns as u32, height / rows as u32);
    let middle =
        |place: usize| [0, 1].map(|axis| results.grid.place(results.outcomes[place].run, axis) as f64);
    let corners = |[x, y]: [f64; 2]| [(x - 0.5, y - 0.5), (x + 0.5, y + 0.5)];
    let cells = chart.plotting_area();
    for place in of_engine(results, engine) {
        let (outcome, [x, y]) = (&results.outcomes[place], middle(place));
        let value = f64::from(outcome.measures[measure]);
        if !value.is_finite() {
            let color = if outcome.has_failed() { FAILED } else { WEAK };
            cells.draw(&Cross::new((x, y), (cell.0.min(cell.1) / 4).clamp(1, 5), color))?;
            continue;
        }
        let share = (value - values.start) / (values.end - values.start);
        cells.draw(&Rectangle::new(corners([x, y]), heat(share).filled()))?;
        if cell.0 >= LABELLED_CELL.0 && cell.1 >= LABELLED_CELL.1 {
            let style =
                font(14, if share < 0.45 { WHITE } else { BLACK }).pos(Pos::new(HPos::Center, VPos::Center));
            let text = if value.fract() == 0.0 { axis_number(value) } else { figure(value) };
            cells.draw(&Text::new(text, (x, y), style))?;
        }
    }
    if let Some(best) = best(results).filter(|&it| results.grid.engine(results.outcomes[it].run) == engine) {
        // The backend draws every rectangle's outline one pixel wide.
        let [(left, bottom), (right, top)] = corners(middle(best));
        let around =
            [(left, bottom), (left, top), (right, top), (right, bottom), (left, bottom), (left, top)];
        for style in [BLACK.stroke_width(6), WHITE.stroke_width(2)] {
            cells.draw(&PathElement::new(around, style))?;
        }
    }
    if results.outcomes.iter().any(|it| it.measures[measure].is_finite()) {
        color_scale(&scale, values)
    } else {
        Ok(())
    }
}

/// Beside a heat map, and as high as it.
fn color_scale(area: &Area, values: Range<f64>) -> anyhow::Result<()> {
    const BANDS: i32 = 48;
    const LABELS: i32 = 5;
    let (top, bottom) = (TOP_MARGIN, area.dim_in_pixel().1 as i32 - AXIS_HEIGHT);
    let height = |part: i32, parts: i32| bottom - (bottom - top) * part / parts;
    for band in 0..BANDS {
        let color = heat(f64::from(band) / f64::from(BANDS - 1));
        area.draw(&Rectangle::new([(0, top), (18, height(band, BANDS))], color.filled()))?;
    }
    for label in 0..LABELS {
        let value = values.start + (values.end - values.start) * f64::from(label) / f64::from(LABELS - 1);
        let style = font(15, WEAK).pos(Pos::new(HPos::Left, VPos::Center));
        area.draw_text(&to_digits(value, 4), &style, (24, height(label, LABELS - 1)))?;
    }
    Ok(())
}

/// Places in the results.
fn of_engine(results: &Results, engine: usize) -> impl Iterator<Item = usize> {
    (0..results.outcomes.len()).filter(move |&it| results.grid.engine(results.outcomes[it].run) == engine)
}

fn best(results: &Results) -> Option<usize> {
    results.ranking().first().copied().filter(|&place| results.outcomes[place].measures[0].is_finite())
}

/// Of a measure over all engines, so that their panels can be compared.
fn span(results: &Results, measure: usize, margin: f64) -> Range<f64> {
    padded(results.outcomes.iter().map(|it| f64::from(it.measures[measure])), margin)
}

/// Never empty. `margin` is a share of its length.
fn padded(values: impl Iterator<Item = f64>, margin: f64) -> Range<f64> {
    let ends = values.filter(|it| it.is_finite()).map(|it| it.clamp(-1e30, 1e30)).map(|it| (it, it));
    let (low, high) = ends.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or((0.0, 1.0));
    let least =
        (LEAST_SPAN * low.abs().max(high.abs())).max(if low == 0.0 && high == 0.0 { 1.0 } else { 1e-9 });
    let margin = ((high - low) * margin).max((least - (high - low)) / 2.0);
    low - margin..high + margin
}

/// The label at a place along an axis that counts its values from 0.
fn value_label(axis: &Axis, place: f64) -> String {
    let is_whole = (place - place.round()).abs() < 1e-6 && place > -0.5;
    axis.values.get(place.round() as usize).filter(|_| is_whole).map_or(String::new(), |it| value_text(it))
}

fn value_text(value: &str) -> String {
    match value.parse::<f64>() {
        Ok(number) if value.len() > 6 => to_digits(number, 4),
        _ => fitted(value, 12),
    }
}

fn heat(share: f64) -> RGBColor {
    let place = share.clamp(0.0, 1.0) * (HEAT.len() - 1) as f64;
    let below = (place as usize).min(HEAT.len() - 2);
    let [red, green, blue] = [0, 1, 2].map(|channel| {
        let [from, to] = [below, below + 1].map(|stop| f64::from(HEAT[stop][channel]));
        (from + (to - from) * (place - below as f64)).round() as u8
    });
    RGBColor(red, green, blue)
}
