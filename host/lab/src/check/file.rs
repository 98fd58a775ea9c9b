//! From the text of a file to its cases: each entry is expanded by its `each`, read, and then tried without an engine.

use std::collections::BTreeSet;

use enginebay_api::Feature;
use enginebay_physics::MOST_THREADS;
use enginebay_scene::{CaseEdit, Json, Named, SceneError};
use enginebay_text::{advice, grouped, nearest, shortened};
use enginebay_world::quantity::Expectation;
use enginebay_world::{Settings, World};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::Case;
use super::case::Stage;

/// In one file, with all that `each` makes.
const MOST_CASES: usize = 10_000;
/// Ticks and edits in one run of a case.
const MOST_WORK: f64 = 1e6;
const LONGEST_NAME: usize = 100;

/// The keys of a scene that a case has no use for, and what to do instead.
const REFUSED_KEYS: [(&str, &str); 6] = [
    ("units", "a case is always in metres, with y up"),
    ("include", "a case holds its whole scene"),
    ("expect", "put it in a stage"),
    ("seconds", "put it in a stage"),
    ("steps", "give a stage its `seconds`"),
    ("hz", "give the case `rates`"),
];

/// A field of one case, by its path from that case, and what is wrong with it.
struct Flaw {
    field: String,
    problem: String,
}

type Checked<T = ()> = Result<T, Flaw>;

fn flaw(field: impl ToString, problem: impl ToString) -> Flaw {
    Flaw { field: field.to_string(), problem: problem.to_string() }
}

fn require(holds: bool, field: impl ToString, problem: impl ToString) -> Checked {
    if holds { Ok(()) } else { Err(flaw(field, problem)) }
}

/// An error about a text that was made from the case's `field`.
fn flaw_within(field: &str, error: &anyhow::Error) -> Flaw {
    match error.downcast_ref::<SceneError>() {
        Some(error) => flaw(format!("{field}.{}", error.field), &error.problem),
        None => flaw(field, format!("{error:#}")),
    }
}

pub fn parse(text: &str, origin: &str) -> Result<Vec<Case>, SceneError> {
    parse_with(text, origin, check)
}

/// For the bundled files, which a test checks.
pub fn parse_unchecked(text: &str, origin: &str) -> Result<Vec<Case>, SceneError> {
    parse_with(text, origin, |_| Ok(()))
}

fn parse_with(text: &str, origin: &str, check: fn(&Case) -> Checked) -> Result<Vec<Case>, SceneError> {
    let json = Json::new(text, origin)?;
    let entries: Vec<_> = match json.parse()? {
        Value::Array(list) => {
            list.into_iter().enumerate().map(|(place, it)| (format!("[{place}]"), it)).collect()
        }
        one => vec![(String::new(), one)],
    };
    let (mut cases, mut names) = (Vec::new(), BTreeSet::new());
    for (path, mut entry) in entries {
        let placed = |Flaw { field, problem }| json.error_within(&format!("{path}.{field}"), &problem);
        let rows = take_rows(&mut entry).map_err(placed)?;
        for place in 0..rows.len().max(1) {
            let mut take = || {
                require(
                    cases.len() < MOST_CASES,
                    "",
                    format!("a file holds at most {} cases", grouped(MOST_CASES)),
                )?;
                let case = read(rows.get(place).map_or_else(|| entry.clone(), |row| filled(&entry, row)))?;
                require(names.insert(case.name.clone()), "name", "an earlier case has that name")?;
                check(&case).map(|()| cases.push(case))
            };
            let of_row = if rows.is_empty() { String::new() } else { format!(" (with each[{place}])") };
            take().map_err(|it| placed(flaw(it.field, it.problem + &of_row)))?;
        }
    }
    if cases.is_empty() { Err(SceneError::of_file(origin, "holds no case")) } else { Ok(cases) }
}

/// Takes the entry's `each` out of it.
fn take_rows(entry: &mut Value) -> Checked<Vec<Map<String, Value>>> {
    let form = "a case is an object with `name`, `scene` and `stages`";
    let fields = entry.as_object_mut().ok_or_else(|| flaw("", form))?;
    require(!fields.contains_key("bodies"), "", format!("this is a scene; {form}"))?;
    let Some(each) = fields.remove("each") else { return Ok(Vec::new()) };
    let rows = serde_json::from_value(each).ok().filter(|rows: &Vec<_>| !rows.is_empty());
    rows.ok_or_else(|| flaw("each", "must be a list of one or more objects"))
}

