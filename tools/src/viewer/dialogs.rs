//! The boxes that ask something, and keep the keys and the mouse until they are answered.

use egui::{Button, Context, Id, Key, Modal, TextEdit, Ui};

use super::Viewer;
use super::actions::Action;
use crate::console::describe;

const WIDTH: f32 = 440.0;

pub(super) enum Dialog {
    /// Asks for a file, and holds what has been typed.
    Open(String),
    /// Asks whether to save before this.
    Unsaved(Action),
}

impl Dialog {
    pub fn title(&self) -> &'static str {
        match self {
            Self::Open(_) => "Open a file",
            Self::Unsaved(_) => "Unsaved edits",
        }
    }
}

impl Viewer {
    pub(super) fn show_dialog(&mut self, context: &Context) {
        let Some(mut dialog) = self.dialog.take() else { return };
        let frame = egui::Frame::popup(&context.global_style()).inner_margin(16.0);
        let shown = Modal::new(Id::new(dialog.title())).frame(frame).show(context, |ui| {
            ui.set_width(WIDTH.min(context.content_rect().width()));
            ui.heading(dialog.title());
            match &mut dialog {
                Dialog::Open(path) => self.ask_for_file(ui, path),
                Dialog::Unsaved(action) => self.ask_to_save(ui, action),
            }
        });
        if !shown.inner && !context.input(|input| input.key_pressed(Key::Escape)) {
            self.dialog = Some(dialog);
        }
    }

    /// Says whether it has been answered.
    fn ask_for_file(&mut self, ui: &mut Ui, path: &mut String) -> bool {
        ui.label(
            "The path of a scene, a saved view or an HDR environment. Except on Wayland, you can also drop it here.",
        );
        let id = Id::new("path to open");
        ui.memory_mut(|memory| memory.request_focus(id));
        ui.add(TextEdit::singleline(path).id(id).desired_width(f32::INFINITY));
        let is_confirmed = ui.input(|input| input.key_pressed(Key::Enter));
        if is_confirmed && !path.trim().is_empty() {
            self.actions.push(Action::Open(path.trim().into()));
        }
        is_confirmed
    }

    /// Says whether it has been answered.
    fn ask_to_save(&mut self, ui: &mut Ui, action: &Action) -> bool {
        let next = if *action == Action::Quit { "quitting" } else { "opening another scene" };
        ui.label(format!("Save the edits to {} before {next}?", self.session.options.scene_name()));
        ui.add_space(8.0);
        let answers = [("Save", Key::Enter), ("Discard", Key::D), ("Cancel", Key::Escape)];
        let [saves, discards, cancels] = ui
            .horizontal(|ui| {
                answers.map(|(text, key)| {
                    let button = Button::new(text).shortcut_text(key.name()).selected(key == Key::Enter);
                    ui.add(button).clicked() || ui.input(|input| input.key_pressed(key))
                })
            })
            .inner;
        match saves.then(|| self.save()) {
            Some(Ok(message)) => {
                self.notices.note(message);
                self.actions.push(action.clone());
            }
            Some(Err(error)) => self.notices.error(describe(&error)),
            None if discards => self.actions.push(Action::Confirmed(action.clone().into())),
            None => {}
        }
        saves || discards || cancels
    }
}
