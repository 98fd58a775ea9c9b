//! The properties of the selected entries of `bodies`.

use egui::Color32;
use enginebay_scene::edit::EntryId;
use serde_json::{Value, json};

use super::super::entry::{self, Decimals, items, keyword, which};
use super::form::{Field, Form, Typed, swatch};
use super::{data, generator};
use crate::window::theme::TEXT;
use crate::window::widgets::segments;

const KINDS: [(&str, &str); 3] = [("dynamic", "Dynamic"), ("static", "Static"), ("kinematic", "Kinematic")];
const COLORS: [&str; 8] =
    ["#f77d85", "#f9a05e", "#f7cb5c", "#5cc26b", "#5aa9f7", "#b592f7", "#d9b98a", "#c9d6ea"];

pub fn show(form: &mut Form, ids: &[EntryId]) {
    let (model, (length, speed)) = (form.model, form.units());
    let is_alone = ids.len() == 1;
    let kind = kind(form, ids);
    if is_alone {
        form.pair(Field::new("Position", length), "position", [0.0; 2]);
    }
    form.number(Field::new("Angle", "°"), "angle", 0.0);
    let having =
        |key: &str| Vec::from_iter(ids.iter().copied().filter(|&id| !model.entry(id)[key].is_null()));
    let size = |name| Field::new(name, length).at_least(0.0);
    form.with(&having("box"), |form| form.pair(size("Size"), "box", [0.0; 2]));
    form.with(&having("circle"), |form| _ = form.number(size("Radius"), "circle", 0.0));
    form.with(&having("capsule"), |form| {
        form.pair(
            size("Length, radius").help("The length is that between its two centres."),
            "capsule",
            [0.0; 2],
        )
    });
    form.with(&[having("box"), having("polygon")].concat(), |form| {
        _ = form.number(size("Corner radius"), "round", 0.0)
    });
    form.with(&having("chain"), |form| {
        if form.flag("Closed", "a loop", "closed", false) {
            ["fill", "before", "after"].into_iter().for_each(|key| form.set("Closed", key, Value::Null));
        }
    });
    form.with(&having("closed"), |form| {
        _ = form.option("Filled", "only in the picture", "fill", json!(true))
    });
    generator::assemblies(form, ids);

    material(form, ids, kind == "dynamic");
    if kind != "static" {
        form.heading("Motion");
        form.pair(Field::new("Velocity", speed), "velocity", [0.0; 2]);
        form.number(Field::new("Spin", "°/s"), "spin", 0.0);
    }
    if kind == "dynamic" {
        let first = model.bodies_of(ids[0]).next();
        let mass = first.map_or(0.0, |body| body.properties().mass.into());
        let mut masses =
            ids.iter().filter_map(|&id| model.bodies_of(id).next()).map(|body| body.properties().mass);
        let field = Field::new("Mass", "kg").at_least(0.0).help("Left empty, it comes from the density.");
        let is_mixed = masses.any(|own| f64::from(own) != mass);
        form.number(if is_mixed { field.placeholder("mixed") } else { field }, "mass", mass);
        let center =
            first.map(|body| model.pose_of(Some(body)).inverse() * model.point(body.state().position));
        let center = model.decimals.round_point(center.unwrap_or_default());
        form.pair(
            Field::new("Centre of mass", length).help("From its origin. A low one keeps a car upright."),
            "center",
            [center.x, center.y],
        );
        form.number(Field::new("Gravity scale", "×"), "gravity_scale", 1.0);
        form.number(
            Field::new("Damping", "/s").at_least(0.0).help("How fast its velocity decays."),
            "linear_damping",
            0.0,
        );
        form.number(Field::new("Spin damping", "/s").at_least(0.0), "angular_damping", 0.0);
        form.flag("Fixed rotation", "nothing turns it", "fixed_rotation", false);
        form.flag("Bullet", "never tunnels", "bullet", false);
        form.flag("Starts asleep", "", "asleep", false);
        super::character::show(form, ids);
    }
    generator::patterns(form, ids);

    data::counters(form, "health");
    data::of_bodies(form, ids);

    form.heading("Collision filter");
    let bits = |name, help| Field::new(name, "").whole().help(help);
    form.number(bits("Group", "Shapes that share a group other than 0 never meet."), "group", 0.0);
    form.number(
        bits("Category", "32 bits. Two shapes meet if each one's category is in the other's mask."),
        "category",
        1.0,
    );
    form.number(bits("Mask", "32 bits: the categories that it meets.").placeholder("all"), "mask", -1.0);
}

