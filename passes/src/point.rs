//! The points of the stock pipelines at which users' passes run.

/// A place in a pipeline. Each hands an image to the passes there, and goes on with the image that they return.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Point {
    /// `hybrid` only: the lit opaque surfaces, before transparency and anti-aliasing. `depth` matches it exactly.
    Opaque,
    /// The finished linear radiance, before exposure, bloom and tonemapping.
    Hdr,
    /// The tonemapped, sRGB-encoded image.
    Display,
}
