//! What the properties and names of a layer, a tile or an object say about its physics.

use std::borrow::Cow;

use enginebay_api::BodyKind;
use rustc_hash::FxHashMap;

use super::context::Context;
use super::one_way::{self, Side, Sides};
use super::properties::{self, Listed, Property};
use super::solid::{self, Hint};
use crate::import::document::{Item, Node};
use crate::import::draft::{self, Body, Material};
use crate::import::outline::Outline;
use crate::import::properties::{Properties, string, with_defaults};
use crate::import::warnings::Warnings;
use crate::import::{Read, limits};

/// Of a body that is named like something that hurts, which would otherwise look like the ground.
const HAZARD_COLOR: &str = "#f9744b";

/// A field that is `None` is inherited: from the tile, the tileset, the layer or a group.
#[derive(Clone, Debug, Default)]
pub struct Marks {
    pub solid: Option<bool>,
    pub kind: Option<BodyKind>,
    pub hint: Hint,
    pub is_hidden: bool,
    /// By the option `solid`.
    pub is_made_solid: bool,
    /// By the option `dynamic`.
    pub is_made_dynamic: bool,
    /// By the option `ignore`.
    pub is_ignored: bool,
    /// By a name, a class or a true property. Only its colour depends on that.
    pub is_hazard: bool,
    /// All its custom properties, and its class.
    pub data: Properties,
    one_way: Option<Option<Side>>,
    pub sensor: Option<bool>,
    density: Option<f32>,
    friction: Option<f32>,
    restitution: Option<f32>,
    mass: Option<f32>,
    linear_damping: Option<f32>,
    angular_damping: Option<f32>,
    gravity_scale: Option<f32>,
    fixed_rotation: Option<bool>,
    bullet: Option<bool>,
}

/// A thing's visibility and properties. An instance of a template replaces them one by one, so nothing is concluded
/// from them until [`Attributes::marks`].
#[derive(Clone, Default)]
pub struct Attributes {
    values: Marks,
    sides: Sides,
    /// The properties that are true and that an option names.
    named: Vec<String>,
}

impl Attributes {
    /// Replaces those that the node gives.
    pub fn update(&mut self, node: &Node, context: &mut Context) -> Read {
        self.values.is_hidden = node.flag("visible")?.map_or(self.values.is_hidden, |is_visible| !is_visible);
        self.set_properties(properties::of(node)?, context).map_err(|problem| node.item.error(problem))
    }

    pub fn set_properties(&mut self, listed: Listed, context: &mut Context) -> Result<(), String> {
        let (mut members, classes) = (listed.members, FxHashMap::from_iter(listed.classes));
        for (name, json) in &mut members {
            if let Some(defaults) =
                classes.get(name).and_then(|class| context.classes.get(class)?.data.json())
            {
                *json = with_defaults(json, &defaults, limits::NESTING);
                context.budget.spend_data(Some(json), 1)?;
            }
        }
        self.values.data = Properties::new(members).over(&self.values.data);
        for Property { name, value } in listed.plain {
            self.named.retain(|known| *known != name);
            let is_named =
                value.as_flag() == Some(true) && context.apply_options(&name, &mut Marks::default());
            let (key, text) = (folded_key(&name), folded_key(&value.text()));
            self.values.is_hazard |= value.as_flag() == Some(true) && solid::is_hazard(&name);
            if !self.sides.set(&key, &text, is_no(&text)) && self.values.set(&key, &value) == Some(false) {
                context.warnings.add("properties whose values cannot be used are only data", &name);
            }
            self.named.extend(is_named.then(|| name.into_owned()));
        }
        Ok(())
    }

    pub fn marks(&self, name: &str, class: &str, context: &mut Context) -> Marks {
        let defaults = context.classes.get(class);
        let mut marks = defaults.map_or_else(|| self.values.clone(), |defaults| self.values.over(defaults));
        for name in self.named.iter().map(String::as_str).chain([name, class]) {
            context.apply_options(name, &mut marks);
        }
        marks.hint = Hint::of(name).max(Hint::of(class));
        // Not by its name: a layer that is called "static" is more often one that does not scroll.
        marks.kind = marks.kind.or(body_kind(class));
        marks.is_hazard |= solid::is_hazard(name) || solid::is_hazard(class);
        let class_data = (!class.is_empty()).then(|| ("class".to_owned(), string(class)));
        marks.data = marks.data.over(&Properties::new(class_data.into_iter().collect()));
        let is_named_so =
            marks.solid != Some(false) && (one_way::is_named_so(name) || one_way::is_named_so(class));
        marks.one_way = self
            .sides
            .one_way(marks.solid == Some(true))
            .or(marks.one_way)
            .or(is_named_so.then_some(Some(Side::Top)));
        // Games that handle such tiles themselves often say that they do not collide.
        if marks.one_way().is_some() || self.sides.has_solid_side() {
            marks.solid = Some(true);
        }
        marks.solid = marks.solid.or(marks.kind.map(|_| true)).or(marks.sensor.filter(|&it| it));
        marks
    }
}

impl Marks {
    pub fn read(node: &Node, name: &str, class: &str, context: &mut Context) -> Read<Marks> {
        let mut attributes = Attributes::default();
        attributes.update(node, context).map(|()| attributes.marks(name, class, context))
    }

