//! Reads and changes the JSON of one entry. Lengths are in the scene's units, and angles in degrees.

use enginebay_scene::Units;
use kurbo::{Affine, Point, Vec2};
use serde_json::{Value, json};

/// The keys that make copies of an entry.
pub const PATTERNS: [&str; 4] = ["grid", "stack", "pyramid", "scatter"];
/// The keys that give an entry parts.
pub const ASSEMBLIES: [&str; 7] = ["car", "ragdoll", "rope", "bridge", "cloth", "soft_body", "walls"];
/// The assemblies that reach from one point to another.
pub const SPANS: [&str; 2] = ["rope", "bridge"];
pub const OUTLINES: [&str; 6] = ["box", "circle", "capsule", "polygon", "chain", "segment"];
/// The outlines that are lists of points.
pub const POINT_LISTS: [&str; 3] = ["polygon", "chain", "segment"];

/// How many decimals the editor writes.
#[derive(Clone, Copy, Debug)]
pub struct Decimals(i32);

impl Decimals {
    /// For angles, directions and ratios.
    pub const PLAIN: Decimals = Decimals(4);

    /// For lengths: down to a tenth of a millimetre or so.
    pub fn of(units: Units) -> Decimals {
        Decimals((4 - units.pixels_per_metre.log10().floor() as i32).max(0))
    }

    /// Keeps at most the seven figures that an engine's `f32` has.
    pub fn round(self, number: f64) -> f64 {
        let power = 10f64.powi(self.0.min(6 - number.abs().max(1.0).log10().floor() as i32).max(0));
        (number * power).round() / power + 0.0
    }

    pub fn round_point(self, point: Point) -> Point {
        Point::new(self.round(point.x), self.round(point.y))
    }

    pub fn number(self, number: f64) -> Value {
        exact(self.round(number))
    }

    pub fn pair(self, pair: impl Into<(f64, f64)>) -> Value {
        let (x, y) = pair.into();
        json!([self.number(x), self.number(y)])
    }

    /// Sets a number, unless it stays what it was or what it is by default.
    pub fn put_number(self, entry: &mut Value, key: &str, new: f64, default: f64) {
        if !is_same(entry[key].as_f64().unwrap_or(default), new) {
            entry[key] = self.number(new);
        }
    }

    /// Sets a pair whose default is zero. A half that stays what it was keeps all its digits.
    pub fn put_pair(self, entry: &mut Value, key: &str, new: impl Into<(f64, f64)>) {
        let (old, (x, y)) = (point(&entry[key]), new.into());
        if !is_same(old.x, x) || !is_same(old.y, y) {
            let half = |old, new| if is_same(old, new) { exact(old) } else { self.number(new) };
            entry[key] = json!([half(old.x, x), half(old.y, y)]);
        }
    }
}

fn is_same(a: f64, b: f64) -> bool {
    (a - b).abs() <= 1e-9 * a.abs().max(1.0)
}

/// To two figures.
pub fn round_figure(number: f64) -> f64 {
    format!("{number:.1e}").parse().unwrap_or(number)
}

/// A whole number has no decimal point.
pub fn exact(number: f64) -> Value {
    if number.fract() == 0.0 && number.abs() < 1e15 { json!(number as i64) } else { json!(number) }
}

/// The value at keys that are joined by dots; null if there is none.
pub fn at<'v>(entry: &'v Value, keys: &str) -> &'v Value {
    keys.split_terminator('.').fold(entry, |value, key| &value[key])
}

/// Whether there is a spring, a motor or a fill. `false` says that there is none, as leaving it out does.
pub fn is_on(value: &Value) -> bool {
    !matches!(value, Value::Null | Value::Bool(false))
}

/// Zero if it is left out.
pub fn point(pair: &Value) -> Point {
    Point::new(number(&pair[0]), number(&pair[1]))
}

/// Zero if it is left out.
pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or(0.0)
}

pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// A name, or each of a list of names.
pub fn names(value: &Value) -> Vec<&str> {
    value.as_str().into_iter().chain(items(value).iter().filter_map(Value::as_str)).collect()
}

/// A keyword, which a file may have in any case.
pub fn keyword(value: &Value) -> Option<String> {
    value.as_str().map(|word| word.trim().to_ascii_lowercase())
}

/// The first of these keys that the entry has.
pub fn which(entry: &Value, keys: &[&'static str]) -> Option<&'static str> {
    keys.iter().copied().find(|&key| !entry[key].is_null())
}

/// What sort of body or joint it is, in the file's word.
pub fn noun(entry: &Value) -> String {
    let key = which(entry, &ASSEMBLIES).or(which(entry, &OUTLINES));
    let joint = || keyword(&entry["kind"]).filter(|_| entry["b"].is_string() || entry["joints"].is_array());
    key.map(str::to_owned).or_else(joint).unwrap_or_else(|| "body".into())
}

/// From a body's frame to the world's.
pub fn pose(body: &Value) -> Affine {
    placed(point(&body["position"]).to_vec2(), number(&body["angle"]))
}

/// From a shape's frame to its body's.
pub fn shape_pose(shape: &Value) -> Affine {
    placed(point(&shape["offset"]).to_vec2(), number(&shape["rotation"]))
}

pub fn placed(origin: Vec2, degrees: f64) -> Affine {
    Affine::translate(origin) * Affine::rotate(degrees.to_radians())
}

/// A body's `shapes`, or else the body itself, whose shape is inline.
pub fn shapes(body: &Value) -> &[Value] {
    body["shapes"].as_array().map_or(std::slice::from_ref(body), Vec::as_slice)
}

pub fn shapes_mut(body: &mut Value) -> &mut [Value] {
    match body["shapes"].is_array() {
        true => body["shapes"].as_array_mut().map_or(&mut [], Vec::as_mut_slice),
        false => std::slice::from_mut(body),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_written_without_noise_and_untouched_ones_keep_their_digits() {
        let metres = Decimals::of(Units::default());
        let written = [-4.371139e-8, 0.30000001192, 2.0, 1234.56006].map(|it| metres.number(it).to_string());
        assert_eq!(written, ["0", "0.3", "2", "1234.56"]);
        let mut entry = json!({ "position": [0.123456789, 1] });
        metres.put_pair(&mut entry, "position", (0.123456789, 2.500001));
        metres.put_number(&mut entry, "angle", 0.0, 0.0);
        assert_eq!(entry, json!({ "position": [0.123456789, 2.5] }));
    }
}
