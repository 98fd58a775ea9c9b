//! The query tool: its choices, and its answers drawn over each tile.

use std::f32::consts::TAU;

use egui::{Color32, Frame, Id, Margin, Order, Pos2, Rect, Shape, Stroke, Ui, vec2};
use enginebay_api::Vec2;
use enginebay_lab::live::{Answer, Finding, Query, QueryKind};
use enginebay_scene::Units;
use enginebay_text::grouped;
use enginebay_world::{Convex, FlashKind};

use super::tag;
use crate::window::editor::Projection;
use crate::window::theme::*;
use crate::window::widgets::{chip, length_unit, rounded};
use crate::wording::counted;

/// Each with its name and how it is used.
const KINDS: [(QueryKind, &str, &str); 8] = [
    (QueryKind::Ray, "Ray", "Drag to cast a ray, which stops at the first shape"),
    (QueryKind::RayAll, "Ray, all", "Drag to cast a ray through all shapes"),
    (QueryKind::CastCircle, "Cast circle", "Drag to cast a circle; Shift+wheel sizes it"),
    (QueryKind::CastBox, "Cast box", "Drag to cast a box; Shift+wheel sizes it"),
    (QueryKind::Point, "Point", "Click or drag to find the shapes at a point"),
    (QueryKind::Box, "Box", "Drag to find the shapes in a box"),
    (QueryKind::Circle, "Circle", "Drag to find the shapes in a circle"),
    (QueryKind::Touching, "Touching", "Click a body to find what touches it, or what is in its sensor"),
];
/// Points: the length of a normal.
const NORMAL: f32 = 20.0;
/// At most so many hits, bodies or blows are named at once.
const MOST_TAGS: usize = 6;

pub fn help(kind: QueryKind) -> &'static str {
    KINDS.iter().find(|it| it.0 == kind).map_or("", |it| it.2)
}

/// A bar along the foot of the viewport.
pub(super) fn choose(ui: &Ui, place: Rect, query: &mut Query) {
    let bar = egui::Area::new(Id::unique("query")).order(Order::Middle).pivot(egui::Align2::LEFT_BOTTOM);
    bar.fixed_pos(place.left_bottom() + vec2(6.0, -6.0)).constrain_to(place).show(ui.ctx(), |ui| {
        Frame::NONE.fill(VEIL).corner_radius(ROUNDING).inner_margin(Margin::same(5)).show(ui, |ui| {
            ui.set_max_width((place.width() - 22.0).max(0.0));
            ui.spacing_mut().item_spacing = vec2(3.0, 3.0);
            ui.horizontal_wrapped(|ui| {
                for (kind, name, _) in KINDS {
                    if chip(ui, name, query.kind == kind).clicked() {
                        query.kind = kind;
                    }
                }
            });
            ui.add_enabled_ui(query.kind != QueryKind::Touching, |ui| {
                ui.horizontal_wrapped(|ui| {
                    ui.label(egui::RichText::new(" Finds ").font(SMALL).color(WEAK));
                    query.skips_static ^= chip(ui, "Static", !query.skips_static).clicked();
                    query.skips_moving ^= chip(ui, "Moving", !query.skips_moving).clicked();
                    query.sensors ^= chip(ui, "Sensors", query.sensors).clicked();
                });
            });
        });
    });
}

/// Draws in the world's coordinates on one tile.
pub(super) struct Sketch<'a> {
    pub ui: &'a Ui,
    pub projection: Projection,
    pub units: Units,
}

