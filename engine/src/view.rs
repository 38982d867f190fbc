//! The camera as shaders see it. `hlsl/lib/view.hlsl` turns it into rays and depths.

use std::f32::consts::PI;

use glam::{Affine3A, Mat4, UVec2, Vec2, Vec3, Vec4, vec2, vec4};
use lucerna_content::{Bounds, Camera, Film, Projection, SphereLayout};
use lucerna_framegraph::{gpu_constants, gpu_struct};

use crate::layout::GpuMedium;

/// The least distance of the rasteriser's near plane, as a share of the scene's size. Reversed floating-point depth
/// is as precise with any near plane, so it can be tiny.
const NEAR_SHARE: f32 = 1.0 / (1 << 28) as f32;

gpu_constants! { Projections {
    /// Rays spread from a point.
    pub const PROJECTION_PERSPECTIVE: u32 = 0;
    /// Rays are parallel.
    pub const PROJECTION_ORTHOGRAPHIC: u32 = 1;
    /// The whole sphere, by latitude and longitude.
    pub const PROJECTION_LAT_LONG: u32 = 2;
    /// The whole sphere, on an equal-area square.
    pub const PROJECTION_EQUAL_AREA: u32 = 3;
} }

gpu_struct! {
    /// One frame's camera. Clip space has +y up, and depth falls from 1 to 0 with distance.
    ///
    /// An *offset* is a point in world space less `position`. Offsets stay precise far from the world's origin.
    pub struct View {
        /// From the camera's space, in which it looks along -z, to world space.
        pub camera_to_world: Mat4,
        /// The inverse of that.
        pub world_to_camera: Mat4,
        /// For rasterising: it includes `jitter`.
        pub world_to_clip: Mat4,
        /// The same without `jitter`.
        pub steady_world_to_clip: Mat4,
        /// `world_to_clip` for offsets.
        pub offset_to_clip: Mat4,
        /// `steady_world_to_clip` for offsets.
        pub steady_offset_to_clip: Mat4,
        /// From this frame's offsets to the last frame's clip space, without jitter.
        pub offset_to_previous_clip: Mat4,
        /// What the camera stands in.
        pub medium: GpuMedium,
        /// Where the camera stands.
        pub position: Vec3,
        /// A `PROJECTION_` value.
        pub projection: u32,
        /// Where it stood in the last frame.
        pub previous_position: Vec3,
        /// Counts frames.
        pub frame: u32,
        /// The point of the screen plane at the image's top left corner.
        pub screen_origin: Vec2,
        /// The step in the screen plane from one pixel to the next.
        pub screen_step: Vec2,
        /// The image's width and height.
        pub size: UVec2,
        /// Where this frame's rasteriser samples each pixel, in pixels from its centre.
        pub jitter: Vec2,
        /// The thin lens's radius, or 0.
        pub lens_radius: f32,
        /// The depth that is in focus.
        pub focus_distance: f32,
        /// The depth beyond which nothing is drawn.
        pub far: f32,
        /// The depth that the depth buffer holds as 1, or for an orthographic camera the depth that it spans.
        pub depth_scale: f32,
        /// A pixel's width at the camera.
        pub cone_width: f32,
        /// How much that width grows with each unit of distance.
        pub cone_spread: f32,
        /// The length of the diagonal of the scene's bounds.
        pub scene_size: f32,
        /// Varies the random numbers of a whole render.
        pub seed: u32,
        /// The point of the lens that the rasteriser looks from, in the camera's space.
        pub lens_point: Vec2,
        /// The depth before which nothing is drawn.
        pub near: f32,
        /// The world's time, in seconds. A change to it alone does not restart a progressive pipeline.
        pub time: f32,
        /// The size over that of the image that it is upscaled to, or 1.
        pub render_scale: f32,
        /// Padding.
        pub _pad: [u32; 3],
        /// If this is a window onto a larger view, the pixel of that view at its top left corner.
        pub first_pixel: UVec2,
        /// That pixel in the last frame.
        pub previous_first_pixel: UVec2,
    }
}

/// The first pixel of a film's crop window, and the size of that window, as pbrt rounds them.
pub fn cropped(film: &Film) -> (UVec2, UVec2) {
    let [first, end] = film.crop.map(|corner| (corner * film.size.as_vec2()).ceil().as_uvec2());
    (first, end.saturating_sub(first).max(UVec2::ONE))
}

/// The top left and bottom right corners of the whole frame, in the screen plane.
fn screen_corners(camera: &Camera, size: Vec2) -> [Vec2; 2] {
    let scale = match camera.projection {
        Projection::Perspective { fov } => (fov / 2.0).tan(),
        Projection::Orthographic { scale } => scale,
        Projection::Spherical(_) => return [Vec2::ZERO, Vec2::ONE],
    };
    let [min, max] = camera.window.corners(size);
    [scale * vec2(min.x, max.y), scale * vec2(max.x, min.y)]
}

