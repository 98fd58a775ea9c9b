//! A line in which a quantity or an expectation is typed.

use egui::{Id, Key, Margin, TextEdit, Ui};
use enginebay_world::quantity::MAX_LENGTH;

use crate::window::theme::*;
use crate::window::widgets::remark;

#[derive(Default)]
pub struct Field {
    text: String,
    /// Why the text was refused, until it is changed.
    mistake: Option<String>,
}

impl Field {
    /// Returns what the text means once Enter is pressed. A text that is refused stays, with the reason under it.
    pub fn show<T>(
        &mut self,
        ui: &mut Ui,
        id: &str,
        hint: &str,
        read: impl FnOnce(&str) -> Result<T, String>,
    ) -> Option<T> {
        let edit =
            TextEdit::singleline(&mut self.text).id(Id::unique(id)).hint_text(hint).char_limit(MAX_LENGTH);
        let response = ui.add(edit.margin(Margin::symmetric(8, 5)).desired_width(f32::INFINITY));
        self.mistake.take_if(|_| response.changed());
        let is_entered = response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        let read = (is_entered && !self.text.trim().is_empty()).then(|| read(self.text.trim()));
        let meaning = match read {
            Some(Ok(meaning)) => {
                *self = Field::default();
                Some(meaning)
            }
            Some(Err(mistake)) => {
                self.mistake = Some(mistake);
                response.request_focus();
                None
            }
            None => None,
        };
        self.mistake.iter().for_each(|mistake| remark(ui, mistake, BAD));
        meaning
    }
}
