//! Failures, news and notices. Each has a place of its own beside the viewport, which they never cover or resize.

use std::time::{Duration, Instant};

use egui::{Color32, Context, Frame, Margin, Rect, ScrollArea, Ui, UiBuilder, vec2};
use enginebay_lab::live::{ReloadError, RunState, Severity, Status};

use super::View;
use crate::window::command::Command;
use crate::window::theme::*;
use crate::window::widgets::{Icon, corner_button, heading, paragraph, subheading};

/// How long a piece of news is shown.
const NEWS_LIFE: Duration = Duration::from_secs(6);

struct Failure {
    text: String,
    /// The line of a file that is at fault, with its number.
    line: Option<(usize, String)>,
    at: Instant,
}

/// What the user has yet to see or dismiss.
#[derive(Default)]
pub struct Inbox {
    /// The number of the last message that was taken from the simulation.
    read: u64,
    failure: Option<Failure>,
    /// The file's, as it was last seen.
    reload_error: Option<ReloadError>,
    news: Option<(String, Color32, Instant)>,
}

impl Inbox {
    /// A failure stays until it is dismissed, or something goes as asked.
    pub fn receive(&mut self, status: &Status) {
        let (read, mut has_news) = (self.read, false);
        for message in status.messages.iter().filter(|message| message.number > read) {
            self.read = message.number;
            let is_on_a_tile = status.runs.iter().any(|run| match &run.state {
                RunState::Failed(incident) => message.text.contains(&incident.failure.message),
                _ => false,
            });
            match message.severity {
                Severity::Error if is_on_a_tile => {
                    self.news = Some((message.text.to_string(), BAD, message.at))
                }
                Severity::Error => self.fail(&message.text),
                Severity::Info => {
                    (self.failure, self.news) = (None, Some((message.text.to_string(), GOOD, message.at)))
                }
                // A notice is appended to the message that came with it.
                Severity::Notice => match self.news.take().filter(|_| has_news) {
                    Some((news, ..)) => self.warn(&format!("{news} {}", message.text)),
                    None => self.warn(&message.text),
                },
            }
            has_news = true;
        }
        if status.reload_error != self.reload_error {
            self.reload_error.clone_from(&status.reload_error);
            let failure = |ReloadError { text, line, .. }| Failure { text, line, at: Instant::now() };
            self.failure = self.reload_error.clone().map(failure);
        }
    }

    pub fn fail(&mut self, text: &str) {
        self.failure = Some(Failure { text: text.into(), line: None, at: Instant::now() });
    }

    pub fn warn(&mut self, text: &str) {
        self.news = Some((text.into(), WARN, Instant::now()));
    }

    pub fn dismiss(&mut self) {
        (self.failure, self.news) = (None, None);
    }

    pub fn has_failure(&self) -> bool {
        self.failure.is_some()
    }

    /// The latest, while it is fresh.
    pub fn news(&self, context: &Context) -> Option<(&str, Color32)> {
        let (text, color, at) = self.news.as_ref()?;
        context.request_repaint_after(NEWS_LIFE.checked_sub(at.elapsed())?);
        Some((text, *color))
    }

    pub fn show_failure(&self, ui: &mut Ui, commands: &mut Vec<Command>) {
        let Some(Failure { text, line, at }) = &self.failure else { return };
        let card = ui.available_rect_before_wrap();
        ui.painter().rect_filled(card, ROUNDING, BAD_FILL);
        ui.painter().rect_filled(card.with_max_x(card.left() + 3.0), 1.5, BAD);

        let inside = Rect::from_min_max(card.min + vec2(14.0, 8.0), card.max - vec2(34.0, 6.0));
        if inside.is_positive() {
            let ui = &mut ui.new_child(UiBuilder::new().max_rect(inside));
            ScrollArea::vertical().id_salt(at).auto_shrink(false).min_scrolled_height(0.0).show(ui, |ui| {
                ui.spacing_mut().item_spacing.y = 5.0;
                let (first, rest) = text.split_once('\n').unwrap_or((text, ""));
                paragraph(ui, first, BODY, BRIGHT);
                if let Some((number, line)) = line {
                    let well = Frame::NONE.fill(WELL).corner_radius(4).inner_margin(Margin::symmetric(8, 5));
                    well.show(ui, |ui| paragraph(ui, &format!("{number} | {}", line.trim()), FIGURES, WARN));
                    paragraph(ui, "The old scene runs on. Mend the file, and it reloads.", SMALL, WEAK);
                }
                paragraph(ui, rest, SMALL, TEXT);
            });
        }
        let close =
            corner_button(ui, Icon::Close, card.right_top() + vec2(-17.0, 17.0), ui.scope_id().with("close"));
        commands.extend(close.on_hover_text("Close (Esc)").clicked().then_some(Command::Dismiss));
    }
}

/// What is doubtful in the scene, and what each engine approximates, caps or leaves out of it.
pub fn show_notices(ui: &mut Ui, view: &View) {
    let runs = view.status.runs.iter();
    let of_runs =
        runs.filter_map(|run| Some((&*run.label, run_color(run.id), &run.active.as_ref()?.notices)));
    let mut groups: Vec<_> =
        of_runs.chain([("The scene's file", FAINT, &view.status.scene.warnings)]).collect();
    groups.retain(|(.., notices)| !notices.is_empty());
    if !groups.is_empty() {
        heading(ui, "Notices", "");
    }
    for (whose, color, notices) in groups {
        subheading(ui, whose, color);
        for notice in notices {
            let notice = notice.strip_prefix(&format!("{whose}: ")).unwrap_or(notice);
            let margin = Margin { left: 20, right: 8, top: 0, bottom: 3 };
            let text = Frame::NONE.inner_margin(margin).show(ui, |ui| paragraph(ui, notice, SMALL, TEXT));
            ui.painter().circle_stroke(text.response.rect.min + vec2(12.0, 7.5), 2.6, (1.5, WARN));
        }
    }
}