/// A value with those of a row in place of `$key`. `...$key`, as a key or in a list, gives the members of the row's
/// object or list, or none if the row lacks it.
fn filled(value: &Value, row: &Map<String, Value>) -> Value {
    let spread = |text: &str| text.strip_prefix("...$").map(|key| row.get(key).unwrap_or(&Value::Null));
    match value {
        Value::String(text) => match text.strip_prefix('$').and_then(|key| row.get(key)) {
            Some(whole) => whole.clone(),
            None => filled_text(text, row).into(),
        },
        Value::Array(items) => {
            let members = |item: &Value| match item.as_str().and_then(spread) {
                Some(Value::Array(list)) => list.clone(),
                Some(Value::Null) => Vec::new(),
                Some(other) => vec![other.clone()],
                None => vec![filled(item, row)],
            };
            items.iter().flat_map(members).collect()
        }
        Value::Object(fields) => {
            let own = fields.iter().filter(|(key, _)| spread(key).is_none());
            let given = fields.keys().filter_map(|key| spread(key)?.as_object()).flatten();
            let own = own.map(|(key, value)| (key.clone(), filled(value, row)));
            own.chain(given.map(|(key, value)| (key.clone(), value.clone()))).collect()
        }
        _ => value.clone(),
    }
}

fn filled_text(text: &str, row: &Map<String, Value>) -> String {
    let mut pieces = text.split('$');
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (key, rest) =
            piece.split_at(piece.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(piece.len()));
        filled += &match row.get(key) {
            Some(Value::String(value)) => format!("{value}{rest}"),
            Some(value) => format!("{value}{rest}"),
            None => format!("${piece}"),
        };
    }
    filled
}

fn read(written: Value) -> Checked<Case> {
    match Case::deserialize(&written) {
        Ok(case) => Ok(Case { written, ..case }),
        // The reader of texts has the path to the field, and the better words.
        Err(error) => Err(match Json::new(&written.to_string(), "").and_then(|json| json.parse::<Case>()) {
            Err(error) => flaw(error.field, error.problem),
            Ok(_) => flaw("", error),
        }),
    }
}

fn check(case: &Case) -> Checked {
    let is_name = (1..=LONGEST_NAME).contains(&case.name.chars().count())
        && !case.name.contains(|c: char| c.is_control() || c == ',');
    require(is_name, "name", format!("must have 1 to {LONGEST_NAME} characters, and no comma"))?;
    let features: Vec<_> = Feature::ALL.iter().map(|feature| feature.name()).collect();
    for (place, name) in case.features.iter().enumerate() {
        let problem = format!("unknown feature \"{}\"; {}", shortened(name), advice(name, &features));
        require(Feature::named(name).is_some(), format!("features[{place}]"), problem)?;
    }
    require(!case.native || !case.features.is_empty(), "native", "needs `features`, to which it applies")?;
    let has_threads = case.threads.is_none_or(|count| (1..=MOST_THREADS).contains(&count));
    require(has_threads, "threads", format!("must be from 1 to {MOST_THREADS}"))?;
    require(!case.rates.is_empty(), "rates", "must hold at least one rate")?;
    for (place, &hz) in case.rates.iter().enumerate() {
        Settings { hz, ..Settings::default() }
            .check()
            .map_err(|it| flaw(format!("rates[{place}]"), it.problem))?;
    }
    let expects = case.stages.last().is_some_and(|stage| !stage.expect.is_empty());
    require(expects, "stages", "must end in a stage with an `expect`")?;
    check_length(case)?;
    rehearse(case, check_scene(case)?)
}

