//! The colours and type of the panels.

use egui::{
    Color32, Context, CornerRadius, FontId, Margin, Shadow, Stroke, SurrenderFocusOn, TextStyle, Theme, vec2,
};
use enginebay_lab::live::RunId;
use enginebay_render::ENGINE_COLORS;

const fn rgb(color: u32) -> Color32 {
    let [_, red, green, blue] = color.to_be_bytes();
    Color32::from_rgb(red, green, blue)
}

pub const PANEL: Color32 = rgb(0x171b23);
/// The background of what is recessed in a panel: the filter, the plot.
pub const WELL: Color32 = rgb(0x11141b);
/// What stands out from a panel: buttons, tooltips, a row under the pointer.
pub const RAISED: Color32 = rgb(0x232936);
pub const HOVERED: Color32 = rgb(0x303849);
pub const LINE: Color32 = rgb(0x2a303d);
pub const SELECTED: Color32 = rgb(0x1f4a7d);

pub const BRIGHT: Color32 = rgb(0xffffff);
pub const TEXT: Color32 = rgb(0xdde3ee);
pub const WEAK: Color32 = rgb(0x9aa5b9);
pub const FAINT: Color32 = rgb(0x7a869c);

pub const ACCENT: Color32 = rgb(0x6cb4ff);
pub const GOOD: Color32 = rgb(0x55d6b0);
pub const WARN: Color32 = rgb(0xf7bd55);
pub const BAD: Color32 = rgb(0xff8080);
pub const BAD_FILL: Color32 = rgb(0x331b21);
/// A dynamic body that a tool is about to add.
pub const SKETCH: Color32 = rgb(0x4f86c6);
/// For the phases of a step. They are unlike the engines' colours.
pub const PHASES: [Color32; 8] = [
    rgb(0x7f8cf5),
    rgb(0xc3dc6e),
    rgb(0x5f9ea8),
    rgb(0xd9826b),
    rgb(0xc9b3ff),
    rgb(0xaab4c6),
    rgb(0xb08d57),
    rgb(0x8fe0e8),
];
/// Under words that lie on the viewport.
pub const VEIL: Color32 = Color32::from_rgba_premultiplied(12, 14, 19, 225);

pub const TITLE: FontId = FontId::proportional(17.0);
pub const BODY: FontId = FontId::proportional(14.0);
pub const SMALL: FontId = FontId::proportional(12.5);
pub const TINY: FontId = FontId::proportional(11.0);
pub const FIGURES: FontId = FontId::monospace(12.0);

pub const ROUNDING: CornerRadius = CornerRadius::same(6);

/// What marks a run wherever it appears.
pub fn run_color(run: RunId) -> Color32 {
    let [red, green, blue] = ENGINE_COLORS[run.index()].0;
    Color32::from_rgb(red, green, blue)
}

pub fn apply(context: &Context) {
    context.set_theme(Theme::Dark);
    // Those discs are scaled textures, which need a smoother sampling than the painter's.
    context.tessellation_options_mut(|options| options.prerasterized_discs = false);
    context.options_mut(|options| options.zoom_with_keyboard = false);
    // What was typed in a field must take effect before a press elsewhere changes what the field is about.
    context.options_mut(|options| options.input_options.surrender_focus_on = SurrenderFocusOn::Presses);
    context.global_style_mut(|style| {
        style.text_styles.extend([
            (TextStyle::Body, BODY),
            (TextStyle::Small, SMALL),
            (TextStyle::Button, SMALL),
        ]);
        style.interaction.selectable_labels = false;
        style.interaction.tooltip_delay = 0.35;
        style.spacing.item_spacing = vec2(6.0, 2.0);
        style.spacing.tooltip_width = 380.0;
        style.spacing.menu_margin = Margin::symmetric(10, 8);
        style.spacing.scroll.dormant_handle_opacity = 0.25;
        style.spacing.scroll.floating_width = 3.0;
        style.spacing.scroll.bar_width = 7.0;

        style.spacing.slider_rail_height = 5.0;
        style.spacing.button_padding = vec2(4.0, 1.0);
        style.animation_time = 0.0;

        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.extreme_bg_color, visuals.window_fill) = (PANEL, WELL, RAISED);
        (visuals.override_text_color, visuals.weak_text_color) = (None, Some(FAINT));
        (visuals.window_shadow, visuals.popup_shadow) = (Shadow::NONE, Shadow::NONE);
        visuals.window_stroke = Stroke::new(1.0, HOVERED);
        (visuals.selection.bg_fill, visuals.selection.stroke) = (SELECTED, Stroke::new(1.0, ACCENT));
        // A blinking cursor would keep an untouched window drawing.
        visuals.text_cursor.blink = false;
        let widgets = &mut visuals.widgets;
        widgets.noninteractive.bg_stroke = Stroke::new(1.0, LINE);
        (widgets.noninteractive.fg_stroke.color, widgets.inactive.fg_stroke.color) = (TEXT, TEXT);
        for (look, fill) in [(&mut widgets.inactive, HOVERED), (&mut widgets.hovered, SELECTED)] {
            (look.bg_fill, look.weak_bg_fill, look.bg_stroke) = (fill, RAISED, Stroke::NONE);
        }
        (widgets.active.bg_fill, widgets.active.weak_bg_fill) = (ACCENT, HOVERED);
        for look in [&mut widgets.inactive, &mut widgets.hovered, &mut widgets.active] {
            (look.corner_radius, look.expansion) = (ROUNDING, 0.0);
        }
    });
}