impl View {
    /// The view of a camera that stands still on a node with this transform, in frame 0 and with no jitter.
    pub fn new(camera: &Camera, node_to_world: Affine3A, film: &Film, scene: Bounds) -> Self {
        let camera_to_world = camera.placed_by(node_to_world);
        let (first_pixel, size) = cropped(film);
        let [top_left, bottom_right] = screen_corners(camera, film.size.as_vec2());
        let screen_step = (bottom_right - top_left) / film.size.as_vec2();
        let pixel = screen_step.abs().element_product().sqrt();
        let position = Vec3::from(camera_to_world.translation);
        let scene_size = Some((scene.max - scene.min).length()).filter(|size| size.is_normal()).unwrap_or(1.0);
        // Powers of two, so that depths from different frames nearly always share a scale.
        let power_of_two = |length: f32| (length / camera_to_world.z_axis.length()).log2().ceil().exp2();
        let near = camera.near.max(power_of_two(scene_size) * NEAR_SHARE);
        let (projection, depth_scale, cone_width, cone_spread) = match camera.projection {
            Projection::Perspective { .. } => (PROJECTION_PERSPECTIVE, near, 0.0, pixel),
            Projection::Orthographic { .. } => {
                let to_center = Some(position.distance((scene.min + scene.max) / 2.0)).filter(|d| d.is_finite());
                (PROJECTION_ORTHOGRAPHIC, power_of_two(to_center.unwrap_or(0.0) + scene_size), pixel, 0.0)
            }
            Projection::Spherical(layout) => {
                let projection =
                    if layout == SphereLayout::LatLong { PROJECTION_LAT_LONG } else { PROJECTION_EQUAL_AREA };
                (projection, near, 0.0, pixel * (4.0 * PI).sqrt())
            }
        };
        let view = Self {
            camera_to_world: camera_to_world.into(),
            // In double precision, since the cube of a tiny scale is too small for a float.
            world_to_camera: Mat4::from(camera_to_world).as_dmat4().inverse().as_mat4(),
            medium: (&camera.medium).into(),
            position,
            projection,
            previous_position: position,
            screen_origin: top_left + first_pixel.as_vec2() * screen_step,
            screen_step,
            size,
            lens_radius: if matches!(camera.projection, Projection::Spherical(_)) { 0.0 } else { camera.lens_radius },
            focus_distance: camera.focus_distance,
            near: camera.near,
            far: camera.far.min(f32::MAX.sqrt()),
            depth_scale,
            cone_width,
            cone_spread,
            scene_size,
            render_scale: 1.0,
            ..Self::default()
        };
        let view = view.with_clip_transforms();
        Self { offset_to_previous_clip: view.steady_offset_to_clip, ..view }
    }

    /// This view as the frame after `previous`.
    pub fn after(self, previous: &Self) -> Self {
        let step = Mat4::from_translation(self.position - previous.position);
        Self {
            offset_to_previous_clip: previous.steady_offset_to_clip * step,
            previous_position: previous.position,
            frame: previous.frame.wrapping_add(1),
            ..self
        }
    }

    /// The same picture with fewer pixels: `scale` times as many along each side.
    pub fn scaled(self, scale: f32) -> Self {
        let size = (self.size.as_vec2() * scale).round().as_uvec2().clamp(UVec2::ONE, self.size);
        let growth = self.size.as_vec2() / size.as_vec2();
        let mean_growth = growth.element_product().sqrt();
        Self {
            size,
            screen_step: self.screen_step * growth,
            cone_width: self.cone_width * mean_growth,
            cone_spread: self.cone_spread * mean_growth,
            render_scale: self.render_scale / mean_growth,
            ..self
        }
    }

    /// The part of this view that has `size` pixels from `first` on. In the last frame it started at `previous_first`.
    pub fn window(self, first: UVec2, previous_first: UVec2, size: UVec2) -> Self {
        let crop = |first: UVec2| {
            let (whole, size) = (self.size.as_vec2(), size.as_vec2());
            let shift = vec2(1.0, -1.0) * (whole - 2.0 * first.as_vec2() - size) / size;
            Mat4::from_translation(shift.extend(0.0)) * Mat4::from_scale((whole / size).extend(1.0))
        };
        Self {
            world_to_clip: crop(first) * self.world_to_clip,
            steady_world_to_clip: crop(first) * self.steady_world_to_clip,
            offset_to_clip: crop(first) * self.offset_to_clip,
            steady_offset_to_clip: crop(first) * self.steady_offset_to_clip,
            offset_to_previous_clip: crop(previous_first) * self.offset_to_previous_clip,
            screen_origin: self.screen_origin + first.as_vec2() * self.screen_step,
            first_pixel: self.first_pixel + first,
            previous_first_pixel: self.previous_first_pixel + previous_first,
            size,
            ..self
        }
    }

