//! Icons, drawn from lines so that they are sharp at any scale.

use egui::{Color32, Painter, Pos2, Rect, Shape, Stroke, StrokeKind, Vec2, pos2};
use enginebay_lab::live::Prefab;

pub(super) fn arc(center: Pos2, radius: f32, start: f32, sweep: f32) -> Vec<Pos2> {
    (0..=16).map(|i| center + radius * Vec2::angled(start + sweep * i as f32 / 16.0)).collect()
}

#[derive(Clone, Copy)]
pub enum Icon {
    Play,
    Pause,
    Step,
    Reset,
    Fit,
    StepBack,
    Overlays,
    Tiled,
    Overlaid,
    Open,
    Save,
    Keys,
    Close,
    Add,
    Hand,
    Throw,
    Delete,
    Query,
    Prefab(Prefab),
    Edit,
    New,
    Undo,
    Redo,
    Polygon,
    Terrain,
    Chain,
    Rope,
    Bridge,
    Hinge,
    Weld,
    Wheel,
    Slider,
    Rod,
    Spring,
    Tether,
    Gear,
    Pulley,
    Target,
    Friction,
}

impl Icon {
    /// Fills about fourteen points square.
    pub fn paint(self, painter: &Painter, center: Pos2, color: Color32) {
        let at = |x: f32, y: f32| pos2(center.x.round() + x, center.y.round() + y);
        let stroke = Stroke::new(1.5, color);
        let block = |min, max| _ = painter.rect_filled(Rect::from_min_max(min, max), 0.0, color);
        let triangle =
            |corners: [Pos2; 3]| _ = painter.add(Shape::convex_polygon(corners.into(), color, Stroke::NONE));
        let thin = Stroke::new(1.3, color);
        let frame =
            |min, max| _ = painter.rect_stroke(Rect::from_min_max(min, max), 1.0, thin, StrokeKind::Inside);
        let path =
            |points: &[(f32, f32)]| _ = painter.line(points.iter().map(|&(x, y)| at(x, y)).collect(), stroke);
        let ring = |x, y, radius| _ = painter.circle_stroke(at(x, y), radius, thin);
        let dots = |points: &[(f32, f32)]| {
            points.iter().for_each(|&(x, y)| _ = painter.circle_filled(at(x, y), 2.2, color))
        };
        let outline = |points: &[(f32, f32)]| {
            painter.add(Shape::closed_line(points.iter().map(|&(x, y)| at(x, y)).collect(), thin));
        };
        match self {
            Icon::Edit => outline(&[(-6.0, 6.0), (-5.0, 2.0), (3.0, -6.0), (6.0, -3.0), (-2.0, 5.0)]),
            Icon::New => outline(&[(-4.5, -6.5), (1.5, -6.5), (5.5, -2.5), (5.5, 6.5), (-4.5, 6.5)]),
            Icon::Undo | Icon::Redo => {
                let way = if matches!(self, Icon::Undo) { 1.0 } else { -1.0 };
                let turn =
                    [(-3.0, -3.0), (2.0, -3.0), (5.0, -1.5), (6.0, 1.0), (5.0, 3.5), (2.0, 5.0), (-2.0, 5.0)];
                path(&turn.map(|(x, y)| (way * x, y)));
                triangle([
                    at(-7.0 * way, -3.0),
                    at(-2.0 * way, -3.0 - 4.0 * way),
                    at(-2.0 * way, -3.0 + 4.0 * way),
                ]);
            }
            Icon::Polygon => outline(&[(-7.0, -1.0), (-1.0, -7.0), (7.0, -4.0), (5.0, 6.0), (-4.0, 6.0)]),
            Icon::Terrain => outline(&[
                (-8.0, 6.0),
                (-8.0, 1.0),
                (-5.0, -1.0),
                (-2.0, 1.0),
                (2.0, -5.0),
                (5.0, -6.0),
                (8.0, -2.0),
                (8.0, 6.0),
            ]),
            Icon::Chain => path(&[(-8.0, 5.0), (-3.0, -4.0), (2.0, 3.0), (8.0, -5.0)]),
            Icon::Rope => [(-4.0, -5.5), (-2.5, -0.5), (1.0, 3.5), (5.5, 5.5)]
                .into_iter()
                .for_each(|(x, y)| ring(x, y, 2.2)),
            Icon::Bridge => {
                path(&[(-7.0, -2.0), (-3.5, 1.0), (0.0, 2.0), (3.5, 1.0), (7.0, -2.0)]);
                [-8.0, 6.0].into_iter().for_each(|x| block(at(x, -5.0), at(x + 2.0, 6.0)));
            }
            Icon::Hinge => {
                ring(-3.0, 3.0, 3.2);
                path(&[(-3.0, 0.0), (-3.0, -7.0)]);
                path(&[(0.0, 2.0), (7.0, -1.0)]);
            }
            Icon::Weld => {
                frame(at(-6.0, -6.0), at(6.0, 6.0));
                [-3.0, 3.0].into_iter().for_each(|y| path(&[(-3.0, y), (3.0, -y)]));
            }
            Icon::Wheel => {
                ring(0.0, 3.0, 4.5);
                path(&[(0.0, 3.0), (0.0, -6.0)]);
                path(&[(-6.0, -6.0), (6.0, -6.0)]);
            }
            Icon::Slider => {
                path(&[(-8.0, 0.0), (8.0, 0.0)]);
                block(at(-3.0, -3.0), at(3.0, 3.0));
                [-8.0, 8.0].into_iter().for_each(|x| path(&[(x, -4.0), (x, 4.0)]));
            }
            Icon::Rod => {
                path(&[(-6.0, 5.0), (6.0, -5.0)]);
                dots(&[(-6.0, 5.0), (6.0, -5.0)]);
            }
            Icon::Spring => path(&[
                (-8.0, 0.0),
                (-6.0, 0.0),
                (-4.5, -4.5),
                (-1.5, 4.5),
                (1.5, -4.5),
                (4.5, 4.5),
                (6.0, 0.0),
                (8.0, 0.0),
            ]),
            Icon::Tether => {
                path(&[(-6.0, -4.0), (-4.0, 2.0), (0.0, 5.0), (4.0, 2.0), (6.0, -4.0)]);
                dots(&[(-6.0, -4.0), (6.0, -4.0)]);
            }
            Icon::Gear | Icon::Target => {
                let (count, inner) = if matches!(self, Icon::Gear) { (8, 5.0) } else { (4, 2.5) };
                ring(0.0, 0.0, 5.0);
                for way in (0..count).map(|it| Vec2::angled(std::f32::consts::TAU * it as f32 / count as f32))
                {
                    let stroke = Stroke::new(count as f32 / 3.2, color);
                    painter.line_segment([at(0.0, 0.0) + way * inner, at(0.0, 0.0) + way * 7.5], stroke);
                }
            }
            Icon::Pulley => {
                ring(0.0, -3.0, 4.2);
                for (x, y) in [(-4.5, 4.0), (4.5, 1.0)] {
                    path(&[(x, -3.0), (x, y)]);
                    block(at(x - 2.5, y), at(x + 2.5, y + 4.0));
                }
            }
            Icon::Friction => {
                frame(at(-5.0, -6.0), at(5.0, 2.0));
                [-5.0, -1.0, 3.0, 7.0].into_iter().for_each(|x| path(&[(x, 3.0), (x - 3.0, 7.0)]));
            }
            Icon::Play => triangle([at(-4.0, -5.5), at(5.5, 0.0), at(-4.0, 5.5)]),
            Icon::Pause => [-4.0, 1.0].into_iter().for_each(|x| block(at(x, -5.0), at(x + 3.0, 5.0))),
            Icon::Step => {
                triangle([at(-5.0, -5.0), at(3.0, 0.0), at(-5.0, 5.0)]);
                block(at(3.0, -5.0), at(5.0, 5.0));
            }
            Icon::Reset => {
                painter.line(arc(at(0.0, 0.0), 5.0, -2.5, 5.1), stroke);
                triangle([at(-6.2, -6.0), at(-1.2, -1.2), at(-6.2, -1.2)]);
            }
            Icon::Fit => {
                for (x, y) in [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)] {
                    painter
                        .line(vec![at(5.3 * x, 2.0 * y), at(5.3 * x, 5.3 * y), at(2.0 * x, 5.3 * y)], stroke);
                }
            }
            Icon::StepBack => {
                triangle([at(5.0, -5.0), at(5.0, 5.0), at(-3.0, 0.0)]);
                block(at(-5.0, -5.0), at(-3.0, 5.0));
            }
            Icon::Overlays => {
                outline(&[(0.0, -6.0), (6.5, -2.0), (0.0, 2.0), (-6.5, -2.0)]);
                path(&[(-6.5, 2.0), (0.0, 6.0), (6.5, 2.0)]);
            }
            Icon::Tiled => [-7.0, 1.0].into_iter().for_each(|x| frame(at(x, -5.0), at(x + 6.0, 5.0))),
            Icon::Overlaid => [-6.0, -3.0].into_iter().for_each(|x| frame(at(x, x), at(x + 9.0, x + 9.0))),
            Icon::Open => {
                outline(&[(-6.5, -4.5), (-2.0, -4.5), (0.0, -2.5), (6.5, -2.5), (6.5, 4.5), (-6.5, 4.5)])
            }
            Icon::Save => {
                path(&[(-5.5, 1.5), (-5.5, 5.5), (5.5, 5.5), (5.5, 1.5)]);
                path(&[(0.0, -6.0), (0.0, 0.0)]);
                triangle([at(-3.8, -1.5), at(3.8, -1.5), at(0.0, 2.8)]);
            }
            Icon::Add => {
                block(at(-5.0, -0.75), at(5.0, 0.75));
                block(at(-0.75, -5.0), at(0.75, 5.0));
            }
            Icon::Hand => {
                triangle([at(-4.0, -7.0), at(5.5, 2.0), at(-4.0, 5.5)]);
                painter.line_segment([at(0.0, 2.0), at(2.5, 7.5)], Stroke::new(2.2, color));
            }
            Icon::Throw => {
                painter.circle_filled(at(-4.0, 4.0), 3.2, color);
                path(&[(-4.0, 4.0), (4.0, -4.0)]);
                triangle([at(0.5, -6.5), at(6.5, -6.5), at(6.5, -0.5)]);
            }
            Icon::Query => {
                ring(3.5, -3.5, 4.2);
                path(&[(-6.0, 6.0), (0.5, -0.5)]);
                dots(&[(-6.0, 6.0), (0.5, -0.5)]);
            }
            Icon::Delete => {
                path(&[(-4.5, -3.5), (-3.8, 6.5), (3.8, 6.5), (4.5, -3.5)]);
                path(&[(-6.5, -4.0), (6.5, -4.0)]);
                block(at(-2.0, -7.0), at(2.0, -4.0));
            }
            Icon::Prefab(Prefab::Box) => frame(at(-6.0, -6.0), at(6.0, 6.0)),
            Icon::Prefab(Prefab::Capsule) => {
                painter.rect_stroke(
                    Rect::from_min_max(at(-8.0, -4.0), at(8.0, 4.0)),
                    4.0,
                    thin,
                    StrokeKind::Inside,
                );
            }
            Icon::Prefab(Prefab::Ragdoll) => {
                painter.circle_filled(at(0.0, -6.0), 2.3, color);
                path(&[(-5.5, -0.5), (0.0, -3.0), (5.5, -0.5)]);
                path(&[(0.0, -3.0), (0.0, 2.0)]);
                path(&[(-3.8, 8.0), (0.0, 2.0), (3.8, 8.0)]);
            }
            Icon::Prefab(Prefab::Car) => {
                let body = [
                    (-8.0, 2.0),
                    (-8.0, -1.0),
                    (-4.5, -5.0),
                    (2.0, -5.0),
                    (4.5, -1.5),
                    (8.0, -0.5),
                    (8.0, 2.0),
                ];
                outline(&body);
                [-4.0, 4.0].into_iter().for_each(|x| _ = painter.circle_filled(at(x, 3.5), 2.5, color));
            }
            Icon::Prefab(_) => _ = painter.circle_stroke(at(0.0, 0.0), 5.5, thin),
            Icon::Keys => {
                let case = Rect::from_min_max(at(-7.0, -5.0), at(7.0, 5.0));
                painter.rect_stroke(case, 2.0, Stroke::new(1.0, color), StrokeKind::Inside);
                [-4.0, -1.0, 2.0].into_iter().for_each(|x| block(at(x, -2.0), at(x + 2.0, 0.0)));
                block(at(-3.0, 2.0), at(3.0, 3.0));
            }
            Icon::Close => {
                painter.line_segment([at(-4.0, -4.0), at(4.0, 4.0)], stroke);
                painter.line_segment([at(-4.0, 4.0), at(4.0, -4.0)], stroke);
            }
        }
    }
}
