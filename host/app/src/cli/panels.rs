//! A chart in SVG that is a grid of panels under a header.

use enginebay_text::printable;
use plotters::chart::MeshStyle;
use plotters::coord::Shift;
use plotters::coord::ranged1d::ValueFormatter;
use plotters::prelude::*;

use super::markup::{GRID, WEAK, elided, engine_color, in_xml};

// Pixels.
const PANEL: (u32, u32) = (720, 440);
const MARGIN: i32 = 24;
const HEADER_LINE: u32 = 22;
pub const TOP_MARGIN: i32 = 8;
pub const AXIS_HEIGHT: i32 = 46;

/// Panels side by side.
pub const MOST_COLUMNS: usize = 2;

const BACKGROUND: RGBColor = RGBColor(0x0e, 0x11, 0x17);
const STRONG: RGBColor = RGBColor(0xdd, 0xe3, 0xee);

pub type Area<'s> = DrawingArea<SVGBackend<'s>, Shift>;

/// The header is a title and the lines under it. `panel` draws the one at a place, below its title.
pub fn draw(
    header: &[&str],
    titles: &[String],
    columns: usize,
    panel: impl Fn(usize, &Area) -> anyhow::Result<()>,
) -> anyhow::Result<String> {
    let (rows, top) = (titles.len().div_ceil(columns), 28 + HEADER_LINE * header.len() as u32);
    let mut svg = String::new();
    let size = (PANEL.0 * columns as u32, top + PANEL.1 * rows as u32);
    let whole = SVGBackend::with_string(&mut svg, size).into_drawing_area();
    whole.fill(&BACKGROUND)?;
    whole.draw_text(&fitted(header[0], 64), &font(23, STRONG), (MARGIN, 18))?;
    for (line, text) in (0..).zip(&header[1..]) {
        whole.draw_text(&fitted(text, 120), &font(15, WEAK), (MARGIN, 48 + HEADER_LINE as i32 * line))?;
    }
    let areas = whole.margin(top, 0, 0, 0).split_evenly((rows.max(1), columns));
    for (place, (title, area)) in titles.iter().zip(areas).enumerate() {
        area.draw_text(&fitted(title, 80), &font(19, STRONG), (MARGIN, 14))?;
        panel(place, &area.margin(38, 10, 8, 8))?;
    }
    whole.present()?;
    drop(whole);
    Ok(svg)
}

/// Draws each engine's colour and label, and returns the area that is left below them.
pub fn legend<'s, 'l>(
    area: &Area<'s>,
    engines: impl ExactSizeIterator<Item = (usize, &'l str)>,
) -> anyhow::Result<Area<'s>> {
    let (legend, rest) = area.split_vertically(24 * engines.len().div_ceil(4) as u32);
    for (place, (engine, label)) in (0..).zip(engines) {
        let (x, y) = (76 + 156 * (place % 4), 4 + 24 * (place / 4));
        legend.draw(&Rectangle::new([(x, y + 3), (x + 14, y + 7)], series_color(engine).filled()))?;
        legend.draw_text(&fitted(label, 19), &font(15, STRONG), (x + 20, y))?;
    }
    Ok(rest)
}

/// Of the engine at that place in a list.
pub fn series_color(engine: usize) -> RGBColor {
    let [red, green, blue] = engine_color(engine).0;
    RGBColor(red, green, blue)
}

pub fn builder<'a, 'b, 's>(area: &'a Area<'s>) -> ChartBuilder<'a, 'b, SVGBackend<'s>> {
    let mut builder = ChartBuilder::on(area);
    builder.margin_top(TOP_MARGIN).margin_right(20).x_label_area_size(AXIS_HEIGHT).y_label_area_size(84);
    builder
}

/// A panel's grid and axes, in the style of every chart.
pub fn mesh<'a, 'b, 's: 'a, X, Y>(
    chart: &'b mut ChartContext<'a, SVGBackend<'s>, Cartesian2d<X, Y>>,
) -> MeshStyle<'a, 'b, X, Y, SVGBackend<'s>>
where
    X: Ranged<ValueType = f64> + ValueFormatter<f64>,
    Y: Ranged<ValueType = f64> + ValueFormatter<f64>,
{
    let mut mesh = chart.configure_mesh();
    mesh.max_light_lines(0).bold_line_style(GRID).axis_style(GRID);
    mesh.label_style(font(15, WEAK)).axis_desc_style(font(17, STRONG));
    mesh
}

/// A user's text, in at most that many characters. The backend escapes markup.
pub fn fitted(text: &str, length: usize) -> String {
    elided(&printable(text), length).chars().map(in_xml).collect()
}

pub fn font(size: u32, color: RGBColor) -> TextStyle<'static> {
    ("sans-serif", size).into_font().color(&color)
}
