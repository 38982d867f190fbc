//! Messages that lie over the image. They are printed too, so that they can be copied from the terminal.

use std::time::{Duration, Instant};

use egui::{RichText, Ui};

use crate::console::{describe, one_line, tell};
use crate::ui::widgets::{ERROR, card};

/// How long good news stays. An error stays until it is dismissed.
const NOTE_TIME: Duration = Duration::from_secs(4);
const MOST_SHOWN: usize = 4;

#[derive(Default)]
pub(super) struct Notices {
    /// Each text, and when it goes.
    shown: Vec<(String, Option<Instant>)>,
    /// Errors that last as long as their cause does.
    pub standing: Vec<String>,
}

impl Notices {
    pub fn note(&mut self, text: String) {
        tell(&text);
        self.add(text, Some(Instant::now() + NOTE_TIME));
    }

    pub fn error(&mut self, text: String) {
        tell(format_args!("error: {text}"));
        self.add(text, None);
    }

    /// It stays until it is dismissed, as an error does.
    pub fn warning(&mut self, text: String) {
        tell(format_args!("warning: {}", one_line(&text)));
        self.add(text, None);
    }

    pub fn report(&mut self, outcome: anyhow::Result<String>) {
        match outcome {
            Ok(text) => self.note(text),
            Err(error) => self.error(describe(&error)),
        }
    }

    /// Without any, the mouse goes through to the image.
    pub fn has_buttons(&self) -> bool {
        self.shown.iter().any(|(_, expiry)| expiry.is_none())
    }

    pub fn clear(&mut self) {
        self.shown.clear();
    }

    fn add(&mut self, text: String, expiry: Option<Instant>) {
        self.shown.retain(|(known, _)| *known != text);
        self.shown.drain(..self.shown.len().saturating_sub(MOST_SHOWN - 1));
        self.shown.push((text, expiry));
    }

    pub fn show(&mut self, ui: &mut Ui) {
        for error in &self.standing {
            card().show(ui, |ui| ui.label(RichText::new(error.trim_end()).monospace().color(ERROR)));
        }
        self.shown.retain(|(text, expiry)| match expiry {
            Some(expiry) => {
                card().show(ui, |ui| ui.strong(text));
                Instant::now() < *expiry
            }
            None => {
                let is_dismissed = card().show(ui, |ui| {
                    ui.colored_label(ERROR, text);
                    ui.small_button("Dismiss").clicked()
                });
                !is_dismissed.inner
            }
        });
    }
}
