//! Depth of field, in two parts that make up the whole lens between them.
//!
//! A blur of the finished frame is there at once, but cannot see behind anything. Drawing each frame from another point
//! of the lens is exact, but takes many frames. So a picture that changes gets the blur alone, and the longer it stands
//! still, the more of the lens is handed from the blur to the points. Anti-aliasing averages the frames.

use std::f32::consts::TAU;

use glam::Vec2;
use lucerna_engine::view::View;
use lucerna_framegraph::{Format, Image, ImageDesc, gpu_constants, gpu_struct};

use super::Lit;
use super::stillness::Stillness;
use crate::Frame;

/// The most frames that are averaged for a still picture through a lens.
pub(super) const LENS_HISTORY: u32 = 256;
/// The points of the lens repeat after this many frames.
const LENS_POINTS: u32 = 1 << 16;

gpu_constants! { LensConstants {
    /// The side of the tiles for which the widest blur is noted, in pixels.
    pub const LENS_TILE: u32 = 16;
} }

gpu_struct! {
    /// The constants of `depth_of_field.hlsl`.
    struct LensBlur {
        /// The radius of the lens that the blur stands for.
        radius: f32,
        _pad: [u32; 3],
    }
}

/// One frame's use of the camera's lens.
pub struct Lens {
    /// The view from the middle of the lens.
    centered: View,
    /// How many frames before this one are averaged with it.
    still_frames: u32,
}

impl Lens {
    /// Makes the passes that follow look from this frame's point of the lens. `None` for a pinhole. Unless frames
    /// `are_averaged`, the point is always the middle.
    pub fn open(frame: &mut Frame, are_averaged: bool) -> Option<Self> {
        let (centered, scene_version) = (frame.view, frame.snapshot().version);
        if !frame.enabled("depth-of-field") || centered.lens_radius == 0.0 {
            return None;
        }
        let still_frames =
            if are_averaged { frame.view_state::<Stillness>().count(centered, scene_version) } else { 0 };
        if still_frames > 0 {
            frame.view = centered.through_lens(lens_point(still_frames), lens_point(still_frames - 1));
        }
        Some(Self { centered, still_frames })
    }

    /// Whether the frame is drawn from beside the middle, so that it differs from the last one though nothing has moved.
    pub fn is_sampled(&self) -> bool {
        self.still_frames > 0
    }

    /// Blurs what was drawn by the rest of the lens, and gives the frame its view from the middle back.
    pub fn close(&self, frame: &mut Frame, lit: &Lit) -> Image {
        frame.view = self.centered;
        let constants = LensBlur { radius: blurred_share(self.still_frames) * self.centered.lens_radius, _pad: [0; 3] };
        let (file, size) = ("passes/lighting/depth_of_field.hlsl", frame.size());
        let tiles = ImageDesc::new(Format::R32Float, size.map(|side| side.div_ceil(LENS_TILE)));

        let mut circles = frame.image("circles_of_confusion", Format::Rgba32Float);
        let mut widest = frame.graph.image("widest_circles", tiles);
        (frame.compute(file).entry("measure").name("lens_measure"))
            .read("radiance", &lit.radiance)
            .read("tracks", &lit.tracks)
            .write("circles_target", &mut circles)
            .write("tiles_target", &mut widest)
            .constants(constants)
            .dispatch(size);

        let mut reaching = frame.graph.image("reaching_circles", tiles);
        (frame.compute(file).entry("spread").name("lens_spread"))
            .read("tiles", &widest)
            .write("tiles_target", &mut reaching)
            .dispatch(widest.extent());

        let mut target = frame.image("defocused", Format::Rgba32Float);
        (frame.compute(file).entry("blur").name("lens_blur"))
            .read("circles", &circles)
            .read("tiles", &reaching)
            .write("target", &mut target)
            .dispatch(size);
        target
    }
}

/// The share of the lens's radius that is left to the blur. Each frame so far covers an equal part of its area.
fn blurred_share(still_frames: u32) -> f32 {
    (still_frames.min(LENS_HISTORY) as f32 + 1.0).sqrt().recip()
}

/// Halton's points, on a disc whose variance and the blur's add up to that of the unit disc.
fn lens_point(still_frames: u32) -> Vec2 {
    let (index, area) = (still_frames % LENS_POINTS, 1.0 - blurred_share(still_frames).powi(2));
    (area * radical_inverse(index, 3)).sqrt() * Vec2::from_angle(TAU * radical_inverse(index, 2))
}

/// The digits of `index` in this base, mirrored about the point.
fn radical_inverse(index: u32, base: u32) -> f32 {
    if index == 0 { 0.0 } else { ((index % base) as f32 + radical_inverse(index / base, base)) / base as f32 }
}