    /// Returns whether the value fits, if the name is known.
    fn set(&mut self, name: &str, value: &Item) -> Option<bool> {
        fn put<T>(field: &mut Option<T>, value: Option<T>) -> Option<bool> {
            Some(value.map(|value| *field = Some(value)).is_some())
        }
        let text = folded_key(&value.text());
        let is_no = is_no(&text);
        let number =
            value.text().trim().parse().ok().filter(|it: &f32| f64::from(it.abs()) <= limits::MAGNITUDE);
        let amount = number.filter(|&it| it >= 0.0);
        match name {
            "collides" | "collide" | "collision" | "collisions" | "collidable" | "collider" | "solid"
            | "issolid" | "blocked" | "blocking" | "obstacle" => put(&mut self.solid, Some(!is_no)),
            "bodytype" => put(&mut self.kind, body_kind(&text)),
            "static" | "isstatic" | "dynamic" | "isdynamic" => {
                let is_static = name.ends_with("static") != is_no;
                put(&mut self.kind, Some(if is_static { BodyKind::STATIC } else { BodyKind::DYNAMIC }))
            }
            "sensor" | "issensor" | "trigger" | "istrigger" => put(&mut self.sensor, Some(!is_no)),
            "density" => put(&mut self.density, amount),
            "friction" => put(&mut self.friction, amount),
            "restitution" | "bounce" | "bounciness" | "elasticity" => put(&mut self.restitution, amount),
            "mass" => put(&mut self.mass, amount.filter(|&it| it > 0.0)),
            "lineardamping" => put(&mut self.linear_damping, amount),
            "angulardamping" => put(&mut self.angular_damping, amount),
            "gravityscale" => put(&mut self.gravity_scale, number),
            "fixedrotation" => put(&mut self.fixed_rotation, Some(!is_no)),
            "bullet" | "isbullet" => put(&mut self.bullet, Some(!is_no)),
            _ => None,
        }
    }

    /// These marks, with each that is unset taken from `under`.
    pub fn over(&self, under: &Marks) -> Marks {
        Marks {
            solid: self.solid.or(under.solid),
            kind: self.kind.or(under.kind),
            hint: self.hint.max(under.hint),
            is_hidden: self.is_hidden || under.is_hidden,
            is_made_solid: self.is_made_solid || under.is_made_solid,
            is_made_dynamic: self.is_made_dynamic || under.is_made_dynamic,
            is_ignored: self.is_ignored || under.is_ignored,
            is_hazard: self.is_hazard || under.is_hazard,
            data: self.data.over(&under.data),
            one_way: self.one_way.or(under.one_way),
            sensor: self.sensor.or(under.sensor),
            density: self.density.or(under.density),
            friction: self.friction.or(under.friction),
            restitution: self.restitution.or(under.restitution),
            mass: self.mass.or(under.mass),
            linear_damping: self.linear_damping.or(under.linear_damping),
            angular_damping: self.angular_damping.or(under.angular_damping),
            gravity_scale: self.gravity_scale.or(under.gravity_scale),
            fixed_rotation: self.fixed_rotation.or(under.fixed_rotation),
            bullet: self.bullet.or(under.bullet),
        }
    }

    /// A tile's marks where it is used: the same tile may be a wall in one layer, and scenery in another.
    pub fn within(&self, layer: &Marks) -> Marks {
        Marks { solid: layer.solid.filter(|&it| !it).or(self.solid).or(layer.solid), ..self.over(layer) }
    }

    pub fn one_way(&self) -> Option<Side> {
        self.one_way.flatten()
    }

    pub fn material(&self) -> Material {
        let usual = Material::default();
        Material {
            density: self.density.map_or(usual.density, f64::from),
            friction: self.friction.map_or(usual.friction, f64::from),
            restitution: self.restitution.map_or(usual.restitution, f64::from),
            sensor: self.sensor.unwrap_or(self.hint == Hint::Sensor),
            one_way: self.one_way().map(Side::direction),
            ..usual
        }
    }

    pub fn write_dynamics(&self, body: &mut Body, warnings: &mut Warnings) {
        let weighs =
            |it: &draft::Shape| it.material.density > 0.0 && !matches!(it.outline, Outline::Chain { .. });
        let is_massless = self.mass.is_none() && !body.shapes.iter().any(weighs);
        if is_massless {
            warnings.add("dynamic bodies with no mass got 1 kg", &body.name);
        }
        let mut number = |key, value: Option<f32>, usual| {
            body.fields.number(key, value.map_or(usual, f64::from), usual);
        };
        number("mass", self.mass.or(is_massless.then_some(1.0)), 0.0);
        number("linear_damping", self.linear_damping, 0.0);
        number("angular_damping", self.angular_damping, 0.0);
        number("gravity_scale", self.gravity_scale, 1.0);
        body.fields.flag("fixed_rotation", self.fixed_rotation == Some(true));
        body.fields.flag("bullet", self.bullet == Some(true));
    }
}

/// That of an object or a tile, which only Tiled 1.9 writes as `class`.
pub fn class<'d>(node: &Node<'d>) -> Cow<'d, str> {
    Some(node.text("class")).filter(|class| !class.is_empty()).unwrap_or_else(|| node.text("type"))
}

/// Before properties had types, a name with no value was the usual way to say yes.
fn is_no(folded: &str) -> bool {
    matches!(folded, "false" | "0" | "no" | "none" | "off")
}

pub fn color_as_hazard(fields: &mut draft::Fields) {
    fields.set("color", HAZARD_COLOR);
}

fn body_kind(word: &str) -> Option<BodyKind> {
    match folded_key(word).trim_end_matches("body") {
        "static" => Some(BodyKind::STATIC),
        "dynamic" => Some(BodyKind::DYNAMIC),
        "kinematic" => Some(BodyKind::KINEMATIC),
        _ => None,
    }
}

/// The same for `bodyType`, `body_type` and `Body Type`.
pub fn folded_key(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).map(|c| c.to_ascii_lowercase()).collect()
}
