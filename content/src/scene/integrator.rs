//! Which light paths an image is made of.

/// Which light paths an image is made of. Only pbrt files ask for anything but [`Path`](Self::Path).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Integrator {
    /// All paths of up to [`Film::max_depth`](super::Film::max_depth) bounces.
    #[default]
    Path,
    /// pbrt's `path`, in a scene where it differs from [`Path`](Self::Path): a surface with no material stops shadow
    /// rays. A scattered ray goes through it, and then finds all of an emitter's light in pbrt-v4, and none in pbrt-v3.
    SurfacePath,
    /// pbrt-v3's `directlighting`: light that bounces once, seen directly or through smooth mirrors and glass.
    ///
    /// - A ray that leaves the scene sees the environment.
    /// - At each hit it gets the surface's emission, and the direct light of all lights, the environment included, on
    ///   the lobes that are not perfectly specular. Rough metal and rough glass get only that.
    /// - It goes on along the perfectly specular lobes alone, both reflected and refracted, and only if this hit's
    ///   number, counted from 1, is below `max_depth` (5 by default). So there are at most `max_depth` hits, or one if
    ///   that is 0. Unlike in `Path`, no ray leaves the last hit to find an emitter in a mirror.
    /// - A surface with no material is passed through, emits nothing and does not count as a hit, but it stops
    ///   shadow rays. There are no media.
    DirectLighting,
    /// pbrt-v3's `whitted`. It samples only the lights, where `directlighting` samples the lobes too, and it converges
    /// to the same image as [`DirectLighting`](Self::DirectLighting).
    Whitted,
    /// `ambientocclusion`: a grey image of `scale` times the open share of the hemisphere over the first hit,
    /// weighted by the cosine.
    ///
    /// - The hemisphere is around the geometric normal, turned to face the ray. Shading normals and bumps play no part.
    /// - A ray that leaves the scene is black. Lights, emission, media and `max_depth` play no part.
    /// - The camera's ray passes through a surface with no material, but such a surface occludes. Glass is opaque.
    ///   Holes cut by `alpha` let both kinds of ray through.
    ///
    /// pbrt's `cossample` and `nsamples` change only the noise.
    AmbientOcclusion {
        /// What lies further than this from the hit does not occlude: pbrt-v4's `maxdistance`, or infinity.
        max_distance: f32,
        /// The radiance of a point that nothing occludes: π in pbrt-v3, and 1 in pbrt-v4.
        scale: f32,
    },
}
