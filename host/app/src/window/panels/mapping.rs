//! The mapping table: how well each engine has each feature, and what the one in focus calls it.

use egui::{Align2, Color32, Pos2, Rect, RectAlign, Response, Ui, vec2};
use enginebay_api::{Description, Feature, Support};
use enginebay_lab::live::{RunStatus, Status};

use super::{View, short_name};
use crate::window::theme::*;
use crate::window::widgets::{INSET, aside, heading, line, paragraph, put, remark, strip, subheading};

const ROW_HEIGHT: f32 = 18.0;
/// Of each engine's column of marks, and of the host's words.
const MARK_WIDTH: f32 = 14.0;
const NAME_WIDTH: f32 = 110.0;

/// The features that the scene uses, and if it `is_whole` the other features and the concepts.
pub fn show(ui: &mut Ui, view: &View, is_whole: bool) {
    let status = view.status;
    let Some(engine) = description_of(status, view.focus) else {
        return remark(ui, "This engine has not loaded.", WEAK);
    };
    let table = Table { status, engine, indent: MARK_WIDTH * status.runs.len() as f32 };
    heading(ui, "Mapping", &format!("{} {}", engine.name, engine.version));
    legend(ui);

    subheading(ui, "Used by this scene", ACCENT);
    table.column_heads(ui);
    let mut used: Vec<_> = status.needs.keys().copied().collect();
    used.sort_by_key(|&feature| worst_support(status, feature));
    used.into_iter().for_each(|feature| table.feature(ui, feature));

    if !is_whole {
        return;
    }

    subheading(ui, "Other features", FAINT);
    table.column_heads(ui);
    let others = Feature::ALL.iter().filter(|feature| !status.needs.contains_key(feature));
    others.for_each(|&feature| table.feature(ui, feature));

    if !engine.concepts.is_empty() {
        subheading(ui, "Concepts", FAINT);
    }
    for concept in &engine.concepts {
        let (_, response) = table.words(ui, (&concept.name, WEAK), (&concept.term, FAINT));
        explain(response, &concept.name, &concept.term, |_| ());
    }
}

/// The colour of the worst support that any engine has for a feature that the scene uses.
pub fn worst_color(status: &Status) -> Color32 {
    let worst = status.needs.keys().map(|&feature| worst_support(status, feature)).min();
    worst.filter(|&worst| worst != Support::Native).map_or(TEXT, color_of)
}

fn worst_support(status: &Status, feature: Feature) -> Support {
    status.runs.iter().filter_map(|run| support_in(status, run, feature)).min().unwrap_or(Support::Native)
}

fn support_in(status: &Status, run: &RunStatus, feature: Feature) -> Option<Support> {
    description_of(status, run).map(|engine| engine.support(feature))
}

/// An engine that lacks what the scene needs does not run, and is the one whose table is wanted most.
fn description_of<'s>(status: &'s Status, run: &'s RunStatus) -> Option<&'s Description> {
    let listed =
        || status.engines.iter().find(|it| it.listing.name == short_name(run))?.description.as_deref();
    run.active.as_ref().map(|active| &*active.description).or_else(listed)
}

fn legend(ui: &mut Ui) {
    let (mut row, _) = strip(ui, ROW_HEIGHT);
    for support in [Support::Native, Support::Approximated, Support::Absent] {
        mark(ui, place_of_mark(row, 0), support);
        let name = line(ui, support.name(), SMALL, WEAK, f32::INFINITY);
        row.min.x =
            put(ui, row.left_center() + vec2(MARK_WIDTH, 0.0), Align2::LEFT_CENTER, name).right() + 16.0;
    }
}

struct Table<'a> {
    status: &'a Status,
    /// The one whose terms are given.
    engine: &'a Description,
    /// Where the words start, after the marks.
    indent: f32,
}