/// Returns that of the first.
fn kind(form: &mut Form, ids: &[EntryId]) -> String {
    let model = form.model;
    let usual = |id| if which(model.entry(id), &["walls"]).is_some() { "static" } else { "dynamic" };
    let kind_of = |id| keyword(&model.entry(id)["kind"]).unwrap_or_else(|| usual(id).into());
    let shared = KINDS.iter().position(|(word, _)| ids.iter().all(|&id| kind_of(id) == *word));
    let chosen = segments(form.ui, &KINDS.map(|(_, name)| (name, TEXT)), shared);
    form.ui.add_space(2.0);
    if let Some((word, _)) = chosen.map(|index| KINDS[index]) {
        for &id in ids {
            form.edit("Set kind").set(id.at("kind"), json!((word != usual(id)).then_some(word)));
        }
    }
    kind_of(ids[0])
}

fn material(form: &mut Form, ids: &[EntryId], is_dynamic: bool) {
    form.heading("Material");
    let amount = |name, unit| Field::new(name, unit).at_least(0.0);
    let bounce = amount("Restitution", "").help("The share of its speed that a bounce gives back.");
    let mut changed = vec![
        ("density", is_dynamic && form.number(amount("Density", "kg/m²"), "density", 1.0)),
        ("friction", form.number(amount("Friction", ""), "friction", 0.6)),
        ("restitution", form.number(bounce, "restitution", 0.0)),
    ];
    changed.extend(surface(form, ids));
    color(form);
    changed.push(("sensor", form.flag("Sensor", "only reports overlaps", "sensor", false)));
    let is_scenery = form.switch("Decoration", "meets nothing", "mask", *form.value("mask") == 0);
    is_scenery.into_iter().for_each(|is_on| form.set("Decoration", "mask", json!(is_on.then_some(0))));
    changed.push(("mask", is_scenery.is_some()));
    // What a body's shapes say for themselves would hide the change.
    for (key, _) in changed.into_iter().filter(|(_, is_changed)| *is_changed) {
        for &id in ids {
            let shapes = items(&form.model.entry(id)["shapes"]).iter().enumerate();
            for (index, _) in shapes.filter(|(_, shape)| entry::which(shape, &[key]).is_some()) {
                form.edit(key).set(id.at("shapes").index(index).key(key), Value::Null);
            }
        }
    }
}

/// Returns each key that shapes may have too, and whether it was changed.
fn surface(form: &mut Form, ids: &[EntryId]) -> [(&'static str, bool); 2] {
    let (model, speed) = (form.model, form.units().1);
    let rolling = Field::new("Rolling resistance", "").at_least(0.0);
    let rolling = rolling.help("Rolling meets a torque of up to this, times the load and the radius.");
    let is_rolling_changed = form.number(rolling, "rolling_resistance", 0.0);

    // Where only some shapes are belts, the row is theirs.
    let belts = |&id: &EntryId| {
        let shapes = items(&model.entry(id)["shapes"]).iter().enumerate();
        let shapes = shapes.map(|(index, shape)| (id.at("shapes").index(index), shape));
        let all = [(id.path(), model.entry(id))].into_iter().chain(shapes);
        let belts: Vec<_> = all.filter(|(_, it)| !it["surface_speed"].is_null()).collect();
        if belts.is_empty() { vec![(id.path(), model.entry(id))] } else { belts }
    };
    form.with_values(ids.iter().flat_map(belts).collect(), |form| {
        let field = Field::new("Belt speed", speed).help("Positive carries what lies on top to the right.");
        form.number(field.placeholder("none"), "surface_speed", 0.0);
    });

    let first = model.bodies_of(ids[0]).next();
    let side =
        first.and_then(|body| (0..body.shapes().len()).find_map(|it| body.surface_effects(it).one_way));
    let switched = form.switch("One-way", "solid from one side", "one_way", side.is_some());
    switched.into_iter().for_each(|is_on| form.set("One-way", "one_way", json!(is_on.then_some(true))));
    let typed = side.and_then(|side| {
        let degrees = Decimals::PLAIN.round(f64::from(side.y).atan2(side.x.into()).to_degrees());
        let field = Field::new("Solid side", "°").help("The way that it faces, from the body's own x axis.");
        form.numbers(
            &field,
            "one_way",
            &[((degrees * 100.0).round() / 100.0, *form.value("one_way") == true)],
        )
    });
    match typed {
        Some((_, Typed::Number(degrees))) => form.set(
            "Solid side",
            "one_way",
            Decimals::PLAIN.pair(kurbo::Vec2::from_angle(degrees.to_radians())),
        ),
        Some((_, Typed::Nothing)) => form.set("Solid side", "one_way", json!(true)),
        None => {}
    }
    [("rolling_resistance", is_rolling_changed), ("one_way", switched.is_some() || typed.is_some())]
}

fn color(form: &mut Form) {
    form.words("Colour", "color", "automatic, or #rrggbb");
    let ui = &mut form.row("", "", "", "");
    for hex in COLORS {
        let is_chosen = form.value("color") == hex;
        if swatch(ui, Color32::from_hex(hex).unwrap_or(TEXT), is_chosen) {
            form.set("Colour", "color", json!((!is_chosen).then_some(hex)));
        }
    }
}
