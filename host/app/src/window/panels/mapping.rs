//! The active engine's mapping table: what it calls each concept and feature, and how well it has it.

use egui::{Align2, Color32, Rect, RectAlign, Response, Ui, vec2};
use enginebay_api::{Description, Feature, Support};
use enginebay_lab::live::Snapshot;
use enginebay_world::Need;

use crate::window::theme::*;
use crate::window::widgets::{INSET, aside, heading, line, paragraph, put, strip, subheading};

const ROW_HEIGHT: f32 = 18.0;
/// Pixels from the start of a row to the host's word, and to the engine's.
const NAME_COLUMN: f32 = 14.0;
const TERM_COLUMN: f32 = 124.0;

pub fn show(ui: &mut Ui, snapshot: &Snapshot, engine: &Description) {
    heading(ui, "Mapping", &format!("{} {}", engine.name, engine.version));
    legend(ui);

    subheading(ui, "Used by this scene", ACCENT);
    let mut used: Vec<_> = snapshot.needs.iter().collect();
    used.sort_by_key(|&(&feature, _)| engine.support(feature));
    for (&used, need) in used {
        feature(ui, engine, used, Some(need));
    }

    if !engine.concepts.is_empty() {
        subheading(ui, "Concepts", FAINT);
    }
    for concept in &engine.concepts {
        let (_, response) = words(ui, (&concept.name, WEAK), (&concept.term, WEAK));
        explain(response, &concept.name, &concept.term, |_| ());
    }

    subheading(ui, "Other features", FAINT);
    for &other in Feature::ALL.iter().filter(|feature| !snapshot.needs.contains_key(feature)) {
        feature(ui, engine, other, None);
    }
}

fn legend(ui: &mut Ui) {
    let (mut row, _) = strip(ui, ROW_HEIGHT);
    for support in [Support::Native, Support::Approximated, Support::Absent] {
        mark(ui, row, support);
        let name = line(ui, support.name(), SMALL, WEAK, f32::INFINITY);
        row.min.x =
            put(ui, row.left_center() + vec2(NAME_COLUMN, 0.0), Align2::LEFT_CENTER, name).right() + 16.0;
    }
}

fn feature(ui: &mut Ui, engine: &Description, feature: Feature, need: Option<&Need>) {
    let (support, claim) = (engine.support(feature), engine.claim(feature));
    let (term, note) = claim.map_or(("", ""), |claim| (claim.term.as_str(), claim.note.as_str()));
    let color = if need.is_some() { TEXT } else { WEAK };
    let shown = if term.is_empty() { (support.name(), color_of(support)) } else { (term, color) };
    let (row, response) = words(ui, (feature.name(), color), shown);
    mark(ui, row, support);
    explain(response, feature.name(), term, |ui| {
        paragraph(ui, feature.meaning(), SMALL, TEXT);
        paragraph(ui, &format!("In {}: {}", engine.name, support.name()), SMALL, color_of(support));
        match need {
            Some(Need { first, count: 1 }) => paragraph(ui, &format!("Used by {first}."), SMALL, WEAK),
            Some(Need { first, count }) => {
                paragraph(ui, &format!("Used by {first} and {} more.", count - 1), SMALL, WEAK);
            }
            None => {}
        }
    });
    if !note.is_empty() {
        let color = if support == Support::Native { FAINT } else { color_of(support).gamma_multiply(0.8) };
        let width = (ui.available_width() - 2.0 * INSET - NAME_COLUMN).max(1.0);
        let note = ui.painter().layout(note.into(), SMALL, color, width);
        let (row, _) = strip(ui, note.size().y + 3.0);
        put(ui, row.min + vec2(NAME_COLUMN, 0.0), Align2::LEFT_TOP, note);
    }
}

/// Adds a row, and returns its first line. A phrase wraps, while a long identifier is cut short.
fn words(ui: &mut Ui, name: (&str, Color32), term: (&str, Color32)) -> (Rect, Response) {
    let width = (ui.available_width() - 2.0 * INSET - TERM_COLUMN).max(1.0);
    let name = line(ui, name.0, SMALL, name.1, TERM_COLUMN - NAME_COLUMN - 4.0);
    let term = if term.0.contains(' ') {
        ui.painter().layout(term.0.into(), SMALL, term.1, width)
    } else {
        line(ui, term.0, SMALL, term.1, width)
    };
    let padding = ROW_HEIGHT - name.size().y;
    let (row, response) = strip(ui, term.size().y + padding);
    put(ui, row.min + vec2(NAME_COLUMN, 0.5 * padding), Align2::LEFT_TOP, name);
    put(ui, row.min + vec2(TERM_COLUMN, 0.5 * padding), Align2::LEFT_TOP, term);
    (row.with_max_y(row.top() + ROW_HEIGHT), response)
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
fn mark(ui: &Ui, row: Rect, support: Support) {
    let (painter, at, color) = (ui.painter(), row.left_center() + vec2(4.0, 0.5), color_of(support));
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
