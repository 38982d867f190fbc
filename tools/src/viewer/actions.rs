//! What the keys and buttons ask for.

use std::path::PathBuf;

use egui::{Key, KeyboardShortcut, Modifiers};

use super::gizmo::GizmoMode;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Action {
    NextPipeline,
    UsePipeline(String),
    ToggleSplit,
    /// Puts a mode on the right of the split view.
    CompareWith(String),
    ToggleDenoiser,
    TogglePlay,
    TogglePanels,
    ToggleTimes,
    ToggleHelp,
    NextCamera,
    ResetCamera,
    FrameSelection,
    Find,
    UseGizmo(GizmoMode),
    Undo,
    Redo,
    Save,
    AskForFile,
    Open(PathBuf),
    Reload,
    /// Shows a material variant, or the default materials.
    UseVariant(Option<String>),
    /// Puts the scene that has been loaded on screen.
    Arrive,
    Screenshot,
    SaveRadiance,
    Capture,
    ForgetPixel,
    Dismiss,
    Quit,
    /// Does this, though it loses edits.
    Confirmed(Box<Action>),
}

const fn plain(key: Key) -> KeyboardShortcut {
    KeyboardShortcut::new(Modifiers::NONE, key)
}

const fn command(key: Key) -> KeyboardShortcut {
    KeyboardShortcut::new(Modifiers::COMMAND, key)
}

/// The keys, for both the help and the input.
pub(super) const SHORTCUTS: [(KeyboardShortcut, Action, &str); 25] = [
    (command(Key::F), Action::Find, "Find an entity by its name"),
    (plain(Key::Num1), Action::UseGizmo(GizmoMode::Move), "Move the selection"),
    (plain(Key::Num2), Action::UseGizmo(GizmoMode::Turn), "Turn it"),
    (plain(Key::Num3), Action::UseGizmo(GizmoMode::Scale), "Scale it"),
    (command(Key::Z), Action::Undo, "Undo"),
    (command(Key::Y), Action::Redo, "Redo"),
    (KeyboardShortcut::new(Modifiers::COMMAND.plus(Modifiers::SHIFT), Key::Z), Action::Redo, "Redo"),
    (command(Key::S), Action::Save, "Save the camera, settings and edits"),
    (plain(Key::M), Action::NextPipeline, "Switch between hybrid and path"),
    (plain(Key::V), Action::ToggleSplit, "Split view: two pipelines side by side"),
    (plain(Key::N), Action::ToggleDenoiser, "Denoise the path tracer"),
    (plain(Key::Space), Action::TogglePlay, "Play or pause"),
    (plain(Key::F), Action::FrameSelection, "Frame the selection, or the scene"),
    (plain(Key::R), Action::ResetCamera, "Put the camera back"),
    (plain(Key::K), Action::NextCamera, "The scene's next camera"),
    (KeyboardShortcut::new(Modifiers::SHIFT, Key::P), Action::SaveRadiance, "Save the radiance as an EXR"),
    (plain(Key::P), Action::Screenshot, "Save the image as a PNG"),
    (plain(Key::C), Action::Capture, "Capture a frame for RenderDoc"),
    (command(Key::O), Action::AskForFile, "Open a file"),
    (plain(Key::F5), Action::Reload, "Load the scene again, and keep the edits"),
    (plain(Key::T), Action::ToggleTimes, "Hide or show the passes' times"),
    (plain(Key::U), Action::TogglePanels, "Hide or show the panels"),
    (plain(Key::H), Action::ToggleHelp, "Hide or show this help"),
    (plain(Key::Escape), Action::Dismiss, "Close messages, and select nothing"),
    (command(Key::Q), Action::Quit, "Quit"),
];
