//! Points of view, and the images that they make.

use std::sync::Arc;

use glam::{Affine3A, UVec2, Vec2, Vec3};

use super::{CompoundLens, Integrator, Medium, SphereLayout};

/// A camera at its node's origin. It looks along -z, with +x to the image's right and +y up.
#[derive(Clone, Debug, PartialEq)]
pub struct Camera {
    /// From points of the screen window to rays.
    pub projection: Projection,
    /// The part of the screen plane that the image covers.
    pub window: ScreenWindow,
    /// The radius of the thin lens, or 0 for a pinhole.
    pub lens_radius: f32,
    /// The depth that is in focus.
    pub focus_distance: f32,
    /// Glass that the path tracer looks through, in place of the thin lens. The screen plane then stands for the film.
    pub compound_lens: Option<Arc<CompoundLens>>,
    /// The depth before which nothing is drawn. What lies there still casts shadows and shows in mirrors.
    pub near: f32,
    /// The depth beyond which nothing is drawn, or infinity.
    pub far: f32,
    /// Whether its node only places and turns it, as in glTF. If not, the node's scale stretches the view, as in pbrt.
    pub ignores_scale: bool,
    /// What the camera stands in.
    pub medium: Medium,
}

impl Camera {
    /// A pinhole camera with this vertical field of view.
    pub fn perspective(vertical_fov: f32) -> Self {
        Self {
            projection: Projection::Perspective { fov: vertical_fov },
            window: ScreenWindow::FitHeight,
            lens_radius: 0.0,
            focus_distance: 1.0,
            compound_lens: None,
            near: 0.0,
            far: f32::INFINITY,
            ignores_scale: false,
            medium: Medium::default(),
        }
    }

    /// From the camera's space to world space, on a node with this transform.
    pub fn placed_by(&self, node_to_world: Affine3A) -> Affine3A {
        if !self.ignores_scale {
            return node_to_world;
        }
        // In double precision, since the square of a tiny scale is too small for a float.
        let axis = |column: glam::Vec3A| Vec3::from(column).as_dvec3().normalize_or_zero().as_vec3();
        let (right, up, back) = (axis(node_to_world.x_axis), axis(node_to_world.y_axis), axis(node_to_world.z_axis));
        // The line of sight is kept, and then the up direction. An axis with a scale of 0 follows from the others.
        let back = back.normalize_or(right.cross(up).normalize_or(Vec3::Z));
        let up = up.normalize_or(back.cross(right).normalize_or(Vec3::Y));
        let right = up.cross(back).normalize_or(back.any_orthonormal_vector());
        Affine3A::from_cols(right.into(), back.cross(right).into(), back.into(), node_to_world.translation)
    }
}

/// From points of the screen plane to rays.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Projection {
    /// Rays spread from the origin.
    Perspective {
        /// The angle between screen coordinates -1 and 1.
        fov: f32,
    },
    /// Parallel rays start at `(x, y, 0)`.
    Orthographic {
        /// The length of one screen unit.
        scale: f32,
    },
    /// The whole sphere. A direction `(x, y, z)` of the layout is `(x, z, -y)` in the camera's space.
    Spherical(SphereLayout),
}

/// The part of the screen plane that the image covers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ScreenWindow {
    /// The image's height spans -1 to 1.
    FitHeight,
    /// The image's shorter side spans -1 to 1.
    FitShorterSide,
    /// These bounds, whatever the image's shape.
    Fixed {
        /// The bottom left corner.
        min: Vec2,
        /// The top right corner.
        max: Vec2,
    },
}

impl ScreenWindow {
    /// Its bottom left and top right corners, for an image of this size.
    pub fn corners(self, size: Vec2) -> [Vec2; 2] {
        match self {
            Self::FitHeight => [-size / size.y, size / size.y],
            Self::FitShorterSide => [-size / size.min_element(), size / size.min_element()],
            Self::Fixed { min, max } => [min, max],
        }
    }
}

/// The image that a file asks for.
#[derive(Clone, Debug, PartialEq)]
pub struct Film {
    /// The size of the whole frame, in pixels.
    pub size: UVec2,
    /// The part of the frame to render: its top left and bottom right corners, as fractions of `size`.
    pub crop: [Vec2; 2],
    /// How samples are weighted within and around a pixel.
    pub filter: Filter,
    /// Multiplies the radiance that is written: pbrt's `scale` and ISO.
    pub scale: f32,
    /// The seconds of animation that are blurred into an image. For `render` they start at the image's time.
    pub shutter: f32,
    /// Samples for each pixel.
    pub samples: u32,
    /// The most bounces in a path, as pbrt counts them.
    pub max_depth: u32,
    /// Which light paths count.
    pub integrator: Integrator,
}

impl Default for Film {
    fn default() -> Self {
        Self {
            size: UVec2::new(1280, 720),
            crop: [Vec2::ZERO, Vec2::ONE],
            filter: Filter::new(FilterKind::Gaussian { sigma: 0.5 }),
            scale: 1.0,
            shutter: 0.0,
            samples: 256,
            max_depth: 16,
            integrator: Integrator::Path,
        }
    }
}

impl Film {
    /// Makes the frame this many times as wide as it is high, unless no image has such a shape.
    pub(crate) fn set_aspect(&mut self, aspect: f32) {
        if (0.1..10.0).contains(&aspect) {
            self.size.x = (self.size.y as f32 * aspect).round() as u32;
        }
    }
}

/// A separable pixel filter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Filter {
    /// Its shape.
    pub kind: FilterKind,
    /// Its half-width along each axis, in pixels.
    pub radius: Vec2,
}

/// The shape of a [`Filter`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FilterKind {
    /// Constant.
    Box,
    /// Falls linearly to the radius.
    Triangle,
    /// A Gaussian, lowered to reach zero at the radius.
    Gaussian {
        /// The standard deviation, in pixels.
        sigma: f32,
    },
    /// Mitchell and Netravali's cubic.
    Mitchell {
        /// Their B.
        b: f32,
        /// Their C.
        c: f32,
    },
    /// A sinc in a Lanczos window.
    Lanczos {
        /// The window's half-width, in pixels.
        tau: f32,
    },
}

impl Filter {
    /// A filter of this shape at its usual radius.
    pub fn new(kind: FilterKind) -> Self {
        let radius = match kind {
            FilterKind::Box => 0.5,
            FilterKind::Triangle => 1.0,
            FilterKind::Gaussian { sigma } => 3.0 * sigma,
            FilterKind::Mitchell { .. } => 2.0,
            FilterKind::Lanczos { tau } => tau,
        };
        Self { kind, radius: Vec2::splat(radius) }
    }
}
