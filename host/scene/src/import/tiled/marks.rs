//! What the properties and names of a layer, a tile or an object say about its physics.

use std::borrow::Cow;

use enginebay_api::BodyKind;

use super::context::Context;
use super::solid::Hint;
use crate::import::document::{Item, Node};
use crate::import::draft::{self, Body, Material};
use crate::import::outline::Outline;
use crate::import::warnings::Warnings;
use crate::import::{Read, limits};

pub const UNUSED: &str = "left out properties that mean nothing here";

/// A field that is `None` is inherited: from the tile, the tileset, the layer or a group.
#[derive(Clone, Copy, Debug, Default)]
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
    /// The properties that are true and that an option names.
    named: Vec<String>,
}

impl Attributes {
    /// Replaces those that the node gives.
    pub fn update(&mut self, node: &Node, context: &mut Context) -> Read {
        self.values.is_hidden = node.flag("visible")?.map_or(self.values.is_hidden, |is_visible| !is_visible);
        self.set_properties(properties(node)?, context);
        Ok(())
    }

    pub fn set_properties(&mut self, properties: Vec<Property>, context: &mut Context) {
        for Property { name, value } in properties {
            self.named.retain(|known| *known != name);
            let is_named =
                value.as_flag() == Some(true) && context.apply_options(&name, &mut Marks::default());
            match self.values.set(&folded_key(&name), &value) {
                Some(true) => {}
                Some(false) => context.warnings.add("left out properties whose values cannot be used", &name),
                None if is_named => {}
                None => context.warnings.add(UNUSED, &name),
            }
            self.named.extend(is_named.then(|| name.into_owned()));
        }
    }

    pub fn marks(&self, name: &str, class: &str, context: &mut Context) -> Marks {
        let mut marks = self.values;
        for name in self.named.iter().map(String::as_str).chain([name, class]) {
            context.apply_options(name, &mut marks);
        }
        marks.hint = Hint::of(name).max(Hint::of(class));
        // Not by its name: a layer that is called "static" is more often one that does not scroll.
        marks.kind = marks.kind.or(body_kind(class));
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
        // Before properties had types, a name with no value was the usual way to say yes.
        let is_no = matches!(&*text, "false" | "0" | "no" | "none" | "off");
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
    pub fn over(self, under: Marks) -> Marks {
        Marks {
            solid: self.solid.or(under.solid),
            kind: self.kind.or(under.kind),
            hint: self.hint.max(under.hint),
            is_hidden: self.is_hidden || under.is_hidden,
            is_made_solid: self.is_made_solid || under.is_made_solid,
            is_made_dynamic: self.is_made_dynamic || under.is_made_dynamic,
            is_ignored: self.is_ignored || under.is_ignored,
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
    pub fn within(self, layer: Marks) -> Marks {
        Marks { solid: layer.solid.filter(|&it| !it).or(self.solid).or(layer.solid), ..self.over(layer) }
    }

    pub fn material(&self) -> Material {
        let usual = Material::default();
        Material {
            density: self.density.map_or(usual.density, f64::from),
            friction: self.friction.map_or(usual.friction, f64::from),
            restitution: self.restitution.map_or(usual.restitution, f64::from),
            sensor: self.sensor.unwrap_or(self.hint == Hint::Sensor),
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

pub struct Property<'d> {
    pub name: Cow<'d, str>,
    pub value: Item<'d>,
}

/// A thing's properties. The members of one that has a class count as the thing's own.
pub fn properties<'d>(node: &Node<'d>) -> Read<Vec<Property<'d>>> {
    node.get("properties").map_or(Ok(Vec::new()), listed)
}

/// The same, given the list or the object that holds them.
pub fn listed(holder: Item) -> Read<Vec<Property>> {
    let mut found = Vec::new();
    gather(holder, 0, &mut found).map(|()| found)
}

fn gather<'d>(holder: Item<'d>, depth: usize, found: &mut Vec<Property<'d>>) -> Read {
    if depth == limits::NESTING {
        return Err(holder.error(format!("is nested deeper than the limit of {depth}")));
    }
    let mut add = |name, value: Item<'d>, members: Option<Item<'d>>| {
        match members.or(value.is_object().then_some(value)) {
            Some(members) => gather(members, depth + 1, found)?,
            None => found.push(Property { name, value }),
        }
        Ok(())
    };
    // Before Tiled 1.2, JSON had them as an object, which is still how it gives the members of a class.
    if holder.is_object() {
        return holder.open()?.fields().iter().try_for_each(|&value| add(value.key().into(), value, None));
    }
    for entry in if holder.is_list() { holder.entries()? } else { holder.open()?.all("property")? } {
        let entry = entry.open()?;
        // A text of several lines is the element's content.
        let value = entry.get("value").or(entry.is_xml().then_some(entry.item));
        value.map_or(Ok(()), |value| add(entry.text("name"), value, entry.get("properties")))?;
    }
    Ok(())
}