impl Table<'_> {
    /// A bar in each engine's colour.
    fn column_heads(&self, ui: &mut Ui) {
        if self.status.runs.len() > 1 {
            let (row, _) = strip(ui, 6.0);
            for (column, run) in self.status.runs.iter().enumerate() {
                let bar = Rect::from_center_size(place_of_mark(row, column), vec2(MARK_WIDTH - 3.0, 4.0));
                ui.painter().rect_filled(bar, 1.0, run_color(run.id));
            }
        }
    }

    fn feature(&self, ui: &mut Ui, feature: Feature) {
        let (support, claim) = (self.engine.support(feature), self.engine.claim(feature));
        let (term, note) = claim.map_or(("", ""), |claim| (claim.term.as_str(), claim.note.as_str()));
        let need = self.status.needs.get(&feature);
        let (color, term_color) = if need.is_some() { (BRIGHT, WEAK) } else { (WEAK, FAINT) };
        let shown = if term.is_empty() { (support.name(), color_of(support)) } else { (term, term_color) };
        let (row, response) = self.words(ui, (feature.name(), color), shown);
        let supports = || self.status.runs.iter().map(|run| (run, support_in(self.status, run, feature)));
        for (column, (_, support)) in supports().enumerate().filter(|_| ui.is_rect_visible(row)) {
            support.into_iter().for_each(|support| mark(ui, place_of_mark(row, column), support));
        }
        explain(response, feature.name(), term, |ui| {
            paragraph(ui, feature.meaning(), SMALL, TEXT);
            for (run, support) in supports().filter_map(|(run, support)| Some((run, support?))) {
                let claim = description_of(self.status, run).and_then(|engine| engine.claim(feature));
                let note =
                    claim.filter(|claim| !claim.note.is_empty()).map(|claim| format!(". {}", claim.note));
                let text = format!("In {}: {}{}", run.label, support.name(), note.unwrap_or_default());
                paragraph(ui, &text, SMALL, color_of(support));
            }
            if let Some(need) = need {
                let more =
                    if need.count > 1 { format!(" and {} more", need.count - 1) } else { String::new() };
                paragraph(ui, &format!("Used by {}{more}.", need.first), SMALL, WEAK);
            }
        });
        if !note.is_empty() {
            let color =
                if support == Support::Native { FAINT } else { color_of(support).gamma_multiply(0.8) };
            let width = (ui.available_width() - 2.0 * INSET - self.indent).max(1.0);
            let note = ui.painter().layout(note.into(), SMALL, color, width);
            let (row, _) = strip(ui, note.size().y + 3.0);
            put(ui, row.min + vec2(self.indent, 0.0), Align2::LEFT_TOP, note);
        }
    }

    /// Adds a row, and returns its first line. A term that does not fit beside the name goes under it.
    fn words(&self, ui: &mut Ui, name: (&str, Color32), term: (&str, Color32)) -> (Rect, Response) {
        let width = (ui.available_width() - 2.0 * INSET - self.indent).max(1.0);
        let name = line(ui, name.0, SMALL, name.1, NAME_WIDTH - 4.0);
        let beside = line(ui, term.0, SMALL, term.1, width - NAME_WIDTH);
        let (term, shift) = match beside.elided {
            true => (
                ui.painter().layout(term.0.into(), SMALL, term.1, (width - INSET).max(1.0)),
                vec2(INSET, name.size().y),
            ),
            false => (beside, vec2(NAME_WIDTH, 0.0)),
        };
        let padding = ROW_HEIGHT - name.size().y;
        let (row, response) = strip(ui, shift.y + term.size().y + padding);
        let corner = row.min + vec2(self.indent, 0.5 * padding);
        put(ui, corner, Align2::LEFT_TOP, name);
        put(ui, corner + shift, Align2::LEFT_TOP, term);
        (row.with_max_y(row.top() + ROW_HEIGHT), response)
    }
}

fn place_of_mark(row: Rect, column: usize) -> Pos2 {
    row.left_center() + vec2(4.0 + MARK_WIDTH * column as f32, 0.5)
}

/// A tooltip that has the row's words in full.
fn explain(response: Response, name: &str, term: &str, more: impl FnOnce(&mut Ui)) {
    aside(&response, RectAlign::LEFT_START, |ui| {
        paragraph(ui, name, BODY, BRIGHT);
        if !term.is_empty() {
            paragraph(ui, term, FIGURES, ACCENT);
        }
        more(ui);
    });
}

/// A disc, a ring or a cross, so that the colour is not needed to tell them apart.
fn mark(ui: &Ui, at: Pos2, support: Support) {
    let (painter, color) = (ui.painter(), color_of(support));
    match support {
        Support::Native => _ = painter.circle_filled(at, 3.2, color),
        Support::Approximated => _ = painter.circle_stroke(at, 2.6, (1.5, color)),
        Support::Absent => {
            for arm in [vec2(3.0, 3.0), vec2(3.0, -3.0)] {
                painter.line_segment([at - arm, at + arm], (1.5, color));
            }
        }
    }
}

fn color_of(support: Support) -> Color32 {
    match support {
        Support::Native => GOOD,
        Support::Approximated => WARN,
        Support::Absent => BAD,
    }
}
