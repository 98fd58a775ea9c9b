//! What HTML pages and SVG charts share: names that stay text, colours, and the numbers on an axis.

use std::fmt::{self, Display, Write};

use enginebay_render::ENGINE_COLORS;
use enginebay_world::Color;
use plotters::style::RGBColor;

pub const GRID: RGBColor = RGBColor(0x2a, 0x30, 0x3d);
pub const WEAK: RGBColor = RGBColor(0x9a, 0xa5, 0xb9);

/// For the engines after the window's four: yellow, vermilion, violet and grey.
const MORE_COLORS: [Color; 4] = [
    Color([0xf0, 0xe4, 0x42]),
    Color([0xf0, 0x6a, 0x4a]),
    Color([0xa0, 0x8c, 0xff]),
    Color([0xc4, 0xcc, 0xd8]),
];
/// How many engines get a colour of their own.
pub const COLORS: usize = ENGINE_COLORS.len() + MORE_COLORS.len();

/// Appends a formatted line to a `String`.
macro_rules! put {
    ($text:expr, $($format:tt)*) => {{
        $text.push_str(&format!($($format)*));
        $text.push('\n');
    }};
}
pub(super) use put;

/// Shows as the same text in an element or a quoted attribute, of HTML or XML.
pub struct Text<T>(pub T);

impl<T: Display> Display for Text<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        enginebay_text::printable_lines(&self.0.to_string()).chars().try_for_each(|character| match character
        {
            '&' => f.write_str("&amp;"),
            '<' => f.write_str("&lt;"),
            '>' => f.write_str("&gt;"),
            '"' => f.write_str("&quot;"),
            '\'' => f.write_str("&#39;"),
            _ => f.write_char(in_xml(character)),
        })
    }
}

/// XML has no way to write two characters.
pub fn in_xml(character: char) -> char {
    if matches!(character, '\u{fffe}' | '\u{ffff}') { char::REPLACEMENT_CHARACTER } else { character }
}

/// The colour of the engine at that place in a list.
pub fn engine_color(index: usize) -> Color {
    [ENGINE_COLORS, MORE_COLORS].as_flattened()[index % COLORS]
}

/// The same, as CSS writes it.
pub fn css_color(index: usize) -> String {
    let Color([red, green, blue]) = engine_color(index);
    format!("#{red:02x}{green:02x}{blue:02x}")
}

/// A tick's value, without the digits that adding up steps leaves behind.
pub fn axis_number(value: f64) -> String {
    let rounded: f64 = format!("{value:.5e}").parse().unwrap_or(value);
    match rounded.abs() {
        ..1e-15 => "0".into(),
        1e-4..1e6 => rounded.to_string(),
        _ => format!("{rounded:e}"),
    }
}

/// The same to that many significant digits, of at most six.
pub fn to_digits(value: f64, digits: usize) -> String {
    axis_number(format!("{value:.*e}", digits - 1).parse().unwrap_or(value))
}

/// Cuts out the middle of a long name, since paths and settings differ at their ends.
pub fn elided(name: &str, length: usize) -> String {
    let letters: Vec<_> = name.chars().collect();
    if letters.len() <= length {
        return name.into();
    }
    let (head, tail) = (&letters[..length / 3], &letters[letters.len() + 1 - length * 2 / 3..]);
    head.iter().chain(&['…']).chain(tail).collect()
}