impl Sketch<'_> {
    /// `color` is that of what was found.
    pub fn answer(&self, Answer { query, shapes, count, findings, .. }: &Answer, color: Color32) {
        findings.iter().for_each(|it| self.outline(&it.shape, color, 0.25));
        shapes.iter().for_each(|shape| self.outline(shape, BRIGHT, 0.08));
        let (end, way) = (self.at(query.to), query.to - query.from);
        if query.kind.is_cast() {
            let stop =
                findings.first().and_then(|it| it.distance).filter(|_| query.kind != QueryKind::RayAll);
            let travel = stop.map_or(way, |distance| way.direction().unwrap_or_default() * distance);
            let stop = self.at(query.from + travel);
            self.ui.painter().line_segment([stop, end], Stroke::new(1.0, FAINT));
            self.ui.painter().line_segment([self.at(query.from), stop], Stroke::new(1.6, BRIGHT));
            shapes.iter().for_each(|shape| self.outline(&shape.moved(travel), BRIGHT, 0.2));
        }
        for (point, normal) in findings.iter().filter_map(|it| it.contact) {
            let (from, turn) = (self.at(point), if self.units.y_down { 1.0 } else { -1.0 });
            self.ui.painter().arrow(from, vec2(normal.x, turn * normal.y) * NORMAL, Stroke::new(1.6, GOOD));
            self.ui.painter().circle_filled(from, 3.2, GOOD);
        }
        let mut taken = Vec::new();
        for Finding { label, contact, distance, .. } in findings.iter().take(MOST_TAGS) {
            if let Some(((point, _), distance)) = contact.zip(*distance) {
                let text = format!("{label}, {}", self.length(distance));
                self.tag_if_room(self.at(point) - vec2(0.0, NORMAL + 12.0), &text, &mut taken);
            }
        }
        if !query.kind.is_cast() || *count != 1 {
            let body = shapes.first().filter(|_| query.kind == QueryKind::Touching).map(Convex::bounds);
            let at = body.map_or(end, |it| self.at((it.min + it.max) * 0.5));
            let names = if query.kind.is_cast() { String::new() } else { names(findings) };
            let text = if shapes.is_empty() {
                "no body".into()
            } else {
                counted(grouped(count), "shape", "shapes") + &names
            };
            tag(self.ui, at + vec2(0.0, 24.0), &text, BRIGHT);
        }
    }

    /// The figures of the hardest among a frame's blows.
    pub fn blows(&self, frame: &enginebay_world::Frame) {
        let blows = frame
            .flashes
            .iter()
            .filter_map(|it| if let FlashKind::Blow(it) = it.kind { Some(it) } else { None });
        let mut blows: Vec<_> =
            blows.filter(|it| self.projection.rect.contains(self.at(it.position))).collect();
        blows.sort_by(|a, b| b.impulse.total_cmp(&a.impulse));
        let mut taken = Vec::new();
        for blow in blows.iter().take(MOST_TAGS) {
            let text = format!("{} N s at {}/s", rounded(blow.impulse.into(), 3), self.length(blow.speed));
            self.tag_if_room(self.at(blow.position) + vec2(0.0, 24.0), &text, &mut taken);
        }
    }

    fn tag_if_room(&self, at: Pos2, text: &str, taken: &mut Vec<Rect>) {
        let room = Rect::from_center_size(at, vec2(6.5 * text.chars().count() as f32 + 12.0, 19.0));
        if !taken.iter().any(|it| it.intersects(room)) {
            tag(self.ui, at, text, BRIGHT);
            taken.push(room);
        }
    }

    fn length(&self, metres: f32) -> String {
        let unit = length_unit(self.units);
        format!("{} {unit}", rounded(self.units.length_from_si(metres).into(), 3))
    }

    fn at(&self, point: Vec2) -> Pos2 {
        self.projection.place(point)
    }

    fn outline(&self, shape: &Convex, color: Color32, opacity: f32) {
        let mut corners: Vec<_> = shape.points().map(|point| self.at(point)).collect();
        if !self.units.y_down {
            corners.reverse();
        }
        let radius = shape.radius() * self.projection.camera.scale() as f32 / self.projection.scale;
        let (fill, stroke) = (color.gamma_multiply(opacity), Stroke::new(1.6, color));
        self.ui.painter().add(match corners[..] {
            [center] if radius < 1.0 => Shape::circle_filled(center, 3.0, color),
            [a, b] if radius < 1.0 => Shape::line_segment([a, b], Stroke::new(2.5, color)),
            _ if radius < 1.0 => Shape::convex_polygon(corners, fill, stroke),
            _ => Shape::convex_polygon(rounded_outline(&corners, radius), fill, stroke),
        });
    }
}

/// Around corners that run clockwise in the picture.
fn rounded_outline(corners: &[Pos2], radius: f32) -> Vec<Pos2> {
    let count = corners.len();
    let outward = |i: usize| (corners[(i + 1) % count] - corners[i % count]).rot90().angle();
    let arc = |i: usize| {
        let start = outward(i + count - 1);
        let sweep = if count == 1 { TAU } else { (outward(i) - start).rem_euclid(TAU) };
        let steps = (sweep * radius.sqrt()).clamp(1.0, 96.0).ceil();
        let points = steps as usize + usize::from(count > 1);
        (0..points)
            .map(move |step| corners[i] + radius * egui::Vec2::angled(start + sweep * step as f32 / steps))
    };
    (0..count).flat_map(arc).collect()
}

/// The first few bodies, after a colon.
fn names(findings: &[Finding]) -> String {
    let bodies = || findings.chunk_by(|a, b| a.serial == b.serial).map(|shapes| shapes[0].label.as_str());
    let names: Vec<_> = bodies().take(MOST_TAGS).chain(bodies().nth(MOST_TAGS).map(|_| "…")).collect();
    if names.is_empty() { String::new() } else { format!(": {}", names.join(", ")) }
}
