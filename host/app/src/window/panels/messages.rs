//! Failures and notices. They have a place of their own under the stage, which they never cover or resize.

use std::sync::Arc;
use std::time::Instant;

use egui::{Frame, Margin, Rect, ScrollArea, Sense, Ui, UiBuilder, vec2};
use enginebay_lab::live::{Severity, Snapshot};

use crate::window::command::Command;
use crate::window::theme::*;
use crate::window::widgets::{Icon, heading, paragraph};

/// What the user has yet to see or dismiss.
#[derive(Default)]
pub struct Inbox {
    /// The number of the last message that was taken from the simulation.
    read: u64,
    failure: Option<(Arc<str>, Instant)>,
}

impl Inbox {
    /// A failure stays until it is dismissed, or another engine takes over as asked.
    pub fn receive(&mut self, snapshot: &Snapshot) {
        let read = self.read;
        for message in snapshot.messages.iter().filter(|message| message.number > read) {
            self.read = message.number;
            match message.severity {
                Severity::Error => self.failure = Some((Arc::clone(&message.text), message.at)),
                Severity::Info => self.failure = None,
                Severity::Notice => {}
            }
        }
    }

    pub fn fail(&mut self, text: &str) {
        self.failure = Some((text.into(), Instant::now()));
    }

    pub fn dismiss(&mut self) {
        self.failure = None;
    }

    pub fn has_failure(&self) -> bool {
        self.failure.is_some()
    }

    pub fn show_failure(&self, ui: &mut Ui, commands: &mut Vec<Command>) {
        let Some((text, at)) = &self.failure else { return };
        let card = ui.available_rect_before_wrap();
        let card = card.with_min_y(card.top() + 6.0);
        ui.painter().rect_filled(card, ROUNDING, BAD_FILL);
        ui.painter().rect_filled(card.with_max_x(card.left() + 3.0), 1.5, BAD);

        let inside = Rect::from_min_max(card.min + vec2(14.0, 8.0), card.max - vec2(34.0, 6.0));
        if inside.is_positive() {
            let ui = &mut ui.new_child(UiBuilder::new().max_rect(inside));
            ScrollArea::vertical().id_salt(at).auto_shrink(false).min_scrolled_height(0.0).show(ui, |ui| {
                let (first, rest) = text.split_once('\n').unwrap_or((text, ""));
                paragraph(ui, first, BODY, BRIGHT);
                paragraph(ui, rest, SMALL, TEXT);
            });
        }
        let corner = Rect::from_min_size(card.right_top() + vec2(-32.0, 2.0), vec2(30.0, 30.0));
        let close = ui.interact(corner, ui.scope_id().with("close"), Sense::CLICK);
        Icon::Close.paint(ui.painter(), corner.center(), if close.hovered() { BRIGHT } else { WEAK });
        commands.extend(close.on_hover_text("Close (Esc)").clicked().then_some(Command::Dismiss));
    }
}

/// What is doubtful in the scene, and what the active engine approximates, caps or leaves out of it.
pub fn notices(snapshot: &Snapshot) -> Vec<&str> {
    let of_engine = snapshot.lanes[0].active.iter().flat_map(|active| &active.notices);
    of_engine.chain(&snapshot.scene.warnings).map(String::as_str).collect()
}

pub fn show_notices(ui: &mut Ui, notices: &[&str]) {
    heading(ui, "Notices", &notices.len().to_string());
    ScrollArea::vertical().id_salt("notices").auto_shrink(false).min_scrolled_height(0.0).show(ui, |ui| {
        for notice in notices {
            let margin = Margin { left: 20, right: 8, top: 0, bottom: 3 };
            let text = Frame::NONE.inner_margin(margin).show(ui, |ui| paragraph(ui, notice, SMALL, TEXT));
            ui.painter().circle_stroke(text.response.rect.min + vec2(11.0, 7.5), 2.6, (1.5, WARN));
        }
    });
}
