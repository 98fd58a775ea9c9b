//! The editor's tools.

use egui::Key;
use enginebay_lab::live::Prefab;

use crate::window::widgets::Icon;

/// What the left button does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Select,
    Draw(Figure),
    Trace(Trace),
    Join(Link),
}

/// What one click or one drag makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Figure {
    Box,
    Circle,
    Capsule,
    Car,
    Ragdoll,
    Rope,
    Bridge,
}

/// What is drawn point by point, or freehand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trace {
    Polygon,
    Terrain,
    Chain,
}

/// A joint, by what people use it for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    Hinge,
    Weld,
    Wheel,
    Slider,
    Rod,
    Spring,
    Tether,
    Gear,
    Pulley,
    Motor,
    Friction,
}

/// A tool, its name, its key, its icon, and how it is used.
pub struct Listing(pub Tool, pub &'static str, pub Key, pub Icon, pub &'static str);

/// In groups, as the strip shows them.
#[rustfmt::skip]
pub const TOOLS: [&[Listing]; 4] = [
    &[Listing(Tool::Select, "Select", Key::V, Icon::Hand, "Click or drag a box to select; Shift adds. Drag to move. The right button pans")],
    &[
        Listing(Tool::Draw(Figure::Box), "Box", Key::B, Icon::Prefab(Prefab::Box), "Drag from corner to corner, or click. Shift makes a square"),
        Listing(Tool::Draw(Figure::Circle), "Circle", Key::C, Icon::Prefab(Prefab::Ball), "Drag out from the centre, or click"),
        Listing(Tool::Draw(Figure::Capsule), "Capsule", Key::U, Icon::Prefab(Prefab::Capsule), "Drag from end to end, or click"),
        Listing(Tool::Trace(Trace::Polygon), "Polygon", Key::P, Icon::Polygon, "Click each corner and press Enter, or draw freehand"),
        Listing(Tool::Trace(Trace::Terrain), "Terrain", Key::T, Icon::Terrain, "Click along the surface and press Enter, or draw freehand"),
        Listing(Tool::Trace(Trace::Chain), "Chain", Key::L, Icon::Chain, "Click along a thin fixed line and press Enter, or draw freehand"),
    ],
    &[
        Listing(Tool::Draw(Figure::Car), "Car", Key::K, Icon::Prefab(Prefab::Car), "Click to add a car, or drag to size it"),
        Listing(Tool::Draw(Figure::Ragdoll), "Ragdoll", Key::D, Icon::Prefab(Prefab::Ragdoll), "Click to add a ragdoll, or drag to size it"),
        Listing(Tool::Draw(Figure::Rope), "Rope", Key::O, Icon::Rope, "Drag from where it hangs to its end. An end on a body is hinged to it"),
        Listing(Tool::Draw(Figure::Bridge), "Bridge", Key::I, Icon::Bridge, "Drag from end to end. An end on a body is hinged to it"),
    ],
    &[
        Listing(Tool::Join(Link::Hinge), "Hinge", Key::H, Icon::Hinge, "Click a body to pin it to what is behind, or drag from it to another"),
        Listing(Tool::Join(Link::Weld), "Weld", Key::W, Icon::Weld, "Click a body to fix it to what is behind, or drag from it to another"),
        Listing(Tool::Join(Link::Wheel), "Wheel", Key::A, Icon::Wheel, "Click a wheel that lies on a chassis, or drag from the wheel to the chassis"),
        Listing(Tool::Join(Link::Slider), "Slider", Key::G, Icon::Slider, "Drag from a body the way that it is to slide"),
        Listing(Tool::Join(Link::Rod), "Rod", Key::J, Icon::Rod, "Drag between two bodies, or a body and the background"),
        Listing(Tool::Join(Link::Spring), "Spring", Key::S, Icon::Spring, "Drag between two bodies, or a body and the background"),
        Listing(Tool::Join(Link::Tether), "Tether", Key::E, Icon::Tether, "Drag between two bodies, or a body and the background. It can go slack"),
        Listing(Tool::Join(Link::Gear), "Gear", Key::Q, Icon::Gear, "Drag from one wheel to another, or to a rack on a slider"),
        Listing(Tool::Join(Link::Pulley), "Pulley", Key::Y, Icon::Pulley, "Drag between two bodies, to hang them from one rope"),
        Listing(Tool::Join(Link::Motor), "Motor", Key::M, Icon::Target, "Click a body to drive it to a pose on what is behind, or drag from it to another"),
        Listing(Tool::Join(Link::Friction), "Friction", Key::X, Icon::Friction, "Click a body to make it drag on what is behind, or drag from it to another"),
    ],
];

impl Tool {
    pub fn all() -> impl Iterator<Item = &'static Listing> {
        TOOLS.into_iter().flatten()
    }

    pub fn listing(self) -> &'static Listing {
        Tool::all().find(|listing| listing.0 == self).unwrap_or(&TOOLS[0][0])
    }

    /// What the things that it makes are called.
    pub fn noun(self) -> String {
        self.listing().1.to_lowercase()
    }
}