fn check_length(case: &Case) -> Checked {
    let (mut hz, mut work) = (case.rates.iter().copied().fold(0.0, f64::max), 0.0);
    for (place, stage) in case.stages.iter().enumerate() {
        let is_time = stage.seconds.is_none_or(|seconds| seconds >= 0.0);
        require(is_time, format!("stages[{place}].seconds"), "must not be negative")?;
        require(stage.times > 0, format!("stages[{place}].times"), "must be at least 1")?;
        let has_words = stage.unless_notice.iter().all(|word| !word.trim().is_empty());
        require(has_words, format!("stages[{place}].unless_notice"), "must not hold an empty word")?;
        hz = stage.edits.iter().fold(hz, |hz, edit| if let CaseEdit::Hz(new) = *edit { new } else { hz });
        work += f64::from(stage.times) * (stage.ticks(hz) as f64 + stage.edits.len() as f64).max(1.0);
        let problem = format!("takes the case past its limit of {} ticks and edits", grouped(MOST_WORK));
        require(work <= MOST_WORK, format!("stages[{place}]"), problem)?;
    }
    Ok(())
}

fn check_scene(case: &Case) -> Checked<World> {
    for key in case.scene.keys() {
        let refused = REFUSED_KEYS.iter().find(|(known, _)| known.eq_ignore_ascii_case(key));
        refused.map_or(Ok(()), |(_, instead)| {
            Err(flaw(format!("scene.{key}"), format!("has no place here: {instead}")))
        })?;
    }
    case.parse_scene(case.first_rate()).map(|scene| scene.world).map_err(|error| {
        let mut flaw = flaw_within("scene", &error);
        // The floor is the first of the bodies, and the file does not have it.
        let body = flaw.field.strip_prefix("scene.bodies[").and_then(|rest| rest.split_once(']'));
        if let Some((Ok(place), rest)) = body.filter(|_| case.floor).map(|it| (it.0.parse::<usize>(), it.1)) {
            flaw.field = format!("scene.bodies[{}]{rest}", place.saturating_sub(1));
        }
        flaw
    })
}

/// Makes every edit, and checks that each name is one that the world has at some stage.
fn rehearse(case: &Case, mut world: World) -> Checked {
    let mut labels = Labels::default();
    let lines = case.stages.iter().enumerate().flat_map(|(place, Stage { expect, .. })| {
        expect.iter().enumerate().map(move |(line, it)| (format!("stages[{place}].expect[{line}]"), it))
    });
    let mut unproved: Vec<(String, &Expectation)> = lines.collect();
    let mut learn = |world: &World, labels: &mut Labels| {
        labels.bodies.extend(world.bodies().map(|body| body.label()));
        labels.joints.extend(world.joints().map(|joint| joint.label()));
        unproved.retain(|(_, expectation)| expectation.check(world).is_err());
    };
    learn(&world, &mut labels);
    for (place, stage) in case.stages.iter().enumerate() {
        // A second round shows whether the edits can be repeated.
        let rounds = (0..stage.times.min(2)).flat_map(|_| stage.edits.iter().enumerate());
        for (index, edit) in rounds {
            let field = format!("stages[{place}].do[{index}]");
            edit.named().map_or(Ok(()), |named| labels.check(named, &field))?;
            let adds = matches!(edit, CaseEdit::Add(_));
            let field = if adds { field + ".add" } else { field };
            edit.apply(&mut world).map_err(|error| flaw_within(&field, &error))?;
            if adds {
                learn(&world, &mut labels);
            }
        }
    }
    unproved.into_iter().try_for_each(|(field, it)| it.check(&world).map_err(|mistake| flaw(field, mistake)))
}

/// Of all that a case's world has held so far.
#[derive(Default)]
struct Labels {
    bodies: BTreeSet<String>,
    joints: BTreeSet<String>,
}

impl Labels {
    fn check(&self, named: Named, field: &str) -> Checked {
        let (noun, name, known) = match named {
            Named::Bodies(name) => ("body", name, &self.bodies),
            Named::Joints(name) => ("joint", name, &self.joints),
        };
        if known.iter().any(|label| named.covers(label)) {
            return Ok(());
        }
        let parts = format!("{name}.");
        let meant = match known.iter().any(|label| label.starts_with(&parts)) {
            true => Some(parts + "*"),
            false => nearest(name, known.iter().map(String::as_str)).map(String::from),
        };
        let advice = meant.map_or(String::new(), |meant| format!("; did you mean `{meant}`?"));
        Err(flaw(field, format!("no {noun} is called \"{}\"{advice}", shortened(name))))
    }
}
