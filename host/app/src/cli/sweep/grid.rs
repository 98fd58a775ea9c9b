//! The values that a sweep tries, and which run gets which.

use std::str::FromStr;

use enginebay_lab::PathValue;
use enginebay_scene::Json;
use enginebay_text::grouped;
use serde_json::Value;

/// The results are held until they can be ranked, and a heat map has a cell for each.
pub const MOST_RUNS: usize = 100_000;
/// Enough for any step that people ask for, and too few to show the rounding of 0.1 + 0.2.
const DIGITS: usize = 12;

/// `PATH=VALUES`.
#[derive(Clone, Debug)]
pub struct Axis {
    pub path: String,
    /// Each as `--with` would take it.
    pub values: Vec<String>,
}

impl FromStr for Axis {
    type Err = String;

    fn from_str(text: &str) -> Result<Axis, String> {
        let advice = "write PATH=VALUES, as in `ball.mass=1,2,5` or `ball.friction=0..1:11`";
        let PathValue { path, value } = text.parse().map_err(|_| advice)?;
        let is_range = value.contains("..") && !value.starts_with(['[', '{', '"']);
        Ok(Axis { path, values: if is_range { range(&value)? } else { list(&value)? } })
    }
}

impl Axis {
    /// Its values, if all are numbers.
    pub fn numbers(&self) -> Option<Vec<f64>> {
        self.values.iter().map(|value| number(value)).collect()
    }
}

/// A value as the scene gets it.
pub fn json(typed: &str) -> Value {
    let parsed = Json::new(typed, "").and_then(|json| json.parse());
    parsed.unwrap_or_else(|_| number(typed).map_or(typed.into(), Value::from))
}

fn number(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|it: &f64| it.is_finite())
}

/// `LOW..HIGH:COUNT`, evenly spaced and with both ends.
fn range(text: &str) -> Result<Vec<String>, String> {
    let advice = || "write a range as LOW..HIGH:COUNT, as in `0..1:11`".to_owned();
    let (ends, count) = text.rsplit_once(':').ok_or_else(advice)?;
    // `0...5` could end at 5 or at .5.
    let (low, high) = ends.split_once("..").filter(|_| !ends.contains("...")).ok_or_else(advice)?;
    let (low, high) = number(low).zip(number(high)).ok_or_else(advice)?;
    let count = number(count).filter(|it| it.fract() == 0.0 && *it >= 1.0);
    let count =
        count.ok_or("the COUNT of LOW..HIGH:COUNT is how many values to try: a whole number from 1")?;
    if count > MOST_RUNS as f64 {
        return Err(format!("that is more than the limit of {} runs", grouped(MOST_RUNS)));
    }
    let value = |index| {
        let share = f64::from(index) / (count - 1.0).max(1.0);
        let value = low * (1.0 - share) + high * share;
        let is_zero = value.abs() < low.abs().min(high.abs()) * 1e-12 || value == 0.0;
        let rounded = format!("{:.*e}", DIGITS - 1, if is_zero { 0.0 } else { value });
        number(&rounded).unwrap_or(value).to_string()
    };
    Ok((0..count as u32).map(value).collect())
}

/// Cuts at the commas that are in no brackets and no string.
fn list(text: &str) -> Result<Vec<String>, String> {
    let (mut depth, mut in_string, mut is_escaped) = (0, false, false);
    let values = text.split(|letter| {
        match letter {
            '"' if !is_escaped => in_string = !in_string,
            '[' | '{' if !in_string => depth += 1,
            ']' | '}' if !in_string => depth -= 1,
            _ => {}
        }
        is_escaped = in_string && !is_escaped && letter == '\\';
        letter == ',' && depth == 0 && !in_string
    });
    let mut values: Vec<_> = values.map(|value| value.trim().to_owned()).collect();
    values.pop_if(|last| last.is_empty());
    if values.iter().any(String::is_empty) { Err("one of the values is empty".into()) } else { Ok(values) }
}

/// `K/N`: every Nth run, from the Kth on. Neighbours in a grid cost about the same, so all shares do too.
#[derive(Clone, Copy, Debug, serde::Serialize)]
pub struct Shard {
    pub index: usize,
    pub count: usize,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Shard, &'static str> {
        let (index, count) = text.split_once('/').unwrap_or_default();
        let numbers = index.trim().parse().ok().zip(count.trim().parse().ok());
        let shard = numbers.map(|(index, count)| Shard { index, count });
        shard
            .filter(|it| (1..=it.count).contains(&it.index))
            .ok_or("write K/N with K from 1 to N, as in `2/8`")
    }
}

/// Every combination of the axes' values, on every engine. Runs count from 0: the last axis changes fastest, and the
/// engine slowest, so that a job keeps to one plugin for long.
pub struct Grid<'a> {
    pub axes: &'a [Axis],
    combinations: usize,
    pub runs: usize,
}

impl<'a> Grid<'a> {
    pub fn new(axes: &'a [Axis], engines: usize) -> Result<Grid<'a>, String> {
        let sizes =
            || axes.iter().map(|axis| axis.values.len()).chain([engines].into_iter().filter(|&it| it > 1));
        let Some(runs) = sizes().try_fold(1, usize::checked_mul).filter(|&runs| runs <= MOST_RUNS) else {
            let product = sizes().map(grouped).collect::<Vec<_>>().join(" x ");
            return Err(format!("{product} runs are more than the limit of {}", grouped(MOST_RUNS)));
        };
        Ok(Grid { axes, combinations: runs / engines, runs })
    }

    pub fn share(&self, shard: Option<Shard>) -> Vec<usize> {
        let Shard { index, count } = shard.unwrap_or(Shard { index: 1, count: 1 });
        (index - 1..self.runs).step_by(count).collect()
    }

    pub fn engine(&self, run: usize) -> usize {
        run / self.combinations
    }

    /// Which of an axis's values a run has.
    pub fn place(&self, run: usize, axis: usize) -> usize {
        let stride: usize = self.axes[axis + 1..].iter().map(|it| it.values.len()).product();
        run / stride % self.axes[axis].values.len()
    }

    pub fn values(&self, run: usize) -> Vec<PathValue> {
        let value = |(index, axis): (usize, &Axis)| PathValue {
            path: axis.path.clone(),
            value: axis.values[self.place(run, index)].clone(),
        };
        self.axes.iter().enumerate().map(value).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn values(text: &str) -> Result<String, String> {
        format!("a.b={text}").parse().map(|axis: Axis| axis.values.join(" | "))
    }

    #[test]
    fn values_are_a_list_or_a_range_with_both_ends() {
        for (typed, meant) in [
            ("1, 2,5,", "1 | 2 | 5"),
            ("0.1..0.5:5", "0.1 | 0.2 | 0.3 | 0.4 | 0.5"),
            ("0.3..-0.6:4", "0.3 | 0 | -0.3 | -0.6"),
            ("30..120:4", "30 | 60 | 90 | 120"),
            ("2..9:1", "2"),
            ("[0,-9.8],[0, -1.6]", "[0,-9.8] | [0, -1.6]"),
            (r#"{"hz":2,"damping":1},null"#, r#"{"hz":2,"damping":1} | null"#),
            (r#""a,\"..",static"#, r#""a,\".." | static"#),
        ] {
            assert_eq!(values(typed).as_deref(), Ok(meant));
        }
        for typed in
            ["", "1,,2", "0..1", "0..1:0", "0..1:0.1", "a..b:3", "0...5:3", "0..inf:2", "0..1:100001"]
        {
            assert!(values(typed).is_err(), "{typed}");
        }
    }
}