    /// This view, sampling each pixel `jitter` pixels from its centre.
    pub fn jittered(self, jitter: Vec2) -> Self {
        Self { jitter, ..self }.with_clip_transforms()
    }

    /// A still camera's view from one point of its lens, after a frame that was seen from another. Both are given within
    /// the unit disc. What is in focus stays in place.
    pub fn through_lens(self, point: Vec2, previous_point: Vec2) -> Self {
        let from = |point: Vec2| Self { lens_point: self.lens_radius * point, ..self }.with_clip_transforms();
        Self { offset_to_previous_clip: from(previous_point).steady_offset_to_clip, ..from(point) }
    }

    /// Whether anything that stands still appears elsewhere than it did in the last frame.
    pub fn has_moved(&self) -> bool {
        // The depth row may change with the scene's bounds, and moves nothing in the image.
        [0, 1, 3].iter().any(|&row| self.steady_offset_to_clip.row(row) != self.offset_to_previous_clip.row(row))
    }

    /// Whether both views give the same rays for each pixel.
    pub fn sees_as(&self, other: &Self) -> bool {
        let optics = |v: &Self| (v.camera_to_world, v.projection, v.medium, v.lens_radius, v.focus_distance);
        let screen = |v: &Self| (v.screen_origin, v.screen_step, v.size, v.near, v.far);
        optics(self) == optics(other) && screen(self) == screen(other)
    }

    /// Whether the camera sees all round, which no rasteriser can draw.
    pub fn is_spherical(&self) -> bool {
        matches!(self.projection, PROJECTION_LAT_LONG | PROJECTION_EQUAL_AREA)
    }

    /// Whether the camera's transform mirrors, so that counter-clockwise triangles appear clockwise.
    pub fn is_mirrored(&self) -> bool {
        self.camera_to_world.determinant() * self.screen_step.element_product() > 0.0
    }

    /// The origin, on the near plane, and direction of the ray through a point of the image, unless the camera is
    /// spherical.
    pub fn ray_through(&self, pixel: Vec2) -> (Vec3, Vec3) {
        let screen = self.screen_origin + pixel * self.screen_step;
        let (origin, direction) = match self.projection {
            PROJECTION_ORTHOGRAPHIC => (screen.extend(0.0), Vec3::NEG_Z),
            _ => (Vec3::ZERO, screen.extend(-1.0)),
        };
        let origin = origin + self.near * direction;
        (self.camera_to_world.transform_point3(origin), self.camera_to_world.transform_vector3(direction).normalize())
    }

    /// From the depth buffer's value to the distance in front of the camera, which is infinite where there is nothing.
    pub fn linear_depth(&self, depth: f32) -> f32 {
        if self.projection == PROJECTION_ORTHOGRAPHIC && depth != 0.0 {
            self.near + (1.0 - depth) * self.depth_scale
        } else {
            self.depth_scale / depth
        }
    }

    fn with_clip_transforms(self) -> Self {
        let offset_to_camera = Mat4 { w_axis: Vec4::W, ..self.world_to_camera };
        let (jittered, steady) = (self.camera_to_clip(self.jitter), self.camera_to_clip(Vec2::ZERO));
        Self {
            world_to_clip: jittered * self.world_to_camera,
            steady_world_to_clip: steady * self.world_to_camera,
            offset_to_clip: jittered * offset_to_camera,
            steady_offset_to_clip: steady * offset_to_camera,
            ..self
        }
    }

    fn camera_to_clip(&self, jitter: Vec2) -> Mat4 {
        let half_size = self.size.as_vec2() / 2.0;
        let center = self.screen_origin + (half_size + jitter) * self.screen_step;
        let scale = vec2(1.0, -1.0) / (half_size * self.screen_step);
        let (depth, w) = match self.projection {
            PROJECTION_ORTHOGRAPHIC => (Vec4::W + vec4(0.0, 0.0, 1.0, self.near) / self.depth_scale, Vec4::W),
            _ => (Vec4::W * self.depth_scale, Vec4::NEG_Z),
        };
        // Seen from a point of the lens, things shift by that much at the lens, and not at all at the focus.
        let parallax = if self.lens_radius > 0.0 { Vec4::W + Vec4::Z / self.focus_distance } else { Vec4::ZERO };
        let x = scale.x * (Vec4::X - self.lens_point.x * parallax - center.x * w);
        let y = scale.y * (Vec4::Y - self.lens_point.y * parallax - center.y * w);
        Mat4::from_cols(x, y, depth, w).transpose()
    }
}
