//! What can be drawn over the bodies, by name.

use enginebay_render::Overlays;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overlay {
    Contacts,
    Blows,
    Joints,
    Limits,
    Velocities,
    Sleep,
    Trails,
    Fluids,
    Chunks,
    Cells,
}

impl Overlay {
    /// Each with its name and what it looks like.
    pub const ALL: [(Overlay, &str, &str); 10] = [
        (Overlay::Contacts, "Contacts", "red if over 1 cm deep"),
        (Overlay::Blows, "Blows", "with impulse and speed"),
        (Overlay::Joints, "Joints", ""),
        (Overlay::Limits, "Joint limits", "red if forced past"),
        (Overlay::Velocities, "Velocities", "0.2 s ahead"),
        (Overlay::Sleep, "Sleep", "sleepers fade"),
        (Overlay::Trails, "Trails", "the last 3 s"),
        (Overlay::Fluids, "Fluids", ""),
        (Overlay::Chunks, "Chunks", "the active ones"),
        (Overlay::Cells, "Broad phase", "if the engine tells (#)"),
    ];

    pub(super) fn switch(self, overlays: &mut Overlays) -> &mut bool {
        match self {
            Overlay::Contacts => &mut overlays.contacts,
            Overlay::Blows => &mut overlays.blows,
            Overlay::Joints => &mut overlays.joints,
            Overlay::Limits => &mut overlays.limits,
            Overlay::Velocities => &mut overlays.velocities,
            Overlay::Sleep => &mut overlays.sleep,
            Overlay::Trails => &mut overlays.trails,
            Overlay::Fluids => &mut overlays.fluids,
            Overlay::Chunks => &mut overlays.chunks,
            Overlay::Cells => &mut overlays.cells,
        }
    }
}
