//! The properties of the entries that make many bodies.

use enginebay_scene::edit::EntryId;
use kurbo::Affine;
use serde_json::{Value, json};

use super::super::entry::{self, PATTERNS, SPANS, exact, which};
use super::super::transform::USUAL_WHEELBASE;
use super::form::{Field, Form, Typed};
use super::joint;

const PATTERN_NAMES: [&str; 5] = ["None", "Grid", "Stack", "Pyramid", "Scatter"];

fn count(name: &str) -> Field<'_> {
    Field::new(name, "").whole().at_least(1.0)
}

/// For each sort of assembly among the entries, the rows of those of that sort.
pub fn assemblies(form: &mut Form, ids: &[EntryId]) {
    let (model, (length, _)) = (form.model, form.units());
    let size = |name| Field::new(name, length).at_least(0.0);
    for key in entry::ASSEMBLIES {
        let ids = Vec::from_iter(ids.iter().copied().filter(|&id| !model.entry(id)[key].is_null()));
        let at = |field: &str| format!("{key}.{field}");
        form.with(&ids, |form| {
            form.heading(&(key[..1].to_uppercase() + &key[1..].replace('_', " ")));
            match key {
                "car" => car(form, &ids),
                "ragdoll" => {
                    form.number(Field::new("Scale", "×").at_least(0.0), &at("scale"), 1.0);
                    let help = "As a share of the torque that holds a limb level.";
                    form.number(
                        Field::new("Joint friction", "").at_least(0.0).help(help),
                        &at("joint_friction"),
                        0.1,
                    );
                }
                "walls" => {
                    form.pair(size("Inside"), &at("size"), [0.0; 2]);
                    form.number(size("Thickness").placeholder("automatic"), &at("thickness"), 0.0);
                }
                _ if SPANS.contains(&key) => {
                    form.number(count("Links"), &at("links"), 1.0);
                    form.number(Field::new("Sag", length), &at("sag"), 0.0);
                    form.number(size("Thickness").placeholder("automatic"), &at("thickness"), 0.0);
                    form.number(
                        Field::new("Breaks at", "N").at_least(0.0).placeholder("never"),
                        "joints.all.break_force",
                        0.0,
                    );
                }
                _ => {
                    form.number(count("Columns"), &at("columns"), 1.0);
                    form.number(count("Rows"), &at("rows"), 1.0);
                }
            }
        });
    }
}

fn car(form: &mut Form, ids: &[EntryId]) {
    let (model, (length, speed)) = (form.model, form.units());
    let size = |name| Field::new(name, length).at_least(0.0);
    let wheelbase = form.value("car.wheelbase").as_f64().unwrap_or(USUAL_WHEELBASE * model.metre());
    let radius = form.value("car.wheel_radius").as_f64().unwrap_or(wheelbase / 5.0);
    let Some(axle) = model.joints_of(ids[0]).next().map(|joint| joint.def()) else { return };
    form.number(size("Wheelbase"), "car.wheelbase", wheelbase);
    form.number(size("Wheel radius"), "car.wheel_radius", radius);
    form.number(
        Field::new("Wheel drop", length).help("How far the axles are below its position."),
        "car.drop",
        radius,
    );
    let torque = Field::new("Torque", "N m")
        .at_least(0.0)
        .help("Of each wheel. Left empty, it is enough to climb 35°.");
    form.number(torque, "car.torque", axle.motor.max_force.into());
    form.number(
        Field::new("Starting speed", speed)
            .help("What its motors drive at until a key or an action sets them."),
        "car.speed",
        0.0,
    );

    let (hz, damping) = (f64::from(axle.spring.hz), f64::from(axle.spring.damping));
    let springs = [
        (Field::new("Suspension", "Hz").help("The higher, the stiffer."), "hz", hz),
        (Field::new("Its damping", "").help("At 1 it no longer overshoots."), "damping", damping),
    ];
    for (field, key, actual) in springs {
        let keys = format!("joints.all.spring.{key}");
        match form.numbers(
            &field.at_least(0.0),
            &keys,
            &[(form.value(&keys).as_f64().unwrap_or(actual), form.value(&keys).is_null())],
        ) {
            Some((_, Typed::Number(number))) => form.update("Suspension", "joints.all.spring", |old| {
                spring_with(old, [hz, damping], key, number)
            }),
            Some((_, Typed::Nothing)) => form.set("Suspension", "joints.all.spring", Value::Null),
            None => {}
        }
    }
    joint::drive_keys(form, ids, Some(radius));
}

/// A written spring with one value changed. Where none is written, the other value is the axle's present one.
fn spring_with(old: &Value, [hz, damping]: [f64; 2], key: &str, number: f64) -> Value {
    let plain = entry::Decimals::PLAIN;
    let mut spring = if entry::is_on(old) {
        old.clone()
    } else {
        json!({ "hz": plain.number(hz), "damping": plain.number(damping) })
    };
    spring[key] = exact(number);
    spring
}

pub fn patterns(form: &mut Form, ids: &[EntryId]) {
    let (&[id], model, (length, _)) = (ids, form.model, form.units()) else { return };
    let written = model.entry(id);
    form.heading("Copies");
    let chosen = PATTERNS.iter().position(|&key| Some(key) == which(written, &PATTERNS));
    let one = model.bounds(model.bodies_of(id).take(1), Affine::IDENTITY).unwrap_or_default();
    let shown = PATTERN_NAMES[chosen.map_or(0, |index| index + 1)];
    if let Some((index, _)) = form.choice("Pattern", "", shown, || PATTERN_NAMES.into()) {
        let area = model.decimals.pair(kurbo::Vec2::splat(8.0 * one.size().to_vec2().hypot().ceil()));
        let initial = [
            json!({ "columns": 3, "rows": 2 }),
            json!({ "count": 4 }),
            json!({ "base": 4 }),
            json!({ "count": 8, "size": area }),
        ];
        for (place, (key, initial)) in PATTERNS.into_iter().zip(initial).enumerate() {
            form.set("Pattern", key, if place + 1 == index { initial } else { Value::Null });
        }
    }
    for key in PATTERNS.into_iter().filter(|&key| !written[key].is_null()) {
        let at = |field: &str| format!("{key}.{field}");
        let counts: &[_] = match key {
            "grid" => &[("Columns", "columns"), ("Rows", "rows")],
            "pyramid" => &[("Base", "base")],
            _ => &[("Count", "count")],
        };
        counts.iter().for_each(|(name, field)| _ = form.number(count(name), &at(field), 1.0));
        if key == "scatter" {
            form.pair(Field::new("Area", length).at_least(0.0), &at("size"), [0.0; 2]);
            form.number(Field::new("Seed", "").whole().at_least(0.0), &at("seed"), 0.0);
        } else {
            let touching = [if key == "stack" { 0.0 } else { one.width() }, one.height()]
                .map(|it| model.decimals.round(it));
            form.pair(
                Field::new("Spacing", length).help("From one copy to the next: right, and up."),
                &at("spacing"),
                touching,
            );
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_suspension_can_be_typed_where_the_spring_is_false() {
        let typed = |old| spring_with(&old, [5.0, 0.7], "hz", 4.0);
        assert_eq!(typed(json!(false)), json!({ "hz": 4, "damping": 0.7 }));
        assert_eq!(typed(Value::Null), json!({ "hz": 4, "damping": 0.7 }));
        assert_eq!(typed(json!({ "hz": 1, "target": 2 })), json!({ "hz": 4, "target": 2 }));
    }
}
