//! A figure against simulated time, with a line for each engine, in SVG.

use plotters::prelude::*;

use crate::cli::markup::{GRID, WEAK, axis_number};
use crate::cli::panels::series_color;

const SIZE: (u32, u32) = (500, 250);
/// Figures that differ by less than this share are plotted as equal, and not as rounding noise blown up.
const LEAST_SPAN: f64 = 1e-3;
/// A logarithmic scale ends here at the most, since no ticks can be found for an infinite one.
const HIGHEST: f64 = 1e30;

/// How values become heights.
#[derive(Clone, Copy)]
pub enum Scale {
    FromZero,
    /// From the least value to the greatest.
    Fitted,
    /// Logarithmic, with a dashed line at that value if it is above zero.
    Decades {
        mark: f64,
    },
}

/// An engine's place in the list, and its times and values.
pub type Line = (usize, Vec<(f64, f64)>);

/// Holds no text but numbers. `None` if there is nothing to plot.
pub fn draw(lines: &[Line], scale: Scale) -> anyhow::Result<Option<String>> {
    let points = lines.iter().flat_map(|(_, points)| points).filter(|(_, value)| value.is_finite());
    let end = points.clone().map(|&(time, _)| time).fold(0.0, f64::max);
    if end == 0.0 {
        return Ok(None);
    }
    let values = points.map(|&(_, value)| value);
    let (low, high) = scale.range(values.clone().fold(f64::MAX, f64::min), values.fold(f64::MIN, f64::max));
    let is_logarithmic = matches!(scale, Scale::Decades { .. });
    let height = |value: f64| if is_logarithmic { value.min(HIGHEST).log10().max(low) } else { value };

    let mut svg = String::new();
    let area = SVGBackend::with_string(&mut svg, SIZE).into_drawing_area();
    let mut chart = ChartBuilder::on(&area)
        .margin(10)
        .margin_right(22)
        .x_label_area_size(22)
        .y_label_area_size(58)
        .build_cartesian_2d(0.0..end, low..high)?;
    chart
        .configure_mesh()
        .max_light_lines(0)
        .bold_line_style(GRID)
        .axis_style(GRID)
        .label_style(("sans-serif", 15, &WEAK))
        .x_labels(7)
        .x_label_formatter(&|&time| format!("{} s", axis_number(time)))
        .y_labels(if is_logarithmic { ((high - low) as usize + 1).min(8) } else { 7 })
        .y_label_formatter(&|&height| axis_number(if is_logarithmic { 10f64.powf(height) } else { height }))
        .draw()?;
    if let Scale::Decades { mark } = scale
        && mark > 0.0
    {
        chart.draw_series(DashedLineSeries::new(
            [0.0, end].map(|time| (time, height(mark))),
            5,
            5,
            WEAK.into(),
        ))?;
    }
    // The first engine is drawn last, on top.
    for (engine, points) in lines.iter().rev() {
        let points =
            points.iter().filter(|(_, value)| value.is_finite()).map(|&(time, it)| (time, height(it)));
        chart.draw_series(LineSeries::new(points, series_color(*engine).stroke_width(2)))?;
    }
    area.present()?;
    drop((chart, area));
    Ok(Some(svg))
}

impl Scale {
    /// The heights of the bottom and the top, which are never equal.
    fn range(self, least: f64, most: f64) -> (f64, f64) {
        match self {
            Scale::FromZero => (0.0, if most > 1e-9 { most * 1.05 } else { 1.0 }),
            Scale::Fitted => {
                let margin = ((most - least) / 20.0).max(LEAST_SPAN * most.abs()).max(1e-6);
                (least - margin, most + margin)
            }
            Scale::Decades { mark } => {
                let mark = mark.min(HIGHEST);
                let high = most.max(2.0 * mark).clamp(1e-6, HIGHEST).log10().ceil();
                (if mark > 0.0 { (mark.log10().floor() - 2.0).max(high - 12.0) } else { high - 7.0 }, high)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tolerance_that_overflows_still_gives_a_plot() {
        let scale = Scale::Decades { mark: f64::INFINITY };
        assert_eq!(scale.range(0.0, 1.0), (28.0, 30.0));
        assert!(draw(&[(0, vec![(0.0, 0.0), (1.0, 1.0)])], scale).unwrap().is_some());
    }
}
