//! Numbers as people read them.

use enginebay_scene::Units;

use crate::wording::{followed_by, with_decimals};

/// The symbol for a scene's unit of length.
pub fn length_unit(units: Units) -> &'static str {
    if units.pixels_per_metre == 1.0 { "m" } else { "px" }
}

/// The symbol for its unit of speed.
pub fn speed_unit(units: Units) -> &'static str {
    if units.pixels_per_metre == 1.0 { "m/s" } else { "px/s" }
}

/// A time to three figures or so. All are in milliseconds, so that they compare at a glance.
pub fn milliseconds(seconds: f64) -> String {
    in_milliseconds(seconds) + " ms"
}

/// The same without its unit.
pub fn in_milliseconds(seconds: f64) -> String {
    let time = seconds * 1e3;
    let decimals = [100.0, 10.0, 1.0].into_iter().filter(|&bound| time < bound).count();
    format!("{time:.decimals$}")
}

/// To that many significant figures, or all of a large number, with no zeros at the end of a fraction.
pub fn rounded(value: f64, figures: i32) -> String {
    if value == 0.0 {
        return "0".into();
    }
    let size = value.abs().log10().floor() as i32;
    if !(-6..9).contains(&size) {
        return format!("{value:.1e}");
    }
    let text = format!("{value:.*}", (figures - 1 - size).max(0) as usize);
    if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.').into() } else { text }
}

/// The prefix that suits a value, from micro to giga, and what it stands for.
pub fn prefix_for(value: f64) -> (&'static str, f64) {
    let larger = [("G", 1e9), ("M", 1e6), ("k", 1e3), ("", 1.0), ("m", 1e-3)];
    larger.into_iter().find(|&(_, size)| value.abs() >= 0.9995 * size).unwrap_or(("µ", 1e-6))
}

/// Three figures and a prefix: 41.2 kJ, 0.5 µm. Less than a thousandth of the least prefix is zero.
pub fn with_prefix(value: f64, unit: &str) -> String {
    let (prefix, size) = prefix_for(value);
    if value.abs() < 1e-9 { "0".into() } else { format!("{} {prefix}{unit}", rounded(value / size, 3)) }
}

/// A quantity of a run, to that many figures: 31.2 m, 60°, 3. What rounding errors leave of zero is zero.
pub fn in_unit(value: f64, unit: &str, figures: i32) -> String {
    followed_by(&rounded(if value.abs() < 1e-6 { 0.0 } else { value }, figures), unit)
}

/// With a steady number of decimals, so that a moving figure does not jump, and no sign on zero.
pub fn fixed(value: impl Into<f64>, decimals: usize) -> String {
    let value = value.into();
    with_decimals(value, if value.abs() >= 1e3 { 0 } else { decimals })
}

#[cfg(test)]
mod tests {
    use enginebay_text::grouped;

    use super::*;

    #[test]
    fn figures_are_easy_to_read() {
        assert_eq!([0, 999, 1000, 12_003_045].map(grouped), ["0", "999", "1,000", "12,003,045"]);
        assert_eq!([0.000_041, 0.001_234, 0.2].map(milliseconds), ["0.041 ms", "1.23 ms", "200 ms"]);
        let numbers = [0.0, -9.81, 120.0, 0.05, 12_345.6, 3e20].map(|number| rounded(number, 3));
        assert_eq!(numbers, ["0", "-9.81", "120", "0.05", "12346", "3.0e20"]);
        assert_eq!([rounded(-0.0, 4), fixed(-0.0, 2), fixed(-0.004, 2)], ["0", "0.00", "0.00"]);
        let lengths = [0.0, 5e-7, 0.012_34, 0.9999, -41_230.0].map(|length| with_prefix(length, "m"));
        assert_eq!(lengths, ["0", "0.5 µm", "12.3 mm", "1 m", "-41.2 km"]);
    }
}
